package service

import (
	"context"
	"strings"
	"sync"
	"testing"

	"parley.example/parley/client"
	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/guard"
)

// launchers start a question of ann's in each way that there is, and return what waits for its Result.
var launchers = map[string]func(f *fixture, s *Service, question string) (wait func() *client.Result){
	"in a conversation": func(f *fixture, s *Service, question string) func() *client.Result {
		feed, err := s.Start(f.Context(), ann, ask(question))
		return func() *client.Result { return f.end(feed, err) }
	},
	"transient": func(f *fixture, s *Service, question string) func() *client.Result {
		wait := sync.OnceValue(func() *client.Result {
			return s.forClient(f.Context(), s.RunTransient(f.Context(), s.engine, ann, agent.Request{Question: question}))
		})
		go wait()
		return wait
	},
}

func TestWriteIsRecordedBeforeAndAfter(t *testing.T) {
	for name, launch := range launchers {
		onEachStore(t, name, guard.AccessWrite, func(f *fixture) {
			s := f.replica(Options{})
			f.hold("POST")
			wait := launch(f, s, "TWICE")
			<-f.arrived
			f.same(f.audit(s), "ann unknown 0")
			f.release()
			f.same(wait().Outcome, client.Answered)
			f.same(f.audit(s), "ann unknown 0, ann sent 200, ann unknown 0, ann sent 200")
		})
	}
}

func TestReadsThatAreStoredTogetherAreAllKept(t *testing.T) {
	const reads = "await Promise.all(['a', 'b', 'c'].map(item => api.shop('GET /stock/{item}', {item})));\n"
	onEachStore(t, "before a plan", guard.AccessAsk, func(f *fixture) {
		s := f.replica(Options{})
		reply := must(s.Execute(f.Context(), ann, client.Execution{Program: reads + orderTea + sayOrder, ThreadID: "t"}))
		f.same(reply.Result.Outcome, client.NeedsApproval)
		_, records, err := s.db.Journal(f.Context(), reply.RunID)
		f.same(err, nil)
		f.same(len(records), 1+3)
		f.same(f.end(s.Resume(f.Context(), ann, verdict("approve"))).Outcome, client.Answered)
		f.wantOrders(tea)
	})
}

func TestWriteThatCannotBeRecordedIsNotSent(t *testing.T) {
	for name, launch := range launchers {
		onEachStore(t, name, guard.AccessWrite, func(f *fixture) {
			s := f.replica(Options{})
			f.alter("DROP TABLE audit")
			res := launch(f, s, "ORDER")()
			f.wantOrders()
			f.same(res.Outcome, client.Failed)
			if !strings.Contains(res.Answer, "the server's database did not take it") {
				f.Errorf("the answer does not name the cause: %s", res.Answer)
			}
		})
	}
}

func TestRunWhoseEndIsNotStoredSaysSo(t *testing.T) {
	onEachStore(t, "after its write", guard.AccessWrite, func(f *fixture) {
		s := f.replica(Options{})
		f.alter("DROP TABLE evidence")
		f.same(code(s.Invoke(f.Context(), ann, ask("ORDER"))), "unavailable")
		f.wantOrders(tea)
	})
}

func TestStoppedRunSendsNoFurtherWrite(t *testing.T) {
	for name, canceller := range map[string]func(*fixture, *Service) *Service{
		"cancelled on its replica": func(_ *fixture, s *Service) *Service { return s },
		"cancelled on another":     func(f *fixture, _ *Service) *Service { return f.replica(Options{}) },
	} {
		onEachStore(t, name, guard.AccessWrite, func(f *fixture) {
			s := f.replica(Options{})
			f.hold("POST")
			feed, err := s.Start(f.Context(), ann, ask("TWICE"))
			<-f.arrived
			context.AfterFunc(feed.live.ctx, f.release)
			f.same(must(canceller(f, s).Cancel(f.Context(), ann, client.Cancellation{ThreadID: "t"})).Cancelled, true)
			f.same(f.end(feed, err).Outcome.OK(), false)
			f.wantOrders(tea)
		})
	}
	onEachStore(t, "transient and left by its caller", guard.AccessWrite, func(f *fixture) {
		s := f.replica(Options{})
		f.hold("POST")
		request, leave := context.WithCancel(f.Context())
		go func() {
			<-f.arrived
			leave()
			f.release()
		}()
		f.same(s.RunTransient(request, s.engine, Caller{}, agent.Request{Question: "TWICE"}).Outcome.OK(), false)
		f.wantOrders(tea)
	})
}

func TestAudit(t *testing.T) {
	for _, tt := range []struct {
		name string
		do   func(*fixture, *Service)
		want string
	}{
		{"leaves reads out", func(f *fixture, s *Service) { must(s.Invoke(f.Context(), ann, ask("STOCK"))) }, ""},
		{"outlasts the conversation", func(f *fixture, s *Service) {
			must(s.Invoke(f.Context(), ann, ask("ORDER")))
			must(s.DeleteSession(f.Context(), ann, client.ConversationRef{ConversationID: "c"}))
		}, "ann unknown 0, ann sent 200"},
		{"names a caller who gave no name", func(f *fixture, s *Service) {
			s.RunTransient(f.Context(), s.engine, Caller{}, agent.Request{Question: "ORDER"})
		}, "gateway:anonymous unknown 0, gateway:anonymous sent 200"},
	} {
		onEachStore(t, tt.name, guard.AccessWrite, func(f *fixture) {
			s := f.replica(Options{})
			tt.do(f, s)
			f.same(f.audit(s), tt.want)
		})
	}
}

func TestHiddenOperationsAreShownOnlyForApproval(t *testing.T) {
	onEachStore(t, "DEBUG_PANELS=0", guard.AccessAsk, func(f *fixture) {
		s := f.replica(Options{})
		s.panels = false
		f.same(f.suspend(s, "ORDER").PendingActions[0].ToolName, "POST /orders")
		f.same(f.end(s.Resume(f.Context(), ann, verdict("approve"))).Writes[0].Op, "")
		f.same(must(s.Audit(f.Context(), client.AuditQuery{})).Entries[0].Write.Action, client.Action{Source: "shop"})
	})
}
