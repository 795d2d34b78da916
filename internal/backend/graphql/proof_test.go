package graphql

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/text"
)

// generatedServer is a generated server with one list.
type generatedServer struct {
	// Rows is the length of the list. Usual is the size of a page unless another
	// is asked for, and Most the largest, which the server applies silently.
	Rows, Usual, Most int
	// By is how it pages: "none", "page", "offset", "cursor" or "id". From is its first page.
	By   string
	From int
	// The names of the arguments and of a page's fields. Each may be absent.
	Param, Size, Token, Wrapper, Total, More string
	// Nested puts the list inside the second of two records.
	Nested bool
	// FailFrom, if not 0, is the row whose page fails.
	FailFrom int
}

func generateServer(seed uint64) *generatedServer {
	r := rand.New(rand.NewPCG(seed, 15))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	number := func(from ...int) int { return from[r.IntN(len(from))] }
	w := &generatedServer{
		Rows: number(r.IntN(12), r.IntN(260), r.IntN(260), number(20, 50, 100)), Usual: number(7, 10, 20, 25), Most: number(37, 50, 100, 1000),
		By: pick("none", "page", "offset", "cursor", "cursor", "id"), From: number(0, 1), Nested: r.IntN(3) == 0,
		Size: pick("", "first", "limit", "take"), Wrapper: pick("", "items", "crates"), Total: pick("", "totalCount"), More: pick("", "hasMore"),
	}
	switch odd := !w.Nested && r.IntN(2) == 0; {
	case w.By == "cursor" && odd:
		w.Param, w.Token, w.Wrapper = pick("zonk", "resume"), pick("grippel", "resumeAt"), "crates"
	case w.By == "cursor":
		w.Param, w.Token, w.Wrapper = pick("after", "cursor"), pick("nextCursor", "endCursor"), "items"
	case w.By == "id" && !w.Nested:
		w.Param = pick("afterId", "sinceId")
	case w.By == "page":
		w.Param = "page"
	case w.By != "none":
		w.By, w.Param = "offset", pick("offset", "skip")
	}
	if w.Wrapper == "" {
		w.Total, w.More = "", ""
	}
	if w.By != "none" && r.IntN(7) == 0 {
		w.FailFrom = 1 + r.IntN(max(w.Rows, 1))
	}
	return w
}

func (w *generatedServer) schema() string {
	typed := func(name, kind string) string { return strings.Repeat(name+": "+kind+" ", min(len(name), 1)) }
	position, value := "Int", "[Crate]"
	if w.By == "cursor" {
		position = "String"
	}
	schema := "type Crate { id: Int code: String } "
	if w.Wrapper != "" {
		schema += "type Crates { " + typed(w.Wrapper, value) + typed(w.Token, "String") + typed(w.Total, "Int") + typed(w.More, "Boolean") + "} "
		value = "Crates"
	}
	field := "stock(bay: String " + typed(w.Param, position) + typed(w.Size, "Int") + "): " + value
	return schema + "type Depot { id: Int " + field + " } type Query { depots: [Depot] " + field + " }"
}

// page gives the list's value for the arguments, or nil if that fails.
func (w *generatedServer) page(args map[string]gjson.Result, end int) any {
	size := w.Usual
	if asked, given := args[w.Size]; given {
		size = min(int(asked.Int()), w.Most)
	}
	if args["bay"].Exists() {
		end = 0
	}
	from := int(args[w.Param].Int())
	switch w.By {
	case "page":
		from = max(from-w.From, 0) * size
	case "cursor":
		from, _ = strconv.Atoi(strings.TrimPrefix(args[w.Param].Str, "row="))
	}
	to := min(from+size, end)
	if from > 0 && from <= w.FailFrom && w.FailFrom < to {
		return nil
	}
	rows := []any{}
	for i := from; i < to; i++ {
		rows = append(rows, map[string]any{"id": i + 1, "code": fmt.Sprint("c", i)})
	}
	if w.Wrapper == "" {
		return rows
	}
	page := map[string]any{w.Wrapper: rows, w.Total: end, w.More: to < end}
	if page[w.Token] = nil; to < end {
		page[w.Token] = fmt.Sprint("row=", to)
	}
	return page
}

