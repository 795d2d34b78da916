package engine_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/watch"
)

const loansSpec = `openapi: 3.0.3
paths:
  /loans:
    get:
      parameters: [{name: branch, in: query, schema: {type: string}}]
      responses:
        "200":
          content:
            application/json:
              schema:
                properties:
                  results:
                    type: array
                    items:
                      required: [fine]
                      properties:
                        state: {type: string, enum: [out, late]}
                        fine: {type: number}
                        returned: {type: string}
                        extra: {}
                        note: {type: string, nullable: true}
                        reader: {properties: {tier: {type: string}}}
`

const loansOpening = "const input = {branch: 'north'};\nconst loans = (await api.library('GET /loans', input)).results ?? [];\n"

// loans is a reply of equal rows. Each pair of edits replaces a piece of its text.
func loans(count int, edits ...string) string {
	const loan = `{"state":"late","fine":2,"extra":1,"note":"torn","reader":{"tier":"gold"}}`
	rows := strings.TrimSuffix(strings.Repeat(loan+",", count), ",")
	return strings.NewReplacer(edits...).Replace(`{"results":[` + rows + `]}`)
}

// openLibrary returns an Engine on an API whose reply is whatever was last stored.
func openLibrary(t *testing.T, first string) (_ *engine.Engine, reply *atomic.Value) {
	t.Helper()
	reply = new(atomic.Value)
	reply.Store(first)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply.Load().(string))
	}))
	t.Cleanup(api.Close)
	return openAgent(t, nil, nil, source.Config{Name: "library", Location: "library.yaml", Content: []byte(loansSpec), Server: api.URL}), reply
}

func countLoans(test string) string {
	return loansOpening + "return {data: loans.filter(l => " + test + ").length};"
}

func TestASavedQuestionNoticesRepliesThatChangeShape(t *testing.T) {
	t.Parallel()
	eng, reply := openLibrary(t, loans(3))
	for name, test := range map[string]string{
		"late": `l.state === "late"`, "fined": `l.fine > 1`, "gold": `l.reader?.tier === "gold"`, "extra": `l.extra > 0`,
		"torn": `l.note`, "bare": `l.reader.tier === "gold"`, "back": `l.returned`, "either": `(l.state ?? l.status) === "late"`,
	} {
		keepAs(t, eng, "", engine.Saving{Name: name, Program: countLoans(test)})
	}

	const fails, assumes, stands = "fails", "assumes", "stands"
	for _, tt := range []struct{ name, question, arg, reply, want, says string }{
		{"a field is renamed", "late", "", loans(1, `"state"`, `"status"`), fails, `no longer have "results.state", which they had when the question was saved, and they have a new field, "status"`},
		{"and with another argument", "late", "branch=south", loans(3, `"state"`, `"status"`), fails, "Check the arguments first"},
		{"the envelope is renamed", "late", "", loans(3, `"results"`, `"items"`), fails, `no longer have "results"`},
		{"an inner field is renamed", "gold", "", loans(3, `"tier"`, `"level"`), fails, "results.reader.tier"},
		{"many rows lose a field", "late", "", loans(3, `"state":"late",`, ``), fails, "no longer have"},
		{"a required field goes", "fined", "", loans(1, `"fine":2,`, ``), fails, "no longer have"},
		{"a required field is null", "fined", "", loans(1, `"fine":2`, `"fine":null`), fails, "which the description does not allow"},
		{"a null makes the program throw", "bare", "", loans(3, `{"tier":"gold"}`, `null`), fails, `"results.reader" always had a value`},
		{"a number becomes a record", "fined", "", loans(3, `2`, `{"amount":2}`), fails, "held a number when the question was saved, and now holds a record"},
		{"text becomes a number", "late", "", loans(3, `"late"`, `4`), fails, "now holds a number"},
		{"values change their letter case", "late", "", loans(3, `late`, `LATE`), fails, "other letter case"},

		{"one row leaves a field out", "late", "", loans(1, `"state":"late",`, ``), assumes, "left out because it is empty"},
		{"other rows leave a field out", "late", "branch=south", loans(3, `"state":"late",`, ``), assumes, "left out because it is empty"},
		{"values are null", "gold", "", loans(3, `{"tier":"gold"}`, `null`), assumes, `"results.reader" always had a value`},
		{"many rows have the null that is described", "torn", "", loans(3, `"torn"`, `null`), assumes, "is now null"},
		{"a field of no type holds another", "extra", "", loans(3, `"extra":1`, `"extra":true`), assumes, "now holds true or false"},
		{"values are not the described ones", "late", "", loans(3, `late`, `overdue`), assumes, `No row has "late"`},

		{"no row matches", "late", "", loans(3, `late`, `out`), stands, ""},
		{"there are no rows", "late", "", loans(0), stands, ""},
		{"one row has the null that is described", "torn", "", loans(1, `"torn"`, `null`), stands, ""},
		{"some values are null", "late", "", strings.Replace(loans(3), `"late"`, `null`, 2), stands, ""},
		{"a null has a stand-in", "either", "", loans(3, `"state":`, `"state":null,"status":`), stands, ""},
		{"a field that is not read is renamed", "late", "", loans(3, `"fine"`, `"penalty"`), stands, ""},
		{"a field that was never there is still not", "back", "", loans(3, `"fine"`, `"penalty"`), stands, ""},
		{"the program knows both names", "either", "", loans(3, `"state"`, `"status"`), stands, ""},
	} {
		reply.Store(tt.reply)
		res, got := runAs(t, eng, "", tt.question, strings.Fields(tt.arg)...), stands
		if res.Outcome == result.Failed && res.Saved.Replan {
			got = fails
		} else if len(res.Assumptions) > 0 || !res.Outcome.OK() {
			got = assumes
		}
		if said := res.Answer + strings.Join(res.Assumptions, " "); got != tt.want || !strings.Contains(said, tt.says) {
			t.Errorf("%s: it %s as %s, saying %q; want that it %s, with %q", tt.name, got, res.Outcome, said, tt.want, tt.says)
		}
	}

	// Mended, it relies on the field's new name, which the earlier replies lacked.
	reply.Store(loans(3, `"state"`, `"status"`))
	keepAs(t, eng, "", engine.Saving{Name: "late", Replace: true, Program: countLoans(`l.status === "late"`)})
	reply.Store(loans(3))
	wantResult(t, runAs(t, eng, "", "late"), result.Failed, `no longer have "results.status"`)
}

