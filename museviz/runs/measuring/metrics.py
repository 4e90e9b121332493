"""The measures of a stretch of rows, from their ROW records and probabilities.

Runs, sweeps and labs are all scored here. The definitions are scikit-learn's.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from museviz._settings import Setting

# Each accuracy, and the field of a ROW that holds its guess.
GUESSES = {"accuracy": "predicted", "no_change": "no_change", "majority": "majority"}
CALIBRATION_BINS = 10
_EPSILON = float(np.finfo(float).eps)


def scored(rows: np.ndarray) -> np.ndarray:
    """Which rows count: those that have a label, and were predicted after the first label had arrived.

    Before that, some models guess and others give no answer, so scoring those rows would favour a guess.
    They are the rows on which no-change has no label to repeat.
    """
    return (rows["label"] >= 0) & (rows["no_change"] >= 0)


@dataclass
class Tally:
    """The scored rows of a stretch. A guess of -1 is no answer, and counts as wrong."""

    labels: np.ndarray
    guesses: np.ndarray
    no_change: np.ndarray
    probabilities: np.ndarray | None

    @staticmethod
    def of(rows: np.ndarray, probabilities: np.ndarray | None = None, guess: str = "predicted") -> Tally:
        counting = scored(rows)
        keep = slice(None) if counting.all() else counting
        columns = (np.ascontiguousarray(rows[name][keep]) for name in ("label", guess, "no_change"))
        labels, guesses, no_change = columns
        return Tally(labels, guesses, no_change, None if probabilities is None else probabilities[keep])

    @cached_property
    def right(self) -> np.ndarray:
        return self.guesses == self.labels

    @cached_property
    def counts(self) -> np.ndarray:
        """For each class: the rows that have it, those on which it was said, and those with both."""
        size = max(self.labels.max(initial=0), self.guesses.max(initial=0)) + 1
        found = self.labels, self.guesses[self.guesses >= 0], self.labels[self.right]
        return np.array([np.bincount(codes, minlength=size) for codes in found], float)


def accuracy(tally: Tally) -> float:
    return np.count_nonzero(tally.right) / len(tally.right)


def balanced_accuracy(tally: Tally) -> float:
    """The mean recall of the classes that occur."""
    true, _, right = tally.counts
    return float(np.mean(right[true > 0] / true[true > 0]))


def macro_f1(tally: Tally) -> float:
    """The mean F1 of the classes that occur or are said."""
    true, said, right = tally.counts
    return float(np.mean(2 * right[true + said > 0] / (true + said)[true + said > 0]))


def cohens_kappa(tally: Tally) -> float:
    true, said, _ = tally.counts
    return kappa(accuracy(tally), float(true @ said) / len(tally.labels) ** 2)


def kappa_temporal(tally: Tally) -> float:
    return kappa(accuracy(tally), np.count_nonzero(tally.no_change == tally.labels) / len(tally.labels))


def kappa(accuracy: float, baseline: float) -> float:
    """The share of a baseline's mistakes that the model avoids."""
    return (accuracy - baseline) / (1 - baseline) if baseline < 1 else math.nan


def log_loss(tally: Tally) -> float:
    assert tally.probabilities is not None
    of_label = tally.probabilities[np.arange(len(tally.labels)), tally.labels]
    return float(-np.log(of_label.clip(_EPSILON, 1 - _EPSILON)).mean())


def auc(tally: Tally) -> float:
    """The mean, over the classes that occur, of the AUC of each against the rest."""
    assert tally.probabilities is not None
    classes = [1] if tally.probabilities.shape[1] == 2 else np.flatnonzero(tally.counts[0]).tolist()
    return float(np.mean([class_auc(tally, code) for code in classes]))


def class_auc(tally: Tally, code: int) -> float:
    """How often a row of that class got a higher probability of it than a row of another. A tie is half."""
    if tally.probabilities is None:
        return math.nan
    inside, p = tally.labels == code, tally.probabilities[:, code]
    own, others = np.sort(p[inside]), np.sort(p[~inside])
    if not (len(own) and len(others)):
        return math.nan
    beaten = others.searchsorted(own, "left").sum() + others.searchsorted(own, "right").sum()
    return float(beaten / 2 / len(own) / len(others))


