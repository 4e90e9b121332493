"""A limit on how much work runs at once, with the rest waiting in the order in which it came."""

from __future__ import annotations

import threading
from collections.abc import Callable


class Turns:
    """A line in which the first `at_once` holders may work."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._line: list[object] = []
        self._moved = threading.Condition()

    def take(self, holder: object, while_waiting: Callable[[int], None]) -> None:
        """Wait for a turn. `while_waiting` is told the place in line, from 1, and may raise to give up."""
        with self._moved:
            if holder not in self._line:
                self._line.append(holder)
        try:
            while (place := self._wait(holder)) > 0:
                while_waiting(place)
        except BaseException:
            self.give_back(holder)
            raise

    def give_back(self, holder: object) -> None:
        with self._moved:
            if holder in self._line:
                self._line.remove(holder)
                self._moved.notify_all()

    def _wait(self, holder: object) -> int:
        with self._moved:
            if self._line.index(holder) >= self._at_once:
                self._moved.wait(0.1)
            return self._line.index(holder) - self._at_once + 1
