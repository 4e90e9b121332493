"""The time of each row, as microseconds since 1970 and a time zone."""

from __future__ import annotations

import datetime
import zoneinfo
from typing import Any

import numpy as np
import pandas as pd

from museviz.storage.checks import shaped, texts, whole


def to_tree(time: pd.DatetimeIndex) -> dict[str, Any]:
    """A zone that has no name is kept as its offset from UTC at the first row, in seconds."""
    zone, offset = None, None
    if time.tz is not None:
        zone = getattr(time.tz, "key", None) or getattr(time.tz, "zone", None)
        offset = int((time.dropna()[0].utcoffset() or datetime.timedelta()).total_seconds())
    microseconds = time.as_unit("us").to_numpy("datetime64[us]").view(np.int64)
    return {"microseconds": microseconds, "name": time.name, "zone": zone, "offset": offset}


def from_tree(tree: dict[str, Any]) -> pd.DatetimeIndex:
    name = None if tree["name"] is None else texts([tree["name"]], "time")[0]
    time = pd.DatetimeIndex(shaped(tree["microseconds"], "time", np.int64, None).view("M8[us]"), name=name)
    if tree["offset"] is None:
        return time
    fixed = datetime.timezone(datetime.timedelta(seconds=whole(tree["offset"], "time", -86_399, 86_399)))
    named = tree["zone"] != "UTC" and tree["zone"] in zoneinfo.available_timezones()
    return time.tz_localize("UTC").tz_convert(tree["zone"] if named else fixed)
