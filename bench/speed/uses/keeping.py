"""Saved questions: running them, their history, their files and their watches."""
import json
from collections.abc import Callable, Iterator

from bench.speed import depot
from bench.speed.scene import SAME, Case, Scene, Use
from bench.speed.uses.asking import ROWS, new_questions


def runs_of(scene: Scene, name: str) -> dict[str, Callable[[], str]]:
    return {"CLI": lambda: scene.cli("saved", "run", name, "--json"), "library": lambda: scene.library(do={"saved": {"name": name}}),
            "HTTP": lambda: scene.http.get(f"saved/{name}"), "MCP": lambda: scene.mcp.call("saved", {"name": name})}


def saving(scene: Scene, name: str) -> dict[str, Callable[[], str]]:
    return {"CLI": lambda: scene.cli("saved", "add", name, "--program", "-", "--replace", "--json", stdin=depot.GROUP),
            "library": lambda: scene.library(save={"name": name, "program": depot.GROUP, "replace": True}),
            "HTTP": lambda: scene.http.post("questions", name=name, program=depot.GROUP, replace=True)}


def long_question(scene: Scene, rows: int) -> Iterator[Use]:
    scene.connect(rows)
    yield Use("save a question", saving(scene, "weights"), '"name":"weights"')
    yield Use("run it", runs_of(scene, "weights"), depot.grouped(rows))
    scene.post("questions", name="all", program=depot.EVERYTHING)
    yield Use("run one that gives every row", runs_of(scene, "all"), f'"rows":{rows}')

    def watch() -> str:
        scene.post("watches", name="all", every="1d", when="any", webhook=f"{scene.depot.url}/alerts")
        return scene.depot.alerts.get(timeout=60)

    yield Use("watch it, until the alert comes", {"HTTP": watch}, "Parcel 1", lambda: scene.http.post("watches/remove", name="all"))


def history(scene: Scene, runs: int) -> Iterator[Use]:
    scene.connect(ROWS)
    answer = depot.grouped(ROWS)
    scene.post("questions", name="weights", program=depot.GROUP)
    for _ in range(runs):
        scene.http.get("saved/weights")
    yield Use("read the history", {"CLI": lambda: scene.cli("saved", "history", "weights"), "HTTP": lambda: scene.http.get("saved-history?name=weights")},
              lambda reply: reply.count(answer) >= runs)
    yield scene.screen("read the history", "saved/weights", "main", answer)
    yield Use("run it once more", runs_of(scene, "weights"), answer, most=SAME)


def many(scene: Scene, count: int) -> Iterator[Use]:
    scene.connect(ROWS)
    answer, names = depot.grouped(ROWS), [f"report{n}" for n in range(count)]
    for name, (_, thing) in zip(names, depot.resources(count)):
        scene.post("questions", name=name, question=f"which city has the most {thing}s?", program=depot.GROUP)
        scene.http.get(f"saved/{name}")
        scene.post("watches", name=name, cron="0 0 29 2 *", webhook=f"{scene.depot.url}/alerts")
    last, folder = names[-1], scene.rig.folder / f"setup{count}"
    yield Use("list them", {
        "CLI": lambda: scene.cli("saved", "list"), "library": lambda: scene.library(list="saved"), "HTTP": lambda: scene.http.get("questions"),
    }, lambda reply: reply.count("which city") == count)
    yield Use("list them", {"MCP": lambda: scene.mcp.call("saved", {})}, "report0")
    yield scene.screen("list them", "saved", ".board", answer)
    yield Use("run one", runs_of(scene, last), answer, most=SAME)
    yield Use("replace one", saving(scene, last), f'"name":"{last}"', most=SAME)
    yield Use("read one's history", {"CLI": lambda: scene.cli("saved", "history", last), "HTTP": lambda: scene.http.get(f"saved-history?name={last}")}, answer, most=SAME)
    yield Use("ask a new question", new_questions(scene), answer)
    yield Use("list their watches", {"CLI": lambda: scene.cli("saved", "watches"), "HTTP": lambda: scene.http.get("watches")}, lambda reply: reply.count("0 0 29 2") == count)
    yield Use("set one watch", {
        "CLI": lambda: scene.cli("saved", "watch", last, "--cron", "0 1 29 2 *", "--webhook", f"{scene.depot.url}/alerts", "--json"),
        "HTTP": lambda: scene.http.post("watches", name=last, cron="0 1 29 2 *", webhook=f"{scene.depot.url}/alerts"),
    }, "0 1 29 2", most=SAME)
    yield Use("rotate the key of their webhooks", {"CLI": lambda: scene.cli("key", "rotate")}, f"{count + 1}")
    yield Use("export", {"CLI": lambda: scene.cli("export", folder)}, lambda _: len(list(folder.glob("saved/*.js"))) == count)

    def new_home() -> None:
        scene.site.env.update(scene.rig.home(model=True))

    yield Use("apply on a new machine", {"CLI": lambda: scene.cli("apply", folder, "--yes")},
              lambda _: len(list(map(json.loads, scene.cli("saved", "list", "--json").splitlines()))) == count, new_home)


CASES = [Case(2_000, "rows behind a saved question", long_question), Case(20, "runs in a history", history), Case(100, "saved questions", many)]
