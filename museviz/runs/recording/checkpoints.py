"""Copies of a learner along a run, from which any row can be reached quickly."""

from __future__ import annotations

import bisect
import time

from museviz.runs.recording.learner import Learner

CHECKPOINT_BYTES = 128 * 2**20
# A model that is slow to copy gets fewer checkpoints, so that they add at most this share to its time.
# It is small because Python's objects also run slower once they have been copied.
TIME_SHARE = 0.015


class Checkpoints:
    """When they outgrow their budget, every second one goes."""

    def __init__(self, kept: list[Learner]) -> None:
        self.kept = kept
        self._gap, self._next_time = 1, 0.0

    def offer(self, learner: Learner) -> None:
        kept = self.kept
        if learner.row - kept[-1].row >= self._gap and (began := time.perf_counter()) >= self._next_time:
            kept = [*kept, learner.copy()]
            if len(kept) > 2 and len(kept) * kept[-1].size > CHECKPOINT_BYTES:
                kept = kept[::2]
                self._gap = kept[-1].row - kept[-2].row
            self.kept = kept
            if learner.slow_to_copy:
                self._next_time = began + (time.perf_counter() - began) / TIME_SHARE

    def before(self, row: int) -> Learner:
        kept = self.kept
        return kept[bisect.bisect_right(kept, row, key=lambda learner: learner.row) - 1]
