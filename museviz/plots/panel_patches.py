"""Every patch to the insides of Panel and panel-material-ui, each with its reason.

`tests/plots/test_panel_patches.py` reproduces each fault without its patch. When an upgrade makes one of
those tests fail, the fault is gone and the patch should go too.

The figures import this file as well as the labs. Importing panel-material-ui restyles every later figure,
so only the functions that need it import it.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import logging
import re
from collections.abc import Callable, Iterator
from typing import Any

import panel as pn
import param
from bokeh.document import Document
from bokeh.models import UIElement
from panel.io import document as panel_document
from panel.io import resources
from panel.io.notebook import patch_inline_stylesheets
from panel.models import ReactComponent
from panel.util import edit_readonly
from pyviz_comms import PYVIZ_PROXY, JupyterCommManager
from tornado.websocket import WebSocketClosedError

# Patches for the server

_unpatched_dispatch = panel_document._dispatch_msgs


def mend_write_queue() -> None:
    """Mend a race in Panel's queue of changes that wait for a busy socket.

    A write that ends marks the queue as idle, even if a change joined it meanwhile. That change then stays
    unsent until the next one, so a page would say "Reading the file" for ever.
    """
    panel_document._dispatch_msgs = _dispatch


async def _dispatch(document: Document) -> None:
    if document in panel_document._WRITE_MSGS:
        panel_document._WRITE_BLOCK[document] = True
    await _unpatched_dispatch(document)


def unlink_busy(page: Any) -> None:
    """Stop a Page from following whether the whole server is busy.

    With that link, one visitor's click sends a message to every other visitor.
    """
    with edit_readonly(page):
        page.busy = param.rx(False)


def silence_closed_sockets() -> None:
    """Keep a tab that closes during a write out of the log.

    Panel may await a write only on the page's next tick. A closed page has no next tick, so asyncio logs the
    failed write as an error that nobody handled.
    """
    logging.getLogger("asyncio").addFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


# Patches to the widgets

_NO_RELEASE = -(2**31)


def on_release(slider: Any, callback: Callable[[Any], None]) -> None:
    """Call back with a slider's value each time that it is released.

    The browser reports a release only if its value differs from that of the last one, even when Python has
    moved the slider since. So the last release is forgotten at once.
    """

    def forget() -> None:
        with edit_readonly(slider):
            slider.value_throttled = _NO_RELEASE

    def released(event: param.parameterized.Event) -> None:
        if event.new != _NO_RELEASE:
            forget()
            callback(event.new)

    forget()
    slider.param.watch(released, "value_throttled")


# Patches that let a notebook work with no network

_LINKED_STYLE = re.compile(rf'{re.escape(resources.CDN_DIST)}(\w[\w/-]*\.css)[^"\\]*')


@contextlib.contextmanager
def keeping_design() -> Iterator[None]:
    """Undo the change that importing panel-material-ui makes to Panel's default design.

    That design would restyle a notebook's later figures, and it loads its styles from a CDN.
    """
    design = pn.config.design
    yield
    pn.config.design = design


def library_scripts() -> tuple[list[str], str]:
    """The sources of Bokeh's and Panel's scripts, and the script that connects them to the kernel.

    `pn.extension()` links to these on a CDN. Its inline mode is no help: see `material_bundle`.
    """
    with resources.set_resource_mode("inline"):
        bundle = resources.bundle_resources(None, resources.Resources(mode="inline"), enable_mathjax=False)
    return bundle.js_raw, f"{PYVIZ_PROXY}\n{JupyterCommManager.js_manager}"


def material_bundle() -> tuple[str, str]:
    """The CDN address from which panel-material-ui's widgets load their script, and that script.

    A page is given the script once. Panel's inline mode would repeat this megabyte for every widget.
    """
    from panel_material_ui.base import BUNDLE_PATH, CDN_DIST

    return CDN_DIST, BUNDLE_PATH.read_text(encoding="utf-8")


def inline_styles() -> None:
    """Have Panel send its style sheets with all that it shows. It would link to them on a CDN."""
    _add_hook(_inline_styles)


def drop_material_fonts() -> None:
    """Unlink the widgets' style sheet on the CDN. It holds only a font, which the labs can do without."""
    _add_hook(_drop_fonts)


def _add_hook(hook: Callable[[Any, Any], None]) -> None:
    """Have Panel call `hook(view, root)` on all that it is about to show, at first and as it changes."""
    if hook not in (hooks := pn.viewable.Viewable._preprocessing_hooks):
        hooks.append(hook)


def _inline_styles(_: Any, root: Any) -> None:
    for model in root.select({"type": UIElement}):
        patch_inline_stylesheets(model)


def _drop_fonts(_: Any, root: Any) -> None:
    from panel_material_ui.base import CDN_DIST

    for model in root.select({"type": ReactComponent, "css_bundle": CDN_DIST.replace(".js", ".css")}):
        model.css_bundle = None


def _inline_styles_sent_on(comm: Any) -> None:
    """A pane whose text changes sends its links to style sheets again, and no hook sees that message."""
    send = comm.send
    comm.send = lambda data=None, **more: send(data and _LINKED_STYLE.sub(_as_data_url, data), **more)


def _as_data_url(link: re.Match[str]) -> str:
    sheet = resources.DIST_DIR / link[1]
    if not sheet.exists():
        return link[0]
    return f"data:text/css;base64,{base64.b64encode(sheet.read_bytes()).decode()}"


# Patches to a notebook's messages

# The page sends this once it has drawn the output (see `greeting.js`).
READY = "museviz is ready"
# While a root has this tag, Panel keeps its changes and does not send them.
_HOLD = "embedded"


class NotebookRoot(pn.viewable.Viewable):
    """A base class for the outermost layout of an output that starts changing as soon as it is shown.

    It mends three faults:

    - Panel sends changes before the page has drawn the output, and the page drops them. Here they are held
      until the page says `READY`.
    - Panel discards held changes when it takes a message from the page. Here messages wait until the changes
      have been sent.
    - Panel takes a message on the thread that delivers it. JupyterLab has a thread for that, whose updates
      would interleave with the kernel's. Here messages move to the kernel's event loop.
    """

    def __init__(self, *objects: Any, **params: Any) -> None:
        super().__init__(*objects, **params)
        self._unread: list[Any] = []
        self._on_kernel: Callable[..., Any] = lambda callback, *arguments: callback(*arguments)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        with contextlib.suppress(RuntimeError):
            self._on_kernel = asyncio.get_running_loop().call_soon_threadsafe
        return super()._repr_mimebundle_(include, exclude)

    def _render_model(self, doc: Any = None, comm: Any = None) -> Any:
        root = super()._render_model(doc, comm)
        root.tags = [_HOLD]
        _inline_styles_sent_on(comm)
        return root

    def _on_msg(self, ref: str, manager: Any, msg: Any) -> None:
        self._on_kernel(self._receive, ref, manager, msg)

    def _receive(self, ref: str, manager: Any, msg: Any) -> None:
        if ref not in self._models:
            return
        self._unread.append(msg)
        root = pn.state._views[ref][1]
        if root.tags and READY not in str(msg):
            return
        root.tags = []
        pn.io.push_notebook(self)
        while self._unread:
            super()._on_msg(ref, manager, self._unread.pop(0))
