package paging

import "parley.example/parley/internal/backend"

// MayFillPage reports whether a page of so many rows may have had no room for another.
// It had room if a larger one was asked for, or if the operation has no pages. A round
// number is doubted all the same, since servers have sizes that no description states.
func MayFillPage(req *backend.Request, rows int) bool {
	if rows == 0 {
		return false
	}
	found := findControls(req)
	asked, _ := found.size.number(req)
	isRound := rows%5 == 0 || rows%6 == 0 || rows%8 == 0
	hasPages := found.size != nil || found.moves()
	return isRound || hasPages && asked <= rows
}
