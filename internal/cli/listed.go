package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"parley.example/parley/internal/cli/term"
	"parley.example/parley/internal/engine/bundle"
	"parley.example/parley/internal/source"
)

// attended reports whether a person is there to be asked.
func (a *App) attended() bool { return !a.json && term.Interactive(a.In) && term.Interactive(a.Err) }

// givenSources returns those of --api, once a person has agreed to what their files would start.
func (a *App) givenSources(ctx context.Context, f *sourceFlags) ([]source.Config, error) {
	configs, err := f.result()
	if err != nil {
		return nil, err
	}
	for _, config := range configs {
		if err := a.agreeToListed(ctx, config); err != nil {
			return nil, err
		}
	}
	return configs, nil
}

func (a *App) registerMCPFile(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.mcpFile, "mcp-file", false, "if a file lists an MCP server, start it without asking")
}

// agreeToListed asks before a file starts or calls the MCP server that it lists. Formats are told by their
// content, so the person may have taken it for a description. A script must show that it knows better.
func (a *App) agreeToListed(ctx context.Context, config source.Config) error {
	if a.mcpFile || !a.attended() && source.NamedAsList(config.Location) {
		return nil
	}
	file := source.Config{Name: cmp.Or(config.Name, source.DefaultName(config.Location)), Location: config.Location}
	for _, effect := range bundle.Starts(file) {
		if !a.attended() {
			return fmt.Errorf("%s was not opened, since it is no description: it lists an MCP server. %s If you mean that, pass --mcp-file", config.Location, effect)
		}
		a.stderr().Line(term.Plain, "%s lists an MCP server. %s", config.Location, effect)
		if yes, err := a.confirm(ctx, "Go on?"); err != nil {
			return err
		} else if !yes {
			return fmt.Errorf("%s was not opened", config.Location)
		}
	}
	return nil
}
