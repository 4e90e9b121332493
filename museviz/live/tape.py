"""Recording an endless stream in bounded memory."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.live.encoder import RowEncoder
from museviz.muse.engine import chunks
from museviz.muse.engine.batches import stack
from museviz.muse.engine.checkpoints import Checkpoints
from museviz.muse.engine.state import State
from museviz.muse.engine.tracer import NoTracer, Record, Tracer
from museviz.muse.model import MuseRNN
from museviz.muse.settings import CHUNK_SIZE
from museviz.runs import metrics
from museviz.runs.run import Run
from museviz.runs.source import labels_of

HORIZON = Setting("horizon", 100_000, "Horizon", "Recent rows kept for time travel.", bounds=(100, 10**7))
MAX_SUMMARIES = 2000
STRIDE = 32


class Tape:
    """Trains a copy of `model` on rows as they are added.

    The last `horizon` rows, and up to a quarter as many again, stay as a Run. Older ones leave a summary.
    """

    def __init__(
        self,
        model: MuseRNN,
        chunk_size: int = 1,
        horizon: int = HORIZON.default,
        name: str = "live",
        encoder: RowEncoder | None = None,
    ) -> None:
        self.chunk_size, self.horizon, self.name = CHUNK_SIZE.check(chunk_size), HORIZON.check(horizon), name
        if 8 * self.chunk_size > self.horizon:
            raise InputError(f"horizon must be at least eight chunks: {8 * self.chunk_size:,} rows.")
        self._settings = model.settings
        self._state = model._state.copy() if model._state else None
        self._shift = model.rows_seen
        self._encoder = encoder or RowEncoder(model.feature_names, model.classes)
        self._waiting: list[tuple[np.ndarray, int]] = []
        self._stretch = self.horizon // 8 // self.chunk_size * self.chunk_size
        # Stretches of at least `_stretch` rows, but for the last: the state before it, its rows, its record.
        self._reels: list[tuple[State, np.ndarray, Record]] = []
        self._earlier = pd.DataFrame()

    @property
    def rows(self) -> int:
        """How many rows have been predicted."""
        return self._state.row - self._shift if self._state else 0

    def add(self, x: Any, y: Any) -> None:
        row = self._encoder.row(x)
        if not len(row):
            raise InputError("The first row has no features.")
        self.add_encoded(row, self._encoder.code(y))

    def add_encoded(self, row: np.ndarray, code: int) -> None:
        """For a caller that shares the encoder, and has used it already."""
        self._waiting.append((row, code))
        if len(self._waiting) >= self._stretch:
            self.learn()

    def learn(self, last: bool = False) -> None:
        """Take in the whole chunks that have been added, or with `last` the short one too."""
        count = len(self._waiting) - (0 if last else len(self._waiting) % self.chunk_size)
        if not count:
            return
        rows, self._waiting = self._waiting[:count], self._waiting[count:]
        features, classes = tuple(self._encoder.features), tuple(self._encoder.classes)
        X = stack([row[None] for row, _ in rows], len(features), np.nan)
        if self._state is None:
            self._state = State.new(self._settings, features[: len(rows[0][0])], ())
        state = self._state
        state.features, state.classes = features, classes
        chunks.settle(state, NoTracer())
        before = state.copy()
        tracer = Tracer(state.row, count, STRIDE, state.settings.max_layers)
        said = chunks.feed(state, X, np.array([code for _, code in rows]), self.chunk_size, tracer)
        chunks.settle(state, tracer)
        self._keep(before, X, tracer.record(said, len(state.net.layers)))

    def run(self) -> Run | None:
        """The rows inside the horizon, numbered from the stream's start; None before the first label."""
        if self._state is None or not self._state.classes:
            return None
        return self._run_of(self._reels, self._state.copy())

    def windows(self) -> pd.DataFrame:
        """The whole stream's accuracies and sizes. The older a row of this table, the more it may span."""
        run = self.run()
        recent = [_summary(run)] if run else []
        return pd.concat([self._earlier, *recent], ignore_index=True)

    def _keep(self, before: State, X: np.ndarray, record: Record) -> None:
        reels = self._reels
        if reels and len(reels[-1][1]) < self._stretch:
            before, earlier_X, earlier_record = reels.pop()
            X, record = stack([earlier_X, X], X.shape[1], np.nan), Record.join([earlier_record, record])
        before.detach()
        reels.append((before, X, record))
        while sum(len(X) for _, X, _ in reels[1:]) >= self.horizon:
            oldest = reels.pop(0)
            if oldest[0].classes:
                self._summarise(self._run_of([oldest], reels[0][0]))

    def _summarise(self, run: Run) -> None:
        table = pd.concat([self._earlier, _summary(run)], ignore_index=True)
        if len(table) > MAX_SUMMARIES:
            pairs, rows, rates = table.index // 2, table["stop"] - table["start"], list(metrics.GUESSES)
            merged = table.groupby(pairs).last().assign(start=table["start"].groupby(pairs).first())
            weighted = table[rates].mul(rows, axis=0).groupby(pairs).sum(min_count=1)
            merged[rates] = weighted.div(rows.groupby(pairs).sum(), axis=0)
            table = merged
        self._earlier = table

    def _run_of(self, reels: list[tuple[State, np.ndarray, Record]], end: State) -> Run:
        record = Record.join([record for _, _, record in reels])
        data = Dataset(
            stack([X for _, X, _ in reels], len(end.features), np.nan),
            labels_of(record.rows["label"], end.classes),
            feature_names=end.features,
            classes=end.classes,
            name=self.name,
        )
        checkpoints = Checkpoints([state for state, _, _ in reels])
        return Run(self.name, [], data, self.chunk_size, record, checkpoints, end, self._shift)


def _summary(run: Run) -> pd.DataFrame:
    return run.windows[["start", "stop", *metrics.GUESSES, "layers", "units"]]
