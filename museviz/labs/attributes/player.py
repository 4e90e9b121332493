"""The component that plays a result in the browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import Children, JSComponent

from museviz.labs.shared import assets

TABS = ("tracks", "order", "approaches", "steps", "export")
# The places whose content comes from Python.
HOSTED = ("tracks", "epochs", "order", "image", "approaches", "export")


class AttributePlayer(JSComponent):
    scene = param.String(doc="The whole result.")
    candidates = param.List(doc="A place in the order and its candidates, if the scene has no room for them.")
    partial = param.Dict(doc="The errors so far of a training that is under way.")
    comparison = param.Dict(doc="The table of the five approaches.")
    opening = param.Dict(doc="Where to begin: step, pass, tab and seeds.")
    plots = param.Dict(doc="The ids of the Bokeh plots in each hosted place.")
    hosted = Children()

    _esm = assets.script("attributes/web/player.js")
    _stylesheets: ClassVar = assets.styles(*assets.STAGE_STYLES, "attributes/web/lab.css")

    def __init__(self, on_message: Callable[[Any], None], opening: dict[str, Any]) -> None:
        hosted = [pn.Column(sizing_mode="stretch_width", margin=0) for _ in HOSTED]
        super().__init__(hosted=hosted, opening=opening, plots={}, sizing_mode="stretch_width", margin=0)
        self._on_message = on_message

    def host(self, place: str, content: Any) -> None:
        self.hosted[HOSTED.index(place)][:] = [content]

    def _handle_msg(self, data: Any) -> None:
        self._on_message(data)
