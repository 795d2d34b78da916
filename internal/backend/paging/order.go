package paging

import (
	"cmp"
	"strings"
)

// order follows keys for as long as each lies beyond the last, as the ids of most lists do.
// Such keys cannot repeat, so they need no index.
type order struct {
	last string
	// direction is 1 for keys that rise and -1 for those that fall; 0 before the second.
	direction int
	broken    bool
}

// take reports whether the order still holds with key, which is not empty, at its end.
func (o *order) take(key string) bool {
	if o.last != "" {
		step := compareKeys(key, o.last)
		o.broken = o.broken || step == 0 || step == -o.direction
		o.direction = step
	}
	o.last = key
	return !o.broken
}

// compareKeys puts the shorter first, so that whole numbers are in their own order.
func compareKeys(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return strings.Compare(a, b)
}
