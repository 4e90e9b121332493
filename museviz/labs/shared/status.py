"""The line where a lab shows progress, notes and failures."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import param

from museviz.labs.shared import assets
from museviz.plots.panel_patches import PlainComponent


class Status(PlainComponent):
    """All of its text is shown as text, so it may quote the user's. It takes no room while it is empty."""

    activity = param.String()
    fraction = param.Number(default=None, allow_None=True)
    failure = param.String()
    note = param.String()
    lesson = param.Dict({}, doc="The step of a lesson, as `Lesson.card` gives it.")

    _esm = assets.script("shared/web/status.js")
    _stylesheets: ClassVar = assets.styles("shared/web/status.css", "shared/web/lesson.css")

    def __init__(self, on_page: Callable[[int], None] = lambda page: None) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._on_page = on_page
        self._cancel: Callable[[], None] | None = None

    def working(self, text: str, fraction: float | None, cancel: Callable[[], None]) -> None:
        self._cancel = cancel
        self.param.update(activity=text, fraction=fraction)

    def idle(self) -> None:
        self._cancel = None
        self.activity = ""

    def fail(self, text: str) -> None:
        self.failure = text

    def clear(self) -> None:
        self.param.update(failure="", note="")

    def _handle_msg(self, data: Any) -> None:
        if isinstance(data, dict) and isinstance(data.get("page"), int):
            self._on_page(data["page"])
        elif self._cancel:
            self._cancel()
            self.note = "Cancelled."
