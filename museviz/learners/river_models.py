"""Any River classifier or pipeline as a Learner, with what its trees and drift detectors can tell."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.learners.outside import OutsideLearner
from museviz.learners.outside_words import OutsideExplainer
from museviz.runs.record import DRIFTED, SHRINK, SPLIT, WARNED
from museviz.runs.snapshot import Plane
from museviz.runs.tracer import Tracer

# River answers one row at a time, so its surface is computed on a grid of at most this many cells a side.
GRID = 32


class RiverLearner(OutsideLearner):
    explainer = OutsideExplainer()
    unit_name = "node"

    def __init__(self, net: Any, features: tuple[str, ...], classes: tuple[Any, ...]) -> None:
        super().__init__(net, features, classes)
        self.title = type(_last_step(net)).__name__
        # A model for two classes knows them only as False and True.
        self._binary = not getattr(net, "_multiclass", True)
        self._check_classes(len(classes))
        self._leaves, self._alarms = _leaves(net), _alarms(net)
        self._nodes = [tree.n_nodes or 1 for tree in _trees(net)]
        self._splits = _splits(net)
        self.has_detectors = hasattr(_last_step(net), "drift_detector")

    @property
    def sizes(self) -> list[int]:
        return [sum(self._nodes)] if self._nodes else []

    def widen(self, features: int, classes: int) -> None:
        self._check_classes(classes)
        super().widen(features, classes)

    def predict(self, x: np.ndarray) -> tuple[int, np.ndarray]:
        return self._code(self.net.predict_one(self._row(x))), x

    def learn(self, chunk: list[tuple[np.ndarray, int]], tracer: Tracer) -> None:
        self.labelled(chunk)
        for row, (x, label) in enumerate(chunk, self.row - len(chunk)):
            if label >= 0:
                self.net.learn_one(self._row(x), self._label(label))
                self._notice(row, tracer)

    def answers(self, X: np.ndarray) -> np.ndarray:
        p = np.zeros((len(X), self.width[1] + 1))  # The last column takes answers that are no class.
        for into, x in zip(p, map(self._row, X), strict=True):
            try:
                shares = self.net.predict_proba_one(x)
            except NotImplementedError:
                shares = {self.net.predict_one(x): 1.0}
            for label, share in shares.items():
                into[self._code(label)] = share
        return p[:, :-1]

    def surface(self, plane: Plane, size: int) -> np.ndarray:
        coarse = min(size, GRID)
        cells = np.arange(size) * coarse // size
        return super().surface(plane, coarse)[np.ix_(cells, cells)]

    def _check_classes(self, count: int) -> None:
        if self._binary and count > 2:
            raise InputError(
                f"{self.title} tells only two classes apart, and the data has {count}. "
                "Wrap it in river.multiclass.OneVsRestClassifier."
            )

    def _row(self, x: np.ndarray) -> dict[str, float]:
        return {name: value for name, value in zip(self.features, x.tolist(), strict=False) if value == value}

    def _label(self, code: int) -> Any:
        label = self.classes[code]
        return bool(code) if self._binary and not set(self.classes[:2]) <= {0, 1} else label

    def _code(self, label: Any) -> int:
        return next((code for code in range(self.width[1]) if self._label(code) == label), -1)

    def _notice(self, row: int, tracer: Tracer) -> None:
        """Record the alarms, and the changes of size, that learning from a row brought."""
        when = {"row": row, "effective": self.row}
        if (alarms := _alarms(self.net)) != self._alarms:
            for kind, now, before in zip((WARNED, DRIFTED), alarms, self._alarms, strict=True):
                if now > before:
                    tracer.add_event(kind=kind, candidates=now - before, **when)
            self._alarms = alarms
        if (leaves := _leaves(self.net)) == self._leaves:
            return
        self._leaves, before = leaves, sum(self._nodes)
        self._nodes, splits = [tree.n_nodes or 1 for tree in _trees(self.net)], _splits(self.net)
        name = next(iter(splits - self._splits), None)
        self._splits = splits
        if change := sum(self._nodes) - before:
            tracer.add_event(
                kind=SPLIT if change > 0 else SHRINK,
                layer=0,
                units=sum(self._nodes),
                candidates=abs(change),
                source=self.features.index(name) if name in self.features else -1,
                **when,
            )


def is_river_classifier(model: Any) -> bool:
    """River is not imported to find out: a model of its kind has loaded it already."""
    kinds = type(_last_step(model)).__mro__
    return any(kind.__module__.startswith("river.") and kind.__name__ == "Classifier" for kind in kinds)


def _last_step(model: Any) -> Any:
    steps = getattr(model, "steps", None)
    return next(reversed(steps.values())) if isinstance(steps, dict) and steps else model


def _trees(model: Any) -> Iterator[Any]:
    """The Hoeffding trees in a tree, an ensemble or a pipeline."""
    if hasattr(model, "n_active_leaves"):
        yield model
    elif (inner := getattr(model, "model", None)) is not None and not hasattr(model, "models"):
        yield from _trees(inner)
    elif (last := _last_step(model)) is not model:
        yield from _trees(last)
    else:
        for member in getattr(model, "models", ()):
            yield from _trees(member)


def _leaves(model: Any) -> list[int]:
    """A count for each tree that changes when the tree does, and costs nothing to read."""
    return [tree.n_active_leaves + tree.n_inactive_leaves for tree in _trees(model)]


def _splits(model: Any) -> Counter[str]:
    """How many branches test each feature. River has no public way to ask that is quick."""
    roots = [tree._root for tree in _trees(model) if hasattr(tree._root, "iter_branches")]
    return Counter(getattr(branch, "feature", "") for root in roots for branch in root.iter_branches())


def _alarms(model: Any) -> tuple[int, int]:
    """The warnings and the drifts that a forest has counted, or else its members."""
    model = _last_step(model)
    if callable(getattr(model, "n_drifts_detected", None)):
        return model.n_warnings_detected(), model.n_drifts_detected()
    members = getattr(model, "models", ())
    warnings, drifts = (
        sum(getattr(member, name, 0) for member in members)
        for name in ("n_warnings_detected", "n_drifts_detected")
    )
    return warnings, drifts
