"""The paper's way of writing groups: `2-(6-7)-8`. Text counts features from 1; lists count them from 0."""

from __future__ import annotations

import collections
import numbers
import re
from collections.abc import Iterable, Sequence
from typing import Any

from museviz._errors import InputError

_EXAMPLE = "Write feature numbers from 1, with each group in brackets, like 2-(1-4)-3."
_TOKENS = re.compile(r"[0-9]{1,9}(?![0-9])|\.\.\.|[^-–—−,\s]")


def format_groups(groups: Iterable[Any], *, feature_numbers: Sequence[int] | None = None) -> str:
    """Write groups, or a plain order, as the paper does.

    Parameters
    ----------
    groups : iterable
        Features counted from 0. Each item is one feature, or a list of those in one group.
    feature_numbers : sequence of int, optional
        The number to write for each feature, such as a result's `feature_numbers`. By default, 1, 2, 3…

    Examples
    --------
    >>> import museviz as mv
    >>> mv.ial.format_groups([[1], [5, 6], [7]])
    '2-(6-7)-8'
    """
    texts = (
        [str(feature_numbers[feature] if feature_numbers else feature + 1) for feature in group]
        for group in _as_lists(groups)
    )
    return "-".join(text[0] if len(text) == 1 else f"({'-'.join(text)})" for text in texts)


def parse_groups(
    groups: str | Iterable[Any], features: int | None = None, *, feature_numbers: Sequence[int] | None = None
) -> list[list[int]]:
    """Read groups from text or lists, and give them as lists of features counted from 0.

    Parameters
    ----------
    groups : str or iterable
        Text counts features from 1. Commas or spaces may stand for its dashes, and `3-...-6` is `3-4-5-6`.
        Lists count features from 0.
    features : int, optional
        How many features there are. If it is given, each must appear exactly once.
    feature_numbers : sequence of int, optional
        The number by which text names each feature, such as a result's `feature_numbers`. Each must appear
        exactly once.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.ial.parse_groups("2-(6-7)-8")
    [[1], [5, 6], [7]]
    >>> mv.ial.parse_groups("8-(2-6)", feature_numbers=[2, 6, 8])
    [[2], [0, 1]]
    """
    parsed = _read(groups) if isinstance(groups, str) else _as_lists(groups)
    if not parsed or not all(parsed):
        raise InputError(f"A group is empty. {_EXAMPLE}")
    # From here on, features go by the numbers that the caller wrote.
    first = int(isinstance(groups, str))
    counts = collections.Counter(feature for group in parsed for feature in group)
    count = len(feature_numbers) if feature_numbers else features
    usual = list(range(first, first + (count or 0)))
    known = list(feature_numbers) if feature_numbers and first else usual
    places = {number: place for place, number in enumerate(known)}

    def refuse(wrong: Iterable[int], problem: str) -> None:
        if not (listed := ", ".join(map(str, wrong))):
            return
        if known != usual:
            advice = f"Give each of these features once: {abridged(', '.join(map(str, known)))}"
        else:
            advice = f"Give each feature once, counting from {first}" + (f" to {known[-1]}" if known else "")
        raise InputError(f"{problem}: {abridged(listed)}. {advice}.")

    refuse((f for f in counts if f < first or (count is not None and f not in places)), "No such feature")
    refuse((f for f, times in counts.items() if times > 1), "Repeated")
    refuse((f for f in known if f not in counts), "Left out")
    return [[places.get(feature, feature - first) for feature in group] for group in parsed]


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
            groups[-1].append(token)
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
