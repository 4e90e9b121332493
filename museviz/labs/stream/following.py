"""Keeping the lab's picture up with a live run."""

from __future__ import annotations

import time
from collections.abc import Callable

from museviz.datasets.wording import without_options
from museviz.labs.shared import warmup
from museviz.labs.shared.controls import WIDE, button, text
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.stream.prepared_run import PreparedRun
from museviz.labs.stream.viewer import RunViewer
from museviz.labs.stream.work import rehearse
from museviz.live.live_run import LiveRun
from museviz.runs.run import Run

REFRESH_SECONDS = 0.5
_WAITING = "Waiting for the first labelled row."


class Follower:
    """A `shared` run is watched by others too, so pausing holds only this visitor's picture.

    `on_picture(picture, ended, earlier, resumed)` gets each new picture of the stream. `earlier` is the
    number of scored rows that have passed the horizon, and the accuracy and the no-change accuracy on them.
    The first picture after a pause is `resumed`.
    """

    def __init__(
        self,
        live: LiveRun,
        shared: bool,
        viewer: RunViewer,
        worker: Worker,
        on_picture: Callable[[PreparedRun, bool, list[float], bool], None],
    ) -> None:
        self._live, self._shared, self._viewer, self._worker = live, shared, viewer, worker
        self._on_picture, self._paused, self._resumed = on_picture, False, False
        self._shown: Run | None = None
        self._notes: list[str] = []
        self._state = text(_WAITING, margin=(8, 14))
        self._button = button(
            "Pause the stream", "Hold the stream still, to look back through it.", self._toggle, **WIDE
        )
        self.objects = [
            text("Live", styles={"font-weight": "600"}, margin=(12, 14, 0, 14)),
            self._state,
            self._button,
        ]
        self._worker.submit(self._next, self._show)

    def hold(self) -> bool:
        """Pause, and say whether the picture is still the stream's own, not a fork of it."""
        if not self._paused:
            self._toggle()
        return self._viewer.picture is not None and self._viewer.picture.run is self._shown

    def _toggle(self) -> None:
        self._paused, self._resumed = not self._paused, self._paused
        self._button.label = "Resume the stream" if self._paused else "Pause the stream"
        if not self._shared:
            (self._live.pause if self._paused else self._live.resume)()
        if self._paused:
            self._worker.cancel()
        else:
            self._worker.submit(self._next, self._show)

    def _next(self, job: Job) -> tuple[PreparedRun | None, str, bool, list[float]]:
        warmup.wait(rehearse, job)
        shown = self._viewer.picture and self._viewer.picture.run
        while True:
            time.sleep(REFRESH_SECONDS if shown else 0.05)
            job.check()
            ended, run = self._live.ended, self._live.run()
            if ended or (run and self._resumed) or run is not shown or self._live.notes != self._notes:
                break
        self._notes = self._live.notes
        # This page has no control for the reader's options, so it gives only the advice that needs none.
        notes = list(map(without_options, self._notes))
        if run is None:
            state = "The stream ended before its first label." if ended else _WAITING
            return None, "\n\n".join([state, *notes]), ended, []
        windows = self._live.windows.dropna(subset=["accuracy"])
        rows = windows["scored"]
        summary = (
            f"{run.name}\n{run.rows.stop:,} rows{', ended' if ended else ' so far'}, "
            f"{(windows['accuracy'] * rows).sum() / max(rows.sum(), 1):.1%} right.\n\n"
            f"Time travel reaches back {self._live.horizon:,} rows; older ones leave only a summary."
        )
        summary = "\n\n".join([summary, *notes])
        past = rows.where(windows["stop"] <= run.rows.start, 0)
        earlier = [
            float((windows[name] * past).sum() / max(past.sum(), 1)) for name in ("accuracy", "no_change")
        ]
        # While rows pour in, only the newest picture matters; the player asks for any other.
        return (
            self._viewer.prepare(run, None, job, growing=not ended),
            summary,
            ended,
            [int(past.sum()), *earlier],
        )

    def _show(self, found: tuple[PreparedRun | None, str, bool, list[float]]) -> None:
        picture, self._state.object, ended, earlier = found
        if picture:
            self._shown = picture.run
            self._on_picture(picture, ended, earlier, self._resumed)
            self._resumed = False
        if not ended:
            self._worker.submit(self._next, self._show)
            return
        self._button.visible = False
        if self._live.error:
            self._worker.status.fail(f"The stream stopped: {self._live.error}")
