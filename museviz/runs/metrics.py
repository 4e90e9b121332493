"""Accuracy, the kappas and the two baselines, from a run's ROW records. Unlabelled rows do not count."""

from __future__ import annotations

import numpy as np

# Each accuracy, and the field of a ROW that holds its guess.
GUESSES = {"accuracy": "predicted", "no_change": "no_change", "majority": "majority"}


def hits(rows: np.ndarray, field: str) -> np.ndarray:
    return (rows[field] == rows["label"]) & (rows["label"] >= 0)


def kappa(accuracy: float, baseline: float) -> float:
    """The share of a baseline's mistakes that the model avoids."""
    return (accuracy - baseline) / (1 - baseline) if baseline < 1 else float("nan")


def score(rows: np.ndarray) -> dict[str, float]:
    labelled = rows["label"] >= 0
    n = int(np.count_nonzero(labelled)) or float("nan")
    found = {name: int(np.count_nonzero(hits(rows, field))) / n for name, field in GUESSES.items()}
    truth = np.bincount(rows["label"][labelled])
    said = np.bincount(rows["predicted"][labelled] + 1, minlength=len(truth) + 1)[1 : len(truth) + 1]
    chance = float(truth @ said) / n**2
    return {
        **found,
        "kappa": kappa(found["accuracy"], chance),
        "kappa_temporal": kappa(found["accuracy"], found["no_change"]),
    }


def rates(rows: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> dict[str, np.ndarray]:
    """The three accuracies over each stretch of `rows`; stretches may overlap."""
    low, high = int(starts.min()), int(stops.max())
    rows = rows[low:high]

    def count(flags: np.ndarray) -> np.ndarray:
        so_far = np.zeros(len(flags) + 1, np.int32)
        np.cumsum(flags, out=so_far[1:])
        return so_far[stops - low] - so_far[starts - low]

    labelled = count(rows["label"] >= 0)
    divisor = np.where(labelled > 0, labelled, np.nan)
    return {name: count(hits(rows, field)) / divisor for name, field in GUESSES.items()}
