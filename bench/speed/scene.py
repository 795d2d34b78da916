"""What a timed use is, and the Parley that it is made on."""
import contextlib
import functools
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bench.speed import measure
from bench.speed.browser import Browser
from bench.speed.processes import Assistant, Server, Site, assisting, command, exchange, served, started
from bench.speed.rig import Rig

# How many times as long a use may take at ten times the size: if its job grows with the size, and if it stays the same,
# as when one saved question is run among many.
TENFOLD, SAME = 15, 3


class Use(NamedTuple):
    """One feature, through each way in that has it."""
    name: str
    ways: dict[str, Callable[[], str]]
    # Text that the reply must hold, or a test of it.
    right: str | Callable[[str], bool]
    # Done before each use, and not timed.
    prepare: Callable[[], object] = lambda: None
    most: int = TENFOLD


class Scene:
    """A new Parley with the scripted model. Each of its processes starts when it is first used, and ends with stack."""

    def __init__(self, rig: Rig, library: str, browser: Callable[[], Browser]) -> None:
        self.rig, self.depot, self.browser, self.stack = rig, rig.depot, browser, contextlib.ExitStack()
        self.site = Site(rig.parley, library, rig.home(model=True), rig.folder / "spec")
        self.token = ""
        self.depot.say()

    def connect(self, rows: int, *flags: str, name: str = "depot") -> None:
        self.set_up("api", "add", name, self.rig.spec(40, self.depot.api(rows)), *flags)

    def set_up(self, *args: object, stdin: str = "") -> str:
        """Run a command that must succeed."""
        return measure.output([self.site.parley, *args], self.site.env, wall=True, stdin=stdin)[1]

    def cli(self, *args: object, stdin: str = "") -> str:
        return command(self.site, *args, stdin=stdin)

    def library(self, **job: object) -> str:
        return exchange(self._library, json.dumps(job))

    @functools.cached_property
    def _library(self) -> "subprocess.Popen[str]":
        return self.stack.enter_context(started(self.site, self.site.library))

    @functools.cached_property
    def http(self) -> Server:
        config = self.rig.file("agentApi: {manageTokens: true}", ".yaml")
        return self.stack.enter_context(served(self.site, "--config", str(config)))._replace(token=self.token)

    @functools.cached_property
    def mcp(self) -> Assistant:
        return self.stack.enter_context(assisting(self.site))

    @functools.cached_property
    def page(self) -> Browser:
        browser, url = self.browser(), f"http://127.0.0.1:{self.http.connection.port}/"
        self.stack.callback(browser.visit, "about:blank")
        browser.visit(url)
        if self.token:
            browser.do(f'await see("main", "Token"); sessionStorage.clear(); sessionStorage.setItem("parley.token:/", "{self.token}");')
            browser.visit(url)
        return browser

    def post(self, route: str, **body: object) -> Any:
        """Make a request that must succeed, and give the value of its reply."""
        reply = json.loads(self.http.post(route, **body))
        return sys.exit(f"{route}: {reply}") if reply.get("error") else reply

    def screen(self, name: str, path: str, selector: str, text: str, most: int = TENFOLD) -> Use:
        """Going to a screen of the page from another, until it shows a text."""
        return Use(name, {"page": lambda: self.page.do(f'location.hash = "#/{path}"; return see({json.dumps(selector)}, {json.dumps(text)});')},
                   text, self.leave_screen, most)

    def leave_screen(self) -> None:
        self.page.do('location.hash = "#/preferences"; await see("main", "Theme");')

    def on_screen(self, name: str, path: str, first: str, steps: str, right: str) -> Use:
        """Steps on a screen of the page, after some first ones that are not timed."""
        def prepare() -> None:
            self.leave_screen()
            self.page.do(f'location.hash = "#/{path}"; {first}')

        return Use(name, {"page": lambda: self.page.do(steps)}, right, prepare)


class Case(NamedTuple):
    """Uses that share one setup."""
    usual: int
    # What the size counts.
    unit: str
    uses: Callable[[Scene, int], Iterator[Use]]
