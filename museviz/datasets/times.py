"""Clock time: how a date is told from other text, read, and checked for its order."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from museviz._errors import InputError
from museviz.datasets.wording import counted, quoted

_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|märz?|apr(?:il)?|ma[iy]|jun[ei]?|jul[iy]?|aug(?:ust)?"
    r"|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)\.?"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?(?: ?(?:[a-z]{1,4})?(?:[+-]\d\d:?(?:\d\d)?)?)"
_DAY = "|".join(
    [
        r"\d{4}[-/.] ?\d\d?[-/.] ?\d\d?\.?",
        r"\d\d?[-/.] ?\d\d?[-/.] ?(?:\d\d){1,2}",
        r"(?:19|20)\d\d[-/](?:0\d|1[012])",
        rf"\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH}(?:[-, /]*\d{{2,4}})?",
        rf"{_MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?(?:,? \d{{4}})?|\d{{4}})",
        r"\d{8}(?=[T ]\d\d:)",
        r"\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]",
    ]
)
_DATE = re.compile(rf"(?:[a-z]{{3,9}},? )?(?:{_DAY})(?:(?:T|[-_:]|,? +){_CLOCK})?|{_CLOCK}", re.IGNORECASE)
_OFFSET = r":\d\d(?:[.,]\d+)? ?(?:Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)$"
_ZONE_NAME = r"(?<=[\dMm]) (?!UTC|GMT)[A-Z]{1,4}T$"
# The ranges in which a plain number is taken for a date: days as a spreadsheet counts them, 20240131 with
# or without its clock, and the time since 1970.
_NUMBER_FORMS = {
    "spreadsheet": (30_000, 60_000),
    "%Y%m%d": (19_000_101, 21_001_231),
    "%Y%m%d%H%M%S": (1.9e13, 2.11e13),
    "s": (9e8, 4e9),
    "ms": (9e11, 4e12),
    "us": (9e14, 4e15),
    "ns": (9e17, 4e18),
}
# A run of one letter means what that letter does, unless it has an entry of its own.
_JAVA_CODES = {"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j"}
_JAVA_CODES |= {"E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f"}
_JAVA_CODES |= {"Z": "%z", "X": "%z"}
_NAME_THE_FORMAT = 'Name the form, as in time_format="%d/%m/%Y %H:%M", or "s" for seconds since 1970.'


def is_date(cell: str) -> bool:
    return len(cell) < 60 and bool(_DATE.fullmatch(cell))


def is_clock(cell: str) -> bool:
    """Whether the cell is a time of day with no date."""
    return bool(re.fullmatch(_CLOCK, cell, re.IGNORECASE))


def mostly_dates(cells: Sequence[Any]) -> bool:
    probe = cells[:: max(1, len(cells) // 300)]
    return sum(is_date(str(cell)) for cell in probe) > 0.7 * len(probe)


def from_java_pattern(pattern: str) -> str:
    """The strptime form of a pattern such as dd/MM/yyyy, which ARFF uses. Empty if there is none."""
    form = ""
    for piece in re.finditer(r"'([^']*)'|([A-Za-z])\2*|.", pattern):
        if not piece[2]:
            form += (piece[1] or piece[0][0]).replace("%", "%%")
        elif code := _JAVA_CODES.get(piece[0]) or _JAVA_CODES.get(piece[2]):
            form += code
        else:
            return ""
    return form


def number_form(numbers: np.ndarray) -> str | None:
    """The way of counting time that all these numbers fit, if there is one."""
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    return next((form for form, (first, last) in _NUMBER_FORMS.items() if first <= low <= high <= last), None)


def parse_times(column: pd.Series, form: str | None = None) -> tuple[pd.DatetimeIndex, list[str]]:
    """A time for each row, with NaT where there is none, and notes on what was assumed or could not be read.

    The column holds date types, text or numbers. `form` is a strptime format, or a unit such as "s".
    """
    name, notes = quoted(column.name or "time"), list[str]()
    try:
        if column.dtype.kind == "M":
            times = pd.DatetimeIndex(column)
        elif isinstance(column.dtype, pd.PeriodDtype):
            times = pd.PeriodIndex(column).to_timestamp()
        elif column.dtype.kind in "iuf" or (form and "%" not in form):
            times = _from_numbers(pd.to_numeric(column, errors="coerce"), form)
        else:
            times = _from_text(column.astype("string").str.strip(), form, name, notes)
        times = times.as_unit("us").rename(None if column.name is None else str(column.name))
    except (ValueError, OverflowError, re.error):
        times = pd.DatetimeIndex([])
    if times.isna().all():
        example = f", such as {quoted(column.dropna().iloc[0])}," if column.notna().any() else ""
        raise InputError(f"The values of {name}{example} cannot be read as dates. {_NAME_THE_FORMAT}")
    if (unread := times.isna() & column.notna().to_numpy()).any():
        notes.append(
            f"{name} has {counted(int(unread.sum()), 'cell')} that cannot be read as a time, such as "
            f"{quoted(column.iloc[unread.argmax()])} in row {unread.argmax():,}."
        )
    return times, notes


def _from_numbers(numbers: pd.Series, form: Any) -> pd.DatetimeIndex:
    form = form or (numbers.notna().any() and number_form(numbers.to_numpy(float, na_value=np.nan)))
    if not form:
        raise ValueError
    if form == "spreadsheet":
        return pd.DatetimeIndex(pd.to_datetime(numbers, unit="D", origin="1899-12-30")).round("ms")
    if "%" in form:
        digits = numbers.round().astype("Int64").astype("string")
        return pd.DatetimeIndex(pd.to_datetime(digits, format=form, errors="coerce"))
    return pd.DatetimeIndex(pd.to_datetime(numbers, unit=form, utc=True, errors="coerce")).round("us")


def _from_text(text: pd.Series, form: str | None, name: str, notes: list[str]) -> pd.DatetimeIndex:
    written = text.dropna()
    probe = written.iloc[:: max(1, len(written) // 300)].tolist()
    if form is None:
        if not probe or sum(map(is_clock, probe)) > len(probe) / 2:
            raise ValueError
        if any(re.search(_ZONE_NAME, cell) for cell in probe):
            # An abbreviation such as CST stands for several zones.
            text = text.astype(object).str.replace(_ZONE_NAME, "", regex=True).astype("string")
            notes.append(f"The zone names in {name} are ignored: its times are the clock's, as written.")
        if not all(cell.isascii() for cell in probe):
            text = text.str.replace("[年년月월] ?", "-", regex=True).str.replace("[日일]", "", regex=True)
    zoned = text.dropna().str.contains(_OFFSET)
    utc = bool(zoned.any())
    if form:
        times = _read(text, form, utc)
    elif 2 * sum(bool(re.match(r"\d\d?[-/.] ?\d", cell)) for cell in probe) > len(probe):
        times = _day_or_month_first(text, utc, name, notes)
    else:
        times = _read_any(text, utc, day_first=False)
    if utc:
        offsets = text.dropna()[zoned].str.replace(r"^.*?:\d\d(?::\d\d)?(?:[.,]\d+)? ?", "", regex=True)
        if zoned.all() and offsets.nunique() == 1:
            return times.tz_convert(
                pd.Timestamp(f"2000-01-01 00:00{offsets.iloc[0].lstrip('UTCGM')}").tz or "UTC"
            )
        unzoned = "" if zoned.all() else " Those without a zone are taken to be in UTC."
        notes.append(f"The times in {name} differ in their zone, so all are given in UTC.{unzoned}")
    return times


def _read(text: pd.Series, form: str, utc: bool, day_first: bool = False) -> pd.DatetimeIndex:
    with warnings.catch_warnings(action="ignore"):
        read = pd.to_datetime(text, format=form, utc=utc, dayfirst=day_first, errors="coerce")
    return pd.DatetimeIndex(read).as_unit("us")


def _read_any(text: pd.Series, utc: bool, day_first: bool) -> pd.DatetimeIndex:
    """The first cell's form reads most columns in bulk. Cells of another form are read one at a time."""
    first = text.dropna().iloc[0]
    with warnings.catch_warnings(action="ignore"):
        form = guess_datetime_format(first, dayfirst=day_first)
    times = pd.Series(_read(text, form if form and not first[:4].isdigit() else "ISO8601", utc))
    rest = text.reset_index(drop=True)[times.isna()].dropna()
    if len(rest := rest[rest.map(lambda cell: is_date(cell) and not is_clock(cell)).astype(bool)]):
        read = _read(rest, "mixed", utc, day_first)
        # A date without a year comes back in the year 1.
        times.loc[rest.index] = read.where(read.year > 1)
    return pd.DatetimeIndex(times)


