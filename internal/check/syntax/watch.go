package syntax

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// Probe is a place where a watched program shows its values to the sandbox.
type Probe struct {
	// Kind is "equal", "loose", "order", "add", "subtract", "number", "prefix",
	// "lookup", "field", "truth", "length" or "method".
	Kind string
	// Name is the field that is read, or the method that is called.
	Name string `json:",omitempty"`
	Line int    `json:",omitempty"`
	// Else lists the other fields of a fallback chain, as in a.x ?? a.y. An
	// empty name stands for an alternative that is computed some other way.
	Else []string `json:",omitempty"`
	// Default is the text that ends that chain, if text does; "" for a chain whose value is only shown.
	Default *string `json:",omitempty"`
	// Guard reports a read that only decides whether the field is read again.
	Guard bool `json:",omitempty"`
	// Minor reports a comparison that only breaks a tie.
	Minor bool `json:",omitempty"`
}

// watchedMethods are those that look a value up, compare or pick one, or take a part of a text.
var watchedMethods = strings.Fields("includes indexOf has get hasOwnProperty startsWith endsWith test exec match localeCompare find max min slice substring substr")

func (w *watcher) visit(node js.INode) {
	switch n := node.(type) {
	case *js.BinaryExpr:
		w.binary(n)
	case *js.UnaryExpr:
		switch n.Op {
		case js.PosToken:
			w.single(Probe{Kind: "number"}, &n.X)
		case js.NotToken:
			w.tested(&n.X)
		}
	case *js.IfStmt:
		w.tested(&n.Cond)
	case *js.CondExpr:
		w.tested(&n.Cond)
	case *js.SwitchStmt:
		observer, first := w.add(Probe{Kind: "equal"})
		w.hold(&n.Init, first)
		for i := range n.List {
			if n.List[i].Cond != nil {
				w.show(&n.List[i].Cond, observer, first, "$$b")
			}
		}
	case *js.DotExpr:
		w.field(n)
	case *js.IndexExpr:
		if key, ok := w.literal(n.Y); (!ok || !key.Number) && w.isRead(n, n.X, n.Optional) {
			w.pair(Probe{Kind: "lookup", Name: key.Text, Else: w.alternatives(n)}, &n.X, &n.Y, "")
		}
	case *js.CallExpr:
		w.call(n)
	}
}

// tested watches the fields whose truth decides a condition. One that is read again in its function is only being guarded.
func (w *watcher) tested(expr *js.IExpr) {
	switch e := (*expr).(type) {
	case *js.GroupExpr:
		w.tested(&e.X)
	case *js.BinaryExpr:
		if e.Op == js.AndToken || e.Op == js.OrToken {
			w.tested(&e.X)
			w.tested(&e.Y)
		}
	case *js.DotExpr:
		if _, name := member(e); name != "length" && !w.readAgain(e, w.bodyAround(e)) {
			w.single(Probe{Kind: "truth", Name: name}, expr)
		}
	}
}

func (w *watcher) binary(e *js.BinaryExpr) {
	switch {
	case isEquality(e.Op) && !testsKind(e.X) && !testsKind(e.Y):
		kind := "equal"
		if e.Op == js.EqEqToken || e.Op == js.NotEqToken {
			kind = "loose"
		}
		w.pair(Probe{Kind: kind}, &e.X, &e.Y, "")
	case isOrdering(e.Op):
		if loop, ok := w.parent(e).(*js.ForStmt); !ok || loop.Cond != js.IExpr(e) {
			w.pair(Probe{Kind: "order", Minor: w.breaksTie(e)}, &e.X, &e.Y, w.items(e.X, e.Y))
		}
	case e.Op == js.SubToken:
		w.pair(Probe{Kind: "subtract"}, &e.X, &e.Y, "")
	case isArithmetic(e.Op) && e.Op != js.ExpToken:
		w.onOddResult(Probe{Kind: "number"}, e, " !== $$b")
	case e.Op == js.SubEqToken || e.Op == js.MulEqToken || e.Op == js.DivEqToken:
		w.single(Probe{Kind: "number"}, &e.Y)
	case e.Op == js.AddToken && !w.isProse(e.X) && !w.isProse(e.Y):
		w.onOddResult(Probe{Kind: "add"}, e, ".length")
	case e.Op == js.AddEqToken && !w.isProse(e.Y):
		w.accumulation(e)
	case e.Op == js.InToken && !strings.HasPrefix(nameOf(e.X), "#"):
		observer, key := w.add(Probe{Kind: "lookup"})
		w.hold(&e.X, key)
		w.show(&e.Y, observer, "$$b", key)
	}
}

