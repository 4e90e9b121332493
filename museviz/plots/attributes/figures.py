"""The attribute lab's figures, each one call from a result.

They show the pass that found the groups, if there was one; `final=True` shows the pass that learned them.
Steps count from 0, as in `result.steps`.
"""

from __future__ import annotations

import pandas as pd
from bokeh import models

from museviz._errors import InputError
from museviz.drawings.palette import MUTED
from museviz.ial.findings import Importance
from museviz.ial.ordering import checked_step
from museviz.ial.published import TABLES
from museviz.ial.result import IALResult
from museviz.plots.attributes.choosing import draw_column_errors, draw_spreads
from museviz.plots.attributes.details import (
    draw_approaches,
    draw_candidates,
    draw_order_image,
    draw_subnetworks,
)
from museviz.plots.attributes.steps import network_of
from museviz.plots.attributes.tracks import draw_criterion, draw_epochs, draw_errors
from museviz.plots.charts.named_chart import Figure, plot_of
from museviz.plots.saving import Pane

IMAGE_SIDE = 300
_TITLE_HEIGHT = 24


def step_errors(result: IALResult, other: IALResult | None = None, *, final: bool = False) -> Pane:
    """The errors by step, with the groups as bands: the paper's Figs. 3–8.

    Parameters
    ----------
    result : IALResult
        What `ial.train` returned.
    other : IALResult, optional
        Another result, whose test error is drawn behind.
    final : bool
        Show the pass that learned the groups, and not the one that found them.

    Examples
    --------
    >>> import museviz as mv
    >>> result = mv.ial.train(mv.datasets.load("glass"))
    >>> figure = mv.plots.step_errors(result)
    """
    return _pane(draw_errors(result, final, other), 260, result.name)


def step_ad(result: IALResult, *, final: bool = False) -> Pane:
    """The AD, or Wilks' lambda under that criterion, of the features imported so far after each step.

    Parameters
    ----------
    result : IALResult
        What `ial.train` returned.
    final : bool
        Show the pass that learned the groups, and not the one that found them.

    Examples
    --------
    >>> import museviz as mv
    >>> result = mv.ial.train(mv.datasets.load("glass"))
    >>> figure = mv.plots.step_ad(result)
    """
    return _pane(draw_criterion(result, final), 180, result.name)


def candidates(result: IALResult, step: int) -> Pane:
    """The AD, or Wilks' lambda, that each remaining feature would give at place `step` of the order.

    Parameters
    ----------
    result : IALResult
        What `ial.train` returned.
    step : int
        A place in the order of import, counted from 0.

    Examples
    --------
    >>> import museviz as mv
    >>> result = mv.ial.train(mv.datasets.load("glass"))
    >>> figure = mv.plots.candidates(result, 1)
    """
    return _pane(draw_candidates(result, checked_step(step, len(result.feature_names))), 220, result.name)


def spreads(result: IALResult, step: int) -> Pane:
    """Each class's centre and spread along the feature at place `step` of the order, and the runner-up.

    Parameters
    ----------
    result : IALResult
        What `ial.train` returned.
    step : int
        A place in the order of import, counted from 0.

    Examples
    --------
    >>> import museviz as mv
    >>> result = mv.ial.train(mv.datasets.load("glass"))
    >>> figure = mv.plots.spreads(result, 1)
    """
    return _pane(draw_spreads(result, checked_step(step, len(result.feature_names))), 220, result.name)


def column_errors(found: Importance) -> Pane:
    """The error against the number of columns, from `ial.importance`, with a star where they are enough.

    Parameters
    ----------
    found : Importance
        What `ial.importance` returned.

    Examples
    --------
    >>> import museviz as mv
    >>> found = mv.ial.importance(mv.datasets.load("glass"), networks=1, batch_units=0)
    >>> figure = mv.plots.column_errors(found)
    """
    if not isinstance(found, Importance):
        raise InputError("Give what ial.importance(data) returned.")
    return _pane(draw_column_errors(found), 240, found.name)


