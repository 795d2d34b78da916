package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"parley.example/parley/internal/llm"
	"parley.example/parley/internal/store"
)

// This file limits the model calls of the gateway's callers who have not signed in.

// unpricedCall is the US dollars that a call of unknown price counts as. Refusing it, as
// for a person with a budget, would stop a gateway whose operator has set nothing.
const unpricedCall = 0.005

// OverLimit is why a stranger's model call was not made.
type OverLimit struct {
	Reason string
	// Wait is how long until it may be.
	Wait time.Duration
}

func (o *OverLimit) Error() string { return llm.ErrBudget.Error() + ", since " + o.Reason }
func (o *OverLimit) Unwrap() error { return llm.ErrBudget }

// Meter stands over the model calls of one stranger's question.
type Meter struct {
	// Admit, if set, is asked before each call, and returns nil to let it through.
	Admit   func() *OverLimit
	refusal atomic.Pointer[OverLimit]
}

type meterKey struct{}

// Over returns a context whose model calls, if they are a stranger's, go by m.
func (m *Meter) Over(ctx context.Context) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// Refusal returns why a call was not made, or nil if all were.
func (m *Meter) Refusal() *OverLimit { return m.refusal.Load() }

// setAsideForStranger is [billed.setAside] for the budget that all strangers share.
func (b billed) setAsideForStranger(ctx context.Context, db *store.DB, day string, req llm.Request) (float64, error) {
	meter, _ := ctx.Value(meterKey{}).(*Meter)
	if meter = cmp.Or(meter, new(Meter)); meter.Admit != nil {
		if over := meter.Admit(); over != nil {
			meter.refusal.Store(over)
			return 0, over
		}
	}
	budget := b.engine.env.Values().Gateway.AnonymousBudget
	days, err := db.Spending(ctx, strangerPayer, day)
	if err != nil {
		return 0, fmt.Errorf("the daily budget could not be looked up: %w", err)
	}
	left := budget.Value
	for _, spent := range days {
		left -= unpricedCall * float64(spent.Unpriced)
	}
	usd, known := llm.Quote(b.model, req.Tokens(), cmp.Or(req.MaxTokens, likelyReply))
	if !known {
		usd = unpricedCall
	}
	if err := reserve(ctx, db, store.DaySpent{Day: day, Owner: strangerPayer}, usd, left); !errors.Is(err, store.ErrBudget) {
		return usd, err
	}
	over := &OverLimit{
		Reason: fmt.Sprintf("callers with no Parley token have spent their daily budget of $%s. It starts again at midnight UTC, and the operator can raise it with %s",
			strconv.FormatFloat(budget.Value, 'f', -1, 64), budget.Name),
		Wait: time.Until(time.Now().Truncate(24 * time.Hour).Add(24 * time.Hour)),
	}
	meter.refusal.Store(over)
	return 0, over
}
