"""Rows that arrive one at a time, as River gives them, turned into numbers."""

from __future__ import annotations

import datetime
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.categories import Categories, too_many_values
from museviz.datasets.follow import FileRow
from museviz.datasets.limits import MAX_CLASSES, MAX_FEATURES
from museviz.datasets.reader import values as cells
from museviz.datasets.wording import listed, quoted

_BLANKS = ("", "?")
_TIMES = (datetime.date, datetime.time, np.datetime64)


@dataclass
class _Reading:
    """What one row holds. Reading it changes nothing in the encoder."""

    numbers: dict[str, float] = field(default_factory=dict)  # by the name of the column
    new_words: dict[str, str] = field(default_factory=dict)  # text that has no column, by its key
    numerals: list[str] = field(default_factory=list)  # the keys whose number came as text
    dates: list[str] = field(default_factory=list)  # the keys whose date came as text
    decimal: str | None = None  # the decimal mark, if the row proves one


class RowEncoder:
    """Gives each feature a column and each label a code, in order of first appearance.

    The order of a dict's keys means nothing, so features that first appear in the same row take their
    columns in order of name, with x2 before x10. Text is read as the table reader reads a cell: it may be a
    number, a date or a missing value, and any other text gets a column for each value, as `colour=red`.
    Dates are no features. `notes` say what was done to the rows, and each is also given once as a warning.
    """

    def __init__(self, features: Iterable[Any] | None = None, classes: Iterable[Any] | None = None) -> None:
        self.features: dict[str, int] = {}
        self.classes: dict[Any, int] = {}
        self.notes: list[str] = []
        self._rows, self._noted = 0, set[tuple[str, ...]]()
        self._decimal: str | None = None
        self._categories: dict[str, Categories] = {}
        self._zeros: dict[str, dict[str, float]] = {}  # For each text feature, a 0 in each of its columns.
        # These two serve `_quick_row`. They hold the rows' own keys, which need not be text as names are.
        self._blank_row: dict[Any, float] = {}  # Every column, in order, with its value missing.
        self._text_keys: dict[Any, dict[str, float]] = {}
        self.declare(features, classes)

    def declare(self, features: Iterable[Any] | None, classes: Iterable[Any] | None) -> None:
        """Check the features and classes that a user listed, and add those that are new."""
        names, labels = [str(name) for name in _listed(features, "features")], _listed(classes, "classes")
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"features names {repeated[0]!r} more than once. Give each once.")
        self._add_features([name for name in names if name not in self.features])
        codes = {-1}
        for label in labels:
            if (code := self._code(label)) in codes:
                raise InputError(f"classes must name each class once, and no missing value: see {label!r}.")
            codes.add(code)

    def row(self, x: Any) -> list[float]:
        """A mapping of names to values, or a sequence of them, as a row. New features get new columns."""
        reading = self._read(x)
        numbers, full = reading.numbers, []
        self._check_room([name for name in numbers if name not in self.features] + list(reading.new_words))
        for key, word in reading.new_words.items():
            if key not in self._categories:
                known = (name.removeprefix(f"{key}=") for name in self._zeros.get(key, ()))
                self._categories[key] = Categories(known, self._rows)
            if self._categories[key].admits(word, self._rows):
                numbers[f"{key}={word}"] = 1.0
            elif self._categories[key].full:
                full.append(key)
        fresh = [name for name in numbers if name not in self.features]
        self._add_features(fresh if isinstance(x, FileRow) else sorted(fresh, key=_natural_order))
        self._decimal = self._decimal or reading.decimal
        self._note(reading, full)
        return self._in_columns(numbers)

    def known_row(self, x: Any) -> Sequence[float]:
        """The row without its new features. This is for predicting: the encoder does not change."""
        return self._quick_row(x) or self._in_columns(self._read(x).numbers)

    def row_and_code(self, x: Any, y: Any) -> tuple[Sequence[float], int]:
        """The row, and the label's code or -1 for no label. Bad input leaves the encoder as it was."""
        class_count = len(self.classes)
        code = self.code(y)
        if not (values := self._quick_row(x)):
            try:
                values = self.row(x)
            except InputError:
                if len(self.classes) > class_count:
                    self.classes.popitem()
                raise
            if len(self._blank_row) < len(self.features):
                self._prepare_quick_rows(x if isinstance(x, dict) else {})
        self._rows += 1
        return values, code

    def code(self, y: Any) -> int:
        """The label's code, or -1 for no label. A new label becomes a new class."""
        if type(y) in (bool, int, str) and y in self.classes:
            return self.classes[y]
        return -1 if isinstance(y, str) and y in _BLANKS else self._code(y)

    def _code(self, label: Any) -> int:
        if not pd.api.types.is_scalar(label):
            raise InputError(f"A label must be one number, text or truth value, not {repr(label)[:40]}.")
        if pd.isna(label):
            return -1
        if label not in self.classes:
            if len(self.classes) == MAX_CLASSES:
                raise InputError(
                    f"{label!r} would pass the limit of {MAX_CLASSES} classes. Is the target continuous?"
                )
            self.classes[label.item() if isinstance(label, np.generic) else label] = len(self.classes)
        return self.classes[label]

    def _check_room(self, fresh: list[str]) -> None:
        if len(self.features) + len(fresh) > MAX_FEATURES:
            raise InputError(f"{fresh[-1]!r} would pass the limit of {MAX_FEATURES:,} features. Is it an id?")

    def _add_features(self, fresh: list[str]) -> None:
        self._check_room(fresh)
        for name in fresh:
            self.features[name] = len(self.features)
            for sign in re.finditer("=", name):
                self._zeros.setdefault(name[: sign.start()], {})[name] = 0.0

    def _in_columns(self, numbers: dict[str, float]) -> list[float]:
        return [numbers.get(name, math.nan) for name in self.features]

    def _read(self, x: Any) -> _Reading:
        if isinstance(x, Mapping | pd.Series):
            items: Iterable[tuple[Any, Any]] = x.items()
        elif isinstance(x, Iterable) and not isinstance(x, str):
            items = ((f"x{i + 1}", value) for i, value in enumerate(x))
        else:
            raise InputError(f"A row must be a dict or a sequence of values, not {repr(x)[:40]}.")
        reading, texts = _Reading(), {}
        for key, value in items:
            if isinstance(value, str):
                texts[str(key)] = value
            elif not (value is None or value is pd.NA or isinstance(value, _TIMES)):
                self._put_number(reading, str(key), _number(key, value))
        if texts and not self._decimal and len(marks := cells.decimal_marks(texts.values())) == 1:
            reading.decimal = marks.pop()
        for key, text in texts.items():
            self._read_text(reading, key, text)
        return reading

    def _read_text(self, reading: _Reading, key: str, text: str) -> None:
        zeros = self._zeros.get(key, {})
        if (name := f"{key}={text}") in zeros or (name := f"{key}={(text := cells.tidy(text))}") in zeros:
            reading.numbers |= zeros
            reading.numbers[name] = 1.0
        elif (number := self._numeral(reading, key, text)) is not None:
            reading.numerals.append(key)
            self._put_number(reading, key, _number(key, number))
        elif cells.is_date(text):
            reading.dates.append(key)
        elif not self._is_missing(key, text):
            reading.numbers |= zeros
            reading.new_words[key] = text

    def _numeral(self, reading: _Reading, key: str, text: str) -> float | None:
        """The number or truth value that the text spells, if any."""
        point, comma = cells.readings(text)
        if math.isnan(point) or math.isnan(comma):
            number = comma if math.isnan(point) else point
            return cells.TRUTH.get(text.lower()) if math.isnan(number) else number
        decimal = self._decimal or reading.decimal
        if decimal is None and "," in text:
            raise InputError(
                f"Feature {key!r} is {quoted(text)}, which could mean {point:.15g} or {comma:.15g}. "
                "Give it as a number."
            )
        return comma if decimal == "," else point

    def _is_missing(self, key: str, text: str) -> bool:
        if key in self._zeros and key not in self.features:  # Among words, NA may be a region.
            return text in _BLANKS
        return cells.is_missing(text, None, among_numbers=key in self.features)

    def _put_number(self, reading: _Reading, key: str, number: float) -> None:
        reading.numbers[key] = number
        if key in self._zeros and not math.isnan(number):  # The feature has words among its numbers.
            reading.numbers |= self._zeros[key]

    def _note(self, reading: _Reading, full: list[str]) -> None:
        notes = []
        if reading.numerals and self._is_news("numerals"):
            keys = listed(sorted(reading.numerals, key=_natural_order))
            notes.append(f"Numbers came as text in {keys}, and are read as numbers.")
        for key in sorted(reading.dates):
            if self._is_news("dates", key):
                notes.append(f"{quoted(key)} is no feature: it holds dates or times.")
        notes += [too_many_values(key) for key in sorted(full) if self._is_news("full", key)]
        if notes:
            self.notes += notes
            warnings.warn(" ".join(notes), stacklevel=6)

    def _is_news(self, *subject: str) -> bool:
        news = subject not in self._noted
        self._noted.add(subject)
        return news

    def _quick_row(self, x: Any) -> list[float] | None:
        """The usual row, a dict of known features, without a Python loop over it. None for any other row."""
        if not isinstance(x, dict):
            return None
        row = self._blank_row | x
        for key, zeros in self._text_keys.items():
            if key in self._blank_row:
                return None
            if isinstance(row.get(key), str):
                row |= zeros
                row[f"{key}={row.pop(key)}"] = 1.0
        values = list(row.values())
        if not len(values) == len(self._blank_row) == len(self.features):
            return None
        try:
            # One call checks every value: hypot refuses what is not a number, and is infinite if any is.
            return None if math.hypot(*values) == math.inf else values
        except (TypeError, ValueError, OverflowError):
            return None

    def _prepare_quick_rows(self, x: dict[Any, Any]) -> None:
        keys = {str(key): key for key in (*self._blank_row, *self._text_keys, *x)}
        self._blank_row = {keys.get(name, name): math.nan for name in self.features}
        self._text_keys = {keys[name]: zeros for name, zeros in self._zeros.items() if name in keys}


def _number(key: Any, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"Feature {key!r} is {repr(value)[:40]}, which is neither a number nor text."
        ) from None
    if math.isinf(number):
        raise InputError(f"Feature {key!r} is infinite. Give a finite number, or None if it is missing.")
    return number


def _natural_order(name: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def _listed(values: Any, name: str) -> list[Any]:
    if values is not None and (isinstance(values, str | set | frozenset) or not isinstance(values, Iterable)):
        raise InputError(f"{name} must be a list or None, not {repr(values)[:40]}.")
    return [] if values is None else list(values)
