"""Any scikit-learn classifier with `partial_fit` as a Learner."""

from __future__ import annotations

import copy
import inspect
from collections import deque
from typing import Any

import numpy as np
import pandas as pd

from museviz.learners.outside import OutsideLearner
from museviz.learners.outside_words import OutsideExplainer
from museviz.runs.recording.recorder import Lesson
from museviz.runs.recording.source import labels_of
from museviz.runs.recording.tracer import Tracer

# Such a model must be told all its classes and features at the start. When a live stream brings another,
# the model starts again, and first learns from this many of the latest rows.
KEPT_ROWS = 1000


class SklearnLearner(OutsideLearner):
    explainer = OutsideExplainer()

    def __init__(self, net: Any, features: tuple[str, ...], classes: tuple[Any, ...]) -> None:
        super().__init__(net, features, classes)
        self._untrained = copy.deepcopy(net)
        self._latest: deque[tuple[tuple[float, ...], int]] = deque(maxlen=0)
        self._restarting = False
        self._takes_weights = "sample_weight" in inspect.signature(net.partial_fit).parameters

    def go_live(self) -> None:
        self._latest = deque(self._latest, maxlen=KEPT_ROWS)

    @property
    def _fitted(self) -> bool:
        return hasattr(self.net, "classes_")

    def widen(self, features: int, classes: int) -> None:
        super().widen(features, classes)
        self.net, self._restarting = copy.deepcopy(self._untrained), True

    def predict(self, x: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
        p = self.answers(x[None])[0]
        if not self._fitted:
            return self.position.last_label, p, x
        # Asking twice would double the time, so the model is asked for its label only to break a tie.
        if np.count_nonzero(p == p.max()) == 1:
            return int(p.argmax()), p, x
        label = self.net.predict(self._table(x[None]))[0]
        return (self.classes.index(label) if label in self.classes else -1), p, x

    def learn(self, chunk: list[Lesson], tracer: Tracer) -> None:
        taught = [one for one in chunk if one.label >= 0 and one.weight]
        shown = taught if self._takes_weights else self.repeated(taught)
        rows = [(tuple(x.tolist()), label) for x, label, _ in shown]
        earlier = list(self._latest) if self._restarting else []
        self._latest.extend(rows)
        if rows and self.width[1] > 1:
            # A row from before a feature came takes that feature's newest value, or 0 for a new category.
            newest = [0.0 if "=" in name else x for name, x in zip(self.features, chunk[-1][0], strict=False)]
            X = np.array([(*x, *newest[len(x) :]) for x, _ in earlier + rows])
            labels = self._labels(np.array([label for _, label in earlier + rows]))
            first: dict[str, Any] = (
                {} if self._fitted else {"classes": np.unique(self._labels(np.arange(self.width[1])))}
            )
            if self._takes_weights and any(one.weight != 1 for one in taught):
                first["sample_weight"] = np.array([1.0] * len(earlier) + [one.weight for one in taught])
            self.net.partial_fit(self._table(X), labels, **first)
            self._restarting = False

    def answers(self, X: np.ndarray) -> np.ndarray:
        p = np.zeros((len(X), self.width[1]))
        if self._fitted:
            known, table = self.net.classes_, self._table(X)
            has_shares = hasattr(self.net, "predict_proba")
            shares = (
                self.net.predict_proba(table) if has_shares else self.net.predict(table)[:, None] == known
            )
            p[:, [self.classes.index(label) for label in known]] = np.nan_to_num(shares)
        return p

    def _labels(self, codes: np.ndarray) -> np.ndarray:
        return np.array(labels_of(codes, self.classes).tolist())

    def _table(self, X: np.ndarray) -> Any:
        """A model that was fitted on named columns wants them again."""
        return pd.DataFrame(X, columns=self.features) if hasattr(self.net, "feature_names_in_") else X


def is_sklearn_classifier(model: Any) -> bool:
    if isinstance(model, type) or not (hasattr(model, "partial_fit") and hasattr(model, "__sklearn_tags__")):
        return False
    return model.__sklearn_tags__().estimator_type == "classifier"
