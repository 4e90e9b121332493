"""One run of a course, with all the answers that a server would have given about it."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.labs.attributes.recipe import Recipe
from museviz.labs.guide.telling import Runs, Told, computed, tell
from museviz.labs.shared.jobs import Unwatched
from museviz.labs.shared.lessons import Step
from museviz.labs.site.attribute_recording import record_training
from museviz.labs.site.files import Files
from museviz.labs.site.stream_recording import record_runs
from museviz.labs.stream.lineup import Lineup
from museviz.labs.stream.models import OwnModel

# The tabs that need no server.
TABS = {
    "stream": ("tracks", "mistakes", "lives", "features"),
    "attributes": ("tracks", "columns", "order", "steps"),
}
Place = Mapping[str, Any]


@dataclass
class Order:
    """A run to record, by its link's `fields`."""

    number: int
    lab: str
    fields: dict[str, str]
    data: Dataset | None
    model: Any
    with_rows: bool  # whether its files may hold single rows
    places: list[Place] = field(default_factory=list)  # where lessons look in it
    # The steps of other runs that follow a control to this one, each with the place that its link gives.
    followers: dict[str, tuple[Step, Place]] = field(default_factory=dict)


@dataclass(frozen=True)
class Recorded:
    number: int
    name: str  # of the file that a page opens first
    files: Files


def record(order: Order) -> Recorded:
    recipe: Any
    if order.lab == "stream":
        recipe = Lineup.from_query(order.fields, None if order.model is None else OwnModel.of(order.model))[0]
    else:
        recipe = Recipe.from_query(order.fields)[0]
    result, files = computed(recipe, order.data, Unwatched()), Files()
    told: dict[str, Told] = {}
    for name, (step, place) in order.followers.items():
        # If a step does not fit this run, the page says that it is about another.
        with contextlib.suppress(InputError):
            told[name] = tell(step, place, result)
    if isinstance(result, Runs):
        places = [*order.places, *(one.place for one in told.values())]
        recording = record_runs(recipe, result, places, order.with_rows, files)
    else:
        recording = record_training(result.picture, order.with_rows)
    return Recorded(order.number, files.add(recording | {"told": told}), files)
