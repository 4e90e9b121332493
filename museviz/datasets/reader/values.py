"""What one cell means: a number, a date, a truth value, or nothing."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from museviz.datasets.times import is_date as is_date

SPREADSHEET_ERRORS = ("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#WERT!", "#NV", "#ZAHL!")
# What programs write for a missing value.
NULLS = frozenset(["", "?", "#N/A", "#NA", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "<null>"])
# Among numbers these are missing. Among words they can be a region, a sign or an answer.
MAY_BE_WORDS = frozenset(["NA", "N/A", "n/a", "-", "–", "—"])
MISSING = NULLS.union(MAY_BE_WORDS, SPREADSHEET_ERRORS)
# Among numbers these mean "missing" too, in any case. Among words they may be meant: "None" can be a class.
NO_NUMBER = frozenset(
    {mark.lower() for mark in MISSING}
    | {"none", "nil", "missing", ".", "..", "--", "---", "n.a.", "-nan", "−"}
)
TRUTH = {"true": True, "false": False}
# As labels these are codes: 007 is not 7, and a float would round a very long one.
CODE = re.compile(r"0\d+|\d{16,}")

_PLAIN = re.compile(r"[+-]?(?:0?\.\d+|\d+\.\d{4,}|\d+\.\d\d?)(?:[eE][+-]?\d+)?")
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_SIGNS = str.maketrans("−–‐’٫٬", "---'.,")
_CURRENCY = "(?:[$€£¥₹₩₽]|USD|EUR|GBP|CHF)"
_DECORATED = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-]?) ?(?:{_CURRENCY} ?(?P<late>-?))?"
    r"(?P<body>[\d.,' ]*\d[.,]?(?:[eE][+-]?\d+)?)"
    rf" ?(?:(?P<percent>%)|{_CURRENCY})?(?(open)\))"
)
_BODIES = {
    decimal: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?P<group>[{other}' ])(?:\d{{2,3}}(?P=group))*\d{{3}})"
        rf"(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for decimal, other in (".,", ",.")
}


def tidy(cell: str) -> str:
    """A cell without padding, with accents in one form."""
    if cell.isascii():
        return cell.strip()
    return unicodedata.normalize(
        "NFC", cell.replace("\ufeff", "").replace("\u200b", "").replace("\xa0", " ")
    ).strip()


def is_missing(cell: str, marks: Collection[str] | None, *, among_numbers: bool) -> bool:
    if marks is not None:
        return cell in marks
    return cell.lower() in NO_NUMBER if among_numbers else cell in MISSING and cell not in MAY_BE_WORDS


def readings(cell: str) -> tuple[float, float]:
    """The cell's number with a decimal point, and with a decimal comma; NaN where it is none."""
    if _PLAIN.fullmatch(cell):
        return float(cell), math.nan
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    if _INFINITY.fullmatch(cell):
        return math.inf, math.inf
    if len(cell) > 400 or not (parts := _DECORATED.fullmatch(cell)):
        return math.nan, math.nan
    negative = parts["open"] or "-" in (parts["sign"], parts["late"])
    divisor = (-1 if negative else 1) * (100 if parts["percent"] else 1)
    return _read(parts["body"], ".") / divisor, _read(parts["body"], ",") / divisor


def all_readings(cells: list[str]) -> np.ndarray:
    """`readings` of many cells, a row each. The common forms are read in bulk."""
    text, both = pd.Series(cells, dtype="string"), np.full((len(cells), 2), np.nan)
    for at, (decimal, other) in enumerate([(".", ","), (",", ".")]):
        grouped = "|".join(f"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+" for mark in other + "' ")
        common = text.str.fullmatch(f"-?(?:[0-9]{{1,30}}|{grouped})(?:[{decimal}][0-9]+)?").to_numpy(bool)
        digits = text[common]
        for mark, replacement in ((other, ""), ("'", ""), (" ", ""), (",", ".")):
            digits = digits.str.replace(mark, replacement, regex=False)
        both[common, at] = digits.to_numpy(object).astype(float)
    for row in np.flatnonzero(np.isnan(both).all(axis=1)):
        both[row] = readings(cells[row])
    return both


def _read(body: str, decimal: str) -> float:
    if not (match := _BODIES[decimal].fullmatch(body)):
        return math.nan
    return float((body.replace(match["group"], "") if match["group"] else body).replace(",", "."))


def is_number(cell: str) -> bool:
    return not all(map(math.isnan, readings(cell)))


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_word(cell: str) -> bool:
    return cell.lower() not in NO_NUMBER and not is_value(cell)


def numeric_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold more numbers and dates than words, in rows that are well below any header."""
    columns = enumerate(zip(*rows[len(rows) // 2 :][-20:], strict=True))
    return [at for at, cells in columns if sum(map(is_value, cells)) > sum(map(is_word, cells))]


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves, because it is no number with the other."""
    return {
        "," if math.isnan(point) else "."
        for point, comma in map(readings, cells)
        if math.isnan(point) != math.isnan(comma)
    }


def ambiguity(cell: str) -> str:
    point, comma = readings(cell)
    return (
        f"which could mean {point:.15g} or {comma:.15g}. Say which mark is the decimal one with "
        'decimal="." or decimal=",", or save the numbers without thousands separators.'
    )
