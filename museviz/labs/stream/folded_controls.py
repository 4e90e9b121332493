"""The widgets for a group of settings: a few in view, and the rest folded away."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz._settings import Setting
from museviz.labs.shared.controls import WIDE, Controls, OnChange
from museviz.labs.shared.status import Status
from museviz.labs.stream.recipe import PROTOCOL_STOPS


class FoldedControls:
    """Those of the `settings` that are not named in `main` go under `title`."""

    def __init__(
        self,
        status: Status,
        on_change: OnChange,
        settings: Iterable[Setting],
        main: Sequence[str],
        title: str,
        on_drag: OnChange | None = None,
    ) -> None:
        self._controls, self._title = Controls(status, on_change, on_drag), title
        self._values: dict[str, Any] = {}
        named = {setting.name: setting for setting in settings}
        self._folded = {name: setting for name, setting in named.items() if name not in main}
        self._content = pn.Column(**WIDE, margin=0)
        self._fold = pmui.Accordion(
            (title, self._content),
            title_variant="body1",
            active=[],
            disable_gutters=True,
            elevation=0,
            margin=0,
            visible=bool(self._folded),
            **WIDE,
        )
        self._fold.param.watch(self._unfold, "active")
        in_view = [self._add(named[name], 12) for name in main if name in named]
        self.layout = pn.Column(*in_view, self._fold, margin=0, **WIDE)

    def show(self, values: Mapping[str, Any], changed: Iterable[str] = ()) -> None:
        """The fold opens if it holds a setting that has `changed`, since that bears on the figures."""
        self._values = dict(values)
        self._controls.show(values)
        if not self._content and self._folded.keys() & set(changed):
            self._fold.active = [0]

    def show_only(self, names: Sequence[str] | None) -> None:
        """Hide all but those that a lesson names. None shows all."""
        if names is not None and self._folded.keys() & set(names):
            self._fold.active = [0]
        self._fold.visible = bool(self._folded.keys() & set(self._folded if names is None else names))
        for name, widget in self._controls.widgets.items():
            widget.visible = names is None or name in names

    def _add(self, setting: Setting, side: int) -> Any:
        value = self._values.get(setting.name)
        if stops := PROTOCOL_STOPS.get(setting):
            look: dict[str, Any] = {"options": list(stops), "size": "small", "margin": (2, side + 2)}
            return self._controls.add(setting, value, pmui.DiscreteSlider, **look)
        boxed = not (setting.slider or isinstance(setting.default, bool))
        return self._controls.add(setting, value, margin=(10, side, 4, side) if boxed else (2, side + 2))

    def _unfold(self, _: object) -> None:
        """Most visitors never open these, and every widget slows the page's start."""
        if not self._content:
            self._content[:] = [self._add(setting, 4) for setting in self._folded.values()]
