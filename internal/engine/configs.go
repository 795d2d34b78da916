package engine

import (
	"context"
	"fmt"
	"slices"

	"parley.example/parley/internal/source"
)

// configs returns the sources given to Open, or else the kept ones and those that settings name.
func (e *Engine) configs(ctx context.Context) ([]source.Config, error) {
	if e.parent != nil {
		return e.derivedConfigs(ctx)
	}
	if len(e.options.Sources) > 0 {
		return linked(e.options.Sources)
	}
	configs, err := e.kept(ctx)
	if err != nil {
		return nil, err
	}
	var named []source.Config
	values := e.env.Values()
	for _, location := range []string{values.Sources.Spec.Value, values.SQL.DSN.Value} {
		if location != "" {
			named = append(named, source.Config{Location: location})
		}
	}
	if named, err = linked(named); err != nil {
		return nil, err
	}
	for _, config := range named {
		// Anyone can leave a .env file in a folder.
		spec := values.Sources.Spec
		if config.Location != spec.Value {
			spec = values.SQL.DSN
		}
		if _, lists := source.Listed(config); lists && (spec.FromFile || !source.NamedAsList(config.Location)) {
			return nil, fmt.Errorf("%s names %s, which is no description: it lists an MCP server. If you mean to start that, unset %[1]s and add the file as a source",
				spec.Name, config.Location)
		}
		if !slices.ContainsFunc(configs, func(kept source.Config) bool { return kept.Name == config.Name }) {
			configs = append(configs, config)
		}
	}
	return configs, nil
}

// linked names sources that were given together, and links each to the others.
func linked(given []source.Config) ([]source.Config, error) {
	configs := slices.Clone(given)
	var names []string
	for _, config := range configs {
		if config.Name == "" {
			continue
		}
		if err := checkName(config.Name); err != nil {
			return nil, err
		}
		if slices.Contains(names, config.Name) {
			return nil, fmt.Errorf("two sources are named %q", config.Name)
		}
		names = append(names, config.Name)
	}
	for i := range configs {
		if configs[i].Name != "" {
			continue
		}
		base := source.DefaultName(configs[i].Location)
		name := base
		for n := 2; slices.Contains(names, name); n++ {
			name = fmt.Sprint(base, n)
		}
		configs[i].Name, names = name, append(names, name)
	}
	for i := range configs {
		configs[i].Links = names
	}
	return configs, nil
}
