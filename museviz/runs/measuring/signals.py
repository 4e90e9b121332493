"""A stretch of a run, reduced to what a chart can show. No growth, pruning or drift is sampled away."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from museviz.runs.measuring import metrics
from museviz.runs.recording.record import GROWTH, KINDS, PRUNING, STATES, Record
from museviz.runs.recording.snapshot import Snapshot

if TYPE_CHECKING:
    from museviz.runs.run import Run

MIN_SPAN = 200


@dataclass(frozen=True)
class Signals:
    """Tables indexed by row. Where `stride` is 1, they hold each row's exact values."""

    start: int
    stop: int
    stride: int
    span: int  # how many rows, up to each point, the accuracies are taken over
    accuracy: pd.DataFrame  # accuracy, no_change, majority
    sizes: pd.DataFrame  # the units of each layer
    scores: pd.DataFrame  # the mean score of each layer
    winners: pd.DataFrame  # stop, layer: who predicted most of the rows from here
    bias: pd.DataFrame  # layer, level, limit: on the bin's row that came nearest to firing
    variance: pd.DataFrame
    by_fit: bool  # whether `grow_to_fit` was on, so that those two are the need for units and the size
    checks: pd.DataFrame  # the drift tests
    marks: pd.DataFrame  # kind, layer, count: the events of each bin
    check_names: tuple[str, str]  # what `bias` and `variance` hold, where a user's rule has replaced them
    run: Run = field(repr=False)

    @property
    def model(self) -> Snapshot:
        """The model at the end of the run, for its names of things."""
        return self.run.replay.end


def signals(run: Run, start: int, stop: int, points: int) -> Signals:
    stride = -(-(stop - start) // points)
    starts = np.arange(start, stop, stride)
    record = _record_for(run, start, stop, stride)
    # The record's bins that overlap the stretch, and which of ours each falls in.
    kept = slice(np.searchsorted(record.bins, start, "right") - 1, np.searchsorted(record.bins, stop))
    homes = starts[np.maximum(record.bins[kept] - start, 0) // stride]
    scores = pd.DataFrame(record.scores[kept], columns=range(1, record.scores.shape[1] + 1))
    span = max(MIN_SPAN, 2 * stride)
    return Signals(
        start=start,
        stop=stop,
        stride=stride,
        span=span,
        accuracy=_accuracy(run, np.minimum(starts + stride, stop), span),
        sizes=_sizes(run, start, stop, stride),
        scores=scores.groupby(homes).mean(),
        winners=_winners(run, start, stop, stride),
        bias=_nearest(record.gauges[kept, GROWTH], homes),
        variance=_nearest(record.gauges[kept, PRUNING], homes),
        by_fit=bool(record.gauges["fit"][kept].any()),
        checks=_checks(run, start, stop, stride),
        marks=_marks(run, start, stop, stride),
        check_names=(_check_name(run, GROWTH), _check_name(run, PRUNING)),
        run=run,
    )


def _check_name(run: Run, which: int) -> str:
    rules = np.unique(run.record.gauges["rule"][:, which])
    return " or ".join(run.replay.end.check_names[rule - 1] for rule in rules if rule)


def _record_for(run: Run, start: int, stop: int, stride: int) -> Record:
    """The stored record if its bins are fine enough, or else a replay."""
    record = run.record
    stored = len(record.rows) / len(record.bins)
    enough = run.data is None or 2 * stride >= stored or not run.replay.end.traces_rows
    return record if enough else run.replay.detail(start, stop, stride)


def _accuracy(run: Run, stops: np.ndarray, span: int) -> pd.DataFrame:
    ends = stops - run.record.first
    rates = metrics.rates(run.record.rows, np.maximum(ends - span, 0), ends)
    return pd.DataFrame(rates, index=stops - 1)


def _sizes(run: Run, start: int, stop: int, stride: int) -> pd.DataFrame:
    sizes = run.sizes
    inside = sizes.loc[start + 1 : stop - 1]
    if len(inside) > 2 * (stop - start) // stride:
        total = inside.sum(axis=1).groupby(inside.index // stride)
        inside = inside.loc[np.unique([total.idxmin(), total.idxmax(), total.tail(1).index])]
    return sizes.reindex(np.unique([start, *inside.index, stop]), method="ffill")


def _winners(run: Run, start: int, stop: int, stride: int) -> pd.DataFrame:
    winners = np.ascontiguousarray(run.record.between(start, stop)["winner"])
    usual = np.array([np.bincount(winners[i : i + stride]).argmax() for i in range(0, len(winners), stride)])
    changes = np.flatnonzero(np.diff(usual, prepend=-1))
    borders = np.append(start + changes * stride, stop)
    return pd.DataFrame({"stop": borders[1:], "layer": usual[changes] + 1}, index=borders[:-1])


def _nearest(gauges: np.ndarray, homes: np.ndarray) -> pd.DataFrame:
    margin = np.where(gauges["armed"], gauges["level"] - gauges["limit"], -np.inf)
    order = np.lexsort((-margin, homes))
    rows, firsts = np.unique(homes[order], return_index=True)
    chosen = gauges[order[firsts]]
    values = {name: np.where(chosen["armed"], chosen[name], np.nan) for name in ("level", "limit")}
    return pd.DataFrame({"layer": chosen["layer"] + 1, **values}, index=rows)


def _checks(run: Run, start: int, stop: int, stride: int) -> pd.DataFrame:
    """Every test that fired, and of the others the nearest in each bin."""
    checks = run.record.checks
    checks = checks[(start <= checks["row"]) & (checks["row"] < stop)]
    with np.errstate(divide="ignore", invalid="ignore"):
        nearness, bins = checks["gap"] / checks["drift_bound"], checks["row"] // stride - start // stride
    nearest = np.full(bins.max(initial=0) + 1, -np.inf)
    np.fmax.at(nearest, bins, nearness)
    checks = checks[(nearness == nearest[bins]) | (checks["state"] != STATES.index("stable"))]
    columns = {name: checks[name] for name in checks.dtype.names if name != "row"}
    states = np.array(STATES, object)[checks["state"]]
    return pd.DataFrame(columns | {"state": states}, index=pd.Index(checks["row"], name="row"))


def _marks(run: Run, start: int, stop: int, stride: int) -> pd.DataFrame:
    events = run.record.events_by_row()
    events = events[slice(*events["row"].searchsorted([start, stop]))]
    groups = events["row"] // stride * len(KINDS) + events["kind"]
    _, firsts, counts = np.unique(groups, return_index=True, return_counts=True)
    events = events[firsts]
    layers = pd.arrays.IntegerArray(events["layer"].astype(np.int64) + 1, events["layer"] < 0)
    columns = {"kind": np.array(KINDS, object)[events["kind"]], "layer": layers, "count": counts}
    return pd.DataFrame(columns, index=pd.Index(events["row"], name="row"))
