"""The Python side of the component that plays a lab's result in the browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import Children

from museviz.plots.panel_patches import PlainComponent


class Player(PlainComponent):
    """Calls `on_message` with each message from the browser.

    A subclass gives its script and styles, and names in `_places` the places that Python fills.
    """

    scene = param.String(doc="The whole result, as JSON text.")
    opening = param.Dict(doc="Where to begin playing, and which tab to open.")
    hosted = Children(doc="The content of each place that Python fills.")

    _places: ClassVar[tuple[str, ...]]

    def __init__(self, on_message: Callable[[Any], None], opening: dict[str, Any]) -> None:
        hosted = [pn.Column(sizing_mode="stretch_width", margin=0) for _ in self._places]
        super().__init__(hosted=hosted, opening=opening, sizing_mode="stretch_width", margin=0)
        self._on_message = on_message

    def host(self, place: str, content: Any) -> None:
        """Show a Panel object in one of the places."""
        self.hosted[self._places.index(place)][:] = [content]

    def _handle_msg(self, data: Any) -> None:
        self._on_message(data)
