"""The ways in to Parley. Each gives the features that it has, as functions from a job's input to the reply's text."""
import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from urllib.parse import quote

from bench.speed.processes import Site, assisting, command, exchange, served, started

Features = dict[str, Callable[[str], str]]
SECRET = "a secret for this benchmark"


@contextlib.contextmanager
def cli(site: Site) -> Iterator[Features]:
    def run(*args: str, stdin: str = "") -> str:
        return command(site, *args, "--json", stdin=stdin)

    yield {"ops": lambda _: run("ops"), "find": lambda words: run("find", words), "call": lambda op: run("call", op),
           "run": lambda code: run("run", "-", stdin=code), "ask": lambda question: run("ask", question),
           "check": lambda line: run("check", stdin=line), "draft": lambda goal: run("draft", goal)}


@contextlib.contextmanager
def library(site: Site) -> Iterator[Features]:
    with started(site, site.library) as process:
        def send(**job: object) -> str:
            return exchange(process, json.dumps(job))

        yield {"ops": lambda _: send(), "find": lambda words: send(find=words), "call": lambda op: send(do={"op": op}),
               "run": lambda code: send(do={"program": code}), "ask": lambda question: send(do={"question": question}),
               "check": lambda line: exchange(process, line), "draft": lambda goal: send(goal=goal)}


@contextlib.contextmanager
def api(site: Site) -> Iterator[Features]:
    with served(site) as server:
        yield {"ops": lambda _: server.get("ops"), "find": lambda words: server.get(f"ops?q={quote(words)}"),
               "call": lambda op: server.post("execute", op=op), "run": lambda code: server.post("execute", program=code),
               "ask": lambda question: server.post("invoke", input=question), "draft": lambda goal: server.post("draft", goal=goal)}


@contextlib.contextmanager
def gateway(site: Site) -> Iterator[Features]:
    definition = json.loads(site.spec.read_text())
    definition["x-tyk-api-gateway"] = {
        "info": {"id": "depot", "name": "Depot", "state": {"active": True}}, "upstream": {"url": definition["servers"][0]["url"]},
        "server": {"listenPath": {"value": "/depot/", "strip": True}},
        "middleware": {"global": {"postPlugins": [{"enabled": True, "functionName": "APIBridgeAgent"}]}},
    }
    with served(site._replace(env=site.env | {"TYK_GW_SECRET": SECRET, "PARLEY_HOME": site.env["PARLEY_HOME"] + "-gateway"})) as server:
        operator = {"x-tyk-authorization": SECRET}
        if '"ok"' not in (reply := server.request("/tyk/apis/oas", json.dumps(definition), operator)):
            sys.exit(f"the gateway refused the definition: {reply}")
        server.request("/tyk/reload?block=true", None, operator)
        # The gateway keeps recipes only for a caller who has a credential.
        caller = {"Content-Type": "application/nlq", "Authorization": "Bearer a-key-for-the-depot"}
        yield {"ask": lambda question: server.request("/depot/", question, caller)}


@contextlib.contextmanager
def mcp(site: Site) -> Iterator[Features]:
    with assisting(site) as assistant:
        def tool(name: str, argument: str) -> Callable[[str], str]:
            return lambda value: assistant.call(name, {argument: value})

        yield {"find": tool("find", "question"), "run": tool("run", "program"), "ask": tool("ask", "question"), "draft": tool("draft", "goal")}


WAYS = {"CLI": cli, "library": library, "HTTP": api, "gateway": gateway, "MCP": mcp}
