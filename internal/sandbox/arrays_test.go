package sandbox

import "testing"

func TestLoopsSeeArraysAsTheLanguageHasIt(t *testing.T) {
	pool := newPool(t, 1)
	const each = "const rows = await api.shop('rows'), out = []; "
	for _, tt := range []struct{ name, code, want string }{
		{"a hole", `delete rows[1]; for (const r of rows) out.push(r ?? "hole")`, `[1,"hole",3]`},
		{"a longer length", `rows.length = 4; for (const r of rows) out.push(r ?? "hole")`, `[1,2,3,"hole"]`},
		{"items that are added meanwhile", `for (const r of rows) { out.push(r); if (r < 2) rows.push(9) }`, `[1,2,3,9]`},
		{"items that are taken away meanwhile", `for (const r of rows) { out.push(r); rows.length = 1 }`, `[1]`},
		{"a getter", `for (const r of Object.defineProperty([1, 2], 1, {get: () => 7})) out.push(r)`, `[1,7]`},
		{"keys and entries", `out.push(...[5, 6].keys(), ...[5].entries())`, `[0,1,[0,5]]`},
		{"other things with a length", `out.push(...new Uint8Array([4]), ...[].values.call({length: 1, 0: "a"}), ...[].values.call("b"))`, `[4,"a","b"]`},
		{"an iterator that has ended", `const a = [1], it = a.values(); it.next(); it.next(); a.push(2); out.push(it.next().done)`, `[true]`},
		{"next on something else", `try { [].values().next.call({}) } catch (e) { out.push(e.name) }`, `["TypeError"]`},
		{"a reply's array grows and sorts", `rows.push(0); out.push(rows.length, rows.sort())`, `[4,[0,1,2,3]]`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if step, err := play(t, pool, program(each+tt.code+"; return out"), Limits{}, []byte(`[1,2,3]`)); string(step.Value) != tt.want {
				t.Errorf("got %s, %v; want %s", step.Value, err, tt.want)
			}
		})
	}
}
