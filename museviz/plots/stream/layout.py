"""Where things go in a picture of a net. The lab's canvas and the figures both draw this one layout.

Each part stands one column to the right of the last part that it reads. So parts that read only the inputs
stand above each other, and a stack runs from left to right. Lengths are pixels, and y runs downwards. The
input nodes lie on the left edge and the classes on the right one; their names go outside.
"""

from __future__ import annotations

import functools
import graphlib
import heapq
import threading
import weakref
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from cachetools import cached

from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.recording.wiring import INPUTS, MOST_NAMED_FEATURES
from museviz.runs.run import Run

MAX_NODES = 10
CLASSES = -2  # where a Join ends, if not at a part
LARGEST_CELL, SMALLEST_PICTURE = 58, 13
TALLEST_CARD, WIDEST_CARD = 230, 260
HEADING, FOOTING, ARC = (
    21,
    15,
    14,
)  # the room for a card's name, for its size, and for the arcs above the cards


class Shape(NamedTuple):
    """All that the layout depends on. The tuples have an entry for each part."""

    reads: tuple[tuple[int, ...], ...]
    answers: tuple[bool, ...]  # whether the classes read it
    rooms: tuple[int, ...]  # how many places it needs over the whole run, or 0 if it is gone
    inputs: int  # nodes
    outputs: int
    stacked: bool
    has_direct_links: bool

    @staticmethod
    def of(run: Run, model: Snapshot, parts: Sequence[Part]) -> Shape:
        rooms = places_in(run)[1]
        return Shape(
            tuple(tuple(part.reads) for part in parts),
            tuple(bool(len(part.outgoing)) for part in parts),
            tuple(rooms[index] if len(part.units) else 0 for index, part in enumerate(parts)),
            len(_node_starts(len(run.feature_names))),
            len(_node_starts(len(run.classes))),
            model.stacked,
            any(part.direct is not None and part.direct.size > 0 for part in parts),
        )

    @property
    def columns(self) -> dict[int, int]:
        """The column of each part that has units, from 0."""
        found = {INPUTS: -1}
        for index in graphlib.TopologicalSorter(dict(enumerate(self.reads))).static_order():
            if index != INPUTS and self.rooms[index]:
                found[index] = 1 + max((found.get(source, -1) for source in self.reads[index]), default=-1)
        return {index: found[index] for index in sorted(found) if index != INPUTS}

    @property
    def depth(self) -> int:
        return max(self.columns.values(), default=0) + 1


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Card(NamedTuple):
    """A part's frame. Its units' places form a grid of square cells in the middle of `inner`."""

    box: Box
    inner: Box
    columns: int
    rows: int
    is_tall: bool  # If not, its name stands beside its units.

    @property
    def cell(self) -> float:
        return min(LARGEST_CELL, self.inner.width / self.columns, self.inner.height / self.rows)

    def centres(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (x, y, width, height), (down, across) = self.inner, np.divmod(places, self.columns)
        return (
            x + width / 2 + self.cell * (across - (self.columns - 1) / 2),
            y + height / 2 + self.cell * (down - (self.rows - 1) / 2),
        )


class Join(NamedTuple):
    source: int
    target: int
    skips: bool  # It passes over other columns, and is drawn as an arc above them.


class Layout(NamedTuple):
    width: float
    height: float
    cards: dict[int, Card]
    joins: list[Join]
    inputs: list[float]  # the y of each node
    outputs: list[float]
    feedback: float  # the y of the node for the previous label


@functools.lru_cache(256)
def lay_out(shape: Shape, width: float, height: float) -> Layout:
    columns, depth = shape.columns, shape.depth
    joins = _joins(shape, columns)
    top = ARC + 2 if shape.has_direct_links or any(join.skips for join in joins) else 2
    reach = float(np.clip(0.11 * width / depth**0.3, 12, 46))
    gap = min((0.28 if depth <= 8 else 0.22) * (width - 2 * reach) / depth, 70) * (depth > 1)
    across = (width - 2 * reach - gap * (depth - 1)) / depth
    if shape.stacked and across > WIDEST_CARD:
        across = WIDEST_CARD
        reach = gap = (width - depth * across) / (depth + 1)
    cards = {}
    for column in range(depth):
        own = [index for index, at in columns.items() if at == column]
        between = 2 if len(own) > 8 else 7
        tall = (height - top + between) / max(len(own), 1) - between
        tall = tall if shape.stacked else min(tall, TALLEST_CARD)
        first = (top + height - len(own) * (tall + between) + between) / 2
        for at, index in enumerate(own):
            box = Box(reach + column * (across + gap), first + at * (tall + between), across, tall)
            cards[index] = _card(box, shape.rooms[index], shape.stacked)
    room_for_feedback = 0 if shape.stacked else 16
    inputs, outputs = _nodes(shape.inputs, height - room_for_feedback), _nodes(shape.outputs, height)
    return Layout(width, height, cards, joins, inputs, outputs, height - 6)


def _joins(shape: Shape, columns: dict[int, int]) -> list[Join]:
    """Only the shortest skip into each part is drawn, since a residual net has hundreds."""
    at = {INPUTS: -1, CLASSES: shape.depth, **columns}
    readers = {index: shape.reads[index] for index in columns}
    readers[CLASSES] = tuple(index for index in columns if shape.answers[index])
    joins = []
    for target, sources in readers.items():
        spans = {source: at[target] - at[source] for source in sources if source in at}
        shortest = min((span for span in spans.values() if span > 1), default=1)
        joins += [Join(source, target, span > 1) for source, span in spans.items() if span in (1, shortest)]
    return joins


def _nodes(count: int, bottom: float) -> list[float]:
    step = min(34, (bottom - 18) / count)
    return [(bottom + 10) / 2 + (at - (count - 1) / 2) * step for at in range(count)]


def _card(box: Box, room: int, stacked: bool) -> Card:
    x, y, width, height = box
    if is_tall := height >= 44:
        margin = min(7, width / 14)
        inner = Box(
            x + margin, y + HEADING, width - 2 * margin, height - HEADING - (FOOTING if stacked else 5)
        )
    else:
        margin = min(30, width / 4)
        inner = Box(x + margin, y + 1, width - 2 * margin, max(height - 2, 1))
    rows = np.arange(1, room + 1)
    columns = -(-room // rows)
    cells = np.minimum(np.minimum(inner.width / columns, inner.height / rows), LARGEST_CELL)
    # In a stack, a single file of units lets each edge end at its own unit.
    best = room - 1 if stacked and cells[-1] >= 0.75 * cells.max() else int(cells.argmax())
    return Card(box, inner, int(columns[best]), int(rows[best]), is_tall)


@cached(weakref.WeakKeyDictionary(), key=lambda run: run, lock=threading.Lock())
def places_in(run: Run) -> tuple[dict[int, pd.Series], dict[int, int]]:
    """For each part, the place of each unit by its number; and how many places that takes."""
    lives = pd.Series(places(run.lives), run.lives["unit"])
    by_part = {int(layer) - 1: own for layer, own in lives.groupby(run.lives["layer"].to_numpy())}
    return by_part, {index: int(own.max()) + 1 for index, own in by_part.items()}


def places(lives: pd.DataFrame) -> np.ndarray:
    """A place in its layer for each unit: the first that was free at its birth."""
    free: dict[int, list[int]] = defaultdict(list)
    leaving: dict[int, list[tuple[float, int]]] = defaultdict(list)
    found = []
    for layer, born, pruned in zip(
        lives["layer"], lives["born"], lives["pruned"].to_numpy(float, na_value=np.inf), strict=True
    ):
        while leaving[layer] and leaving[layer][0][0] < born:
            heapq.heappush(free[layer], heapq.heappop(leaving[layer])[1])
        found.append(heapq.heappop(free[layer]) if free[layer] else len(leaving[layer]))
        heapq.heappush(leaving[layer], (pruned, found[-1]))
    return np.array(found)


def _node_starts(count: int) -> list[int]:
    """The first input, or class, of each node of the diagram. The last node stands for all the rest."""
    return list(range(count if count <= MAX_NODES else MAX_NODES - 2 if count <= MOST_NAMED_FEATURES else 1))


def node_names(names: list[str], noun: str) -> list[str]:
    shown = len(_node_starts(len(names))) - 1
    rest = len(names) - shown
    return names if rest == 1 else [*names[:shown], f"{rest:,} {'more' if shown else noun}"]


def node_weights(run: Run, model: Snapshot, part: Part) -> tuple[np.ndarray, np.ndarray, bool]:
    """Each unit's weights from the input nodes and to the class nodes, and whether the first have signs."""
    features, incoming = len(run.feature_names), part.incoming
    outputs = _by_node(part.outgoing.T, len(run.classes))
    if not model.stacked:
        return _by_node(incoming, features), outputs, True
    if feeds := [feed for feed in model.feeds(part) if feed.source == INPUTS]:
        return _by_node(feeds[0].weights(incoming), features), outputs, True
    if INPUTS in part.reads and incoming.shape[1] == features:
        return _by_node(incoming, features), outputs, True
    sizes = np.abs(np.nan_to_num(incoming)).sum(axis=1, keepdims=True) / max(incoming.shape[1], 1)
    return np.tile(sizes * (INPUTS in part.reads), len(_node_starts(features))), outputs, False


def _by_node(weights: np.ndarray, count: int) -> np.ndarray:
    """A table whose columns are `count` inputs or classes, by node. A node for several has the mean size."""
    weights = np.pad(np.nan_to_num(weights[:, :count]), ((0, 0), (0, max(count - weights.shape[1], 0))))
    last = _node_starts(count)[-1]
    return (
        weights
        if last == count - 1
        else np.column_stack([weights[:, :last], np.abs(weights[:, last:]).mean(axis=1)])
    )


def feedback_strength(part: Part) -> float | None:
    """Only differences between the classes' weights carry anything from one row to the next."""
    if not part.recurs or part.feedback is None or not part.feedback.size:
        return None
    return round(float(part.feedback.std(axis=1).mean()), 3)
