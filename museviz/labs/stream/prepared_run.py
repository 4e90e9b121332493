"""A run made ready to show, and the messages about it that visitors share through the cache.

The first message holds all that is on the screen and no more, so that one exchange shows a new run.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import orjson

from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import Job
from museviz.labs.stream import mistakes, scene
from museviz.labs.stream.charts import CHART_TABS, OtherRuns, charts
from museviz.labs.stream.place import Place, measure_of, rows_in_view, tab_of
from museviz.runs.run import Run

# Films are made one at a time: side by side they only fight the server for the interpreter.
_FILMING = threading.Lock()


@dataclass(frozen=True)
class PreparedRun:
    """Each method is slow enough to need a worker's thread, and returns JSON text."""

    staged: scene.StagedRun
    other_runs: OtherRuns
    axes: tuple[int | None, int | None]
    key: tuple[Any, ...] | None  # in the shared cache
    message: str = ""  # the first one
    # Set once the tracks' slow parts have been worked out, after which they cost nothing.
    has_slow_parts: threading.Event = field(default_factory=threading.Event)

    @property
    def run(self) -> Run:
        return self.staged.run

    def first_message(self, job: Job, place: Place, row: int, points: int) -> str:
        """The scene, with the answers that the page would ask for at once."""
        staged, answers = self.staged, {}
        whole = self._shared(job, ("scene", self.axes), lambda: scene.scene(staged, 0, job.check))
        if self.run.data is not None:
            answers["moment"] = self._shared(job, ("row", self.axes, row), lambda: scene.opening(staged, row))
        job.check()
        if tab_of(place) in CHART_TABS:
            answers["charts"] = self.charts(job, place, points)
        if measured := self.measured(place):
            answers["measured"] = measured
        fragments = {kind: orjson.Fragment(text) for kind, text in answers.items()}
        return to_json({"scene": orjson.Fragment(whole), "answers": fragments})

    def charts(self, job: Job, place: Place, points: int, notes: bool = False) -> str:
        """The charts of the open tab. Their slow parts first come with their `notes`."""
        tab, run = tab_of(place), self.run
        slow_parts = notes or run.data is None or self.has_slow_parts.is_set()
        wanted = (*rows_in_view(place, run), measure_of(place), points, notes, slow_parts)
        key = (tab, *wanted) if self.other_runs.behind is None else None
        text = self._shared(job, key, lambda: charts(tab, run, self.other_runs, *wanted))
        if notes and tab == "tracks":
            self.has_slow_parts.set()
        return text

    def mistakes(self, job: Job, place: Place) -> str:
        view = rows_in_view(place, self.run)
        return self._shared(job, ("mistakes", view), lambda: mistakes.mistakes_in(self.run, *view))

    def measured(self, place: Place) -> str | None:
        """The headline's figures, unless the scene's own accuracy is all that it shows."""
        (start, stop), measure = rows_in_view(place, self.run), measure_of(place)
        if measure == "accuracy" and stop - start == len(self.run.rows):
            return None
        return to_json(mistakes.headline(self.run, self.other_runs.behind, measure, start, stop))

    def film(self, job: Job, view: tuple[int, int], row: int) -> str:
        """The piece of a view's film that plays at `row`."""
        rows = scene.piece_at(self.run, *view, row)

        def make() -> Any:
            with _FILMING:
                return scene.piece(self.staged, view, rows, job.check)

        return self._shared(job, ("film", self.axes, view, rows[0]), make)

    def _shared(self, job: Job, key: tuple[Any, ...] | None, make: Callable[[], Any]) -> str:
        is_shared = self.key and key and not self.staged.beside
        return CACHE.get((self.key, key) if is_shared else None, job, lambda: to_json(make()), len)
