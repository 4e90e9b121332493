"""A column as labels, or the reason why it cannot be."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.columns import Column, as_categories, distinct, fault
from museviz.datasets.reader.marks import lost_marks, with_marks_kept
from museviz.datasets.reader.options import Options
from museviz.datasets.wording import WARNING, counted, listed, quoted

_ANOTHER = "Choose another column as the target"
_MAY_BE_A_CLASS = ("-", "–", "—", "NA")
RECALCULATE = "Open the file in a spreadsheet program and save it, which stores the values."


def labels_of(column: Column, options: Options, as_text: bool, notes: list[str]) -> np.ndarray:
    """One label a row, None where there is none. `as_text` takes every value for a class."""
    name, cells = quoted(column.name), column.source
    if column.problem and not as_text:
        raise InputError(column.problem)
    if column.kind == "date" and not as_text:
        raise InputError(f"The target {name} holds dates or times. {_ANOTHER}, or name it in as_text.")
    codes, classes = _classes(column, options, as_text)
    marks = lost_marks(column, options)
    if len(classes) == len(marks) == 1 and (mark := next(iter(marks))) in _MAY_BE_A_CLASS:
        notes.append(
            f"{WARNING}{quoted(mark)} is read as a class of {name}, in {counted(marks[mark], 'row')}, as "
            f"there is only one other class. If it marks a missing label, say missing=[{quoted(mark)}]."
        )
        return labels_of(with_marks_kept(column), dataclasses.replace(options, missing=["?"]), as_text, notes)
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
        _refuse_measurements(column, codes, classes, rows, cells.place)
    if len(classes) > limits.MAX_CLASSES:
        raise InputError(
            f"The target {name} has {len(classes):,} different values, and the limit is "
            f"{limits.MAX_CLASSES} classes. {_ANOTHER}."
        )
    if rows < len(codes):
        _refuse_doubtful_gap(column, classes, options)
        notes.append(
            f"{counted(len(codes) - rows, 'row')} without a label will be predicted, not learned from."
        )
    folded = [str(label).casefold() for label in classes]
    if alike := [label for label, key in zip(classes, folded, strict=True) if folded.count(key) > 1]:
        notes.append(
            f"The labels {listed(alike)} differ only in case or type, and count as different classes."
        )
    return np.fromiter([*classes, None], dtype=object)[codes]


def _classes(column: Column, options: Options, as_text: bool) -> tuple[np.ndarray, list[Any]]:
    read, written = column.values, column.raw.dtype.kind not in "biuf"
    if as_text and not isinstance(read, pd.Categorical):
        read = as_categories(*distinct(column.raw), options)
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
    """Cells that differed only in padding are one class."""
    merged, uniques = pd.factorize(np.fromiter(classes, dtype=object))
    return np.append(merged, -1)[codes], list(uniques)


def _refuse_measurements(
    column: Column, codes: np.ndarray, classes: list[Any], rows: int, place: Callable[[int], str]
) -> None:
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
            f"rows{limit}, such as {quoted(classes[codes[row]])} in {place(row)}. {_ANOTHER}, "
            "put the values into bins, or name it in as_text if each value is a class."
        )


def _refuse_doubtful_gap(column: Column, classes: list[Any], options: Options) -> None:
    """Among EU and AS, NA may well be a class."""
    if (
        options.missing is None
        and "NA" not in classes
        and all(re.fullmatch("[A-Z]{2}", str(c)) for c in classes)
    ):
        codes, written = distinct(column.raw)
        if "NA" in written:
            place = column.source.place(int((codes == written.index("NA")).argmax()))
            advice = (
                f"which could be a class or a missing label. Say keep=[{quoted(column.name)}] "
                "or missing=[] for a class, or else missing=['NA']."
            )
            raise InputError(fault(column.name, "NA", place, advice))
