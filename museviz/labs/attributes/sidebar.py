"""The attribute lab's controls."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz.datasets import diabetes
from museviz.ial import APPROACHES
from museviz.labs.attributes.recipe import CATALOGUE, DATA, SETTINGS, Recipe
from museviz.labs.shared.controls import WIDE, Controls, button, text
from museviz.labs.shared.own_data import OWN, Own
from museviz.labs.shared.status import Status

_CHOICES = {
    "scaling": {"0 to 1": "minmax", "As given": "none"},
    "split": {"Random": "random", "File order": "file"},
}


class Sidebar:
    """Shows a recipe, and calls `on_change(name, value)`."""

    def __init__(
        self, status: Status, on_change: Callable[[str, Any], None], on_upload: Callable[[], None]
    ) -> None:
        self._controls = controls = Controls(status, on_change)
        self._recipe = Recipe()
        self._tables = {title: name for name, title in CATALOGUE["title"].items()}
        if not diabetes.own_copy():
            self._tables["Diabetes (withdrawn)"] = self._tables.pop("Diabetes")
        self._about = text(styles={"opacity": "0.72"}, margin=(0, 14, 4, 14))
        self._rest = pn.Column(**WIDE, margin=0)
        self._more = pmui.Accordion(
            ("Network", self._rest),
            title_variant="body1",
            active=[],
            disable_gutters=True,
            elevation=0,
            margin=(4, 0),
            **WIDE,
        )
        self._more.param.watch(self._fill_more, "active")
        approaches = {title: name for name, title in APPROACHES.items()}
        toggle: dict[str, Any] = {"widget": pmui.RadioButtonGroup, "size": "small", "margin": (6, 12)}
        upload = "Learn from a table of your own, or open a saved result."
        self.objects = [
            controls.add(DATA, options=dict(self._tables), margin=(10, 12, 6, 12)),
            self._about,
            button("Upload", upload, on_upload, margin=(2, 12), **WIDE),
            controls.add(SETTINGS["approach"], options=approaches, margin=(20, 12, 6, 12)),
            *(controls.add(SETTINGS[name], options=options, **toggle) for name, options in _CHOICES.items()),
            controls.add(SETTINGS["seed"], margin=(16, 12, 4, 12)),
            self._more,
        ]

    def show(self, recipe: Recipe, own: Own | None) -> None:
        self._recipe, options, about = recipe, dict(self._tables), ""
        if own or recipe.data == OWN:
            options[f"Yours: {own.name if own else 'not uploaded'}"] = OWN
        if recipe.data != OWN:
            entry = CATALOGUE.loc[recipe.data]
            about = f"{entry.description}\n{entry.rows:,} rows, {entry.features} features."
        self._about.param.update(object=about, visible=bool(about))
        self._controls.show({"data": recipe.data, **recipe.settings.as_dict()}, options={"data": options})

    def _fill_more(self, _: object) -> None:
        """Most visitors never open these, and every widget slows the page's start."""
        rest = [setting for name, setting in SETTINGS.items() if name not in self._controls.widgets]
        self._rest.extend(
            self._controls.add(s, getattr(self._recipe.settings, s.name), margin=(2, 0)) for s in rest
        )
