"""One model on one stream, as plain numbers. Every model is timed and scored in the same way."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.engine.model import MuseRNN
from museviz.experiments.stopwatch import Stopwatch
from museviz.learners.baselines import BASELINES, naive, rnn
from museviz.learners.baselines.answers import Answers
from museviz.learners.prequential import prequential
from museviz.runs.measuring import metrics
from museviz.runs.measuring.detections import WITHIN, clock_scores, detection_scores, detections_of
from museviz.runs.measuring.metrics import Tally
from museviz.runs.measuring.retention import retention_of
from museviz.runs.recording.protocol import SETTINGS, Protocol
from museviz.runs.recording.record import ROW
from museviz.runs.recording.source import labels_of
from museviz.runs.run import Run

T = TypeVar("T")


def score_muse(
    data: Dataset, progress: Progress, *, settings: dict[str, Any], **terms: Any
) -> dict[str, Any]:
    return score_model(data, progress, model=MuseRNN(**settings), **terms)


def score_model(
    data: Dataset,
    progress: Progress,
    *,
    window: int,
    skip: int,
    model: Any,
    retention: Sequence[int] = (),
    **protocol: Any,
) -> dict[str, Any]:
    """`retention` holds each number of labels with which that is to be measured too."""

    def work(rows: Dataset, given: Protocol, report: Progress) -> Run:
        return prequential(copy.deepcopy(model), rows, **_keywords(given), progress=report)

    run, seconds = _timed(work, data, _protocol(protocol), progress)
    scores = _scores(run.record.rows, run.probabilities, window, skip, seconds)
    scores |= _detection(run)
    if retention:
        scores["retention"] = [_retention(run, labels) for labels in retention]
    if not run.replay.end.has_parts:
        return scores
    sizes = run.sizes.reindex(np.array(scores["windows"]["row"]) - 1, method="ffill").to_numpy()
    scores["windows"] |= {"layers": (sizes > 0).sum(axis=1).tolist(), "units": sizes.sum(axis=1).tolist()}
    size = {"layers": run.layers, "units": run.units, "parameters": run.parameters}
    return {**scores, **size, "layer_units": sizes.T.tolist()}


def score_baseline(
    data: Dataset, progress: Progress, *, name: str, window: int, skip: int, seed: int, **protocol: Any
) -> dict[str, Any]:
    def work(rows: Dataset, given: Protocol, report: Progress) -> Answers:
        return BASELINES[name].predict(rows, given, seed, report)

    given = _protocol(protocol)
    given.check(data)
    told = _as_told(data, given)
    (said, shares), seconds = _timed(work, told, given, progress)
    rows = np.zeros(len(data), ROW)
    rows["label"], rows["predicted"] = data.codes, said
    rows["no_change"] = naive.no_change(told, given, seed, progress).said
    scores = _scores(rows, None if shares is None else metrics.normalised(shares), window, skip, seconds)
    if name == "rnn":
        parameters = rnn.parameters([rnn.UNITS], data.X.shape[1], len(data.classes))
        scores |= {"layers": 1, "units": rnn.UNITS, "parameters": parameters}
    return scores


def _protocol(options: dict[str, Any]) -> Protocol:
    """A cell's options hold weights by class as pairs, since JSON's keys must be text."""
    weights = options.get("class_weight")
    if isinstance(weights, list):
        options = options | {"class_weight": dict(weights)}
    return Protocol(**options)


def _keywords(protocol: Protocol) -> dict[str, Any]:
    return {name: getattr(protocol, name) for name in (*SETTINGS, "sample_weight")}


def _detection(run: Run) -> dict[str, float]:
    """Where no drift is known, every alarm counts as false."""
    scores = detection_scores(detections_of(run, run.drifts, WITHIN.default))
    if not run.drifts:
        return {"false_alarms": scores["false_alarms"]}
    clock = clock_scores(run.rows, tuple(run.drifts))
    return scores | {"clock_f1": clock["detection_f1"], "clock_score": clock["detection_score"]}


def _retention(run: Run, labels: int) -> dict[str, Any]:
    kept = retention_of(run, labels)
    figures = {
        name: getattr(kept, name) for name in ("labels", "accuracy", "forgetting", "backward_transfer")
    }
    return {**figures, "unseen": kept.unseen, "matrix": kept.matrix.to_numpy().tolist()}


def _as_told(data: Dataset, protocol: Protocol) -> Dataset:
    if protocol.label_share == 1:
        return data
    codes = np.where(protocol.withheld(0, len(data)), -1, data.codes)
    return Dataset(data.X, labels_of(codes, data.classes), classes=data.classes)


def _timed(
    work: Callable[[Dataset, Protocol, Progress], T], data: Dataset, protocol: Protocol, progress: Progress
) -> tuple[T, float]:
    """This thread's CPU time, after a rehearsal that takes the importing and compiling off the clock."""
    work(data[:16], Protocol(protocol.chunk_size), lambda done, total: None)
    stopwatch = Stopwatch()
    result = work(data, protocol, progress)
    return result, stopwatch.seconds()


def _scores(rows: np.ndarray, p: np.ndarray | None, window: int, skip: int, seconds: float) -> dict[str, Any]:
    starts = np.arange(0, len(rows), window)
    stops, tally = (
        np.minimum(starts + window, len(rows)),
        Tally.of(rows[skip:], None if p is None else p[skip:]),
    )
    by_window = {name: values.tolist() for name, values in metrics.by_stretch(rows, p, starts, stops).items()}
    return {
        **{name: measure.of(tally) for name, measure in metrics.MEASURES.items()},
        "seconds": seconds,
        "rows_per_second": len(rows) / seconds,
        "windows": {"row": stops.tolist(), **by_window},
    }
