"""Figures of a sweep. Each gives one panel for each data set in the table."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import holoviews as hv
import pandas as pd
from bokeh.models import NumeralTickFormatter
from bokeh.palettes import interp_palette

from museviz._errors import InputError
from museviz.datasets.wording import counted
from museviz.experiments.statistics import lower_is_better, spread
from museviz.plots import sweep_charts
from museviz.plots.charts.named_chart import shortened
from museviz.plots.notebook import without_output
from museviz.plots.series import Look, axis_label, looks, ramp_of, shown_scale
from museviz.runs.measuring.retention import Retention

with without_output():
    hv.extension("bokeh", logo=False)

_FRAME = {"frame_width": 480, "frame_height": 300}
# More panels than this are small, and stand in a grid that fits a page.
_MOST_LARGE_PANELS = 2
_LONGEST_NAME = 26
# For each element: how many of its columns are keys, the further columns that it carries, and its options.
_ELEMENTS: dict[str, tuple[int, list[str], dict[str, Any]]] = {
    "Area": (1, [], {"line_width": 0, "show_legend": False}),
    "Curve": (1, [], {"tools": ["hover"]}),
    "Scatter": (1, [], {"tools": ["hover"]}),
    "Points": (2, ["colour", "low", "high"], {"tools": ["hover"]}),
    "Segments": (4, ["colour"], {}),
}


class _Panel(NamedTuple):
    """One data set's part of a figure."""

    rows: pd.DataFrame  # the `mean`, `low` and `high` of the value
    looks: dict[Any, Look]  # of the whole figure's series, so that each has one colour
    small: bool
    leftmost: bool
    has_legend: bool


def heat_map(
    table: pd.DataFrame, x: str = "eta", y: str = "epsilon", value: str = "accuracy"
) -> hv.Dimensioned:
    """The mean of `value` for each pair of two settings. The best cell is yellow, whether high or low.

    Parameters
    ----------
    table : DataFrame
        What `museviz.sweep` returns.
    x, y : str
        The columns of the two settings.
    value : str, default "accuracy"
        The column to show.

    Examples
    --------
    >>> import museviz as mv
    >>> table = mv.sweep(mv.datasets.load("lines", rows=500), eta=[0.1, 1], epsilon=[0.01, 0.1], jobs=1)
    >>> figure = mv.plots.heat_map(table)
    """

    def draw(panel: _Panel) -> hv.Dimensioned:
        cells = panel.rows.sort_values([x, y]).astype({x: str, y: str})
        ends = cells["mean"].min(), cells["mean"].max()
        return _cells(cells, [(x, axis_label(x)), (y, axis_label(y))], value, ends, key=not panel.small)

    return _panels(table, [x, y], value, draw, columns=3, small_size=(190, 130))


def retention(kept: Retention) -> hv.Dimensioned:
    """How well the model did on each concept (across) as it stood at the end of each concept (down).

    Below the diagonal are the concepts that it had left behind, so dark cells there show forgetting.

    Parameters
    ----------
    kept : Retention
        What `Run.retention` returns.

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-500_line200-500"))
    >>> figure = mv.plots.retention(run.retention())
    """
    if not isinstance(kept, Retention):
        raise InputError(f"Give what run.retention() returns, not {type(kept).__name__}.")
    cells = (100 * kept.matrix).melt(value_name="mean", ignore_index=False).reset_index()
    first = f", after {counted(kept.labels, 'label')}" * bool(kept.labels)
    title = f"Forgetting: {100 * kept.forgetting:z.1f} points{first}".replace("-", "−")
    return retention_map(cells).opts(title=title, frame_width=360, frame_height=300)


def retention_map(cells: pd.DataFrame, key: bool = True) -> hv.Overlay:
    """From the columns `after`, `on` and `mean`, in %. The first concept is at the top left."""
    cells = cells.sort_values(["on", "after"], ascending=[True, False]).astype({"on": str, "after": str})
    axes = [("on", "Tested on concept"), ("after", "At the end of concept")]
    return _cells(cells, axes, "accuracy", (0, 100), key)


