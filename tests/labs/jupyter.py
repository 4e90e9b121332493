"""A real JupyterLab on loopback, and notebooks opened in it."""

import contextlib
import os
import secrets
import sys

import nbformat

from tests.labs.browsing import Visitor, serving

FLAGS = (
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--expose-app-in-browser",
    # These three would go to the network.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
)
TOKEN = secrets.token_hex()


@contextlib.contextmanager
def jupyter_lab(folder):
    """Serves `folder`, and keeps Jupyter's own settings there too."""
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {**os.environ, "JUPYTER_TOKEN": TOKEN, **{name: str(folder / f".{name}") for name in homes}}
    settings = folder / ".JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with serving(folder, *FLAGS, command=(sys.executable, "-m", "jupyterlab"), cwd=folder, env=env) as server:
        yield server


class Notebook(Visitor):
    """A notebook of these code `cells`, or else the one that is already at `path`."""

    def __init__(self, browser, server, path, cells=None, **options):
        super().__init__(browser, server.url, **options)
        if cells:
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            made = nbformat.v4.new_notebook(
                cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel
            )
            nbformat.write(made, path)
        self.page.goto(f"{server.url}/doc/tree/{path.name}?token={TOKEN}")
        self.cells = self.page.locator(".jp-Notebook .jp-Cell")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async (call) => void await jupyterapp.commands.execute(...call)", [name, arguments]
        )

    def run(self, index):
        """Run a cell to its end, and return its output."""
        self.page.evaluate("(at) => { jupyterapp.shell.currentWidget.content.activeCellIndex = at }", index)
        self.command("notebook:run-cell")
        return self.cells.nth(index).locator(".jp-OutputArea")

    def close(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.context.close()