def _day_or_month_first(text: pd.Series, utc: bool, name: str, notes: list[str]) -> pd.DatetimeIndex:
    """01/02/2024 is settled by a 13 or more in either place. Otherwise the choice is noted."""
    starts = pd.Series(text.dropna().str[:6].unique())
    first, second = starts.str.extract(r"^(\d\d?)[-/.] ?(\d\d?)").astype(float).max()
    if first > 12 and second > 12:
        notes.append(f"{name} has the day first in some rows and the month first in others. Check its times.")
    if max(first, second) > 12:
        return _read_any(text, utc, day_first=first > 12)
    readings = {"day": _read_any(text, utc, day_first=True), "month": _read_any(text, utc, day_first=False)}
    # The right reading makes the shorter journey through the calendar.
    choice = min(readings, key=lambda order: np.abs(np.diff(readings[order].dropna().asi8)).sum(dtype=float))
    if not readings["day"].equals(readings["month"]):
        notes.append(
            f"The dates in {name}, such as {quoted(text.dropna().iloc[0])}, could begin with the day or the "
            f'month. They were read {choice} first; time_format="…" names the form, such as "%m/%d/%Y".'
        )
    return readings[choice]


def backward_steps(times: pd.DatetimeIndex) -> int:
    return int((np.diff(times.dropna().asi8) < 0).sum())


