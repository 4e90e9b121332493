"""Letting the picture follow a slider while it is dragged."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from museviz.labs.shared.jobs import Worker

# The picture follows if the last one took less processor time than this. Otherwise it waits for the release.
QUICK_SECONDS = 1.0


class Drag:
    """Passes a control's values to `change(name, value, new_entry)`, which says whether anything changed.

    If each value cancelled the run before it, none would ever be shown. So while the `worker` is busy, only
    the latest value is kept, and its run starts when that work has ended. Back undoes a whole drag.
    """

    def __init__(self, worker: Worker, change: Callable[[str, Any, bool], bool]) -> None:
        self._worker, self._change = worker, change
        self._waiting: tuple[str, Any] | None = None
        self._in_history = False  # whether this drag has made its entry there
        self._is_quick = False

    def move(self, name: str, value: Any) -> None:
        if self._worker.busy:
            self._waiting = (name, value)
        elif self._is_quick:
            self._waiting = None
            self._in_history |= self._change(name, value, not self._in_history)

    def release(self, name: str, value: Any) -> None:
        """Take a control's final value at once."""
        new_entry, self._waiting, self._in_history = not self._in_history, None, False
        self._change(name, value, new_entry)

    def work_began(self) -> None:
        self._waiting = None

    def work_ended(self, seconds: float) -> None:
        self._is_quick = seconds < QUICK_SECONDS
        if self._waiting:
            self.move(*self._waiting)
