"""Long results: many rows, and many calls."""
import functools
from collections.abc import Iterator

from bench.speed import depot
from bench.speed.scene import TENFOLD, Case, Scene, Use


def rows_out(scene: Scene, rows: int) -> Iterator[Use]:
    scene.connect(rows)
    for form in ("csv", "jsonl", "table"):
        yield Use(f"rows as {form}", {
            "CLI": functools.partial(scene.cli, "call", "GET /parcels", "--format", form),
            "library": functools.partial(scene.library, do={"op": "GET /parcels"}, format=form),
            "HTTP": functools.partial(scene.http.post, f"execute?format={form}", op="GET /parcels"),
        }, lambda reply: reply.count("Parcel ") == rows)
    run = scene.post("execute", program=depot.EVERYTHING, conversationId="rows")
    tally = f"{rows:,} rows"
    # Only the longer list is past the 4 MB from which evidence is stored compressed, which doubles the cost of a row.
    yield Use("read the evidence", {"HTTP": lambda: scene.http.get(f"evidence?runId={run['runId']}&n=1")},
              lambda reply: reply.count("Parcel ") == rows, most=2 * TENFOLD)
    yield scene.screen("open a table", "c/rows", ".tally", tally)
    opened, last = f'await see(".tally", "{tally}");', f"Parcel {rows}"
    yield scene.on_screen("sort it, up and down", "c/rows", opened,
                          f'await click("name"); await see("[aria-sort]", "name"); await click("name"); return see("tbody", "{last}");', last)
    yield scene.on_screen("filter it", "c/rows", opened, f"""const box = document.querySelector(".table input");
        box.value = "{last}"; box.dispatchEvent(new Event("input")); return see("tbody", "{last}");""", last)
    yield scene.on_screen("read the evidence", "c/rows", opened, f'await click("/parcels"); return see("dialog .tally", "{tally}");', tally)


def calls(scene: Scene, count: int) -> Iterator[Use]:
    scene.site.env["PARLEY_MAX_REQUESTS"] = "20000"
    scene.connect(count, "--access", "ask")
    program = depot.GROUP.replace('await api.depot("GET /parcels")',
                                  f'await Promise.all(Array.from({{length: {count}}}, (_, i) => api.depot("GET /parcels/{{id}}", {{id: i + 1}})))')
    yield Use("read a record in each", {
        "CLI": lambda: scene.cli("run", "-", stdin=program), "library": lambda: scene.library(do={"program": program}),
        "HTTP": lambda: scene.http.post("execute", program=program), "MCP": lambda: scene.mcp.call("run", {"program": program}),
    }, depot.grouped(count))
    removal = program.replace("return", 'await api.depot("DELETE /parcels/{id}", {id: 1});\nreturn')
    yield Use("then plan a write", {"HTTP": lambda: scene.http.post("execute", program=removal)}, "1 to delete")
    scene.post("execute", program=program, conversationId="calls")
    yield scene.screen("open the answer", "c/calls", ".answer", depot.grouped(count))
    yield scene.on_screen("show more citations", "c/calls", 'await see(".citations", "Show ");', 'await click("Show "); return see(".citations li:nth-child(50)", "50");', "/parcels")


CASES = [Case(5_000, "rows in a result", rows_out), Case(300, "calls in a run", calls)]
