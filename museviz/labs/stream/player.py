"""The component that plays a run in the browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import Children, JSComponent

from museviz.labs.shared import assets

TABS = ("tracks", "row", "lives", "features", "whatif", "export")
# The tabs whose content comes from Python.
HOSTED = ("whatif", "export")


class Player(JSComponent):
    scene = param.String(doc="The whole run.")
    opening = param.Dict(doc="Where to begin: row, view, tab and halts.")
    facts = param.Dict(doc="What the lab adds to the scene: the pinned run, and whether more rows will come.")
    tabs = param.List(list(TABS))
    hosted = Children()

    _esm = assets.script("stream/web/player.js")
    _stylesheets: ClassVar = assets.styles(*assets.STAGE_STYLES)

    def __init__(self, on_message: Callable[[Any], None], opening: dict[str, Any]) -> None:
        hosted = [pn.Column(sizing_mode="stretch_width", margin=0) for _ in HOSTED]
        super().__init__(hosted=hosted, opening=opening, facts={}, sizing_mode="stretch_width", margin=0)
        self._on_message = on_message

    def host(self, tab: str, content: Any) -> None:
        self.hosted[HOSTED.index(tab)][:] = [content]

    def answer(self, kind: str, json: str) -> None:
        """Send "charts", a "stretch" of finer keyframes, the exact "moment" at a row, or a "unit"."""
        self._send_msg({"kind": kind, "json": json})

    def _handle_msg(self, data: Any) -> None:
        self._on_message(data)
