"""Chromium, driven over its debugging pipe."""
import contextlib
import itertools
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Each step ends once the browser has drawn what it waited for.
STEPS = """
const frame = () => new Promise(requestAnimationFrame);
async function until(what, find) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await new Promise(done => setTimeout(done, 2))) if (find()) return find();
  throw new Error(`waited in vain for ${what}; the page says: ${document.body.innerText.slice(-1000)}`);
}
const having = (selector, text) => until(text, () => [...document.querySelectorAll(selector)].findLast(element => !element.disabled && element.textContent.includes(text)));
const click = async text => (await having("main :is(button, summary)", text)).click();
const see = async (selector, text) => {
  const {textContent} = await having(selector, text);
  await frame();
  await new Promise(done => setTimeout(done));
  return textContent;
};
"""


class Browser:
    """One tab."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process, self.ids, self.unread = process, itertools.count(1), b""
        self.session: dict[str, str] = {}
        tab = self.send("Target.createTarget", url="about:blank")
        self.session = {"sessionId": self.send("Target.attachToTarget", targetId=tab["targetId"], flatten=True)["sessionId"]}
        self.send("Page.enable")

    def send(self, method: str, **params: object) -> Any:
        assert self.process.stdin
        number = next(self.ids)
        self.process.stdin.write(json.dumps({"id": number, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.process.stdin.flush()
        reply = self.await_message("id", number)
        return reply["result"] if "result" in reply else sys.exit(f"Chromium refused {method}: {reply}")

    def await_message(self, field: str, value: object) -> Any:
        assert self.process.stdout
        while True:
            while b"\0" not in self.unread:
                self.unread += os.read(self.process.stdout.fileno(), 1 << 20) or sys.exit("Chromium ended")
            text, _, self.unread = self.unread.partition(b"\0")
            if (message := json.loads(text)).get(field) == value:
                return message

    def visit(self, url: str) -> None:
        self.send("Page.navigate", url=url)
        self.await_message("method", "Page.loadEventFired")

    def do(self, steps: str) -> str:
        """Run JavaScript that may use STEPS, and give what it returns."""
        reply = self.send("Runtime.evaluate", expression=f"(async () => {{{STEPS}{steps}}})()", awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in reply:
            sys.exit(f"{steps}: {reply['result']['description']}")
        return str(reply["result"].get("value"))


@contextlib.contextmanager
def browsing(profile: Path) -> Iterator[Browser]:
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--window-size=1280,900",
             "--remote-debugging-pipe", f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    # Chromium reads its commands from descriptor 3, and replies on 4.
    words = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Browser(process)
