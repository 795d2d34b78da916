package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"parley.example/parley/internal/cli/term"
	"parley.example/parley/internal/engine"
)

func (a *App) doctorCommand() *cobra.Command {
	var sources sourceFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix what fails",
		Long: "Check the settings, the store, the sandbox, the model, the embedding model, and each source with its credential.\n" +
			"It sends the model a few words, and each source up to three reads. The exit status is 1 if a check fails.",
		Args: cobra.NoArgs,
	}
	a.registerSources(cmd, &sources)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		given, err := a.givenSources(cmd.Context(), &sources)
		if err != nil {
			return err
		} else if sources.only != nil {
			return usagef("doctor checks all the kept sources, or those of --api; it takes no --source")
		}
		for d := range engine.Diagnose(cmd.Context(), a.options(given...)) {
			if d.Status == engine.HealthFailed {
				err = errReported
			}
			if !a.json {
				printDiagnosis(a.stdout(), d)
			} else if err := a.printJSON(d); err != nil {
				return err
			}
		}
		return cmp.Or(cmd.Context().Err(), err)
	}
	return cmd
}

func printDiagnosis(out term.Screen, d engine.Diagnosis) {
	style := map[engine.Health]term.Style{engine.HealthWarning: term.Warning, engine.HealthFailed: term.Bad}[d.Status]
	out.Prose(style, "%-8s %s: %s", d.Status, d.Check, d.Detail)
	if d.Fix != "" {
		out.Prose(term.Plain, "%-8s %s", "", d.Fix)
	}
}
