"""What the attribute lab's stage may ask about a training, answered in advance."""

from __future__ import annotations

from typing import Any

import numpy as np
import orjson
from bokeh.embed import json_item

from museviz.labs.attributes import columns_tab
from museviz.labs.attributes.charts import column_of
from museviz.labs.attributes.picture import PreparedResult
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import Unwatched
from museviz.plots.attributes.steps import network_of
from museviz.plots.attributes.tracks import draw_epochs

MOST_STEPS_WITH_EPOCHS = 100
# The centre and the spread of a class with fewer values than this come near to giving the values themselves.
FEWEST_VALUES = 5
Json = dict[str, Any]


def record_training(picture: PreparedResult, with_rows: bool) -> Json:
    job, scene = Unwatched(), picture.scene if with_rows else _without_rare_classes(picture)
    recording: Json = {"scene": scene, "passes": []}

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


def _without_rare_classes(picture: PreparedResult) -> str:
    """The scene holds no rows, but the centre of a class of one row is that row."""
    result, scene = picture.result, orjson.loads(picture.scene)
    assert picture.data is not None
    rows = picture.data[result.rows.training]
    for contender in (one for contest in scene["contests"] for one in contest):
        column = rows.feature_names.index(result.feature_names[contender["feature"]])
        counts = np.bincount(rows.codes[~np.isnan(rows.X[:, column])], minlength=len(result.classes))
        pairs = zip(contender["classes"], result.learned, strict=False)
        contender["classes"] = [
            pair if counts[code] >= FEWEST_VALUES else [None, None] for pair, code in pairs
        ]
    return to_json(scene)
