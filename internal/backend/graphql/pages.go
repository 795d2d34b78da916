package graphql

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/backend/paging"
	"parley.example/parley/internal/catalog"
	gql "parley.example/parley/internal/format/graphql"
	"parley.example/parley/internal/text"
)

// reading is one list of a reply. The shared engine decides which of its pages
// to read and whether that was all; this joins them, as only the selection can.
type reading struct {
	n *node
	// value is the first page, to which the others are added.
	value any
	// rows is the number of rows read, or counted.
	rows int
	// idKey is the key of a row's id.
	idKey string
	seed  maphash.Seed
}

// fetched is a page, and the arguments that gave it.
type fetched struct {
	// page is JSON, since a long list's pages would take many times the memory if they waited decoded.
	page []byte
	args map[string]any
}

// complete reads the rest of every list in n's value, which it returns.
func (r *run) complete(ctx context.Context, n *node, value any, parent *place) any {
	if n.paging == nil || value == nil {
		r.descend(ctx, value, place{up: parent, field: n, args: n.args})
		return value
	}
	list := &reading{n: n, idKey: r.key("id"), seed: maphash.MakeSeed()}
	opts := backend.Options{Budget: r.opts.Budget}
	// A field that is selected twice has been joined into a copy.
	main := r.main != nil && n.paging == r.main.paging
	if main {
		r.list, opts = list, r.opts
	}
	rows, selected := list.rowsOf(value)
	if !selected {
		list.value = value
		return value
	}
	start := paging.Start{Reply: list.reply(value, n.args), First: n.paging.first, Only: n.paging.fixed, Nested: !main, Longest: n.paging.longest}
	n.paging.longest = max(n.paging.longest, len(rows))
	read, err := r.callFor(list, parent).Follow(ctx, start, opts)
	if err != nil {
		r.gap("Not every row of %s was read: %s", n.field.Name, sentence(err))
		list.value = value
		return value
	}
	for i, part := range read.Parts {
		got, _ := part.Own.(fetched)
		read.Parts[i].Own = nil
		var page any
		_ = text.DecodeJSON(got.page, &page) // It was written as JSON.
		page = list.keep(page, part.Keep)
		if !opts.Count {
			r.descend(ctx, page, place{up: parent, field: n, args: got.args})
		}
		list.add(list.finish(page))
	}
	list.rows = read.Rows
	r.judge(list, read.Response)
	return list.value
}

// callFor presents a list to the engine as a call that has only its paging arguments.
func (r *run) callFor(list *reading, parent *place) paging.Call {
	n, pg := list.n, list.n.paging
	stated := catalog.Paging{Rows: catalog.Place{Path: []string{"rows"}}, Total: catalog.Place{Path: []string{"total"}}}
	if n.stated != nil {
		stated.First, stated.Max, stated.Cap, stated.NoPages = n.stated.First, n.stated.Max, n.stated.Cap, n.stated.NoPages
	}
	if pg.After.Path != nil {
		stated.Next.Path = []string{"next"}
	}
	inputs := map[*catalog.Input]gql.Arg{&stated.Size: pg.Size, &stated.Cursor: pg.After, &stated.Offset: pg.Offset, &stated.Page: pg.Page}
	detail, args := &catalog.Detail{}, map[string]any{}
	paths := map[string][]string{}
	for input, arg := range inputs {
		if arg.Path == nil {
			continue
		}
		name := arg.Path[len(arg.Path)-1]
		*input, paths[name] = catalog.Input{In: catalog.InArgument, Path: []string{name}}, arg.Path
		detail.Params = append(detail.Params, catalog.Param{Name: name, In: catalog.InArgument, Schema: &catalog.Schema{Default: arg.Default}})
		if value := dig(n.args, arg.Path); value != nil {
			args[name] = value
		}
	}
	for _, arg := range pg.spare {
		arg.In, paths[arg.Name] = catalog.InArgument, []string{arg.Name}
		detail.Params = append(detail.Params, arg)
	}
	op := &catalog.Op{Name: n.field.Name, Description: n.field.Description, Effect: catalog.Read, Paging: &stated, Detail: func() *catalog.Detail { return detail }}
	if n == r.root {
		op.Name, op.Method, op.Description = r.op.Name, r.op.Method, r.op.Description
	}
	var inTurn sync.Mutex
	return paging.Call{Op: op, Args: args, Fetch: func(ctx context.Context, own map[string]any) (*paging.Reply, error) {
		if n != r.root {
			// Lists inside records share replies.
			inTurn.Lock()
			defer inTurn.Unlock()
		}
		args := n.args
		for name, value := range own {
			if paths[name] == nil {
				return nil, badArguments("%s has no argument %s", n.field.Name, name)
			}
			args = set(args, paths[name], value)
		}
		page, err := r.refetch(ctx, parent, n.with(args, n.children...))
		if err != nil {
			return nil, failedPage(err)
		}
		return list.reply(page, args), nil
	}}
}

// failedPage is the error for a page that could not be had. No GraphQL error marks the end of a list.
func failedPage(err error) error {
	if failed, ok := errors.AsType[*backend.Error](err); ok && failed.Kind == backend.Refused {
		return err
	}
	return &backend.Error{Kind: backend.Unavailable, Message: "The cause: " + sentence(err)}
}

