"""A run's drift alarms and recalls, set against the rows at which the concept truly changed."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from museviz._settings import Setting
from museviz.datasets.wording import counted
from museviz.runs.recording.record import DRIFTED, RECALL, Record

if TYPE_CHECKING:
    from museviz.runs.run import Run

# The paper's test looks back two windows, so it can take that long to see a drift.
WITHIN = Setting(
    "within", 2000, "Found within", "An alarm finds a drift at most this many rows old.", bounds=(1, 10**9)
)
HIT, RECALLED, MISS, FALSE_ALARM = "hit", "recalled", "miss", "false alarm"
# The baseline for detectors reads no data, and raises an alarm after every so many rows.
CLOCK_ROWS = 2500
_CLOCK_PHASES = 25


class Response(NamedTuple):
    """An alarm or a recall."""

    row: int  # the row whose label caused it
    known: int  # the last row that was predicted before that label had arrived and been acted on


class _Line(NamedTuple):
    row: int
    outcome: str
    drift: int | None = None
    alarm: int | None = None
    known: int | None = None
    credit: float = 0.0


def alarms_of(record: Record) -> list[Response]:
    events = record.events[(record.events["kind"] == DRIFTED) & ~record.events["forced"]]
    known = dict(zip(events["row"].tolist(), (events["effective"] - 1).tolist(), strict=True))
    return [Response(row, max(row, last)) for row, last in sorted(known.items())]


def detections_of(run: Run, drifts: Sequence[int], within: int) -> pd.DataFrame:
    """The table of `Run.detections`."""
    events = run.record.events
    # A recall is dated by the last row before the old layer answered, and that waited for a label too.
    recalls = [Response(row - run.protocol.delay, row) for row in events["row"][events["kind"] == RECALL]]
    return detections_table(alarms_of(run.record), drifts, within, recalls)


def detections_table(
    alarms: Sequence[Response], drifts: Sequence[int], within: int, recalls: Sequence[Response] = ()
) -> pd.DataFrame:
    table = pd.DataFrame(_match(alarms, recalls, drifts, within), columns=_Line._fields, dtype=object)
    rows = dict.fromkeys(("drift", "alarm", "known"), "Int64")
    table = table.astype({"row": np.int64, **rows, "credit": float})
    table.insert(len(table.columns) - 1, "delay", table["known"] - table["drift"])
    return table


def _match(
    alarms: Sequence[Response], recalls: Sequence[Response], drifts: Sequence[int], within: int
) -> list[_Line]:
    """The first alarm after a drift, and before the next, finds it. If there is none, a recall may."""
    lines, unused = [], set(alarms)
    for drift, following in zip(drifts, [*drifts[1:], math.inf], strict=False):
        last = min(drift + within, following - 1)
        alarm, recall = (
            next((one for one in responses if drift <= one.row <= last), None)
            for responses in (alarms, recalls)
        )
        if first := alarm or recall:
            unused -= {alarm}
            credit = 1 - (first.row - drift) / within
            outcome = HIT if alarm else RECALLED
            lines.append(_Line(drift, outcome, drift, alarm and alarm.row, first.known, credit))
        else:
            lines.append(_Line(drift, MISS, drift))
    lines += [_Line(alarm.row, FALSE_ALARM, None, *alarm) for alarm in unused]
    return sorted(lines, key=lambda line: line.row)


def detection_scores(table: pd.DataFrame) -> dict[str, float]:
    """The counts of the outcomes, the mean delay of the drifts that were found, and two scores of them all.

    In the F1 a drift counts in full however late it is found, so a clock does well by it. In
    `detection_score` it counts only as much as its `credit`, which falls to 0 as the alarm comes later.
    """
    return _scores(table["outcome"], table["delay"].dropna(), table["credit"])


def _scores(outcomes: Iterable[str], delays: Iterable[int], credits: Iterable[float]) -> dict[str, float]:
    outcomes, delays = list(outcomes), list(delays)
    hits, recalled, misses, false = map(outcomes.count, (HIT, RECALLED, MISS, FALSE_ALARM))
    drifts_and_answers = 2 * (hits + recalled) + misses + false or math.nan
    return {
        "hits": hits,
        "recalled": recalled,
        "misses": misses,
        "false_alarms": false,
        "detection_delay": float(np.mean(delays)) if delays else math.nan,
        "detection_f1": 2 * (hits + recalled) / drifts_and_answers,
        "detection_score": 2 * sum(credits) / drifts_and_answers,
    }


@functools.lru_cache(maxsize=32)
def clock_scores(
    rows: range, drifts: tuple[int, ...], within: int = WITHIN.default, every: int = CLOCK_ROWS
) -> dict[str, float]:
    """`detection_scores` of an alarm after `every` so many rows.

    They are means over the rows at which the clock may start, or it would win or lose by falling in step
    with drifts that come at round numbers.
    """
    scores = []
    for phase in range(_CLOCK_PHASES):
        first = rows.start + int((phase + 0.5) * every / _CLOCK_PHASES)
        lines = _match([Response(row, row) for row in range(first, rows.stop, every)], (), drifts, within)
        delays = [line.known - line.row for line in lines if line.outcome == HIT and line.known is not None]
        scores.append(_scores((line.outcome for line in lines), delays, (line.credit for line in lines)))
    return {str(name): float(mean) for name, mean in pd.DataFrame(scores).mean().items()}


def detections_text(table: pd.DataFrame, rows: range | None = None) -> str:
    """As in "5 of 5 found (1 by an alarm, 4 by a recall), after 205 rows on average; 1 false alarm".

    With the run's `rows`, it goes on to say how a clock does.
    """
    scores = detection_scores(table)
    found, false = scores["hits"] + scores["recalled"], counted(int(scores["false_alarms"]), "false alarm")
    text = f"{found:,} of {found + scores['misses']:,} found"
    if scores["recalled"]:
        text += f" ({scores['hits']:,} by an alarm, {scores['recalled']:,} by a recall)"
    if found:
        text += f", after {counted(round(scores['detection_delay']), 'row')} on average"
    text += f"; {false}"
    if rows is not None and len(rows) >= CLOCK_ROWS and (drifts := tuple(table["drift"].dropna())):
        clock = clock_scores(rows, drifts)
        text += (
            f"; score {scores['detection_score']:.2f}, against {clock['detection_score']:.2f} "
            f"for an alarm every {CLOCK_ROWS:,} rows"
        )
    return text
