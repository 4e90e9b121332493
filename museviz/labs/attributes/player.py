"""The component that plays a result in the browser."""

from __future__ import annotations

from typing import ClassVar

import param

from museviz.labs.shared import assets
from museviz.labs.shared.player import Player

TABS = ("tracks", "order", "approaches", "steps", "export")


class AttributePlayer(Player):
    candidates = param.List(doc="A place in the order and its candidates, if the scene has no room for them.")
    partial = param.Dict(doc="The errors so far of a training that is under way.")
    comparison = param.Dict(doc="The table of the five approaches.")
    plots = param.Dict({}, doc="The ids of the Bokeh plots in each hosted place.")

    _places = ("tracks", "epochs", "order", "image", "approaches", "export")
    _esm = assets.script("attributes/web/player.js")
    _stylesheets: ClassVar = assets.styles(*assets.STAGE_STYLES, "attributes/web/lab.css")
