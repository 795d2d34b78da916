"""A batch of writes: its plan, its approval and its audit."""
import json
from collections.abc import Iterator

from bench.speed.processes import at_terminal
from bench.speed.scene import SAME, Case, Scene, Use

REMOVE = """const rows = await api.depot("GET /parcels");
for (const {id} of rows) await api.depot("DELETE /parcels/{id}", {id});
return {answer: `Removed ${rows.length} parcels.`, data: rows.length};"""


def batch(scene: Scene, count: int) -> Iterator[Use]:
    scene.site.env["PARLEY_MAX_REQUESTS"] = "20000"
    scene.connect(count, "--access", "ask")
    file, deleted, done = scene.rig.file(REMOVE, ".js"), scene.depot.deleted, f"Removed {count} parcels."

    def each_sent_once(reply: str) -> bool:
        return done in reply and sorted(deleted) == list(range(1, count + 1))

    def approve_over_http() -> str:
        waiting = json.loads(scene.http.post("execute", program=REMOVE))
        return scene.http.post("resume", threadId=waiting["threadId"], approvalId=waiting["approvalId"], decision="approve")

    yield Use("see the plan", {
        "CLI": lambda: scene.cli("run", "--dry-run", file), "library": lambda: scene.library(do={"program": REMOVE, "dryRun": True}),
        "HTTP": lambda: scene.http.post("execute", program=REMOVE),
    }, lambda reply: f"{count} to delete" in reply and not deleted, deleted.clear)
    yield Use("plan, approve and send", {
        "CLI": lambda: at_terminal(scene.site, "run", file, prompt=f"Send {count} requests?", typed="y"), "library": lambda: scene.library(do={"program": REMOVE}),
        "HTTP": approve_over_http, "MCP": lambda: scene.mcp.call("run", {"program": REMOVE}),
    }, each_sent_once, deleted.clear)
    yield Use("read the audit log's first page", {"HTTP": lambda: scene.http.get("audit")}, lambda reply: len(json.loads(reply)["entries"]) == 100, most=SAME)
    yield scene.screen("read the audit log's first page", "audit", "main", "DELETE", most=SAME)

    scene.post("execute", program=REMOVE, conversationId="batch")
    yield scene.screen("see the plan", "c/batch", ".approval", f"{count} to delete")
    yield scene.on_screen("show each write", "c/batch", 'await see(".approval", "Show each");', 'await click("Show each"); return see(".changes", "Parcel 20");', "Parcel 20")
    yield scene.on_screen("leave one out", "c/batch", 'await click("Show each"); await see(".changes", "Parcel 20");',
                          'document.querySelector(".changes input").click(); return see("button", "Approve ");', f"Approve {count - 1} of {count}")
    yield scene.on_screen("show the exact requests", "c/batch", 'await see(".approval", "The exact");',
                          'await click("The exact"); return see(".approval", "/parcels/20");', "DELETE")


CASES = [Case(50, "writes in a batch", batch)]
