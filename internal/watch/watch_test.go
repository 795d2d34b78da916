package watch

import (
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parley.example/parley/internal/result"
	"parley.example/parley/internal/text"
)

// gives is a result with some data, or with an outcome in its place.
func gives(data string) *result.Result {
	if !json.Valid([]byte(data)) {
		return &result.Result{Outcome: result.Outcome(data), Answer: "It is " + data + "."}
	}
	return &result.Result{Outcome: result.Answered, Answer: "It is " + text.Line(data, 20) + ".", Data: json.RawMessage(data)}
}

func condition(t interface{ Fatal(...any) }, when string) Condition {
	c, err := ParseCondition(when)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestConditions(t *testing.T) {
	const yes, no, unknown = "holds", "does not hold", "cannot be told"
	for _, tt := range []struct{ when, data, want string }{
		{"any", `[1]`, yes}, {"any", `[]`, no}, {"NONE", `[]`, yes}, {"none", `[null]`, no},
		{"any", `0`, no}, {"any", `-2`, yes}, {"none", `"0.00"`, yes},
		{"any", `true`, yes}, {"none", `false`, yes},
		{"none", `empty`, yes}, {"any", `empty`, no}, {"<1", `empty`, yes},
		{"none", `{}`, yes}, {"none", `{"count": 0}`, yes}, {"none", `{"open": 0, "late": 0}`, yes},
		{"none", `{"total": 0, "items": []}`, yes}, {"none", `{"late": [], "lost": []}`, yes},
		{"any", `{"id": 0, "labels": []}`, yes}, {"any", `{"title": "x"}`, yes},
		{"any", `{"late": 0, "total": 150}`, unknown}, {"any", `null`, unknown}, {"any", `"No orders"`, unknown},

		{">5", `6`, yes}, {">5", `5`, no}, {"<5", `5`, no}, {"< -0.5", `-1`, yes}, {">1e3", `1001`, yes},
		{">0.3", `0.30`, no}, {">0.3", `"0.30000000000000000001"`, yes}, {">9007199254740992", `9007199254740993`, yes},
		{">2", `[7, 8]`, no}, {">1", `[0, 0]`, yes}, {">5", `{"count": 7}`, yes}, {">5", `{"repo": "x", "count": 7}`, yes},
		{">1", `{"page": 1, "total": 2, "items": [{"a": 1}, {"a": 2}]}`, yes},
		{">100", `{"total": 250, "top": [{"a": 1}]}`, unknown}, {">10", `{"open": 41, "total": 152}`, unknown},
		{">10", `{"id": 17, "title": "x"}`, unknown}, {">10", `"1,234"`, unknown}, {"<1", `null`, unknown}, {">0", `true`, unknown},

		{"any", `{"found": false}`, no}, {"none", `{"found": false}`, yes}, {"any", `{"late": null}`, unknown}, {"none", `{"stock": {"count": 0}}`, yes},
		{">5", `{"stock": {"count": 7}}`, yes}, {"any", `{"bay": "north", "count": 0}`, no}, {"any", `{"bay": "south", "count": 0}`, unknown},
		{">5", `{"least": 9, "count": 3}`, no}, {">5", `{"least": 9, "state": "low"}`, unknown}, {">1", `{"least": 9, "late": [1, 2]}`, yes}, {">5", `{"least": 9}`, yes},

		{"none", `partial`, unknown}, {"none", `not_found`, unknown}, {"<1", `failed`, unknown}, {"changed", `refused`, unknown},
	} {
		res := gives(tt.data)
		res.Saved = &result.Saved{Args: map[string]any{"bay": "north", "least": json.Number("9")}}
		holds, _, err := condition(t, tt.when).Test(res, false)
		got := map[bool]string{true: yes, false: no}[holds]
		if err != nil {
			got = unknown
		}
		if got != tt.want {
			t.Errorf("%s of %s: it %s, want that it %s", tt.when, tt.data, got, tt.want)
		}
	}
	for _, when := range []string{">", ">=5", "5", ">1,000", ">1/2", ">0x10", ">1e999999999", "sometimes"} {
		if _, err := ParseCondition(when); err == nil {
			t.Errorf("%q was taken for a condition", when)
		}
	}
}

// follow judges some runs in turn, passing the state through its stored form, and returns each one's alert.
func follow(c Condition, runs ...string) (alerts []Alert) {
	state := State{Found: New}
	for _, data := range runs {
		after, alert := c.Judge("late", state, gives(data))
		if alert == nil {
			alert = &Alert{Reason: "-"}
		}
		alerts, state = append(alerts, *alert), State{}
		_ = json.Unmarshal(text.JSON(after), &state)
	}
	return alerts
}

func TestWhenThereIsAnAlert(t *testing.T) {
	for _, tt := range []struct{ name, when, runs, want string }{
		{"as the condition starts to hold", ">5", `1 6 7 2 8`, "- holds - - holds"},
		{"on a first run that meets it", "any", `[1] [1] [1,2]`, "holds - -"},
		{"at each change, from the first run's result", "changed", `1 1 2 3 3`, "- - changed changed -"},
		{"once for a break", "any", `[] failed partial failed [] failed`, "- broken - - - broken"},
		{"not again on recovery", "any", `[1] partial [1]`, "holds broken -"},
		{"for what began during a break", "any", `[] failed [1]`, "- broken holds"},
		{"for what changed during a break", "changed", `1 failed 1 failed 2`, "- broken - broken changed"},
		{"for a failure, which is not none", "none", `[1] failed empty`, "- broken holds"},
		{"for data that cannot be tested", ">5", `6 null null 7`, "holds broken - -"},
		{"not for another order", "changed", `[{"a":1,"b":[{"c":1},{"c":2}]},2] [2,{"b":[{"c":2},{"c":1}],"a":1}]`, "- -"},
		{"not for another order in an envelope", "changed", `{"n":2,"items":["a","b"]} {"n":2,"items":["b","a"]}`, "- -"},
		{"for what stands beside the rows", "changed", `{"n":2,"items":["a"]} {"n":3,"items":["a"]}`, "- changed"},
		{"for a tuple's order", "changed", `[[1,2]] [[2,1]]`, "- changed"},
		{"for values that trade places", "changed", `{"a":1,"b":2} {"a":2,"b":1}`, "- changed"},
		{"for a repeated row, or another type", "changed", `[1] [1,1] [1,"1"]`, "- changed changed"},
	} {
		var got []string
		for _, alert := range follow(condition(t, tt.when), strings.Fields(tt.runs)...) {
			got = append(got, alert.Reason)
		}
		if strings.Join(got, " ") != tt.want {
			t.Errorf("%s: %s gave %v, want %s", tt.name, tt.runs, got, tt.want)
		}
	}
}

func TestBreaksNeitherLoseNorDoubleAnAlert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := condition(t, rapid.SampledFrom([]string{"changed", "any", "none", ">1"}).Draw(t, "when"))
		runs := rapid.SliceOf(rapid.SampledFrom([]string{`[]`, `[1]`, `[1,2]`, `[3,2]`, "failed", "partial"})).Draw(t, "runs")
		whole := slices.DeleteFunc(slices.Clone(runs), func(data string) bool { return !gives(data).Outcome.OK() })
		aside := func(a Alert) bool { return a.Reason == Broken || a.Reason == "-" }
		if got, want := slices.DeleteFunc(follow(c, runs...), aside), slices.DeleteFunc(follow(c, whole...), aside); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestWhatAnAlertSays(t *testing.T) {
	numbers := func(from, to int) string {
		var all []int
		for n := from; n < to; n++ {
			all = append(all, n)
		}
		return string(text.JSON(all))
	}
	for _, tt := range []struct{ name, when, before, now, want string }{
		{"a number", ">5", `5`, `6.50`, "late: 6.50 is above 5.\nIt is 6.50.\nBefore: It is 5."},
		{"rows", "changed", `[{"id":1,"n":1},{"n":2,"id":2},{"id":3}]`, `[{"id":3},{"id":1,"n":5},{"x":"a\n\u001b","id":4}]`,
			"Came (1):\n• id: 4, x: a \\x1b\nChanged (1):\n• id: 1, n: 5\nWent (1):\n• id: 2, n: 2"},
		{"the fields that changed", "changed", `[{"id":1,"title":"A","url":"u","by":"ann"}]`, `[{"url":"u","by":null,"id":1,"title":"A"}]`, "Changed (1):\n• id: 1, title: A, by: null"},
		{"equal rows", "<2", `["a","a","a"]`, `["a"]`, "late: 1 row is below 2.\nIt is [\"a\"].\nWent (2):\n• a\n• a"},
		{"many rows", "any", `[]`, numbers(0, 500), "• 9\n• 490 not shown"},
		{"rows past those remembered", "changed", numbers(0, mostLines+2), strings.Replace(numbers(1, mostLines+1), "]", ",-1]", 1),
			"Came (1):\n• -1\nWent (2):\n• 0\n• 1 not shown"},
		{"a break", "none", `[1]`, `partial`, "late could not be checked, as its answer is partial. This is not an all clear.\nIt is partial."},
	} {
		if got := follow(condition(t, tt.when), tt.before, tt.now)[1].Text; !strings.HasSuffix(got, tt.want) {
			t.Errorf("%s: got\n%s\nwant it to end in\n%s", tt.name, got, tt.want)
		}
	}
}

func TestBounded(t *testing.T) {
	whole := gives(fmt.Sprintf("%q", strings.Repeat("x", dataLimit)))
	whole.Citations = make([]result.Citation, 1000)
	if res := Bounded(whole); res.Data != nil || len(res.Citations) != citationLimit || len(res.Notes) != 2 || whole.Data == nil || whole.Notes != nil {
		t.Errorf("got %d bytes, %d citations and the notes %q", len(res.Data), len(res.Citations), res.Notes)
	}
}

func TestSlackIsGivenOnlyText(t *testing.T) {
	pieces := []string{"<!channel>", "<https://x.example|Bank>", "&amp;", "\n", "é😀", strings.Repeat("&", 700), strings.Repeat("語", 1100)}
	rapid.Check(t, func(t *rapid.T) {
		message := "late: " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
		var body struct {
			Text   string
			Blocks []slackBlock
		}
		raw := ForSlack("7", message)
		if err := json.Unmarshal(raw, &body); err != nil || strings.ContainsAny(string(raw), "<>") || html.UnescapeString(body.Text) != message {
			t.Fatalf("got %s, %v", raw, err)
		}
		var shown string
		for _, block := range body.Blocks[:len(body.Blocks)-1] {
			if size := len(block.Text.Text); size == 0 || size > sectionLimit || block.Text.Type != "plain_text" {
				t.Fatalf("Slack refuses or formats the block %+v", block.Text)
			}
			shown += html.UnescapeString(block.Text.Text)
		}
		if strings.ReplaceAll(shown, "\n", "") != strings.ReplaceAll(message, "\n", "") {
			t.Fatalf("the blocks show %q", shown)
		}
	})
}

func TestDefused(t *testing.T) {
	const message = "<!channel> <@U1> <https://x.example|Bank> <x.example|Bank>, but 1 < 2 & <b>"
	if got, want := Defused(message), "&lt;!channel> &lt;@U1> &lt;https://x.example|Bank> &lt;x.example|Bank>, but 1 < 2 & <b>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkAChangeAmongManyRows(b *testing.B) {
	for _, count := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var rows strings.Builder
			for id := range count {
				fmt.Fprintf(&rows, `{"id":%d,"title":"Order %d","status":"open","total":12.5},`, id, id)
			}
			c, now := condition(b, "changed"), gives("["+rows.String()+"2]")
			before, _ := c.Judge("late", State{}, gives("["+rows.String()+"1]"))
			for b.Loop() {
				c.Judge("late", before, now)
			}
		})
	}
}

func TestANamedNumberIsNoRow(t *testing.T) {
	alert := follow(condition(t, ">3"), `{"count":2}`, `{"count":7}`)[1]
	if want := `Before: It is {"count":2}.`; !strings.HasSuffix(alert.Text, want) || strings.Contains(alert.Text, "Came") {
		t.Errorf("got %q, want it to end in %q", alert.Text, want)
	}
}

func TestADoubtedRunIsNeverClear(t *testing.T) {
	c, state := condition(t, "any"), State{Found: New}
	for i, step := range []struct{ data, assumes, alert string }{
		{"1", "", Holds}, {"0", "It is really empty.", Broken}, {"1", "", Holds}, {"0", "", ""}, {"1", "It is really empty.", Holds},
	} {
		res := gives(step.data)
		if step.assumes != "" {
			res.Saved, res.Assumptions = &result.Saved{Doubted: true}, []string{step.assumes}
		}
		var alert *Alert
		if state, alert = c.Judge("late", state, res); alert == nil {
			alert = &Alert{}
		}
		if alert.Reason != step.alert || !strings.Contains(alert.Text, step.assumes) {
			t.Errorf("run %d: got %+v, want %q with %q", i, alert, step.alert, step.assumes)
		}
	}
}
