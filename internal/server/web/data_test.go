package web_test

import (
	"encoding/csv"
	"encoding/json"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parley.example/parley/internal/rows"
	"parley.example/parley/internal/testenv"
	"parley.example/parley/internal/text"
)

func TestHostileTextStaysText(t *testing.T) {
	b := newHarness(t).open()
	b.send("Name the hostile sales")
	b.ended("answered")
	b.want(`person.texts(".answer p")`, strings.Join(hostile, "|")+" 1")
	b.click("Download these rows as CSV")
	if file := b.eval(`person.downloaded()`); !strings.Contains(file, `"'=HYPERLINK(""/stolen"")"`) {
		t.Errorf("the formula is not disarmed in:\n%s", file)
	}
	b.click("Evidence 1")
	b.see(".rows", hostile...)
	b.click("Show row 1")
	b.see(".tree", hostile[0])
	b.want(`document.querySelector(".turn :is(img, script, a, strong, [onerror])")`, "null")
	b.want(`performance.getEntriesByType("resource").filter(({name}) => name.includes("stolen") || !name.startsWith(location.origin)).length`, "0")
}

func TestALineIsBrokenWhereThereAreNoRows(t *testing.T) {
	b := newHarness(t).open()
	b.send("Chart the sales with a gap")
	b.see(".chart", "The line is broken")
	b.see(".chart canvas")
	// The middle of the plot is April to June, where only the grid's grey may be.
	b.want(`(async canvas => {
		const coloured = x => canvas.getContext("2d").getImageData(canvas.width * x, 0, 1, canvas.height * 0.8).data.some((red, i, data) => i % 4 === 0 && data[i + 1] - red > 50);
		await person.until("the line", () => coloured(0.15));
		return coloured(0.6);
	})(document.querySelector(".chart canvas"))`, "false")
	b.audit("a line with a gap")
}

func TestPartialDownloadsSaySo(t *testing.T) {
	b := newHarness(t).open()
	b.send("Nest the cut sales")
	b.ended("partial")
	b.click("Table")
	b.click("Download these rows as CSV")
	b.want(`person.fileName()`, "partial-orders.csv")
	b.click("Evidence 1")
	b.see(".facts", "Incomplete")
	b.click("Download these rows as CSV")
	b.want(`person.fileName()`, "partial-evidence-1.csv")
}

func TestAHundredThousandRows(t *testing.T) {
	b := newHarness(t).open()
	const first = "tbody tr[aria-rowindex='2']"
	b.send("List the bulk sales")
	b.ended("answered", "100,000 rows")
	b.see(first, "9007199254740993")
	b.want(`[...document.querySelectorAll("td.number")].some(cell => cell.scrollWidth > cell.clientWidth)`, "false")
	b.eval(`document.querySelector(".rows").scrollTop = 1e9`)
	b.see("tbody tr[aria-rowindex='100001']", "9007199254840992")
	b.want(`document.querySelectorAll("tbody tr").length < 40`, "true")

	// As doubles, the two greatest ids would be equal or out of order.
	b.click("id")
	b.see("th[aria-sort=ascending]")
	b.click("id")
	b.see(first, "9007199254840992")
	b.see("tbody tr[aria-rowindex='3']", "9007199254840991")
	b.click("who")
	b.see("tbody tr[aria-rowindex='12']", "buyer 10")

	b.fill("Filter the rows", "BUYER 9007199254740993")
	b.see(".tally", "1 of 100,000 rows")
	b.click("Download these rows as CSV")
	b.want(`person.downloaded()`, "\"id\",\"who\"\r\n9007199254740993,\"buyer 0\"\r\n")
	b.click("Download these rows as JSON")
	b.want(`(await person.downloaded()).replace(/\s/g, "")`, `[{"id":9007199254740993,"who":"buyer0"}]`)
}

