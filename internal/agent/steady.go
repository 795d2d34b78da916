package agent

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/text/english"
)

const (
	// trialRepeats is how many repeats of a read must agree with their first replies. Tosses of a coin do so once in 64 times.
	trialRepeats = 6
	// tooLongToDraw is a number of rows that is not worth reading again to see whether they are new.
	tooLongToDraw = 1000
)

// A trial finds out whether a read gives the same reply to the same arguments.
// Some give a new token, a random pick or a queue's next item.
type trial struct {
	// byID reports that the last reply looked at was the record that its call named.
	byID bool
	// repeats are the first few calls that were sent again, and agreed is set once all have matched their first replies.
	repeats []repeat
	agreed  bool
	// own has the first repeat of each call, by key. An empty queue's steady reply says nothing of a busy one.
	own map[string]repeat
}

type repeat struct{ first, again *entry }

// mayServe reports whether the reply to first will do for the same call again, which must otherwise be sent.
// It may wait for replies, but only until the operation has shown what kind it is.
func (p *pass) mayServe(first, again *entry) bool {
	op := first.ref.Op
	if p.atHand.trials[op] == nil {
		p.atHand.trials[op] = &trial{own: map[string]repeat{}}
	}
	t := p.atHand.trials[op]
	if t.byID && !first.settled() {
		return true
	}
	if !t.agreed {
		<-first.done
	}
	if first.settled() {
		if first.Err != nil || first.Response.Pages > 1 || first.Response.Rows >= tooLongToDraw {
			return true
		}
		if t.byID = first.isRecordAskedFor(); t.byID {
			return true
		}
	}
	steady, differs := t.judge(repeat{first, again})
	if differs {
		p.looksUp[op] = false
		maps.DeleteFunc(p.atHand.lookups, func(_ string, e *entry) bool { return e.ref.Op == op })
	}
	return steady
}

// judge reports whether a call's reply has been seen to stay, or some reply to differ. If neither, the repeat is to be sent.
func (t *trial) judge(next repeat) (steady, differs bool) {
	own, tried := t.own[next.first.Key]
	if !tried {
		t.own[next.first.Key] = next
	}
	if len(t.repeats) < trialRepeats {
		t.repeats = append(t.repeats, next)
		return false, false
	}
	if !t.agreed && slices.ContainsFunc(t.repeats, repeat.differs) {
		return false, true
	}
	t.agreed = true
	// Waiting for each call's own repeat would put a program's parallel calls in line.
	if !tried || !own.first.settled() || !own.again.settled() {
		return false, false
	}
	differs = own.differs()
	return !differs, differs
}

func (r repeat) differs() bool {
	<-r.again.done
	return r.first.Err != nil || r.again.Err != nil || !bytes.Equal(r.first.Response.JSON(), r.again.Response.JSON())
}

// isRecordAskedFor reports whether a reply is one record, bare or wrapped, whose own id is the one that the call named.
func (e *entry) isRecordAskedFor() bool {
	noun, id := recordNamed(e.ref.Op, e.Action.Args)
	record := gjson.ParseBytes(e.Response.Data)
	if id == nil || !record.IsObject() {
		return false
	}
	fields := record.Map()
	if inner := slices.Collect(maps.Values(fields)); len(inner) == 1 && inner[0].IsObject() {
		fields = inner[0].Map()
	}
	for name, value := range fields {
		if isIDOf(noun, name) && value.String() == fmt.Sprint(id) {
			return true
		}
	}
	return false
}

// recordNamed returns the kind of record that a call is for, and its id: the
// argument that ends the path or, where there are no paths, the one named as an id.
func recordNamed(op *catalog.Op, args map[string]any) (noun string, id any) {
	parent, last := path.Split(strings.TrimSuffix(op.Path, "/"))
	if parent != "" {
		if name, isArgument := strings.CutPrefix(last, "{"); isArgument {
			id = args[strings.TrimSuffix(name, "}")]
		}
		return path.Base(parent), id
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if isIDOf(op.Path, name) {
			return op.Path, args[name]
		}
	}
	return op.Path, nil
}

// isIDOf reports whether a name is "id", alone or after the noun's last word, as in "order_id" for "orders".
func isIDOf(noun, name string) bool {
	words, of := english.KeyWords(name), english.KeyWords(noun)
	if len(words) == 0 || words[len(words)-1] != "id" {
		return false
	}
	return len(words) == 1 || len(of) > 0 && english.SameNoun(words[len(words)-2], of[len(of)-1])
}
