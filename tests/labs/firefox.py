"""An installed Firefox, driven by WebDriver BiDi. Playwright can drive only its own build."""

import contextlib
import json
import re
import subprocess
import time

import websocket

from tests.labs.browsing import PATIENCE

# The first element that fits and holds the text, in any shadow root.
_FIND = """(function find(selector, text, root = document) {
  for (const one of root.querySelectorAll("*")) {
    const fits = one.matches(selector) && one.textContent.includes(text);
    const found = fits ? one : one.shadowRoot && find(selector, text, one.shadowRoot);
    if (found) return found;
  }
})"""


class Firefox:
    def __init__(self, address):
        self._socket, self.errors = websocket.create_connection(address, suppress_origin=True), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv()))["type"] == "event":
            if message["params"]["type"] == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def wait_for(self, selector, text="", click=False):
        script = (
            f"[{_FIND}({selector!r}, {text!r})].some((one) => one && ({int(click)} && one.click(), true))"
        )
        call = {"expression": script, "target": {"context": self._tab}, "awaitPromise": False}
        deadline = time.monotonic() + PATIENCE / 1000
        while not self._call("script.evaluate", **call)["result"]["value"]:
            assert time.monotonic() < deadline, f"no {selector} with {text!r}"
            time.sleep(0.2)


@contextlib.contextmanager
def firefox(program, profile):
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    # Its own services would go to the network. Without names it can reach only loopback.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    with (log := profile / "log").open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            while not (address := re.search(r"listening on (ws://\S+)", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield Firefox(f"{address[1]}/session")
        finally:
            process.terminate()
