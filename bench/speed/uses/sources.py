"""Adding a source, and having many."""
import json
from collections.abc import Iterator

from bench.speed import depot
from bench.speed.scene import SAME, Case, Scene, Use

ROWS = 80


def adding(scene: Scene, operations: int) -> Iterator[Use]:
    description, url = depot.description(operations, scene.depot.api(ROWS)), scene.depot.url

    def publish() -> None:
        """A description that has changed is not in the cache."""
        scene.cli("api", "remove", "depot")
        description["info"]["version"] = str(next(scene.rig.serial))
        scene.depot.published = json.dumps(description)

    yield Use("add a source by its address", {
        "CLI": lambda: scene.cli("api", "add", "depot", url, "--json"),
        "library": lambda: scene.library(add={"name": "depot", "location": url}),
        "HTTP": lambda: scene.http.post("sources", name="depot", url=url, allowPrivate=True),
    }, f":{operations}", publish)
    yield Use("search it", {
        "library": lambda: scene.library(find="remove a parcel"), "HTTP": lambda: scene.http.get("ops?q=remove+a+parcel"),
        "MCP": lambda: scene.mcp.call("find", {"question": "remove a parcel"}),
    }, "DELETE /parcels/{id}", most=SAME)
    yield scene.screen("list the operations", "operations", "main", "/parcels", most=SAME)


def many(scene: Scene, count: int) -> Iterator[Use]:
    scene.connect(ROWS)
    for n in range(1, count):
        content = json.dumps(depot.description(40, scene.depot.api(n)))
        scene.post("sources", name=f"branch{n}", content=content, allowPrivate=True, credential={"token": f"the token of branch {n}"})
        for kind in depot.KINDS[:5]:
            scene.post("facts", source=f"branch{n}", text=f"A {kind} parcel of branch {n} is weighed in grams.")
    last, fact = f"branch{count - 1}", f"branch {count - 1} is weighed"
    yield Use("list the sources", {"CLI": lambda: scene.cli("api", "list"), "HTTP": lambda: scene.http.get("sources")}, last)
    yield scene.screen("list the sources", "apis", "main", last)
    # Sources are stored as one set, since each may be linked to any other.
    yield Use("change one source", {
        "CLI": lambda: scene.cli("api", "set", last, "--access", "ask", "--json"),
        "HTTP": lambda: scene.http.post("sources/update", name=last, access="ask"),
    }, '"access":"ask"', lambda: scene.post("sources/update", name=last, access="read"))
    yield Use("list facts, five to a source", {
        "CLI": lambda: scene.cli("fact", "list"), "library": lambda: scene.library(list="facts"), "HTTP": lambda: scene.http.get("facts"),
    }, fact)
    yield scene.screen("list facts, five to a source", "notes", "main", "is weighed")
    question = "which city gets the most weight of parcels?"
    yield Use("ask, with those facts", {
        "CLI": lambda: scene.cli("ask", "--fresh", question),
        "library": lambda: scene.library(do={"question": question, "fresh": True}),
        "HTTP": lambda: scene.http.post("invoke", input=question, options={"fresh": True}),
    }, depot.grouped(ROWS))


CASES = [Case(1_200, "operations in a source", adding), Case(10, "sources", many)]
