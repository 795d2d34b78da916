// Command library lets the speed benchmarks use Parley as a Go program would. It
// opens the kept sources, and answers each line of JSON on its input with a line.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"parley.example/parley"
)

// job is one use of the library. With no other field set, it lists the operations.
type job struct {
	Find string
	Goal string
	Text string
	Data json.RawMessage
	Add  *parley.Source
	Save *parley.Saving
	// List is saved, recipes or facts.
	List string

	// Do has its writes approved. With a Format, it gives its rows in that.
	Do     *parley.Request
	Format string
}

func main() {
	if err := serve(context.Background()); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(ctx context.Context) error {
	agent, err := parley.Open(ctx, parley.Options{})
	if err != nil {
		return err
	}
	defer agent.Close()
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var next job
		if err := in.Decode(&next); err != nil {
			return err
		}
		reply, err := next.do(ctx, agent)
		if err == nil {
			err = out.Encode(reply)
		}
		if err != nil {
			return err
		}
	}
}

func (j job) do(ctx context.Context, agent *parley.Agent) (any, error) {
	switch {
	case j.Find != "":
		return agent.Find(ctx, parley.Search{Question: j.Find})
	case j.Goal != "":
		return agent.Draft(ctx, parley.DraftRequest{Goal: j.Goal})
	case j.Do != nil:
		return j.run(ctx, agent)
	case j.Add != nil:
		return agent.AddSource(ctx, *j.Add)
	case j.Save != nil:
		return agent.Save(ctx, *j.Save)
	case j.List == "saved":
		return agent.SavedQuestions(ctx, "")
	case j.List == "recipes":
		return agent.Recipes(ctx, "")
	case j.List == "facts":
		return agent.Facts(ctx)
	case j.Text != "":
		return parley.Check(j.Data, j.Text), nil
	}
	return agent.Ops(ctx)
}

func (j job) run(ctx context.Context, agent *parley.Agent) (any, error) {
	j.Do.Approve = func(context.Context, []parley.Action) (parley.Decision, error) {
		return parley.Decision{Verdict: parley.Approve}, nil
	}
	result := agent.Do(ctx, *j.Do)
	if j.Format == "" {
		return result, nil
	}
	var rows strings.Builder
	err := result.WriteRows(&rows, j.Format)
	return rows.String(), err
}
