"""Which rows of a rewritten file have been given out before.

A file that starts again may be a new one, as after a rotation, or the old one with a cell corrected. Only its
rows can tell, so a short hash of each is kept: eight bytes a row, for as long as the row is in the file.
"""

from __future__ import annotations

import array
import math
import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# The chance that a stretch of new rows may have of being found among the old ones.
_CHANCE = 1e-6
_LONGEST_STRETCH = 32
_MOST_PROBES = 100


class RowKey(NamedTuple):
    """The label has no part in it, so a row stays the same row when its label is corrected."""

    features: int
    time: int
    time_form: str  # such as 0-0-0 0:0


BAD_LINE = RowKey(0, 0, "")
SPOILED_ROW = RowKey(1, 0, "")  # It was given out, and its line can no longer be read.


def key_of(features: Sequence[float | str], time: str | None) -> RowKey:
    """Numbers are rounded, because a spreadsheet saves fewer digits than it was given."""
    text = "\0".join(cell if isinstance(cell, str) else f"{cell:.6g}" for cell in features)
    when = (time or "").encode(errors="replace")
    return RowKey(
        zlib.crc32(text.encode(errors="replace")) or 1, zlib.crc32(when), re.sub(r"\d+", "0", time or "")
    )


class SeenRows:
    """The rows of the file as it is, and after a restart those of the file as it was."""

    def __init__(self) -> None:
        self._now, self._time_form = array.array("I"), ""  # For each row, its two hashes.
        self._ahead = np.zeros((0, 2), np.uint32)  # The old rows that the file has not come to again.
        self._old_time_form = ""

    @property
    def expects_old_rows(self) -> bool:
        return len(self._ahead) > 0

    def add(self, key: RowKey) -> None:
        self._now.extend(key[:2])
        self._time_form = self._time_form or key.time_form

    def start_again(self) -> None:
        self._ahead = np.concatenate([np.array(self._now, np.uint32).reshape(-1, 2), self._ahead])
        self._old_time_form = self._time_form or self._old_time_form
        self._now, self._time_form = array.array("I"), ""

    def match(self, keys: list[RowKey]) -> list[bool] | None:
        """For each of the next rows, whether it was given out before. None if they are too few to tell.

        The list is empty if these rows do not carry on the old file, which is then forgotten.
        """
        # Where a spreadsheet has written the times in its own form, they cannot be compared.
        timed = next((key.time_form for key in keys if key.time_form), "") == self._old_time_form
        new, old = (rows[:, 0] ^ (rows[:, 1] * timed) for rows in (_hashes(keys), self._ahead))
        chance = _chance_of_equal(old[old > 0])
        stretch = min(math.ceil(math.log(_CHANCE / len(old), min(chance, 0.9))), _LONGEST_STRETCH)
        if len(new) < min(stretch, len(old)) and np.array_equal(new, old[: len(new)]):
            return None
        # Where rows hardly ever recur, one that is among the old ones has been moved, as by sorting.
        moved = np.isin(new, old) & (new > 0) & (chance * len(old) < 0.1)
        if _resemble(new, old, chance, stretch):
            seen, passed = _align(new, old, stretch)
            self._ahead = self._ahead[passed:]
            return (seen | (moved & ~np.isin(new, new[seen]))).tolist()
        if 2 * moved.sum() > min(len(new), len(old)):
            self._ahead = self._ahead[~np.isin(old, new)]
            return moved.tolist()
        self._ahead = self._ahead[:0]
        return []


def _hashes(keys: list[RowKey]) -> np.ndarray:
    return np.array([key[:2] for key in keys], np.uint32)


def _chance_of_equal(hashes: np.ndarray) -> float:
    """That two different rows are equal. It is high where each column has few values."""
    counts = np.unique(hashes[:100_000], return_counts=True)[1]
    return float(((counts * (counts - 1)).sum() + 1) / (counts.sum() * (counts.sum() - 1) + 2))


def _resemble(new: np.ndarray, old: np.ndarray, chance: float, stretch: int) -> bool:
    """Whether most rows are equal place for place, or most stretches of rows are somewhere in the old."""
    count = min(len(new), len(old))
    readable = old[:count] > 0
    equal = (new[:count] == old[:count])[readable]
    if count >= min(stretch, len(old)) and len(equal) and equal.mean() >= (1 + chance) / 2 - 0.05:
        return True
    starts, whole = range(0, count - stretch + 1, stretch)[:_MOST_PROBES], old.tobytes()
    stretches = [new[start : start + stretch] for start in starts]
    return 2 * sum(bool(rows.all()) and rows.tobytes() in whole for rows in stretches) >= max(1, len(starts))


def _align(new: np.ndarray, old: np.ndarray, stretch: int) -> tuple[np.ndarray, int]:
    """Whether each new row stands for an old one that was read, and how many old rows that accounts for."""
    new_bytes, old_bytes, size = new.tobytes(), old.tobytes(), new.itemsize
    seen, at = [], 0
    for row in range(len(new)):
        if at < len(old) and new[row] != old[at]:
            following = min(stretch, len(new) - row - 1, len(old) - at - 1)
            in_step = following and np.array_equal(new[row + 1 :][:following], old[at + 1 :][:following])
            if not in_step and (found := old_bytes.find(new[row : row + stretch].tobytes(), at * size)) >= 0:
                at = found // size  # Rows were removed.
            elif not in_step and new_bytes.find(old[at : at + stretch].tobytes(), row * size) >= 0:
                seen.append(False)  # This row was put in.
                continue
        # An old row that differs has been corrected. If it could not be read then, it is new now.
        seen.append(at < len(old) and bool(old[at]))
        at += 1
    return np.array(seen), at
