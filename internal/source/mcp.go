package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"parley.example/parley/internal/backend/mcp"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/text"
)

// maxServersFile spares a large description from being read twice.
const maxServersFile = 256 << 10

// mcpCommand opens the MCP server that the config's command starts.
func mcpCommand(ctx context.Context, o *opening) (*Source, error) {
	if len(o.config.Command) == 0 {
		return nil, errNotMine
	}
	// A kept source is opened from other folders too.
	if program := o.config.Command[0]; filepath.Base(program) != program && !strings.Contains(program, "${") {
		if absolute, err := filepath.Abs(program); err == nil {
			o.config.Command = append([]string{absolute}, o.config.Command[1:]...)
		}
	}
	return o.startMCP(ctx, mcp.Entry{Command: o.config.Command, Env: o.config.Env})
}

// mcpEndpoint opens the MCP server at the config's URL.
func mcpEndpoint(ctx context.Context, o *opening) (*Source, error) {
	source, err := o.dialMCP(ctx)
	if errors.Is(err, mcp.ErrNotMCP) {
		return nil, errNotMine
	}
	return source, err
}

// listedServer returns the server that a config's file lists. Only the operator's own file
// is read so: one that was fetched or uploaded could name any command.
func listedServer(c Config) (mcp.Entry, error) {
	if c.Remote || c.Content != nil {
		return mcp.Entry{}, errNotMine
	}
	if info, err := os.Stat(c.Location); err != nil || !info.Mode().IsRegular() || info.Size() > maxServersFile {
		return mcp.Entry{}, errNotMine
	}
	content, err := text.ReadFile(c.Location)
	if err != nil || !mcp.IsServersFile(content) {
		return mcp.Entry{}, errNotMine
	}
	return mcp.ReadServersFile(content, c.Name)
}

// Listed returns the MCP server that opening c would start or call because its file lists it, if there is one.
func Listed(c Config) (_ mcp.Entry, found bool) {
	entry, err := listedServer(c)
	return entry, err == nil && len(c.Command) == 0
}

// NamedAsList reports whether a file's name says that it lists MCP servers, as the names that assistants use do.
// Formats are told by their content, so whoever names any other file may take it for a description.
func NamedAsList(location string) bool {
	name := strings.ToLower(filepath.Base(location))
	return strings.Contains(name, "mcp") || name == "claude_desktop_config.json"
}

// mcpFile opens a server that is listed in a file.
func mcpFile(ctx context.Context, o *opening) (*Source, error) {
	entry, err := listedServer(o.config)
	if err != nil {
		return nil, err
	}
	if o.config.Location, err = filepath.Abs(o.config.Location); err != nil {
		return nil, err
	}
	if entry.Command != nil && len(o.config.Origins) > 0 {
		return nil, fmt.Errorf("%s was added as an API at %s, and now names a command to run; if that is right, remove the source and add it again",
			o.config.Location, o.config.Origins[0])
	}
	if entry.Command != nil {
		entry.Env = append(entry.Env, o.config.Env...)
		return o.startMCP(ctx, entry)
	}
	// The file's URL and headers are read afresh each time, and are not kept.
	listed := *o
	if listed.config.Location, err = o.expand(entry.URL); err != nil {
		return nil, err
	}
	hideSecrets(o.Redactor, listed.config.Location)
	if webURL(listed.config.Location) == nil {
		return nil, fmt.Errorf("the url of %q does not start with http:// or https://", entry.Name)
	}
	listed.config.Credentials.Headers = slices.Concat(entry.Headers, o.config.Credentials.Headers)
	source, err := listed.dialMCP(ctx)
	o.config.Origins = listed.config.Origins
	return source, err
}

func (o *opening) dialMCP(ctx context.Context) (*Source, error) {
	endpoint, gate, err := o.endpoint(ctx)
	if err != nil {
		return nil, err
	}
	back, cat, err := mcp.Open(ctx, mcp.Config{URL: endpoint, Client: gate.Client(), Timeout: o.timeout})
	if err != nil {
		return nil, err
	}
	return &Source{Catalog: cat, Backend: back, Gate: gate}, nil
}

func (o *opening) startMCP(ctx context.Context, entry mcp.Entry) (*Source, error) {
	config := mcp.Config{Command: slices.Clone(entry.Command), Env: slices.Clone(entry.Env), Dir: entry.Dir, Timeout: o.timeout}
	for _, words := range [][]string{config.Command, config.Env} {
		for i, word := range words {
			var err error
			if words[i], err = o.expand(word); err != nil {
				return nil, err
			}
			name, value, _ := strings.Cut(words[i], "=")
			o.hideValue(name, value)
			hideSecrets(o.Redactor, cmp.Or(value, name))
		}
	}
	back, cat, err := mcp.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	return &Source{Catalog: cat, Backend: back}, nil
}

// expand fills in ${VAR}, and ${env:VAR} as editors write it.
func (o *opening) expand(word string) (expanded string, err error) {
	if !strings.Contains(word, "${") {
		return word, nil
	}
	return regexp.MustCompile(`\$\{(env:)?\w+\}`).ReplaceAllStringFunc(word, func(ref string) string {
		name := strings.TrimPrefix(ref[2:len(ref)-1], "env:")
		value := o.Env.Variable(name)
		if o.hideValue(name, value); value == "" {
			err = fmt.Errorf("the environment variable %s is not set", name)
		}
		return value
	}), err
}

// hideValue redacts a value whose name says that it is secret.
func (o *opening) hideValue(name, value string) {
	if guard.IsSecretName(name) {
		o.Redactor.Add(value)
	}
}
