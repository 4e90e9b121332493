"""Users' values, as they appear in messages."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np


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


def choices(wanted: Any, names: Iterable[str], most: int = 20) -> str:
    """The sentence that follows "there is no such name"."""
    by_case = {name.casefold(): name for name in names}
    near = difflib.get_close_matches(str(wanted).casefold(), by_case, n=1)
    hint = f"Did you mean {quoted(by_case[near[0]])}? " if near else ""
    return f"{hint}Choose from {listed(list(by_case.values()), most)}."
