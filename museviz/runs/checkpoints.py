"""Copies of a learner along a run, from which any row can be reached quickly."""

from __future__ import annotations

import bisect

from museviz.runs.learner import Learner

CHECKPOINT_BYTES = 128 * 2**20


class Checkpoints:
    """When they outgrow their budget, every second one goes."""

    def __init__(self, kept: list[Learner]) -> None:
        self.kept = kept
        self._gap = 1

    def offer(self, learner: Learner) -> None:
        kept = self.kept
        if learner.row - kept[-1].row >= self._gap:
            kept = [*kept, learner.copy()]
            if len(kept) > 2 and len(kept) * kept[-1].size > CHECKPOINT_BYTES:
                kept = kept[::2]
                self._gap = kept[-1].row - kept[-2].row
            self.kept = kept

    def before(self, row: int) -> Learner:
        kept = self.kept
        return kept[bisect.bisect_right(kept, row, key=lambda learner: learner.row) - 1]
