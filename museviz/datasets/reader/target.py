"""A column as labels, or the reason why it cannot be."""

from __future__ import annotations

import dataclasses
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.labels import spelling_keys
from museviz.datasets.reader import values
from museviz.datasets.reader.columns import Column, distinct, fault
from museviz.datasets.reader.options import Options
from museviz.datasets.wording import WARNING, counted, listed, quoted

_ANOTHER = "Choose another column as the target"
# Among numbered classes only these might be a class too. NA or null there is plainly a gap.
_AMONG_NUMBERS = {"-", "–", "—", "--", "none", "nil"}
RECALCULATE = "Open the file in a spreadsheet program and save it, which stores the values."


def labels_of(column: Column, options: Options, as_text: bool, keep: bool, notes: list[str]) -> np.ndarray:
    """One label a row, None where there is none.

    `as_text` takes every value for a class, and `keep` takes marks such as "-" for classes.
    """
    name, cells = quoted(column.name), column.source
    if column.problem and not as_text:
        raise InputError(column.problem)
    if column.kind == "date" and not as_text:
        raise InputError(f"The target {name} holds dates or times. {_ANOTHER}, or name it in as_text=[…].")
    if as_text and column.kind != "text":
        column = column.as_text(options.missing)
    if options.missing is None and (marks := _doubtful_marks(column)):
        column = dataclasses.replace(column, raw=column.written())
        column = column.as_text(["", "?"]) if keep else _with_marks_settled(column, marks, notes)
    codes, classes = _classes(column, as_text)
    if not as_text and not isinstance(cells.declared.kinds.get(column.position), list):
        codes, classes = _with_spellings_joined(codes, classes, notes)
    rows = int((codes >= 0).sum())
    if not classes and column.position in cells.declared.uncalculated:
        raise InputError(f"The target {name} holds formulas with no stored value. {RECALCULATE}")
    if not classes:
        raise InputError(f"The target {name} is empty. {_ANOTHER}.")
    if len(classes) == 1:
        raise InputError(
            f"The target {name} has a single class: {quoted(classes[0])} in every labelled row from "
            f"{cells.place(int((codes >= 0).argmax()))} on. {_ANOTHER}, or add rows of a second class."
        )
    if not as_text:
        _refuse_measurements(column, codes, classes, rows)
    if len(classes) > limits.MAX_CLASSES:
        raise InputError(
            f"The target {name} has {len(classes):,} different values, and the limit is "
            f"{limits.MAX_CLASSES} classes. {_ANOTHER}."
        )
    if rows < len(codes):
        notes.append(
            f"{counted(len(codes) - rows, 'row')} without a label will be predicted, not learned from."
        )
    return np.fromiter([*classes, None], dtype=object)[codes]


def _doubtful_marks(column: Column) -> Counter[str]:
    """How often each mark stands in the column that could be a class as well as a missing label."""
    declared, words = column.source.declared, getattr(column.values, "categories", None)
    if isinstance(declared.kinds.get(column.position), list) or (words is None and not column.missing):
        return Counter()
    codes, cells = distinct(column.written())
    settled = {"", "?", "<null>", *declared.quoted, *(["-"] if words is not None and "+" in words else [])}
    found = Counter[str]()
    for mark, count in zip(map(str, cells), np.bincount(codes[codes >= 0]).tolist(), strict=True):
        if mark not in settled and (
            mark.lower() in _AMONG_NUMBERS if words is None else mark in values.MISSING
        ):
            found[mark] += count
    return found


