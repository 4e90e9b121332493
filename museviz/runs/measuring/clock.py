"""A row's clock time, in words and as a column."""

from __future__ import annotations

from typing import Any

import pandas as pd


def time_text(moment: Any) -> str:
    """As in "Tue 3 Feb 2015, 17:20", with seconds and the zone if there are any. Empty for no time."""
    if pd.isna(moment):
        return ""
    text = f"{moment:%a} {moment.day} {moment:%b %Y}"
    if moment.second or moment.microsecond:
        text += f", {moment:%H:%M:%S}" + f".{moment.microsecond:06}".rstrip(".0")
    elif moment.hour or moment.minute or moment.tz:
        text += f", {moment:%H:%M}"
    return f"{text} {moment.tzname()}" if moment.tz else text


def with_time(table: pd.DataFrame, after: str, time: pd.DatetimeIndex | None, first: int) -> pd.DataFrame:
    """The table with the time of the rows in column `after` beside it. `first` is the row of `time[0]`."""
    if time is not None:
        places = (table[after].to_numpy(int) - first).clip(-1)
        times = time.take(places, allow_fill=True, fill_value=pd.NaT)
        table.insert(list(table.columns).index(after) + 1, "time", times)
    return table
