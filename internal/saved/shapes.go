package saved

import (
	"slices"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/check/program"
	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/result"
)

// NoteShapes records how the replies that a run of q's program read were made, as far as seen knows.
// It adds only the places that q has no record of, such as the rows of a list that was empty, and reports whether there were any.
func (q *Question) NoteShapes(sources []*catalog.Source, run *result.Result, seen func(catalog.Ref) *profile.Profile) (added bool) {
	script, err := syntax.Parse(q.Program)
	if err != nil || run == nil {
		return false
	}
	names := script.ReadNames()
	for _, use := range q.Uses {
		ref, found := lookup(sources, use.Source, use.Op)
		if !found {
			continue
		}
		shape := program.Shape{Source: use.Source, Op: use.Op, Outlines: seen(ref).Outlines(names)}
		for _, c := range run.Citations {
			if c.Source == use.Source && c.Op == use.Op && q.ranAsSaved(run) {
				shape.Rows = max(shape.Rows, c.Rows)
			}
		}
		added = q.AddShape(shape) || added
	}
	return added
}

func (q *Question) ranAsSaved(run *result.Result) bool {
	// A question that is being saved may have been answered by another, with any arguments.
	if run.Saved == nil || run.Saved.Version != q.Version {
		return true
	}
	return len((&Bound{Question: q, Args: run.Saved.Args}).Varied()) == 0
}

// AddShape records those of a shape's outlines whose places q has none for, and reports whether there were any.
func (q *Question) AddShape(shape program.Shape) (added bool) {
	at := slices.IndexFunc(q.Shapes, func(s program.Shape) bool { return s.Source == shape.Source && s.Op == shape.Op })
	if at < 0 && len(shape.Outlines) > 0 {
		q.Shapes = append(q.Shapes, shape)
		return true
	}
	for _, outline := range shape.Outlines {
		kept := &q.Shapes[at]
		if !slices.ContainsFunc(kept.Outlines, func(o profile.Outline) bool { return slices.Equal(o.Path, outline.Path) }) {
			kept.Outlines, kept.Rows, added = append(kept.Outlines, outline), max(kept.Rows, shape.Rows), true
		}
	}
	return added
}
