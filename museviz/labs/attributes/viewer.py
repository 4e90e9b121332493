"""Showing a result: its scene, its charts, and the answers to what the player asks."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.ial import IALResult
from museviz.ial.published import RUNS, TABLES, PublishedTable
from museviz.labs.attributes import scene
from museviz.labs.attributes.charts import Charts
from museviz.labs.attributes.player import TABS, AttributePlayer
from museviz.labs.attributes.recipe import CATALOGUE, PLANS, Recipe
from museviz.labs.shared.address import read_query
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.shared.own_data import cache_key
from museviz.plots.attributes.details import draw_order_image
from museviz.plots.attributes.steps import network_of
from museviz.plots.attributes.tracks import draw_ad, draw_epochs, draw_errors
from museviz.plots.charts.named_chart import Figure

PLACE = {
    "step": Setting("step", 0, "Step", "The cursor, counted from 1.", bounds=(1, 10**6)),
    "final": Setting("final", False, "Final pass", "Show the pass that learns the groups."),
    "tab": Setting("tab", TABS[0], "Tab", "The open tab.", choices=TABS),
    "seeds": Setting("seeds", 5, "Seeds", "How many seeds each approach is run with.", bounds=(2, RUNS)),
}
# What the player may send. A glimpse is a step passed while playing; `compare` starts the approaches again.
_MESSAGE = {
    **PLACE,
    **PLANS,
    "glimpse": dataclasses.replace(PLACE["step"], name="glimpse"),
    **{name: Setting(name, False, name, name) for name in ("reset", "compare")},
}
_FIGURE_BYTES_A_FEATURE = 2000


@dataclass(frozen=True)
class Picture:
    """A result made ready to show. `before` is the same recipe's without the visitor's own plan."""

    recipe: Recipe
    result: IALResult
    before: IALResult | None
    scene: str

    @staticmethod
    def prepare(recipe: Recipe, result: IALResult, before: IALResult | None, job: Job) -> Picture:
        def compute() -> str:
            title = CATALOGUE["title"].get(recipe.data, result.name)
            return to_json(scene.scene(result, before, title, TABLES.get(recipe.data)))

        return Picture(recipe, result, before, CACHE.get(cache_key(recipe, "scene"), job, compute, len))

    @property
    def published(self) -> PublishedTable | None:
        return TABLES.get(self.recipe.data)

    def figures(self, tab: str, final: bool) -> dict[str, list[Figure]]:
        """The charts of a tab that do not depend on the step, by their place."""
        result = self.result
        if tab == "order":
            image = {"image": [draw_order_image(result, result.image_shape)]} if result.image_shape else {}
            return {"order": [draw_errors(result, True, self.before)], **image}
        errors = draw_errors(result, final, self.before)
        return {"tracks": [errors, dataclasses.replace(errors, drawing=draw_ad(result, final).drawing)]}


class ResultViewer:
    """`place` is where the visitor is looking. `on_message` gets each of the player's messages, checked."""

    def __init__(
        self, query: Mapping[str, str], new_worker: Callable[..., Worker], on_message: Callable[[dict], None]
    ) -> None:
        given, self.complaints = read_query(PLACE.values(), query)
        self.place = {name: setting.default for name, setting in PLACE.items()} | given
        self.picture: Picture | None = None
        self.player = AttributePlayer(self._answer, dict(self.place))
        self.charts = Charts(self.player)
        self._on_message = on_message
        self._tab_worker, self._step_worker = new_worker(quiet=True), new_worker(quiet=True)

    def fields(self) -> dict[str, Any]:
        """What a link must say of the place."""
        return {name: value for name, value in self.place.items() if value != PLACE[name].default}

    def index(self, result: IALResult, step: int | None = None) -> int:
        """The cursor, or `step`, counted from 0 and kept within the pass on show."""
        count = len(network_of(result, self.place["final"]).parts)
        return min(max(step or self.place["step"], 1), count) - 1

    def show(self, picture: Picture) -> None:
        if self.picture and self.picture.result.name != picture.result.name:
            self.place["step"] = PLACE["step"].default  # Other data plays from the start.
        self.picture = picture
        self._step_worker.cancel()
        self.player.param.update(scene=picture.scene, candidates=[])
        self._draw_tab(picture)

    def _answer(self, message: Any) -> None:
        """The page may send anything, so every field is checked."""
        if not isinstance(message, dict) or not message.keys() <= _MESSAGE.keys():
            return
        try:
            values = {name: _MESSAGE[name].check(value) for name, value in message.items()}
        except InputError:
            return
        moved = {name for name in values.keys() & PLACE.keys() if values[name] != self.place[name]}
        self.place |= {name: values[name] for name in moved}
        if self.picture is not None:
            if moved & {"tab", "final"}:
                self._draw_tab(self.picture)
            if values.keys() & {"step", "glimpse"}:
                self._draw_step(self.picture.result, values.get("glimpse"))
        self._on_message(values)

    def _draw_tab(self, picture: Picture) -> None:
        tab, final = self.place["tab"], self.place["final"]
        if tab not in ("tracks", "order"):
            self._tab_worker.cancel()
            return
        size = _FIGURE_BYTES_A_FEATURE * len(picture.result.feature_names)

        def work(job: Job) -> dict[str, list[Figure]]:
            key = cache_key(picture.recipe, tab, final)
            return CACHE.get(key, job, lambda: picture.figures(tab, final), lambda _: size)

        def done(figures: dict[str, list[Figure]]) -> None:
            for place, shown in figures.items():
                self.charts.show(place, shown)

        self._tab_worker.submit(work, done)

    def _draw_step(self, result: IALResult, step: int | None) -> None:
        index, network = self.index(result, step), network_of(result, self.place["final"])
        part, drawn = network.parts[index], self.place["tab"] == "tracks"
        wanted = len(result.feature_names) > scene.MOST_FEATURES_AHEAD and part is not network.top

        def work(_: Job) -> tuple[Figure | None, list]:
            candidates = [part.imports.start, scene.candidates(result, part.imports.start)] if wanted else []
            return draw_epochs(part, index + 1) if drawn else None, candidates

        def done(made: tuple[Figure | None, list]) -> None:
            epochs, self.player.candidates = made
            if epochs:
                self.charts.show("epochs", [epochs])

        self._step_worker.submit(work, done)
