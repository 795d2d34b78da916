package spool

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const torn = "a torn batch"

// follow returns the texts that a feed gives.
func follow(feed *Feed, done <-chan struct{}) (got []string) {
	for batch := range feed.Follow(done) {
		var some []string
		if json.Unmarshal(batch.JSON, &some) != nil || len(some) != batch.Count {
			some = []string{torn}
		}
		got = append(got, some...)
	}
	return got
}

// Whatever the writer does meanwhile, the reader gets valid JSON, and its rows stand only if the list begins with them.
func TestAFeedStandsOnlyIfTheListBeginsWithItsRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		disk, feed, rows, done := &Disk{Limit: 1 << 30}, NewFeed(), &Rows{}, make(chan struct{})
		defer disk.Close()
		followed := make(chan []string)
		go func() { followed <- follow(feed, done) }()
		for step, action := range rapid.SliceOfN(rapid.IntRange(0, 12), 1, 20).Draw(t, "actions") {
			switch action {
			case 11:
				rows.Truncate(rows.Len() / 2)
			case 12:
				rows = &Rows{}
			}
			for i := range 50 {
				rows.Append(fmt.Sprintf(`"%d.%d %s"`, step, i, strings.Repeat("x", 300*action)))
			}
			if err := rows.Flush(disk); err != nil {
				t.Fatal(err)
			}
			feed.Offer(rows, nil)
		}
		close(done)
		got, list := <-followed, &List{Rows: rows}
		var want []string
		if err := json.Unmarshal(list.Bytes(), &want); err != nil || slices.Contains(got, torn) {
			t.Fatalf("a batch or the list is not whole: %v", err)
		}
		if feed.Stands(list) && !slices.Equal(got, want[:min(len(got), len(want))]) {
			t.Fatalf("%d rows stand, but the list does not begin with them", len(got))
		}
	})
}

func TestAFeedIsFollowedToItsLastOffer(t *testing.T) {
	disk, feed, rows := &Disk{Limit: 1 << 20}, NewFeed(), &Rows{}
	defer disk.Close()
	for _, row := range []string{"1", "2"} {
		rows.Append(row)
		if err := rows.Flush(disk); err != nil {
			t.Fatal(err)
		}
		feed.Offer(rows, []string{"items"})
	}
	for batch := range feed.Follow(nil) {
		if string(batch.JSON) != "[1,2]" || batch.Count != 2 || batch.Path[0] != "items" {
			t.Errorf("got %s, %d rows at %v", batch.JSON, batch.Count, batch.Path)
		}
		break
	}
	if !feed.Stands(&List{Rows: rows}) {
		t.Error("rows that are unchanged do not stand")
	}
	if rows.Truncate(1); feed.Stands(&List{Rows: rows}) {
		t.Error("rows that were taken back stand")
	}
}
