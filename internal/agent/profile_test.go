package agent

import (
	"testing"

	"parley.example/parley/internal/catalog"
)

func TestALongRunOfRecordsIsSampledToItsEnd(t *testing.T) {
	r, orders := &run{recordsRead: map[*catalog.Op]int{}}, &catalog.Op{}
	sampled := func(op *catalog.Op, records int) (n int) {
		for range records {
			if r.samplesRecord(op) {
				n++
			}
		}
		return n
	}
	first, later, other := sampled(orders, 400), sampled(orders, 1600), sampled(&catalog.Op{}, 1)
	if first != 400 || later != 100 || other != 1 {
		t.Errorf("sampled %d of the first 400, %d of the next 1,600, and %d of another operation's one", first, later, other)
	}
}
