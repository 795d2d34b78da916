"""Parley's processes, as a caller talks to them: a command, a server and an MCP server."""
import contextlib
import http.client
import json
import os
import pty
import re
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from bench.speed.rig import Env


class Site(NamedTuple):
    """A Parley whose one source is the depot."""
    parley: str
    library: str
    env: Env
    spec: Path


def command(site: Site, *args: object, stdin: str = "") -> str:
    """Run a command, and give what it printed or, if that is nothing, its messages."""
    done = subprocess.run([site.parley, *map(str, args)], env=site.env, cwd=site.spec.parent, input=stdin, capture_output=True, text=True, check=False)
    return done.stdout or done.stderr


def at_terminal(site: Site, *args: object, prompt: str, typed: str) -> str:
    """Run a command at a terminal, type a line when it shows the prompt, and give all that it showed."""
    ours, theirs = pty.openpty()
    shown, answered = bytearray(), False
    with subprocess.Popen([site.parley, *map(str, args)], env=site.env, cwd=site.spec.parent, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        # Linux reports the end of a terminal as an error.
        with open(ours, "r+b", buffering=0) as terminal, contextlib.suppress(OSError):
            while piece := terminal.read(1 << 16):
                shown += piece
                if not answered and (answered := prompt.encode() in shown):
                    terminal.write(f"{typed}\n".encode())
    return shown.decode()


@contextlib.contextmanager
def started(site: Site, *words: str) -> Iterator["subprocess.Popen[str]"]:
    pipe = subprocess.PIPE
    with subprocess.Popen(words, env=site.env, cwd=site.spec.parent, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT if "serve" in words else None, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def exchange(process: "subprocess.Popen[str]", line: str) -> str:
    assert process.stdin and process.stdout
    print(line.rstrip(), file=process.stdin, flush=True)
    return str(process.stdout.readline())


class Server(NamedTuple):
    """A client of `parley serve`."""
    connection: http.client.HTTPConnection
    token: str = ""

    def request(self, path: str, body: str | None, headers: Mapping[str, str]) -> str:
        self.connection.request("GET" if body is None else "POST", path, body and body.encode(), {"Content-Type": "application/json", **headers})
        return self.connection.getresponse().read().decode()

    def get(self, route: str) -> str:
        return self._agent_api(route, None)

    def post(self, route: str, **body: object) -> str:
        return self._agent_api(route, json.dumps(body))

    def _agent_api(self, route: str, body: str | None) -> str:
        return self.request(f"/__bxagents/{route}", body, {"Authorization": f"Bearer {self.token}"} if self.token else {})


@contextlib.contextmanager
def served(site: Site, *flags: str) -> Iterator[Server]:
    with started(site, site.parley, "serve", "--listen", "127.0.0.1:0", *flags) as process:
        log = process.stdout or sys.exit("no log")
        addresses = (re.search(r"listening.*http://(127\.0\.0\.1:\d+)", line) for line in log)
        address = next(filter(None, addresses), None) or sys.exit("parley serve ended")
        threading.Thread(target=log.read, daemon=True).start()
        with contextlib.closing(http.client.HTTPConnection(address[1])) as connection:
            yield Server(connection)


class Assistant(NamedTuple):
    """A client of `parley mcp`, whose user accepts every form."""
    process: "subprocess.Popen[str]"

    def send(self, method: str, **params: object) -> str:
        reply = exchange(self.process, json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
        while '"method":"elicitation/create"' in reply[:100]:
            reply = exchange(self.process, json.dumps({"jsonrpc": "2.0", "id": json.loads(reply)["id"], "result": {"action": "accept", "content": {}}}))
        return reply

    def call(self, tool: str, arguments: Mapping[str, object]) -> str:
        return self.send("tools/call", name=tool, arguments=arguments)


@contextlib.contextmanager
def assisting(site: Site) -> Iterator[Assistant]:
    with started(site, site.parley, "mcp") as process:
        assistant = Assistant(process)
        assistant.send("initialize", protocolVersion="2025-06-18", capabilities={"elicitation": {}}, clientInfo={"name": "speed", "version": "1"})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=process.stdin, flush=True)
        yield assistant
