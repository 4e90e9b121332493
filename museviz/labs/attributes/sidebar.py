"""The attribute lab's controls."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz.datasets import diabetes
from museviz.ial.settings import APPROACHES, approach_title
from museviz.labs.attributes.recipe import CATALOGUE, DATA, SETTINGS, Recipe
from museviz.labs.shared.controls import WIDE, Controls, button, text
from museviz.labs.shared.own_data import OWN, Own
from museviz.labs.shared.status import Status

_CHOICES = {
    "criterion": {"AD": "ad", "Wilks’ Λ": "wilks"},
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
        toggle: dict[str, Any] = {"widget": pmui.RadioButtonGroup, "size": "small", "margin": (6, 12)}
        upload = "Learn from a table of your own, or open a saved result."
        self._upload = button("Upload", upload, on_upload, margin=(2, 12), **WIDE)
        self.objects = [
            controls.add(DATA, options=dict(self._tables), margin=(10, 12, 6, 12)),
            self._about,
            self._upload,
            controls.add(SETTINGS["approach"], options=_approaches(self._recipe), margin=(20, 12, 6, 12)),
            *(controls.add(SETTINGS[name], options=options, **toggle) for name, options in _CHOICES.items()),
            controls.add(SETTINGS["seed"], margin=(16, 12, 4, 12)),
            self._more,
        ]

    def show(self, recipe: Recipe, own: Own | None, only: list[str] | None = None) -> None:
        """A lesson may show `only` some of the controls, by the names of their link fields."""
        self._recipe, options, about = recipe, dict(self._tables), ""
        if own or recipe.data == OWN:
            options[f"Yours: {own.name if own else 'not uploaded'}"] = OWN
        if recipe.data != OWN:
            entry = CATALOGUE.loc[recipe.data]
            about = f"{entry.description}\n{entry.rows:,} rows, {entry.features} features."
        self._about.param.update(object=about, visible=bool(about))
        lists = {"data": options, "approach": _approaches(recipe)}
        self._controls.show({"data": recipe.data, **recipe.settings.as_dict()}, options=lists)
        folded = set(only or ()) - self._controls.widgets.keys()
        self._more.param.update(visible=only is None or bool(folded), **{"active": [0]} if folded else {})
        for name, widget in self._controls.widgets.items():
            widget.visible = only is None or name in only
        self._upload.visible = self._controls.widgets["data"].visible

    def _fill_more(self, _: object) -> None:
        """Most visitors never open these, and every widget slows the page's start."""
        rest = [setting for name, setting in SETTINGS.items() if name not in self._controls.widgets]
        self._rest.extend(
            self._controls.add(s, getattr(self._recipe.settings, s.name), margin=(2, 0)) for s in rest
        )


def _approaches(recipe: Recipe) -> dict[str, str]:
    return {approach_title(name, recipe.settings.criterion): name for name in APPROACHES}
