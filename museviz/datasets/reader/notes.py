"""What the user is told about the features: few notes, however many columns there are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from museviz.datasets.reader.values import MAY_BE_WORDS
from museviz.datasets.wording import counted, gathered, listed, quoted


def left_out_notes(reasons: Mapping[str, str]) -> list[str]:
    by_kind = defaultdict[str, dict[str, str]](dict)
    for name, why in reasons.items():
        kind = "it is text with too many values" if why.startswith("it is text with") else why
        by_kind[kind][name] = f"{quoted(name)} is left out: {why}."
    return [
        note
        for why, each in by_kind.items()
        for note in gathered(each, f"{{columns}} are left out; of each, {why}.")
    ]


def missing_notes(counts: Mapping[str, int]) -> list[str]:
    each = {
        name: f"{quoted(name)} has {counted(count, 'missing value')}."
        for name, count in counts.items()
        if count
    }
    return gathered(each, f"{{columns}} have {counted(sum(counts.values()), 'missing value')} in all.")


def tick_notes(names: list[str]) -> list[str]:
    each = {name: f"{quoted(name)} is ticked or blank, so its blanks are read as 0." for name in names}
    return gathered(each, "{columns} are ticked or blank, so their blanks are read as 0.")


def category_notes(features: Mapping[str, Any]) -> list[str]:
    cases, marks = {}, {}
    for name, column in features.items():
        if isinstance(column, pd.Categorical):
            words, where = column.categories, f"In {quoted(name)},"
            if alike := list(words[words.map(str.casefold).duplicated(keep=False)]):
                cases[name] = f"{where} {listed(alike)} differ only in case, and count as different values."
            if found := sorted(MAY_BE_WORDS.intersection(words)):
                marks[name] = f"{where} {listed(found)} is a value. missing={found} makes it a missing one."
    notes = gathered(cases, "{columns} hold values that differ only in case, and count as different.")
    return notes + gathered(marks, "In {columns}, NA or - is a value. missing=[…] makes it a missing one.")
