"""Labels that come apart from their features."""

from __future__ import annotations

import dataclasses
import re

import pandas as pd

from museviz._errors import InputError
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells
from museviz.datasets.reader.columns import Column, understand
from museviz.datasets.reader.dialect import DELIMITERS, best_delimiter, first_lines, width_of
from museviz.datasets.reader.header import TARGET_NAMES
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import tidy_rows
from museviz.datasets.wording import counted, quoted

_COMMENT = r"(#|%|//) (?!\d+\s*$)"


def lone_column(content: bytes, rows: int | None) -> Cells | None:
    """A text file with one value a line, or with `rows` values on its only line. None if it has columns.

    `rows` is the number of labels that are expected; None for a file of features.
    """
    lines = [line for line in first_lines(content) if not re.match(_COMMENT, line)]
    delimiter = best_delimiter(lines, DELIMITERS)
    sample = tidy_rows(lines, delimiter)
    if len(sample) == 1 and len(sample[0][1]) == rows:
        return Cells(pd.DataFrame(sample[0][1], dtype=object), None, typed=False)
    # Spaces part numbers, but may be part of a label such as "dark blue".
    worded = delimiter == " " and any(values.is_word(cells[0]) for _, cells in sample[1:])
    if not sample or (width_of(sample[1:]) > 1 and not worded):
        return None
    text = pd.Series(content.decode().removesuffix("\n").split("\n"), dtype=object)
    text = text[~text.str.match(_COMMENT)].str.strip(" \t,;").str.strip('"')
    filled = text[text != ""]
    first = filled.iloc[0]
    header = alone = values.is_word(first) and not (filled.iloc[1:] == first).any()
    if rows is not None:
        # pandas calls a column without a name 0.
        header = (alone and first.lower() in TARGET_NAMES) or (
            (alone or first == "0") and rows + 1 in (len(filled), len(text)) and len(filled) != rows
        )
    # An empty line is a row without a label only where the count proves it.
    cells = (text if len(text) - header == rows else filled).iloc[int(header) :]
    found = Cells(cells.where(cells != "").to_frame(), [first] if header else None, typed=False)
    found.place = lambda row: f"line {cells.index[row] + 1:,}"
    if header and rows:
        found.notes.append(f"Line {filled.index[0] + 1:,} of the labels, {quoted(first)}, is their header.")
    return found


def with_labels(
    features: list[Column], labels: Cells, options: Options, notes: list[str]
) -> tuple[list[Column], list[Column]]:
    """All the columns, and those that hold the labels. No column of the labels' file becomes a feature."""
    if len(labels.frame) != (rows := len(features[0].raw)):
        raise InputError(
            f"It has {counted(rows, 'row')}, but there are {counted(len(labels.frame), 'label')}. "
            f"Give one label a row. If a header was misjudged, say header=True or header=False."
            + "".join(f" {note}" for note in notes)
        )
    place = labels.place
    labels = dataclasses.replace(labels, place=lambda row: f"{place(row)} of the labels")
    own, added = {column.name: column for column in features}, list[Column]()
    columns = understand(labels, options)
    for column in columns:
        twin = own.get(column.name) if len(columns) > 1 and column.named else None
        if twin and twin.kind in ("id", "date"):
            _check_same_order(twin, column)
            continue
        if not column.named:
            column.name = "label" if len(columns) == 1 else f"label {column.position}"
        if column.name in own:
            if len(columns) == 1:
                own[column.name].left_out = "it has the name of the labels"
            column.name += " (labels)"
        added.append(column)
    candidates = [column for column in added if len(added) == 1 or column.kind not in ("id", "date")]
    targets = [column for column in candidates if column.name.lower() in TARGET_NAMES][-1:] or candidates
    if not targets:
        raise InputError("The file of labels holds only ids and dates. Give one with a column of classes.")
    for column in added:
        column.left_out = "" if column in targets else "it is in the file of labels"
    notes += [note for note in labels.notes if "x1, x2" not in note]
    return [*features, *added], targets


def _check_same_order(ours: Column, theirs: Column) -> None:
    if (differs := (ours.raw.astype(str) != theirs.raw.astype(str)) & ours.raw.notna()).any():
        row = int(differs.argmax())
        raise InputError(
            f"{quoted(ours.name)} is {quoted(ours.raw.iloc[row])} in {ours.source.place(row)}, but "
            f"{quoted(theirs.raw.iloc[row])} in {theirs.source.place(row)}. Put both files in the same order."
        )
