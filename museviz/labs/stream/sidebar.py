"""The stream lab's controls."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz.labs.shared.controls import WIDE, Controls, button, text
from museviz.labs.shared.status import Status
from museviz.labs.stream.recipe import (
    CATALOGUE,
    DATA,
    DELAY,
    MODEL_SETTINGS,
    OWN,
    PRESET,
    PRESETS,
    ROWS,
    Recipe,
)

MAIN_SETTINGS = ("eta", "epsilon", "learning_rate")
_STREAMS = {title: name for name, title in CATALOGUE.query("kind == 'stream'")["title"].items()}
_SOFT: dict[str, Any] = {"styles": {"opacity": "0.72"}, "margin": (0, 14, 4, 14)}


class Sidebar:
    """Shows a recipe, and calls `on_change(name, value)`. `actions` are the buttons under the data."""

    def __init__(
        self,
        status: Status,
        on_change: Callable[[str, Any], None],
        actions: dict[str, tuple[str, Callable[[], None]]],
    ) -> None:
        self._controls = controls = Controls(status, on_change)
        self._recipe = Recipe()
        self._about = text(**_SOFT)
        self._mechanisms = pmui.Accordion(
            ("Mechanisms", pn.Column(**WIDE, margin=0)),
            title_variant="body1",
            active=[],
            disable_gutters=True,
            elevation=0,
            margin=(4, 0),
            **WIDE,
        )
        self._mechanisms.param.watch(self._fill_mechanisms, "active")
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
            pn.Row(
                *(button(label, *action, margin=(2, 4), **WIDE) for label, action in actions.items()),
                margin=(0, 8),
                **WIDE,
            ),
            controls.add(
                PRESET, widget=pmui.RadioButtonGroup, options=presets, size="small", margin=(14, 12, 10, 12)
            ),
            *(controls.add(MODEL_SETTINGS[name]) for name in MAIN_SETTINGS),
            controls.add(
                DELAY, widget=pmui.DiscreteSlider, options=[1, 10, 50, 100, 250, 500, 1000, 2500], **slider
            ),
            controls.add(MODEL_SETTINGS["seed"], margin=(10, 12, 4, 12)),
            self._mechanisms,
        ]

    def show(self, recipe: Recipe, own_name: str | None) -> None:
        self._recipe, widgets = recipe, self._controls.widgets
        options = dict(_STREAMS)
        if own_name is not None:
            options[f"Yours: {own_name}"] = OWN
        if recipe.data not in options.values():
            options[
                "Your own drift" if recipe.composed else CATALOGUE["title"].get(recipe.data, "Your file")
            ] = recipe.data
        about = CATALOGUE["description"].get(recipe.data, "")
        self._about.param.update(object=about, visible=bool(about))
        widgets["rows"].visible = recipe.cut_short
        values = {
            "data": recipe.data,
            "rows": recipe.rows,
            "preset": recipe.preset,
            "chunk_size": recipe.chunk_size,
        }
        self._controls.show({**values, **recipe.settings.as_dict()}, options={"data": options})

    def _fill_mechanisms(self, _: object) -> None:
        """Most visitors never open these, and every widget slows the page's start."""
        rest = [setting for name, setting in MODEL_SETTINGS.items() if name not in self._controls.widgets]
        margin: dict[str, Any] = {"margin": (2, 6)}
        self._mechanisms[0].extend(
            self._controls.add(s, getattr(self._recipe.settings, s.name), **margin) for s in rest
        )
