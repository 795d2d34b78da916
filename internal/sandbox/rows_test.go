package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"parley.example/parley/internal/text"
)

// headStart says how many batches are given early, and whether they are then taken back.
type headStart struct {
	batches int
	void    bool
}

// giveEarly gives a head start's batches. Those that will be taken back are other rows.
func (h headStart) giveEarly(t testing.TB, session *Session, id int, batches [][]byte) {
	for _, batch := range batches[:min(h.batches, len(batches))] {
		if h.void {
			batch = []byte(`[{"kind":"void","hue":1},{"mass":0.12345678901234567891}]`)
		}
		if took, err := session.GiveEarly(t.Context(), Early{ID: id, RowsAt: []string{"items"}, JSON: batch}); !took {
			t.Fatalf("early rows were not taken: %v", err)
		}
	}
}

// playInBatches is play, with every reply but an echo an envelope whose rows come apart from it.
// It also returns how often the child asked for them.
func playInBatches(t testing.TB, pool *Pool, p Program, limits Limits, batches [][]byte, early headStart) (_ Step, asked int, _ error) {
	session, step, err := pool.Start(t.Context(), p, limits)
	if err != nil {
		return step, 0, err
	}
	defer session.Close()
	rows := &Rows{At: len(`{"items":`), KeepEarly: !early.void, Batches: func(from int) iter.Seq[[]byte] {
		asked++
		rest := batches
		for ; from > 0; rest = rest[1:] {
			from -= int(gjson.GetBytes(rest[0], "#").Int())
		}
		return slices.Values(rest)
	}}
	for queue := step.Calls; err == nil && !step.Done; queue = append(queue[1:], step.Calls...) {
		reply := Reply{ID: queue[0].ID, Data: []byte(`{"items":[],"more":{"n":1}}`), Rows: rows}
		if queue[0].Op == "echo" {
			reply.Data, reply.Rows = queue[0].Args, nil
		} else {
			early.giveEarly(t, session, reply.ID, batches)
		}
		step, err = session.Resume(t.Context(), reply)
	}
	return step, asked, err
}

// withoutPlace leaves out a fault's line, which is not known once a long decimal has been built.
func withoutPlace(err error) string {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Class + ": " + fault.Message
	}
	return fmt.Sprint(err)
}

// uses are things to do with rows. R is one of them, and k a key that the program's text does not name.
var uses = []string{
	`r.kind`, `r.owner?.kind`, `r`, `r.owner`, `({...r})`, `Object.keys(r)`, `Object.values(r.owner ?? {})`, `JSON.stringify(r)`,
	`r[k]`, `r.owner?.[k]`, `k in r`, `Object.hasOwn(r, k)`, `Object.getOwnPropertyDescriptor(r, k)`, `r.propertyIsEnumerable(k)`,
	`(({kind, ...rest}) => rest)(r)`, `(({[k]: v}) => v)(r)`, `Object.create(r)[k]`, `structuredClone(r)`, `Object.isFrozen(Object.freeze(r))`,
	`r[k] = 1`, `r.kind = r[k]`, `r.added = 2`, `delete r[k]`, `delete r.kind`, `Object.assign(r, {[k]: 3}).kind`, `r[k].absent.absent`,
	`Object.defineProperty(r, k, {enumerable: false})[k]`, `Object.defineProperty(r, k, {value: 4}).kind`, `Object.isSealed(Object.preventExtensions(r))`,
	`rows.reverse().length`, `rows.sort((a, b) => String(a[k]).localeCompare(String(b[k]))).length`, `rows.map(x => x[k])`,
	`rows.map(x => Object.keys(x).length)`, `rows`, `reply`, `Object.keys(reply)`, `await api.shop("echo", {r})`, `await api.shop("echo", {v: r[k]})`,
	`(await api.shop("rows")).items[0]`, `(() => { while (k in first !== inFirst.includes(k)); return 1 })()`,
}

