package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"parley.example/parley/internal/cli/term"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/text/english"
)

func (a *App) apiCommand() *cobra.Command {
	return group("api", "Add, change and remove sources",
		a.apiAddCommand(),
		a.apiSetCommand(),
		a.apiListCommand(),
		&cobra.Command{Use: "remove NAME", Short: "Forget a source, with its credentials, links and examples", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeSource,
			RunE: a.kept(func(ctx context.Context, eng *engine.Engine, args []string) error {
				return eng.RemoveSource(ctx, args[0])
			})},
		&cobra.Command{Use: "link NAME NAME", Short: "Let one question use both sources without approval", Args: cobra.ExactArgs(2), ValidArgsFunction: a.completeSource,
			RunE: a.kept(link(true))},
		&cobra.Command{Use: "unlink NAME NAME", Short: "Undo a link", Args: cobra.ExactArgs(2), ValidArgsFunction: a.completeSource, RunE: a.kept(link(false))},
		&cobra.Command{Use: "login NAME", Short: "Sign in with OAuth 2 in a browser", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeSource, RunE: a.kept(a.login)},
		a.apiReviewCommand(),
		a.apiExportCommand(),
	)
}

func (a *App) apiListCommand() *cobra.Command {
	var f sourceFlags
	cmd := &cobra.Command{Use: "list", Short: "List the kept sources, or describe those that --api names", Args: cobra.NoArgs}
	return a.withSources(cmd, &f, func(ctx context.Context, eng *engine.Engine, _ []string) error {
		return a.listSources(ctx, eng, f.only)
	})
}

func (a *App) apiAddCommand() *cobra.Command {
	var f sourceFlags
	var terms termsFlags
	var env []string
	cmd := &cobra.Command{
		Use:   "add [NAME] FILE|URL|DSN",
		Short: "Keep a source",
		Long:  "Add a source, and keep it for later commands. A URL may be the API's own address, or its documentation's. With no name, the source is named after its title.",
		Example: `  parley api add https://gitea.example.com
  parley api add gitea https://gitea.example.com/swagger.v1.json --header 'Authorization: token ${GITEA_TOKEN}'
  parley api add warehouse 'postgres://reader:${PGPASSWORD}@db.example.com/warehouse'
  parley api add notes -- my-mcp-server --root ./notes`,
		Args: func(cmd *cobra.Command, args []string) error {
			located := len(args) == 2 || len(args) == 1 && (strings.Contains(args[0], "://") || exists(args[0]))
			if !located && (len(args) < 2 || cmd.ArgsLenAtDash() != 1) {
				return usagef("give a file, URL or DSN, with or without a name before it; or a name, --, and the command of an MCP server")
			}
			return nil
		},
	}
	cmd.Flags().SortFlags = false
	f.registerSettings(cmd.Flags())
	a.registerMCPFile(cmd)
	terms.register(cmd)
	cmd.Flags().StringArrayVar(&env, "env", nil, "a `NAME=VALUE` for an MCP server's environment; may repeat")
	cmd.RunE = a.kept(func(ctx context.Context, eng *engine.Engine, args []string) error {
		if len(args) == 1 {
			args = []string{"", args[0]}
		}
		f.sources = []source.Config{{Name: args[0], Location: args[1], Env: env}}
		if cmd.ArgsLenAtDash() == 1 && args[0] != "" {
			f.sources[0].Location, f.sources[0].Command = "", args[1:]
		}
		sources, err := f.result()
		if err != nil {
			return err
		}
		setTerms, err := terms.change()
		if err != nil {
			return err
		}
		setTerms(&sources[0])
		sources[0].Share = cmp.Or(sources[0].Share, eng.NamedShare())
		return (&connecting{App: a, engine: eng, config: sources[0]}).run(ctx)
	})
	return cmd
}

func (a *App) apiSetCommand() *cobra.Command {
	var f sourceFlags
	var terms termsFlags
	var noCredentials bool
	cmd := &cobra.Command{
		Use:               "set NAME",
		Short:             "Change a kept source's access, people, sharing, credentials or operations",
		Long:              "Change a kept source. A flag that may repeat replaces what the source had; the rest of the source stays as it is.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeSource,
	}
	cmd.Flags().SortFlags = false
	f.registerSettings(cmd.Flags())
	terms.register(cmd)
	terms.registerUndoing()
	cmd.Flags().BoolVar(&noCredentials, "no-credentials", false, "remove the source's credentials and headers, but for those given now")
	cmd.RunE = a.kept(func(ctx context.Context, eng *engine.Engine, args []string) error {
		f.sources = make([]source.Config, 1)
		if _, err := f.result(); err != nil {
			return err
		}
		setTerms, err := terms.change()
		if err != nil {
			return err
		}
		info, err := eng.UpdateSource(ctx, args[0], func(source *source.Config) {
			setTerms(source)
			if noCredentials {
				source.Credentials = guard.Credentials{}
			}
			clearReplaced(cmd, source)
			for _, s := range f.settings {
				_ = s.apply(source) // Each was tried above.
			}
		})
		if err := a.reportSource("Changed", info, err); err != nil {
			return err
		}
		return a.reportTerms(ctx, eng, &terms, info)
	})
	return cmd
}

