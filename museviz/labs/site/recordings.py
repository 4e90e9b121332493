"""One run of a course, with all the answers that a server would have given about it."""

from __future__ import annotations

import gzip
import re
from dataclasses import dataclass, field
from typing import Any

import orjson
from bokeh.embed import json_item

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.labs.attributes import columns_tab
from museviz.labs.attributes import recipe as attributes
from museviz.labs.attributes.charts import column_of
from museviz.labs.attributes.picture import picture_for
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import Unwatched
from museviz.labs.shared.own_data import Own
from museviz.labs.stream import scene
from museviz.labs.stream.charts import CHART_TABS, OtherRuns, charts
from museviz.labs.stream.film import Json
from museviz.labs.stream.lineup import Lineup
from museviz.labs.stream.mistakes import mistakes_in
from museviz.labs.stream.models import OwnModel
from museviz.labs.stream.place import Place, cursor_of, view_of
from museviz.labs.stream.work import FAILURES, Runner
from museviz.plots.attributes.steps import network_of
from museviz.plots.attributes.tracks import draw_epochs
from museviz.runs.explaining.planes import planes_of
from museviz.runs.run import Run

MOST_STOPS = 3  # of a step's stops at events, how many get their exact values and their what-ifs
MOST_STEPS_WITH_EPOCHS = 100
_FORKED = "before the fork"


@dataclass
class Order:
    """A run by its link's `fields`, and the `places` in it that lessons show."""

    name: str
    lab: str
    fields: dict[str, str]
    data: Dataset | None
    model: Any
    places: list[Place] = field(default_factory=list)


def record(order: Order) -> dict[str, bytes]:
    """The files of a run, by name."""
    parts = _stream(order) if order.lab == "stream" else {"": _attributes(order)}
    return {f"{order.name}{ending}.bin": packed(to_json(part)) for ending, part in parts.items()}


def packed(text: str) -> bytes:
    """A plain file server compresses nothing, so the page unpacks these itself."""
    return gzip.compress(text.encode(), 6, mtime=0)


def run_of(order: Order) -> tuple[Run, Run | None]:
    """The run, and the one before its last fork."""
    lineup, _ = Lineup.from_query(order.fields, None if order.model is None else OwnModel.of(order.model))
    runner = Runner(Own(order.data), Unwatched(), {})
    _, run, behind = runner.lineup(lineup, lambda _: None)
    if trouble := FAILURES.get(run) or " ".join(runner.complaints):
        raise InputError(trouble)
    return run, behind


def key_rows(run: Run, place: Place) -> list[int]:
    """Where a step stands, and where it first stops."""
    row, events = cursor_of(place, run), run.events
    stops = events["row"][events["kind"].isin(place.get("halt", "").split(",")) & (events["row"] > row)]
    return [row, *stops.unique()[:MOST_STOPS].tolist()]


def _stream(order: Order) -> dict[str, Json]:
    run, behind = run_of(order)
    staged, other_runs = scene.StagedRun(run, planes_of(run)), OtherRuns(behind, _FORKED)
    whole = (run.rows.start, run.rows.stop)
    views = {view for place in order.places if (view := view_of(place, run))}
    rows = {row for place in order.places for row in key_rows(run, place)} | {*_fork_rows(order)}

    def drawn(ends: tuple[int, int], points: int) -> dict[str, Json]:
        return {
            tab: _with_steady_ids(charts(tab, run, other_runs, *ends, points=points)) for tab in CHART_TABS
        }

    parts: dict[str, Json] = {
        f"-{start}-{stop}": {
            "stretch": scene.stretch(staged, start, stop, lambda: None),
            "charts": drawn((start, stop), 400),
        }
        for start, stop in views
    }
    parts[""] = {
        "scene": scene.scene(staged, scene.KEYFRAMES),
        "behind": scene.behind(behind, _FORKED),
        "charts": drawn(whole, 800),
        "mistakes": mistakes_in(run, *whole),
        "moments": {row: scene.moment(staged, row) for row in rows},
        "views": [f"-{start}-{stop}" for start, stop in views],
    }
    return parts


def _fork_rows(order: Order) -> list[int]:
    return [int(fork.partition("~")[0]) for fork in filter(None, order.fields.get("forks", "").split(","))]


def _with_steady_ids(message: Json) -> Json:
    """Each process numbers its charts differently, and a page reuses a chart only if its ids are the same."""
    blank = to_json(message["blank"])
    found = dict.fromkeys(re.findall(r'"id":"([^"]+)"', blank))
    ids = {old: f"{message['tab']}-{len(message['plots'])}-{at}" for at, old in enumerate(found)}
    return message | {
        "blank": orjson.loads(re.sub(r'(?<=id":")[^"]+', lambda old: ids.get(old[0], old[0]), blank)),
        "plots": [ids[plot] for plot in message["plots"]],
        "changes": [[ids[model], values] for model, values in message["changes"]],
    }


def _attributes(order: Order) -> Json:
    job, recipe = Unwatched(), attributes.Recipe.from_query(order.fields)[0]
    picture, complaints = picture_for(recipe, Own(order.data), None, job, lambda _: None)
    if complaints:
        raise InputError(complaints[0])
    recording: Json = {"scene": picture.scene, "passes": []}

    def item(place: str, figures: list[Any]) -> Json:
        drawn, column = column_of(place, figures)
        return {"item": json_item(column), "plots": [chart.plot.id for chart in drawn]}

    for final in (False, True):
        figures = picture.figures("tracks", final) | picture.figures("order", final)
        parts = network_of(picture.result, final).parts[:MOST_STEPS_WITH_EPOCHS]
        epochs = [item("epochs", [draw_epochs(part, step)]) for step, part in enumerate(parts, 1)]
        recording["passes"].append(
            {place: item(place, one) for place, one in figures.items()} | {"epochs": epochs}
        )
    columns_tab.compare_models(picture, job, lambda content, _: recording.update(models=content))
    columns_tab.rank_columns(
        picture,
        job,
        lambda content, figure: recording.update(ranking=content, curve=item("ranking", [figure])),
    )
    return recording
