package agent

import (
	"context"
	"slices"
	"time"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/mask"
	"parley.example/parley/internal/sandbox"
)

// hideSecrets puts stand-ins for the credentials in a response.
func hideSecrets(response *backend.Response, standIns guard.StandIns) (err error) {
	response.Data, response.Sample = standIns.Hide(response.Data), standIns.Hide(response.Sample)
	if response.Stored != nil && !standIns.Idle() {
		response.Stored, err = response.Stored.Rewrite(standIns.Hide)
	}
	return err
}

// settlement is a settled entry as a program gets it.
func (e *entry) settlement(id int) sandbox.Reply {
	if e.Err != nil {
		return sandbox.Reply{ID: id, Err: &sandbox.Thrown{Message: e.Err.Error(), Status: e.Err.Status}}
	}
	reply := sandbox.Reply{ID: id, Data: e.Response.Data, List: e.list()}
	if !e.Count {
		reply.Length = e.Response.Rows
	}
	if list := e.Response.Stored; list != nil {
		reply.Data = slices.Concat(list.Before, []byte("[]"), list.After)
		reply.Rows = &sandbox.Rows{At: len(list.Before), Batches: list.Batches, KeepEarly: e.feed.Stands(list)}
	}
	return reply
}

// giveEarly hands the program the rows of the long list that it waits for, as their pages arrive.
func (p *pass) giveEarly(ctx context.Context, program stepper) error {
	session, inSandbox := program.(*sandbox.Session)
	if !inSandbox || len(p.waiting) == 0 || p.waiting[0].entry == nil || p.waiting[0].entry.feed == nil {
		return nil
	}
	call := p.waiting[0]
	for batch := range call.entry.feed.Follow(call.entry.done) {
		began := time.Now()
		took, err := session.GiveEarly(ctx, sandbox.Early{ID: call.id, RowsAt: batch.Path, JSON: batch.JSON, Count: batch.Count})
		if p.timing.ran += time.Since(began); !took {
			return err
		}
	}
	return nil
}

// teach has a masker learn the private values in a call's response.
func (e *entry) teach(masker *mask.Masker) {
	if e.Response != nil {
		for part := range e.Response.Parts() {
			masker.Learn(e.Action.Op, part)
		}
	}
}

// teachStored is teach for the lists that citations do not hold.
func (j *journal) teachStored(masker *mask.Masker) {
	for e := range j.made() {
		if e.Response != nil && e.Response.Stored != nil {
			e.teach(masker)
		}
	}
}
