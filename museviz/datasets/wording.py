"""Users' values, as they appear in messages."""

from __future__ import annotations

import difflib
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

# A note that begins so says that the data may not be what its owner meant. Such notes come first.
WARNING = "Warning: "
_OPTIONS = (
    "target|labels|drop|keep|as_text|time|time_format|header|header_lines|skip_lines|delimiter|decimal"
    "|encoding|missing|sheet|member"
)
_TEXT = r""""[^"]*"|'[^']*'"""
# Advice is written with the reader's keywords, such as keep=['id']. One after a quote is the user's own text.
_ADVICE = re.compile(rf"""(?<![\w'"])({_OPTIONS})=({_TEXT}|\[(?:{_TEXT}|[^\]])*\]|\w+|…)""")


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


def reworded(message: str, spell: Callable[[str, list[str], bool], str]) -> str:
    """A message of the reader's, with each keyword as `spell` gives it.

    `spell` gets the option's name, its values, and whether those were a list. "…" stands for any value.
    """

    def one(match: re.Match[str]) -> str:
        given = re.findall(rf"{_TEXT}|\w+|…", match[2])
        return spell(
            match[1], [value[1:-1] if value[0] in "'\"" else value for value in given], match[2][0] == "["
        )

    return _ADVICE.sub(one, message)


def with_flags(message: str) -> str:
    """A message of the reader's, with the command line's flags in place of Python's keywords."""

    def flag(name: str, given: list[str], is_list: bool) -> str:
        name = name.replace("_", "-")
        if given in (["True"], ["False"]) and not is_list:
            return f"--{name}" if given == ["True"] else f"--no-{name}"
        return " ".join(
            f"--{name}" + ("" if value == "…" else f" {shlex.quote(value)}") for value in given or [""]
        )

    return reworded(message, flag)


def without_options(message: str) -> str:
    """A message of the reader's without the advice that names an option."""
    sentences = []
    for sentence in re.split(r"(?<=\.) (?=[A-Z])", message):
        ways = sentence.split(", or ")
        if not _ADVICE.search(sentence):
            sentences.append(sentence)
        elif not _ADVICE.search(ways[0]):
            sentences.append(f"{ways[0]}.")
    return " ".join(sentences)
