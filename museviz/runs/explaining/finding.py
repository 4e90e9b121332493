"""The Finding: one trouble that a run shows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    """A trouble that a run shows.

    Attributes
    ----------
    kind : str
        The trouble's short name, such as "chance" or "outlier".
    sentence : str
        What was found, with its numbers.
    row : int
        The place to look.
    mistakes : dict or None
        The keywords of `Run.mistakes` that show the trouble, if it is a kind of mistake.
    general : str
        The sentence without the values of any single row, for a page that must hold none.
    """

    kind: str
    sentence: str
    row: int
    mistakes: dict[str, Any] | None = field(default=None, repr=False)
    general: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "general", self.general or self.sentence)

    def __str__(self) -> str:
        return self.sentence
