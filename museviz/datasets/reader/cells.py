"""A table's cells as read, before their meaning is worked out."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

import pandas as pd


@dataclasses.dataclass
class Cells:
    frame: pd.DataFrame  # Its column labels and index mean nothing.
    names: list[str] | None
    place: Callable[[int], str] = "row {:,}".format  # Where the user finds a row.
    typed: bool = True  # False for text files, where a label's type has to be read from its spelling.
    decimal: str | None = "."  # The mark to assume for 1.234 or 1,234; None if the file leaves it open.
    notes: list[str] = dataclasses.field(default_factory=list)
    # What an ARFF header declares, by column: "number", "text", "date", or the values allowed.
    declared: dict[int, str | list[str]] = dataclasses.field(default_factory=dict)