def calibration_sums(tally: Tally, bins: int) -> np.ndarray:
    """For each bin of the probability that the answer had: its rows, their summed probability, their hits."""
    assert tally.probabilities is not None
    confidence = tally.probabilities[np.arange(len(tally.guesses)), tally.guesses]
    places = np.linspace(0, 1, bins + 1)[1:-1].searchsorted(confidence)
    return np.array([np.bincount(places, weights, bins) for weights in (None, confidence, tally.right)])


def calibration_error(tally: Tally) -> float:
    """The mean gap between how sure the model was and how often it was right."""
    rows, confidence, right = calibration_sums(tally, CALIBRATION_BINS)
    return float(np.abs(confidence - right).sum() / rows.sum())


class Measure(NamedTuple):
    title: str
    compute: Callable[[Tally], float]
    percent: bool = False
    needs_probabilities: bool = False
    lower_is_better: bool = False

    def of(self, tally: Tally) -> float:
        """NaN where it is not defined."""
        lacking = self.needs_probabilities and tally.probabilities is None
        return math.nan if lacking or not len(tally.labels) else float(self.compute(tally))

    def text(self, value: float) -> str:
        return "undefined" if math.isnan(value) else f"{value:.1%}" if self.percent else f"{value:.3f}"


MEASURES = {
    "accuracy": Measure("Accuracy", accuracy, percent=True),
    "kappa": Measure("Kappa", cohens_kappa),
    "kappa_temporal": Measure("Temporal kappa", kappa_temporal),
    "balanced_accuracy": Measure("Balanced accuracy", balanced_accuracy, percent=True),
    "macro_f1": Measure("Macro F1", macro_f1),
    "auc": Measure("AUC", auc, needs_probabilities=True),
    "log_loss": Measure("Log loss", log_loss, needs_probabilities=True, lower_is_better=True),
    "calibration_error": Measure(
        "Calibration error", calibration_error, percent=True, needs_probabilities=True, lower_is_better=True
    ),
}
MEASURE = Setting("measure", "accuracy", "Measure", "What a run is judged by.", choices=tuple(MEASURES))


def normalised(shares: np.ndarray) -> np.ndarray:
    """Probabilities that sum to 1. A row on which a model had no opinion gets equal ones."""
    totals = (shares @ np.ones(shares.shape[1]))[:, None]
    return np.divide(shares, totals, out=np.full(shares.shape, 1 / max(shares.shape[1], 1)), where=totals > 0)


def hits(rows: np.ndarray, field: str) -> np.ndarray:
    return (rows[field] == rows["label"]) & scored(rows)


def score(rows: np.ndarray, probabilities: np.ndarray | None = None) -> dict[str, float]:
    """The three accuracies, then every other measure."""
    tally = Tally.of(rows, probabilities)
    n = len(tally.labels) or math.nan
    found = {name: int(np.count_nonzero(hits(rows, field))) / n for name, field in GUESSES.items()}
    return found | {name: measure.of(tally) for name, measure in MEASURES.items() if name not in found}


def by_stretch(
    rows: np.ndarray,
    probabilities: np.ndarray | None,
    starts: np.ndarray,
    stops: np.ndarray,
    names: Iterable[str] = MEASURES,
    guess: str = "predicted",
) -> dict[str, np.ndarray]:
    """Some measures over each stretch of `rows`."""
    found = {name: np.empty(len(starts)) for name in names}
    for at, part in enumerate(map(slice, starts.tolist(), stops.tolist())):
        tally = Tally.of(rows[part], None if probabilities is None else probabilities[part], guess)
        for name, values in found.items():
            values[at] = MEASURES[name].of(tally)
    return found


def rates(rows: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> dict[str, np.ndarray]:
    """The three accuracies over each stretch of `rows`; stretches may overlap."""
    return {name: rate(rows, field, starts, stops) for name, field in GUESSES.items()}


def rate(rows: np.ndarray, guess: str, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The accuracy of the `guess` field over each stretch."""
    low, high = int(starts.min()), int(stops.max())
    rows = rows[low:high]

    def count(flags: np.ndarray) -> np.ndarray:
        so_far = np.zeros(len(flags) + 1, np.int32)
        np.cumsum(flags, out=so_far[1:])
        return so_far[stops - low] - so_far[starts - low]

    counting = count(scored(rows))
    return count(hits(rows, guess)) / np.where(counting > 0, counting, np.nan)