def bands(table: pd.DataFrame, value: str = "accuracy", by: str = "model") -> hv.Dimensioned:
    """The mean of `value` along the stream, in a band from the lowest seed to the highest.

    Parameters
    ----------
    table : DataFrame
        What `museviz.sweep` returns with `windows=True`.
    value : str, default "accuracy"
        The column to show.
    by : str, default "model"
        The column that has a band for each of its values.

    Examples
    --------
    >>> import museviz as mv
    >>> windows = mv.sweep(mv.datasets.load("lines", rows=500), seeds=2, windows=True, jobs=1)
    >>> figure = mv.plots.bands(windows, "units")
    """

    def draw(panel: _Panel) -> hv.Dimensioned:
        figure = _overlay(sweep_charts.bands(panel.rows, value, by, panel.looks), panel)
        return figure.opts(xformatter=whole_numbers(), **({"xticks": 3} if panel.small else {}))

    return _panels(table, [by, "row"], value, draw, columns=3, small_size=(180, 110))


def side_by_side(table: pd.DataFrame, value: str = "accuracy", by: str = "model") -> hv.Dimensioned:
    """For each model, a dot at the mean of `value` on a line from the lowest seed to the highest.

    Parameters
    ----------
    table : DataFrame
        What `museviz.sweep` returns.
    value : str, default "accuracy"
        The column to show.
    by : str, default "model"
        The column that has a dot for each of its values.

    Examples
    --------
    >>> import museviz as mv
    >>> table = mv.sweep(mv.datasets.load("lines", rows=500), ["paper", "majority"], seeds=2, jobs=1)
    >>> figure = mv.plots.side_by_side(table)
    """

    def draw(panel: _Panel) -> hv.Dimensioned:
        # Only the first panel of a line has the names, so every panel needs a place for every model.
        rows = panel.rows.set_index(by).reindex(list(panel.looks)).reset_index()
        figure = _overlay(sweep_charts.side_by_side(rows, value, by, panel.looks, size=_dot(panel)), panel)
        if not panel.small:
            return figure.opts(frame_height=max(_FRAME["frame_height"], 16 * len(rows)))
        names = "left" if panel.leftmost else None
        return figure.opts(yaxis=names, ylabel="", xticks=3, frame_height=15 * len(rows), padding=(0.1, 0))

    return _panels(table, [by], value, draw, columns=4, small_size=(125, 120))


