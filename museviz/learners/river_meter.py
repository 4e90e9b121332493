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
        self._model = model
        parts = list(_parts(model))
        self._alarms, self._trees = _count_alarms(parts), _trees(parts)
        self._leaves = self._count_leaves()
        self.nodes, self._tests = self._count_nodes(parts), self._count_tests()
        self._readings = 0

    def changes(self) -> list[Change]:
        """Since the last reading."""
        # An ensemble builds its members on first use, and replaces those that drift.
        parts = list(_parts(self._model))
        alarms, trees = _count_alarms(parts), _trees(parts)
        counts = zip((WARNED, DRIFTED), alarms, self._alarms, strict=True)
        found = [Change(kind, now - before) for kind, now, before in counts if now > before]
        # A wrapper that retrains its model keeps no count, so its detector is asked.
        if getattr(getattr(self._model, "drift_detector", None), "drift_detected", False):
            found.append(Change(DRIFTED, 1))
        same_trees = trees == self._trees
        self._alarms, self._trees, self._readings = alarms, trees, self._readings + 1
        if same_trees and len(trees) > 1 and self._readings % FOREST_PACE:
            return found
        if (leaves := self._count_leaves()) == self._leaves and same_trees:
            return found
        nodes, tests = self.nodes, self._tests
        self._leaves, self.nodes, self._tests = leaves, self._count_nodes(parts), self._count_tests()
        if change := self.nodes - nodes:
            found.append(
                Change(SPLIT if change > 0 else SHRINK, abs(change), next(iter(self._tests - tests), None))
            )
        return found

    def _count_leaves(self) -> list[int]:
        return [tree.n_active_leaves + tree.n_inactive_leaves for tree in self._trees]

    def _count_nodes(self, parts: list[Any]) -> int:
        """A tree that has met no row counts as its root, and so does one that is still to be built."""
        return sum(tree.n_nodes or 1 for tree in self._trees) + sum(map(_trees_to_come, parts))

    def _count_tests(self) -> Counter[str]:
        """How many branches test each feature. It takes as long as a hundred rows, so forests go without."""
        table = self._trees[0].to_dataframe() if len(self._trees) == 1 else None
        return Counter(() if table is None else table["feature"].dropna())


def _parts(model: Any) -> Iterator[Any]:
    """The model and what answers for it: its members, the model that it wraps, or its last step."""
    yield model
    if _is_tree(model):
        return
    if isinstance(members := getattr(model, "models", None), list):
        for member in members:
            yield from _parts(member)
    elif steps := getattr(model, "steps", None):
        yield from _parts(next(reversed(steps.values())))
    elif hasattr(model, "model"):
        yield from _parts(model.model)
    elif hasattr(model, "_ask_for_label"):
        yield from _parts(model.classifier)


def _is_tree(part: Any) -> bool:
    return hasattr(type(part), "n_active_leaves")


def _trees(parts: list[Any]) -> list[Any]:
    return [part for part in parts if _is_tree(part)]


def _trees_to_come(part: Any) -> int:
    """The members of an ensemble of Hoeffding trees that has not built them yet."""
    if getattr(part, "models", None) != []:
        return 0
    is_forest = hasattr(part, "grace_period")
    each = 1 if is_forest else len(_trees(list(_parts(getattr(part, "model", None)))))
    return each * getattr(part, "n_models", 0)


def _count_alarms(parts: list[Any]) -> tuple[int, int]:
    """The warnings and the drifts so far. A forest counts them by a method, other members in an attribute."""
    warnings = drifts = 0
    for part in parts:
        if (found := getattr(part, "n_drifts_detected", None)) is not None:
            warned = getattr(part, "n_warnings_detected", 0)
            warnings += warned() if callable(warned) else warned
            drifts += found() if callable(found) else found
    return warnings, drifts
