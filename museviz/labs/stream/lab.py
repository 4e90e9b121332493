"""The stream lab."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import panel as pn

from museviz._errors import InputError
from museviz.datasets import Dataset, parse_segments
from museviz.labs.shared.address import IGNORED
from museviz.labs.shared.base_lab import Lab
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import OWN, Own, cache_key
from museviz.labs.shared.upload import Upload
from museviz.labs.stream.composer import FIRST_OFFER, Composer
from museviz.labs.stream.downloads import ShownRuns, export_tab
from museviz.labs.stream.following import Follower
from museviz.labs.stream.recipe import LINK_FIELDS, Fork, Recipe
from museviz.labs.stream.sidebar import Sidebar
from museviz.labs.stream.viewer import Picture, RunViewer
from museviz.labs.stream.whatif import WhatIf
from museviz.labs.stream.work import recipe_of, run_for
from museviz.live.live_run import LiveRun
from museviz.muse.model import MuseRNN
from museviz.runs.run import Run


class StreamLab(Lab):
    """Watch MUSE-RNN grow, and ask it why.

    `source` is a catalogue name, a Dataset, a finished Run, a LiveRun, or any iterable of `(x, y)` to follow
    live. The keywords are the fields of the lab's links, such as `eta=1.0, preset="tuned", row=4999`.
    """

    _route = "stream"

    def __init__(
        self,
        source: str | Dataset | Run | LiveRun | Iterable[tuple[Any, Any]] | None = None,
        *,
        query: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        super().__init__()
        if isinstance(source, str):
            fields["data"], source = source, None
        given = {**(query or {}), **{name: str(value) for name, value in fields.items()}}
        self._recipe, complaints = Recipe.from_query(given)
        self._viewer = RunViewer(given, self._new_worker, self._refresh, self._forbid)
        complaints += self._viewer.complaints
        if complaints and query is None:
            raise InputError(complaints[0].removeprefix(IGNORED))
        if unknown := fields.keys() - LINK_FIELDS.keys() - self._viewer.place.keys():
            raise InputError(f"The stream lab has no field called {min(unknown)!r}.")
        self._shown = self._recipe
        self._own: Own[Run] | None = None
        self._parent: Run | None = None
        self._tabs: dict[str, Any] = {}
        self._worker, self._uploader = self._new_worker(), self._new_worker()
        self._dialogs = pn.Column(margin=0)
        self._body[:] = [self._viewer.player, self._dialogs]
        self._started: LiveRun | None = None
        self._controls: Sidebar | None = None

        if source is None or isinstance(source, Dataset | Run):
            actions = {
                "Upload": ("Learn from a table of your own, or open a saved run.", self._upload),
                "Compose": ("Make your own drift from segments.", self._compose),
            }
            self._controls = Sidebar(self._status, self._change, actions)
            self._sidebar[:] = self._controls.objects
            if source is None:
                self._load(self._recipe)
            else:
                self._open(source)
        else:
            if not isinstance(source, LiveRun):
                model = MuseRNN(**self._recipe.settings.as_dict())
                source = self._started = LiveRun(source, model, chunk_size=self._recipe.chunk_size)
            self._follower = Follower(
                source, query is not None, self._viewer, self._new_worker(), self._worker
            )
            self._sidebar[:] = self._follower.objects
        if complaints:
            self._status.note = "\n".join(complaints)

    @property
    def run(self) -> Run | None:
        """The run on show; None until the first is ready."""
        return self._viewer.picture.run if self._viewer.picture else None

    def close(self) -> None:
        super().close()
        if self._started:
            self._started.stop()

    def _unwatched(self) -> None:
        if self._started:
            self._follower.hold()

    def _open(self, brought: Dataset | Run, code: str = Own.code) -> None:
        self._own = Own(brought.data, code, brought) if isinstance(brought, Run) else Own(brought, code)
        if self.run is not None:
            self._viewer.forget_place()
        self._load(recipe_of(self._own) or self._recipe.changed("data", OWN))
        self._status.note = " ".join(self._own.data.notes) if self._own.data else ""

    def _change(self, name: str, value: Any) -> None:
        if name == "data":
            self._viewer.forget_place()
        self._load(self._recipe.changed(name, value))

    def _load(self, recipe: Recipe) -> None:
        """Run a recipe and show it. Until that succeeds, the last good picture stays."""
        self._recipe, own, viewer = recipe, self._own, self._viewer
        self._status.clear()
        viewer.make_way()
        if self._controls:
            self._controls.show(recipe, own.name if own else None)

        def work(job: Job) -> tuple[Picture, Run | None]:
            def show_partial(run: Run) -> None:
                picture = viewer.prepare(run, None, job, keyframes=2)
                job.show(lambda: viewer.show(picture, partial=True))

            parent = run_for(recipe.parent(), own, job, show_partial) if recipe.forks else None
            run = run_for(recipe, own, job, show_partial, parent)
            return viewer.prepare(run, cache_key(recipe), job), parent

        def done(made: tuple[Picture, Run | None]) -> None:
            picture, parent = made
            # A fork pins its parent, which goes with it. What the visitor pinned stays.
            if parent is not None or viewer.pinned is self._parent:
                viewer.pinned = parent
            self._shown, self._parent = recipe, parent
            viewer.show(picture, **({"tab": "tracks"} if parent is not None else {}))

        self._worker.submit(work, done)

    def _refresh(self) -> None:
        """Bring the address and the open tab up to date."""
        viewer, run = self._viewer, self.run
        if run is None:
            return
        self._publish({**(self._shown.fields() if self._controls else {}), **viewer.fields(run)})
        if viewer.tab not in ("whatif", "export"):
            return
        fresh = viewer.tab not in self._tabs
        if fresh:
            actions = (self._fork, self._undo, self._pin)
            self._tabs[viewer.tab] = (
                export_tab() if viewer.tab == "export" else WhatIf(self._status, *actions)
            )
        tab, row = self._tabs[viewer.tab], viewer.cursor(run)
        if isinstance(tab, WhatIf):
            tab.show(run, self._shown, row, viewer.pinned)
        else:
            own_code = self._own.code if self._own else Own.code
            tab.show(ShownRuns(run, viewer.pinned), self._shown.python(own_code, row, viewer.view(run)))
        if fresh:
            viewer.player.host(viewer.tab, tab.layout)

    def _fork(self, changes: dict[str, Any], row: int | None = None) -> None:
        if (run := self.run) is None:
            return
        if not changes:
            self._status.note = "Change a setting, or choose an event to force or forbid, and then fork."
            return
        base = self._shown
        if not self._controls and self._follower.hold():
            # A live run is forked as it stands now.
            self._own = Own(run.data, result=run)
            base = Recipe.of_own(run.replay.start.settings, run.chunk_size)
        try:
            self._load(
                base.forked(Fork(self._viewer.cursor(run) if row is None else row, tuple(changes.items())))
            )
        except InputError as error:
            self._status.fail(str(error))

    def _forbid(self, row: int, kind: str) -> None:
        self._fork({"forbid": kind}, row)

    def _undo(self) -> None:
        self._load(self._shown.parent())

    def _pin(self) -> None:
        self._viewer.pin(self.run if self._viewer.pinned is None else None)

    def _compose(self) -> None:
        segments = parse_segments(self._recipe.data) if self._recipe.composed else FIRST_OFFER
        self._dialogs[:] = [Composer(segments, lambda spec: self._change("data", spec)).dialog]

    def _upload(self) -> None:
        self._uploader.cancel()
        self._dialogs[:] = [Upload(self._uploader, Run, self._open).dialog]
