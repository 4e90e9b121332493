"""Users' values, as they appear in messages."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

# A note that begins so says that the data may not be what its owner meant. Such notes come first.
WARNING = "Warning: "


def quoted(value: Any) -> str:
    """A value on one short line."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 60 else text[:58] + "…" + text[-1]


def listed(values: Sequence[Any], most: int = 8) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(quoted(value) for value in values[:most]) + more


def counted(count: int, noun: str) -> str:
    plural = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{plural}"


def gathered(notes: Mapping[str, str], of_many: str) -> list[str]:
    """Notes of one kind, each by the column it is about. Past five, one sentence stands for them all."""
    if len(notes) <= 5:
        return list(notes.values())
    return [of_many.format(columns=f"{len(notes):,} columns ({listed(list(notes), 5)})")]


def choices(wanted: Any, names: Iterable[str], most: int = 20) -> str:
    """The sentence that follows "there is no such name"."""
    by_case = {name.casefold(): name for name in names}
    near = difflib.get_close_matches(str(wanted).casefold(), by_case, n=1)
    hint = f"Did you mean {quoted(by_case[near[0]])}? " if near else ""
    return f"{hint}Choose from {listed(list(by_case.values()), most)}."
