"""Recording an endless stream in bounded memory."""

from __future__ import annotations

import copy
import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.learners.kinds import fresh_learner, resumed_learner
from museviz.learners.river_models import GivenRows, is_binary, is_river_classifier
from museviz.live.encoder import RowEncoder
from museviz.live.new_classes import NewClasses
from museviz.live.row_times import RowTimes
from museviz.runs.measuring import metrics, tables
from museviz.runs.recording.checkpoints import Checkpoints
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.network import Network
from museviz.runs.recording.protocol import MAX_BALANCED, Protocol
from museviz.runs.recording.record import Record, join_records, stack
from museviz.runs.recording.replay import Replay
from museviz.runs.recording.source import labels_of
from museviz.runs.recording.tracer import NoTracer, Tracer
from museviz.runs.recording.training import Recording
from museviz.runs.run import Run

HORIZON = Setting("horizon", 100_000, "Horizon", "Recent rows kept for time travel.", bounds=(100, 10**7))
MAX_SUMMARIES = 2000
STRIDE = 32


class _Row(NamedTuple):
    values: Sequence[float]
    code: int
    time: Any  # as it was written
    weight: float
    given: dict[Any, Any] | None  # the row as it came, if the model is River's


class _Stretch(NamedTuple):
    before: Learner
    X: np.ndarray
    record: Record
    times: list[Any]
    weights: list[float]
    given: list[dict[Any, Any] | None]


