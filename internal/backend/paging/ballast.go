package paging

import (
	"sync"
	"weak"
)

// ballast is memory that is held and never used. Go collects garbage each time the heap has doubled, and a list
// on disk leaves the heap so small that this would be every few pages. Unlike GOGC, it costs a large heap nothing more.
type ballast [24 << 20]byte

// heavyPage is the size from which the pages at hand are ballast enough.
const heavyPage = 1 << 20

var held struct {
	sync.Mutex
	ballast weak.Pointer[ballast]
}

// sharedBallast returns the process's only ballast, which lasts for as long as some walk holds it.
func sharedBallast() *ballast {
	held.Lock()
	defer held.Unlock()
	b := held.ballast.Value()
	if b == nil {
		b = new(ballast)
		held.ballast = weak.Make(b)
	}
	return b
}
