"""Check that ten times the rows, operations, sources or history cost at most 12 times the time and memory.

    python -m bench.speed.scale PARLEY

Each figure is of a whole command. The exit status is 1 if a target is missed.
"""
import json
import subprocess
from collections.abc import Callable, Sequence

from bench.speed import depot
from bench.speed.measure import Cost, median
from bench.speed.rig import Env, Rig, arguments, rigged

QUESTION = "which city gets the most weight of parcels?"
ROWS = 100
BY_DATE = 'return {data: (await api.depot("GET /parcels")).sort((a, b) => new Date(b.sent_at) - new Date(a.sent_at))[0].sent_at};'

# A Case sets things up for a size, and returns the command to time.
Timed = Callable[[], Cost]
Case = Callable[[Rig, int], Timed]


def program(rig: Rig, code: str, url: str, expect: str) -> Timed:
    args = ["run", "--json", "--api", f"depot={rig.spec(4, url)}", "--access", "write", rig.file(code, ".js")]
    return lambda: rig.run(args, rig.home(), expect)


def calls(rig: Rig, count: int) -> Timed:
    code = f'let n = 0;\nfor (let id = 1; id <= {count}; id++) n = (await api.depot("GET /parcels/{{id}}", {{id}})).id;\nreturn {{data: n}};'
    return program(rig, code, rig.depot.api(1), f'"data":{count}')


def writes(rig: Rig, count: int) -> Timed:
    """Each write depends on the one before, so that none can be rehearsed with another."""
    code = f'let grams = 0;\nfor (let n = 0; n < {count}; n++) grams = (await api.depot("POST /parcels", {{body: {{grams}}}})).id;\nreturn {{data: grams}};'
    return program(rig, code, rig.depot.api(1), '"data":1')


def first_load(rig: Rig, text: str, suffix: str) -> Timed:
    args = ["find", "--api", rig.file(text, suffix), "which cold vans are there?"]
    return lambda: rig.run(args, rig.home(), "vans")


def asking(rig: Rig, env: Env, args: Sequence[object], planner: str) -> Timed:
    def ask() -> Cost:
        return rig.run(["ask", "--json", *args], env, f'"planner":"{planner}"')

    ask()
    return ask


def with_source(rig: Rig, operations: int, model: bool) -> Env:
    env = rig.home(model)
    rig.run(["api", "add", "depot", rig.spec(operations, rig.depot.api(ROWS))], env)
    return env


def sources(rig: Rig, count: int) -> Timed:
    env = with_source(rig, 100, model=True)
    for n in range(1, count):
        rig.run(["api", "add", f"branch{n}", rig.spec(100, rig.depot.api(n))], env)
    return asking(rig, env, ["--fresh", QUESTION], "model")


def recipes(rig: Rig, count: int, fresh: bool) -> Timed:
    env = with_source(rig, 100, model=True)
    rig.run(["ask", QUESTION], env)
    kept = json.loads(subprocess.check_output([rig.parley, "recipe", "export"], env=env))
    others = (kept | {"question": f"which city has the most {name}s?"} for _, name in depot.resources(count - 1))
    rig.run(["recipe", "import", "-"], env, stdin="\n".join(map(json.dumps, others)))
    return asking(rig, env, ["--fresh"] * fresh + [QUESTION], "model" if fresh else "recipe")


def turns(rig: Rig, count: int) -> Timed:
    ask = asking(rig, with_source(rig, 100, model=True), ["--fresh", "--conversation", "long", QUESTION], "model")
    for _ in range(count - 1):
        ask()
    return ask


def checking(rig: Rig, rows: int) -> Timed:
    line = depot.checked(rows)
    return lambda: rig.run(["check", "--json"], rig.home(), '"grounded":true', line)


CASES: dict[str, tuple[int, Case]] = {
    "rows, grouped": (10_000, lambda rig, n: program(rig, depot.GROUP, rig.depot.api(n), depot.grouped(n))),
    "rows, with no total given": (10_000, lambda rig, n: program(rig, depot.GROUP, rig.depot.api(n, total=False), depot.grouped(n))),
    "rows, all returned": (10_000, lambda rig, n: program(rig, depot.EVERYTHING, rig.depot.api(n), f'"Parcel {n}"')),
    "rows, sorted by date": (10_000, lambda rig, n: program(rig, BY_DATE, rig.depot.api(n), '"data":"2026-12-28')),
    "rows, checked": (10_000, checking),
    "calls": (90, calls),
    "writes": (90, writes),
    "operations, first load": (10_000, lambda rig, n: first_load(rig, json.dumps(depot.description(n, rig.depot.url)), ".json")),
    "operations, in prose": (1_500, lambda rig, n: first_load(rig, depot.manual(n, rig.depot.url), ".md")),
    "operations, direct planner": (10_000, lambda rig, n: asking(rig, with_source(rig, n, model=False), ["how many parcels are there?"], "direct")),
    "operations, model planner": (10_000, lambda rig, n: asking(rig, with_source(rig, n, model=True), ["--fresh", QUESTION], "model")),
    "sources": (10, sources),
    "recipes, one matches": (1_000, lambda rig, n: recipes(rig, n, fresh=False)),
    "recipes, planned anew": (1_000, lambda rig, n: recipes(rig, n, fresh=True)),
    "turns of a conversation": (10, turns),
}


def main() -> None:
    options = arguments(__doc__).parse_args()
    with rigged(options) as rig:
        for name, (size, case) in CASES.items():
            if options.only in name:
                usual, tenfold = (median(timed() for _ in range(options.repeat)) for timed in (case(rig, size), case(rig, 10 * size)))
                print(f"{name}: {size:,} take {usual}; {10 * size:,} take {tenfold}; time {rig.targets.at_most(tenfold.seconds / usual.seconds, 12)},",
                      f"memory {rig.targets.at_most(tenfold.megabytes / usual.megabytes, 12)}", flush=True)


if __name__ == "__main__":
    main()