func TestAProgramSeesWhatItWouldOfWholeRows(t *testing.T) {
	pool := newPool(t, 1)
	keys := []string{"kind", "owner", "hue", "mass", "7", "ünï", "toJSON", "constructor"}
	key := rapid.SampledFrom(keys)
	scalar := rapid.OneOf(anyJSON(0), rapid.SampledFrom([]any{"red", `a"b`, 0.1, json.Number("0.12345678901234567891")}))
	object := func(value *rapid.Generator[any]) *rapid.Generator[map[string]any] {
		return rapid.MapOfN(key, value, 0, 6)
	}
	row := object(rapid.OneOf(scalar, object(scalar).AsAny(), rapid.SliceOfN(object(scalar), 0, 2).AsAny()))
	rapid.Check(t, func(r *rapid.T) {
		rows := rapid.SliceOfN(row, 1, 12).Draw(r, "rows")
		code := `const reply = await api.shop("rows"), rows = reply.items, first = (await api.shop("rows")).items[0], out = []; let r, k;`
		for range rapid.IntRange(1, 7).Draw(r, "steps") {
			code += fmt.Sprintf("\nr = rows[%d], k = names[%d]; out.push(%s);",
				rapid.IntRange(0, len(rows)-1).Draw(r, "row"), rapid.IntRange(0, len(keys)-1).Draw(r, "key"), rapid.SampledFrom(uses).Draw(r, "use"))
		}
		p := program(code + "\nreturn out")
		inFirst := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { _, has := rows[0][key]; return !has && key != "constructor" })
		p.Globals = map[string]json.RawMessage{"names": text.JSON(keys), "inFirst": text.JSON(inFirst)}
		var batches [][]byte
		for batch := range slices.Chunk(rows, rapid.IntRange(1, 5).Draw(r, "batch")) {
			batches = append(batches, text.JSON(batch))
		}
		want, wantErr := play(t, pool, p, Limits{}, fmt.Appendf(nil, `{"items":%s,"more":{"n":1}}`, text.JSON(rows)))
		early := headStart{rapid.IntRange(0, 3).Draw(r, "early"), rapid.Bool().Draw(r, "void")}
		got, _, err := playInBatches(t, pool, p, Limits{}, batches, early)
		if !bytes.Equal(got.Value, want.Value) || withoutPlace(err) != withoutPlace(wantErr) {
			r.Fatalf("%s\ngot  %s, %v\nwant %s, %v", p.Code, got.Value, err, want.Value, wantErr)
		}
	})
}

// Whole, these rows would take several times the program's memory.
func TestOnlyWhatAProgramNeedsIsBuilt(t *testing.T) {
	pool := newPool(t, 1)
	var batches [][]byte
	for i := range 6000 {
		batches = append(batches, fmt.Appendf(nil, `[{"id":%d,"hue":"h%d","mass":0.30000000000000004,"text":"%s"}]`, i, i%2, strings.Repeat("x", 4000)))
	}
	for _, tt := range []struct {
		name, code, want string
		readings         int
	}{
		{"named fields", `return rows.filter(r => r.hue === "h1").length`, `3000`, 1},
		{"a few whole rows", `return rows.slice(-3).map(r => JSON.stringify(r).length > 4000)`, `[true,true,true]`, 2},
		{"a computed key", `return rows.filter(r => r["h" + "ue"] === "h0").length`, `3000`, 2},
		{"a long number that was given is not tidied", `return rows[0].mass`, `0.30000000000000004`, 2},
		{"a fault", `return rows[1].hue.absent.absent`, `TypeError at line 2`, 2},
		{"every row whole", `return rows.map(r => ({...r})).length`, `more than 8 MB of memory`, 2},
	} {
		t.Run(tt.name, func(t *testing.T) {
			step, readings, err := playInBatches(t, pool, program("const rows = (await api.shop('rows')).items;\n"+tt.code), Limits{Memory: 8 << 20}, batches, headStart{batches: 50})
			if string(step.Value) != tt.want && !strings.Contains(fmt.Sprint(err), tt.want) || readings != tt.readings {
				t.Errorf("got %s, %v, in %d readings; want %s in %d", step.Value, err, readings, tt.want, tt.readings)
			}
			if _, isFault := errors.AsType[*Fault](err); err != nil && !isFault {
				t.Errorf("the sandbox failed: %v", err)
			}
		})
	}
}

// The pages may be slow, so a program that could start early must not keep another from its rows.
func TestEarlyRowsLeaveASeatFree(t *testing.T) {
	pool := newPool(t, 0)
	took := 0
	for range cap(pool.largeSeats) {
		session, step, err := pool.Start(t.Context(), program(`return (await api.shop("rows")).length`), Limits{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(session.Close)
		if ok, _ := session.GiveEarly(t.Context(), Early{ID: step.Calls[0].ID, JSON: []byte("[1]"), Count: 1}); ok {
			took++
		}
	}
	step, _, err := playInBatches(t, pool, program(`return (await api.shop("rows")).items`), Limits{}, [][]byte{[]byte("[2]")}, headStart{})
	if took != cap(pool.largeSeats)-1 || string(step.Value) != "[2]" {
		t.Errorf("%d programs took early rows, and another gave %s, %v", took, step.Value, err)
	}
}

func TestEarlyRowsPastTheMemoryDoNotHideWhyTheirCallFailed(t *testing.T) {
	session, step, err := newPool(t, 1).Start(t.Context(), program(`return api.shop("rows").catch(e => e.status)`), Limits{Memory: 4 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	id := step.Calls[0].ID
	for range 20 {
		if ok, err := session.GiveEarly(t.Context(), Early{ID: id, JSON: text.JSON([]string{strings.Repeat("x", 1<<20)}), Count: 1}); !ok {
			t.Fatalf("early rows were not taken: %v", err)
		}
	}
	if step, err = session.Resume(t.Context(), Reply{ID: id, Err: &Thrown{Message: "gone", Status: 410}}); string(step.Value) != "410" {
		t.Errorf("got %s, %v; want the call's own failure", step.Value, err)
	}
}
