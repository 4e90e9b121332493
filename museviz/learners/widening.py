"""Making room in an `Algorithm` or a `Tuned` for more features and classes, without moving any hyperplane."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from museviz.engine.link_layout import rearranged
from museviz.muse.algorithm import Algorithm, Row
from museviz.muse.constants import NEAR_FEATURES
from museviz.muse.layout import Layout
from museviz.muse.tuned import BlendedRow, Tuned
from museviz.muse.tuned_equations import output_weights
from museviz.muse.tuned_parts import Blend


def widen(net: Algorithm, features: int, classes: int) -> None:
    layers = [*net.layers, *([net.best[0]] if net.best else [])]
    if isinstance(net, Tuned):
        layout = Layout.of(net.settings, features, classes)
        for layer in layers:
            _widen_read_out(layer, layout, classes)
        net.tested_memory = _resized(net.tested_memory, layout.recent)
        net.trained_memory = _resized(net.trained_memory, layout.recent)
        if net.blend:
            _widen_blend(net.blend, features, classes)
    for layer in layers:
        old, units = layer.weights, len(layer.units)
        U, R = _resized(old.U, units, features), _resized(old.R, units, classes, fill=1)
        V, c = _resized(old.V, classes, units), _resized(old.c, classes)
        layer.weights = dataclasses.replace(old, U=U, R=R, V=V, c=c)
    for name, array in vars(net.scaler).items():
        setattr(net.scaler, name, _resized(array, features))
    net.y_prev = _resized(net.y_prev, classes)
    net.recent = [wider_row(row, features, classes) for row in net.recent]


def wider_row(row: Row, features: int, classes: int) -> Row:
    raw, y_prev = _resized(row.raw, features, fill=np.nan), _resized(row.y_prev, classes)
    row = dataclasses.replace(row, raw=raw, y_prev=y_prev)
    if isinstance(row, BlendedRow):
        row.opinions = _resized(row.opinions, classes, row.opinions.shape[1])
    return row


def _widen_read_out(layer: Any, new: Layout, classes: int) -> None:
    """The compiled model rearranges the same arrays, for many layers at once. This is a stack of one."""
    old, P = layer.filter.layout, layer.filter.P
    units = len(layer.units) * new.bias
    arrays = {
        "straight": _resized(layer.straight.weights, classes, old.straight),
        "direct": _resized(output_weights(layer.weights), classes, old.links),
        "variances": P.diagonal()[: old.solo],
        "covariance": P[old.solo :, old.solo :],
    }
    stacked = {name: array[None] for name, array in arrays.items()}
    moved = rearranged(stacked, old._replace(units=units), new._replace(units=units))
    P = np.diag(np.pad(moved["variances"][0], (0, len(moved["covariance"][0]))))
    P[new.solo :, new.solo :] = moved["covariance"][0]
    layer.filter.layout, layer.filter.P, layer.straight.weights = new, P, moved["straight"][0]
    layer.weights = new.with_links(layer.weights, moved["direct"][0])


def _widen_blend(blend: Blend, features: int, classes: int) -> None:
    if features > NEAR_FEATURES:
        blend.room, blend.backup = 0, None
    blend.labels = blend.labels[: blend.room]
    blend.rows = _resized(blend.rows, len(blend.labels), features)
    blend.class_counts = _resized(blend.class_counts, classes)
    if blend.backup is not None:
        blend.backup = _resized(blend.backup, classes, 1 + features)


def _resized(array: np.ndarray, *shape: int, fill: float = 0) -> np.ndarray:
    resized = np.full(shape, fill, array.dtype)
    shared = tuple(slice(min(lengths)) for lengths in zip(shape, array.shape, strict=True))
    resized[shared] = array[shared]
    return resized