// clearReplaced empties what the flags that were given take the place of.
func clearReplaced(cmd *cobra.Command, source *source.Config) {
	lists := map[string]*[]string{"header": &source.Credentials.Headers, "include": &source.Include, "exclude": &source.Exclude, "read": &source.Reads,
		"paging": &source.Paging, "allow-folder": &source.Folders}
	if source.Credentials.OAuth != nil {
		lists["scope"] = &source.Credentials.OAuth.Scopes
	}
	for name, list := range lists {
		if cmd.Flags().Changed(name) {
			*list = nil
		}
	}
	// A source gets its token in one way.
	c, changed := &source.Credentials, cmd.Flags().Changed
	if changed("token-command") || changed("login") {
		c.Token, c.OAuth = "", nil
	}
	if slices.ContainsFunc([]string{"token", "token-command", "login", "client-id"}, changed) {
		if c.Login != "" && !changed("login") {
			// The password was for the login alone.
			c.User, c.Password = "", ""
		}
		c.TokenCommand, c.Login = "", ""
	}
	// The operator has named the server, so the credentials may go there.
	if cmd.Flags().Changed("server") {
		source.Origins = nil
	}
}

func (a *App) reportSource(did string, info engine.SourceInfo, err error) error {
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(info)
	case info.Error != "":
		a.stdout().Line(term.Plain, "%s %s: access %s, share %s.", did, info.Name, info.Access, info.Share)
		a.stderr().Line(term.Plain, "warning: it does not load now: %s", info.Error)
		return nil
	}
	a.stdout().Line(term.Plain, "%s %s: %s, %s, access %s, share %s.", did, info.Name, info.Format, english.Count(info.Operations, "operation"), info.Access, info.Share)
	if info.Unreviewed > 0 {
		a.stdout().Line(term.Plain, "Operations found in prose cannot be called until you approve them: parley api review %s", info.Name)
	}
	return nil
}

func (a *App) listSources(ctx context.Context, eng *engine.Engine, only []string) error {
	sources, err := eng.Sources(ctx)
	if err != nil {
		return err
	}
	sources = slices.DeleteFunc(sources, func(s engine.SourceInfo) bool { return only != nil && !slices.Contains(only, s.Name) })
	return printEach(a, sources, []string{"NAME", "FORMAT", "OPERATIONS", "ACCESS", "SHARE", "LOCATION", "LINKS"}, func(s engine.SourceInfo) []string {
		share := string(s.Share)
		if s.NoSample {
			share += ", no samples"
		}
		access := string(s.Access)
		if len(s.Allow) > 0 {
			access += ", for " + guard.Allowed(s.Allow)
		}
		if s.Accounts != "" {
			access += "; accounts " + string(s.Accounts)
		}
		return []string{s.Name, cmp.Or(s.Format, "(does not load)"), fmt.Sprint(s.Operations), access, share, s.Location, strings.Join(s.Links, " ")}
	})
}

func (a *App) completeSource(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	options := a.options()
	options.Log = nil
	// A shell has nowhere to show an error.
	_ = with(cmd.Context(), options, nil, func(ctx context.Context, eng *engine.Engine, _ []string) error {
		sources, err := eng.Sources(ctx)
		for _, source := range sources {
			names = append(names, source.Name)
		}
		return err
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}

func link(linked bool) action {
	return func(ctx context.Context, eng *engine.Engine, names []string) error {
		return eng.Link(ctx, names[0], names[1], linked)
	}
}

func (a *App) login(ctx context.Context, eng *engine.Engine, args []string) error {
	err := eng.Login(ctx, args[0], a.showSignIn)
	if err == nil {
		a.stderr().Line(term.Plain, "Signed in to %s.", args[0])
	}
	return err
}

func (a *App) showSignIn(url string) {
	a.stderr().Line(term.Plain, "Open this address in a browser to sign in:\n\n%s\n", url)
}

func (a *App) apiExportCommand() *cobra.Command {
	var sources sourceFlags
	cmd := &cobra.Command{Use: "export [NAME]", Short: "Write an HTTP source as OpenAPI 3.1", Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSource}
	return a.withSources(cmd, &sources, func(ctx context.Context, eng *engine.Engine, args []string) error {
		document, err := eng.Export(ctx, cmp.Or(append(args, sources.only...)...))
		if err == nil {
			_, err = fmt.Fprintln(a.Out, strings.TrimSpace(string(document)))
		}
		return err
	})
}
