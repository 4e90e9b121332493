"""Recording an endless stream in bounded memory."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.learners.kinds import fresh_learner, resumed_learner
from museviz.live.encoder import RowEncoder
from museviz.runs import metrics
from museviz.runs.checkpoints import Checkpoints
from museviz.runs.learner import CHUNK_SIZE, Learner
from museviz.runs.record import Record, stack
from museviz.runs.replay import Replay
from museviz.runs.run import Run
from museviz.runs.source import labels_of
from museviz.runs.tracer import NoTracer, Tracer
from museviz.runs.training import Recording

HORIZON = Setting("horizon", 100_000, "Horizon", "Recent rows kept for time travel.", bounds=(100, 10**7))
MAX_SUMMARIES = 2000
STRIDE = 32


class Tape:
    """Trains a copy of `model` on rows as they are added.

    The last `horizon` rows, and up to a quarter as many again, stay as a Run. Older ones leave a summary.
    """

    def __init__(
        self,
        model: Any,
        chunk_size: int = 1,
        horizon: int = HORIZON.default,
        name: str = "live",
        encoder: RowEncoder | None = None,
    ) -> None:
        self.chunk_size, self.horizon, self.name = CHUNK_SIZE.check(chunk_size), HORIZON.check(horizon), name
        if 8 * self.chunk_size > self.horizon:
            raise InputError(f"horizon must be at least eight chunks: {8 * self.chunk_size:,} rows.")
        self._learner = learner = resumed_learner(model)
        self._untrained = None if learner else copy.deepcopy(model)
        self._rows_before = learner.row if learner else 0
        known = (learner.features[: learner.width[0]], learner.classes[: learner.width[1]]) if learner else ()
        self._encoder = encoder or RowEncoder(*known)
        self.rows = 0  # how many rows have been predicted
        self._waiting: list[tuple[np.ndarray, int]] = []
        self._stretch_rows = self.horizon // 8 // self.chunk_size * self.chunk_size
        # For each stretch: the learner before it, its rows and its record. Only the last may be short.
        self._stretches: list[tuple[Learner, np.ndarray, Record]] = []
        self._earlier = pd.DataFrame()

    def add(self, x: Any, y: Any) -> None:
        row = self._encoder.row(x)
        if not len(row):
            raise InputError("The first row has no features.")
        self.add_encoded(row, self._encoder.code(y))

    def add_encoded(self, row: np.ndarray, code: int) -> None:
        """For a caller that shares the encoder, and has used it already."""
        self._waiting.append((row, code))
        if len(self._waiting) >= self._stretch_rows:
            self.learn()

    def learn(self, last: bool = False) -> None:
        """Take in the whole chunks that have been added, or with `last` the short one too."""
        count = len(self._waiting) - (0 if last else len(self._waiting) % self.chunk_size)
        if not count:
            return
        rows, self._waiting = self._waiting[:count], self._waiting[count:]
        features, classes = tuple(self._encoder.features), tuple(self._encoder.classes)
        X = stack([row[None] for row, _ in rows], len(features), np.nan)
        if self._learner is None:
            self._learner = fresh_learner(self._untrained, features[: len(rows[0][0])], ())
        learner = self._learner
        learner.features, learner.classes = features, classes
        learner.settle(NoTracer())
        before = learner.copy()
        tracer = Tracer(learner.row, count, STRIDE, learner.max_parts)
        said = learner.feed(X, np.array([code for _, code in rows]), self.chunk_size, tracer)
        learner.settle(tracer)
        self.rows += count
        self._keep(before, X, tracer.record(said, len(learner.sizes)))

    def run(self) -> Run | None:
        """The rows inside the horizon, numbered from the stream's start; None before the first label."""
        if self._learner is None or not self._learner.classes:
            return None
        return self._run_of(self._stretches, self._learner.copy())

    def windows(self) -> pd.DataFrame:
        """The whole stream's accuracies and sizes. The older a row of this table, the more it may span."""
        run = self.run()
        recent = [_summary(run)] if run else []
        return pd.concat([self._earlier, *recent], ignore_index=True)

    def _keep(self, before: Learner, X: np.ndarray, record: Record) -> None:
        stretches = self._stretches
        if stretches and len(stretches[-1][1]) < self._stretch_rows:
            before, earlier_X, earlier_record = stretches.pop()
            X, record = stack([earlier_X, X], X.shape[1], np.nan), Record.join([earlier_record, record])
        before.detach()
        stretches.append((before, X, record))
        while sum(len(X) for _, X, _ in stretches[1:]) >= self.horizon:
            oldest = stretches.pop(0)
            if oldest[0].classes:
                self._summarise(self._run_of([oldest], stretches[0][0]))

    def _summarise(self, run: Run) -> None:
        table = pd.concat([self._earlier, _summary(run)], ignore_index=True)
        if len(table) > MAX_SUMMARIES:
            pairs, rows, rates = table.index // 2, table["stop"] - table["start"], list(metrics.GUESSES)
            merged = table.groupby(pairs).last().assign(start=table["start"].groupby(pairs).first())
            weighted = table[rates].mul(rows, axis=0).groupby(pairs).sum(min_count=1)
            merged[rates] = weighted.div(rows.groupby(pairs).sum(), axis=0)
            table = merged
        self._earlier = table

    def _run_of(self, stretches: list[tuple[Learner, np.ndarray, Record]], end: Learner) -> Run:
        record = Record.join([record for _, _, record in stretches])
        data = Dataset(
            stack([X for _, X, _ in stretches], len(end.features), np.nan),
            labels_of(record.rows["label"], end.classes),
            feature_names=end.features,
            classes=end.classes,
            name=self.name,
        )
        checkpoints = Checkpoints([learner for learner, _, _ in stretches])
        return Run.of(Replay(Recording(data, self.chunk_size, record, checkpoints, end), self._rows_before))


def _summary(run: Run) -> pd.DataFrame:
    return run.windows[["start", "stop", *metrics.GUESSES, "layers", "units"]]
