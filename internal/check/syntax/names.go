package syntax

import (
	"strings"
	"unicode"

	"github.com/tdewolff/parse/v2/js"
)

// Names returns every name by which the program may send or read a member: those
// of [Script.ReadNames], and the keys of the objects that it makes.
func (s *Script) Names() map[string]bool { return s.names(true) }

// ReadNames returns every name by which the program may read a member: those after a dot, the keys of its
// patterns, and the words of its strings, which may be an index or a selection. The text that it only returns is left out.
func (s *Script) ReadNames() map[string]bool { return s.names(false) }

func (s *Script) names(withMade bool) map[string]bool {
	names := s.keys(withMade)
	for _, literal := range s.Output().Working {
		names[literal.Text] = true
		for _, word := range strings.FieldsFunc(literal.Text, endsName) {
			names[word] = true
		}
	}
	delete(names, "")
	return names
}

// keys returns the names after a dot, the keys of patterns and, if asked, those of the objects that the program makes.
func (s *Script) keys(withMade bool) map[string]bool {
	names := map[string]bool{}
	for _, node := range s.nodes {
		switch n := node.(type) {
		case *js.DotExpr:
			_, name := member(n)
			names[name] = true
		case *js.ObjectExpr:
			// One that is assigned to is a pattern.
			if !withMade && written(s.parent(n)) != js.IExpr(n) {
				continue
			}
			for _, property := range n.List {
				names[keyName(property.Name)] = true
			}
		case *js.BindingObject:
			keys, _ := partsOf(n)
			for _, key := range keys {
				names[key] = true
			}
		}
	}
	return names
}

func endsName(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
