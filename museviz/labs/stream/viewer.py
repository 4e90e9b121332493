"""Showing a run: its scene, its charts, and the answers to what the player asks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.shared.saving import svg_of
from museviz.labs.shared.state import Store
from museviz.labs.stream import mistakes, scene, units, why
from museviz.labs.stream.advice import Advisor
from museviz.labs.stream.charts import CHART_TABS, POINTS, OtherRuns
from museviz.labs.stream.lineup import DisplayedRuns, Lineup
from museviz.labs.stream.place import (
    ON_ANY_DATA,
    PLACE_FIELDS,
    Place,
    as_moves,
    cursor_of,
    measure_of,
    rows_in_view,
    tab_of,
)
from museviz.labs.stream.player import StreamPlayer
from museviz.labs.stream.prepared_run import PreparedRun
from museviz.labs.stream.recipe import ROW, Recipe
from museviz.plots.stream import figures, net
from museviz.runs.explaining.planes import planes_of
from museviz.runs.explaining.rivals import Rival
from museviz.runs.recording.record import KINDS
from museviz.runs.run import Run

_FIELDS = {
    **PLACE_FIELDS,
    **{name: Setting(name, "", "", "") for name in ("file", "caption")},
    "figure": Setting("figure", "charts", "", "", choices=("charts", "network", "surface")),
    "points": replace(ROW, name="points", bounds=(100, 2000)),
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
# These leave the place as it is.
_QUESTIONS = {
    "cursor": ("row",),
    "notes": ("points",),
    "film": ("row", "start", "stop"),
    "glimpse": ("row",),
    "pushes": ("row",),
    "svg": ("row", "figure", "file", "caption"),
    "unit": ("row", "layer", "unit"),
    "without": ("row", "layer", "unit"),
    "mistake": ("row", "way", "label", "predicted", "changed"),
}
_ASKS = _MOVES | _QUESTIONS
_WORKERS = (
    "plane",
    "stretch",
    "charts",
    "mistakes",
    "measured",
    "moment",
    "pushes",
    "unit",
    "without",
    "mistake",
    "svg",
)


class RunViewer:
    """Shows the lab's runs in its player, and notes the player's moves in the lab's `store`."""

    def __init__(
        self,
        store: Callable[[], Store[Lineup]],
        new_worker: Callable[..., Worker],
        on_forbid: Callable[[int, str], None],
        on_remedy: Callable[[Recipe], None],
    ) -> None:
        self.picture: PreparedRun | None = None
        self.playing = False
        self._points = POINTS
        # The row that the player last named, and the count of jumps that it had followed by then.
        self._cursor = (0, -1)
        self._pinned = OtherRuns()
        self._store, self._on_forbid = store, on_forbid
        self._workers = {name: new_worker(quiet=True) for name in _WORKERS}
        self.player = StreamPlayer(self._answer, self._facts_now)
        self._advisor = Advisor(new_worker(quiet=True), self.player.answer, on_remedy)

    @property
    def _place(self) -> Place:
        return self._store().state.place

    def _facts_now(self) -> dict[str, Any]:
        has_been_seen = self._cursor[1] >= 0
        return {"place": dict(self._place), "play": self.playing} if has_been_seen else {}

    def prepare(
        self,
        run: Run,
        key: tuple[Any, ...] | None,
        job: Job,
        growing: bool = False,
        other_runs: OtherRuns | None = None,
        beside: Sequence[Rival] = (),
    ) -> PreparedRun:
        """The slow part of `show`, for a worker's thread. A `growing` run plays at its newest row."""
        state = self._store().state
        place, (row, jumps) = state.place, self._cursor
        if growing and (self.playing or (self.picture is None and "row" not in place)):
            row = run.rows.stop
        elif jumps != state.jumps:
            row = place.get("row", place.get("start", 0))
        axes = (place.get("x"), place.get("y"))
        staged = scene.StagedRun(run, planes_of(run, *axes), beside)
        picture = PreparedRun(staged, other_runs or self._pinned, axes, key)
        message = picture.first_message(job, place, cursor_of({"row": row}, run), self._points)
        return replace(picture, message=message)

    def show(self, shown: DisplayedRuns, picture: PreparedRun, **facts: Any) -> None:
        self._advisor.attend_to(shown)
        self._pinned = shown.other_runs if shown.state.recipe.pinned else OtherRuns()
        facts |= {
            "behind": scene.behind(shown.behind, shown.behind_title),
            "partial": shown.partial,
            "place": dict(shown.state.place),
            "jumps": shown.state.jumps,
        }
        self._send(picture, facts)
        self.player.stale = False

    def wait(self, for_another: bool) -> None:
        """Say whether another run is wanted. If so, this one is dimmed, and its film can wait."""
        self.player.stale = for_another and self.picture is not None
        if for_another:
            self._workers["stretch"].cancel()
            self._advisor.pause()

    def close(self) -> None:
        """Let go of the runs."""
        self._advisor.attend_to(None)
        self.picture, self._pinned = None, OtherRuns()

    def _send(self, picture: PreparedRun, facts: dict[str, Any]) -> None:
        for worker in self._workers.values():
            worker.cancel()
        self.picture = picture
        # The count makes the player take even a scene that looks like the last.
        count = self.player.facts.get("count", 0) + 1
        self.player.param.update(scene=picture.message, facts=facts | {"count": count})

    def _answer(self, message: Any) -> None:
        """The page may send anything, so every field is checked."""
        ask = message.get("ask") if isinstance(message, dict) else None
        picture, store = self.picture, self._store()
        if ask == "remedies" and not self.player.stale:
            self._advisor.answer(message)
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
        if ask in ("cursor", "moment", "glimpse") and current:
            self._cursor = (values["row"], store.state.jumps)
        self._points = values.get("points", self._points)
        if picture is None or ask == "cursor":
            return
        if ask == "view":
            self._workers["stretch"].cancel()
            self._advisor.pause()
        if ask in ("view", "tab", "measure", "notes"):
            self._redraw(picture, notes=ask == "notes")
        elif ask == "film":
            self._send_film(picture, values)
        elif ask in ("plane", "separate") and picture.run.data is not None:
            facts, others = self.player.facts, (picture.other_runs, picture.staged.beside)
            self._workers["plane"].submit(
                lambda job: self.prepare(picture.run, picture.key, job, False, *others),
                lambda made: self._send(made, facts),
            )
        elif "row" in values and values["row"] in picture.run.rows:
            self._answer_about_row(picture, ask, *values.values())

    def _answer_about_row(self, picture: PreparedRun, ask: str, row: int, *more: Any) -> None:
        staged, run, view = picture.staged, picture.run, rows_in_view(self._place, picture.run)
        if run.data is None and ask not in ("mistake", "svg"):
            return
        answers: dict[str, Callable[[], Any]] = {
            "moment": lambda: scene.moment(staged, row),
            "glimpse": lambda: scene.glimpse(staged, row),
            "svg": lambda: {
                "name": more[1],
                "svg": svg_of(self._figure(picture, row, more[0]), more[2][:200]),
            },
            "pushes": lambda: why.pushes(run, row),
            "unit": lambda: units.unit(run, staged.planes, row, *more),
            "without": lambda: units.without(run, staged.planes, row, *more),
            "mistake": lambda: mistakes.next_mistake(run, row, more[0], view, *more[1:]),
        }
        self._reply("moment" if ask == "glimpse" else ask, lambda job: to_json(answers[ask]()))

    def _figure(self, picture: PreparedRun, row: int, name: str) -> Any:
        """The library's form of what a card or the open tab shows."""
        run, other_runs, tab = picture.run, picture.other_runs, tab_of(self._place)
        if name == "network":
            return net.network(run, row)
        if name == "surface":
            return net.surface(run, row, None if None in picture.axes else picture.axes)  # type: ignore[arg-type]
        start, stop = rows_in_view(self._place, run)
        if tab in ("lives", "features"):
            return (figures.lives if tab == "lives" else figures.feature_drift)(run, start=start, stop=stop)
        others = other_runs.behind or {one.title: one.run for one in other_runs.rivals}
        return figures.tracks(run, others, start=start, stop=stop, measure=measure_of(self._place))

    def _reply(self, kind: str, make: Callable[[Job], str]) -> None:
        self._workers[kind].submit(make, lambda text: self.player.answer(kind, text))

    def _send_film(self, picture: PreparedRun, wanted: Place) -> None:
        if picture.run.data is not None and not self.player.stale:
            view = rows_in_view(wanted, picture.run)
            self._reply("stretch", lambda job: picture.film(job, view, wanted["row"]))

    def _redraw(self, picture: PreparedRun, notes: bool) -> None:
        """Send what the open tab shows of the rows in view, and then the headline's figures for them."""
        place, points = self._place, self._points

        def measure() -> None:
            self._workers["measured"].submit(
                lambda job: picture.measured(place),
                lambda text: self.player.answer("measured", text) if text else None,
            )

        def drawn(text: str) -> None:
            self.player.answer("charts", text)
            measure()

        if tab_of(place) in CHART_TABS:
            self._workers["charts"].submit(lambda job: picture.charts(job, place, points, notes), drawn)
            return
        if tab_of(place) == "mistakes":
            self._reply("mistakes", lambda job: picture.mistakes(job, place))
        measure()
