"""Widgets made from declared settings."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.labs.shared.status import Status
from museviz.plots import panel_patches

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}
OnChange = Callable[[str, Any], None]


class Controls:
    """Makes a widget for each setting, and calls `on_change(name, value)` with checked values only.

    A slider does so when it is released. Until then it calls `on_drag` in the same way, if that is given.
    A value that is refused gets a sentence in `status`, and its widget goes back to the value in force.
    """

    def __init__(self, status: Status, on_change: OnChange, on_drag: OnChange | None = None) -> None:
        self.widgets: dict[str, Any] = {}
        self._status, self._on_change, self._on_drag = status, on_change, on_drag
        self._showing = False
        self._in_force: dict[str, Any] = {}

    def add(self, setting: Setting, value: Any = None, widget: type | None = None, **options: Any) -> Any:
        """The usual widget for the setting's type, or else `widget`; `options` go to the widget."""
        usual, defaults = _widget_for(setting)
        options = {**({} if widget else defaults), **WIDE, **options}
        made = (widget or usual)(label=setting.label, description=setting.help, **options)
        self.widgets[setting.name] = made
        self.show({setting.name: setting.default if value is None else value})
        panel_patches.report_at_once(made)
        is_slider = "Slider" in type(made).__name__
        if is_slider:
            panel_patches.on_release(made, lambda value: self._changed(setting, value, self._on_change))
        if tell := self._on_drag if is_slider else self._on_change:
            made.param.watch(lambda event: self._changed(setting, event.new, tell), "value")
        return made

    def show(self, values: Mapping[str, Any], options: Mapping[str, Any] | None = None) -> None:
        """Move the widgets, and give some of them other `options`, without calling back."""
        self._showing = True
        try:
            for name, choices in (options or {}).items():
                if self.widgets[name].options != choices:
                    self.widgets[name].param.update(options=choices, value=values[name])
                    # The page knows a value by its label, which may be all that has changed.
                    self.widgets[name].param.trigger("value")
            for name in values.keys() & self.widgets.keys():
                widget, value = self.widgets[name], values[name]
                self._in_force[name] = value
                if isinstance(widget, pmui.DiscreteSlider):
                    widget.options = sorted({*widget.options, value})
                elif isinstance(widget, pmui.FloatSlider | pmui.IntSlider):
                    widget.param.update(start=min(widget.start, value), end=max(widget.end, value))
                # A value that only lacks its rounding error would pull back a slider that is being dragged.
                if not (isinstance(value, float) and math.isclose(value, widget.value or 0, rel_tol=1e-12)):
                    widget.value = value
        finally:
            self._showing = False

    def _changed(self, setting: Setting, value: Any, tell: OnChange) -> None:
        if self._showing:
            return
        if value is None:  # The box was emptied.
            self._put_back(setting)
            return
        try:
            checked = setting.check(round(value, 9) if isinstance(value, float) else value)
        except InputError as error:
            self._status.fail(str(error))
            self._put_back(setting)
        else:
            self._in_force[setting.name] = checked
            tell(setting.name, checked)

    def _put_back(self, setting: Setting) -> None:
        self.show({setting.name: self._in_force[setting.name]})


def _widget_for(setting: Setting) -> tuple[type, dict[str, Any]]:
    kind = type(setting.default)
    if kind is bool:
        return pmui.Switch, {"size": "small", "margin": (2, 14)}
    if setting.choices:
        return pmui.Select, {"options": list(setting.choices), "size": "small"}
    if kind is str:
        return pmui.TextInput, {"size": "small"}
    if setting.slider:
        start, end, step = map(kind, setting.slider)
        look = {"start": start, "end": end, "step": step, "size": "small", "margin": (2, 14)}
        return (
            (pmui.IntSlider, look) if kind is int else (pmui.FloatSlider, {**look, "format": "0[.][00000]"})
        )
    start, end = setting.bounds or (None, None)
    return pmui.IntInput if kind is int else pmui.FloatInput, {"start": start, "end": end, "size": "small"}


def text(content: str = "", **options: Any) -> pn.pane.Str:
    """A paragraph that is never read as markup, so it may hold the user's own text."""
    style = "pre { font: inherit; font-size: 13px; line-height: 1.45; margin: 0; white-space: pre-wrap; }"
    return pn.pane.Str(content, **{**WIDE, "stylesheets": [style], **options})


def button(label: str, help: str, on_click: Callable[[], Any], **options: Any) -> pmui.Button:
    options = {"variant": "outlined", "size": "small", **options}
    return pmui.Button(label=label, description=help, on_click=lambda _: on_click(), **options)


def dialog(title: str, *content: Any, width: int) -> pmui.Dialog:
    """An open dialog, which is narrower than `width` pixels only where the screen is."""
    paper = {"width": width, "maxWidth": "calc(100% - 16px)", "maxHeight": "calc(100% - 16px)", "margin": 1}
    style = {"& .MuiDialog-paper": paper | {"backgroundImage": "none", "border": 1, "borderColor": "divider"}}
    return pmui.Dialog(*content, title=title, show_close_button=True, open=True, sx=style)


def code_block() -> pn.pane.Str:
    style = (
        "pre { margin: 0; padding: 12px; border-radius: 8px; font-size: 12px; line-height: 1.5; "
        "white-space: pre-wrap; background: color-mix(in srgb, currentColor 6%, transparent); }"
    )
    return pn.pane.Str(stylesheets=[style], **WIDE)