// accumulation watches a += b, where a cannot be wrapped and so is read again.
func (w *watcher) accumulation(e *js.BinaryExpr) {
	observer, holder := w.add(Probe{Kind: "add"})
	sum := nameOf(e.X)
	switch target := bare(e.X).(type) {
	case *js.DotExpr:
		if _, name := member(target); name != "" && !isSuper(target.X) {
			w.hold(&target.X, holder)
			sum = holder + "?." + name
		}
	case *js.IndexExpr:
		if _, key := w.add(Probe{Kind: "add"}); !isSuper(target.X) {
			w.hold(&target.X, holder)
			w.hold(&target.Y, key)
			sum = holder + "?.[" + key + "]"
		}
	}
	if sum != "" {
		w.showText(&e.Y, observer, sum, "$$b")
	}
}

func (w *watcher) field(e *js.DotExpr) {
	token, named := e.Y.(js.LiteralExpr)
	if !named || !w.isRead(e, e.X, e.Optional) {
		return
	}
	name := string(token.Data)
	switch {
	case name != "length":
		w.single(Probe{Kind: "field", Name: name, Line: w.Line(w.span(token.Data)), Else: w.alternatives(e), Default: w.textDefault(e), Guard: w.guards(e)}, &e.X)
	case !w.onlyTested(e):
		w.single(Probe{Kind: "length"}, &e.X)
	}
}

// isRead reports whether a member is read as a value, from a holder that can be
// wrapped: parentheses would stop an earlier ?. from skipping this link.
func (w *watcher) isRead(access, holder js.IExpr, optional bool) bool {
	switch outer := w.parent(access).(type) {
	case *js.CallExpr:
		if bare(outer.X) == access {
			return false
		}
	case *js.BinaryExpr, *js.UnaryExpr:
		if written(outer) == access {
			return false
		}
	}
	return !isSuper(holder) && !isGlobal(holder, "api") && (optional || !mayBeSkipped(holder))
}

func (w *watcher) call(call *js.CallExpr) {
	args := call.Args.List
	object, name := member(call.X)
	plain := len(args) > 0 && !args[0].Rest && !args[len(args)-1].Rest
	switch {
	case plain && parserKind(call.X) != "" && (len(args) == 1 || w.isTen(args[1].Value)):
		w.single(parserProbe(call.X), &args[0].Value)
	case plain && name == "map" && parserKind(args[0].Value) != "":
		observer, _ := w.add(parserProbe(args[0].Value))
		w.wrap(&args[0].Value, `(text, ...more) => (typeof text === "string" && `+observer+"?.(text), ", "(text, ...more))")
	case plain && oneOf(name, "filter", "find", "some", "every"):
		for _, returned := range w.results(args[0].Value) {
			w.tested(&returned.Value)
		}
	case plain && len(args) == 2 && name == "hasOwn":
		w.pair(Probe{Kind: "lookup"}, &args[0].Value, &args[1].Value, "")
	}
	dot, ok := call.X.(*js.DotExpr)
	if ok && !call.Optional && oneOf(name, watchedMethods...) && !isSuper(object) && !isGlobal(object, "api") {
		// The observer is the key of a method that calls the real one, and later that one's name.
		key, _ := w.add(Probe{Kind: "method", Name: name, Minor: w.breaksTie(call)})
		w.edits = append(w.edits, func() {
			call.X = &js.IndexExpr{X: dot.X, Y: &js.Var{Data: []byte(key)}, Optional: dot.Optional}
		})
	}
}
