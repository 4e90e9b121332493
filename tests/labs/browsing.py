"""Starting a server on loopback, and watching a page for faults."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

# Milliseconds. Generous, because the first test may have to wait for the compiler.
PATIENCE = int(os.environ.get("MUSEVIZ_TEST_PATIENCE", 120_000))
SERVE = (sys.executable, "-m", "museviz", "serve", "--no-browser")
APPS = sorted((Path(__file__).parents[2] / "apps").glob("*.py"))
PANEL_SERVE = (sys.executable, "-m", "panel", "serve", *APPS, "--address", "127.0.0.1")


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log_file: Path

    def log(self):
        return self.log_file.read_text()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(folder, *flags, command=SERVE, port=None, **options):
    port, log_file = port or free_port(), folder / "server.log"
    with log_file.open("w") as log:
        process = subprocess.Popen([*command, "--port", str(port), *flags], stdout=log, stderr=log, **options)
    try:
        deadline = time.monotonic() + 120
        while True:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                break
            assert process.poll() is None and time.monotonic() < deadline, log_file.read_text()
            time.sleep(0.05)
        yield Server(f"http://localhost:{port}", process, log_file)
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for one in [*psutil.Process(process.pid).children(), process]:
                one.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:  # Jupyter may wait for ever for a kernel that has already gone.
            process.kill()
            process.wait()


class Visitor:
    def __init__(self, browser, origin, width=1440, height=900, **options):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.set_default_timeout(PATIENCE)
        self.context.add_init_script(path=Path(__file__).with_name("few_frames.js"))
        self.page = self.context.new_page()
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(f"error: {error}"))
        self.page.on(
            "dialog", lambda dialog: (self.faults.append(f"dialog: {dialog.message}"), dialog.dismiss())
        )
        self.context.route(lambda url: url.startswith("http") and not url.startswith(origin), self._refuse)

    def _refuse(self, route):
        self.faults.append(f"outside request: {route.request.url}")
        route.abort()
