"""A lab in a notebook's output."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from museviz.labs.shared import assets
from museviz.plots import notebook_patches
from museviz.plots.notebook import on_rerun, prepare_page


class Embedded(notebook_patches.ReloadableRoot, pmui.Row):
    """The layout around a lab in a notebook. It calls `on_removed` when its cell runs again."""

    def __init__(self, *objects: Any, on_removed: Callable[[], None], **params: Any) -> None:
        super().__init__(*objects, **params)
        self._on_removed = on_removed

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        prepare_page(widgets_script)
        notebook_patches.drop_material_fonts()
        on_rerun(self._on_removed)
        return super()._repr_mimebundle_(include, exclude)


@functools.cache
def widgets_script() -> str:
    """JavaScript that gives the page the widgets' script, so that it does not ask the CDN for it."""
    address, source = map(json.dumps, notebook_patches.material_bundle())
    return f"{assets.script('shared/web/stand_in.js')}\nstandIn({address}, {source});"
