"""The arrays that the compiled step reads and writes. Rows are counted from the model's first."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from museviz.runs.recording.record import fields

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
    labelled_row="i8",  # the row of `last_label`
    near_count="i8",  # rows put into `Net.near` so far
    watched="i8",  # labelled rows since the last drift, and the mistakes among them
    mistakes="i8",
    nearness="f8",  # the rise in `Net.reading`, as a multiple of its scale
    last_wrong="i8",  # whether the last of the watched rows was a mistake
    repeats="i8",  # mistakes that came straight after another
    weights="f8",  # the sum of the watched rows' weights, and of their squares
    weight_squares="f8",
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
# The first row of ten labelled ones, and the clock's running totals just before it.
TALLY = fields(
    first="i8", mistakes_before="i8", repeats_before="i8", weights_before="f8", weight_squares_before="f8"
)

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
    orders: np.ndarray  # ORDERs of a fork
    blend: np.ndarray  # (OPINIONS or 0,) the weight of each opinion
    blend_covariance: np.ndarray
    near: np.ndarray  # (D, rows or 0) a ring of the latest rows learned, standardised
    near_labels: np.ndarray
    backup: np.ndarray  # (S, 1 + D or 0) the bias and weights of the linear backup
    tallies: np.ndarray  # a ring of TALLYs, for the quick test
    reading: np.ndarray  # one CHECK or none: the quick test that came nearest to firing in this window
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
    limited: np.ndarray  # (D,) the raw row, as the sturdy scaler takes it in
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
    distances: np.ndarray  # (rows,) squared, to each of `Net.near`
    keys: np.ndarray  # (rows,) by which they are sorted


class Batch(NamedTuple):
    """Consecutive rows, and what was said of them. It may be wider than the net."""

    first: int
    X: np.ndarray  # (rows, D) as given
    rows: np.ndarray  # ROWs
    votes: np.ndarray  # (rows, max_layers) each layer's own answer; -1 before the layer was there
    feedback: np.ndarray  # (rows, S) the y_prev of each prediction
    weights: np.ndarray  # (rows,) how much each counts in training
    opinions: np.ndarray  # (rows, S × OPINIONS) each class's opinions, where the prediction blended them
