"""The record of a run: what was said of each row, the signals in bins, and every event."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np


def fields(**types: object) -> np.dtype:
    """A NumPy record type, laid out so that compiled code can write it."""
    return np.dtype(list(types.items()), align=True)


# A class is its position in the model's list, and -1 is none. Layers count from 0 here.
ROW = fields(label="i2", predicted="i2", winner="i2", no_change="i2", majority="i2")

# A gauge is one reading of the test for growth or for pruning. The test fires when `level` reaches `limit`.
# In the paper's rule, level = mean + sd and limit = min_mean + factor * min_sd.
GROWTH, PRUNING = 0, 1
GAUGE = fields(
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
    fit="?",  # whether the rule was growing to fit: `value` is then the bend, and level and limit count units
    waiting="?",  # whether the test was waiting for a row that the layer gets wrong
    rule="i2",  # 0 for the method's own test; else the place, from 1, of a user's check in `check_names`
)

# Compiled code holds these codes, so a new kind goes at the end.
KINDS = (
    "grow",
    "prune",
    "unit cap",
    "warning",
    "drift",
    "layer",
    "layer cap",
    "veto",
    "reuse",
    "split",
    "shrink",
    "recall",
    "rescale",
    "new class",
    "reset",
)
GROW, PRUNE, UNIT_CAP, WARNED, DRIFTED, NEW_LAYER, LAYER_CAP, VETO, REUSE, SPLIT, SHRINK = range(11)
RECALL, RESCALE = KINDS.index("recall"), KINDS.index("rescale")
NEW_CLASS, RESET = KINDS.index("new class"), KINDS.index("reset")
EVENT = fields(
    row="i8",
    effective="i8",  # the first row that was predicted after it
    kind="i2",
    layer="i2",
    unit="i4",
    units="i4",  # in that layer, afterwards
    source="i4",  # the layer that was copied, the kind that was vetoed, or the feature split on or rescaled
    candidates="i4",
    forced="?",
    activation="f8",
    saliency="f8",  # of a unit pruned under the Kalman read-out; else NaN
    gini_before="f8",
    gini_after="f8",
    score="f8",
    margin="f8",  # how far above the earlier error a reused layer's could be; 0 in format 1
    old_scale="2f8",  # the mean and deviation of a rescaled feature
    new_scale="2f8",
    gauge=GAUGE,
)

# The `source` of a birth or a pruning, if the weights left it in doubt which unit that was.
UNSURE = -2

# One layer's ability to learn, at one keyframe. Layers count from 0 here.
HEALTH = fields(row="i8", layer="i8", units="i8", dormant="f8", rank="f8", weight_norm="f8")

# One drift test. It read `rows` errors from row `first` on, and compared the first `cut` with the rest.
STATES = ("stable", "warning", "drift")
STABLE, WARNING, DRIFT = range(len(STATES))
CHECK = np.dtype(
    [(name, "i8") for name in ("row", "first", "cut_row", "state", "rows", "cut")]
    + [(name, "f8") for name in ("error_before", "error_after", "gap", "warning_bound", "drift_bound")]
)


@dataclass(frozen=True)
class Record:
    """Ten bytes a row, a bounded number of bins and of probabilities, and a line for each event and test."""

    first: int
    rows: np.ndarray  # ROWs
    bins: np.ndarray  # the first row of each bin
    scores: np.ndarray  # (bins, layers) mean scores; NaN before a layer was there
    gauges: np.ndarray  # (bins, 2) GAUGE, on the bin's row that came nearest to firing
    events: np.ndarray  # EVENTs, in the order in which they happened
    checks: np.ndarray  # CHECKs
    probabilities: np.ndarray | None = None  # (rows, classes); a long run leaves them to its replay

    @staticmethod
    def join(parts: list[Record]) -> Record:
        kept = [part.probabilities for part in parts if part.probabilities is not None]
        return Record(
            probabilities=stack(kept, kept[-1].shape[1], 0) if len(kept) == len(parts) else None,
            first=parts[0].first,
            bins=np.concatenate([part.bins for part in parts]),
            scores=stack([part.scores for part in parts], parts[-1].scores.shape[1], np.nan),
            **{
                name: join_records([getattr(part, name) for part in parts])
                for name in ("rows", "gauges", "events", "checks")
            },
        )

    def from_first_row(self) -> Record:
        """Without the bins of earlier rows, whose labels came late. The first row's own bin stays."""
        at = max(int(np.searchsorted(self.bins, self.first, side="right")) - 1, 0)
        bins = np.maximum(self.bins[at:], self.first)
        return dataclasses.replace(self, bins=bins, scores=self.scores[at:], gauges=self.gauges[at:])

    def between(self, start: int, stop: int) -> np.ndarray:
        """The ROWs from row `start` up to `stop`."""
        return self.rows[start - self.first : stop - self.first]

    def events_by_row(self) -> np.ndarray:
        """The events in the order of `Run.events`."""
        return self.events[np.argsort(self.events["row"], kind="stable")]

    def latest_check(self, row: int) -> np.void | None:
        """The last drift test at or before `row`."""
        at = int(np.searchsorted(self.checks["row"], row, side="right"))
        return self.checks[at - 1] if at else None


def stack(tables: list[np.ndarray], width: int, fill: float) -> np.ndarray:
    """Join tables end to end, filling out those narrower than `width`."""
    return np.concatenate(
        [
            t if t.shape[1] == width else np.pad(t, ((0, 0), (0, width - t.shape[1])), constant_values=fill)
            for t in tables
        ]
    )


def join_records(parts: list[np.ndarray]) -> np.ndarray:
    # NumPy joins records field by field, many times slower than their bytes.
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)
