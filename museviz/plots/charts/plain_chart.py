"""Charts with two free axes, which read on light and dark."""

from __future__ import annotations

from typing import Any

import pandas as pd
from bokeh import models, plotting

from museviz._errors import InputError
from museviz.drawings.palette import MUTED, class_colour
from museviz.plots.saving import Pane

_DASHES = ("solid", "dashed", "dotted")


def curves(table: pd.DataFrame | pd.Series, title: str = "") -> Pane:
    """A line for each column of a table of numbers, against its index.

    Parameters
    ----------
    table : DataFrame or Series
        Its values and its index must be numbers.
    title : str
        A line above the figure.

    Examples
    --------
    >>> import museviz as mv
    >>> import pandas as pd
    >>> figure = mv.plots.curves(pd.DataFrame({"training": [9, 4, 2], "test": [9, 5, 4]}), "Error")
    """
    try:
        table = pd.DataFrame(table).astype(float)
        across = table.index.to_numpy(float)
    except (TypeError, ValueError):
        raise InputError("curves takes a DataFrame or a Series whose values and index are numbers.") from None
    plot = plain_plot(title, height=270, sizing_mode="stretch_width", max_width=760)
    plot.x_range.range_padding = 0.02
    plot.xaxis.axis_label = models.PlainText(str(table.index.name or ""))
    entries = []
    for index, (name, values) in enumerate(table.items()):
        look = {"color": class_colour(index), "line_dash": _DASHES[index % len(_DASHES)], "line_width": 2}
        entries.append((str(name), [plot.line(across, values.to_numpy(), **look)]))
    add_legend(plot, entries)
    return Pane(plot)


def plain_plot(title: str, **options: Any) -> Any:
    clear = dict.fromkeys(("background_fill_color", "border_fill_color", "outline_line_color"))
    plot: Any = plotting.figure(tools="", toolbar_location=None, **clear, **options)
    plot.title = models.Title(text=models.PlainText(title), text_color=MUTED, text_font_size="12px")
    for grid, axis in zip(plot.grid, plot.axis, strict=True):
        grid.update(grid_line_color=MUTED, grid_line_alpha=0.18)
        axis.update(axis_line_color=None, major_tick_line_color=None, minor_tick_line_color=None)
        axis.update(
            major_label_text_color=MUTED, axis_label_text_color=MUTED, axis_label_text_font_style="normal"
        )
    return plot


def add_legend(plot: Any, entries: list[tuple[str, list[Any]]]) -> None:
    items = [models.LegendItem(label={"value": name}, renderers=glyphs) for name, glyphs in entries]
    look: dict[str, Any] = {"background_fill_color": None, "border_line_color": None, "location": "top_left"}
    plot.add_layout(
        models.Legend(items=items, label_text_color=MUTED, label_text_font_size="12px", **look), "right"
    )
