package profile

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Kind is what a value is to a program, whatever its format. The empty Kind is that of null.
type Kind string

// Kind returns the kind of the values of a format.
func (f Format) Kind() Kind {
	switch f {
	case Null:
		return ""
	case Boolean:
		return "true or false"
	case Object:
		return "a record"
	case Array:
		return "a list"
	case Integer, Number, Zero, UnixSeconds, UnixMillis:
		return "a number"
	}
	return "text"
}

// KindOf returns the kind of one value.
func KindOf(value gjson.Result) Kind {
	if value.Type == gjson.String {
		return Text.Kind()
	}
	return FormatOf(value).Kind()
}

// Outline is how the objects in one place of an operation's responses were made. It holds no values.
type Outline struct {
	// Path is the keys that lead to them; arrays add nothing.
	Path []string `json:"path,omitempty"`
	// Had names every field that any of them had.
	Had []string `json:"had"`
	// Relied has some of the fields that all of them had, each with its kind if it had only one.
	Relied map[string]Kind `json:"relied"`
	// Filled names those of Relied that were never null.
	Filled []string `json:"filled,omitempty"`
}

// Outlines returns those of the places that a program can reach by some names.
func (p *Profile) Outlines(names map[string]bool) []Outline {
	return p.WithoutValues().outlines(nil, names)
}

func (p *Profile) outlines(path []string, names map[string]bool) (all []Outline) {
	holder := p.At(path...)
	if holder == nil || holder.Keys != nil || holder.Cut {
		return nil
	}
	outline, named := Outline{Path: path, Relied: map[string]Kind{}}, false
	for _, field := range holder.Fields {
		if outline.Had = append(outline.Had, field.Name); !names[field.Name] {
			continue
		}
		if named = true; !field.Optional {
			outline.Relied[field.Name] = field.Node.onlyKind()
		}
		if !field.Optional && !field.Node.Has(Null) {
			outline.Filled = append(outline.Filled, field.Name)
		}
		all = append(all, p.outlines(append(slices.Clip(path), field.Name), names)...)
	}
	if named {
		all = append(all, outline)
	}
	return all
}

func (n *Node) onlyKind() (only Kind) {
	for _, format := range n.Formats {
		switch kind := format.Kind(); {
		case only == "":
			only = kind
		case kind != "" && kind != only:
			return ""
		}
	}
	return only
}
