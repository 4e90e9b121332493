"""The component that plays a run in the browser."""

from __future__ import annotations

from typing import ClassVar

import param

from museviz.labs.shared import assets
from museviz.labs.shared.player import Player

TABS = ("tracks", "row", "lives", "features", "whatif", "export")


class StreamPlayer(Player):
    facts = param.Dict(
        {}, doc="What the lab adds to the scene: the pinned run, and whether more rows will come."
    )
    tabs = param.List(list(TABS))

    _places = ("whatif", "export")
    _esm = assets.script("stream/web/player.js")
    _stylesheets: ClassVar = assets.styles(*assets.STAGE_STYLES)

    def answer(self, kind: str, json: str) -> None:
        """Send "charts", a "stretch" of finer keyframes, the exact "moment" at a row, or a "unit"."""
        self._send_msg({"kind": kind, "json": json})
