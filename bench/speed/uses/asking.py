"""Questions: looks, repairs, prose, attachments, conversations and recipes."""
import base64
import json
from collections.abc import Callable, Iterator

from bench.speed import depot
from bench.speed.scene import SAME, Case, Scene, Use

QUESTION = "which city gets the most weight of parcels?"
ROWS = 80
LOOK = 'return {look: await api.depot("GET /parcels")};'
FAULTY = depot.GROUP.replace("row.grams", "row.weight.grams")
HEAVIEST = 'return {data: (await api.depot("GET /parcels")).sort((a, b) => b.grams - a.grams || a.id - b.id).slice(0, 3)};'


def new_questions(scene: Scene) -> dict[str, Callable[[], str]]:
    """Each asks in other words, which have no recipe."""
    def question() -> str:
        return f"{QUESTION} Say it for report {next(scene.rig.serial)}."

    return {"CLI": lambda: scene.cli("ask", question()), "library": lambda: scene.library(do={"question": question()}),
            "HTTP": lambda: scene.http.post("invoke", input=question()), "MCP": lambda: scene.mcp.call("ask", {"question": question()})}


def planning(scene: Scene, rows: int) -> Iterator[Use]:
    scene.connect(rows)

    def scripted(name: str, answer: str, *replies: str) -> Use:
        return Use(name, new_questions(scene), lambda reply: answer in reply and not scene.depot.first_replies, lambda: scene.depot.say(*replies))

    yield scripted("ask, with profiles and checks", depot.grouped(rows), depot.fenced(depot.GROUP))
    yield scripted("ask, with a look", depot.grouped(rows), depot.fenced(LOOK), depot.fenced(depot.GROUP))
    yield scripted("ask, with a repair", depot.grouped(rows), depot.fenced(FAULTY), depot.fenced(depot.GROUP))
    heaviest = max(map(json.loads, map(depot.parcel, range(rows))), key=lambda row: row["grams"])
    sentence = "{name} weighs {grams} grams.".format_map(heaviest)
    yield scripted("ask, with checked prose", sentence, depot.fenced(HEAVIEST), f"{sentence} [1]")


def attaching(scene: Scene, rows: int) -> Iterator[Use]:
    scene.connect(ROWS)
    text = "id,name,city,grams\n" + "".join("{id},{name},{city},{grams}\n".format_map(json.loads(depot.parcel(n))) for n in range(rows))
    file, data = scene.rig.file(text, ".csv"), base64.b64encode(text.encode()).decode()
    program = depot.GROUP.replace('await api.depot("GET /parcels")', f'tables["{file.name}"]')
    yield Use("ask about a CSV file", {
        "CLI": lambda: scene.cli("ask", "--attach", file, QUESTION),
        "library": lambda: scene.library(do={"question": QUESTION, "files": {file.name: text}}),
        "HTTP": lambda: scene.http.post("invoke", input=QUESTION, attachments=[{"name": file.name, "data": data}]),
    }, depot.grouped(rows), lambda: scene.depot.say(depot.fenced(program)))


def conversing(scene: Scene, turns: int) -> Iterator[Use]:
    scene.connect(ROWS)
    answer = depot.grouped(ROWS)
    for n in range(turns):
        result = scene.post("invoke", input=f"{QUESTION} Say it for turn {n}.", conversationId="long")["result"]
        scene.post("invoke", input=QUESTION)
    history = [{"question": QUESTION, "program": result["program"], "data": result["data"]}] * turns
    yield Use("export the conversation", {"HTTP": lambda: scene.http.get("export?conversationId=long&format=md")}, lambda reply: reply.count(answer) == turns)
    yield Use("list as many conversations", {"HTTP": lambda: scene.http.get("sessions")}, QUESTION)
    yield scene.screen("open the conversation", "c/long", ".turn", f"turn {turns - 1}.")
    yield Use("ask a follow-up", {
        "CLI": lambda: scene.cli("ask", "--conversation", "long", "and now?"),
        "chat": lambda: scene.cli("chat", "--conversation", "long", stdin="and now?\n"),
        "library": lambda: scene.library(do={"question": "and now?", "history": history}),
        "HTTP": lambda: scene.http.post("invoke", input="and now?", conversationId="long"),
    }, answer, most=SAME)


def recipes(scene: Scene, count: int) -> Iterator[Use]:
    scene.connect(ROWS)
    scene.set_up("ask", QUESTION)
    kept = json.loads(scene.set_up("recipe", "export"))
    questions = [f"which city has the most {name}s?" for _, name in depot.resources(count - 1)]
    scene.set_up("recipe", "import", "-", stdin="\n".join(json.dumps(kept | {"question": question}) for question in questions))
    yield Use("list the recipes", {
        "CLI": lambda: scene.cli("recipe", "list"), "library": lambda: scene.library(list="recipes"), "HTTP": lambda: scene.http.get("recipes"),
    }, lambda reply: reply.count("which city") == count)
    yield scene.screen("list the recipes", "recipes", "main", "which city")
    # A question is compared with every recipe.
    yield Use("ask by recipe", {
        "CLI": lambda: scene.cli("ask", "--json", QUESTION), "library": lambda: scene.library(do={"question": QUESTION}),
        "HTTP": lambda: scene.http.post("invoke", input=QUESTION), "MCP": lambda: scene.mcp.call("ask", {"question": QUESTION}),
    }, lambda reply: depot.grouped(ROWS) in reply and '"planner":"recipe"' in reply)
    reason = "weights are in grams"
    yield Use("say that an answer is wrong", {
        "CLI": lambda: scene.cli("ask", "--json", "--wrong", reason, QUESTION),
        "library": lambda: scene.library(do={"question": QUESTION, "wrong": reason}),
        "HTTP": lambda: scene.http.post("invoke", input=QUESTION, options={"wrong": reason}),
    }, lambda reply: depot.grouped(ROWS) in reply and '"planner":"model"' in reply)


CASES = [Case(2_000, "rows behind an answer", planning), Case(5_000, "rows in an attachment", attaching),
         Case(20, "turns of a conversation", conversing), Case(200, "recipes", recipes)]
