package agent

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"parley.example/parley/internal/attachment"
	"parley.example/parley/internal/backend/spool"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/llm"
	"parley.example/parley/internal/remedy"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/source"
)

// maxQuestion bounds a question, in bytes. Longer text belongs in an attachment.
const maxQuestion = 32 << 10

// A run is one request, through all the programs that are tried for it.
type run struct {
	*Agent
	// Redactor knows the Agent's secrets, and the caller's own.
	Redactor *guard.Redactor
	custody  custody
	// halt ends the run, with a [*halt] as its cause.
	halt    context.CancelCauseFunc
	req     Request
	sources []*source.Source
	meter   *llm.Meter
	models  llm.Models
	// spent is the usage from before a suspension.
	spent result.Usage
	// reads are the complete responses of earlier programs and samples, which need not be fetched again.
	reads map[string]*entry
	// allowed is how many requests a person has allowed the run, and expected how many calls it was then thought to need.
	allowed, expected int
	// disk holds the long lists of all programs, and cited is the journal of the last one.
	disk  *spool.Disk
	cited *journal
	// modelRead names the sources whose response values the model has been shown.
	modelRead []string
	// confineTo, if set, are the only sources from which the question may now be planned.
	confineTo []*source.Source
	sight     sight
	// looks describe each look, in order.
	looks []string
	// prompted is what the planner was last shown, and looked the values that it asked to see.
	prompted, looked string
	// rejected are the programs whose answers to the question were turned down.
	rejected []string
	// attached remembers the attachments' rows.
	attached attachment.Tables
	// doubtsShown are those that the planner has been shown.
	doubtsShown map[string]bool

	mu       sync.Mutex // guards the rest, and serialises listen
	listen   func(result.Event)
	streamed strings.Builder
	calls    int
	wrote    bool
	// recordsRead counts the single records that each operation has given.
	recordsRead map[*catalog.Op]int
}

// Run carries out req. It reports each event to listen, which may be nil, one
// at a time. Cancelling ctx ends the run at once; writes are not undone.
func (a *Agent) Run(ctx context.Context, req Request, listen func(result.Event)) *result.Result {
	started := time.Now()
	if req.Now.IsZero() {
		req.Now = started
	}
	if today := a.Settings.Today; !today.IsZero() {
		req.Now = time.Date(today.Year(), today.Month(), today.Day(), 23, 59, 59, 0, req.Now.Location())
	}
	req.Question = strings.TrimSpace(req.Question)
	r := a.newRun(ctx, req)
	r.listen, r.disk = listen, a.Settings.newDisk()
	ctx, r.halt = context.WithCancelCause(ctx)
	defer r.halt(nil)

	res := guard.Masked(r.closeDisk(ctx, r.dispatch(ctx)))
	res.Answer = r.Redactor.String(res.Answer)
	res.Program = r.Redactor.String(res.Program)
	res.Usage, res.ModelSaw, res.Looks = r.usage(), r.sight.sources, r.looks
	res.ElapsedMS = time.Since(started).Milliseconds()
	if rest, ok := strings.CutPrefix(res.Answer, r.streamed.String()); ok && rest != "" {
		r.say(rest)
	}
	return res
}

func (a *Agent) newRun(ctx context.Context, req Request) *run {
	r := &run{Agent: a, Redactor: a.Redactor, req: req, reads: map[string]*entry{}, doubtsShown: map[string]bool{},
		recordsRead: map[*catalog.Op]int{}, meter: llm.NewMeter(a.Settings.MaxTokens)}
	for name := range req.Credentials {
		r.Redactor = r.Redactor.For(r.signedIn(ctx, name))
	}
	r.Redactor, r.custody.Key = r.Redactor.InData(), rand.Text()
	showMasks(&r.req)
	models := a.Models
	if req.NoModel {
		models = llm.Models{}
	} else if req.Judge {
		models = models.WithJudge()
	}
	r.models = llm.Models{Generator: r.guarded(r.noting(models.Generator)), Writer: r.guarded(models.Writer), Judge: r.guarded(models.Judge)}
	return r
}

