"""The patches to the insides of Panel that a served page and its widgets need, each with its reason.

`tests/plots/test_panel_patches.py` reproduces each fault without its patch. When an upgrade makes one of
those tests fail, the fault is gone and the patch should go too.
"""

from __future__ import annotations

import base64
import logging
from collections.abc import Callable
from typing import Any

import panel as pn
import param
from bokeh.document import Document
from panel.custom import JSComponent
from panel.io import document as panel_document
from panel.io import resources
from panel.util import edit_readonly
from tornado import process
from tornado.websocket import WebSocketClosedError

from museviz.plots.notebook_patches import drop_material_fonts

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


def on_leave(page: Any, callback: Callable[[], None]) -> None:
    """Call back when the visitor has gone, once changes to the page's components do no harm.

    Bokeh takes the document apart and then calls back in no order. A change made before Panel's own callback
    has unlinked the components raises an error.
    """

    def left(session_context: Any) -> None:
        page._server_destroy(session_context)
        callback()

    pn.state.on_session_destroyed(left)


def silence_closed_sockets() -> None:
    """Keep a tab that closes during a write out of the log.

    Panel may await a write only on the page's next tick. A closed page has no next tick, so asyncio logs the
    failed write as an error that nobody handled.
    """
    logging.getLogger("asyncio").addFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def link_styles_locally() -> None:
    """Have the current page take Panel's styles from this server.

    Panel notes that address only as it writes the page's HTML. A page that is built for its socket, because
    it loaded slowly or reached another process, would link `loading.css` to a CDN.
    """
    if pn.state.curdoc is not None:
        pn.state.curdoc.template_variables.setdefault("dist_url", resources.LOCAL_DIST)


def share_page_between_processes(widgets_script: Callable[[], str]) -> None:
    """Let any process of `panel serve --num-procs` answer for the current page.

    A process that has shown no lab yet cannot serve the widgets' files. So the page does without their font,
    and carries `widgets_script`, which stands in for their script's address.
    """
    from panel_material_ui.base import CDN_DIST, MaterialComponent

    if process.task_id() is None or pn.state.curdoc is None:
        return
    drop_material_fonts()
    MaterialComponent._bundle_css = []
    MaterialComponent._render_esm = classmethod(lambda *_, **__: CDN_DIST)
    script = base64.b64encode(widgets_script().encode()).decode()
    pn.config.js_files["widgets"] = f"data:text/javascript;base64,{script}"


# Patches to the widgets

_NO_RELEASE = -(2**31)


class PlainComponent(JSComponent):
    """A component whose script is plain JavaScript, which the browser can run as it is.

    Unless a script counts as a bundle, each page load first puts it through a TypeScript compiler.
    """

    def _get_properties(self, doc: Document | None) -> dict[str, Any]:
        properties = super()._get_properties(doc)
        # The page keeps one module for each name of a bundle.
        return properties | {"bundle": f"{type(self).__name__}-{len(properties['esm'])}"}


def report_at_once(widget: Any) -> None:
    """Have Python hear of a widget's change as it arrives. Panel would wait 50 ms for further changes."""
    widget._debounce = 0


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
