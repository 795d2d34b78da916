"""A made-up parcel service of any size, and a scripted model, served on loopback."""
import functools
import itertools
import json
import queue
import random
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

PAGE = 100
CITIES = "Accra Bergen Cusco Dhaka Erfurt Fukuoka Graz Hobart Izmir Jaipur Kraków Lyon".split()
KINDS = "cold bulk night return express rural coastal bonded fragile postal spare leased local foreign sealed damaged urgent idle heavy shared".split()
THINGS = "van driver route crate pallet dock shift tariff permit locker scanner invoice claim label ramp trailer berth manifest gate shelf".split()

GROUP = """const rows = await api.depot("GET /parcels");
const grams = {};
for (const row of rows) grams[row.city] = (grams[row.city] ?? 0) + row.grams;
const [city, most] = Object.entries(grams).sort((a, b) => b[1] - a[1])[0];
return {answer: `${city} gets the most: ${most} grams.`, data: grams};"""
EVERYTHING = 'return {data: await api.depot("GET /parcels")};'


def fenced(program: str) -> str:
    """A program as a model gives it."""
    return f"```js\n{program}\n```"


@functools.cache
def parcel(number: int) -> str:
    draw = random.Random(number)
    return json.dumps({
        "id": number + 1, "name": f"Parcel {number + 1}", "city": draw.choice(CITIES), "grams": draw.randrange(50, 30_000),
        "price": draw.randrange(100, 9999) / 100, "insured": draw.random() < 0.2, "sent_at": f"2026-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}T09:30:00Z",
        "sender": {"id": draw.randrange(900), "tier": draw.choice(KINDS)}, "tags": draw.sample(KINDS, 2), "note": None,
    }, ensure_ascii=False, separators=(",", ":"))


@functools.cache
def grouped(rows: int) -> str:
    """The answer that GROUP must give."""
    grams: Counter[str] = Counter()
    for row in map(json.loads, map(parcel, range(rows))):
        grams[row["city"]] += row["grams"]
    return "{} gets the most: {} grams.".format(*grams.most_common(1)[0])


def checked(rows: int) -> str:
    """A line for `parley check`: the parcels, and a true sentence about the last."""
    sentence = "{name} went to {city} and weighs {grams} grams.".format_map(json.loads(parcel(rows - 1)))
    return f'{{"text": "{sentence}", "data": [{",".join(map(parcel, range(rows)))}]}}\n'


def resources(count: int) -> list[tuple[str, str]]:
    """Paths, each with the name of what it holds."""
    names = (("-".join(words), " ".join(words)) for words in itertools.product(KINDS, KINDS, KINDS, THINGS))
    return [(f"/{path}s", name) for path, name in itertools.islice(names, count)]


def description(operations: int, server: str) -> dict[str, Any]:
    """An OpenAPI description of about so many operations. Only those on /parcels are served."""
    def gives(summary: str, schema: object, *parameters: object) -> dict[str, object]:
        return {"summary": summary, "parameters": parameters, "responses": {"200": {"description": "OK", "content": {"application/json": {"schema": schema}}}}}

    paging = [{"name": "page", "in": "query", "schema": {"type": "integer", "default": 1}},
              {"name": "per_page", "in": "query", "schema": {"type": "integer", "default": 30, "maximum": PAGE}}]
    by_id = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
    types = {int: "integer", str: "string", float: "number", bool: "boolean", dict: "object", list: "array", type(None): "string"}
    fields = {key: {"type": types[type(value)]} for key, value in json.loads(parcel(0)).items()}
    paths, schemas = {}, {}
    for path, name in [("/parcels", "parcel"), *resources(operations // 4 - 1)]:
        title = name.title().replace(" ", "")
        schemas[title] = {"type": "object", "properties": fields}
        one = {"$ref": f"#/components/schemas/{title}"}
        paths[path] = {"get": gives(f"List {name}s", {"type": "array", "items": one}, *paging),
                       "post": gives(f"Add a {name}", one) | {"requestBody": {"content": {"application/json": {"schema": one}}}}}
        paths[path + "/{id}"] = {"get": gives(f"Get a {name}", one, by_id), "delete": gives(f"Remove a {name}", one, by_id)}
    return {"openapi": "3.0.3", "info": {"title": "Depot", "version": "1"}, "servers": [{"url": server}], "paths": paths, "components": {"schemas": schemas}}


def manual(operations: int, server: str) -> str:
    """The like of description, as prose in Markdown."""
    sections = [f"## List {name}s\n\nGives every {name}, newest first.\n\n```\nGET {path}\n```\n\n"
                f"| Parameter | Type | Description |\n| --- | --- | --- |\n| page | integer | The page to give |\n" for path, name in resources(operations)]
    return "\n".join([f"# Depot API\n\nThe base URL is {server}\n", *sections])


class Depot(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        # What the model says to every prompt.
        self.reply = fenced(GROUP)
        # What it says before that, one to a prompt.
        self.first_replies: list[str] = []
        # What /openapi.json gives.
        self.published = ""
        self.prompts = 0
        self.deleted: list[int] = []
        self.alerts: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A caller may hang up on a reply that it no longer needs."""
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)

    def say(self, *replies: str) -> None:
        self.first_replies = list(replies)

    def api(self, rows: int, delay_ms: int = 0, total: bool = True) -> str:
        """The base URL of a service that has so many parcels."""
        grouped(rows)  # makes the rows before anything is timed
        return f"{self.url}/{rows}/{delay_ms}/{int(total)}"


class Handler(BaseHTTPRequestHandler):
    server: Depot
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path == "/openapi.json":
            return self.give(self.server.published, {})
        if not url.path[1:2].isdigit():
            return self.give("{}", {}, 404)
        rows, delay_ms, total = map(int, url.path.split("/")[1:4])
        time.sleep(delay_ms / 1000)
        if (last := url.path.split("/")[-1]).isdigit():
            return self.give(parcel(int(last) - 1), {})
        query = {name: int(values[0]) for name, values in parse_qs(url.query).items()}
        size = min(query.get("per_page", 30), PAGE)
        start = (query.get("page", 1) - 1) * size
        page = "[" + ",".join(map(parcel, range(start, min(start + size, rows)))) + "]"
        self.give(page, {"X-Total-Count": str(rows)} if total else {})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/alerts":
            self.server.alerts.put(body["text"])
        if not self.path.endswith("/chat/completions"):
            return self.give(parcel(0), {})
        self.server.prompts += 1
        message = {"role": "assistant", "content": self.server.first_replies.pop(0) if self.server.first_replies else self.server.reply}
        choice = {"index": 0, "finish_reason": "stop", "delta" if body.get("stream") else "message": message}
        reply = json.dumps({"id": "1", "choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}})
        if body.get("stream"):
            return self.give(f"data: {reply}\n\ndata: [DONE]\n\n", {"Content-Type": "text/event-stream"})
        self.give(reply, {})

    def do_DELETE(self) -> None:
        """Note the parcel, which stays, so that the same batch can be timed again."""
        self.server.deleted.append(number := int(self.path.split("/")[-1]))
        self.give(parcel(number - 1), {})

    def give(self, text: str, headers: dict[str, str], status: int = 200) -> None:
        body = text.encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
