"""Small charts in lines and columns, which share their axis titles and one legend."""

from __future__ import annotations

from typing import Any

from matplotlib.figure import Figure

from museviz.plots.paper.charts import draw_chart
from museviz.plots.paper.fonts import text_width

Place = tuple[Any, int, int]  # a Bokeh chart, its line and its column

_PAGE_WIDTH = 7.0  # inches
_KEY_ROOM = 34  # points that an entry of the legend takes beside its text


def natural_size(places: list[Place]) -> tuple[float, float]:
    """As wide as a page, and as tall as the charts are on a screen."""
    heights = {line: plot.frame_height for plot, line, _ in places}
    return _PAGE_WIDTH, sum(height / 96 + 0.45 for height in heights.values()) + 0.6


def draw_grid(places: list[Place], sheet: Figure) -> None:
    cells = sheet.add_gridspec(1 + max(place[1] for place in places), 1 + max(place[2] for place in places))
    keys: dict[str, Any] = {}
    across, up = "", ""
    for plot, line, column in places:
        axes = sheet.add_subplot(cells[line, column])
        draw_chart(plot, axes)
        across, up = across or axes.get_xlabel(), up or axes.get_ylabel()
        axes.set(xlabel="", ylabel="")
        if legend := axes.get_legend():
            keys |= dict(zip((text.get_text() for text in legend.texts), legend.legend_handles, strict=True))
            legend.remove()
    sheet.supxlabel(across, fontsize=8)
    if up:
        sheet.supylabel(up, fontsize=8)
    if keys:
        widest = max(text_width(name, 8) for name in keys) + _KEY_ROOM
        columns = max(1, int(72 * sheet.get_figwidth() // widest))
        sheet.legend(
            list(keys.values()), list(keys), loc="outside upper center", ncols=columns, columnspacing=1
        )