// TestModules calls the page's functions in the browser, where they run.
func TestModules(t *testing.T) {
	b := visit(t, newHarness(t).serve())
	b.eval(`Promise.all(["core/json", "core/view", "data/rows", "data/series", "data/marks", "data/data", "chat/request", "chat/answer", "chat/report", "saved/difference", "saved/schedule", "saved/standing", "ui/long"]
		.map(async name => Object.assign(window, await person.module(name + ".js"))))`)
	b.eval(`window.draw = (component, props, box = document.createElement("div")) => (render(h(component, props), box), box)`)
	b.eval(`window.order = (name, ...values) => sorted(values, {name, key: null}, 1).map(i => values[i])`)

	t.Run("numbers keep their digits", func(t *testing.T) {
		rapid.Check(t, func(rt *rapid.T) {
			number := rapid.StringMatching(`-?[1-9][0-9]{0,40}(\.[0-9]{0,30}[1-9])?`).Draw(rt, "number")
			document := `[` + number + `,{"a":` + number + `,"b":"x:` + number + `"}]`
			if got := b.eval(`JSON.stringify(parse(%s))`, document); got != document {
				rt.Errorf("got %s", got)
			}
		})
	})

	t.Run("a CSV download has the cells that --format gives", func(t *testing.T) {
		words := rapid.StringMatching(`[=+@＝"\t\r\n ,;é.1a\x1b\x{9b}\x{202e}-]{0,6}`)
		value := rapid.OneOf(words.AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil), rapid.SliceOfN(rapid.Int8(), 0, 2).AsAny())
		// JavaScript puts the fields that are named by numbers first.
		record := rapid.MapOfN(rapid.StringMatching(`[=a-][;@b]?`), value, 0, 3)
		lists := rapid.OneOf(rapid.SliceOfN(record, 1, 4).AsAny(), rapid.SliceOfN(rapid.SliceOfN(value, 0, 3), 1, 4).AsAny(), rapid.SliceOfN(value, 1, 4).AsAny())
		cells := func(file string) [][]string { return ok(csv.NewReader(strings.NewReader(file)).ReadAll()) }
		rapid.Check(t, func(rt *rapid.T) {
			data := text.JSON(lists.Draw(rt, "rows"))
			var want strings.Builder
			err := rows.In(data).Write(&want, rows.CSV)
			got := b.eval(`(rows => csv(rows, columnsOf(rows)).slice(1))(parse(%s))`, string(data))
			if err != nil || !reflect.DeepEqual(cells(got), cells(want.String())) {
				rt.Errorf("%s gave %q on the page, and %q, %v in Go", data, got, want.String(), err)
			}
		})
	})

	t.Run("a difference holds both programs", func(t *testing.T) {
		rapid.Check(t, func(rt *rapid.T) {
			program := rapid.StringMatching(`[abc](\n[abc]){0,5}`)
			before, after := program.Draw(rt, "before"), program.Draw(rt, "after")
			got := b.eval(`["+", "-"].map(other => differences(%s, %s).filter(([sign]) => sign !== other).map(([, line]) => line).join("\n"))`, before, after)
			if got != before+","+after {
				rt.Errorf("got %q", got)
			}
		})
	})

	t.Run("a shell reads curl's arguments back", func(t *testing.T) {
		bash := testenv.Program(t, "bash")
		rapid.Check(t, func(rt *rapid.T) {
			body := rapid.StringMatching("['\"$()`\\\\!\n\x1b é@7]{1,8}").Draw(rt, "body")
			command := b.eval(`curl({method: "PUT", url: %s, headers: {}, body: %s})`, body, body)
			got := strings.Split(string(ok(exec.Command(bash, "-c", `curl() { printf '%s|' "$@"; }; `+command).Output())), "|")
			if want := []string{"--globoff", "-X", "PUT", body, "--data-raw", body, ""}; !slices.Equal(got, want) {
				rt.Errorf("%s gave %q", command, got)
			}
		})
	})

	for _, tt := range []struct{ name, rows, want string }{
		{"counts by group get bars", `[{"team":"a","n":2},{"team":"b","n":1}]`, "bars a,b"},
		{"pairs get bars", `[["a",2],["b",1]]`, "bars a,b"},
		{"dates get a line, in order", `[{"day":"2025-03-01","n":2},{"day":"2025-01-01","n":null},{"day":"2025-02-01","n":1}]`, "line 2025-01-01,2025-02-01,2025-03-01"},
		{"years get a line", `[{"year":2021,"n":2},{"year":2022,"n":3},{"year":2023,"n":1}]`, "line 2021,2022,2023"},
		{"missing months break the line", `[{"m":"2025-01","n":2},{"m":"2025-03","n":3},{"m":"2025-05","n":1}]`, "line 2025-01,,2025-03,,2025-05"},
		{"weeks are whole, until one is missing", `[{"w":"2025-01-06","n":2},{"w":"2025-01-13","n":3},{"w":"2025-01-27","n":1}]`, "line 2025-01-06,2025-01-13,,2025-01-27"},
		{"uneven times have no gaps", `[{"t":"2025-01-06 10:00","n":2},{"t":"2025-01-06 10:07","n":3},{"t":"2025-01-06 10:30","n":1}]`, "line 2025-01-06 10:00,2025-01-06 10:07,2025-01-06 10:30"},
		{"ids are no measure", `[{"id":7,"name":"a"},{"id":9,"name":"b"}]`, "none"},
		{"a repeated label is no group", `[{"team":"a","n":2},{"team":"a","n":1}]`, "none"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			(&tab{t, b.ctx}).want(`(s => s ? (s.times ? "line " : "bars ") + s.labels : "none")(seriesOf(%s))`, tt.want, json.RawMessage(tt.rows))
		})
	}

	for _, tt := range []struct{ name, expression, want string }{
		{"months three apart have gaps", `seriesOf(groupsOf({"2025-01": 1, "2025-04": 2, "2025-07": 3})).labels`, "2025-01,,2025-04,,2025-07"},
		{"yes and no are groups", `listsIn({yes: 3, no: 1}, groupsOf)[0].rows.length`, "2"},
		{"groups are found beside a total", `listsIn({total: 4, byStatus: {open: 3, shut: 1}}, groupsOf).map(list => list.name)`, "byStatus"},
		{"statistics share no scale", `groupsOf({count: 3, sum: 30, average: 10})`, "null"},
		{"counts of one kind do", `groupsOf({openCount: 3, shutCount: 30}).length`, "2"},
		{"a fourth list gets a table", `draw(AnswerData, {value: {a: [{x: "1"}], b: [{x: "2"}], c: [{x: "3"}], d: [{x: "4"}]}}).querySelectorAll("table").length`, "4"},
		{"a write that failed is not hidden in a long list", `(tags => [tags.length, tags[0].textContent, tags[1].textContent])(
			draw(Writes, {writes: [...Array(300).fill({state: "sent", status: 200}), {state: "sent", status: 500}, {state: "unknown"}]}).querySelectorAll(".tag"))`,
			"100,Sent · 500,Result unknown"},
		{"a search finds what is not yet drawn", `(async box => {
			Object.assign(box.querySelector("input"), {value: "ITEM 299"}).dispatchEvent(new Event("input"));
			return person.until("one item", () => !box.querySelector("button") && box.textContent);
		})(draw(() => {
			const [found, search] = useSearch(Array.from({length: 300}, (_, n) => "item " + n), "Find", item => item);
			return [search, useFirst(found, "items")];
		}))`, "item 299"},
		{"a finished answer lists its looks", `(async box => {
			box.querySelector("details").dispatchEvent(new Event("toggle"));
			return (await person.until("the looks", () => box.querySelector("[aria-label=Looks]"))).textContent;
		})(draw(Method, {result: {program: "p", looks: ["<i>", "More."], citations: [], checks: {}, usage: {}}}))`, "Look 1: <i>Look 2: More."},
		{"lines that stay are not marked", `differences("a\nb\nc", "a\nx\nc").map(([sign]) => sign).join("")`, " -+ "},
		{"schedules are put in words", `[{every: "1h"}, {every: "1h30m0s"}, {cron: "5 9 * * 1-5", timeZone: "UTC"}, {cron: "0 9 1 * *", timeZone: "UTC"}].map(scheduleInWords)`,
			"Every hour,Every 1 hour and 30 minutes,Every weekday at 09:05 (UTC),On the cron line 0 9 1 * * (UTC)"},
		{"a schedule comes from its form", `Object.values(scheduleOf({often: "1", time: "07:30", when: "<", number: "-2"}))`, "30 7 * * 1,<-2"},
		{"only a whole answer of today's program, from the last day, has no label", `[["answered", "1", 1], ["empty", "1", 25], ["partial", "1", 1], ["not_found", "1", 1], ["answered", "0", 1]]
			.map(([outcome, version, hours]) => standingOf({version: "1"}, {result: {outcome, saved: {version}}, runs: [{at: new Date(Date.now() - hours * 36e5).toISOString()}]})?.label)`,
			",Old,Partial,No answer,Not run yet"},
		{"versions sort by their parts", `order("version", "1.10", "1.2", "1.9")`, "1.2,1.9,1.10"},
		{"so do tags that look like them", `order("name", "v1.10.0", "v1.2.0")`, "v1.2.0,v1.10.0"},
		{"prices do not", `order("price", "1.2", "1.10")`, "1.10,1.2"},
		{"a summary has emphasis, and a value its stars", `draw(Answer, {text: "**Two** of **x**", result: {data: ["**x**"], citations: [], claims: [{}]}}).textContent`, "Two of **x**"},
	} {
		t.Run(tt.name, func(t *testing.T) { (&tab{t, b.ctx}).want(tt.expression, tt.want) })
	}

	for _, tt := range []struct{ name, answer, response, want string }{
		{"a named row's values are marked", "Ann has 7.", `[{"name":"Ann","n":7},{"name":"Bo","n":7}]`, "/0,/0/n,/0/name"},
		{"a count is not some row's id", "There are 2. [1]", `[{"id":1},{"id":2}]`, ""},
		{"part of a word or number is not marked", "Anna has 1.5.", `{"name":"Ann","n":5,"a/b":1.5}`, "/a~1b"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			(&tab{t, b.ctx}).want(`[...marksOf({answer: %s}, {n: 1}, %s)].filter(Boolean).sort()`, tt.want, tt.answer, json.RawMessage(tt.response))
		})
	}

	for _, tt := range []struct{ name, answer, selector, want string }{
		{"a list keeps its numbers", "Open:\n\n42. a\n7. b", "li", "42.a|7.b"},
		{"a table is laid out", "| a | b |\n|---|---|\n| 1 | <i> |", "td", "1|<i>"},
		{"a table with a stray bar loses nothing", "| a |\n|---|\n| 1 | 2 |", "p", "| a |||---||| 1 | 2 |"},
		{"headings and definitions are text", "# a\n[b]: c\n[b]: d", "p", "# a|[b]: c|[b]: d"},
		{"a reordering character is spelt out", "a\u202eb", "p", `a\u202eb`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			(&tab{t, b.ctx}).want(`[...draw(Answer, {text: %s}).querySelectorAll(%s)].map(e => e.textContent).join("|")`,
				tt.want, tt.answer, tt.selector)
		})
	}
}
