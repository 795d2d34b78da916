package cli

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/server"
)

func (a *App) serveCommand() *cobra.Command {
	var sources sourceFlags
	var listen, configFile string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web page, the agent API and the gateway",
		Long: "Serve the web page, the agent API and the gateway. With no token set up it listens on loopback only,\n" +
			"and every caller is an admin; see `parley token`.",
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&listen, "listen", "", "the `ADDR` to listen on (default "+server.DefaultConfig().Listen+")")
	cmd.Flags().StringVar(&configFile, "config", "", "a YAML `FILE` of the server's settings")
	a.registerSources(cmd, &sources)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		given, err := a.givenSources(cmd.Context(), &sources)
		if err != nil {
			return err
		} else if sources.only != nil {
			return usagef("--source chooses sources for one question; a server has all the kept ones, or those of --api")
		}
		options := server.Options{Config: server.DefaultConfig(), FixedSources: len(given) > 0, Version: release()}
		if configFile != "" {
			if options.Config, err = server.LoadConfig(configFile); err != nil {
				return err
			}
		}
		options.Config.Listen = cmp.Or(listen, options.Config.Listen)
		if options.Env, err = a.env(); err != nil {
			return err
		}
		if options.Log, err = a.newLog(options.Env); err != nil {
			return err
		}
		engineOptions := a.options(given...)
		engineOptions.Log = slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn).Writer()
		return with(cmd.Context(), engineOptions, nil, func(ctx context.Context, eng *engine.Engine, _ []string) error {
			options.Engine = eng
			return a.serve(ctx, options)
		})
	}
	return cmd
}

func (a *App) serve(ctx context.Context, options server.Options) error {
	s, err := server.New(ctx, options)
	if err != nil {
		return err
	}
	defer s.Close()
	listener, url, err := s.Listen()
	if err != nil {
		return err
	}
	options.Log.Info("listening", "url", url)
	if a.json {
		if err := a.printJSON(map[string]string{"url": url}); err != nil {
			return err
		}
	}
	return s.Serve(ctx, listener)
}
