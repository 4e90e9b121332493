"""The component that plays a result in the browser."""

from __future__ import annotations

from typing import Any, ClassVar

import param

from museviz.labs.shared import assets
from museviz.labs.shared.player import Player

TABS = ("tracks", "columns", "order", "approaches", "steps", "export")
STYLES = (*assets.STAGE_STYLES, "attributes/web/lab.css", "attributes/web/columns.css")


class AttributePlayer(Player):
    facts = param.Dict({}, doc="The count of scenes so far, and the place to go to after each jump.")
    stale = param.Boolean(doc="Whether the scene is of another result than the controls ask for.")
    stamps = param.Dict({}, doc="For each place with a chart, the count of its scene and its pass.")
    candidates = param.List(doc="A place in the order and its candidates, if the scene has no room for them.")
    partial = param.Dict(doc="The errors so far of a training that is under way.")
    approaches = param.Dict({}, doc="The table of the five approaches.")
    ranking = param.Dict({}, doc="The columns, best first.")
    extras = param.List(doc="The columns that are not ranked, and may go into the downloaded table.")
    models = param.Dict({}, doc="The test errors of ITID and its peers.")
    plots = param.Dict({}, doc="The ids of the Bokeh plots in each hosted place.")

    _places = ("tracks", "epochs", "order", "image", "approaches", "ranking", "export")
    _esm = assets.script("attributes/web/player.js")
    _stylesheets: ClassVar = assets.styles(*STYLES)

    def reply(self, **answer: Any) -> None:
        self._send_msg(answer)
