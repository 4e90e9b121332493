"""All that a watch keeps, within fixed bounds, and the Run that is made of it."""

from __future__ import annotations

import itertools
import math
import threading
from collections import deque
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy

from museviz.learners.stills import Still, StoredReasons, StoredSettings
from museviz.runs.explaining.explanation import Reason
from museviz.runs.explaining.planes import Planes
from museviz.runs.recording.checkpoints import Checkpoints
from museviz.runs.recording.protocol import Protocol
from museviz.runs.recording.record import CHECK, EVENT, GAUGE, ROW, Record, join_records, stack
from museviz.runs.recording.replay import Replay
from museviz.runs.recording.snapshot import HELD_OUT, Curve
from museviz.runs.recording.training import MAX_PROBABILITIES, Recording
from museviz.runs.run import Run

if TYPE_CHECKING:
    from museviz.learners.watching.pictures import Look

# Beyond these the oldest rows and events go, as in a live run that has passed its horizon.
MAX_ROWS, MAX_EVENTS = 5_000_000, 100_000
MAX_KEYFRAMES, FEWEST_KEYFRAMES, KEYFRAME_BYTES = 64, 6, 48 * 2**20
MAX_POINTS, MAX_CURVES, MAX_NOTES = 2048, 16, 50
STEPS_IN_A_BLOCK = 128


class CurveLog:
    """The readings of one number. When there are too many, each two become one.

    They become their mean. Of a Check, the reading that came nearer to its threshold is kept instead.
    """

    def __init__(self) -> None:
        self.points: list[tuple[int, float, float]] = []
        self._stride, self._in_last = 1, 1

    def add(self, row: int, value: float, threshold: float = math.nan) -> None:
        point = row, value, threshold
        if self._in_last < self._stride:
            self.points[-1] = _merged(self.points[-1], point, self._in_last)
            self._in_last += 1
            return
        if len(self.points) == MAX_POINTS:
            self.points = [
                _merged(*pair, 1) for pair in zip(self.points[::2], self.points[1::2], strict=True)
            ]
            self._stride *= 2
        self.points.append(point)
        self._in_last = 1

    def curve(self, name: str, first: int, stop: int) -> Curve:
        rows, values, thresholds = np.array(self.points).reshape(-1, 3).T
        inside = (first <= rows) & (rows <= stop)
        return Curve(name, rows[inside].astype(np.int64), values[inside], thresholds[inside])


def _merged(
    old: tuple[int, float, float], new: tuple[int, float, float], count: int
) -> tuple[int, float, float]:
    """`old` stands for `count` readings already."""
    if math.isnan(old[2]) and math.isnan(new[2]):
        return new[0], (count * old[1] + new[1]) / (count + 1), math.nan
    return old if math.isnan(new[2]) or old[1] - old[2] >= new[1] - new[2] else new


def probabilities_of(scores: np.ndarray, are_probabilities: bool) -> np.ndarray:
    """(rows, classes) from a model's outputs. A single score is that of the second of two classes."""
    scores = scores.reshape(len(scores), -1)
    with np.errstate(all="ignore"):
        if scores.shape[1] == 1:
            second = scores if are_probabilities else scipy.special.expit(scores)
            return np.hstack([1 - second, second])
        return (
            scores / scores.sum(axis=1, keepdims=True)
            if are_probabilities
            else scipy.special.softmax(scores, 1)
        )


class Batch(NamedTuple):
    scores: np.ndarray
    are_probabilities: bool
    labels: np.ndarray


