package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"parley.example/parley/internal/testenv"
)

var update = flag.Bool("update", false, "write docs/commands.md anew")

func TestCommandReferenceIsCurrent(t *testing.T) {
	path, want := filepath.Join(testenv.Root(t), "docs", "commands.md"), reference()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/commands.md is out of date (%v): run go test ./internal/cli -run CommandReference -update", err)
	}
}

// reference describes every command. The flags that name sources are given once.
func reference() string {
	shared, root := new(cobra.Command), new(App).root()
	new(App).registerSources(shared, new(sourceFlags))
	root.InitDefaultCompletionCmd()
	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- Generated: go test ./internal/cli -run CommandReference -update -->\n\n" +
		"Every command takes `--help`, and `--json` for only JSON on standard output. `parley --version` prints the version.\n" +
		"The exit status is 0 for success, 2 for wrong usage, and otherwise 1. `saved run --when` gives 3 if its condition does not hold.\n\n| Command | Does |\n| --- | --- |\n")
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "| [`%s`](#parley-%[1]s) | %s |\n", cmd.Name(), cmd.Short)
	}
	for _, cmd := range root.Commands() {
		describeCommand(&page, cmd, shared.Flags())
	}
	fmt.Fprintf(&page, "\n## Source flags\n\nThose after `--source` describe one source: the `--api` before them, or the one that `parley api` names.\n\n```text\n%s```\n",
		shared.Flags().FlagUsages())
	return page.String()
}

func describeCommand(page *strings.Builder, cmd *cobra.Command, shared *pflag.FlagSet) {
	about := cmd.Long
	if about == "" || cmd.Name() == "completion" {
		about = cmd.Short + "."
	}
	usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
	if cmd.HasSubCommands() {
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(names, sub.Name())
		}
		usage += " " + strings.Join(names, "|")
	}
	own, takesSources := pflag.NewFlagSet("", pflag.ContinueOnError), false
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if same := shared.Lookup(f.Name); same != nil && same.Usage == f.Usage {
			takesSources = true
		} else {
			own.AddFlag(f)
		}
	})
	fmt.Fprintf(page, "\n## %s\n\n%s\n\n```text\n%s\n%s```\n", cmd.CommandPath(), about, usage, own.FlagUsages())
	if takesSources {
		page.WriteString("\nIt takes [source flags](#source-flags).\n")
	}
	if cmd.Example != "" {
		fmt.Fprintf(page, "\n```sh\n%s\n```\n", strings.ReplaceAll(strings.TrimSpace(cmd.Example), "\n  ", "\n"))
	}
	if cmd.Name() != "completion" {
		for _, sub := range cmd.Commands() {
			describeCommand(page, sub, shared)
		}
	}
}
