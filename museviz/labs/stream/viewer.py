"""Showing a run: its scene, its charts, and the answers to what the player asks."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.labs.shared.address import read_query
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.stream import scene
from museviz.labs.stream.charts import CHART_TABS, charts
from museviz.labs.stream.player import TABS, StreamPlayer
from museviz.labs.stream.recipe import ROW
from museviz.learners.keyframes import choose_plane
from museviz.runs.record import KINDS
from museviz.runs.run import Run
from museviz.runs.snapshot import Plane

# A run is shown as soon as it has this many keyframes. The finer film follows its tracks.
FIRST_KEYFRAMES = 12
# Films are made one at a time: side by side they only fight the server for the interpreter.
_FILMING = threading.Lock()
_WHOLE_NUMBERS = ("row", "start", "stop", "x", "y", "layer", "unit")
FIELDS = {
    **{name: replace(ROW, name=name) for name in _WHOLE_NUMBERS},
    "tab": Setting("tab", TABS[0], "Tab", "The open tab.", choices=TABS),
    "halt": Setting("halt", "", "Stop at", "Kinds of event at which playback stops."),
}
# What each message of the player's holds.
_ASKS = {
    "moment": ("row",),
    "glimpse": ("row",),
    "unit": ("row", "layer", "unit"),
    "view": ("start", "stop"),
    "plane": ("x", "y"),
    "tab": ("tab",),
    "halt": ("halt",),
}


@dataclass(frozen=True)
class Picture:
    """A run made ready to show."""

    run: Run
    key: tuple[Any, ...] | None  # in the shared cache
    plane: Plane | None
    scene: str
    keyframes: int


class RunViewer:
    """`place` is where the visitor is looking. `on_move` is called when that, or the run, changes."""

    def __init__(
        self,
        query: Mapping[str, str],
        new_worker: Callable[..., Worker],
        on_move: Callable[[], None],
        on_forbid: Callable[[int, str], None],
    ) -> None:
        self.place, self.complaints = read_query(
            (FIELDS[n] for n in FIELDS if n not in ("layer", "unit")), query
        )
        self.picture: Picture | None = None
        self.pinned: Run | None = None
        self._owes_film = False
        self._on_move, self._on_forbid = on_move, on_forbid
        self._workers = {
            name: new_worker(quiet=True) for name in ("plane", "stretch", "charts", "moment", "unit")
        }
        # A link to a row opens paused there, unless it is a lesson's.
        opening = {"halt": self.place.get("halt", "").split(","), "play": "lesson" in query}
        self.player = StreamPlayer(self._answer, self.place | opening)

    @property
    def tab(self) -> str:
        return self.place.get("tab", TABS[0])

    def cursor(self, run: Run) -> int:
        return min(max(self.place.get("row", 0), run.rows.start), run.rows.stop - 1)

    def view(self, run: Run) -> tuple[int, int] | None:
        """The rows in view, or None for all."""
        rows = run.rows
        start, stop = (
            max(self.place.get("start", 0), rows.start),
            min(self.place.get("stop", rows.stop), rows.stop),
        )
        return (start, stop) if 0 < stop - start < len(rows) else None

    def fields(self, run: Run) -> dict[str, Any]:
        """What a link must say of the place."""
        fields = {
            name: value for name, value in self.place.items() if value != FIELDS[name].default or name in "xy"
        }
        fields = {name: value for name, value in fields.items() if name not in ("start", "stop")}
        return fields | dict(zip(("start", "stop"), self.view(run) or (), strict=False))

    def forget_place(self) -> None:
        """Other data has other rows and features."""
        self.place = {name: value for name, value in self.place.items() if name in ("tab", "halt")}

    def prepare(
        self, run: Run, key: tuple[Any, ...] | None, job: Job, keyframes: int = FIRST_KEYFRAMES
    ) -> Picture:
        """The slow part of `show`, for a worker's thread."""
        axes = (self.place.get("x"), self.place.get("y"))

        def compute() -> tuple[Plane | None, str]:
            plane = choose_plane(run, *axes)
            return plane, to_json(scene.scene(run, plane, keyframes, job.check))

        plane, text = CACHE.get(key and (*key, "scene", axes), job, compute, lambda made: len(made[1]))
        return Picture(run, key, plane, text, keyframes)

    def show(self, picture: Picture, **facts: Any) -> None:
        for worker in self._workers.values():
            worker.cancel()
        self.picture, self._owes_film = picture, True
        unchanged = picture.scene == self.player.scene
        self.player.param.update(scene=picture.scene, facts=facts | self._pinned_fact())
        # The player asks for the charts of a new scene itself.
        if unchanged:
            self._redraw()
        self._on_move()

    def make_way(self) -> None:
        """Another run is wanted, so this one's finer film can wait."""
        self._workers["stretch"].cancel()
        self._owes_film = True

    def pin(self, run: Run | None) -> None:
        self.pinned = run
        self.player.facts = self.player.facts | self._pinned_fact()
        self._redraw()
        self._on_move()

    def _pinned_fact(self) -> dict[str, float | None]:
        return {"pinned": scene.finite(self.pinned.accuracy) if self.pinned else None}

    def _answer(self, message: Any) -> None:
        """The page may send anything, so every field is checked."""
        ask = message.get("ask") if isinstance(message, dict) else None
        picture = self.picture
        try:
            if ask == "forbid" and message.get("kind") in KINDS:
                self._on_forbid(FIELDS["row"].check(message.get("row")), message["kind"])
            if not isinstance(ask, str) or ask not in _ASKS:
                return
            values = {name: FIELDS[name].check(message.get(name)) for name in _ASKS[ask]}
        except InputError:
            return
        if ask not in ("glimpse", "unit"):
            self.place |= values
            self._on_move()
        if picture is None:
            return
        run, plane = picture.run, picture.plane
        if ask in ("view", "tab"):
            self._owes_film |= ask == "view"
            self._redraw()
        if run.data is None:
            return
        if ask == "plane":
            facts = self.player.facts
            self._workers[ask].submit(
                lambda job: self.prepare(run, picture.key, job, picture.keyframes),
                lambda made: self.show(made, **facts),
            )
        elif "row" in values and values["row"] in run.rows:
            make: Any = {"moment": scene.moment, "glimpse": scene.glimpse, "unit": scene.unit}[ask]
            kind = "unit" if ask == "unit" else "moment"
            self._workers[kind].submit(
                lambda _: to_json(make(run, plane, *values.values())),
                lambda text: self.player.answer(kind, text),
            )

    def _send_film(self, picture: Picture, start: int, stop: int) -> None:
        self._owes_film = False
        if picture.run.data is None or picture.keyframes != FIRST_KEYFRAMES:
            return
        key = picture.key and (picture.key, picture.plane, start, stop)

        def film(job: Job) -> str:
            with _FILMING:
                return to_json(scene.stretch(picture.run, picture.plane, start, stop, job.check))

        self._workers["stretch"].submit(
            lambda job: CACHE.get(key, job, lambda: film(job), len),
            lambda text: self.player.answer("stretch", text),
        )

    def _redraw(self) -> None:
        if (picture := self.picture) is None:
            return
        run, pinned, tab = picture.run, self.pinned, self.tab if self.tab in CHART_TABS else TABS[0]
        start, stop = self.view(run) or (run.rows.start, run.rows.stop)
        key = (picture.key, tab, start, stop) if picture.key and pinned is None else None

        def draw() -> str:
            return to_json(charts(tab, run, pinned, start, stop))

        def done(text: str) -> None:
            self.player.answer("charts", text)
            if self._owes_film:
                self._send_film(picture, start, stop)

        self._workers["charts"].submit(lambda job: CACHE.get(key, job, draw, len), done)