// reply gives the engine what it needs of a page: what tells its rows apart, and what it says of more.
func (l *reading) reply(page any, args map[string]any) *paging.Reply {
	pg := l.n.paging
	rows, _ := l.rowsOf(page)
	marks := make([]map[string]any, len(rows))
	for i, row := range rows {
		marks[i] = map[string]any{"hash": strconv.FormatUint(maphash.Bytes(l.seed, text.JSON(row)), 36)}
		if id := cmp.Or(scalar(dig(row, []string{l.idKey})), scalar(dig(row, []string{"node", l.idKey}))); id != nil {
			marks[i]["id"] = id
		}
	}
	brief := map[string]any{}
	for name, keys := range pg.beside {
		brief[name] = dig(page, keys)
	}
	brief["rows"] = marks
	if more, said := dig(page, pg.More).(bool); said {
		brief["has_more"] = more
	}
	if pg.After.Path != nil {
		brief["next"] = dig(page, pg.Cursor)
	}
	// The total is of the whole list, and not of what follows the caller's position.
	if total := dig(page, pg.Total); total != nil && !pg.skipped {
		brief["total"] = total
	}
	return &paging.Reply{Status: http.StatusOK, Data: text.JSON(brief), Own: fetched{text.JSON(page), args}}
}

// scalar returns value unless it is an object or a list.
func scalar(value any) any {
	switch value.(type) {
	case map[string]any, []any:
		return nil
	}
	return value
}

// judge records what was left of a list.
func (r *run) judge(list *reading, read *backend.Response) {
	pg, name := list.n.paging, list.n.field.Name
	for _, gap := range read.Gaps {
		r.gap("Of %s: %s", name, gap)
	}
	r.capped = cmp.Or(r.capped, read.Capped)
	// Fewer rows than the last so many are all that there are.
	allOfLast := number(list.n.args["last"]) > list.rows && list.n.args["before"] == nil && !paging.IsUsualSize(list.rows)
	if r.cut = r.cut || read.Cut || pg.skipped && !allOfLast; read.Cut || pg.skipped || read.MayBeShort() {
		return
	}
	for _, path := range pg.Counts {
		if count := number(dig(list.value, path)); count > list.rows {
			r.gap("The server gave %d rows of %s, but its %s is %d.", list.rows, name, path[0], count)
		}
	}
}

// descend completes the objects in value, which is what at.field gave.
func (r *run) descend(ctx context.Context, value any, at place) {
	if !slices.ContainsFunc(at.field.children, func(c *node) bool { return c.deep }) {
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			inner := at
			inner.indexes = append(slices.Clip(at.indexes), i)
			r.descend(ctx, item, inner)
		}
	case map[string]any:
		at.object = value
		for _, child := range collect(at.field.children, value) {
			if member, ok := value[child.key]; ok && child.deep {
				value[child.key] = r.complete(ctx, child, member, &at)
			}
		}
	}
}

// rowsOf returns a page's rows, and whether they were selected at all.
func (l *reading) rowsOf(page any) ([]any, bool) {
	if l.n.paging.Rows != nil {
		object, _ := page.(map[string]any)
		field := l.rowField(object)
		if field == nil {
			return nil, false
		}
		page = object[field.key]
	}
	rows, _ := page.([]any)
	return rows, true
}

// rowField is the first field of the page under which the caller sees rows.
func (l *reading) rowField(page map[string]any) *node {
	for _, field := range l.n.rowFields(page) {
		if field.shown != "" {
			return field
		}
	}
	return nil
}

// keep returns page with only the rows at those indexes.
func (l *reading) keep(page any, indexes []int) any {
	return l.editRows(page, func(_ *node, rows []any) []any {
		kept := make([]any, 0, len(indexes))
		for _, i := range indexes {
			if i < len(rows) {
				kept = append(kept, rows[i])
			}
		}
		return kept
	})
}

// finish returns a complete page with its rows written out, as the caller gets them.
func (l *reading) finish(page any) any {
	return l.editRows(page, func(field *node, rows []any) []any {
		for i, row := range rows {
			rows[i] = slices.Clone(field.json(row))
		}
		return rows
	})
}

// editRows returns page with edit applied to each array of its rows. Field is what selects them.
func (l *reading) editRows(page any, edit func(field *node, rows []any) []any) any {
	if rows, ok := page.([]any); ok {
		return edit(l.n, rows)
	}
	object, _ := page.(map[string]any)
	for _, field := range l.n.rowFields(object) {
		if rows, ok := object[field.key].([]any); ok {
			object[field.key] = edit(field, rows)
		}
	}
	return page
}

func (l *reading) add(page any) {
	switch whole := l.value.(type) {
	case nil:
		l.value = page
	case []any:
		rows, _ := page.([]any)
		whole = append(whole, rows...)
		l.value = whole
	case map[string]any:
		object, _ := page.(map[string]any)
		for _, field := range collect(l.n.children, whole) {
			known, _ := whole[field.key].([]any)
			rows, _ := object[field.key].([]any)
			if slices.Contains(l.n.paging.Rows, field.field.Name) {
				whole[field.key] = append(known, rows...)
			} else if pg := l.n.paging; pg.More != nil && field.key == pg.More[0] || pg.Cursor != nil && field.key == pg.Cursor[0] {
				whole[field.key] = object[field.key]
			}
		}
	}
}
