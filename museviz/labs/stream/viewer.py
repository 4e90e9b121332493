"""Showing a run: its scene, its charts, and the answers to what the player asks."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.shared.saving import svg_of
from museviz.labs.shared.state import Store
from museviz.labs.stream import mistakes, scene, units
from museviz.labs.stream.charts import CHART_TABS, OtherRuns, charts
from museviz.labs.stream.lineup import DisplayedRuns, Lineup
from museviz.labs.stream.place import ON_ANY_DATA, PLACE_FIELDS, Place, as_moves, tab_of, view_of
from museviz.labs.stream.player import TABS, StreamPlayer
from museviz.labs.stream.recipe import ROW
from museviz.plots.stream import figures, net
from museviz.runs.explaining.planes import planes_of
from museviz.runs.explaining.rivals import Rival
from museviz.runs.measuring.metrics import MEASURE
from museviz.runs.recording.record import KINDS
from museviz.runs.run import Run

# A run is shown as soon as it has this many keyframes and reasons. The finer film follows its tracks.
FIRST_KEYFRAMES, FIRST_REASONS = 4, 40
# Films are made one at a time: side by side they only fight the server for the interpreter.
_FILMING = threading.Lock()
_FIELDS = {
    **PLACE_FIELDS,
    "figure": Setting("figure", "charts", "", "", choices=("charts", "network", "surface")),
    **{name: replace(ROW, name=name) for name in ("layer", "unit")},
    **{
        name: replace(ROW, name=name, bounds=(-1, 10**6)) for name in ("way", "label", "predicted", "changed")
    },
}
# What each message of the player's holds. These move the visitor's place.
_MOVES = {
    "play": (),
    "moment": ("row",),
    "view": ("start", "stop"),
    "plane": ("x", "y"),
    "separate": (),
    **{name: (name,) for name in ("tab", "halt", "measure", "unshuffle")},
}
# These only ask about a row.
_QUESTIONS = {
    "glimpse": ("row",),
    "pushes": ("row",),
    "svg": ("row", "figure"),
    "unit": ("row", "layer", "unit"),
    "without": ("row", "layer", "unit"),
    "mistake": ("row", "way", "label", "predicted", "changed"),
}
_ASKS = _MOVES | _QUESTIONS
_WORKERS = ("plane", "stretch", "charts", "measured", "moment", "pushes", "unit", "without", "mistake", "svg")


@dataclass(frozen=True)
class PreparedRun:
    """A run made ready to show."""

    staged: scene.StagedRun
    key: tuple[Any, ...] | None  # in the shared cache
    axes: tuple[int | None, int | None]
    scene: str
    keyframes: int

    @property
    def run(self) -> Run:
        return self.staged.run


class RunViewer:
    """Shows the lab's runs in its player, and notes the player's moves in the lab's `store`."""

    def __init__(
        self,
        store: Callable[[], Store[Lineup]],
        new_worker: Callable[..., Worker],
        on_forbid: Callable[[int, str], None],
    ) -> None:
        self.picture: PreparedRun | None = None
        self.playing = False
        self._other_runs = OtherRuns()
        self._owes_film = False
        self._store, self._on_forbid = store, on_forbid
        self._workers = {name: new_worker(quiet=True) for name in _WORKERS}
        self.player = StreamPlayer(self._answer, {})

    @property
    def _place(self) -> Place:
        return self._store().state.place

    def prepare(
        self,
        run: Run,
        key: tuple[Any, ...] | None,
        job: Job,
        keyframes: int = FIRST_KEYFRAMES,
        beside: Sequence[Rival] = (),
    ) -> PreparedRun:
        """The slow part of `show`, for a worker's thread."""
        axes = (self._place.get("x"), self._place.get("y"))
        staged, shared = scene.StagedRun(run, planes_of(run, *axes), beside), None if beside else key

        def compute() -> str:
            # A run without its data has no finer film to bring the other reasons.
            reasons = scene.MAX_REASONS if run.data is None else FIRST_REASONS
            return to_json(scene.scene(staged, keyframes, job.check, reasons))

        return PreparedRun(
            staged, shared, axes, CACHE.get(shared and (*shared, axes), job, compute, len), keyframes
        )

    def show(self, shown: DisplayedRuns, picture: PreparedRun, **facts: Any) -> None:
        self._other_runs = OtherRuns(shown.behind, shown.behind_role, shown.rivals)
        facts |= {
            "behind": scene.behind(shown.behind, shown.behind_title),
            "partial": shown.partial,
            "place": dict(shown.state.place),
            "jumps": shown.state.jumps,
        }
        self._send(picture, facts)
        self.player.stale = False

    def wait(self, for_another: bool) -> None:
        """Say whether another run is wanted. If so, this one is dimmed, and its finer film can wait."""
        self.player.stale = for_another and self.picture is not None
        if for_another:
            self._workers["stretch"].cancel()
            self._owes_film = True

    def close(self) -> None:
        """Let go of the runs."""
        self.picture, self._other_runs = None, OtherRuns()

    def _send(self, picture: PreparedRun, facts: dict[str, Any]) -> None:
        for worker in self._workers.values():
            worker.cancel()
        self.picture, self._owes_film = picture, True
        # The count makes the player take even a scene that looks like the last, and ask for its charts.
        count = self.player.facts.get("count", 0) + 1
        self.player.param.update(scene=picture.scene, facts=facts | {"count": count})

    def _answer(self, message: Any) -> None:
        """The page may send anything, so every field is checked."""
        ask = message.get("ask") if isinstance(message, dict) else None
        picture, store = self.picture, self._store()
        try:
            if ask == "forbid" and message.get("kind") in KINDS:
                self._on_forbid(ROW.check(message.get("row")), message["kind"])
            if not isinstance(ask, str) or ask not in _ASKS:
                return
            values = {name: _FIELDS[name].check(message.get(name)) for name in _ASKS[ask]}
        except InputError:
            return
        if ask in ("play", "moment"):
            self.playing = ask == "play"
        # Until the player has gone where Back or other data sends it, its rows are those of the run before.
        current = message.get("jumps", store.state.jumps) == store.state.jumps
        if ask in _MOVES and (current or ask in ON_ANY_DATA):
            store.move(**({"x": None, "y": None} if ask == "separate" else as_moves(values)))
        if picture is None:
            return
        if ask in ("view", "tab", "measure"):
            self._owes_film |= ask == "view"
            self._redraw(picture)
        elif ask in ("plane", "separate") and picture.run.data is not None:
            facts, beside = self.player.facts, picture.staged.beside
            self._workers["plane"].submit(
                lambda job: self.prepare(picture.run, picture.key, job, picture.keyframes, beside),
                lambda made: self._send(made, facts),
            )
        elif "row" in values and values["row"] in picture.run.rows:
            self._answer_about_row(picture, ask, *values.values())

    def _answer_about_row(self, picture: PreparedRun, ask: str, row: int, *more: Any) -> None:
        staged, run, view = picture.staged, picture.run, self._view(picture)
        if run.data is None and ask not in ("mistake", "svg"):
            return
        answers: dict[str, Callable[[], Any]] = {
            "moment": lambda: scene.moment(staged, row),
            "glimpse": lambda: scene.glimpse(staged, row),
            "svg": lambda: {"name": f"{more[0]}.svg", "svg": svg_of(self._figure(picture, row, *more))},
            "pushes": lambda: mistakes.pushes(run, row),
            "unit": lambda: units.unit(run, staged.planes, row, *more),
            "without": lambda: units.without(run, staged.planes, row, *more),
            "mistake": lambda: mistakes.next_mistake(run, row, more[0], view, *more[1:]),
        }
        self._reply("moment" if ask == "glimpse" else ask, lambda job: to_json(answers[ask]()))

    def _figure(self, picture: PreparedRun, row: int, name: str) -> Any:
        """The library's form of what a card or the open tab shows."""
        run, other_runs, tab = picture.run, self._other_runs, tab_of(self._place)
        if name == "network":
            return net.network(run, row)
        if name == "surface":
            return net.surface(run, row, None if None in picture.axes else picture.axes)  # type: ignore[arg-type]
        start, stop = self._view(picture)
        if tab in ("lives", "features"):
            return (figures.lives if tab == "lives" else figures.feature_drift)(run, start=start, stop=stop)
        others = other_runs.behind or {one.title: one.run for one in other_runs.rivals}
        return figures.tracks(
            run, others, start=start, stop=stop, measure=self._place.get("measure", MEASURE.default)
        )

    def _reply(self, kind: str, make: Callable[[Job], str]) -> None:
        self._workers[kind].submit(make, lambda text: self.player.answer(kind, text))

    def _view(self, picture: PreparedRun) -> tuple[int, int]:
        return view_of(self._place, picture.run) or (picture.run.rows.start, picture.run.rows.stop)

    def _send_film(self, picture: PreparedRun, start: int, stop: int) -> None:
        self._owes_film = False
        if picture.run.data is None or picture.keyframes != FIRST_KEYFRAMES:
            return
        key = picture.key and (picture.key, picture.axes, start, stop)

        def film(job: Job) -> str:
            with _FILMING:
                return to_json(scene.stretch(picture.staged, start, stop, job.check))

        self._reply("stretch", lambda job: CACHE.get(key, job, lambda: film(job), len))

    def _redraw(self, picture: PreparedRun) -> None:
        run, other_runs, tab = picture.run, self._other_runs, tab_of(self._place)
        tab = tab if tab in (*CHART_TABS, "mistakes") else TABS[0]
        (start, stop), measure = self._view(picture), self._place.get("measure", MEASURE.default)
        key = (picture.key, tab, start, stop, measure) if picture.key and other_runs.behind is None else None

        def draw() -> str:
            if tab == "mistakes":
                return to_json(mistakes.mistakes_in(run, start, stop))
            return to_json(charts(tab, run, other_runs, start, stop, measure))

        def done(text: str) -> None:
            self.player.answer("mistakes" if tab == "mistakes" else "charts", text)
            if self._owes_film:
                self._send_film(picture, start, stop)

        self._workers["charts"].submit(lambda job: CACHE.get(key, job, draw, len), done)
        if measure != MEASURE.default or stop - start < len(run.rows):
            self._reply(
                "measured",
                lambda job: to_json(mistakes.headline(run, other_runs.behind, measure, start, stop)),
            )
