"""Values that a network cannot read as they are: blanks, and wild ones such as a code of −99999.

Scaled between its extremes, a column with one wild value would have all its other values in a single point.
"""

from __future__ import annotations

import numpy as np

from museviz.ial.chance import independence

# A value is wild if a gap this many times the span of the ordinary values parts it from them.
WILD_GAP = 5
# Fewer values than this say too little about what is ordinary.
FEWEST_VALUES = 20
# Wild values are one repeated code, and at most this share of the rows besides. More are a cluster of data.
STRAY_SHARE = 0.05
# A code in more than this share of the rows is a state of its own, such as "off", and is kept apart.
COMMON_SHARE = 0.25
# Blanks tell of the class if chance would spread them so unevenly less often than this.
BLANK_LEVEL = 0.001
# The scaled values that may stand in for an odd one. The ordinary values run from 0 to 1.
PLACES = np.linspace(-0.5, 1.5, 17)


def ordinary_range(column: np.ndarray) -> tuple[float, float]:
    """The lowest and the highest value that is not wild. The column has at least one value."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    rows = counts.sum()
    if rows < FEWEST_VALUES or len(values) < 3:
        return values[0], values[-1]
    with np.errstate(over="ignore"):
        low, high = _unbroken_middle(values.astype(np.float64), counts)

    def are_wild(beyond: np.ndarray) -> bool:
        return beyond.sum() - beyond.max(initial=0) <= max(2, STRAY_SHARE * rows)

    if are_wild(counts[:low]) and are_wild(counts[high + 1 :]):
        return values[low], values[high]
    return values[0], values[-1]


def _unbroken_middle(values: np.ndarray, counts: np.ndarray) -> tuple[int, int]:
    """Grow the middle half of the rising `values` outwards, until a wide gap stops it on each side."""
    # The weight of any one value is capped, so that a common code is not taken for the middle.
    weights = np.minimum(counts, STRAY_SHARE * counts.sum()).cumsum()
    low, high = np.searchsorted(weights, weights[-1] * np.array([0.25, 0.75])).tolist()
    least_span = 0.0
    if low == high:
        # One value fills the middle, so the usual distance of the others from it gives the scale.
        distances = np.abs(np.repeat(values, counts) - values[low])
        least_span = float(np.quantile(distances[distances > 0], 0.5, method="lower"))
    gaps = np.diff(values)
    while True:
        up = gaps[high:] > WILD_GAP * np.maximum(least_span, values[high:-1] - values[low])
        down = gaps[:low] > WILD_GAP * np.maximum(least_span, values[high] - values[1 : low + 1])
        wider = (
            int(np.flatnonzero(down)[-1]) + 1 if down.any() else 0,
            high + int(up.argmax()) if up.any() else len(gaps),
        )
        if wider == (low, high):
            return low, high
        low, high = wider


def stand_ins_for(scaled: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """What to read in place of a wildly low, a wildly high and a blank value. NaN where nothing is needed.

    `scaled` is one column, with its ordinary values from 0 to 1.
    """
    scaled, stand_ins = scaled.copy(), np.full(3, np.nan)
    below, above, blank = scaled < -WILD_GAP, scaled > 1 + WILD_GAP, np.isnan(scaled)
    scaled[below | above] = np.nan
    for kind, (rows, own_side) in enumerate([(below, PLACES[0]), (above, PLACES[-1])]):
        if rows.any():
            is_common = rows.mean() > COMMON_SHARE
            scaled[rows] = stand_ins[kind] = own_side if is_common else _best_place(scaled, rows, codes)
    if blank.any() and independence(blank, codes) < BLANK_LEVEL:
        stand_ins[2] = _best_place(scaled, blank, codes)
    return stand_ins


def _best_place(scaled: np.ndarray, odd: np.ndarray, codes: np.ndarray) -> float:
    """The value for the `odd` rows with which the classes explain most of the column's scatter.

    Odd rows that are like all the others land near the mean, and those of one class on that class's side.
    """
    known, classes = ~np.isnan(scaled), codes.max() + 1
    values, odd_counts = scaled[known], np.bincount(codes[odd], minlength=classes)
    counts = np.bincount(codes[known], minlength=classes) + odd_counts
    # The farthest come first, to win a tie: in a column with a single value, every place is as good.
    places = PLACES[np.argsort(-np.abs(PLACES - values.mean()), kind="stable")]
    sums = np.bincount(codes[known], values, classes) + np.outer(places, odd_counts)
    of_the_mean = sums.sum(axis=1) ** 2 / counts.sum()
    between = (sums**2 / np.maximum(counts, 1)).sum(axis=1) - of_the_mean
    total = (values**2).sum() + places**2 * odd_counts.sum() - of_the_mean
    return float(places[(between / np.maximum(total, 1e-12)).round(9).argmax()])
