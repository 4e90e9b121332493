"""The paper's way of writing groups: `2-(6-7)-8`. Text counts features from 1; lists count them from 0."""

from __future__ import annotations

import collections
import numbers
import re
from collections.abc import Iterable
from typing import Any

from museviz._errors import InputError

_EXAMPLE = "Write feature numbers from 1, with each group in brackets, like 2-(1-4)-3."
_TOKENS = re.compile(r"[0-9]{1,9}(?![0-9])|\.\.\.|[^-–—−,\s]")


def format_groups(groups: Iterable[Any]) -> str:
    """Write groups, or a plain order, as the paper does.

    >>> format_groups([[1], [5, 6], [7]])
    '2-(6-7)-8'
    """
    texts = ([str(feature + 1) for feature in group] for group in _as_lists(groups))
    return "-".join(text[0] if len(text) == 1 else f"({'-'.join(text)})" for text in texts)


def parse_groups(groups: str | Iterable[Any], features: int | None = None) -> list[list[int]]:
    """Read groups from text or lists. Given the count of `features`, each must be there exactly once.

    Commas or spaces may stand for dashes, and `3-...-6` is `3-4-5-6`.

    >>> parse_groups("2-(6-7)-8")
    [[1], [5, 6], [7]]
    """
    typed = isinstance(groups, str)
    parsed = _read(groups) if isinstance(groups, str) else _as_lists(groups)
    if not parsed or not all(parsed):
        raise InputError(f"A group is empty. {_EXAMPLE}")
    counts = collections.Counter(feature for group in parsed for feature in group)
    first = int(typed)

    def refuse(wrong: Iterable[int], problem: str) -> None:
        if listed := ", ".join(str(feature + first) for feature in wrong):
            span = f"from {first}" if features is None else f"from {first} to {features - 1 + first}"
            raise InputError(f"{problem}: {abridged(listed)}. Give each feature once, counting {span}.")

    refuse((f for f in counts if f < 0 or (features is not None and f >= features)), "No such feature")
    refuse((f for f, count in counts.items() if count > 1), "Repeated")
    refuse((f for f in range(features or 0) if f not in counts), "Left out")
    return parsed


def abridged(text: str, width: int = 60) -> str:
    """The start of a long list, cut between two items."""
    return text if len(text) <= width else re.sub(r"(?<=[-, ])[^-, ]*$", "", text[:width]) + "…"


def _read(text: str) -> list[list[int]]:
    groups: list[list[int]] = []
    inside = False
    for token in _tokens(text):
        if isinstance(token, int):
            if not inside:
                groups.append([])
            groups[-1].append(token - 1)
        elif token == (")" if inside else "("):
            inside = not inside
            if inside:
                groups.append([])
        else:
            raise InputError(f"Did not expect {token!r} in {abridged(text)!r}. {_EXAMPLE}")
    if inside:
        raise InputError(f"A bracket is left open in {abridged(text)!r}. {_EXAMPLE}")
    return groups


def _tokens(text: str) -> list[int | str]:
    """Numbers and other marks, with each `a-...-b` written out."""
    tokens: list[int | str] = []
    for word in _TOKENS.findall(text.replace("…", "...")):
        if not (word.isascii() and word.isdigit()):
            tokens.append(word)
            continue
        number = int(word)
        match tokens[-2:]:
            case [int(start), "..."] if start != number and len(tokens) + abs(number - start) < 1_000_000:
                direction = 1 if number > start else -1
                tokens[-1:] = range(start + direction, number, direction)
        tokens.append(number)
    return tokens


def _as_lists(groups: Iterable[Any]) -> list[list[int]]:
    try:
        lists: list[list[Any]] = [
            [group] if isinstance(group, numbers.Number) else list(group) for group in groups
        ]
        if all(isinstance(f, numbers.Integral) and not isinstance(f, bool) for group in lists for f in group):
            return [[int(feature) for feature in group] for group in lists]
    except TypeError:
        pass
    raise InputError("Groups are text like '2-(1-4)-3', or whole numbers from 0 like [1, [0, 3], 2].")
