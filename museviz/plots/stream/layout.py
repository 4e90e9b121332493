"""Where things go in a picture of a net: each unit's place, and the diagram's nodes."""

from __future__ import annotations

import heapq
from collections import defaultdict

import numpy as np
import pandas as pd

from museviz.runs.recording.snapshot import Part

MAX_NODES = 10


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
    return list(range(count if count <= MAX_NODES else MAX_NODES - 2 if count <= 40 else 1))


def node_names(names: list[str], noun: str) -> list[str]:
    shown = len(_node_starts(len(names))) - 1
    rest = len(names) - shown
    return names if rest == 1 else [*names[:shown], f"{rest:,} {'more' if shown else noun}"]


def by_node(weights: np.ndarray, count: int) -> np.ndarray:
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
