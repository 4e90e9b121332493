"""Test, then train: the one call that runs any model over a data set."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.learners.kinds import fresh_learner, resumed_learner
from museviz.runs.recording.protocol import Protocol
from museviz.runs.recording.replay import Replay
from museviz.runs.recording.source import Source
from museviz.runs.recording.training import Training
from museviz.runs.run import Run

# A token of the call that is training each model, by the model's id.
_TRAINERS: dict[int, object] = {}


def prequential(
    model: Any,
    data: Dataset,
    chunk_size: int = 1,
    *,
    delay: int = 0,
    label_share: float = 1.0,
    label_seed: int = 0,
    class_weight: Any = None,
    sample_weight: Any = None,
    progress: Progress | None = None,
) -> Run:
    """Test, then train: predict `chunk_size` rows, learn from their labels, and so on to the end.

    It trains `model`, and a second call carries on from there: calls in sequence equal one call. Labels that
    are not yet due at the end stay on their way, and arrive during the next call. Rows that are predicted
    before the first label has arrived are not scored.

    Parameters
    ----------
    model : object
        A `MuseRNN`, an `Algorithm`, a `Network`, a River classifier or pipeline, or a scikit-learn classifier
        with `partial_fit`. If its code raises an error, `error.run` is the run up to that row.
    data : Dataset
        The stream.
    chunk_size : int, default 1
        How many rows are predicted before their labels are given.
    delay : int, default 0
        Row t is predicted knowing only the labels of the rows before t - delay.
    label_share : float, default 1.0
        The share of the labels that the model learns from. It is still scored on all of them, and the
        baselines get the same labels at the same time.
    label_seed : int, default 0
        Decides which labels those are.
    class_weight : dict or "balanced", optional
        A weight for each label, or "balanced" to weigh a class by how rare it has been so far.
    sample_weight : array, optional
        A weight for each row. Weights change the learning, and never the scoring.
    progress : callable, optional
        It is called with (done, total) every few thousand rows. If it raises, or the call is interrupted,
        the model is left as it was.

    Returns
    -------
    Run

    Examples
    --------
    >>> import museviz as mv
    >>> data = mv.datasets.load("lines", rows=2000)
    >>> run = mv.prequential(mv.MuseRNN(), data, delay=100)
    >>> run.accuracy > run.metrics()["no_change"]
    True
    """
    protocol = Protocol(chunk_size, delay, label_share, label_seed, class_weight, sample_weight)
    with _alone_with(model):
        training = begin(model, data, protocol, progress)
        try:
            recording = training.finish()
        except Exception as error:
            if so_far := training.cut_short(error):
                error.run = Run.of(Replay(so_far))  # type: ignore[attr-defined]
                error.add_note("The run up to there is this error's `run`; at a prompt, sys.last_value.run.")
            raise
        recording.end.hand_back(model)
    return Run.of(Replay(recording))


def begin(model: Any, data: Dataset, protocol: Protocol, progress: Progress | None = None) -> Training:
    """The training of a copy of `model`, not yet started."""
    learner = resumed_learner(model)
    if not isinstance(data, Dataset):
        raise InputError(f"data must be a Dataset, not {type(data).__name__}. Use museviz.Dataset(X, y).")
    if not len(data):
        raise InputError("The data has no rows.")
    protocol.check(data)
    learner = learner or fresh_learner(model, tuple(data.feature_names), tuple(data.classes))
    source = Source(data, learner.features, learner.classes, learner.row)
    # A model from the middle of a live run meets its later classes and features as the original did.
    if (source.features, source.classes) != (learner.features, learner.classes):
        learner.features, learner.classes = source.features, source.classes
        learner.widen(len(source.features), len(source.classes))
    if protocol.class_weight == "balanced" and learner.row:
        protocol = dataclasses.replace(protocol, earlier_counts=learner.labels_so_far())
    return Training(learner, source, protocol, progress)


@contextlib.contextmanager
def _alone_with(model: Any) -> Iterator[None]:
    """Each call trains a copy and hands it back, so of two at once the later would undo the earlier."""
    if _TRAINERS.setdefault(id(model), token := object()) is not token:
        raise InputError(
            "Another thread is training this model. Wait for it, or give each thread its own copy."
        )
    try:
        yield
    finally:
        del _TRAINERS[id(model)]
