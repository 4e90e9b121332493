"""Showing a picture: its scene, its charts, and the answers to what the player asks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.ial.published import RUNS
from museviz.labs.attributes import scene
from museviz.labs.attributes.charts import Charts
from museviz.labs.attributes.picture import PreparedResult
from museviz.labs.attributes.player import TABS, AttributePlayer
from museviz.labs.attributes.recipe import PLANS, Recipe
from museviz.labs.shared.address import read_query
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.shared.own_data import cache_key
from museviz.labs.shared.state import State
from museviz.plots.attributes.steps import network_of
from museviz.plots.attributes.tracks import draw_epochs
from museviz.plots.charts.named_chart import Figure

PLACE = {
    "step": Setting("step", 0, "Step", "The cursor, counted from 1.", bounds=(1, 10**6)),
    "final": Setting("final", False, "Final pass", "Show the pass that learns the groups."),
    "tab": Setting("tab", TABS[0], "Tab", "The open tab.", choices=TABS),
    "seeds": Setting("seeds", 10, "Seeds", "How many seeds each approach is run with.", bounds=(2, RUNS)),
}
# What the player may send, beside lists of columns. A glimpse is a step passed while playing, `jumps` is
# the last that the player has followed, and `again` restarts a tab's work. A request for an `svg` brings the
# zoom's `start` and `stop`, a `caption`, and the name of the `file`.
_MESSAGE = {
    **PLACE,
    **PLANS,
    "glimpse": replace(PLACE["step"], name="glimpse"),
    "svg": Setting("svg", "charts", "", "", choices=("charts", "image")),
    **{name: replace(PLACE["step"], name=name) for name in ("start", "stop")},
    **{name: Setting(name, "", "", "") for name in ("caption", "file")},
    "jumps": Setting("jumps", 0, "", ""),
    **{name: Setting(name, False, "", "") for name in ("reset", "again")},
}
_CHARTS_BY_TAB = {
    "tracks": ("tracks", "epochs"),
    "order": ("order",),
    "image": ("image",),
    "approaches": ("approaches",),
    "columns": ("ranking",),
}
_LISTS = ("columns", "without", "trust", "download")
_FIGURE_BYTES_A_FEATURE = 2000


def read_place(query: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    given, complaints = read_query(PLACE.values(), query)
    return {name: value for name, value in given.items() if value != PLACE[name].default}, complaints


def moves_in(message: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of the place in a message, with None for those that a link leaves out."""
    return {
        name: None if message[name] == PLACE[name].default else message[name]
        for name in PLACE & message.keys()
    }


class ResultViewer:
    """`on_message` gets each of the player's messages, checked."""

    def __init__(self, new_worker: Callable[..., Worker], on_message: Callable[[dict], None]) -> None:
        self.picture: PreparedResult | None = None
        self.place: dict[str, Any] = {}  # The state's, with its defaults filled in.
        self.player = AttributePlayer(self._check, {})
        self.charts = Charts(self.player)
        self._on_message = on_message
        self._tab_worker, self._step_worker = new_worker(quiet=True), new_worker(quiet=True)
        self._drawing: tuple[Any, ...] = ()

    def show(self, picture: PreparedResult, state: State[Recipe]) -> None:
        """Show a picture at the state's place. Whatever the player has already is not sent again."""
        facts, fresh = self.player.facts, picture is not self.picture
        self.picture, self.place = picture, {name: s.default for name, s in PLACE.items()} | dict(state.place)
        if fresh or state.jumps != facts["jumps"]:
            self._step_worker.cancel()
            facts = {"count": facts.get("count", 0) + fresh, "jumps": state.jumps, "place": self.place}
            self.player.param.update(scene=picture.scene, candidates=[], facts=facts)
        self._draw_tab(picture)

    def index(self, picture: PreparedResult, step: int | None = None) -> int:
        """The cursor, or `step`, counted from 0 and kept within the pass on show."""
        count = len(network_of(picture.result, self.place["final"]).parts)
        return min(max(step or self.place["step"], 1), count) - 1

    def draw_step(self, picture: PreparedResult, step: int) -> None:
        result = picture.result
        index, network = self.index(picture, step), network_of(result, self.place["final"])
        part, drawn = network.parts[index], self.place["tab"] == "tracks"
        wanted = len(result.feature_names) > scene.MOST_FEATURES_AHEAD and part is not network.top
        stamp = self._stamp()

        def work(_: Job) -> tuple[Figure | None, list]:
            candidates = [part.imports.start, scene.candidates(result, part.imports.start)] if wanted else []
            return draw_epochs(part, index + 1) if drawn else None, candidates

        def done(made: tuple[Figure | None, list]) -> None:
            epochs, self.player.candidates = made
            if epochs:
                self._show_charts({"epochs": [epochs]}, stamp)

        self._step_worker.submit(work, done)

    def plots_to_save(self, name: str, steps: tuple[int, int] | None) -> list[Any]:
        """The open tab's charts, or its image. There are none while any is still of an earlier picture."""
        player, places = self.player, _CHARTS_BY_TAB.get(self.place["tab"] if name == "charts" else name, ())
        current = {place: stamp == self._stamp() for place, stamp in player.stamps.items()}
        current |= {"approaches": "rows" in player.approaches, "ranking": "verdict" in player.ranking}
        if not all(current.get(place) for place in places):
            return []
        return [plot for place in places for plot in self.charts.to_save(place, steps)]

    def _draw_tab(self, picture: PreparedResult) -> None:
        tab, final, stamp = self.place["tab"], self.place["final"], self._stamp()
        if tab not in ("tracks", "order") or (tab, stamp) == self._drawing:
            return
        self._drawing, size = (tab, stamp), _FIGURE_BYTES_A_FEATURE * len(picture.result.feature_names)

        def work(job: Job) -> dict[str, list[Figure]]:
            key = cache_key(picture.recipe, tab, final)
            return CACHE.get(key, job, lambda: picture.figures(tab, final), lambda _: size)

        self._tab_worker.submit(work, lambda drawn: self._show_charts(drawn, stamp))

    def _stamp(self) -> list[Any]:
        """Which scene and pass a chart is of. The player dims one that is not of those that it shows."""
        return [self.player.facts["count"], self.place["final"]]

    def _show_charts(self, drawn: dict[str, list[Figure]], stamp: list[Any]) -> None:
        for place, shown in drawn.items():
            self.charts.show(place, shown)
        self.player.stamps = self.player.stamps | dict.fromkeys(drawn, stamp)

    def _check(self, message: Any) -> None:
        """The page may send anything, so every field is checked."""
        if not isinstance(message, dict) or not message.keys() <= {*_MESSAGE, *_LISTS}:
            return
        lists = {name: message[name] for name in message.keys() & _LISTS}
        if not all(
            isinstance(each, list) and all(isinstance(n, str) for n in each) for each in lists.values()
        ):
            return
        try:
            values = {name: _MESSAGE[name].check(message[name]) for name in message.keys() - lists}
        except InputError:
            return
        self._on_message(values | lists)
