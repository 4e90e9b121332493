"""The papers' figures, drawn from a reproduction's tables."""

from __future__ import annotations

from collections.abc import Mapping

import holoviews as hv
import pandas as pd

from museviz.drawings.palette import ACCENT, BAD, MUTED, layer_colour
from museviz.plots.attributes.tracks import error_curves
from museviz.plots.charts.named_chart import Figure
from museviz.plots.comparison import whole_numbers
from museviz.plots.series import looks

_MOST_NAMED_FEATURES = 12


def _quoted_line(growth: pd.DataFrame, count: float) -> hv.Curve:
    """The paper's final count, along the whole stream."""
    line = hv.Curve([(0, count), (growth["row"].max(), count)], "row", "count", label="quoted")
    return line.opts(color=MUTED, line_dash="dotted")


def layers_over_time(growth: pd.DataFrame, quoted: float | None) -> hv.Overlay:
    """MUSE-RNN's Fig. 4, for one stream."""
    counts = growth.groupby(["model", "row"], sort=False)["layer"].max()
    curves = [
        hv.Curve(
            counts[model].sort_index().reset_index(), ("row", "Row"), ("layer", "Layers"), label=model
        ).opts(
            color=look.colour, line_dash="solid" if model == "paper" else "dashed", interpolation="steps-post"
        )
        for model, look in looks(growth["model"]).items()
    ]
    most = int(max(counts.max(), quoted or 0))
    curves += [_quoted_line(growth, quoted)] if quoted else []
    return hv.Overlay(curves).opts(
        xformatter=whole_numbers(),
        xticks=4,
        ylim=(0, 1.3 * most + 1),
        yticks=list(range(0, most + 1, -(-most // 5))),
        legend_position="top_left",
        legend_cols=3,
    )


def units_over_time(growth: pd.DataFrame, quoted: float | None) -> hv.Overlay:
    """MUSE-RNN's Fig. 5, for one stream and preset: a line for each layer."""
    lines = [
        {"row": own["row"].to_numpy(), "units": own["units"].to_numpy(), "colour": layer_colour(layer)}
        for layer, own in growth.groupby("layer")
    ]
    own = hv.Contours(lines, [("row", "Row"), ("units", "Units in each layer")], "colour")
    parts = [own.opts(color="colour", line_width=1.5, show_legend=False)]
    return hv.Overlay(parts + ([_quoted_line(growth, quoted)] if quoted else [])).opts(
        xformatter=whole_numbers(),
        xticks=4,
        ylim=(0, 1.3 * max(growth["units"].max(), quoted or 0)),
        legend_position="top_left",
    )


def parameters_against_deep_rnn(shapes: pd.DataFrame, titles: Mapping[str, str]) -> hv.Overlay:
    """MUSE-RNN's Fig. 6, for one preset."""
    means = shapes.groupby("data", sort=False)[["parameters", "deep_rnn_parameters"]].mean()
    means = means.rename(index=titles).reset_index()[::-1]
    gaps = hv.Segments(means.assign(end=means["data"]), ["parameters", "data", "deep_rnn_parameters", "end"])
    series = (
        ("parameters", "MUSE-RNN", ACCENT, "circle"),
        ("deep_rnn_parameters", "Deep RNN", BAD, "square"),
    )
    dots = [
        hv.Points(means, [column, "data"], label=label).opts(color=colour, marker=marker, size=9)
        for column, label, colour, marker in series
    ]
    return hv.Overlay([*dots, gaps.opts(color=MUTED)]).opts(
        logx=True,
        xlim=(means["parameters"].min() / 2, means[["parameters", "deep_rnn_parameters"]].max(axis=None) * 2),
        xlabel="Parameters",
        ylabel="Stream",
        legend_position="top",
        legend_cols=2,
    )


def first_pass(steps: pd.DataFrame) -> Figure:
    """IAL's Figs. 3–8 for one data set, as the attribute lab draws them."""
    errors = {rows: steps[f"{rows}_error"].tolist() for rows in ("training", "test")}
    drawing = error_curves(steps["step"].tolist(), errors, steps.groupby("group").size().tolist())
    if len(steps) > _MOST_NAMED_FEATURES:
        return Figure(drawing, "features imported", len(steps))
    return Figure(drawing, "feature, in the order of import", len(steps), list(map(str, steps["feature"])))
