"""Keeping the lab's picture up with a PyTorch network that is being trained."""

from __future__ import annotations

import time
import weakref
from typing import Any

from museviz.labs.shared.jobs import Job
from museviz.labs.stream.following import Follower
from museviz.labs.stream.prepared_run import PreparedRun
from museviz.learners.watching.watch import Watch
from museviz.runs.run import Run

REFRESH_SECONDS, POLL_SECONDS = 1.5, 0.1
# Pictures are made in the process that trains, so they may take only this share of its time.
TIME_SHARE = 0.15
FINISHED = weakref.WeakSet[Watch]()  # those whose training is known to be over


class WatchFollower(Follower):
    """Pausing holds only the picture. The training is the user's own, and goes on."""

    def __init__(self, watch: Watch, *arguments: Any) -> None:
        self._watch, self._next_time = watch, 0.0
        super().__init__(watch, True, *arguments)  # type: ignore[arg-type]
        self._state.object = "Waiting for the first batches."

    def _next(self, job: Job) -> tuple[PreparedRun | None, str, bool, list[float]]:
        while True:
            job.check()
            ended = self._watch in FINISHED or self._watch.error is not None
            if ended or self._resumed or time.monotonic() >= self._next_time:
                run = self._whole_run() if ended else self._watch.glance()
                if ended or (run and (self._resumed or run is not self._shown)):
                    break
            time.sleep(POLL_SECONDS)
        if run is None:
            return None, "The training ended before its first batch.", ended, []
        began = time.monotonic()
        picture = self._viewer.prepare(run, None, job, growing=not ended)
        self._next_time = began + max(REFRESH_SECONDS, (time.monotonic() - began) / TIME_SHARE)
        summary = (
            f"{run.name}\n{run.rows.stop:,} rows{', ended' if ended else ' so far'}.\n\n"
            f"It is right on {run.replay.end.curves[0].values[-1]:.1%} of the held-out rows."
        )
        return picture, summary, ended, [0, 0.0, 0.0]

    def _whole_run(self) -> Run | None:
        return self._watch.run() if self._watch.glance() else None
