"""How the layers of a stacked net are joined: which columns of a layer's weights belong to which units."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

INPUTS = -1  # stands for the features, among the parts that a part reads
# Two small layers keep every weight between them. Larger ones keep each unit's strongest, in and out.
ALL_LINKS, STRONGEST = 1024, 4
MOST_NAMED_FEATURES = 40  # A diagram shows more than this as one node.
MOST_SOURCES = 3  # A layer late in a residual net reads all before it. The nearest get links.


class Feed(NamedTuple):
    """The `width` units of the part `source` have `repeat` columns each, from the column `first` on.

    A unit has several columns where it is a channel: one for each place in a kernel, or in a flattened map.
    """

    source: int
    first: int
    width: int
    repeat: int = 1

    def columns(self, units: np.ndarray) -> np.ndarray:
        return (self.first + units[:, None] * self.repeat + np.arange(self.repeat)).ravel()

    def weights(self, incoming: np.ndarray) -> np.ndarray:
        """(units, width), one number for each pair. A kernel gives its length, with the sign of its sum."""
        block = incoming[:, self.first : self.first + self.width * self.repeat]
        if self.repeat == 1:
            return block
        kernels = block.reshape(len(incoming), self.width, self.repeat)
        return np.copysign(np.linalg.norm(kernels, axis=2), kernels.sum(axis=2))


class Links(NamedTuple):
    """Weights from the part `source`. Each joins the unit at one of `starts` to that at one of `ends`."""

    source: int
    starts: np.ndarray
    ends: np.ndarray
    weights: np.ndarray


def feeds_of(widths: Mapping[int, int], columns: int) -> list[Feed]:
    """The feeds of sources with these widths, which lie end to end or are added. None if they do neither."""
    if sum(widths.values()) == columns:
        firsts = np.cumsum([0, *widths.values()]).tolist()
        return [Feed(source, firsts[at], width) for at, (source, width) in enumerate(widths.items())]
    if set(widths.values()) == {columns}:
        return [Feed(source, 0, columns) for source in widths]
    return []


def links_of(incoming: np.ndarray, feeds: Sequence[Feed]) -> list[Links]:
    between_parts = [feed for feed in feeds if feed.source != INPUTS]
    return [strongest(feed.source, feed.weights(incoming)) for feed in between_parts[-MOST_SOURCES:]]


def strongest(source: int, weights: np.ndarray) -> Links:
    """The links that are worth drawing, out of (units, the source's units) weights."""
    sizes = np.abs(np.nan_to_num(weights))
    kept = np.ones(weights.shape, bool)
    if weights.size > ALL_LINKS and min(weights.shape) > STRONGEST:
        kept[:] = False
        for axis in (0, 1):
            largest = np.argpartition(-sizes, STRONGEST, axis).take(range(STRONGEST), axis)
            np.put_along_axis(kept, largest, True, axis)
    ends, starts = np.nonzero(kept & (sizes > 0))
    return Links(
        source, starts.astype(np.int32), ends.astype(np.int32), weights[ends, starts].astype(np.float32)
    )


def feature_weights(incoming: np.ndarray, one_for_each: bool) -> np.ndarray:
    """What a keyframe keeps of a first layer: each feature's weight if they are few, or their mean size."""
    if one_for_each and incoming.shape[1] <= MOST_NAMED_FEATURES:
        return incoming
    return np.abs(incoming).mean(axis=1, keepdims=True)


def weight_pictures(images: np.ndarray) -> np.ndarray:
    """(units, height, width) weights as bytes, where 128 stands for 0. Each unit has its own scale."""
    images = np.nan_to_num(images)
    scale = 3 * np.sqrt((images**2).mean(axis=(1, 2), keepdims=True)) + 1e-12
    return (128 + 127 * (images / scale).clip(-1, 1)).round().astype(np.uint8)
