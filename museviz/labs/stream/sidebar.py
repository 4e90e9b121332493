"""The stream lab's controls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz.labs.shared.controls import WIDE, Controls, OnChange, button, text
from museviz.labs.shared.status import Status
from museviz.labs.stream.folded_controls import FoldedControls
from museviz.labs.stream.lineup import Lineup
from museviz.labs.stream.models import MAIN_SETTINGS, PRESETS, OwnModel, in_link
from museviz.labs.stream.recipe import CATALOGUE, DATA, OWN, PRESET, PROTOCOL_STOPS, ROWS

_STREAMS = {title: name for name, title in CATALOGUE.query("kind == 'stream'")["title"].items()}
_SOFT: dict[str, Any] = {"styles": {"opacity": "0.72"}, "margin": (0, 14, 4, 14)}


class Sidebar:
    """Shows a recipe, and calls `on_change(name, value)`. `actions` are the buttons under the data."""

    def __init__(
        self,
        status: Status,
        on_change: OnChange,
        on_drag: OnChange,
        actions: dict[str, tuple[str, Callable[[], None]]],
    ) -> None:
        self._controls = controls = Controls(status, on_change)
        self._status, self._on_change, self._on_drag = status, on_change, on_drag
        self._about = text(**_SOFT)
        self._models: dict[OwnModel | None, FoldedControls] = {}
        self._model_place = pn.Column(margin=0, **WIDE)
        self._protocol = FoldedControls(
            status, on_change, PROTOCOL_STOPS, ["chunk_size"], "Late or few labels", on_drag
        )
        buttons = (button(label, *action, margin=(2, 4), **WIDE) for label, action in actions.items())
        self._actions = pn.Row(*buttons, margin=(0, 8), **WIDE)
        self._left_out = text(margin=(4, 14, 0, 14))
        put_back = button(
            "Use every feature",
            "Give the net the features that were left out.",
            lambda: on_change("without", ""),
            variant="text",
            margin=(0, 8),
        )
        self._without = pn.Column(self._left_out, put_back, visible=False, margin=0, **WIDE)
        presets = {name.title(): name for name in PRESETS}
        slider: dict[str, Any] = {"size": "small", "margin": (2, 14)}
        self.objects = [
            controls.add(
                DATA, widget=pmui.Select, options=dict(_STREAMS), size="small", margin=(10, 12, 6, 12)
            ),
            self._about,
            controls.add(
                ROWS, widget=pmui.DiscreteSlider, options=[50_000, 200_000, 10**6, 5 * 10**6], **slider
            ),
            self._without,
            self._actions,
            controls.add(
                PRESET, widget=pmui.RadioButtonGroup, options=presets, size="small", margin=(14, 12, 10, 12)
            ),
            self._model_place,
            self._protocol.layout,
        ]

    def show(self, lineup: Lineup, own_name: str | None, only: Sequence[str] | None = None) -> None:
        """A lesson may show `only` some of the controls, by the names of their link fields."""
        recipe, widgets = lineup.main, self._controls.widgets
        options = dict(_STREAMS)
        if own_name is not None:
            options[f"Yours: {own_name}"] = OWN
        if recipe.data not in options.values():
            options[
                "Your own drift" if recipe.composed else CATALOGUE["title"].get(recipe.data, "Your file")
            ] = recipe.data
        about = CATALOGUE["description"].get(recipe.data, "")
        presets = {name.title(): name for name in PRESETS} | ({"Yours": OWN} if lineup.offered else {})
        self._controls.show(values := recipe.values(), options={"data": options, "preset": presets})
        if recipe.model not in self._models:
            main = recipe.model.main if recipe.model else MAIN_SETTINGS
            settings = recipe.model_settings.values()
            self._models[recipe.model] = FoldedControls(
                self._status, self._on_change, settings, main, "Mechanisms", self._on_drag
            )
        model = self._models[recipe.model]
        model.show(values, in_link(recipe.differences))
        self._protocol.show(values, dict(recipe.protocol))
        if self._model_place.objects != [model.layout]:
            self._model_place[:] = [model.layout]
        for part in (model, self._protocol):
            part.show_only(only)
        for name, widget in widgets.items():
            widget.visible = (only is None or name in only) and (name != "rows" or bool(recipe.row_limit))
        self._actions.visible = widgets["data"].visible
        self._left_out.object = f"Left out: {', '.join(recipe.without)}"
        self._without.visible = bool(recipe.without)
        self._about.param.update(object=about, visible=bool(about))