def _with_marks_settled(column: Column, marks: Counter[str], notes: list[str]) -> Column:
    """They are missing labels, unless the column would then have a single class."""
    name, (mark, count) = quoted(column.name), marks.most_common(1)[0]
    without = column.as_text({"", "?", "<null>", *marks})
    classes = without.values.categories  # type: ignore[union-attr]
    if len(classes) == len(marks) == 1 and mark in ("-", "–", "—", "NA"):
        notes.append(
            f"{WARNING}{quoted(mark)} is read as a class of {name}, in {counted(count, 'row')}, as "
            f"there is only one other class. If it marks a missing label, say missing=[{quoted(mark)}]."
        )
        return column.as_text(["", "?"])
    if "NA" in marks and all(re.fullmatch("[A-Z]{2}", label) for label in classes):
        place = column.source.place(int((column.raw.astype(str).str.strip() == "NA").argmax()))
        advice = f"Say keep=[{name}] for a class, or else missing=['NA']."
        raise InputError(
            fault(column.name, "NA", place, f"which could be a class or a missing label. {advice}")
        )
    notes.append(
        f"{WARNING}{listed(list(marks))} was read as missing in {counted(marks.total(), 'cell')} of {name}. "
        f"If it is a class, say keep=[{name}], or list the true marks: missing=['?']."
    )
    return without if isinstance(column.values, pd.Categorical) else column


def _classes(column: Column, as_text: bool) -> tuple[np.ndarray, list[Any]]:
    read, written = column.values, column.raw.dtype.kind not in "biuf"
    if column.source.typed:
        codes, classes = distinct(column.raw.astype(object).where(pd.notna(read)))
        return _merged(codes, classes)
    if isinstance(read, pd.Categorical):
        classes = list(read.categories)
        if not as_text and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in classes):
            classes = list(map(int, classes))
        elif not as_text and all(label.lower() in values.TRUTH for label in classes):
            classes = [values.TRUTH[label.lower()] for label in classes]
        return _merged(read.codes, classes)
    if written and column.kind != "boolean":
        codes, classes = distinct(column.raw.where(pd.notna(read)))
        if any(map(values.CODE.fullmatch, classes)):
            whole = all(re.fullmatch(r"0|[1-9][0-9]*", label) for label in classes)
            return _merged(codes, list(map(int, classes)) if whole else classes)
    codes, found = pd.factorize(read)
    whole = not (found % 1).any()
    return codes, list(map(bool if column.kind == "boolean" else int if whole else float, found))


def _merged(codes: np.ndarray, classes: list[Any]) -> tuple[np.ndarray, list[Any]]:
    """Make one class of those that are equal."""
    merged, uniques = pd.factorize(np.fromiter(classes, dtype=object))
    return np.append(merged, -1)[codes], list(uniques)


def _with_spellings_joined(
    codes: np.ndarray, classes: list[Any], notes: list[str]
) -> tuple[np.ndarray, list[Any]]:
    """Labels such as "yes", "Yes" and "yes." are one class, under the plainest and most usual spelling."""
    keys, counts = spelling_keys(classes), np.bincount(codes[codes >= 0], minlength=len(classes))
    spellings: dict[Any, list[Any]] = {}
    for at in sorted(range(len(classes)), key=lambda at: (len(str(classes[at])), -counts[at])):
        spellings.setdefault(keys[at], []).append(classes[at])
    for same in [same for same in spellings.values() if len(same) > 1][:5]:
        notes.append(f"The labels {listed(same)} are one class. as_text=[…] keeps them apart.")
    return _merged(codes, [spellings[key][0] for key in keys])


def _refuse_measurements(column: Column, codes: np.ndarray, classes: list[Any], rows: int) -> None:
    count, shown = len(classes), 0
    if isinstance(column.values, pd.Categorical) or column.values is None:
        looks = "like an id" if count == rows > 20 else ""
    else:
        numbers = column.values[codes >= 0].astype(float)
        fraction = np.flatnonzero(numbers % 1)
        scattered = count == rows or (count > rows / 4 and np.ptp(numbers) > 3 * count)
        if len(fraction):
            continuous, shown = count > 20 or (count > 3 and count > rows / 2), int(fraction[0])
        else:
            continuous = count > limits.MAX_CLASSES or (count > 20 and scattered)
        looks = "continuous" if continuous else ""
    if looks:
        row = int(np.flatnonzero(codes >= 0)[shown])
        limit = f" (the limit is {limits.MAX_CLASSES} classes)" if count > limits.MAX_CLASSES else ""
        raise InputError(
            f"The target {quoted(column.name)} looks {looks}: {count:,} different values in {rows:,} "
            f"rows{limit}, such as {quoted(classes[codes[row]])} in {column.source.place(row)}. "
            f"{_ANOTHER}, put the values into bins, or name it in as_text=[…] if each value is a class."
        )
