"""Where a run went wrong, as tables: by pair of classes, by class, by confidence and by change of label."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from museviz.runs.measuring import metrics
from museviz.runs.measuring.metrics import Tally

FIRST, REPEATED, CHANGED = range(3)


def turns(labels: np.ndarray) -> np.ndarray:
    """Whether each label is the FIRST (as is a missing one), or has REPEATED or CHANGED since the last."""
    at = np.flatnonzero(labels >= 0)
    found = np.full(len(labels), FIRST, np.int8)
    found[at[1:]] = np.where(labels[at[1:]] == labels[at[:-1]], REPEATED, CHANGED)
    return found


def wrong(
    rows: np.ndarray, turn: np.ndarray, label: int | None, predicted: int | None, changed: bool | None
) -> np.ndarray:
    """The places of the mistakes that fit all that is not None."""
    fits = metrics.scored(rows) & (rows["label"] != rows["predicted"])
    for values, wanted in ((rows["label"], label), (rows["predicted"], predicted)):
        if wanted is not None:
            fits &= values == wanted
    if changed is not None:
        fits &= turn == (CHANGED if changed else REPEATED)
    return np.flatnonzero(fits)


def confusion_counts(tally: Tally, classes: int) -> np.ndarray:
    answered = tally.guesses >= 0
    pairs = tally.labels[answered].astype(np.int64) * classes + tally.guesses[answered]
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def confusion_table(tally: Tally, classes: Sequence[Any]) -> pd.DataFrame:
    """If the model gave no answer on some rows, a last column called None counts them."""
    counts, answers = confusion_counts(tally, len(classes)), _index(classes, "predicted")
    if (unanswered := tally.labels[tally.guesses < 0]).size:
        counts = np.column_stack([counts, np.bincount(unanswered, minlength=len(classes))])
        answers = pd.Index([*classes, None], object, name="predicted", tupleize_cols=False)
    return pd.DataFrame(counts, _index(classes, "label"), answers)


def class_table(tally: Tally, classes: Sequence[Any]) -> pd.DataFrame:
    counts = tally.counts[:, : len(classes)]
    true, said, right = np.pad(counts, ((0, 0), (0, len(classes) - counts.shape[1])))
    with np.errstate(invalid="ignore"):
        table = {
            "rows": true.astype(int),
            "predicted": said.astype(int),
            "mistakes": (true - right).astype(int),
            "precision": right / said,
            "recall": right / true,
            "f1": 2 * right / (true + said),
            "auc": [metrics.class_auc(tally, code) for code in range(len(classes))],
        }
    return pd.DataFrame(table, _index(classes, "label"))


def change_table(rows: np.ndarray, turn: np.ndarray) -> pd.DataFrame:
    counts = np.bincount(turn[metrics.scored(rows)], minlength=3)[[CHANGED, REPEATED]]
    right = np.bincount(turn[metrics.hits(rows, "predicted")], minlength=3)[[CHANGED, REPEATED]]
    table = {"rows": counts, "mistakes": counts - right, "accuracy": right / np.where(counts, counts, np.nan)}
    return pd.DataFrame(table, pd.Index(["changed", "repeated"], name="label"))


def calibration_table(tally: Tally, bins: int) -> pd.DataFrame:
    rows, confidence, right = metrics.calibration_sums(tally, bins)
    borders, divisor = np.linspace(0, 1, bins + 1), np.maximum(rows, 1)
    table = {
        "low": borders[:-1],
        "high": borders[1:],
        "rows": rows.astype(int),
        "confidence": confidence / divisor,
        "accuracy": right / divisor,
    }
    return pd.DataFrame(table)[rows > 0].reset_index(drop=True)


def _index(classes: Sequence[Any], name: str) -> pd.Index:
    return pd.Index(list(classes), name=name, tupleize_cols=False)
