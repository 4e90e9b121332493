"""What pushed one row's answer past the runner-up. Each split sums to log(p of the one / p of the other).

A push is measured from its usual value, which is its mean over the rows just before. Measured from zero,
the largest pushes would be the bias and the constant share of each unit, which only cancel each other.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.runs.recording.snapshot import Snapshot

if TYPE_CHECKING:
    from museviz.runs.run import Run

USUAL = "usual lead"
HISTORY = "earlier rows"
RECENT_ROWS = 1000
QUERIES = 600  # about how many rows a model is asked about, for a split among features
MOST_ORDERS = 64
# A tree may give a class no chance at all. It is given this much, so that the logarithm is finite.
NO_CHANCE = 1e-6


@dataclass(frozen=True)
class RecentRows:
    """The rows just before the one that is explained. A class is its position, and -1 is none."""

    X: np.ndarray  # raw values; a missing one is the column's mean
    fed_back: np.ndarray  # for each row, the class that the model had as the previous row's
    last_labels: np.ndarray  # for each row, the latest label that had arrived

    @staticmethod
    def before(run: Run, row: int, model: Snapshot) -> RecentRows:
        """The run's first row has none before it, so it stands for itself."""
        start, stop = max(row - RECENT_ROWS, run.rows.start), max(row, run.rows.start + 1)
        X = pd.DataFrame(run.replay.source.rows(start, stop)[0][:, : len(model.means)], dtype=float)
        means = X.mean().fillna(pd.Series(model.means)).to_numpy()
        rows = run.record.between(start, stop)
        at_once = run.protocol.chunk_size == 1 and run.protocol.delay == 0 and run.protocol.label_share == 1
        fed_back = rows["no_change"] if at_once else np.roll(rows["predicted"], 1)
        return RecentRows(np.where(X.isna(), means, X), fed_back, rows["no_change"])

    @cached_property
    def means(self) -> np.ndarray:
        return self.X.mean(axis=0)


@dataclass(frozen=True)
class Split:
    """A row's logits by the model's parts. Each array has a number for every class."""

    pushes: dict[str, np.ndarray]  # what each part that had a say adds, beyond its usual value
    usual: np.ndarray  # the rest: the bias, and every part's usual value
    history: np.ndarray  # what the labels and rows just before add on a usual row, through whichever parts
    phrases: dict[str, str]  # how a sentence names a part, where that is not its name

    @property
    def logits(self) -> np.ndarray:
        return sum(self.pushes.values(), self.usual)


@dataclass(frozen=True)
class Contest:
    """One row, the model that predicted it, and the two classes that came first and second."""

    model: Snapshot
    raw: np.ndarray
    p: np.ndarray
    answer: int
    runner_up: int
    recent: RecentRows
    split: Split | None  # None for a model that shows no parts

    @staticmethod
    def at(run: Run, row: int) -> Contest:
        model = run.replay.at(row)
        raw = run.replay.source.rows(row, row + 1)[0][0, : len(model.means)]
        p, answer = model.answers(raw[None])[0], int(run.record.rows["predicted"][row - run.rows.start])
        if answer < 0 or len(p) < 2 or not p.any():
            raise InputError(f"At row {row:,} the model had not yet learned to tell two classes apart.")
        runner_up = int(np.where(np.arange(len(p)) == answer, -1, p).argmax())
        recent = RecentRows.before(run, row, model)
        return Contest(
            model, raw, p, answer, runner_up, recent, run.replay.explainer.split(model, raw, recent)
        )

    def lead_in(self, logits: np.ndarray) -> float:
        """How far the answer is ahead of the runner-up in some logits, or in one term of them."""
        return float(logits[self.answer] - logits[self.runner_up])

    def by_part(self) -> pd.Series:
        """By the model's own parts, or by feature for a model that shows none."""
        if self.split is None:
            return self.by_feature()
        terms = {**self.split.pushes, USUAL: self.split.usual}
        return self._series(list(terms), [self.lead_in(term) for term in terms.values()], "part")

    def by_feature(self) -> pd.Series:
        """Shapley values. From a recent row, the features take this row's values one by one.

        Each is credited with the change that it made, so the sum is exact however few the orders are.
        """
        rng, width = np.random.default_rng(0), len(self.raw)
        count = 2 * int(np.clip(QUERIES // (2 * width + 2), 1, MOST_ORDERS // 2))
        starts = rng.choice(self.recent.X, count)
        # Centred on the mean of all the recent rows, a few starts give a linear model's split exactly.
        starts += self.recent.means - starts.mean(axis=0)
        shares, usual, order = np.zeros(width), 0.0, np.arange(width)
        for number, start in enumerate(starts):
            order = order[::-1] if number % 2 else rng.permutation(width)
            moved = order[self.raw[order] != start[order]]
            leads = self._leads_along(start, moved)
            shares[moved] += np.diff(leads) / count
            usual += leads[0] / count
        names, values = list(self.model.features[:width]), shares.tolist()
        if self.split is not None and (history := self.lead_in(self.split.history)):
            return self._series([*names, HISTORY, USUAL], [*values, history, usual - history], "feature")
        return self._series([*names, USUAL], [*values, usual], "feature")

    def deciding_parts(self) -> dict[str, int]:
        """Each part whose usual value would have given another answer, with that answer, largest first."""
        if self.split is None:
            return {}
        logits, pushes = self.split.logits, self.split.pushes
        ranked = sorted(pushes, key=lambda name: -self.lead_in(pushes[name]))
        instead = {name: int((logits - pushes[name]).argmax()) for name in ranked}
        return {name: code for name, code in instead.items() if code != self.answer}

    def deciding_features(self) -> dict[str, int]:
        """As `deciding_parts`, for the features. The one that takes most from the answer comes first."""
        p = self.model.answers(np.where(np.eye(len(self.raw), dtype=bool), self.recent.means, self.raw))
        ranked = np.argsort(p[:, self.answer], kind="stable")
        changed = p.max(axis=1) > p[:, self.answer]
        return {self.model.features[at]: int(p[at].argmax()) for at in ranked if changed[at]}

    def _leads_along(self, start: np.ndarray, moved: np.ndarray) -> np.ndarray:
        """The lead at `start`, and after each of the features `moved` has taken this row's value."""
        turn = np.zeros(len(start))
        turn[moved] = np.arange(len(moved))
        batches = np.array_split(np.arange(len(moved) + 1), len(moved) // 256 + 1)
        return np.concatenate(
            [self._leads(np.where(turn < done[:, None], self.raw, start)) for done in batches]
        )

    def _leads(self, X: np.ndarray) -> np.ndarray:
        pair = [self.answer, self.runner_up]
        least = NO_CHANCE if self.split is None else np.finfo(float).tiny
        floor = min([least, *(share for share in self.p[pair] if share > 0)])
        logs = np.log(np.maximum(self.model.answers(X)[:, pair], floor))
        return logs[:, 0] - logs[:, 1]

    def _series(self, names: list[str], shares: list[float], among: str) -> pd.Series:
        answer, runner_up = self.model.classes[self.answer], self.model.classes[self.runner_up]
        series = pd.Series(shares, pd.Index(names, name=among), float, name=f"{answer} over {runner_up}")
        series.attrs = {"answer": answer, "runner_up": runner_up}
        return series
