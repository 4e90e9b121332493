"""A stretch of a run as an animation for slides."""

from __future__ import annotations

from collections.abc import Iterator
from os import PathLike
from typing import Any

import numpy as np

from museviz._files import writing
from museviz._settings import Setting
from museviz.plots.saving import charts_in, checked_path, checked_size
from museviz.plots.stream.figures import tracks
from museviz.plots.stream.net import network, surface
from museviz.runs.run import Run

FRAMES = Setting("frames", 60, "Frames", "How many pictures the animation has.", bounds=(2, 1000))
SECONDS = Setting("seconds", 10.0, "Seconds", "How long the animation plays.", bounds=(0.1, 600))
# Left, bottom, width and height, as shares of the picture. They are fixed, so that nothing jumps.
_NET, _SURFACE, _TRACK = (0.01, 0.36, 0.56, 0.57), (0.63, 0.40, 0.27, 0.53), (0.06, 0.09, 0.92, 0.21)


def animate(
    run: Run,
    path: str | PathLike[str],
    *,
    start: int | None = None,
    stop: int | None = None,
    frames: int = FRAMES.default,
    seconds: float = SECONDS.default,
    size: tuple[float, float] = (9.6, 5.4),
    dpi: int = 133,
) -> None:
    """Write the rows from `start` up to `stop` as a GIF or WebP that loops, by the ending of `path`.

    Each frame has the net, its decision surface, and a cursor on the accuracy. It needs Matplotlib.

    Parameters
    ----------
    run : Run
    path : str or path
    start, stop : int, optional
        By default, the whole run.
    frames : int, default 60
    seconds : float, default 10
        How long it plays.
    size : (float, float), default (9.6, 5.4)
        In inches. The default fills a 16:9 slide.
    dpi : int, default 133

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines")[:500])
    >>> mv.plots.animate(run, "growth.gif")  # doctest: +SKIP
    """
    path, size = checked_path(path, (".gif", ".webp")), checked_size(size, dpi)
    start, stop = run.checked_rows(start, stop)
    rows = np.unique(np.linspace(start, stop - 1, FRAMES.check(frames)).astype(int)).tolist()
    duration = 1000 * SECONDS.check(seconds) / len(rows)
    first, *rest = _pictures(run, rows, size, dpi)
    with writing(path) as file:
        first.save(file, path.suffix[1:], save_all=True, append_images=rest, duration=round(duration), loop=0)


def _pictures(run: Run, rows: list[int], size: tuple[float, float], dpi: int) -> Iterator[Any]:
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image

    from museviz.plots.paper.charts import INK, STYLE, draw_chart

    views = {_NET: network, _SURFACE: surface} if run.replay.end.has_parts else {_SURFACE: surface}
    charts = charts_in(tracks(run, start=rows[0], stop=rows[-1] + 1))
    with matplotlib.rc_context(STYLE):
        canvas = FigureCanvasAgg(sheet := Figure(size, dpi))
        draw_chart(charts[0], track := sheet.add_axes(_TRACK))
        track.xaxis.set_major_locator(matplotlib.ticker.AutoLocator())
        track.xaxis.set_major_formatter("{x:,.0f}")
        cursor = track.axvline(rows[0], color=INK, zorder=100)
        for row in rows:
            cursor.set_xdata([row])
            for box, view in views.items():
                (plot,) = charts_in(view(run, row))
                shape = plot.frame_height / plot.frame_width
                draw_chart(plot, sheet.add_axes(box, box_aspect=shape, anchor="N"))
            canvas.draw()
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            for axes in sheet.axes[1:]:
                axes.remove()