def speed(table: pd.DataFrame, by: str = "model") -> hv.Dimensioned:
    """Accuracy against rows a second. The best models are at the top right.

    Parameters
    ----------
    table : DataFrame
        What `museviz.sweep` returns. With `jobs=1` the runs do not slow each other.
    by : str, default "model"
        The column that has a mark for each of its values.

    Examples
    --------
    >>> import museviz as mv
    >>> figure = mv.plots.speed(mv.sweep(mv.datasets.load("lines", rows=500), ["paper", "tuned"], jobs=1))
    """
    rates = _summaries(table, [by], "rows_per_second").set_index(["data", by])["mean"].rename("rate")
    low, high = math.floor(math.log10(rates.min() / 1.3)), math.ceil(math.log10(rates.max() * 1.3))

    def draw(panel: _Panel) -> hv.Dimensioned:
        chart = sweep_charts.speed(panel.rows.join(rates, on=["data", by]), by, panel.looks, _dot(panel))
        powers = range(low, high + 1, -(-(high - low) // (3 if panel.small else 8)))
        ticks = [(10**power, _short(power)) for power in powers]
        return _overlay(chart, panel).opts(padding=0.1, xlim=(10.0**low, 10.0**high), xticks=ticks)

    return _panels(table, [by], "accuracy", draw, columns=4, small_size=(120, 110))


def whole_numbers() -> NumeralTickFormatter:
    return NumeralTickFormatter(format="0,0")


def _short(power: int) -> str:
    """A power of ten, as in 100 or 10k."""
    thousands = min(max(power // 3, 0), 3)
    return f"{10.0 ** (power - 3 * thousands):g}{('', 'k', 'M', 'G')[thousands]}"


def _dot(panel: _Panel) -> int:
    return 7 if panel.small else 11


def _cells(
    cells: pd.DataFrame, axes: list[tuple[str, str]], value: str, ends: tuple[float, float], key: bool = True
) -> hv.Overlay:
    """A heat map of the column `mean`, with its numbers while they fit, and with a `key` to its colours."""
    low, high = ends if ends[0] < ends[1] else (ends[0] - 0.5, ends[0] + 0.5)
    is_bright = (cells["mean"] > (low + high) / 2) != lower_is_better(value)
    cells = cells.assign(
        text=cells["mean"].map("{:.1f}".format if shown_scale(value) == 100 else "{:.4g}".format),
        ink=is_bright.map({True: "black", False: "white"}),
    )
    fits = cells[axes[0][0]].nunique() <= (12 if key else 6)
    colours = hv.HeatMap(cells, axes, [("mean", axis_label(value))]).opts(
        cmap=list(interp_palette(ramp_of(value), 256)),
        clim=(low, high),
        colorbar=key or not fits,
        clabel=axis_label(value),
        tools=["hover"],
    )
    numbers = hv.Labels(cells, axes, ["text", "ink"]).opts(text_color="ink", text_font_size="9pt")
    return colours * numbers if fits else hv.Overlay([colours])


def _overlay(chart: sweep_charts.Chart, panel: _Panel) -> hv.Overlay:
    elements = []
    for mark in chart.marks:
        keys, more, options = _ELEMENTS[mark.element]
        x, y, *rest = mark.columns
        dimensions = [(x, chart.x_label), (y, chart.y_label), *rest, *more]
        element = getattr(hv, mark.element)(
            mark.table, dimensions[:keys], dimensions[keys:], label=mark.label
        )
        elements.append(element.opts(**mark.style, **options))
    figure = hv.Overlay(elements).opts(
        logx=chart.log_x, legend_position="right", show_legend=panel.has_legend
    )
    return figure if panel.leftmost else figure.opts(ylabel="")


def _summaries(table: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    if len({"data", *by}) <= len(by):
        raise InputError("Each data set gets a panel of its own. Choose different columns, other than data.")
    summaries = spread(table, ["data", *by], value)
    if summaries.empty:
        raise InputError(f"No run in the table has a value for {value}, so there is nothing to draw.")
    summaries[["mean", "low", "high"]] *= shown_scale(value)
    return summaries


def _panels(
    table: pd.DataFrame,
    by: Sequence[str],
    value: str,
    draw: Callable[[_Panel], hv.Dimensioned],
    columns: int,
    small_size: tuple[int, int],
) -> hv.Dimensioned:
    summaries = _summaries(table, by, value)
    groups = list(summaries.groupby("data", sort=False))
    series = _with_short_titles(looks(summaries[by[0]]))
    small = len(groups) > _MOST_LARGE_PANELS
    columns = min(columns, len(groups)) if small else 1
    frame = dict(zip(_FRAME, small_size, strict=True)) if small else _FRAME
    # One legend serves a grid. It stands by the last of the panels that have the most series.
    fullest = max(reversed(range(len(groups))), key=lambda at: groups[at][1][by[0]].nunique())
    panels = []
    for at, (name, rows) in enumerate(groups):
        figure = draw(_Panel(rows, series, small, at % columns == 0, at == fullest or not small))
        # HoloViews reads braces in a title as fields to fill.
        title = shortened(str(name), 19 if small else 70).replace("{", "{{").replace("}", "}}")
        panels.append(figure.opts(**{**frame, "title": title, "show_grid": True, **figure.opts.get().kwargs}))
    return panels[0] if len(panels) == 1 else hv.Layout(panels).cols(columns).opts(shared_axes=False)


def _with_short_titles(series: dict[Any, Look]) -> dict[Any, Look]:
    """Long names are cut, unless two would then be the same."""
    short = {name: look._replace(title=shortened(look.title, _LONGEST_NAME)) for name, look in series.items()}
    return short if len({look.title for look in short.values()}) == len(series) else series