def order_notes(times: pd.DatetimeIndex) -> list[str]:
    """Notes on times that are missing, go back, repeat or come at uneven steps."""
    rows = np.flatnonzero(times.notna())
    steps, notes = np.diff(times.asi8[rows]), []

    def where(chosen: np.ndarray) -> str:
        row = rows[chosen.argmax() + 1]
        return f"{counted(int(chosen.sum()), 'row')}, first in row {row:,} ({times[row]})"

    if len(rows) < len(times):
        notes.append(f"The time is missing in {counted(len(times) - len(rows), 'row')}.")
    if (steps < 0).any():
        newest_first = " The newest row seems to be first." if (steps <= 0).all() else ""
        notes.append(
            f"The time goes backward in {where(steps < 0)}.{newest_first} "
            "The rows keep their order, so sort the table first if it should be in order of time."
        )
    if (steps == 0).any():
        notes.append(f"The time is repeated in {where(steps == 0)}.")
    if (steps > 0).any():
        usual = np.median(steps[steps > 0])
        if steps.max() > 1.5 * usual:
            notes.append(
                f"The times are uneven: the usual step is {_span(usual)}, and the longest is "
                f"{_span(steps.max())}, before row {rows[steps.argmax() + 1]:,}."
                " The model counts rows, not time."
            )
    return notes


def _span(microseconds: float) -> str:
    units = {"d": 86_400e6, "h": 3600e6, "min": 60e6, "s": 1e6, "ms": 1e3}
    unit = next((unit for unit, size in units.items() if microseconds >= size), "ms")
    return f"{microseconds / units[unit]:,.1f} {unit}".replace(".0 ", " ")
