package sandbox

import (
	"errors"
	"strings"
	"testing"
	"time"

	"parley.example/parley/internal/text"
)

// A program's text that is given to the Function constructor has no probes.
func TestWatchingChangesNothing(t *testing.T) {
	pool := newPool(t, 1)
	for _, code := range []string{
		`const log = [], f = n => (log.push(n), n); f(1) < f(2) === f(3) + f(4) * f(5); return log`,
		`const f = n => n < 2 ? n : f(n - 1) + f(n - 2); return f(10)`,
		`const a = null; return [a?.b.c.includes("x").d, a?.[0].e, a?.b?.has(1), (a?.b ?? "x").startsWith("x")]`,
		`let i = 0; const t = [1, "2"]; t[i++] += "1"; t[i++] += "3"; return [t, i]`,
		`const o = {a: {b: 1}}; o.a.b += 2; o.a.b++; delete o.a.c; [o.x, o["y"]] = [1, 2]; ({z: o.z = 3} = {}); return o`,
		"const t = `a\n  b${`c\n${1 + 1}`}`; if (t) { for (;;) { return t + `\n` } }",
		`class A { #p = 1; static s = 2 - 1; has(o) { return #p in o } } class B extends A { has(o) { return super.has(o) && A.s === 1 } } return new B().has(new A)`,
		`const o = {m: {C: class { n = 1 }}}; return [new o.m.C().n, typeof nothing === "undefined", o.m[1, "C"].name]`,
		`const out = []; for (const v of [1, "1", 2]) switch (v) { case 1: out.push("n"); default: out.push("d"); case "1": out.push("s") } return out`,
		`const r = /a/g; return [r.test("aa"), r.lastIndex, r.test("b"), "Ab".match(/b/).index, ["1", "2x"].map(Number), ["10", "10"].map(parseInt)]`,
		`let reads = 0; const o = {get a() { return ++reads }, valueOf: () => ++reads}; o.a < 5; o["a"] - o; "a" in o; return reads`,
		`outer: for (const k in {a: 1}) { do continue outer; while (1) } return [- -1, +"1" + +"2", 1..toFixed(1), 2 ** -1, (1, 2)]`,
		`const o = {a: "a", b: "b", get t() { return this.a + this.b }, set t(v) { this.r = v }}, q = "Q"; o.t += q; return o.r`,
		`const d = new Proxy({}, {get: (t, k) => [k][0] === "x" ? 1 : k.length * 2}), row = {k: "abc"}; return [d[row.k], 1n + 2n * 3n, "" + "", NaN * 1]`,
		`const o = Object.create(null); o.get = () => 1; return o.get()`,
	} {
		got, err := play(t, pool, program(code), Limits{}, nil)
		want, wantErr := play(t, pool, program(`return Function(`+string(text.JSON(code))+`)()`), Limits{}, nil)
		if err != nil || wantErr != nil || string(got.Value) != string(want.Value) {
			t.Errorf("%s\ngot  %s, %v\nwant %s, %v", code, got.Value, err, want.Value, wantErr)
		}
		if !got.Trace.Watched && !strings.Contains(code, "Object.create") {
			t.Errorf("%s ran without its probes", code)
		}
	}
}

func TestAFaultKeepsItsPlaceAndWhatWasSeen(t *testing.T) {
	step, err := play(t, newPool(t, 1), program("const r = await api.shop('rows');\n  r.s === 'x' || r.a.includes('b')"), Limits{}, []byte(`{"s": "y"}`))
	fault, _ := errors.AsType[*Fault](err)
	if fault == nil || fault.Line != 2 || fault.Column < 18 || fault.Column > 22 || !strings.Contains(fault.Hint, "'includes'") || len(step.Trace.Observations) == 0 {
		t.Errorf("got %#v, with %+v", fault, step.Trace)
	}
}

func TestHelpers(t *testing.T) {
	pool := newPool(t, 1)
	const search = `const all = [...Array(30).keys()].map(n => ({n})), cut = rows => Object.assign(rows.slice(0, 4), {cut: rows.length >= 4});`
	for code, want := range map[string]string{
		`topRows([{n: "9"}, {n: "10"}, {n: null}, {n: 9}, {n: 1}], 2, r => r.n)`:                                       `[{"n":"10"},{"n":"9"},{"n":9}]`,
		`[topRows(["2026-02-01", "2026-01-05"], 1, undefined, "asc"), topRows([], 3)]`:                                 `[["2026-01-05"],[]]`,
		`[exactSum([0.1, "0.2", null, 3 * 1.1, "-1e-2"]), exactSum([]), exactSum([{a: 100}, {a: 0}], "a")]`:            `[3.59,0,100]`,
		`exactSum([9007199254740993n, "2"])`:                                                                           `9007199254740995`,
		`countByPeriod(["2026-01-01", "2026-03-01T03:00:00Z", 1772366400], r => r, "month")`:                           `{"2026-01":1,"2026-02":1,"2026-03":1}`,
		`countByPeriod(["2026-03-01", "2026-03-20"], r => r, "week", "2026-02-28", "2026-03-09")`:                      `{"2026-02-23":1,"2026-03-02":0,"2026-03-09":0}`,
		`[countByPeriod(["2026-06-30"], r => r, "quarter", "2026-01", "2026-06"), countByPeriod([], 0, "day")]`:        `[{"2026-Q1":0,"2026-Q2":1},{}]`,
		`narrowSearch(0, 29, async (a, b) => cut(all.filter(r => r.n >= a && r.n <= b))).then(r => [r.length, r.cut])`: `[30,null]`,
		`narrowSearch(0, 30, async (a, b) => cut(all.filter(r => r.n >= a && r.n < b))).then(r => [r.length, r.cut])`:  `[30,null]`,
		`narrowSearch(0, 1, async (a, b) => a < b ? cut(all) : "Nothing found.").then(r => [r.length, r.cut])`:         `[4,true]`,
		`(() => { const topRows = 1, exactSum = 2; return topRows + exactSum })()`:                                     `3`,
		`[() => exactSum(["1,5"]), () => topRows("text", 1)].map(f => { try { f() } catch (e) { return e.name } })`:    `["TypeError","TypeError"]`,
	} {
		p := program(search + "return " + code)
		p.Now = p.Now.In(time.FixedZone("", -5*3600))
		if step, err := play(t, pool, p, Limits{}, nil); string(step.Value) != want {
			t.Errorf("%s\ngot  %s, %v\nwant %s", code, step.Value, err, want)
		}
	}
}
