"""The component that plays a run in the browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import param

from museviz.labs.shared import assets
from museviz.labs.shared.player import Player

TABS = ("tracks", "row", "mistakes", "lives", "features", "whatif", "export")
STYLES = (*assets.STAGE_STYLES, "stream/web/stream.css", "stream/web/mistakes.css")


class StreamPlayer(Player):
    facts = param.Dict({}, doc="What goes with the scene: the place, the run behind, whether more will come.")
    stale = param.Boolean(doc="Whether the scene is of another run than the controls ask for.")
    tabs = param.List(list(TABS))

    _places = ("whatif", "export")
    _esm = assets.script("stream/web/player.js")
    _stylesheets: ClassVar = assets.styles(*STYLES)

    def __init__(self, on_message: Callable[[Any], None], facts_now: Callable[[], dict[str, Any]]) -> None:
        super().__init__(on_message, {})
        self._facts_now = facts_now

    def _get_model(self, *arguments: Any, **keywords: Any) -> Any:
        """A player that is drawn again, as after a notebook's reload, opens where the visitor was."""
        if self.scene:
            self.facts = self.facts | self._facts_now()
        return super()._get_model(*arguments, **keywords)

    def answer(self, kind: str, json: str) -> None:
        """Send one of the answers that `player.js` lists, such as the exact "moment" at a row."""
        self._send_msg({"kind": kind, "json": json})
