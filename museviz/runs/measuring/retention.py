"""Forgetting: how well a model still does on each concept after it has learned the later ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._printing import printable_repr
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.datasets.unseen import unseen_rows
from museviz.datasets.wording import counted
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.source import Source
from museviz.runs.recording.tracer import NoTracer

if TYPE_CHECKING:
    from museviz.runs.run import Run

LABELS = Setting(
    "labels", 0, "Labels", "Rows of a concept that are learned before its test.", bounds=(0, 10**5)
)
TEST_ROWS = 1000
MAX_CONCEPTS = 100
_NEVER = 10**9  # a chunk so long that its labels never come

_Rows = tuple[np.ndarray, np.ndarray]  # features, and classes as the model's codes


@dataclass(frozen=True, eq=False, repr=False)
class Retention:
    """What a model kept of each concept. `Run.retention` makes one, and `plots.retention` draws it.

    A concept is the stretch between two drifts, so one that returns is counted again.

    Attributes
    ----------
    matrix : DataFrame
        The accuracy, from 0 to 1, of the model as it stood `after` each concept (index) `on` each concept
        (columns). Concepts are numbered from 1.
    labels : int
        How many rows of a concept the model learned before it was tested on that concept.
    unseen : bool
        Whether the tests were on new rows. If not, they were on rows of the stream, which flatters a model
        that remembers single rows.
    starts : list of int
        The first row of each concept.

    Examples
    --------
    >>> import museviz as mv
    >>> data = mv.datasets.compose("line20-1000_line200-1000")
    >>> kept = mv.prequential(mv.MuseRNN.tuned(), data).retention()
    >>> kept.matrix.round().to_numpy().tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    matrix: pd.DataFrame
    labels: int
    unseen: bool
    starts: list[int]

    @property
    def accuracy(self) -> float:
        """The final model's mean accuracy over all the concepts."""
        return float(self.matrix.iloc[-1].mean())

    @property
    def backward_transfer(self) -> float:
        """The mean change in accuracy on each earlier concept, from its own end to the end of the stream.

        It is negative for a model that forgets (Lopez-Paz and Ranzato, 2017).
        """
        scores = self.matrix.to_numpy()
        return float((scores[-1] - scores.diagonal())[:-1].mean())

    @property
    def forgetting(self) -> float:
        """The mean fall in accuracy on each earlier concept, from its best since it was learned.

        It is positive for a model that forgets (Chaudhry and others, 2018).
        """
        scores = self.matrix.to_numpy()
        return float((np.tril(scores[:-1, :-1]).max(axis=0) - scores[-1, :-1]).mean())

    __str__ = printable_repr

    def __repr__(self) -> str:
        rows = "new rows" if self.unseen else "rows of the stream"
        first = f", after {counted(self.labels, 'label')} of that concept" * bool(self.labels)
        return (
            f"Accuracy (%) on {rows} of each concept{first}\n{(100 * self.matrix).round(1)}\n"
            f"forgetting {100 * self.forgetting:z.1f} points, "
            f"backward transfer {100 * self.backward_transfer:+z.1f}"
        )


def retention_of(run: Run, labels: int = 0, drifts: Sequence[int] | None = None) -> Retention:
    """The result of `Run.retention`."""
    labels, source = LABELS.check(labels), run.replay.source
    given = run.drifts if drifts is None else [run.checked_row(row, past_end=True) for row in drifts]
    borders = sorted({run.rows.start, *(row for row in given if row in run.rows), run.rows.stop})
    if not 2 <= len(borders) - 1 <= MAX_CONCEPTS:
        raise InputError(
            f"Retention compares from 2 to {MAX_CONCEPTS} concepts, and this run has {len(borders) - 1:,}. "
            "Give the rows at which the concept changes as drifts=[…]."
        )
    new = _new_rows(run, borders, labels + TEST_ROWS)
    concepts = new or [_own_rows(source, *ends, labels) for ends in pairwise(borders)]
    scores = [
        [_accuracy(cast(Learner, model), X, codes, labels) for X, codes in concepts]
        for model in run.replay.snapshots(borders[1:])
    ]
    numbers = range(1, len(borders))
    matrix = pd.DataFrame(scores, pd.Index(numbers, name="after"), pd.Index(numbers, name="on"))
    return Retention(matrix, labels, bool(new), borders[:-1])


def _new_rows(run: Run, borders: list[int], count: int) -> list[_Rows]:
    data = run.replay.source.data
    if [row - run.rows.start for row in borders[1:-1]] != data.drifts:
        return []
    found = []
    for X, y in unseen_rows(data, count) or ():
        rows = Dataset(X, y, feature_names=data.feature_names, classes=data.classes)
        found.append(Source(rows, run.feature_names, run.classes, 0).rows(0, count))
    return found


def _own_rows(source: Source, start: int, stop: int, labels: int) -> _Rows:
    """Rows from the middle, since a gradual drift blurs the start and the model has just learned the end."""
    labelled = start + np.flatnonzero(source.labels(start, stop) >= 0)
    if len(labelled) <= labels:
        raise InputError(
            f"The concept from row {start:,} has {counted(len(labelled), 'labelled row')}, "
            f"which leaves none to test on with labels={labels}."
        )
    chosen = labelled[max(len(labelled) - labels - TEST_ROWS, 0) // 2 :][: labels + TEST_ROWS]
    X, codes = source.rows(int(chosen[0]), int(chosen[-1]) + 1)
    return X[codes >= 0], codes[codes >= 0]


def _accuracy(model: Learner, X: np.ndarray, codes: np.ndarray, labels: int) -> float:
    """A copy of the model learns the first rows one by one, and then predicts the rest without labels."""
    learner = model.copy()
    if labels:
        learner.feed(X[:labels], codes[:labels], 1, NoTracer())
    said = learner.feed(X[labels:], np.full(len(X) - labels, -1), _NEVER, NoTracer())
    return float(np.mean(said["predicted"] == codes[labels:]))