class Logbook:
    """The training thread writes to it, and any thread may ask for the run up to the latest keyframe."""

    def __init__(self) -> None:
        self.row = 0
        self.looks: list[Look] = []
        self.curves = {HELD_OUT: CurveLog()}
        self.notes: deque[tuple[int, str]] = deque(maxlen=MAX_NOTES)
        self.parameter_counts: dict[tuple[int, int], int] = {}
        self.classes = 2
        self.version = 0  # rises with each keyframe
        self._batches: list[Batch] = []  # not yet made into a block of rows
        self._blocks: list[np.ndarray] = []  # ROWs, from the first keyframe on
        self._probabilities: list[np.ndarray] | None = []
        self._events: list[tuple[np.ndarray, Reason]] = []
        self._counts, self._last_label, self._batch_size = np.zeros(1, int), -1, 0
        self._lock = threading.Lock()

    def add_batch(self, batch: Batch) -> None:
        self._batches.append(batch)
        self.row += len(batch.labels)
        if len(self._batches) == STEPS_IN_A_BLOCK:
            with self._lock:
                self._close_block()

    def add_events(self, events: np.ndarray, reason: Reason) -> None:
        self._events.append((events, reason))

    def add_number(self, name: str, value: float, threshold: float) -> None:
        if name not in self.curves and len(self.curves) <= MAX_CURVES:
            self.curves[name] = CurveLog()
        if name in self.curves:
            self.curves[name].add(self.row, value, threshold)
        else:
            self.note(f"Only the first {MAX_CURVES} kinds of number that were given to step() have tracks.")

    def _add_accuracy(self, row: int, accuracy: float) -> None:
        if [point[:2] for point in self.curves[HELD_OUT].points[-1:]] != [(row, accuracy)]:
            self.curves[HELD_OUT].add(row, accuracy)

    def note(self, sentence: str) -> None:
        if not any(sentence == said for _, said in self.notes):
            self.notes.append((max(self.row - 1, 0), sentence))

    @property
    def needs_keyframe(self) -> bool:
        """The past can be dropped only up to a keyframe, so they must not lie too far apart."""
        return self.row - self.looks[-1].keyframe.row > MAX_ROWS // 4

    def add_look(self, look: Look) -> None:
        with self._lock:
            self._close_block()
            if self.looks and self.looks[-1].keyframe.row == look.keyframe.row:
                replaced = self.looks.pop()
                look = look._replace(is_at_change=look.is_at_change or replaced.is_at_change)
            self.looks.append(look)
            self._add_accuracy(look.keyframe.row, look.accuracy)
            self._drop_the_past()
            self._thin()
            self.version += 1

    def _close_block(self) -> None:
        batches, self._batches = self._batches, []
        if not batches:
            return
        labels, sizes = np.concatenate([one.labels for one in batches]), [len(one.labels) for one in batches]
        alike = itertools.groupby(batches, lambda one: (one.are_probabilities, one.scores.shape[1:]))
        tables = [probabilities_of(np.concatenate([one.scores for one in own]), key[0]) for key, own in alike]
        self._batch_size = self._batch_size or sizes[0]
        self.classes = max(self.classes, int(labels.max()) + 1, *(table.shape[1] for table in tables))
        p = stack(tables, self.classes, 0)
        answered = np.isfinite(p).all(axis=1)
        rows = np.zeros(len(labels), ROW)
        rows["label"], rows["predicted"] = labels, np.where(answered, p.argmax(axis=1), -1)
        guesses = np.repeat([self._baselines(one.labels) for one in batches], sizes, axis=0)
        rows["no_change"], rows["majority"] = guesses.T
        self._blocks.append(rows)
        if self._probabilities is not None and self.row * self.classes <= MAX_PROBABILITIES:
            self._probabilities.append(np.where(answered[:, None], p, 0))
        else:
            self._probabilities = None

    def _baselines(self, labels: np.ndarray) -> tuple[int, int]:
        """The last label and the commonest one before this batch, which is then counted."""
        before = self._last_label, int(self._counts.argmax()) if self._last_label >= 0 else -1
        if len(known := labels[labels >= 0]):
            counts = np.bincount(known, minlength=len(self._counts))
            counts[: len(self._counts)] += self._counts
            self._counts, self._last_label = counts, int(known[-1])
        return before

    def _drop_the_past(self) -> None:
        events = sum(len(one) for one, _ in self._events)
        while len(self.looks) > 2 and (
            self.row - self.looks[0].keyframe.row > MAX_ROWS or events > MAX_EVENTS
        ):
            gone = self.looks[1].keyframe.row - self.looks.pop(0).keyframe.row
            while self._blocks and gone >= len(self._blocks[0]):
                gone -= len(self._blocks.pop(0))
            if gone:
                self._blocks[0] = self._blocks[0][gone:]
            first, self._probabilities = self.looks[0].keyframe.row, None
            self._events = [(one, why) for one, why in self._events if one["effective"][0] > first]
            events = sum(len(one) for one, _ in self._events)

    def _thin(self) -> None:
        """The keyframe that leaves the smallest gap goes. One that shows a change counts as a larger gap."""
        room = min(max(KEYFRAME_BYTES // self.looks[-1].keyframe.size, FEWEST_KEYFRAMES), MAX_KEYFRAMES)
        while len(self.looks) > room:
            rows = np.array([look.keyframe.row for look in self.looks])
            worth = [3 if look.is_at_change else 1 for look in self.looks[1:-1]]
            del self.looks[1 + int(np.argmin((rows[2:] - rows[:-2]) * worth))]

    def run(self, name: str, classes: Any, keyframes: int, **facts: Any) -> Run | None:
        """None until there is a second keyframe. `classes(count)` names the classes."""
        with self._lock:
            if len(self.looks) < 2:
                return None
            looks, notes, curves = list(self.looks), list(self.notes), dict(self.curves)
            first, stop = looks[0].keyframe.row, looks[-1].keyframe.row
            happened = [(one, why) for one, why in list(self._events) if one["effective"][0] <= stop]
            rows, width = join_records(self._blocks)[: stop - first], self.classes
            kept = None if self._probabilities is None else list(self._probabilities)
        width = max(width, *(look.keyframe.shares.shape[2] for look in looks))
        record = Record(
            first=first,
            rows=rows,
            bins=np.array([first], np.int64),
            scores=np.full((1, len(looks[-1].keyframe.sizes)), np.nan),
            gauges=np.zeros((1, 2), GAUGE),
            events=join_records([np.zeros(0, EVENT), *(one for one, _ in happened)]),
            checks=np.zeros(0, CHECK),
            probabilities=None if kept is None else stack(kept, width, 0)[: stop - first].astype(float),
        )
        facts |= {
            "classes": classes(width),
            "settings": StoredSettings(),
            "stacked": True,
            "watched": True,
            "window": 1000 * max((stop - first) // 500_000, 1),
            "parameter_counts": dict(self.parameter_counts),
            "planes": _planes_of(looks),
            "explainer": StoredReasons([why for one, why in happened for _ in range(len(one))]),
            "curves": tuple(log.curve(title, first, stop) for title, log in curves.items()),
            "notes": tuple((min(max(row, first), stop - 1), sentence) for row, sentence in notes),
            "health": join_records([look.health for look in looks]),
        }
        chosen = np.linspace(0, len(looks) - 1, min(keyframes, len(looks))).round().astype(int)
        *earlier, end = (Still(looks[at].keyframe, **facts) for at in chosen)
        recording = Recording(None, Protocol(self._batch_size), record, Checkpoints([*earlier]), end)
        return Run(name, [], Replay(recording, 0))


def _planes_of(looks: list[Look]) -> Planes | None:
    starts = {look.plane: look.keyframe.row - 1 for look in reversed(looks) if look.plane}
    planes = sorted(starts, key=starts.__getitem__)
    return Planes([max(starts[plane], 0) for plane in planes], planes) if planes else None
