"""The attribute lab's figures, each one call from a result.

They show the pass that found the groups, if there was one; `final=True` shows the pass that learned them.
Steps count from 0, as in `result.steps`.
"""

from __future__ import annotations

import pandas as pd

from museviz._errors import InputError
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


def step_errors(result: IALResult, other: IALResult | None = None, *, final: bool = False) -> Pane:
    """The errors by step, with the groups as bands: the paper's Figs. 3–8. `other` is drawn behind."""
    return _pane(draw_errors(result, final, other), 260)


def step_ad(result: IALResult, *, final: bool = False) -> Pane:
    """The AD, or Wilks' lambda under that criterion, of the features imported so far after each step."""
    return _pane(draw_criterion(result, final), 180)


def candidates(result: IALResult, step: int) -> Pane:
    """The AD, or Wilks' lambda, that each remaining feature would give at place `step` of the order."""
    return _pane(draw_candidates(result, checked_step(step, len(result.feature_names))), 220)


def spreads(result: IALResult, step: int) -> Pane:
    """Each class's centre and spread along the feature at place `step` of the order, and the runner-up."""
    return _pane(draw_spreads(result, checked_step(step, len(result.feature_names))), 220)


def column_errors(found: Importance) -> Pane:
    """The error against the number of columns, from `ial.importance`, with a star where they are enough."""
    if not isinstance(found, Importance):
        raise InputError("Give what ial.importance(data) returned.")
    return _pane(draw_column_errors(found), 240)


def epochs(result: IALResult, step: int, *, final: bool = False) -> Pane:
    """One step's errors by epoch, with each new hidden unit and each reason for stopping."""
    parts = network_of(result, final).parts
    step = checked_step(step, len(parts))
    return _pane(draw_epochs(parts[step], step + 1), 220)


def subnetworks(result: IALResult, *, final: bool = False) -> Pane:
    """The network: each step's features, the hidden units that it kept and pruned, and its output weights."""
    return _pane(draw_subnetworks(result, final), 300)


def order_image(result: IALResult) -> Pane:
    """The order of import on the image whose pixels the features are."""
    if result.image_shape is None:
        raise InputError("These features are not pixels. If they are, give the Dataset an image_shape.")
    pane = _pane(draw_order_image(result, result.image_shape), IMAGE_SIDE + 27)
    pane.object.update(sizing_mode="fixed", width=IMAGE_SIDE + 62)
    pane.sizing_mode = None
    return pane


def approaches(runs: pd.DataFrame) -> Pane:
    """Test errors, from `sweep(name, "ial", approach=[...], seeds=n)`, beside the published ones."""
    if not isinstance(runs, pd.DataFrame) or not {"data", "approach", "test_error"} <= set(runs.columns):
        raise InputError('Give the table of sweep(name, "ial", approach=list(APPROACHES), seeds=5).')
    if runs["data"].nunique() != 1:
        raise InputError("This figure shows one data set. Give the rows of one.")
    criteria = set(runs.get("criterion", ["ad"]))
    if len(criteria) != 1:
        raise InputError("This figure shows one criterion. Give the rows of one.")
    return _pane(draw_approaches(runs, TABLES.get(runs["data"].iloc[0]) if "ad" in criteria else None), 260)


def _pane(figure: Figure, height: int) -> Pane:
    return Pane(plot_of(figure, height), sizing_mode="stretch_width")
