"""The clock time of rows that arrive one at a time."""

from __future__ import annotations

import contextlib
import datetime
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.follow import FileRow
from museviz.datasets.times import is_clock, is_date, parse_times
from museviz.datasets.wording import choices, quoted

_ROWS_TO_SEARCH = 100


class RowTimes:
    """Takes each row's time as it is written, and reads many together, since only that settles 01/02/2024.

    `key` names the time in each row. With None it is the first key, by name, that holds a date.
    """

    def __init__(self, key: Any = None, form: str | None = None) -> None:
        self.notes: list[str] = []
        self._key, self._form, self._rows = key, form, 0
        self._named = key is not None and key is not False

    def split(self, x: Any) -> tuple[Any, Any]:
        """The row without a time that was named, and the time, or None."""
        self._rows += 1
        if isinstance(x, FileRow):
            self._key, self._form = x.time_name, x.time_format
            return x, x.time
        keyed = isinstance(x, Mapping | pd.Series)
        if self._named and self._rows == 1 and not (keyed and self._key in x):
            hint = choices(self._key, map(str, x.keys())) if keyed else "Give the rows as dicts."
            raise InputError(f"The first row has no {quoted(self._key)} for its time. {hint}")
        if self._key is None and keyed and self._rows <= _ROWS_TO_SEARCH:
            self._key = min((key for key, value in x.items() if _is_day(value)), key=str, default=None)
        if not keyed or self._key is None or self._key is False:
            return x, None
        rest = {key: value for key, value in x.items() if key != self._key} if self._named else x
        return rest, x.get(self._key)

    def read(self, written: list[Any]) -> pd.DatetimeIndex | None:
        """Times that cannot be read are no reason to end a stream, so they give a note and None."""
        column = pd.Series(written, name=self._key)
        if column.isna().all():
            return None
        if isinstance(column.dropna().iloc[0], str) and "%" not in (self._form or ""):
            with contextlib.suppress(ValueError, TypeError):
                column = pd.to_numeric(column)
        try:
            times, self.notes = parse_times(column, self._form)
        except InputError as error:
            times, self.notes = None, [str(error)]
        return times


def _is_day(value: Any) -> bool:
    if isinstance(value, str):
        return is_date(value.strip()) and not is_clock(value.strip())
    return isinstance(value, datetime.date | np.datetime64)
