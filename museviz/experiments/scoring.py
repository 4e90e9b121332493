"""One model on one stream, as plain numbers. Every model is timed and scored in the same way."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.experiments.stopwatch import Stopwatch
from museviz.learners.baselines import BASELINES, rnn
from museviz.learners.prequential import prequential
from museviz.muse.model import MuseRNN

T = TypeVar("T")


def score_muse(
    data: Dataset, progress: Progress, *, settings: dict[str, Any], **protocol: Any
) -> dict[str, Any]:
    return score_model(data, progress, model=MuseRNN(**settings), **protocol)


def score_model(
    data: Dataset, progress: Progress, *, chunk_size: int, window: int, skip: int, model: Any
) -> dict[str, Any]:
    run, seconds = _timed(
        lambda d, p: prequential(copy.deepcopy(model), d, chunk_size, progress=p), data, progress
    )
    right, labelled = np.zeros(len(data), bool), data.codes >= 0
    right[labelled] = run.predictions[labelled] == data.y[labelled]
    scores = _scores(right, data, window, skip, seconds)
    if not run.replay.end.has_parts:
        return scores
    sizes = run.sizes.reindex(np.array(scores["windows"]["row"]) - 1, method="ffill").to_numpy()
    scores["windows"] |= {"layers": (sizes > 0).sum(axis=1).tolist(), "units": sizes.sum(axis=1).tolist()}
    size = {"layers": run.layers, "units": run.units, "parameters": run.parameters}
    return {**scores, **size, "layer_units": sizes.T.tolist()}


def score_baseline(
    data: Dataset, progress: Progress, *, name: str, chunk_size: int, window: int, skip: int, seed: int
) -> dict[str, Any]:
    said, seconds = _timed(lambda d, p: BASELINES[name].predict(d, chunk_size, seed, p), data, progress)
    scores = _scores(said == data.codes, data, window, skip, seconds)
    if name == "rnn":
        parameters = rnn.parameters([rnn.UNITS], data.X.shape[1], len(data.classes))
        scores |= {"layers": 1, "units": rnn.UNITS, "parameters": parameters}
    return scores


def _timed(work: Callable[[Dataset, Progress], T], data: Dataset, progress: Progress) -> tuple[T, float]:
    """This thread's CPU time, after a rehearsal that takes the importing and compiling off the clock."""
    work(data[:16], lambda done, total: None)
    stopwatch = Stopwatch()
    result = work(data, progress)
    return result, stopwatch.seconds()


def _scores(right: np.ndarray, data: Dataset, window: int, skip: int, seconds: float) -> dict[str, Any]:
    labelled, starts = data.codes >= 0, np.arange(0, len(data), window)
    right = right & labelled
    with np.errstate(invalid="ignore"):
        accuracy = right[skip:].sum() / labelled[skip:].sum()
        by_window = np.add.reduceat(right, starts, dtype=int) / np.add.reduceat(labelled, starts, dtype=int)
    return {
        "accuracy": float(accuracy),
        "seconds": seconds,
        "rows_per_second": len(data) / seconds,
        "windows": {"row": np.minimum(starts + window, len(data)).tolist(), "accuracy": by_window.tolist()},
    }
