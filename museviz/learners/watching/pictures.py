"""Trying a watched model on the held-out rows: its accuracy, its health, and the keyframe that shows it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from museviz.learners.stills import GRID, UNIT_GRID, StoredKeyframe, StoredPart, in_255ths, resized
from museviz.learners.unit_tracker import Roster
from museviz.learners.watching.frozen import as_array
from museviz.learners.watching.held_out import HeldOut
from museviz.learners.watching.logbook import probabilities_of
from museviz.learners.watching.reading import Reading
from museviz.learners.watching.tracing import trace
from museviz.runs.explaining.plane import Plane
from museviz.runs.measuring.health import dormant_units, effective_rank, weight_norm
from museviz.runs.recording.record import HEALTH
from museviz.runs.recording.wiring import INPUTS, Links, feature_weights, links_of, weight_pictures

HEALTH_ROWS = 1024
# A net that takes more multiplications than this for a row is asked about a quarter of the plane's cells.
SMALL_WORK = 50_000
# Where there are more units than this, their pictures are half as fine.
MANY_UNITS, CROWD = 2000, 64


class Look(NamedTuple):
    keyframe: StoredKeyframe
    plane: Plane | None
    health: np.ndarray
    accuracy: float
    is_at_change: bool


class _Answers(NamedTuple):
    probabilities: np.ndarray
    values: dict[nn.Module, np.ndarray]  # (rows, places) for each part
    activity: dict[nn.Module, np.ndarray]  # (places,) the mean absolute value


def grid_size(reading: Reading) -> int:
    return GRID if reading.wiring.work <= SMALL_WORK else GRID // 2


def accuracy_of(reading: Reading, held_out: HeldOut) -> float:
    return _accuracy(_predict(reading, held_out.X, held_out.rows_at_once), held_out.labels)


def look_at(reading: Reading, rosters: Sequence[Roster], held_out: HeldOut, row: int, changed: bool) -> Look:
    step, size = -(-len(held_out.X) // HEALTH_ROWS), grid_size(reading)
    tried = _answers(reading, held_out.X[::step], held_out.rows_at_once)
    accuracy = (
        _accuracy(tried.probabilities, held_out.labels) if step == 1 else accuracy_of(reading, held_out)
    )
    over_plane, shares = None, np.zeros((GRID, GRID, 0), np.uint8)
    if held_out.plane:
        over_plane = _answers(reading, held_out.grid(size), held_out.rows_at_once)
        shares = in_255ths(resized(over_plane.probabilities.reshape(size, size, -1), GRID))

    parts, health = [_EMPTY] * len(rosters), []
    side = UNIT_GRID if sum(roster.size for roster in rosters) <= MANY_UNITS else UNIT_GRID // 2
    for layer, index in sorted(reading.wiring.parts.items(), key=lambda pair: pair[1]):
        roster, weights = rosters[index], reading.layers[index]
        alive = roster.alive
        incoming, activity = weights.incoming[alive], np.nan_to_num(tried.activity[layer][alive])
        pictures = _weight_pictures(reading, layer, incoming, held_out)
        shown = over_plane.values[layer][:, alive] if over_plane and pictures is None else None
        sources, is_direct = reading.wiring.sources(layer), reading.wiring.reads_features(layer)
        parts[index] = part = StoredPart(
            incoming=feature_weights(incoming, is_direct) if INPUTS in sources else incoming[:, :0].copy(),
            bias=weights.bias[alive],
            outgoing=weights.to_classes[:, alive],
            units=roster.numbers[alive],
            ages=row - roster.born[alive],
            mean_activations=activity,
            reads=sources,
            dormant=dormant_units(activity),
            links=[_among_living(one, rosters, index) for one in links_of(weights.incoming, weights.feeds)],
            answers=np.zeros((len(incoming), 0, 0), np.uint8)
            if shown is None
            else _answer_pictures(shown, side),
            pictures=pictures,
            shares=None,
        )
        if roster.size:
            rank = effective_rank(tried.values[layer][:, alive])
            health.append((row, index, roster.size, part.dormant.mean(), rank, weight_norm(incoming)))
    sizes = [roster.size for roster in rosters]
    keyframe = StoredKeyframe(row, 0, 0, [], sizes, parts, shares, np.zeros((0, 3)))
    return Look(keyframe, held_out.plane, np.array(health, HEALTH), accuracy, changed)


_EMPTY = StoredPart(
    incoming=np.zeros((0, 0)),
    bias=np.zeros(0),
    units=np.zeros(0, int),
    ages=np.zeros(0, int),
    reads=(),
    dormant=np.zeros(0, bool),
    links=[],
    answers=np.zeros((0, 0, 0), np.uint8),
    shares=None,
)


def _predict(reading: Reading, X: Tensor, at_once: int) -> np.ndarray:
    net = reading.net
    scores = torch.cat([net.run(net.own_input(x))[0].detach() for x in X.split(at_once)])
    return probabilities_of(as_array(scores), reading.wiring.gives_probabilities)


def _accuracy(probabilities: np.ndarray, labels: np.ndarray) -> float:
    right = (probabilities.argmax(axis=1) == labels) & np.isfinite(probabilities).all(axis=1)
    return float(right[labels >= 0].mean())


def _answers(reading: Reading, X: Tensor, at_once: int) -> _Answers:
    traces = [trace(reading.net, x) for x in X.split(at_once)]
    found = {layer: [one.activations[layer] for one in traces] for layer in reading.wiring.parts}
    scores = as_array(torch.cat([one.scores for one in traces]))
    return _Answers(
        probabilities_of(scores, reading.wiring.gives_probabilities),
        {layer: np.vstack([as_array(one.means) for one in chunks]) for layer, chunks in found.items()},
        {
            layer: as_array(torch.cat([one.sizes for one in chunks]).mean(dim=0))
            for layer, chunks in found.items()
        },
    )


def _answer_pictures(values: np.ndarray, side: int) -> np.ndarray:
    """Each unit has its own scale, or a few strong ones would leave the rest blank. Weak ones stay faint."""
    size = round(len(values) ** 0.5)
    grids = np.nan_to_num(resized(values.reshape(size, size, -1), side)).transpose(2, 0, 1)
    above = grids - np.minimum(grids.min(axis=(1, 2), keepdims=True), 0)
    tops = above.max(axis=(1, 2), keepdims=True)
    return in_255ths(above / np.maximum(tops, 0.25 * tops.sum() / max(len(tops), 1) + 1e-12))


def _weight_pictures(
    reading: Reading, layer: nn.Module, incoming: np.ndarray, held_out: HeldOut
) -> np.ndarray | None:
    """A layer that reads images directly is shown by its weights, or by its kernels."""
    if held_out.image_shape and reading.wiring.reads_features(layer):
        height, width = held_out.image_shape
        images = incoming.reshape(-1, height, width)
        if len(incoming) > CROWD and height % 2 == width % 2 == 0 and min(height, width) > UNIT_GRID:
            images = images[:, ::2, ::2] + images[:, 1::2, ::2] + images[:, ::2, 1::2] + images[:, 1::2, 1::2]
        return weight_pictures(images)
    shape = reading.wiring.shapes[layer]
    if len(shape) == 4 and min(shape[2:]) > 1 and reading.wiring.sources(layer) == [INPUTS]:
        return weight_pictures(incoming.reshape(-1, *shape[1:]).mean(axis=1))
    return None


def _among_living(links: Links, rosters: Sequence[Roster], index: int) -> Links:
    """The links between places, as links between the units that live there."""
    before, after = rosters[links.source].alive, rosters[index].alive
    kept = before[links.starts] & after[links.ends]
    starts, ends = np.cumsum(before)[links.starts[kept]] - 1, np.cumsum(after)[links.ends[kept]] - 1
    return Links(links.source, starts.astype(np.int32), ends.astype(np.int32), links.weights[kept])
