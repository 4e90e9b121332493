"""A lab in a notebook's output."""

from __future__ import annotations

import functools
import itertools
import json
from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz.labs.shared import assets
from museviz.plots import panel_patches
from museviz.plots.notebook import on_rerun, prepare_page


class Embedded(panel_patches.NotebookRoot, pmui.Row):
    """The layout around a lab in a notebook. It calls `on_removed` when its cell runs again.

    A browser that reloads the notebook draws the output as it first was, and connects to the kernel again. It
    has missed every change since, so all but the first object, which holds the connection, are sent anew.
    """

    def __init__(self, *objects: Any, on_removed: Callable[[], None], **params: Any) -> None:
        super().__init__(*objects, **params)
        self._on_removed = on_removed
        self._reloaded: set[str] = set()  # the ids of the outputs that are out of date

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        prepare_page(widgets_script)
        panel_patches.drop_material_fonts()
        on_rerun(self._on_removed)
        return super()._repr_mimebundle_(include, exclude)

    def _render_mimebundle(self, model: Any, doc: Any, comm: Any, location: Any = None) -> Any:
        bundle = super()._render_mimebundle(model, doc, comm, location)
        from_page = self._comms[model.id][1]
        connect, openings = from_page._on_open, itertools.count()

        def opened(message: Any) -> None:
            connect(message)
            if next(openings):
                self._reloaded.add(model.id)

        from_page._on_open = opened
        return bundle

    def _receive(self, ref: str, manager: Any, msg: Any) -> None:
        """What an outdated page says is dropped, since it would set the lab back."""
        if ref in self._reloaded:
            if panel_patches.READY not in str(msg):
                return
            self._reloaded.remove(ref)
            self._render_again(pn.state._views[ref][1])
            events = [event for event in msg["content"]["events"] if panel_patches.READY in str(event)]
            msg = msg | {"content": msg["content"] | {"events": events}}
        super()._receive(ref, manager, msg)

    def _render_again(self, root: Any) -> None:
        objects = list(self)
        self.objects = objects[:1]
        # The new models wait for the hooks that unlink them from the CDN, and go out with the page's answer.
        # The tag is added unseen by Bokeh: a page that sent it back would have its later messages held too.
        list.append(root.tags, panel_patches._HOLD)
        self.objects = objects
        self._preprocess(root)


@functools.cache
def widgets_script() -> str:
    """JavaScript that gives the page the widgets' script, so that it does not ask the CDN for it."""
    address, source = map(json.dumps, panel_patches.material_bundle())
    return f"{assets.script('shared/web/stand_in.js')}\nstandIn({address}, {source});"
