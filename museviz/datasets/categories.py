"""Which values of a text column get a feature, when its rows arrive one at a time."""

from __future__ import annotations

from collections.abc import Iterable

from museviz.datasets.limits import MAX_TEXT_VALUES
from museviz.datasets.wording import quoted

# This many values get a feature at first sight, however much the column looks like an id.
_TRUSTED_VALUES = 10


class Categories:
    """The table reader sees a whole column before it calls it an id, and a stream cannot wait for that.

    So while nearly every row has brought a value of its own, a value gets a feature only when it recurs.
    """

    def __init__(self, known: Iterable[str] = (), first_row: int = 0) -> None:
        self.kept = dict.fromkeys(known)
        self.full = False  # whether a value has come after the limit was reached
        self._seen, self._first_row = set(self.kept), first_row

    def admits(self, value: str, row: int) -> bool:
        """Take note of the value in that row, and say whether it has a feature."""
        if value not in self._seen:
            if len(self._seen) >= MAX_TEXT_VALUES:
                self.full = True
                return False
            self._seen.add(value)
            if len(self._seen) > max(_TRUSTED_VALUES, 0.8 * (row - self._first_row + 1)):
                return False
        self.kept[value] = None
        return True


def too_many_values(name: str) -> str:
    return (
        f"{quoted(name)} is text with more than {MAX_TEXT_VALUES} values, like an id. "
        "Its further values get no feature."
    )
