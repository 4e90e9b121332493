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
from museviz.plots.attributes import figures
from museviz.plots.attributes.steps import network_of
from museviz.plots.attributes.tracks import draw_epochs
from museviz.plots.charts.named_chart import Figure

PLACE = {
    "step": Setting("step", 0, "Step", "The cursor, counted from 1.", bounds=(1, 10**6)),
    "final": Setting("final", False, "Final pass", "Show the pass that learns the groups."),
    "tab": Setting("tab", TABS[0], "Tab", "The open tab.", choices=TABS),
    "seeds": Setting("seeds", 5, "Seeds", "How many seeds each approach is run with.", bounds=(2, RUNS)),
}
# What the player may send, beside lists of columns. A glimpse is a step passed while playing, `jumps` is
# the last that the player has followed, and `again` restarts a tab's work.
_MESSAGE = {
    **PLACE,
    **PLANS,
    "glimpse": replace(PLACE["step"], name="glimpse"),
    "svg": Setting("svg", "charts", "", "", choices=("charts", "network", "candidates", "classes")),
    "jumps": Setting("jumps", 0, "", ""),
    **{name: Setting(name, False, "", "") for name in ("reset", "again")},
}
_CHARTS_BY_TAB = {
    "tracks": ("tracks", "epochs"),
    "order": ("order",),
    "approaches": ("approaches",),
    "columns": ("ranking",),
}
_LISTS = ("columns", "without", "download")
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

    def figure(self, picture: PreparedResult, name: str, step: int) -> Any:
        """The library's form of what a card or the open tab shows."""
        result, final = picture.result, self.place["final"]
        if name == "charts":
            return self.charts.on_show(_CHARTS_BY_TAB.get(self.place["tab"], ()))
        if name == "network":
            return figures.subnetworks(result, final=final)
        place = network_of(result, final).parts[self.index(picture, step)].imports.start
        return (figures.candidates if name == "candidates" else figures.spreads)(
            result, min(place, len(result.feature_names) - 1)
        )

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
