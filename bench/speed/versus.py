"""Time Parley beside other ways to do the same work, whole process against whole process.

    python -m bench.speed.versus PARLEY PYTHON SPEC

The exit status is 1 if a target is missed. bench/routing/speed.py has `parley find` beside json.load.
"""
import json
import os
import sys
from pathlib import Path

from bench.speed import depot, measure
from bench.speed.measure import HERE, Cost, median
from bench.speed.rig import Env, Rig, arguments, rigged

PEERS = HERE.resolve() / "peers.py"


def ready(rig: Rig, python: str, embedding_python: str | None, peer_model: str | None, spec: Path, repeat: int) -> None:
    """Each side starts, loads the description for the first time, and is then able to rank its operations."""
    def compare(name: str, ours: Cost, theirs: Cost) -> None:
        print(f"  {name}: {theirs}; Parley {ours}; times sooner {theirs.seconds / ours.seconds:.2f},",
              f"share of memory {ours.megabytes / theirs.megabytes:.2f}", flush=True)

    def peer(interpreter: str, name: str, env: Env) -> Cost:
        return measure.run([interpreter, PEERS, name, spec], env, wall=rig.wall, expect="tools")

    def embedding() -> Env:
        hub = {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_")) or name.upper().endswith(("_PROXY", "_CA_BUNDLE"))}
        return {"HF_HOME": str(rig.folder / "hub")} | hub | {name: value for name, value in rig.home(model=True).items() if name != "EMBEDDING_MODEL"}

    question = "how many common licenses are there?"
    find = ["find", "--api", spec, question]
    print(f"Ready to answer on {spec.name}, first run. To start and do nothing, Parley takes {rig.run(['--version'], rig.home())}.")
    lexical = median(rig.run(find, rig.home(), "/licenses") for _ in range(repeat))
    for title, name in {"codi-api-agent, lexical": "codi", "FastMCP": "fastmcp"}.items():
        compare(title, lexical, median(peer(python, name, rig.home(model=True)) for _ in range(repeat)))
    if embedding_python:
        # A small description has each side download its model.
        small = rig.spec(120, rig.depot.url)
        rig.run(["find", "--api", small, question], embedding())
        theirs = embedding() | ({"EMBEDDING_MODEL": peer_model} if peer_model else {})
        measure.run([embedding_python, PEERS, "hybrid", small], theirs, wall=rig.wall)
        compare("codi-api-agent, both with embeddings", rig.run(find, embedding(), "/licenses"), peer(embedding_python, "hybrid", theirs))
    rig.depot.reply = '```js\nconst rows = await api.github("GET /licenses");\nreturn {answer: `${rows.length} licenses.`, data: rows.length};\n```'
    ask = ["ask", "--api", f"github={spec}", "--server", rig.depot.api(13), question]
    print("  Parley, lexical, all the way to an answer by a scripted model:", median(rig.run(ask, rig.home(model=True), "13 licenses") for _ in range(repeat)))


def beside_script(rig: Rig, url: str, program: str, script: str, answer: str, wall: bool, repeat: int) -> tuple[Cost, Cost]:
    ours = [rig.parley, "run", "--api", f"depot={rig.spec(4, url)}", rig.file(program, ".js")]
    runs = [[measure.run(command, rig.home(), wall=wall, expect=answer) for command in (ours, [sys.executable, PEERS, script, url])] for _ in range(repeat)]
    return median(run[0] for run in runs), median(run[1] for run in runs)


def pages(rig: Rig, repeat: int) -> None:
    """The count is of rows that the server cannot filter, so every page must be read."""
    rows = 50 * depot.PAGE
    program = 'const n = (await api.depot("GET /parcels")).filter(p => p.insured).length;\nreturn {answer: `${n} are insured.`, data: n};'
    answer = f"{sum(json.loads(depot.parcel(n))['insured'] for n in range(rows))} are insured."
    ours, theirs = beside_script(rig, rig.depot.api(rows, delay_ms=100), program, "count", answer, True, repeat)
    print(f"Counting over 50 pages of 100 ms: Parley {ours}; in turn {theirs}; times faster {rig.targets.at_least(theirs.seconds / ours.seconds, 4)}", flush=True)


def grouping(rig: Rig, repeat: int) -> None:
    rows = 100_000
    ours, theirs = beside_script(rig, rig.depot.api(rows), depot.GROUP, "group", depot.grouped(rows), rig.wall, repeat)
    print(f"Grouping {rows:,} rows: Parley {ours}; Python {theirs}; share of its time {rig.targets.at_most(ours.seconds / theirs.seconds, 1)}", flush=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("python", type=measure.program, help="a Python that has codi-api-agent and fastmcp")
    parser.add_argument("spec", type=Path, help="generated/api.github.com.json of the npm package @octokit/openapi")
    parser.add_argument("--embedding-python", type=measure.program, help="a Python that has codi-api-agent[embeddings]")
    parser.add_argument("--peer-model", help="an embedding model in place of that peer's default")
    options = parser.parse_args()
    with rigged(options) as rig:
        if options.only in "ready":
            ready(rig, options.python, options.embedding_python, options.peer_model, options.spec.resolve(), options.repeat)
        if options.only in "pages":
            pages(rig, options.repeat)
        if options.only in "grouping":
            grouping(rig, options.repeat)


if __name__ == "__main__":
    main()