def epochs(result: IALResult, step: int, *, final: bool = False) -> Pane:
    """One step's errors by epoch, with each new hidden unit and each reason for stopping.

    Parameters
    ----------
    result : IALResult
        What `ial.train` returned.
    step : int
        A step of the pass, counted from 0.
    final : bool
        Show the pass that learned the groups, and not the one that found them.

    Examples
    --------
    >>> import museviz as mv
    >>> result = mv.ial.train(mv.datasets.load("glass"))
    >>> figure = mv.plots.epochs(result, 1)
    """
    parts = network_of(result, final).parts
    step = checked_step(step, len(parts))
    return _pane(draw_epochs(parts[step], step + 1), 220, result.name)


def subnetworks(result: IALResult, step: int = -1, *, final: bool = False) -> Pane:
    """The network: each step's features, the hidden units that it kept and pruned, and its output weights.

    Parameters
    ----------
    result : IALResult
        What `ial.train` returned.
    step : int
        Show the network as it stood after this step, counted from 0. By default it is the last.
    final : bool
        Show the pass that learned the groups, and not the one that found them.

    Examples
    --------
    >>> import museviz as mv
    >>> result = mv.ial.train(mv.datasets.load("glass"))
    >>> figure = mv.plots.subnetworks(result, 1)
    """
    step = checked_step(step, len(network_of(result, final).parts))
    return _pane(draw_subnetworks(result, final, step + 1), 300, result.name)


def order_image(result: IALResult) -> Pane:
    """The order of import on the image whose pixels the features are.

    Parameters
    ----------
    result : IALResult
        A training on a Dataset that has an `image_shape`.

    Examples
    --------
    >>> import museviz as mv
    >>> glass = mv.datasets.load("glass")
    >>> result = mv.ial.train(mv.Dataset(glass.X, glass.y, image_shape=(3, 3)))
    >>> figure = mv.plots.order_image(result)
    """
    if result.image_shape is None:
        raise InputError("These features are not pixels. If they are, give the Dataset an image_shape.")
    pane = _pane(draw_order_image(result, result.image_shape), IMAGE_SIDE + 27, result.name)
    pane.object.update(sizing_mode="fixed", width=IMAGE_SIDE + 62)
    pane.sizing_mode = None
    return pane


def approaches(runs: pd.DataFrame) -> Pane:
    """Test errors, from `sweep(name, "ial", approach=[...], seeds=n)`, beside the published ones.

    Parameters
    ----------
    runs : DataFrame
        The sweep's table, of one data set and one criterion.

    Examples
    --------
    >>> import museviz as mv
    >>> runs = mv.sweep("glass", "ial", approach=["ad", "batch"], seeds=2, jobs=1)
    >>> figure = mv.plots.approaches(runs)
    """
    if not isinstance(runs, pd.DataFrame) or not {"data", "approach", "test_error"} <= set(runs.columns):
        raise InputError('Give the table of sweep(name, "ial", approach=list(APPROACHES), seeds=5).')
    if runs["data"].nunique() != 1:
        raise InputError("This figure shows one data set. Give the rows of one.")
    criteria = set(runs.get("criterion", ["ad"]))
    if len(criteria) != 1:
        raise InputError("This figure shows one criterion. Give the rows of one.")
    name = runs["data"].iloc[0]
    return _pane(draw_approaches(runs, TABLES.get(name) if "ad" in criteria else None), 260, str(name))


def _pane(figure: Figure, height: int, data_name: str) -> Pane:
    plot = plot_of(figure, height)
    plot.title = models.Title(text=models.PlainText(data_name), text_color=MUTED, text_font_size="12px")
    plot.height = (plot.height or height) + _TITLE_HEIGHT
    return Pane(plot, sizing_mode="stretch_width")
