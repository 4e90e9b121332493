"""Recalls: the times that a frozen layer took over and stayed. They are read off the record of winners."""

from __future__ import annotations

import dataclasses
from itertools import pairwise

import numpy as np

from museviz.runs.recording.record import EVENT, NEW_LAYER, RECALL, Record, join_records

# A layer reigns once it has answered this share of the rows in so many blocks running.
BLOCK, SHARE, BLOCKS = 100, 0.7, 2


def with_recalls(record: Record) -> Record:
    """A recall's `source` is the layer that had reigned, `candidates` the rows that were looked at, and
    `score` the share of those that the recalled layer answered."""
    winners = np.ascontiguousarray(record.rows["winner"])
    if len(winners) < BLOCK * BLOCKS or winners.min() == winners.max():
        return record
    added = record.events[record.events["kind"] == NEW_LAYER]
    born = dict(zip(added["layer"].tolist(), added["effective"].tolist(), strict=True))
    found = []
    reigns = _reigns(winners)
    for (_, before), (start, layer) in pairwise(reigns):
        at = _hand_over(winners, start, layer) if layer != before else None
        if at is not None and record.first + at - born.get(layer, -np.inf) >= BLOCK:
            after = winners[at : at + BLOCK * BLOCKS]
            found.append(
                (
                    record.first + at - 1,
                    record.first + at,
                    layer,
                    before,
                    len(after),
                    np.count_nonzero(after == layer) / len(after),
                )
            )
    events = np.zeros(len(found), EVENT)
    events[["row", "effective", "layer", "source", "candidates", "score"]] = found
    events["kind"], events["unit"] = RECALL, -1
    return dataclasses.replace(record, events=join_records([record.events, events]))


def _reigns(winners: np.ndarray) -> list[tuple[int, int]]:
    """The first row of each, to the nearest block, and its layer."""
    blocks = winners[: len(winners) // BLOCK * BLOCK].reshape(-1, BLOCK)
    usual = np.partition(blocks, BLOCK // 2, axis=1)[:, BLOCK // 2]
    holders = np.where((blocks == usual[:, None]).mean(axis=1) >= SHARE, usual, -1)
    starts = np.flatnonzero(np.diff(holders, prepend=-2))
    lasting = (np.diff(starts, append=len(holders)) >= BLOCKS) & (holders[starts] >= 0)
    return list(zip((starts[lasting] * BLOCK).tolist(), holders[starts[lasting]].tolist(), strict=True))


def _hand_over(winners: np.ndarray, start: int, layer: int) -> int | None:
    """The first row near `start` at which the layer took over, and from which it answered most rows."""
    first = max(start - 2 * BLOCK, 0)
    # A byte for each row: searching and counting in so few is many times quicker than with NumPy.
    own = (winners[first : start + 2 * BLOCK] == layer).tobytes()
    at = 0
    while at := own.find(b"\0\1", at) + 1:
        if all(own.count(1, at, at + rows) / len(own[at : at + rows]) >= SHARE for rows in (10, BLOCK)):
            return first + at
    return None
