"""Writing a figure to a file, with no browser."""

from __future__ import annotations

import importlib.util
import threading
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
from bokeh import models

from museviz._errors import InputError
from museviz._files import writing

PICTURES = (".svg", ".pdf", ".png")
NEEDS_MATPLOTLIB = "Saving a figure as a picture needs Matplotlib: pip install 'museviz[figures]'."
_DRAWING = threading.Lock()  # Matplotlib's style is the whole process's.
_PIXELS_AN_INCH, _USUAL_WIDTH, _MOST_PIXELS = 96, 7.5, 10**8


class Pane(pn.pane.Bokeh):
    """One of our figures. Its `save` writes a picture if the file's name asks for one, and else a page."""

    priority: ClassVar = False  # Panel must not choose it for other people's charts.

    def save(self, filename: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(filename, str | PathLike) and Path(filename).suffix.lower() in PICTURES:
            return save(self, filename, *arguments, **options)
        return super().save(filename, *arguments, **options)


def save(
    figure: Any,
    path: str | PathLike[str],
    size: tuple[float, float] | None = None,
    dpi: int = 200,
    *,
    title: str = "",
) -> None:
    """Write a figure from `museviz.plots` as SVG, PDF or PNG. It needs Matplotlib, and no browser.

    Lines and text stay vectors in SVG and PDF. Letters that Matplotlib's font lacks, such as Chinese and
    Japanese, are taken from the system's fonts.

    Parameters
    ----------
    figure : figure, or list of figures
        What a function of `museviz.plots` returned. The figures of a list stand above one another.
    path : str or path
        The file, whose ending decides the format.
    size : (float, float), optional
        The width and the height in inches. Text keeps its size of 8 points, whatever that is.
    dpi : int
        The pixels to an inch of a PNG.
    title : str
        A line above the figure.

    Examples
    --------
    >>> import museviz as mv
    >>> import pandas as pd, pathlib, tempfile
    >>> figure = mv.plots.curves(pd.Series([3, 1, 2], name="loss"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mv.plots.save(figure, pathlib.Path(folder, "loss.svg"), size=(4, 2))
    """
    path = checked_path(path, PICTURES)
    import matplotlib
    from matplotlib.figure import Figure

    from museviz.plots.paper import grid
    from museviz.plots.paper.charts import STYLE, draw_chart
    from museviz.plots.paper.fonts import add_fallback_fonts, uses_fallback_fonts

    figure = _rendered(figure)
    plots, places = charts_in(figure), figure.children if isinstance(figure, models.GridPlot) else []
    is_grid = any(column for _, _, column in places)
    heights = [plot.frame_height or plot.height for plot in plots]
    if size is None:
        size = grid.natural_size(places) if is_grid else _natural_size(plots, heights)
    else:
        size = checked_size(size, dpi)
    with _DRAWING, matplotlib.rc_context(STYLE):
        sheet = Figure(size, layout="constrained")
        if is_grid:
            grid.draw_grid(places, sheet)
        else:
            column = sheet.subplots(len(plots), squeeze=False, height_ratios=heights)
            for plot, (axes,) in zip(plots, column, strict=True):
                draw_chart(plot, axes)
        if title:
            sheet.suptitle(" ".join(title.split()), x=0.01, ha="left", fontsize=9, fontweight="bold")
        add_fallback_fonts(sheet)
        if uses_fallback_fonts(sheet):
            # A PDF can embed only TrueType outlines as type 42, and many system fonts have the other kind.
            matplotlib.rcParams["pdf.fonttype"] = 3
        with writing(path) as file:
            sheet.savefig(file, format=path.suffix[1:].lower(), dpi=dpi)


def can_save() -> bool:
    return importlib.util.find_spec("matplotlib") is not None


def checked_path(path: str | PathLike[str], endings: tuple[str, ...]) -> Path:
    if Path(path).suffix.lower() not in endings:
        raise InputError(f"The file's name must end in one of {', '.join(endings)}, not {Path(path).name!r}.")
    if not can_save():
        raise InputError(NEEDS_MATPLOTLIB)
    return Path(path)


def checked_size(size: Any, dpi: Any) -> tuple[float, float]:
    given = [*size, dpi] if isinstance(size, tuple | list) else []
    if len(given) != 3 or not all(isinstance(one, Real) and float(one) >= 1 for one in given):
        raise InputError(f"size is a width and a height of at least 1 inch, such as (7, 3), not {size!r}.")
    if size[0] * size[1] * dpi**2 > _MOST_PIXELS:
        raise InputError(f"size is in inches, and {size!r} would be a huge picture. Try one such as (7, 3).")
    return size[0], size[1]


def charts_in(figure: Any) -> list[Any]:
    """A figure's Bokeh charts, from the top down."""
    figure = _rendered(figure)
    if isinstance(figure, list) and figure:
        return [plot for one in figure for plot in charts_in(one)]
    if isinstance(figure, models.Plot):
        return [figure]
    if isinstance(figure, models.Column | models.GridPlot):
        children: Any = figure.children
        return charts_in([one[0] if isinstance(one, tuple) else one for one in children])
    raise InputError(f"Give a figure from museviz.plots, not {type(figure).__name__}.")


def _rendered(figure: Any) -> Any:
    """The Bokeh object of a pane or of a HoloViews figure."""
    if isinstance(figure, pn.pane.Bokeh):
        return figure.object
    if type(figure).__module__.startswith("holoviews."):
        import holoviews as hv

        return hv.render(figure, backend="bokeh")
    return figure


def _axis_height(plot: Any) -> int:
    if not (plot.xaxis and plot.xaxis[0].visible):
        return 0
    return 82 if plot.xaxis[0].major_label_orientation not in (0, "horizontal") else 42


def _natural_size(plots: list[Any], heights: list[int]) -> tuple[float, float]:
    """As on a screen, with room for the axes and any legend."""
    margins = sum(_axis_height(plot) + 22 * bool(plot.title.text) for plot in plots)
    height = (sum(heights) + margins + 8 * len(plots)) / _PIXELS_AN_INCH
    frame = plots[0].frame_width or (plots[0].sizing_mode == "fixed" and plots[0].width - 62)
    beside = 62 * plots[0].yaxis[0].visible + 90 * bool(plots[0].right)
    return (frame + beside) / _PIXELS_AN_INCH if frame else _USUAL_WIDTH, height
