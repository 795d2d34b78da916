package saved

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/plan"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/text"
	"parley.example/parley/internal/text/english"
)

var paramName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\pL[\pL\pN_]*$`) })

// Parse makes a question of a program, as far as its text goes. [Question.Tie] completes it.
func Parse(question, program string) (*Question, error) {
	program = strings.TrimSpace(strings.ReplaceAll(program, "\r\n", "\n"))
	switch {
	case program == "":
		return nil, unfit("it has no program")
	case len(program) > MaxProgram:
		return nil, unfit("its program is longer than the limit of %d KB", MaxProgram>>10)
	case len(question) > MaxText:
		return nil, unfit("its question is longer than the limit of %d KB", MaxText>>10)
	}
	script, err := syntax.Parse(program)
	if err != nil {
		return nil, unfit("%v", err)
	}
	switch {
	case script.UsesGlobal("files") || script.UsesGlobal("tables"):
		return nil, unfit("it reads an attachment, which a later run would not have")
	case script.UsesGlobal("earlier"):
		return nil, unfit("it reads an earlier answer of the conversation, which a later run would not have; ask for all of it in one question")
	}
	q := &Question{Program: program}
	if q.Word(question).Params, err = params(script); err != nil {
		return nil, err
	}
	for _, p := range slices.Clone(q.Params) {
		if stated(script, p) {
			q.Fix(p.Name)
		}
	}
	return q, nil
}

// Word sets q's question, and with it its version.
func (q *Question) Word(question string) *Question {
	q.Question = strings.TrimSpace(question)
	q.Version = text.Digest(q.Question, q.Program)[:12]
	return q
}

// Fix keeps a member of q's input from being a parameter.
func (q *Question) Fix(name string) {
	if _, isParam := q.param(name); isParam {
		q.Params = slices.DeleteFunc(q.Params, func(p Param) bool { return p.Name == name })
		q.Fixed = append(q.Fixed, name)
	}
}

// stated reports whether the program has p's default written out: in its answer's words, which would misname any
// other value, or as a text that it would go on working with. A program that tests the value itself may choose by it.
func stated(script *syntax.Script, p Param) bool {
	if p.Type == Boolean || script.Targets(p.Name).Branches {
		return false
	}
	body := script.BodyLiterals()
	isDefault := func(literal syntax.Literal) bool { return !literal.Number && p.Default == literal.Text }
	if p.Default != "" && slices.ContainsFunc(body, isDefault) {
		return true
	}
	return slices.ContainsFunc(script.Output().Literals, func(shown syntax.Shown) bool {
		isWords := !shown.Number && slices.Contains(body, shown.Literal)
		return isWords && slices.ContainsFunc(itemsOf(p.Default), func(item any) bool { return item != "" && english.HasWord(shown.Text, fmt.Sprint(item)) })
	})
}

func params(script *syntax.Script) ([]Param, error) {
	slots, err := script.Members()
	switch {
	case err != nil:
		return nil, unfit("%v", err)
	case len(slots) == 0 && script.UsesGlobal("input"):
		return nil, unfit("it uses input, and does not open with `const input = {…}`")
	case len(slots) > MaxParams:
		return nil, unfit("its input has more than the limit of %d members", MaxParams)
	}
	all := []Param{}
	for _, slot := range slots {
		p, err := paramOf(slot)
		switch {
		case err != nil:
			return nil, err
		case !fits(paramName(), slot.Name):
			return nil, unfit("%q cannot name a parameter: begin with a letter, and use letters, digits and underscores", text.Line(slot.Name, 80))
		case !script.Computes(slot.Name):
			return nil, unfit("the program never uses input.%s, or only quotes it in its answer, so another value would change nothing; use it or remove it", slot.Name)
		}
		all = append(all, p)
	}
	return all, nil
}

// Tie records the operations that q's program names, and those that a run of it, which may be nil, called.
func (q *Question) Tie(sources []*catalog.Source, run *result.Result) error {
	script, err := syntax.Parse(q.Program)
	if err != nil {
		return unfit("%v", err)
	}
	sites, neededApproval := script.Calls(), false
	if run != nil {
		for _, c := range run.Citations {
			sites = append(sites, syntax.Site{Source: c.Source, Op: c.Op})
		}
		for _, action := range writesOf(run) {
			sites = append(sites, syntax.Site{Source: action.Source, Op: action.Op})
			neededApproval = neededApproval || action.Reason != ""
		}
	}
	refs, err := q.resolve(sites, sources)
	if err != nil {
		return err
	} else if len(refs) == 0 || !script.UsesGlobal("api") {
		return unfit("it calls no operation, so its answer would never change")
	}
	q.Writes = slices.ContainsFunc(refs, func(ref catalog.Ref) bool { return ref.Op.Effect != catalog.Read })
	q.Approval = q.Approval || neededApproval && q.Writes
	q.Uses = plan.UsesOf(script, sources, refs...)
	for _, use := range q.Uses {
		// The operator may move a source, and it is still the same API.
		delete(use.Traits, plan.ServerTrait)
	}
	if strings.HasSuffix(q.Program, plan.FilledIn) && q.Looked == nil {
		q.Looked = q.Sources
	}
	return nil
}

// resolve sets q's sources to those that sites name, and returns the operations that they do.
func (q *Question) resolve(sites []syntax.Site, sources []*catalog.Source) (refs []catalog.Ref, _ error) {
	for _, site := range sites {
		if site.Source == "" {
			continue
		}
		source := sourceNamed(sources, site.Source)
		if source == nil {
			return nil, unfit("there is no source named %q", site.Source)
		}
		if q.Sources = appendNew(q.Sources, source.Name); site.Op == "" {
			continue
		}
		op, err := source.Lookup(site.Op)
		if err != nil {
			return nil, unfit("%v", err)
		}
		refs = append(refs, catalog.Ref{Source: source, Op: op})
	}
	slices.Sort(q.Sources)
	return refs, nil
}

func writesOf(run *result.Result) []result.Action {
	actions := slices.Clone(run.Pending)
	for _, write := range run.Writes {
		actions = append(actions, write.Action)
	}
	return actions
}

func sourceNamed(sources []*catalog.Source, name string) *catalog.Source {
	if i := slices.IndexFunc(sources, func(s *catalog.Source) bool { return s.Name == name }); i >= 0 {
		return sources[i]
	}
	return nil
}
