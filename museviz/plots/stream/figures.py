"""The stream lab's charts, each one call from a Run."""

from __future__ import annotations

from collections.abc import Sequence

from museviz.drawings.drawing import Drawing
from museviz.plots.charts.track_chart import TrackChart, row_range, stacked
from museviz.plots.saving import Pane
from museviz.plots.stream.details import draw_features, draw_lives
from museviz.plots.stream.tracks import draw_tracks
from museviz.runs.explaining.drift_drawing import draw_drift_test
from museviz.runs.explaining.rivals import checked_rivals
from museviz.runs.measuring.metrics import MEASURE
from museviz.runs.run import Run

NAME_MARGIN = 112


def tracks(
    run: Run,
    other: Run | Sequence[Run] | dict[str, Run] | None = None,
    *more: Run,
    start: int | None = None,
    stop: int | None = None,
    measure: str = "accuracy",
) -> Pane:
    """Accuracy, size, scores, drift and significance on one axis of rows.

    Parameters
    ----------
    run : Run
        The run to draw.
    other : Run, or a sequence or dict of Run, optional
        One other run is drawn behind in every track. Up to three are drawn in the first track, under the
        titles that a dict gives them.
    *more : Run
        Further runs, when they are not given as a sequence.
    start, stop : int, optional
        The rows to show, from `start` up to `stop`. By default it is all of them.
    measure : str, default "accuracy"
        What the first track shows. It may be any measure of `Run.metrics`.

    Returns
    -------
    Pane
        A figure that shows in a notebook, and that `museviz.plots.save` writes to a file.

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-1500_xor-1500"))
    >>> figure = mv.plots.tracks(run, start=1000, measure="kappa")
    """
    start, stop = run.checked_rows(start, stop)
    behind = other if isinstance(other, Run) and not more else None
    several = [other, *more] if isinstance(other, Run) else other
    rivals = checked_rivals(run, [] if behind or not several else several)
    drawings = draw_tracks(run, behind, start, stop, 800, measure=MEASURE.check(measure), rivals=rivals)
    charts, column = stacked(row_range(start, stop), len(drawings), height=92)
    for chart, drawing in zip(charts, drawings, strict=True):
        chart.show(drawing)
    return Pane(column, sizing_mode="stretch_width")


def lives(run: Run, *, start: int | None = None, stop: int | None = None) -> Pane:
    """A bar for each unit from birth to pruning, by layer, shaded by mean activation.

    Parameters
    ----------
    run : Run
        The run to draw.
    start, stop : int, optional
        The rows to show, from `start` up to `stop`. By default it is all of them.

    Returns
    -------
    Pane
        A figure that shows in a notebook, and that `museviz.plots.save` writes to a file.

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-1500_xor-1500"))
    >>> figure = mv.plots.lives(run)
    """
    start, stop = run.checked_rows(start, stop)
    return _single(draw_lives(run, start, stop), start, stop, 320)


def feature_drift(run: Run, *, start: int | None = None, stop: int | None = None) -> Pane:
    """Each feature's discriminability (AD), window by window.

    Parameters
    ----------
    run : Run
        A run that holds its data.
    start, stop : int, optional
        The rows to show, from `start` up to `stop`. By default it is all of them.

    Returns
    -------
    Pane
        A figure that shows in a notebook, and that `museviz.plots.save` writes to a file.

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-1500_xor-1500"))
    >>> figure = mv.plots.feature_drift(run)
    """
    start, stop = run.checked_rows(start, stop)
    drawing = draw_features(run, start, stop)
    return _single(drawing, start, stop, min(400, 60 + 30 * len(drawing.ticks)), NAME_MARGIN)


def drift_test(run: Run, row: int) -> Pane:
    """The latest drift test at or before `row`: the errors of its windows, the cut and both bounds.

    Parameters
    ----------
    run : Run
        A run of a model that tests for drift.
    row : int
        A row at or after the first test.

    Returns
    -------
    Pane
        A figure that shows in a notebook, and that `museviz.plots.save` writes to a file.

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-1500_xor-1500"))
    >>> figure = mv.plots.drift_test(run, 2999)
    """
    drawing = draw_drift_test(run.record, run.checked_row(row))
    bars = drawing.parts["bands"]
    return _single(drawing, bars["left"][0], bars["right"][-1], 200)


def _single(drawing: Drawing, start: int, stop: int, height: int, margin: int = 46) -> Pane:
    chart = TrackChart(row_range(start, stop), height, axis=True, margin=margin)
    chart.show(drawing)
    return Pane(chart.plot, sizing_mode="stretch_width")
