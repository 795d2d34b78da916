package narrate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"parley.example/parley/internal/check/claims"
	"parley.example/parley/internal/result"
)

// maxMarks is the most citations that are marked one by one.
const maxMarks = 4

// sources traces values in a program's data back to the responses that they were copied from.
type sources struct {
	in   Input
	data *value
	// places lists where each of the data's values occurs in the responses. It is built on first use.
	places map[string][]place
}

type place struct {
	citation int
	*value
}

func newSources(in Input) *sources { return &sources{in: in, data: parse(in.Data)} }

// supports cites each pointer into the data. A claim with none rests on all of it.
func (s *sources) supports(pointers []string) []result.Support {
	if len(pointers) == 0 {
		pointers = []string{""}
	}
	var supports []result.Support
	for _, pointer := range pointers {
		supports = append(supports, s.trace(pointer))
	}
	return supports
}

// trace finds a value in a response. One that the program computed is cited in the data.
func (s *sources) trace(pointer string) result.Support {
	for _, c := range s.in.Citations {
		if bytes.Equal(c.Response, s.in.Data) || pointer == "" && len(s.in.Citations) == 1 {
			return result.Support{Citation: c.N, Pointer: pointer}
		}
	}
	v := s.data
	for _, step := range strings.Split(pointer, "/")[1:] {
		at := slices.IndexFunc(v.members, func(member *value) bool { return claims.Escape(member.key) == step })
		if at < 0 {
			return result.Support{Pointer: pointer}
		}
		v = v.members[at]
	}
	// The rarest value of its row tells which row of a response that was.
	rarest, budget := s.find(v.text), 200
	if v.members == nil && v.parent != nil {
		v.row().scalars(func(sibling *value) bool {
			if places := s.find(sibling.text); len(places) > 0 && len(places) < len(rarest) && sibling.row() == v.row() {
				rarest = places
			}
			budget--
			return budget > 0
		})
	}
	best, bestScore := result.Support{Pointer: pointer}, 0
	for _, p := range s.find(v.text) {
		score := 0
		if slices.ContainsFunc(rarest[:min(len(rarest), 20)], func(anchor place) bool {
			return p.within(anchor.row()) || anchor.within(p.row()) && p.row().parent != nil
		}) {
			score = 1
		}
		// A short number under another key may be a count that is equal by chance.
		if p.key == v.key {
			score *= 2
		} else if len(v.text) < 3 && len(rarest) > 0 && rarest[0].text == v.text {
			score = 0
		}
		if score > bestScore {
			best, bestScore = result.Support{Citation: p.citation, Pointer: p.pointer()}, score
		}
	}
	return best
}

func (s *sources) find(text string) []place {
	if s.places == nil {
		s.places = map[string][]place{}
		s.seek(s.data)
		for _, c := range s.in.Citations {
			parse(c.Response).scalars(func(v *value) bool {
				if places, sought := s.places[v.text]; sought {
					s.places[v.text] = append(places, place{c.N, v})
				}
				return true
			})
		}
	}
	return s.places[text]
}

// seek gives v, and all in it, an empty list of places.
func (s *sources) seek(v *value) {
	s.places[v.text] = nil
	for _, member := range v.members {
		s.seek(member)
	}
}

// marks returns the marks for a claim. What was computed may rest on any call.
func (s *sources) marks(supports []result.Support) string {
	var cited []int
	for _, c := range s.in.Citations {
		if slices.ContainsFunc(supports, func(support result.Support) bool { return support.Citation == c.N || support.Citation == 0 }) {
			cited = append(cited, c.N)
		}
	}
	if len(cited) > maxMarks && len(cited) == len(s.in.Citations) {
		return fmt.Sprintf(" [%d]–[%d]", cited[0], cited[len(cited)-1])
	}
	var out strings.Builder
	for _, n := range cited {
		fmt.Fprintf(&out, " [%d]", n)
	}
	return out.String()
}
