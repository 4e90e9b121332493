"""What a River model can tell of itself: the nodes of its trees, and the alarms of its detectors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from museviz.runs.recording.record import DRIFTED, SHRINK, SPLIT, WARNED

# Counting a forest's leaves takes a tenth as long as learning a row, so it is done only every so many rows.
FOREST_PACE = 50


class Change(NamedTuple):
    kind: int
    amount: int  # of nodes, or of members that raised the alarm
    feature: str | None = None  # that a leaf was split on


class Meter:
    """It is read after every row, so it walks the trees only when a count of leaves has changed."""

    def __init__(self, model: Any) -> None:
        self._model, self._members = model, list(getattr(model, "models", ()))
        self._alarms, self._trees = self._count_alarms(), list(_trees(model))
        self._leaves = self._count_leaves()
        self.nodes, self._tests = self._count_nodes(), self._count_tests()
        self._readings = 0

    def changes(self) -> list[Change]:
        """Since the last reading."""
        found, alarms, trees = [], self._count_alarms(), self._trees
        if alarms != self._alarms or (self._members and self._members != self._model.models):
            counts = zip((WARNED, DRIFTED), alarms, self._alarms, strict=True)
            found = [Change(kind, now - before) for kind, now, before in counts if now > before]
            # An ensemble replaces the members that drift.
            self._alarms, self._members = alarms, list(getattr(self._model, "models", ()))
            self._trees = list(_trees(self._model))
        self._readings += 1
        if trees is self._trees and len(trees) > 1 and self._readings % FOREST_PACE:
            return found
        if (leaves := self._count_leaves()) == self._leaves and trees is self._trees:
            return found
        nodes, tests = self.nodes, self._tests
        self._leaves, self.nodes, self._tests = leaves, self._count_nodes(), self._count_tests()
        if change := self.nodes - nodes:
            found.append(
                Change(SPLIT if change > 0 else SHRINK, abs(change), next(iter(self._tests - tests), None))
            )
        return found

    def _count_leaves(self) -> list[int]:
        return [tree.n_active_leaves + tree.n_inactive_leaves for tree in self._trees]

    def _count_nodes(self) -> int:
        return sum(tree.n_nodes or 1 for tree in self._trees)

    def _count_tests(self) -> Counter[str]:
        """How many branches test each feature. It takes as long as a hundred rows, so forests go without."""
        table = self._trees[0].to_dataframe() if len(self._trees) == 1 else None
        return Counter(() if table is None else table["feature"].dropna())

    def _count_alarms(self) -> tuple[int, int]:
        """The warnings and the drifts that a forest has counted, or else its members."""
        model = self._model
        if hasattr(model, "n_drifts_detected"):
            return model.n_warnings_detected(), model.n_drifts_detected()
        counting = [member for member in self._members if hasattr(member, "n_drifts_detected")]
        return sum(one.n_warnings_detected for one in counting), sum(
            one.n_drifts_detected for one in counting
        )


def _trees(model: Any) -> Iterator[Any]:
    """The Hoeffding trees in a tree, an ensemble or a wrapper."""
    if hasattr(model, "n_active_leaves"):
        yield model
    elif isinstance(members := getattr(model, "models", None), list):
        for member in members:
            yield from _trees(member)
    elif hasattr(model, "model"):
        yield from _trees(model.model)
