"""A track as plain columns of numbers, apart from the chart that shows it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from museviz.drawings.palette import MUTED

COLUMNS = {
    "bands": ("left", "right", "bottom", "top", "colour", "alpha"),
    "rules": ("x", "bottom", "top", "colour", "dash"),
    "lines": ("xs", "ys", "colour", "dash", "width", "alpha"),
    "marks": ("x", "y", "colour", "marker", "size", "fill"),
    "keys": ("x", "text", "colour"),
    "notes": ("left", "right", "bottom", "top", "text"),
}
_LETTER_WIDTH = 5.7


def _empty() -> dict[str, dict[str, list[Any]]]:
    return {part: {column: [] for column in columns} for part, columns in COLUMNS.items()}


@dataclass
class Drawing:
    """The x axis is rows. Each `add` takes columns, of which a single value stands for all."""

    title: str
    low: float
    high: float
    ticks: dict[float, str]
    parts: dict[str, dict[str, list[Any]]] = field(default_factory=_empty)
    axis_label: str = "row"
    _unwritten: list[tuple[Any, Any, Iterator[str]]] = field(default_factory=list, repr=False)

    def add(self, part: str, **columns: Any) -> None:
        count = max((len(v) for v in columns.values() if np.ndim(v)), default=1)
        for name, value in columns.items():
            self.parts[part][name] += np.asarray(value).tolist() if np.ndim(value) else [value] * count

    def line(
        self, x: Any, y: Any, colour: str, dash: str = "solid", width: float = 1.5, alpha: float = 1.0
    ) -> None:
        values = (np.array(x, float), np.array(y, np.float32), colour, dash, width, alpha)
        for name, value in zip(COLUMNS["lines"], values, strict=True):
            self.parts["lines"][name].append(value)

    def mark(self, x: Any, y: Any, colour: Any, marker: str, size: float = 7, fill: float = 1.0) -> None:
        self.add("marks", x=x, y=y, colour=colour, marker=marker, size=size, fill=fill)

    def rule(self, x: Any, colour: str, dash: str) -> None:
        self.add("rules", x=x, bottom=self.low, top=self.high, colour=colour, dash=dash)

    def key(self, text: str, colour: str = MUTED, gap: float = 18) -> None:
        """One more entry in the legend, which runs along the top after the title, `gap` pixels on."""
        keys = self.parts["keys"]
        start = keys["x"][-1] + _LETTER_WIDTH * len(keys["text"][-1]) if keys["x"] else 6.6 * len(self.title)
        self.add("keys", x=start + gap, text=text, colour=colour)

    def note(self, left: Any, right: Any, text: Iterable[str]) -> None:
        """Text for the tooltip, over the whole height.

        Making hundreds of texts is slow, so those that come from a generator wait for `write_notes`.
        """
        if isinstance(text, Iterator):
            self._unwritten.append((left, right, text))
        else:
            self.add("notes", left=left, right=right, bottom=self.low, top=self.high, text=text)

    def write_notes(self) -> None:
        while self._unwritten:
            left, right, texts = self._unwritten.pop(0)
            self.note(left, right, list(texts))
