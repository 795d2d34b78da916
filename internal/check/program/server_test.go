package program

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text"
)

var today = time.Date(2026, 3, 20, 0, 0, 0, 0, time.UTC)

type row = map[string]any

// An endpoint is an operation of the tests' API. Rows gives nil for a 404.
type endpoint struct {
	name string
	// params are its query parameters, which it ignores unless rows heeds them.
	params string
	row    *catalog.Schema
	rows   func(args map[string]any) []row
}

func object(names string, more ...catalog.Field) *catalog.Schema {
	for name := range strings.FieldsSeq(names) {
		more = append(more, catalog.Field{Name: name})
	}
	return &catalog.Schema{Type: catalog.Object, Fields: more}
}

// some gives those of n rows that meet the argument heeded, if it is given.
func some(n int, heeded string, build func(i int) row) func(map[string]any) []row {
	return func(args map[string]any) []row {
		rows := []row{}
		for i := range n {
			if r := build(i); args[heeded] == nil || args[heeded] == r[heeded] {
				rows = append(rows, r)
			}
		}
		return rows
	}
}

func pick(i int, values ...string) string { return values[i%len(values)] }

func issues(args map[string]any) []row {
	all := some(6, "", func(i int) row {
		return row{"number": i + 1, "body": "", "state": "open", "comments": i, "milestone": nil,
			"title":      pick(i, "App crash on start", "Slow search", "A panic in sync", "Handler is undefined here", "Dark mode", "Typo in help"),
			"created_at": fmt.Sprintf("2026-03-0%dT10:00:00Z", 7-i), "user": row{"login": pick(i, "alice", "bob")},
			"labels": []row{{"id": 9, "name": pick(i, "bug", "docs")}}}
	})(nil)
	return slices.DeleteFunc(all, func(r row) bool { return args["labels"] == "bug" && r["number"].(int)%2 == 0 })
}

func sale(i int) row {
	at := today.AddDate(0, 0, -3*((i*7)%12))
	return row{"id": 100 + i, "item": fmt.Sprintf("thing-%c", 'a'+i), "units": (i*5)%6 + 1, "price": pick(i, "9.99", "250.00", "35.50"),
		"gross": pick(i, "1,500.00", "10.50"), "size": pick(i, "500m", "2", "n/a"), "pay": pick(i, "paid", "Paid", "open", "open"),
		"city": pick(i, "Zu\u0308rich", "Z\u00fcrich", "Bern"), "code": fmt.Sprintf(" C%d", i%4), "buyer": i % 4, "buyer_ref": fmt.Sprint(i % 4),
		"seconds": at.Unix(), "day": at.Format("20060102"), "local": at.Format("02/01/2006"), "created": at.Format(time.RFC3339),
		"buyerRef": i % 4, "stage": pick(i, "on_hold", "done", "On-Hold", "new"), "gift": pick(i, "false", "true"), "consent": []any{"Y", "N", nil}[i%3], "due": pick(i, "03/04/2026", "05/06/2026"),
		"sent": pick(i, "03/04/2026", "05/26/2026"), "ref": fmt.Sprintf("INV-2026-%03d", i), "note": pick(i, "", "open by noon", "", "", ""), "spaced": at.Add(9 * time.Hour).Format(time.DateTime)}
}

// ledger is longer than an observer watches in the tests' loops. Only its last row is unlike the others.
func ledger(map[string]any) []row {
	const length = 2500
	rows := some(length, "", func(i int) row {
		day := today.AddDate(0, 0, -i).Format(time.DateOnly)
		return row{"id": i, "amount": fmt.Sprintf("%d.50", i), "count": fmt.Sprint(i), "units": i, "day": day, "state": pick(i, "paid", "open"), "clean": day, "fee": "$5.00"}
	})(nil)
	return append(rows, row{"id": length, "amount": "1,500.00", "count": "7.5", "units": "1,200", "day": "20/03/2026", "state": "Paid", "clean": "2026-03-20", "fee": "$1,500.00"})
}

// events gives at most five of one a day, and of seven more on 20 March.
func events(args map[string]any) []row {
	all := some(20, "", func(i int) row {
		return row{"id": 700 + i, "day": fmt.Sprintf("2026-03-%02d", map[bool]int{true: i + 1, false: 20}[i < 13])}
	})(nil)
	all = slices.DeleteFunc(all, func(r row) bool {
		from, _ := args["from"].(string)
		to, bounded := args["to"].(string)
		return r["day"].(string) < from || bounded && r["day"].(string) > to
	})
	return all[:min(len(all), 5)]
}

