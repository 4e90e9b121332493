"""More rows of a stream's concepts than the stream itself holds, for the streams that museviz makes."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np

from museviz._errors import InputError
from museviz.datasets import generators, mnist
from museviz.datasets.composer import SEED, Segment, compose, parse_segments, rule_of
from museviz.datasets.dataset import Dataset

Rows = tuple[np.ndarray, np.ndarray]  # features and labels

_COMPOSED = {"lines": generators.lines, "shapes": generators.shapes}
_IMAGES = {
    "rotated-mnist": (mnist.rotated, mnist.unseen_rotated, mnist.ROTATED_ROWS // 5),
    "permuted-mnist": (mnist.permuted, mnist.unseen_permuted, mnist.IMAGES // 4),
}
_OTHER_SEED = SEED.check(2**62 + 1)
_ROWS_COMPARED = 20


def unseen_rows(data: Dataset, count: int) -> list[Rows] | None:
    """`count` new rows for each stretch between two of the data's drifts, or None if there are none to have.

    The name only says where to look. A user's file may have the same one, and so does a slice from the
    middle of a stream, so the data's rows are checked too.
    """
    if data.name in _IMAGES:
        make, _, block = _IMAGES[data.name]
        fits = data.drifts == list(range(block, len(data), block)) and mnist.ready()
        if not (fits and _starts_as(data, _first_images(make))):
            return None
        found = [_images(data.name, concept, count) for concept in range(len(data.drifts) + 1)]
    elif data.name == "sea":
        found = _sea(data, count)
    else:
        found = _composed(data, count)
    return found if found and all(len(labels) == count for _, labels in found) else None


@functools.lru_cache(maxsize=2)
def _first_images(make: Callable[..., Dataset]) -> Dataset:
    return make(_ROWS_COMPARED, None)


@functools.lru_cache(maxsize=10)
def _images(name: str, concept: int, count: int) -> Rows:
    return _IMAGES[name][1](concept, count)


def _starts_as(data: Dataset, stream: Dataset) -> bool:
    first = slice(min(_ROWS_COMPARED, len(data)))
    return np.array_equal(data.X[first], stream.X[first]) and np.array_equal(data.y[first], stream.y[first])


def _sea(data: Dataset, count: int) -> list[Rows]:
    twin = generators.sea(_OTHER_SEED)
    if data.drifts != twin[: len(data)].drifts or not _starts_as(data, generators.sea()):
        return []
    spans = list(pairwise([0, *twin.drifts, len(twin)]))[: len(data.drifts) + 1]
    return [(twin.X[start:stop][:count], twin.y[start:stop][:count]) for start, stop in spans]


def _composed(data: Dataset, count: int) -> list[Rows]:
    try:
        segments = parse_segments(_COMPOSED[data.name]().name if data.name in _COMPOSED else data.name)
    except InputError:
        return []
    starts = [0, *accumulate(segment.rows for segment in segments)]
    if data.X.shape[1] != 2 or len(data) > starts[-1]:
        return []
    concepts: dict[int, Segment] = {}  # the last segment of each concept, by the concept's first row
    for at, (start, segment) in enumerate(zip(starts, segments, strict=False)):
        if start < len(data):
            if not _follows(data[start + segment.transition : start + segment.rows], segment):
                return []
            goes_on = at and segments[at - 1].concept == segment.concept
            concepts[max(concepts) if goes_on else start] = segment
    if list(concepts) != [0, *data.drifts]:
        return []
    made = [
        compose([Segment(segment.concept, count, segment.noise)], _OTHER_SEED + start)
        for start, segment in concepts.items()
    ]
    return [(one.X, one.y) for one in made]


def _follows(rows: Dataset, segment: Segment) -> bool:
    """Whether the labels are those of the segment's rule, but for as many as its noise may flip."""
    if np.abs(rows.X).max(initial=0) > 1 or np.isnan(rows.X).any():
        return False
    flipped, expected = (
        np.count_nonzero(rows.y != rule_of(segment.concept)(*rows.X.T)),
        segment.noise * len(rows),
    )
    return bool(abs(flipped - expected) <= 5 * math.sqrt(expected))
