package paging

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"parley.example/parley/internal/backend"
)

func TestALongListsNextPageComesWhileTheLastIsTaken(t *testing.T) {
	for _, tt := range []struct {
		name    string
		scrolls bool
		limit   int
		// asked is how many requests had been made as each page was taken.
		asked []int
	}{
		{name: "by cursor", asked: []int{1, 3, 4, 5, 5}},
		{name: "not where a limit may end the list", limit: 250, asked: []int{1, 2, 3}},
		{name: "not by a cursor that stays the same", scrolls: true, asked: []int{1, 2, 3, 4, 5}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				upstream := &server{answer: func(c call) any {
					page := object{"items": crates((c.n-1)*100, c.n*100, 450), "next_cursor": fmt.Sprint("c", c.n*btoi(!tt.scrolls))}
					if c.n >= 5 {
						page["next_cursor"] = nil
					}
					return page
				}}
				var asked []int
				opts := backend.Options{Disk: eagerDisk(t), Limit: tt.limit, Progress: func(_, _, _ int) {
					synctest.Wait()
					asked = append(asked, len(upstream.seen))
				}}
				got, err := Read(t.Context(), request(operation("cursor:string"), ""), opts, upstream.fetch)
				if err != nil || got.Gaps != nil || !slices.Equal(asked, tt.asked) {
					t.Errorf("got %+v, %v, and requests %v; want %v", got, err, asked, tt.asked)
				}
			})
		})
	}
}