func (r *run) dispatch(ctx context.Context) *result.Result {
	err := r.chooseSources()
	switch {
	case r.req.Resume != nil:
		// Whatever has become of its sources, a resumed run must account for its writes.
		return r.resume(ctx)
	case err != nil:
		return Failure(err)
	case len(r.req.Question) > maxQuestion:
		return ended(result.Failed, fmt.Sprintf("The question is longer than the limit of %d KB.", maxQuestion>>10))
	case r.req.Tell != nil:
		return r.tell(ctx, r.req.Tell)
	case r.req.Bound != nil:
		return r.runSaved(ctx, r.req.Bound).Result
	case r.req.Program != "":
		j := r.newJournal(r.req.Question)
		j.Code, j.ByPerson = r.req.Program, !r.req.ByModel
		return r.execute(ctx, j).Result
	case len(r.sources) == 0:
		return ended(result.CannotAnswer, "No API is set up. "+remedy.AddSource)
	case r.req.Question != "":
		return r.steered(ctx)
	case r.req.Op != "":
		return r.call(ctx)
	}
	return ended(result.NeedsInput, "What would you like to know?")
}

// chooseSources narrows the run to the sources that it names and that exist.
func (r *run) chooseSources() (err error) {
	if r.sources = r.Sources; r.req.Sources == nil {
		return nil
	}
	var chosen []*source.Source
	for _, name := range r.req.Sources {
		if found := r.source(name); found != nil {
			chosen = append(chosen, found)
		} else {
			err = fmt.Errorf("there is no source named %q; "+remedy.ListSources, name)
		}
	}
	r.sources = chosen
	return err
}

func (r *run) source(name string) *source.Source { return named(r.sources, name) }

func (r *run) catalogs() []*catalog.Source {
	catalogs := make([]*catalog.Source, len(r.sources))
	for i, s := range r.sources {
		catalogs[i] = s.Catalog
	}
	return catalogs
}

func (r *run) policy(name string) guard.Policy {
	policy := guard.Policy{Source: name}
	if s := named(r.Sources, name); s != nil {
		policy = r.Asker.Policy(name, s.Config.Access, s.Config.Allow, s.Config.Links)
	}
	if r.req.ReadOnly {
		policy.Access = guard.AccessRead
	}
	return policy
}

// signedIn gives ctx the caller's own credentials for a source, if there are any.
func (r *run) signedIn(ctx context.Context, name string) context.Context {
	if credentials, ok := r.req.Credentials[name]; ok {
		return guard.WithCredentials(ctx, credentials)
	}
	return ctx
}

func (r *run) usage() result.Usage { return r.spent.Add(r.meter.Usage()) }

// guarded meters a model, and keeps credentials out of its prompts.
func (r *run) guarded(model llm.Model) llm.Model {
	if model == nil {
		return nil
	}
	return redacting{r.meter.Wrap(model), r.Redactor}
}

type redacting struct {
	llm.Model
	redactor *guard.Redactor
}

// Info tells what is known of the model within.
func (m redacting) Info() llm.Info { return llm.Describe(m.Model) }

func (m redacting) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		req.Messages[i].Text = m.redactor.String(req.Messages[i].Text)
	}
	return m.Model.Generate(ctx, req)
}

func (r *run) emit(event result.Event) {
	if r.listen != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.listen(guard.Masked(event))
	}
}

func (r *run) step(stage, text string) {
	r.emit(result.Event{Kind: result.EventStep, Stage: stage, Text: text})
}

// say streams the next piece of the answer.
func (r *run) say(piece string) {
	r.mu.Lock()
	r.streamed.WriteString(guard.MaskStandIns(piece))
	r.mu.Unlock()
	r.emit(result.Event{Kind: result.EventText, Text: piece})
}
