"""The arrays that the compiled step reads and writes. Rows are counted from the model's first."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from museviz.runs.record import fields

CLOCK = fields(
    predicted="i8",  # rows predicted so far
    learned="i8",  # rows whose labels have been dealt with
    taught="i8",  # 1 + the label of the last of those rows; 0 if it had none
    winner="i8",
    last_label="i8",
    majority="i8",
    S="f8",
    random="u8",
    y_links="i8",  # how many direct links come from y_prev, and from x
    x_links="i8",
)
LAYER = fields(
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
UNIT = fields(id="i8", born="i8", seen="i8", activation_sum="f8", gradient_squares="f8")

ORDER = fields(row="i8", kind="i8", verdict="i8")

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
    weights: np.ndarray  # (rows,) how much each counts in training
