"""The arrays that the compiled step reads and writes. Rows are counted from the model's first."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


def _record(**fields: object) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


CLOCK = _record(
    predicted="i8",  # rows predicted so far
    learned="i8",  # rows whose labels have been dealt with
    winner="i8",
    last_label="i8",
    majority="i8",
    S="f8",
    random="u8",
    y_links="i8",  # how many direct links come from y_prev, and from x
    x_links="i8",
)
LAYER = _record(
    units="i8",
    next_unit="i8",
    born="i8",
    seen="i8",  # rows that the significance gauges have read
    trained="i8",
    score="f8",
    bend="f8",
    fast_error="f8",
    slow_error="f8",
    capped="?",
)
UNIT = _record(id="i8", born="i8", seen="i8", activation_sum="f8", gradient_squares="f8")

# A layer has two gauges. One fires when level = mean + sd reaches limit = min_mean + factor * min_sd.
# When growing to fit, `value` is the bend, and level and limit count units.
BIAS, VARIANCE = 0, 1
GAUGE = _record(
    value="f8",
    mean="f8",
    squares="f8",
    sd="f8",
    min_mean="f8",
    min_sd="f8",
    factor="f8",
    level="f8",
    limit="f8",
    layer="i4",
    restart="?",
    armed="?",  # whether the layer was old and large enough for the test to count
    read="?",
    fit="?",  # whether it was read by the rule of growing to fit
    waiting="?",  # for a row that the layer gets wrong
)

KINDS = ("grow", "prune", "unit cap", "warning", "drift", "layer", "layer cap", "veto", "reuse")
GROW, PRUNE, UNIT_CAP, WARNED, DRIFTED, NEW_LAYER, LAYER_CAP, VETO, REUSE = range(len(KINDS))
EVENT = _record(
    row="i8",
    effective="i8",  # the first row that was predicted after it
    kind="i2",
    layer="i2",
    unit="i4",
    units="i4",  # in that layer, afterwards
    source="i4",  # the layer that was copied, or the kind that was vetoed
    candidates="i4",
    forced="?",
    activation="f8",
    saliency="f8",  # of a unit pruned under the Kalman read-out; else NaN
    gini_before="f8",
    gini_after="f8",
    score="f8",
    gauge=GAUGE,
)

FORCE, FORBID = 1, -1
ORDER = _record(row="i8", kind="i8", verdict="i8")

# Classes are positions in the model's list; -1 is none.
ROW = _record(label="i2", predicted="i2", winner="i2", no_change="i2", majority="i2")

COUNT, MEAN, SQUARES, INVERSE_SD = range(4)
TESTING, TRAINING = range(2)


class Net(NamedTuple):
    """Everything that is learned. The unit axis has room for `max_units`."""

    clock: np.ndarray  # one CLOCK
    scaler: np.ndarray  # (4, D): COUNT, MEAN, SQUARES, INVERSE_SD
    feedback: np.ndarray  # (S,) y_prev of the next prediction
    class_counts: np.ndarray  # (S,)
    recent: np.ndarray  # (2, D or 0) the recent mean of x, as TESTING and as TRAINING have met it
    priors: np.ndarray  # the variance that each output weight starts with; see `links.Layout`
    orders: np.ndarray  # ORDERs of a what-if
    layers: np.ndarray  # (layers,) LAYER
    gauges: np.ndarray  # (layers, 2) GAUGE
    units: np.ndarray  # (layers, units) UNIT
    U: np.ndarray  # (layers, units, D)
    inverse_norm: np.ndarray  # (layers, units)
    b: np.ndarray  # (layers, units)
    R: np.ndarray  # (layers, S, units), so that loops over units vectorise
    V: np.ndarray  # (layers, S, units)
    c: np.ndarray  # (layers, S)
    straight: np.ndarray  # (layers, S, 1 + D or 0) a linear stand-in for the units, when growing to fit
    direct: np.ndarray  # (layers, S, links)
    variances: np.ndarray  # (layers, solo links)
    covariance: np.ndarray  # (layers, n, n) of the other links, the bias and the units


PER_LAYER = Net._fields[Net._fields.index("layers") :]


class Work(NamedTuple):
    """Scratch space for one row of one layer."""

    x: np.ndarray  # (D,)
    y_prev: np.ndarray  # (S,)
    p: np.ndarray  # (S,)
    q: np.ndarray  # (S,)
    logits: np.ndarray  # (S,)
    linked: np.ndarray  # (S,) the direct links' share of them
    d: np.ndarray  # (units,)
    H: np.ndarray  # (units,)
    gradient: np.ndarray  # (units,)
    phi: np.ndarray  # (links + 1 + units,) all that the output reads
    gain: np.ndarray  # P φ


class Batch(NamedTuple):
    """Consecutive rows, and what was said of them. It may be wider than the net."""

    first: int
    X: np.ndarray  # (rows, D) as given
    rows: np.ndarray  # ROWs
    votes: np.ndarray  # (rows, max_layers) each layer's answer; -1 before the layer was there
    feedback: np.ndarray  # (rows, S) the y_prev of each prediction


class Trace(NamedTuple):
    """Where the step leaves its signals: in bins of `stride` rows from `first` on, and as events."""

    first: int
    stride: int
    scores: np.ndarray  # (bins, max_layers) sums
    scored: np.ndarray  # (bins, max_layers) how many scores each sum holds
    gauges: np.ndarray  # (bins, 2) GAUGE, on the row where it came nearest to firing
    events: np.ndarray  # EVENTs
    event_count: np.ndarray  # one int
