// Package cli is the command line. Answers go to standard output, and progress
// and warnings to standard error.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"parley.example/parley/internal/cli/term"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/rows"
	"parley.example/parley/internal/settings"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/text"
)

// version is set when a release is linked.
var version string

// App is one invocation: its streams and settings.
type App struct {
	In       io.Reader
	Out, Err io.Writer
	// Settings, if not nil, take the place of the environment and ./.env.
	Settings map[string]string

	json    bool
	mcpFile bool
	format  rows.Format
	answers *bufio.Reader

	reading sync.Once
	loaded  settings.Env
	loadErr error
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal ends the run in order; a second ends the process.
	context.AfterFunc(ctx, stop)
	// So does a hang-up, but under nohup. A closing terminal may send two, so none ends the process.
	if !signal.Ignored(syscall.SIGHUP) {
		var restore func()
		ctx, restore = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer restore()
	}
	return (&App{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}).Run(ctx, os.Args[1:])
}

// A usageError is a command line that cannot be carried out as written.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported ends a command whose failure has been shown already.
var errReported = errors.New("reported")

// output remembers a write that failed, so that a command whose answer was lost does not end as a success.
type output struct {
	io.Writer
	failure atomic.Pointer[error]
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.Writer.Write(p)
	if err != nil {
		o.failure.Store(&err)
	}
	return n, err
}

// Run carries out a command line. It returns 0 for success, 2 for wrong usage, 3 for a condition that does not hold, and otherwise 1.
func (a *App) Run(ctx context.Context, args []string) int {
	out := &output{Writer: a.Out}
	if !term.Interactive(a.Out) {
		a.Out = out
	}
	root := a.root()
	// A first argument with a space in it is a question.
	if len(args) > 0 && strings.Contains(args[0], " ") && !strings.HasPrefix(args[0], "-") {
		args = append([]string{"ask"}, args...)
	}
	root.SetArgs(args)
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(ctx)
	if lost := out.failure.Load(); lost != nil && (err == nil || errors.Is(err, errReported)) {
		err = *lost
	}
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errDoesNotHold):
		return statusDoesNotHold
	case misused || !started:
		a.stderr().Line(term.Plain, "parley: %s\nSee `%s --help`.", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		a.stderr().Line(term.Plain, "parley: interrupted")
	case !errors.Is(err, errReported):
		a.stderr().Line(term.Plain, "parley: %v", err)
	}
	return 1
}

func (a *App) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "parley",
		Short:         "Answer plain-language questions from any API",
		Example:       "  parley demo\n  parley ask --api openapi.yaml \"how many orders are pending?\"",
		Version:       release(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print only JSON on standard output")
	root.AddCommand(
		a.askCommand(),
		a.chatCommand(),
		a.demoCommand(),
		a.apiCommand(),
		a.opsCommand(),
		a.findCommand(),
		a.callCommand(),
		a.runCommand(),
		a.checkCommand(),
		a.draftCommand(),
		a.exampleCommand(),
		a.savedCommand(),
		a.recipeCommand(),
		a.factCommand(),
		a.exportSetupCommand(),
		a.applyCommand(),
		a.evalCommand(),
		a.serveCommand(),
		a.mcpCommand(),
		a.tokenCommand(),
		a.peopleCommand(),
		a.keyCommand(),
		a.doctorCommand(),
	)
	return root
}

// group is a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func (a *App) stdout() term.Screen { return term.NewScreen(a.Out) }
func (a *App) stderr() term.Screen { return term.NewScreen(a.Err) }

// env returns the settings of this invocation. They are read on first need, so help works with a broken file.
func (a *App) env() (settings.Env, error) {
	if a.Settings != nil {
		return settings.Of(a.Settings), nil
	}
	a.reading.Do(func() { a.loaded, a.loadErr = settings.Load(settings.File) })
	return a.loaded, a.loadErr
}

// options are those of an agent on the given sources, or on the kept ones if there are none.
func (a *App) options(sources ...source.Config) engine.Options {
	env, _ := a.env() // The engine reports a file that cannot be read.
	for i := range sources {
		sources[i].Share = cmp.Or(sources[i].Share, source.NamedShare(env))
	}
	return engine.Options{Sources: sources, Settings: a.Settings, Isolated: a.Settings != nil, Load: a.env, Log: a.Err}
}

// action is the work of a command that needs an agent.
type action func(ctx context.Context, eng *engine.Engine, args []string) error

// kept runs do with an agent on the kept sources.
func (a *App) kept(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error { return with(cmd.Context(), a.options(), args, do) }
}

func with(ctx context.Context, options engine.Options, args []string, do action) error {
	eng, err := engine.Open(ctx, options)
	if err != nil {
		return err
	}
	defer eng.Close()
	return do(ctx, eng, args)
}

// printJSON writes one line of JSON.
func (a *App) printJSON(value any) error {
	_, err := a.Out.Write(append(text.JSON(value), '\n'))
	return err
}

// printEach writes a line of JSON for each value, or else a table of them.
func printEach[T any](a *App, values []T, header []string, row func(T) []string) error {
	if !a.json {
		rows := make([][]string, len(values))
		for i, value := range values {
			rows[i] = row(value)
		}
		a.stdout().Table(header, rows)
		return nil
	}
	out := bufio.NewWriter(a.Out)
	for _, value := range values {
		_, _ = out.Write(append(text.JSON(value), '\n')) // Flush reports a failure.
	}
	return out.Flush()
}
