package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/llm"
	"parley.example/parley/internal/remedy"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/store"
)

// This file counts what each person spends on models, and holds them to their
// budget. Every model that an Engine connects to is wrapped here.

// The payers that are no person.
const (
	// operatorID pays for the operator's calls, and those that serve everyone.
	operatorID = "local"
	// strangerPayer pays for callers of the gateway who have not signed in.
	strangerPayer = "gateway:anonymous"
)

const (
	// likelyReply is the tokens set aside for a reply that has no bound. Few replies reach it.
	likelyReply = 4096
	// countPatience is how long a reply waits for the store to count it.
	countPatience = 5 * time.Second
)

// billed is a model whose calls count against whoever is asking.
type billed struct {
	engine *Engine
	model  llm.Model
}

// bill wraps a model. Nil stays nil.
func (e *Engine) bill(model llm.Model) llm.Model {
	if model == nil {
		return nil
	}
	return billed{e, model}
}

func (b billed) Info() llm.Info { return llm.Describe(b.model) }

// payer returns who pays for a call. It is "" outside a server, where nothing is counted.
func (e *Engine) payer(ctx context.Context) string {
	if e.parent != nil {
		return e.parent.payer(ctx)
	}
	switch asker, said := guard.AskerOf(ctx); {
	case asker.ID != "" || !e.askerRequired.Load():
		return asker.ID
	case said && !asker.Admin:
		return strangerPayer
	}
	return operatorID
}

func (b billed) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	bill := store.DaySpent{Day: store.Day(time.Now()), Owner: b.engine.payer(ctx)}
	if bill.Owner == "" || ctx.Err() != nil {
		return b.model.Generate(ctx, req)
	}
	db, err := b.engine.Store(ctx)
	if err != nil {
		return llm.Reply{}, err
	}
	aside, err := b.setAside(ctx, db, bill, req)
	if err != nil {
		return llm.Reply{}, err
	}
	reply, err := b.model.Generate(ctx, req)
	used := reply.Usage
	// A provider charges for a prompt whether or not anyone waits for the reply.
	if used.ModelCalls == 0 && ctx.Err() != nil {
		used = result.Usage{ModelCalls: 1, InputTokens: req.Tokens()}
	}
	if used.ModelCalls == 0 && aside == 0 {
		return reply, err
	}
	bill.Spent = b.priced(used)
	bill.CostUSD -= aside
	counting, cancel := context.WithTimeout(context.WithoutCancel(ctx), countPatience)
	defer cancel()
	if err := db.AddSpending(counting, bill); err != nil {
		b.engine.warn("a model call of %s was not counted: %v", bill.Owner, err)
	}
	return reply, err
}

func (b billed) priced(used result.Usage) store.Spent {
	spent := store.Spent{Calls: used.ModelCalls, InputTokens: used.InputTokens, OutputTokens: used.OutputTokens}
	if used.CostUSD != nil {
		spent.CostUSD = *used.CostUSD
	} else if usd, known := llm.Quote(b.model, used.InputTokens, used.OutputTokens); known {
		spent.CostUSD = usd
	} else {
		spent.Unpriced = used.ModelCalls
	}
	return spent
}

// setAside refuses a call that its payer's budget does not allow. Otherwise it counts
// what the call may cost as spent, so that calls in parallel cannot all pass, and returns that.
func (b billed) setAside(ctx context.Context, db *store.DB, bill store.DaySpent, req llm.Request) (float64, error) {
	switch bill.Owner {
	case operatorID:
		return 0, nil
	case strangerPayer:
		return b.setAsideForStranger(ctx, db, bill.Day, req)
	}
	person, err := db.Roster(ctx).Person(bill.Owner)
	if errors.Is(err, store.ErrNotFound) || err == nil && person.Budget == nil {
		return 0, nil
	} else if err != nil {
		return 0, fmt.Errorf("your daily budget could not be looked up: %w", err)
	}
	usd, known := llm.Quote(b.model, req.Tokens(), cmp.Or(req.MaxTokens, likelyReply))
	if !known {
		return 0, fmt.Errorf("%w, since you have a daily budget and the price of %s is not known: "+remedy.SetPrice, llm.ErrBudget, b.Info().Name)
	}
	err = reserve(ctx, db, bill, usd, *person.Budget)
	if errors.Is(err, store.ErrBudget) {
		return 0, fmt.Errorf("%w, since your daily budget of $%s is spent, or set aside for your questions in progress. It starts again at midnight UTC, "+
			"and an admin can raise it; recipes and saved questions still work", llm.ErrBudget, strconv.FormatFloat(*person.Budget, 'f', -1, 64))
	}
	return usd, err
}

// reserve is [store.DB.SetAside]. A call that is cancelled meanwhile must still learn whether it has something to give back.
func reserve(ctx context.Context, db *store.DB, bill store.DaySpent, usd, budget float64) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), countPatience)
	defer cancel()
	return db.SetAside(ctx, bill.Day, bill.Owner, usd, budget)
}
