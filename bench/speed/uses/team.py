"""A server with many people: their lists, their tokens and their permissions."""
import json
from collections.abc import Iterator

from bench.speed import depot
from bench.speed.scene import SAME, Case, Scene, Use
from bench.speed.uses.asking import QUESTION, ROWS


def people(scene: Scene, count: int) -> Iterator[Use]:
    scene.connect(ROWS)
    scene.token = json.loads(scene.set_up("token", "create", "boss", "--scope", "admin", "--json"))["token"]
    names, answer = [f"member{n}" for n in range(count)], depot.grouped(ROWS)
    for name in names:
        member = scene.http._replace(token=scene.post("tokens", name=name)["token"])
        member.post("invoke", input=QUESTION)

    def names_all(reply: str) -> bool:
        return reply.count("member") >= count and names[-1] in reply

    for name, route, words in (("people", "people", "people list"), ("tokens", "tokens", "token list"), ("spending", "spending", "people spending")):
        yield Use(f"list the {name}", {"CLI": lambda: scene.cli(*words.split()), "HTTP": lambda: scene.http.get(route)}, names_all)
    yield scene.screen("list the people", "people", "main", "member0")
    yield scene.screen("list the tokens", "tokens", "main", "member0")
    yield scene.screen("read the audit log's first page", "audit", "main .list", names[-1])
    yield Use("let a new person in", {
        "CLI": lambda: scene.cli("token", "create", f"guest{next(scene.rig.serial)}", "--json"),
        "HTTP": lambda: scene.http.post("tokens", name=f"guest{next(scene.rig.serial)}"),
    }, '"token":', most=SAME)
    yield Use("change one person", {
        "CLI": lambda: scene.cli("people", "set", names[0], "--group", "sales", "--json"),
        "HTTP": lambda: scene.http.post("people/update", person=names[0], groups=["sales"]),
    }, "sales", most=SAME)
    allowed = names[-count // 5:]
    yield Use("keep a source to a fifth of them", {
        "CLI": lambda: scene.cli("api", "set", "depot", *(f"--allow={name}" for name in allowed), "--json"),
        "HTTP": lambda: scene.http.post("sources/update", name="depot", allow=[{"person": name} for name in allowed]),
    }, names[-1], lambda: scene.post("sources/update", name="depot", allow=[]))
    yield Use("ask as one of those", {"HTTP": lambda: member.post("invoke", input=QUESTION)}, answer, most=SAME)
    yield scene.screen("open that source", "apis/depot", "main", names[-1])


CASES = [Case(100, "people", people)]
