"""What pushed one row's answer past the runner-up. Each split sums to log(p of the one / p of the other)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.runs.recording.snapshot import Snapshot

if TYPE_CHECKING:
    from museviz.runs.run import Run

BASE = "at the mean row"
QUERIES = 400  # about how many rows a model is asked about, for a split among features
# A tree may give a class no chance at all. It is given this much, so that the logarithm is finite.
NO_CHANCE = 1e-6


@dataclass(frozen=True)
class Contest:
    """One row, the model that predicted it, and the two classes that came first and second."""

    model: Snapshot
    raw: np.ndarray
    p: np.ndarray
    answer: int
    runner_up: int

    @staticmethod
    def at(run: Run, row: int) -> Contest:
        model = run.replay.at(row)
        raw = run.replay.source.rows(row, row + 1)[0][0, : len(model.means)]
        p, answer = model.answers(raw[None])[0], int(run.record.rows["predicted"][row - run.rows.start])
        if answer < 0 or len(p) < 2 or not p.any():
            raise InputError(f"At row {row:,} the model had not yet learned to tell two classes apart.")
        return Contest(model, raw, p, answer, int(np.where(np.arange(len(p)) == answer, -1, p).argmax()))

    def by_part(self) -> pd.Series:
        """By the model's own parts, or by feature for a model that shows none."""
        if not (pushes := self.model.pushes(self.raw)):
            return self.by_feature()
        shares = {name: float(push[self.answer] - push[self.runner_up]) for name, push in pushes.items()}
        return self._series(shares, "part")

    def by_feature(self) -> pd.Series:
        """Shapley values. From the mean row, the features take this row's values one by one, in many orders.

        Each is credited with the change that it made, so the sum is exact however few the orders are.
        """
        means, rng = self.model.means, np.random.default_rng(0)
        moved = np.flatnonzero(self.raw != means)
        shares, pairs = np.zeros(len(means)), max(QUERIES // (2 * len(moved) + 2), 1)
        for order in (rng.permutation(moved) for _ in range(pairs)):
            for way in (order, order[::-1]):
                turn = np.zeros(len(means))
                turn[way] = np.arange(len(way))
                steps = np.array_split(np.arange(len(way) + 1), len(way) // 256 + 1)
                leads = [self._lead(np.where(turn < taken[:, None], self.raw, means)) for taken in steps]
                shares[way] += np.diff(np.concatenate(leads)) / (2 * pairs)
        named = dict(zip(self.model.features, shares.tolist(), strict=False))
        return self._series({**named, BASE: float(self._lead(means[None])[0])}, "feature")

    def _lead(self, X: np.ndarray) -> np.ndarray:
        pair = [self.answer, self.runner_up]
        floor = min([NO_CHANCE, *(share for share in self.p[pair] if share > 0)])
        logs = np.log(np.maximum(self.model.answers(X)[:, pair], floor))
        return logs[:, 0] - logs[:, 1]

    def _series(self, shares: dict[str, float], among: str) -> pd.Series:
        answer, runner_up = self.model.classes[self.answer], self.model.classes[self.runner_up]
        series = pd.Series(shares, name=f"{answer} over {runner_up}", dtype=float).rename_axis(among)
        series.attrs = {"answer": answer, "runner_up": runner_up}
        return series
