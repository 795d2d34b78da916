package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"parley.example/parley/client"
	"parley.example/parley/internal/chat"
	"parley.example/parley/internal/cli/term"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/server"
	"parley.example/parley/internal/settings"
	"parley.example/parley/internal/source"
)

func (a *App) chatCommand() *cobra.Command {
	var sources sourceFlags
	var address, conversation string
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Hold a conversation in the terminal",
		Long: "Hold a conversation in the terminal. From a pipe, each line is a question or a /command.\n" +
			"With --url it talks to that server, and signs in with --token or $PARLEY_TOKEN.",
		Example: "  parley chat --api parley:demo --access ask\n  PARLEY_TOKEN=… parley chat --url https://parley.example.com",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&address, "url", "", "the `URL` of a Parley server, in place of one in this process")
	cmd.Flags().StringVar(&conversation, "conversation", "", "begin or continue the stored conversation of this `NAME`")
	a.registerSources(cmd, &sources)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		env, err := a.env()
		if err != nil {
			return err
		}
		session := &chat.Chat{Out: a.stdout(), Err: a.stderr(), Conversation: conversation, Sources: sources.only, JSON: a.json}
		var given []source.Config
		if cmd.Flags().Changed("url") {
			session.Client, err = remoteClient(address, cmd.Flags(), &sources, env)
		} else {
			given, err = a.givenSources(cmd.Context(), &sources)
		}
		if err != nil {
			return err
		}
		return a.chat(cmd.Context(), session, given, env)
	}
	return cmd
}

func remoteClient(address string, flags *pflag.FlagSet, sources *sourceFlags, env settings.Env) (_ *client.Client, err error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, usagef("--url must start with https:// or http://")
	}
	flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"url", "token", "source", "conversation", "json"}, flag.Name) {
			err = usagef("--%s does not go with --url: that server has its own sources", flag.Name)
		}
	})
	var signIn source.Config
	for _, setting := range sources.settings {
		err = cmp.Or(err, setting.apply(&signIn))
	}
	token := cmp.Or(signIn.Credentials.Token, env.Values().Commands.Token.Value)
	if strings.HasPrefix(token, "${") {
		token = os.Expand(token, env.Variable)
	}
	return client.New(address, client.Options{Token: token, Source: "cli"}), err
}

// chat runs a session, on a server in this process unless it has a client already.
func (a *App) chat(ctx context.Context, session *chat.Chat, given []source.Config, env settings.Env) error {
	options := a.options(given...)
	talk := func() error {
		var failed error
		err := session.Script(ctx, a.lines(ctx, &failed))
		return cmp.Or(err, failed)
	}
	if term.Interactive(a.In) && term.Interactive(a.Out) && !a.json {
		// The terminal is taken only once the sources have loaded, so that Ctrl-C ends a slow start.
		talk = func() error {
			if _, err := session.Client.Sources(ctx); err != nil {
				return err
			}
			console, err := chat.OpenConsole(a.In.(*os.File), a.Out.(*os.File))
			if err != nil {
				return err
			}
			defer console.Close()
			return session.Converse(ctx, console, historyFile(env))
		}
	}
	if session.Client != nil {
		return explainChat(talk())
	}
	if term.Interactive(a.Err) {
		options.Log = chat.RawLines{Writer: a.Err}
	}
	return with(ctx, options, nil, func(ctx context.Context, eng *engine.Engine, _ []string) (err error) {
		file, err := a.fileLog(env)
		if err != nil {
			return err
		}
		log := slog.New(slog.NewMultiHandler(file, slog.NewTextHandler(options.Log, &slog.HandlerOptions{Level: slog.LevelError})))
		var stop func() error
		if session.Client, stop, err = server.InProcess(ctx, server.Options{Engine: eng, Env: env, FixedSources: len(given) > 0, Log: log}, "cli"); err != nil {
			return err
		}
		return cmp.Or(explainChat(talk()), stop())
	})
}

// historyFile is empty if there is no folder for it.
func historyFile(env settings.Env) string {
	dir, err := env.StateDir()
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	return filepath.Join(dir, "chat_history")
}

func explainChat(err error) error {
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == "unauthorized" {
		return errors.New("the server wants a valid token: give one with --token or PARLEY_TOKEN")
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the server: %w", failed.Err)
	} else if errors.Is(err, chat.ErrUnanswered) {
		return errReported
	}
	return err
}