func TestAFieldThatHasGoneIsNoAllClear(t *testing.T) {
	t.Parallel()
	const state = `"state":"late",`
	someLackIt := strings.Replace(loans(2), state, "", 1)
	when, _ := watch.ParseCondition("any")
	for _, tt := range []struct {
		name    string
		untried bool
		// replies are the one at saving, and then one for each run.
		replies []string
		arg     string
		outcome result.Outcome
		clear   bool
	}{
		{name: "it is left out", replies: []string{loans(2), loans(2, state, "")}, outcome: result.Partial},
		{name: "it is null", replies: []string{loans(2), loans(2, `"late"`, "null")}, outcome: result.Partial},
		{name: "it is null for another argument", replies: []string{loans(2), loans(2, `"late"`, "null")}, arg: "branch=south", outcome: result.Answered},
		{name: "some rows had it, and it is renamed", replies: []string{someLackIt, loans(2, "state", "status")}, outcome: result.Partial},
		{name: "it was saved with no run", untried: true, replies: []string{"", loans(3), loans(3, state, "")}, outcome: result.Failed},
		{name: "it was saved with no rows", replies: []string{loans(0), loans(1), loans(1, "state", "status")}, outcome: result.Failed},
		{name: "some rows had it, and now none", replies: []string{someLackIt, loans(2, state, "")}, outcome: result.Answered, clear: true},
		{name: "a field that only the result has is null", replies: []string{loans(2, "extra", "data"), loans(2, `"extra":1`, `"data":null`, "late", "out")}, outcome: result.Answered, clear: true},
		{name: "no row matches", replies: []string{loans(2), loans(2, "late", "out")}, outcome: result.Answered, clear: true},
	} {
		eng, reply := openLibrary(t, tt.replies[0])
		keepAs(t, eng, "", engine.Saving{Name: "late", Untried: tt.untried, Program: countLoans(`l.state === "late"`)})
		var res *result.Result
		for _, next := range tt.replies[1:] {
			reply.Store(next)
			res = runAs(t, eng, "", "late", strings.Fields(tt.arg)...)
		}
		if holds, err := eng.Holds(t.Context(), "", when, res); holds || (err == nil) != tt.clear || res.Outcome != tt.outcome {
			t.Errorf("%s: holds %v, %v, as %s: %s; want %s, and clear: %v", tt.name, holds, err, res.Outcome, res.Answer, tt.outcome, tt.clear)
		}
	}
}

func TestASavedQuestionSaysWhatItDidNotFind(t *testing.T) {
	t.Parallel()
	const shelf = `{"results":[{"title":"Dune","copy":7,"fine":2},{"title":"Emma","copy":8,"fine":3}]}`
	eng, reply := openLibrary(t, shelf)
	for name, program := range map[string]string{
		"title":   "const input = {title: 'Dune'};\nconst {results} = await api.library('GET /loans');\nreturn {data: results.find(l => l.title === input.title).fine};",
		"copy":    "const input = {copy: 7};\nconst {results} = await api.library('GET /loans');\nconst {fine} = results.filter(l => l.copy === input.copy)[0];\nreturn {data: fine};",
		"dearest": "const input = {word: 'Du'};\nconst {results} = await api.library('GET /loans');\nreturn {data: results.filter(l => l.title.includes(input.word)).reduce((a, b) => a.fine > b.fine ? a : b)};",
		"above":   "const input = {least: 1};\nconst {results} = await api.library('GET /loans');\nreturn {data: results.find(l => l.fine > input.least).title};",
		"branch":  loansOpening + "return {data: loans[0].fine};",
		"broken":  "const input = {title: 'Dune'};\nconst {results} = await api.library('GET /loans');\nreturn {data: results.filter(l => l.title !== input.title).length + results[0].reader.tier};",
	} {
		keepAs(t, eng, "", engine.Saving{Name: name, Program: program, Untried: name == "broken"})
	}
	wantResult(t, runAs(t, eng, "", "title", "title=Ulysses"), result.NotFound, `Nothing was found for title="Ulysses".`)
	wantResult(t, runAs(t, eng, "", "title", "title=Dunes"), result.NotFound, `Values near it: "Dune"`)
	wantResult(t, runAs(t, eng, "", "copy", "copy=9"), result.NotFound, "Nothing was found for copy=9.")
	wantResult(t, runAs(t, eng, "", "dearest", "word=Uly"), result.NotFound, `Nothing was found for word="Uly".`)
	wantResult(t, runAs(t, eng, "", "above", "least=50"), result.Failed, "With least=50, the program did not find a row")
	wantResult(t, runAs(t, eng, "", "broken", "title=Ulysses"), result.Failed, "TypeError")
	reply.Store(loans(0))
	wantResult(t, runAs(t, eng, "", "branch", "branch=south"), result.NotFound, `Nothing was found for branch="south".`)
	wantResult(t, runAs(t, eng, "", "title"), result.NotFound, "GET /loans gave no rows")
}