func (w *generatedServer) RoundTrip(req *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(req.Body)
	doc, err := parser.ParseQuery(&ast.Source{Input: gjson.GetBytes(body, "query").Str})
	if err != nil {
		return nil, err
	}
	args := map[string]gjson.Result{}
	var gather func(ast.SelectionSet)
	gather = func(set ast.SelectionSet) {
		for _, selection := range set {
			switch selection := selection.(type) {
			case *ast.InlineFragment:
				gather(selection.SelectionSet)
			case *ast.Field:
				for _, arg := range selection.Arguments {
					args[arg.Name] = gjson.GetBytes(body, "variables."+arg.Value.Raw)
				}
				gather(selection.SelectionSet)
			}
		}
	}
	gather(doc.Operations[0].SelectionSet)
	type object = map[string]any
	page := w.page(args, w.Rows)
	reply := object{"data": object{"stock": page, "depots": []object{{"id": 1, "stock": w.page(args, 2)}, {"id": 2, "stock": page}}}}
	if page == nil {
		reply = object{"errors": []object{{"message": "The shelf fell."}}}
	}
	recorder := httptest.NewRecorder()
	_, _ = recorder.Write(text.JSON(reply))
	resp := recorder.Result()
	resp.Request = req
	return resp, nil
}

// read reports whether the list came as complete, and whether it was the truth.
func (w *generatedServer) read(t *testing.T) (complete, right bool) {
	b := New(load(t, w.schema(), "http://api.example").src, &http.Client{Transport: w}, 0)
	name, selection, path := "stock", "code", "#.code"
	if w.Wrapper != "" {
		selection, path = w.Wrapper+" { code }", w.Wrapper+"."+path
	}
	if w.Nested {
		name, selection, path = "depots", "stock { "+selection+" }", "1.stock."+path
	}
	req, err := b.Prepare(b.named(name), map[string]any{"select": selection})
	if err != nil {
		t.Fatal(err)
	}
	got, err := b.Send(t.Context(), req, backend.Options{Budget: &backend.Budget{MaxRequests: 300, MaxRows: 5000}})
	if err != nil || got.MayBeShort() || got.Cut {
		return false, false
	}
	truth := []string{}
	for i := range w.Rows {
		truth = append(truth, fmt.Sprint("c", i))
	}
	return true, gjson.GetBytes(got.Data, path).Raw == string(text.JSON(truth))
}

// reach is the most rows that one reply can hold.
func (w *generatedServer) reach() int {
	if w.Size == "" {
		return w.Usual
	}
	return w.Most
}

// hides reports a cap that nothing shows: there are no pages, no total and no flag,
// and no size or none that stops at a round number.
func (w *generatedServer) hides() bool {
	return w.By == "none" && w.Total == "" && w.More == "" && (w.Size == "" || w.Most == 37)
}

func (w *generatedServer) readable() bool {
	return w.Rows <= w.reach() || w.By != "none" && (w.FailFrom == 0 || w.FailFrom >= w.Rows)
}

var firstSeed = flag.Uint64("first-seed", 0, "where the seeds of the generated servers begin")

func TestNoGeneratedListIsWronglyComplete(t *testing.T) {
	servers := 1500
	if testing.Short() {
		servers = 150
	}
	var hidden, readable, whole int
	for seed := *firstSeed; seed < *firstSeed+uint64(servers); seed++ {
		w := generateServer(seed)
		complete, right := w.read(t)
		if complete && !right && w.hides() {
			hidden++
		} else if complete && !right {
			t.Errorf("wrong: seed %d, %+v", seed, *w)
		}
		if !w.readable() {
			continue
		}
		if readable++; right {
			whole++
		}
	}
	t.Logf("%d servers: %d wrong with no evidence; %d of %d readable lists read whole", servers, hidden, whole, readable)
	if 100*whole < 95*readable {
		t.Error("too few lists were read whole")
	}
}
