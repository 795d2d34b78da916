"""Time each feature through each way in, on a small input and a large one.

    python -m bench.speed.features PARLEY LIBRARY

Times are milliseconds on the clock, as the caller waits, after one use that is not timed. The CLI's include starting
the process. A dash marks a feature that a way in does not have. Every reply is checked.
"""
import statistics
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from bench.speed import depot, measure
from bench.speed.processes import Site
from bench.speed.rig import Rig, arguments, rigged
from bench.speed.ways import WAYS

# Operations, rows, and how many times as often as usual each feature is used.
SIZES = {"small": (40, 80, 15), "large": (12_000, 100_000, 1)}
QUESTION = "which city gets the most weight of parcels?"
GROUP = depot.fenced(depot.GROUP)
DRAFT = """```python
import requests

print(requests.get("SERVER/parcels", params={"per_page": 5}, timeout=30).json())
```"""


class Job(NamedTuple):
    name: str
    feature: str
    # The input for each use, by its number.
    given: Callable[[int], str]
    expect: str
    # What the model says, if one is set up.
    reply: str = ""


def jobs(rows: int) -> list[Job]:
    answer, line = depot.grouped(rows), depot.checked(rows)
    return [
        Job("ops", "ops", lambda _: "", "GET /parcels"),
        Job("find", "find", lambda _: "remove a parcel", "DELETE /parcels/{id}"),
        Job("call", "call", lambda _: "GET /parcels", f'"Parcel {rows}"'),
        Job("run", "run", lambda _: depot.GROUP, answer),
        Job("ask, direct", "ask", lambda _: "list the parcels", f"({rows}): Parcel 1"),
        # A question with other words has no recipe.
        Job("ask, model", "ask", lambda n: f"{QUESTION} Say it for report {n}.", answer, GROUP),
        Job("ask, recipe", "ask", lambda _: QUESTION, answer, GROUP),
        Job("check", "check", lambda _: line, '"grounded":true'),
        Job("draft", "draft", lambda _: "print five parcels", "/parcels", DRAFT),
    ]


def timed(rig: Rig, job: Job, use: Callable[[str], str], repeat: int) -> float:
    times = []
    for n in range(repeat + 1):
        given, prompts = job.given(next(rig.serial)), rig.depot.prompts
        began = time.perf_counter()
        reply = use(given)
        times.append(time.perf_counter() - began)
        if job.expect not in reply:
            sys.exit(f"{job.name}: the reply lacks {job.expect!r}: {reply[:1000]}")
        if n > 0 and (rig.depot.prompts > prompts) != (job.reply != "" and job.name != "ask, recipe"):
            sys.exit(f"{job.name}: the model was called {rig.depot.prompts - prompts} times")
    return statistics.median(times[1:])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("library", type=measure.program, help="bench/speed/library, built")
    parser.set_defaults(repeat=1)
    options = parser.parse_args()
    with rigged(options) as rig:
        for size, (operations, rows, often) in SIZES.items():
            if options.only not in size:
                continue
            spec, work = rig.spec(operations, rig.depot.api(rows)), jobs(rows)
            print(f"{size}: {operations:,} operations, {rows:,} rows\n{'':8}", *(f"{job.name:>11}" for job in work))
            for name, way in WAYS.items():
                cells = {}
                for model in (False, True):
                    site = Site(options.parley, options.library, rig.home(model), spec)
                    rig.run(["api", "add", "depot", spec], site.env)
                    with way(site) as features:
                        for job in work:
                            if bool(job.reply) == model and job.feature in features:
                                rig.depot.reply = job.reply.replace("SERVER", rig.depot.api(rows))
                                cells[job.name] = f"{1000 * timed(rig, job, features[job.feature], often * options.repeat):.1f}"
                print(f"{name:8}", *(f"{cells.get(job.name, '-'):>11}" for job in work), flush=True)


if __name__ == "__main__":
    main()
