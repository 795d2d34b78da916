package syntax

import (
	"fmt"
	"io"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// This file writes the text of probes, and watch.go chooses their places. A probe may
// run a million times, where each of the engine's instructions tells, so one that has
// nothing to show does little more than test a variable.

// Watch rewrites a program so that it shows its operands to the sandbox. Only operands are
// wrapped, and each is still evaluated once and in its turn, so the program computes what it did before.
//
// The result is a function that takes one observer for each probe. It gives the program's
// async function, and a function that replaces the observer at an index.
func Watch(code string) (string, []Probe, error) {
	s, err := Parse(code)
	if err != nil {
		return "", nil, err
	}
	w := &watcher{Script: s}
	for _, node := range s.nodes {
		w.visit(node)
	}
	// The tree is changed last, since a probe is chosen by what stands around it.
	for _, edit := range w.edits {
		edit()
	}
	var observers, held, cases, body strings.Builder
	for i := range w.probes {
		fmt.Fprintf(&observers, "$$o%d, ", i)
		fmt.Fprintf(&held, ", $$a%d, $$o%[1]dv", i)
		fmt.Fprintf(&cases, "case %d: return $$o%d = $$c; ", i, i)
	}
	s.root.JS(&body)
	const form = "(function (%s) { var $$b, $$c%s; return [async function () %s, ($$b, $$c) => { switch ($$b) { %s} }]})"
	return fmt.Sprintf(form, &observers, &held, &body, &cases), w.probes, nil
}

type watcher struct {
	*Script
	probes []Probe
	edits  []func()
}

// wrapped is an expression with text around it.
type wrapped struct {
	js.IExpr
	before, after string
}

func (e wrapped) JS(w io.Writer) {
	_, _ = io.WriteString(w, e.before)
	e.IExpr.JS(w)
	_, _ = io.WriteString(w, e.after)
}

func (w *watcher) wrap(expr *js.IExpr, before, after string) {
	w.edits = append(w.edits, func() { *expr = wrapped{*expr, before, after} })
}

// add returns a new probe's observer, and the variable for its first operand.
func (w *watcher) add(probe Probe) (observer, first string) {
	w.probes = append(w.probes, probe)
	return fmt.Sprintf("$$o%d", len(w.probes)-1), fmt.Sprintf("$$a%d", len(w.probes)-1)
}

// hold keeps the value of expr in a variable.
func (w *watcher) hold(expr *js.IExpr, variable string) { w.wrap(expr, "("+variable+" = (", "))") }

// observed is an expression that gives $$b, and first calls the observer if condition holds. That may run
// a getter of the program's, whose probes use $$b too, so the value waits in a variable of this probe's own.
func observed(condition, observer string, operands ...string) string {
	kept := observer + "v"
	shown := strings.ReplaceAll(strings.Join(operands, ", "), "$$b", kept)
	return fmt.Sprintf("%s ? (%s = $$b, %s?.(%s), %[2]s) : $$b", condition, kept, observer, shown)
}

// show calls an observer once expr has its value, which is then in $$b.
func (w *watcher) show(expr *js.IExpr, observer string, operands ...string) {
	w.wrap(expr, "($$b = (", "), "+observed(observer, observer, operands...)+")")
}

// showText is show for a value that is of interest only as text, which spares arithmetic on numbers the call.
func (w *watcher) showText(expr *js.IExpr, observer string, operands ...string) {
	w.wrap(expr, "(typeof ($$b = (", observed(`)) === "string"`, observer, operands...)+")")
}

// showVariables is show for operands that need not be held, the last of which is expr.
func (w *watcher) showVariables(expr *js.IExpr, observer string, names ...string) {
	w.wrap(expr, fmt.Sprintf("(%s ? (%s(%s), %s) : ", observer, observer, strings.Join(names, ", "), nameOf(*expr)), ")")
}

func (w *watcher) single(probe Probe, x *js.IExpr) {
	switch observer, _ := w.add(probe); {
	case oneOf(probe.Kind, "number", "prefix"):
		w.showText(x, observer, "$$b")
	case isVariable(*x):
		w.showVariables(x, observer, nameOf(*x))
	default:
		w.show(x, observer, "$$b")
	}
}

// pair shows two operands, and after them more, which is empty or begins with a comma.
func (w *watcher) pair(probe Probe, x, y *js.IExpr, more string) {
	observer, first := w.add(probe)
	if isVariable(*x) && isVariable(*y) && more == "" {
		w.showVariables(y, observer, nameOf(*x), nameOf(*y))
		return
	}
	w.hold(x, first)
	w.show(y, observer, first, "$$b"+more)
}

// onOddResult shows the operands of arithmetic if one is text. That is only asked when
// the result, $$b, is odd: test is put after it, and costs less. A sum has a length only
// if it is text, and a product is unlike itself only if it is NaN.
func (w *watcher) onOddResult(probe Probe, e *js.BinaryExpr, test string) {
	observer, first := w.add(probe)
	hasText := fmt.Sprintf(`(typeof %s === "string" || typeof $$c === "string")`, first)
	w.hold(&e.X, first)
	w.hold(&e.Y, "$$c")
	w.wrap(&e.X, "(($$b = ", "")
	w.wrap(&e.Y, "", ")"+test+" ? ("+observed(hasText, observer, first, "$$c")+") : $$b)")
}

func isVariable(expr js.IExpr) bool {
	_, is := expr.(*js.Var)
	return is
}
