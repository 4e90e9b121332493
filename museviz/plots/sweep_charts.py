"""What the charts of a sweep show. `comparison.py` and the Compare lab both draw these definitions.

They are plain data, because the lab redraws as each run ends and HoloViews is too slow to render that often.
Each function takes a table with the `mean`, `low` and `high` of a value.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from museviz.drawings.palette import MUTED
from museviz.experiments.models import PRESETS, WHOLE
from museviz.plots.series import Look, axis_label

_LEADING_MODELS = (*PRESETS, WHOLE)
_MARKERS = ("circle", "square", "triangle", "diamond", "inverted_triangle")


class Mark(NamedTuple):
    """A HoloViews element by name, and the columns of `table` that place it, in that element's order.

    `style` holds the element's style options. A value that names a column is read from the table.
    """

    element: str
    table: pd.DataFrame
    columns: list[str]
    style: dict[str, Any]
    label: str = ""


class Chart(NamedTuple):
    x_label: str
    y_label: str
    marks: list[Mark]
    log_x: bool = False


def bands(
    points: pd.DataFrame, value: str, by: str, looks: Mapping[Any, Look], drifts: Sequence[int] = ()
) -> Chart:
    """The mean along the stream, in a band from lowest to highest."""
    areas, lines = [], []
    for name, own in points.groupby(by, sort=False):
        title, colour, dash = looks[name]
        fill = {"color": colour, "alpha": 0.11 if len(looks) > 2 else 0.2}
        areas.append(Mark("Area", own, ["row", "low", "high"], fill, title))
        width = 2.4 if name in _LEADING_MODELS or len(looks) == 1 else 1.4
        stroke = {"color": colour, "line_dash": dash, "line_width": width}
        lines.append(Mark("Curve", own, ["row", "mean"], stroke, title))
    x_label = "Row (dashed: true drifts)" if drifts else "Row"
    return Chart(x_label, axis_label(value), [*areas, *lines, *_rules(drifts)])


def side_by_side(
    rows: pd.DataFrame,
    value: str,
    by: str,
    looks: Mapping[Any, Look],
    reference: Sequence[float] = (),
    size: int = 11,
) -> Chart:
    """A dot at each mean, on a line from the lowest to the highest. The first row is at the top."""
    rows = _with_looks(rows, by, looks)[::-1]
    stroke = {"color": "colour", "line_width": 3, "alpha": 0.6}
    marks = [
        Mark("Points", rows, ["mean", "title"], {"color": "colour", "size": size}),
        Mark("Segments", rows.assign(end=rows["title"]), ["low", "title", "high", "end"], stroke),
    ]
    return Chart(axis_label(value), axis_label(by), [*marks, *_rules(reference)])


def speed(rows: pd.DataFrame, by: str, looks: Mapping[Any, Look], size: int = 11) -> Chart:
    """Mean accuracy against the `rate` column. Marks differ in shape too, since they may overlap."""
    marks, markers = [], dict(zip(looks, itertools.cycle(_MARKERS), strict=False))
    for name, own in rows.groupby(by, sort=False):
        title, colour, _ = looks[name]
        style = {"color": colour, "size": size, "marker": markers[name], "alpha": 0.85}
        marks.append(Mark("Scatter", own[["rate", "mean"]], ["rate", "mean"], style, title))
    return Chart(axis_label("rows_per_second"), axis_label("accuracy"), marks, log_x=True)


def _rules(places: Sequence[float]) -> list[Mark]:
    style = {"color": MUTED, "line_dash": "dashed", "alpha": 0.6}
    return [Mark("VLines", pd.DataFrame({"at": places}), ["at"], style)] if places else []


def _with_looks(rows: pd.DataFrame, by: str, looks: Mapping[Any, Look]) -> pd.DataFrame:
    return rows.join(pd.DataFrame([looks[name] for name in rows[by]], rows.index, list(Look._fields)))
