"""The columns of a followed file: what its first rows show them to hold, and how each later cell is read."""

from __future__ import annotations

import csv
import dataclasses
import io
import math
from typing import Any

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.categories import Categories
from museviz.datasets.labels import spelling_keys
from museviz.datasets.reader import values
from museviz.datasets.reader.columns import INFINITE, STRAY, Column, fault
from museviz.datasets.reader.comments import Comments
from museviz.datasets.reader.delimited import read_delimited
from museviz.datasets.reader.dialect import Dialect
from museviz.datasets.reader.options import Options, several
from museviz.datasets.reader.table import Table

Choice = tuple[Any, Any, Any, Any, Any]  # target, drop, keep, as_text, time


def fields_of(dialect: Dialect, choice: Choice, options: Options) -> tuple[list[Field], list[Column]]:
    """The target and then the features, and the time's columns, as the reader understands the first rows."""
    # Only rows of the right width are in the sample, so a bad line is reported when its turn comes.
    csv.writer(sample := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(dialect.sample)
    comments = Comments("\t", dialect.width, dialect.sample)
    plain = dataclasses.replace(dialect, delimiter="\t", first_line=1, comments=comments)
    cells = read_delimited(sample.getvalue().encode(), plain, options)
    table, decimal = Table(cells, options, None), _Decimal(cells.decimal, dialect.delimiter == ";")
    target, drop, keep, as_text, time = choice
    texts, kept = ({table.find(name).name for name in several(names)} for names in (as_text, keep))
    uses = table.describe(target, drop=drop, keep=keep, as_text=as_text, time=time)
    fields: list[Field] = []
    for name, use, why in uses[["name", "use", "why"]].itertuples(index=False):
        column = table.columns[name]
        # A column that is empty so far may yet be filled.
        if use not in ("left out", "time") or (column.kind == "empty" and why == column.left_out):
            own = (
                dataclasses.replace(options, missing=["?"])
                if name in kept and column.kind == "text"
                else options
            )
            field = Field(column, use, name in texts, decimal, options if options.missing else own)
            fields.insert(0 if use == "target" else len(fields), field)
    if len(fields) < 2:
        raise InputError("No feature is left: the columns hold dates or ids. keep=[…] keeps one.")
    return fields, [table.columns[name] for name in uses["name"][uses["use"] == "time"]]


@dataclasses.dataclass
class _Decimal:
    """The file's decimal mark, once a cell has shown it."""

    mark: str | None
    semicolons: bool


class Field:
    """Reads one column's cells, one at a time."""

    def __init__(self, column: Column, use: str, as_text: bool, decimal: _Decimal, options: Options) -> None:
        self.name, self.position = column.name, column.position
        self._is_target, self._as_text = use == "target", as_text
        text = as_text or use == "text feature"
        self._kind = "text" if text else "number" if column.kind in ("id", "date") else column.kind
        self._own_mark = next(iter(column.decimals)) if len(column.decimals) == 1 else None
        self._decimal, self._options = decimal, options
        known = list(getattr(column.values, "categories", []))
        self.categories, self._rows = Categories(known), 0
        self._signs = options.missing is None and "+" in known
        self._class_of: dict[Any, Any] = {}  # for each spelling of a label so far
        self.respelled: dict[str, str] = {}  # the spellings that were taken for an earlier class

    def label(self, cell: str, line: int) -> Any:
        if self.is_missing(cell):
            return None
        if (label := self._label(cell, line)) not in self._class_of:
            classes = list(dict.fromkeys(self._class_of.values()))
            *keys, key = spelling_keys([*classes, label])
            if key in keys and not self._as_text:
                self._class_of[label] = self.respelled[label] = classes[keys.index(key)]
            elif len(classes) == limits.MAX_CLASSES:
                raise self._fault(
                    cell, line, f"after {limits.MAX_CLASSES} other classes, which is the limit."
                )
            else:
                self._class_of[label] = label
        return self._class_of[label]

    def _label(self, cell: str, line: int) -> Any:
        if self._kind == "text" or values.CODE.fullmatch(cell):
            return cell
        # A stream's first labels do not show all its classes, so a word among numbers is a class too.
        if not values.is_number(cell):
            return values.TRUTH.get(cell.lower(), cell)
        number = self._number(cell, line)
        return int(number) if number.is_integer() else number

    def number(self, cell: str, line: int) -> float:
        """NaN if the cell is missing, or its column does not hold numbers."""
        if self._kind == "empty" and not self.is_missing(cell):
            numeric = values.is_number(cell) or cell.lower() in values.TRUTH
            self._kind = "number" if numeric else "ignored" if values.is_date(cell) else "text"
        if self._kind in ("empty", "ignored", "text") or self.is_missing(cell):
            return math.nan
        return self._number(cell, line)

    def features(self, cell: str, number: float) -> dict[str, float]:
        if self._kind != "text":
            return {} if self._kind in ("empty", "ignored") else {self.name: number}
        if self.is_missing(cell):
            return {f"{self.name}={value}": math.nan for value in self.categories.kept}
        self.categories.admits(cell, self._rows)
        self._rows += 1
        return {f"{self.name}={value}": float(value == cell) for value in self.categories.kept}

    def is_missing(self, cell: str, alone: bool = False) -> bool:
        """NA or "-" is a value of a text feature, unless it stands `alone` in a row with nothing else."""
        self._signs |= cell == "+" and self._options.missing is None
        if cell == "-" and self._signs:
            return False
        if self._options.missing is None and cell in values.MAY_BE_WORDS:
            return alone or self._is_target or self._kind != "text"
        return values.is_missing(
            cell, self._options.missing, among_numbers=self._kind in ("number", "boolean")
        )

    def _number(self, cell: str, line: int) -> float:
        if cell.lower() in values.TRUTH:
            return float(values.TRUTH[cell.lower()])
        point, comma = values.readings(cell)
        if math.isnan(point) != math.isnan(comma):
            self._decimal.mark = self._decimal.mark or ("," if math.isnan(point) else ".")
        mark = self._options.decimal or self._own_mark or self._decimal.mark
        if (
            mark is None
            and point != comma
            and not math.isnan(point)
            and (self._decimal.semicolons or "," in cell)
        ):
            raise self._fault(cell, line, values.ambiguity(cell))
        number = comma if mark == "," else point
        if not math.isfinite(number):
            raise self._fault(cell, line, STRAY if math.isnan(number) else INFINITE)
        return number

    def _fault(self, cell: str, line: int, what: str) -> InputError:
        return InputError(fault(self.name, cell, f"line {line:,}", what))
