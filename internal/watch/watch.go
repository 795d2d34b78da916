// Package watch decides when a saved question is run, whether a run calls for an
// alert, and what the alert says. It does no I/O.
package watch

import (
	"parley.example/parley/internal/result"
)

// What a watch's last run found.
const (
	// New means that it has not run.
	New = "new"
	// Clear means that the condition did not hold, and Holds that it did.
	Clear = "clear"
	Holds = "holds"
	// Broken means that this could not be told.
	Broken = "broken"
)

// State is what a watch knows between its runs.
type State struct {
	Found string
	// Held and Seen are from the last run that could be judged. A broken run leaves
	// them alone, so that the next good one is held against what was last reported.
	Held bool
	Seen *Sighting
	// Problem says why it is Broken.
	Problem string
}

// Alert is what a webhook is to be told.
type Alert struct {
	// Reason is Holds, Broken or "changed".
	Reason string
	Text   string
}

// Judge returns the state after a run, and its alert if there is one: when the
// condition starts to hold, at each change if it is "changed", and when the watch
// breaks. The alert names the watch by title. Seen is the same pointer unless it differs.
func (c Condition) Judge(title string, before State, res *result.Result) (State, *Alert) {
	seen := before.Seen
	if res.Outcome.OK() {
		if digest := Digest(res); seen == nil || seen.Digest != digest {
			seen = sight(res, digest)
		}
	}
	holds, why, err := c.Test(res, before.Seen != nil && seen != before.Seen)
	if err != nil {
		// If the field is really empty, the condition has stopped holding, and must alert when it holds again.
		after := State{Found: Broken, Held: before.Held && !doubted(res), Seen: before.Seen, Problem: problem(err, res)}
		if before.Found == Broken {
			return after, nil
		}
		return after, &Alert{Broken, brokenText(title, err, res)}
	}
	if !holds {
		return State{Found: Clear, Seen: seen}, nil
	}
	after := State{Found: Holds, Held: true, Seen: seen}
	switch {
	case c.Compares():
		return after, &Alert{whenChanged, alertText(title, why, res, before.Seen, seen)}
	case !before.Held:
		return after, &Alert{Holds, alertText(title, why, res, before.Seen, seen)}
	}
	return after, nil
}
