package cli

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/cli/term"
	"parley.example/parley/internal/demo"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/server/service"
	"parley.example/parley/internal/source"
)

func (a *App) askCommand() *cobra.Command {
	var sources sourceFlags
	var req agent.Request
	var files []string
	var conversation string
	cmd := &cobra.Command{
		Use:     "ask QUESTION",
		Short:   "Answer a question, with citations",
		Example: `  parley ask --api openapi.yaml --header 'Authorization: Bearer ${TOKEN}' "how many orders are pending?"`,
		Args:    question,
	}
	cmd.Flags().BoolVar(&req.Fresh, "fresh", false, "plan anew, and retire the recipe that matches")
	wrong := correctionFlags(cmd, &req)
	cmd.Flags().BoolVar(&req.Judge, "judge", false, "have a model judge whether the answer responds to the question")
	cmd.Flags().StringArrayVar(&req.Notes, "note", nil, "a `TEXT` for the model to read, such as \"my repo is acme/rocket\"; may repeat")
	cmd.Flags().StringArrayVar(&files, "attach", nil, "a text or JSON `FILE` that the program may read; may repeat")
	cmd.Flags().StringVar(&conversation, "conversation", "", "begin or continue the stored conversation of this `NAME`")
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, dryRunUsage)
	a.formatFlag(cmd)
	return a.withSources(cmd, &sources, func(ctx context.Context, eng *engine.Engine, args []string) (err error) {
		req.Question, req.Sources = strings.Join(args, " "), sources.only
		if req.Files, err = readAttachments(files); err != nil {
			return err
		}
		if conversation != "" && req.DryRun {
			return usagef("--dry-run cannot go with --conversation, whose later turns would take its writes for done")
		} else if err := a.keepReason(ctx, eng, wrong); err != nil {
			return err
		}
		var res *result.Result
		if conversation != "" {
			res, err = a.converse(ctx, eng, conversation, req)
		} else {
			res, err = a.answer(ctx, eng, req, false)
		}
		if err != nil {
			return err
		}
		return a.offerFact(ctx, eng, wrong, res)
	})
}

// question accepts a question, in quotes or not.
func question(_ *cobra.Command, args []string) error {
	if strings.TrimSpace(strings.Join(args, "")) == "" {
		return usagef("a question is needed")
	}
	return nil
}

func (a *App) runCommand() *cobra.Command {
	var sources sourceFlags
	cmd := &cobra.Command{Use: "run FILE.js", Short: "Run a program of your own, or - for standard input", Args: cobra.ExactArgs(1)}
	dryRun := cmd.Flags().Bool("dry-run", false, dryRunUsage)
	a.formatFlag(cmd)
	return a.withSources(cmd, &sources, func(ctx context.Context, eng *engine.Engine, args []string) error {
		program, err := a.readText(ctx, args[0])
		if err != nil {
			return err
		}
		if strings.TrimSpace(program) == "" {
			return fmt.Errorf("%s: the file is empty", args[0])
		}
		_, err = a.answer(ctx, eng, agent.Request{Program: program, Sources: sources.only, DryRun: *dryRun}, false)
		return err
	})
}

func (a *App) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo [QUESTION]",
		Short: "Ask a small bundled API, with no key and no network",
		Long: "Ask a small bundled API, a plant nursery. The sample questions use no model. A question of your own uses one if it is set up.\n" +
			"Other commands reach the same API as --api " + demo.Location + ".",
		RunE: func(cmd *cobra.Command, args []string) error {
			questions := demo.Questions()
			if len(args) > 0 {
				questions = []string{strings.Join(args, " ")}
			}
			options := a.options(source.Config{Name: "demo", Location: demo.Location})
			return with(cmd.Context(), options, nil, func(ctx context.Context, eng *engine.Engine, _ []string) error {
				for _, question := range questions {
					if !a.json && len(args) == 0 {
						a.stdout().Line(term.Bold, "> %s", question)
					}
					if _, err := a.answer(ctx, eng, agent.Request{Question: question, NoModel: len(args) == 0}, false); err != nil {
						return err
					}
					if !a.json && len(args) == 0 {
						a.stdout().Line(term.Plain, "")
					}
				}
				return nil
			})
		},
	}
}

// answer shows a run and, unless quiet, its result. Its error is errReported if the question was not answered in full.
func (a *App) answer(ctx context.Context, eng streamer, req agent.Request, quiet bool) (*result.Result, error) {
	env, _ := a.env() // The engine has reported a file that cannot be read.
	file, err := a.fileLog(env)
	if err != nil {
		return nil, err
	}
	log := slog.New(file)
	view := &term.View{Out: a.stdout(), Err: a.stderr(), Quiet: a.json || a.format != "" || quiet}
	var plan *result.Plan
	if term.Interactive(a.In) {
		req.Approve = func(ctx context.Context, actions []result.Action) (agent.Decision, error) {
			view.Clear()
			return a.approve(ctx, &term.Review{Screen: a.stderr(), Plan: plan, Actions: actions})
		}
	}
	if alone, ok := eng.(*engine.Engine); ok {
		req.Keep, req.AuditOnly = service.Audited(alone), true
	}
	var res *result.Result
	for event := range eng.Stream(ctx, req) {
		view.Show(event)
		logEvent(ctx, log, event)
		res, plan = event.Result, event.Plan
	}
	if a.format != "" && !quiet {
		return res, a.printRows(res)
	}
	if a.json && !quiet {
		if err := a.printJSON(res); err != nil {
			return res, err
		}
	}
	if !res.Outcome.OK() {
		return res, errReported
	}
	return res, nil
}