var endpoints = []endpoint{
	{"GET /issues", "labels sort state", object("number title body state comments created_at assignees milestone pull_request",
		catalog.Field{Name: "user", Schema: object("login full_name")},
		catalog.Field{Name: "labels", Schema: &catalog.Schema{Type: catalog.Array, Items: object("id name")}}), issues},
	{"GET /orders", "country customer", nil, some(4, "", func(i int) row {
		return row{"id": i, "status": pick(i, "sold", "on_hold", "canceled"), "total": 9.5, "country": "Germany", "customer": "Customer"}
	})},
	{"GET /sales", "ordering created_after since min_units", nil, some(12, "", sale)},
	{"GET /buyers", "country", nil, some(6, "country", func(i int) row {
		return row{"id": i, "code": fmt.Sprintf("C%d", i), "country": pick(i, "DE", "FR"), "seat": pick(i, "US", "DE", "FR"), "name": pick(i, "Ann Lee", "Bo Chan", "Cy Dunn", "Di Eng", "Ed Fox", "Flo Gill")}
	})},
	{"GET /ledger", "", nil, ledger},
	{"GET /events", "from to", nil, events},
	{"GET /teams", "", nil, some(2, "", func(i int) row { return row{"name": pick(i, "payments", "search")} })},
	{"GET /teams/{team}/jobs", "", nil, some(0, "", nil)},
	{"GET /teams/{team}/alarms", "", nil, func(map[string]any) []row { return nil }},
	{"GET /shelves/{shelf}/books", "", nil, some(0, "", nil)},
	{"GET /query", "query", nil, func(map[string]any) []row { return []row{} }},
	{"GET /sentence", "", nil, some(0, "", nil)},
	{"GET /projects", "", nil, some(0, "", nil)},
	{"GET /people/{login}/orders", "", nil, func(map[string]any) []row { return nil }},
	{"GET /missing", "", nil, func(map[string]any) []row { return nil }},
	{"PATCH /issue", "", nil, some(0, "", nil)},
}

var hub = func() *catalog.Source {
	source := &catalog.Source{Name: "hub"}
	for _, e := range endpoints {
		detail := &catalog.Detail{}
		if e.row != nil {
			detail.Response = &catalog.Schema{Type: catalog.Array, Items: e.row}
		}
		for name := range strings.FieldsSeq(e.params) {
			param := catalog.Param{Name: name, In: catalog.InQuery}
			if param.Required = name == "query"; name == "state" {
				param.Schema = &catalog.Schema{Enum: []any{"open", "closed", "all"}}
			}
			detail.Params = append(detail.Params, param)
		}
		for _, name := range pathParameter().FindAllString(e.name, -1) {
			detail.Params = append(detail.Params, catalog.Param{Name: strings.Trim(name, "{}"), In: catalog.InPath})
		}
		op := &catalog.Op{Name: e.name, Effect: catalog.Read, Detail: func() *catalog.Detail { return detail }}
		if op.Method, op.Path, _ = strings.Cut(e.name, " "); op.Method != "GET" {
			op.Effect = catalog.Write
		}
		source.Ops = append(source.Ops, op)
	}
	return source
}()

func serve(asked sandbox.Call) Call {
	at := slices.IndexFunc(endpoints, func(e endpoint) bool { return e.name == asked.Op })
	call := Call{ID: asked.ID, Ref: catalog.Ref{Source: hub, Op: hub.Ops[at]}, Limit: asked.Limit, Count: asked.Count}
	_ = text.DecodeJSON(asked.Args, &call.Args)
	rows := endpoints[at].rows(call.Args)
	if rows == nil {
		call.Err = &backend.Error{Kind: backend.NotFound, Status: 404}
		return call
	}
	reply := &backend.Response{List: true, Cut: asked.Limit > 0 && asked.Limit < len(rows)}
	if reply.Cut {
		rows = rows[:asked.Limit]
	}
	reply.Rows, reply.Data = len(rows), text.JSON(rows)
	switch {
	case asked.Count:
		reply.Sample, reply.Data = reply.Data, text.JSON(len(rows))
	case asked.Op == "GET /sentence":
		reply.List, reply.Data = false, text.JSON("No event matches this search.")
	case asked.Op == "GET /orders":
		reply.RowsAt, reply.Data = []string{"data"}, text.JSON(row{"total_count": 4, "data": rows})
	case asked.Op == "GET /events" && len(rows) == 5:
		reply.Capped = "GET /events gives at most 5 rows, and gave 5."
	}
	call.Response = reply
	return call
}
