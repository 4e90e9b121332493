"""A lab in a notebook's output."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import json
import re
from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.custom import JSComponent
from panel.io import resources
from panel.models import ReactComponent
from panel_material_ui.base import BUNDLE_PATH, CDN_DIST

from museviz.labs.shared import assets
from museviz.plots.notebook import add_hook, on_rerun, prepare_page

# While a root has this tag, Panel keeps its changes and does not send them.
_HOLD = "embedded"
_READY = "museviz is ready"
_LINKED_STYLE = re.compile(rf'{re.escape(resources.CDN_DIST)}(\w[\w/-]*\.css)[^"\\]*')
_FONTS = CDN_DIST.replace(".js", ".css")


class Greeting(JSComponent):
    """Invisible. The page drops every change that arrives before this says that it is ready."""

    _esm = assets.script("shared/web/greeting.js")


class Embedded(pmui.Row):
    """Calls `on_removed` when its cell runs again, which removes it."""

    def __init__(self, *objects: Any, on_removed: Callable[[], None], **params: Any) -> None:
        super().__init__(*objects, Greeting(width=0, height=0, margin=0), **params)
        self._on_removed = on_removed
        self._unread: list[Any] = []
        self._on_kernel: Callable[..., Any] = lambda callback, *arguments: callback(*arguments)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        prepare_page(_material_bundle)
        add_hook(_drop_fonts)
        with contextlib.suppress(RuntimeError):
            self._on_kernel = asyncio.get_running_loop().call_soon_threadsafe
        on_rerun(self._on_removed)
        return super()._repr_mimebundle_(include, exclude)

    def _render_model(self, doc: Any = None, comm: Any = None) -> Any:
        root = super()._render_model(doc, comm)
        root.tags = [_HOLD]
        # A pane that changes its text sends its style sheets again, past every hook.
        send = comm.send
        comm.send = lambda data=None, **more: send(data and _LINKED_STYLE.sub(_as_data, data), **more)
        return root

    def _on_msg(self, ref: str, manager: Any, msg: Any) -> None:
        # JupyterLab delivers these on a thread of their own, and two threads' updates would be interleaved.
        self._on_kernel(self._receive, ref, manager, msg)

    def _receive(self, ref: str, manager: Any, msg: Any) -> None:
        if ref not in self._models:
            return
        # Taking a message drops the changes that are being kept, so it waits until they have been sent.
        self._unread.append(msg)
        root = pn.state._views[ref][1]
        if root.tags and _READY not in str(msg):
            return
        root.tags = []
        pn.io.push_notebook(self)
        while self._unread:
            super()._on_msg(ref, manager, self._unread.pop(0))


def _material_bundle() -> str:
    """Panel's own inline mode would repeat this megabyte for every widget."""
    source = json.dumps(BUNDLE_PATH.read_text(encoding="utf-8"))
    return f"{assets.script('shared/web/stand_in.js')}\nstandIn({json.dumps(CDN_DIST)}, {source});"


def _as_data(link: re.Match[str]) -> str:
    sheet = resources.DIST_DIR / link[1]
    return (
        f"data:text/css;base64,{base64.b64encode(sheet.read_bytes()).decode()}" if sheet.exists() else link[0]
    )


def _drop_fonts(_: Any, root: Any) -> None:
    """The labs need nothing from the widgets' linked style sheet but a font, and do without it."""
    for model in root.select({"type": ReactComponent, "css_bundle": _FONTS}):
        model.css_bundle = None