class Tape:
    """Trains a copy of `model` on rows as they are added.

    The last `horizon` rows, and up to a quarter as many again, stay as a Run. Older ones leave a summary.
    """

    def __init__(
        self,
        model: Any,
        protocol: Protocol = Protocol(),  # noqa: B008 - it is immutable
        horizon: int = HORIZON.default,
        name: str = "live",
        encoder: RowEncoder | None = None,
        *,
        features: Sequence[Any] | None = None,
        classes: Sequence[Any] | None = None,
        times: RowTimes | None = None,
    ) -> None:
        self._protocol, self.chunk_size = protocol, protocol.chunk_size
        self.horizon, self.name = HORIZON.check(horizon), name
        if 8 * self.chunk_size > self.horizon:
            raise InputError(f"horizon must be at least eight chunks: {8 * self.chunk_size:,} rows.")
        self._learner = learner = resumed_learner(model)
        self._untrained = None if learner else copy.deepcopy(model)
        self._rows_before = learner.row if learner else 0
        known = (learner.features[: learner.width[0]], learner.classes[: learner.width[1]]) if learner else ()
        self.encoder = encoder or RowEncoder(*known)
        self.times = times or RowTimes()
        self.encoder.declare(features, classes)
        self._first_classes = tuple(self.encoder.classes)
        if isinstance(model, Network) and not self._first_classes:
            raise InputError(f"{type(model).__name__} must know its classes at the start. Give classes=[…].")
        self._is_river = is_river_classifier(model)
        self._is_binary = self._is_river and is_binary(model)
        if learner:
            learner.go_live()
        if learner and not protocol.delay:
            learner.settle(NoTracer())
        # The labels that the model has been given, by class.
        self._told = +Counter(dict(enumerate(learner.labels_so_far() if learner else ())))
        self._new_classes = NewClasses(self._rows_before, self._protocol)
        self.rows = 0  # how many rows have been predicted
        self._waiting: list[_Row] = []
        self._stretch_rows = self.horizon // 8 // self.chunk_size * self.chunk_size
        self._stretches: list[_Stretch] = []  # Only the last may be short.
        self._earlier = pd.DataFrame()

    def add(self, x: Any, y: Any) -> None:
        if self._is_binary and not self.encoder.classes and np.isscalar(y) and y in (0, 1):
            # Such a model answers False or True before it has met either.
            kind: Any = type(y)
            self.encoder.declare(None, [kind(0), kind(1)])
            self._first_classes = tuple(self.encoder.classes)
        features, time = self.times.split(x)
        values, code = self.encoder.row_and_code(features, y)
        if not len(values):
            raise InputError("The first row has no features.")
        self.add_encoded(values, code, time, given=_as_given(x) if self._is_river else None)

    def add_encoded(
        self, values: Sequence[float], code: int, time: Any, weight: float = 1.0, given: Any = None
    ) -> None:
        """For a caller that shares the encoder, and has used it already."""
        if self._protocol.class_weight != "equal" and code >= 0:
            weight *= self._class_weight(code)
        self._waiting.append(_Row(values, code, time, weight, given))
        if len(self._waiting) >= self._stretch_rows:
            self.learn()

    def _class_weight(self, code: int) -> float:
        """As `Protocol.weights`, which needs all the earlier labels at once."""
        protocol, row = self._protocol, self._rows_before + self.rows + len(self._waiting)
        if isinstance(protocol.class_weight, dict):
            return protocol.class_weight.get(list(self.encoder.classes)[code], 1.0)
        if protocol.withheld(row, row + 1)[0]:
            return 1.0
        self._told[code] += 1
        return min(self._told.total() / (len(self._told) * self._told[code]), MAX_BALANCED)

    def learn(self, last: bool = False) -> None:
        """Take in the whole chunks that have been added, or with `last` the short one too.

        If the model raises an error, the rows before that are kept, and those after it are dropped.
        """
        count = len(self._waiting) - (0 if last else len(self._waiting) % self.chunk_size)
        rows, self._waiting = self._waiting[:count], self._waiting[count:]
        if not rows:
            return
        if self._learner is None:
            features = tuple(self.encoder.features)[: len(rows[0].values)]
            self._learner = fresh_learner(self._untrained, features, self._first_classes)
            self._learner.go_live()
        learner = self._learner
        learner.features, learner.classes = tuple(self.encoder.features), tuple(self.encoder.classes)
        before = learner.copy()
        try:
            self._feed(learner, before, rows)
        except Exception as error:
            # The learner stopped half-way through a step, so the good rows are gone over again.
            failed = getattr(error, "rows", range(learner.row - learner.waiting, learner.row + 1))[0]
            error.add_note(
                f"{learner.title} raised this on row {failed - self._rows_before:,} of the stream."
            )
            self._learner, self._waiting = before.copy(), []
            if (good := (failed - before.row) // self.chunk_size * self.chunk_size) > 0:
                self._feed(self._learner, before, rows[:good])
            raise

    def _feed(self, learner: Learner, before: Learner, rows: list[_Row]) -> None:
        X = np.full((len(rows), len(learner.features)), np.nan)
        for into, row in zip(X, rows, strict=True):
            into[: len(row.values)] = row.values
        given = [row.given for row in rows] if self._is_river else []
        if given:
            vars(learner)["given"] = GivenRows(learner.row, given)
        protocol, start, stop = self._protocol, learner.row, learner.row + len(rows)
        tracer = Tracer(learner.learned, stop - learner.learned, STRIDE, learner.max_parts)
        tracer.predicting(start, len(rows), len(learner.classes))
        codes, weights = np.array([row.code for row in rows]), [row.weight for row in rows]
        told = np.where(protocol.withheld(start, stop), -1, codes)
        said = learner.feed(X, told, self.chunk_size, tracer, protocol.delay, _unless_equal(weights))
        if not protocol.delay:
            learner.settle(tracer)
        self._new_classes.record(told, len(self._first_classes), learner, tracer)
        said = join_records([said])  # The learner still holds these records, which lack the withheld labels.
        said["label"] = codes
        self.rows += len(rows)
        record = tracer.record(said, len(learner.sizes), learner.learned)
        self._keep(_Stretch(before, X, record, [row.time for row in rows], weights, given))

    def run(self) -> Run | None:
        """The rows inside the horizon, numbered from the stream's start; None before the first label."""
        if self._learner is None or not self._learner.classes or not self._stretches:
            return None
        times = self.times.read([time for one in self._stretches for time in one.times])
        return self._run_of(self._stretches, self._learner.copy(), times)

    def windows(self, run: Run | None) -> pd.DataFrame:
        """The accuracies and sizes up to the end of the latest `run`. An older line may span more rows."""
        recent = [_summary(run)] if run else []
        return pd.concat([self._earlier, *recent], ignore_index=True)

    def _keep(self, new: _Stretch) -> None:
        stretches = self._stretches
        if stretches and len(stretches[-1].X) < self._stretch_rows:
            short = stretches.pop()
            X, record = (
                stack([short.X, new.X], new.X.shape[1], np.nan),
                Record.join([short.record, new.record]),
            )
            new = _Stretch(
                short.before,
                X,
                record,
                short.times + new.times,
                short.weights + new.weights,
                short.given + new.given,
            )
        new.before.detach()
        stretches.append(new)
        while sum(len(one.X) for one in stretches[1:]) >= self.horizon:
            oldest = stretches.pop(0)
            if oldest.before.classes:
                self._summarise(self._run_of([oldest], stretches[0].before))

    def _summarise(self, run: Run) -> None:
        table = pd.concat([self._earlier, _summary(run)], ignore_index=True)
        if len(table) > MAX_SUMMARIES:
            pairs, rows, rates = table.index // 2, table["scored"], list(metrics.GUESSES)
            merged = table.groupby(pairs).last().assign(start=table["start"].groupby(pairs).first())
            weighted = table[rates].mul(rows, axis=0).groupby(pairs).sum(min_count=1)
            merged["scored"] = rows.groupby(pairs).sum()
            merged[rates] = weighted.div(merged["scored"], axis=0)
            table = merged
        self._earlier = table

    def _run_of(self, stretches: list[_Stretch], end: Learner, times: Any = None) -> Run:
        record = Record.join([one.record for one in stretches]).from_first_row()
        data = Dataset(
            stack([one.X for one in stretches], len(end.features), np.nan),
            labels_of(record.rows["label"], end.classes),
            feature_names=end.features,
            classes=end.classes,
            name=self.name,
            time=times,
        )
        kept = [one.before for one in stretches]
        if given := [row for one in stretches for row in one.given]:
            # Each run has its own list, so that the tape can forget rows that an older run still shows.
            end, *kept = map(copy.copy, (end, *kept))
            for learner in (end, *kept):
                vars(learner)["given"] = GivenRows(record.first, given)
        checkpoints = Checkpoints(kept)
        weights = _unless_equal([weight for one in stretches for weight in one.weights])
        protocol = dataclasses.replace(self._protocol, class_weight="equal", sample_weight=weights)
        recording = Recording(data, protocol, record, checkpoints, end)
        return Run.of(Replay(recording, self._rows_before))


def _unless_equal(weights: list[float]) -> np.ndarray | None:
    return None if weights.count(1.0) == len(weights) else np.array(weights)


def _as_given(x: Any) -> dict[Any, Any] | None:
    """A copy of a row that has keys. To River, a missing number is an absent key."""
    if not isinstance(x, Mapping | pd.Series):
        return None
    return {key: value for key, value in x.items() if value is not pd.NA and value == value}


def _summary(run: Run) -> pd.DataFrame:
    table = tables.windows_table(run)[["start", "stop", *metrics.GUESSES, "layers", "units"]]
    starts = table["start"].to_numpy() - run.rows.start
    return table.assign(scored=np.add.reduceat(metrics.scored(run.record.rows), starts, dtype=int))
