"""A track chart whose x axis is not rows: features by name, epochs, or approaches."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from bokeh import models

from museviz.drawings.drawing import Drawing
from museviz.plots.charts.track_chart import AXIS, HEADER, TrackChart, row_range

_MOST_LEVEL_NAMES = 12
_SLANT_HEIGHT = 40
_LEAST_TICK_GAP = 15  # pixels


@dataclass
class Figure:
    """A drawing and its x axis, which runs from 1 to `last`. `names` stand at 1, 2, 3…"""

    drawing: Drawing
    axis: str
    last: int
    names: list[str] = field(default_factory=list)


class NamedChart(TrackChart):
    def __init__(self, rows: models.Range1d, height: int, axis: bool = True) -> None:
        super().__init__(rows, height, axis)
        # Unlike an axis's own overrides, a formatter's text is never read as TeX.
        self._names = models.CustomJSTickFormatter(
            args={"names": []}, code="return names.length ? names[tick - 1] ?? '' : tick.toLocaleString('en')"
        )
        self._steps = models.BasicTicker(min_interval=1)
        for below in self.plot.xaxis:
            below.update(formatter=self._names, ticker=self._steps)

    def show_figure(self, figure: Figure) -> None:
        ticks = list(figure.drawing.ticks.items())
        if len(ticks) * _LEAST_TICK_GAP > self._height - HEADER:
            ticks = [ticks[0], ticks[-1]]
        self.show(replace(figure.drawing, ticks=dict(ticks)))
        slanted = len(figure.names) > _MOST_LEVEL_NAMES
        longest = 13 if slanted else 160 // max(len(figure.names), 5)
        for below in self.plot.xaxis:
            self._names.args = {"names": [shortened(name, longest) for name in figure.names]}
            self._steps.desired_num_ticks = 34 if figure.names else 8
            below.update(axis_label=figure.axis, major_label_orientation=0.7 if slanted else 0)
            self.plot.height = self._height + 4 + AXIS + _SLANT_HEIGHT * slanted


def plot_of(figure: Figure, height: int) -> models.Plot:
    """A figure that is shown once, on an x axis of its own."""
    chart = NamedChart(row_range(1, figure.last + 1), height)
    chart.show_figure(figure)
    return chart.plot


def shortened(name: str, length: int) -> str:
    """Cut in the middle, since names that start alike often end in their number."""
    name = " ".join(name.split())
    kept = (length - 1) // 2
    return name if len(name) <= length else f"{name[: length - 1 - kept]}…{name[-kept:]}"


def scaled_drawing(title: str, values: object, unit: str = "", from_zero: bool = True) -> Drawing:
    """An empty drawing whose y axis holds the finite `values`, with round ticks."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    low = 0.0 if from_zero or not finite.size else finite.min()
    span = finite.max(initial=low) - low
    span = span if span > 1e-9 * abs(low) else abs(low) or 1.0
    power = 10 ** np.floor(np.log10(span / 4))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= span / 4)
    ticks = step * np.arange(np.floor(low / step), np.ceil((low + span) / step) + 1)
    # An axis ends on a tick only if that is near the values, so that little of the plot is empty.
    bottom = ticks[0] if low - ticks[0] < 0.4 * step else low - 0.15 * step
    top = ticks[-1] if ticks[-1] - low - span < 0.4 * step else low + span + 0.15 * step
    labels = {float(at): f"{at:g}{unit}" for at in ticks if bottom <= at <= top}
    return Drawing(title, float(bottom), float(top), labels)
