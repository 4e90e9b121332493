"""A run's drift alarms, set against the rows at which the concept truly changed."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz._settings import Setting
from museviz.datasets.wording import counted
from museviz.runs.recording.record import DRIFTED, Record

# The paper's test looks back two windows, so it can take that long to see a drift.
WITHIN = Setting(
    "within", 2000, "Found within", "An alarm finds a drift at most this many rows old.", bounds=(1, 10**9)
)
HIT, MISS, FALSE_ALARM = "hit", "miss", "false alarm"


def alarms_of(record: Record) -> np.ndarray:
    events = record.events
    return np.unique(events["row"][(events["kind"] == DRIFTED) & ~events["forced"]])


def detections_table(alarms: np.ndarray, drifts: Sequence[int], within: int) -> pd.DataFrame:
    """The first alarm after a drift, and before the next, finds it. Every other alarm is false."""
    lines: list[tuple[int, str, int | None, int | None]] = []
    unused = set(alarms.tolist())
    for drift, following in zip(drifts, [*drifts[1:], math.inf], strict=False):
        alarm = next(iter(alarms[alarms.searchsorted(drift) :][:1].tolist()), math.inf)
        if alarm < following and alarm - drift <= within:
            unused.remove(alarm)
            lines.append((drift, HIT, drift, int(alarm)))
        else:
            lines.append((drift, MISS, drift, None))
    lines += [(alarm, FALSE_ALARM, None, alarm) for alarm in unused]
    lines.sort(key=lambda line: line[0])
    table = pd.DataFrame(lines, columns=["row", "outcome", "drift", "alarm"], dtype=object)
    table = table.astype({"row": np.int64, "drift": "Int64", "alarm": "Int64"})
    return table.assign(delay=table["alarm"] - table["drift"])


def detection_scores(table: pd.DataFrame) -> dict[str, float]:
    """The counts, the mean delay of the hits, and the F1 by which detectors are ranked."""
    hits, misses, false = (int((table["outcome"] == outcome).sum()) for outcome in (HIT, MISS, FALSE_ALARM))
    return {
        "hits": hits,
        "misses": misses,
        "false_alarms": false,
        "detection_delay": float(table["delay"].mean()) if hits else math.nan,
        "detection_f1": 2 * hits / (2 * hits + misses + false) if len(table) else math.nan,
    }


def detections_text(table: pd.DataFrame) -> str:
    """As in "2 of 3 found, after 480 rows on average; 1 false alarm"."""
    scores = detection_scores(table)
    delay = f", after {scores['detection_delay']:,.0f} rows on average" if scores["hits"] else ""
    false = counted(int(scores["false_alarms"]), "false alarm")
    return f"{scores['hits']:,} of {scores['hits'] + scores['misses']:,} found{delay}; {false}"
