"""A snapshot of a MUSE-RNN whose answer may be a blend, as the tuned model's is."""

from __future__ import annotations

from abc import abstractmethod

import numpy as np
import scipy

from museviz.engine.debugger.snapshot import NetSnapshot
from museviz.muse.constants import BACKUP, NEAR, NEIGHBOURS, OWN, TOUCHING
from museviz.muse.equations import CLIP, softmax
from museviz.muse.tuned_equations import backup_logits
from museviz.runs.explaining.plane import Plane

VISIBLE_VOTE = 0.75  # A lesser weight hardly moves a border, and the search would slow the film.


class BlendedSnapshot(NetSnapshot):
    @property
    @abstractmethod
    def blend_weights(self) -> np.ndarray:
        """The weight of each opinion; empty if nothing is blended."""

    @abstractmethod
    def opinions(self, raw: np.ndarray) -> np.ndarray:
        """(S, OPINIONS) what the blend would weigh if this were the next row."""

    @abstractmethod
    def near_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The scaled rows that may vote, and their labels."""

    @abstractmethod
    def backup(self) -> tuple[np.ndarray, int] | None:
        """The linear backup's weights and the age of the last label, if there are both."""

    def blended(self, raw: np.ndarray) -> np.ndarray | None:
        weights = self.blend_weights
        return self.opinions(raw) * weights if len(weights) else None

    def answers(self, X: np.ndarray) -> np.ndarray:
        if not len(weights := self.blend_weights):
            return super().answers(X)
        return softmax(np.array([self.opinions(raw) for raw in X]) @ weights)

    def surface(self, plane: Plane, size: int) -> np.ndarray:
        """The last label is left out of the blend, so that the picture does not flip with every row."""
        own, weights = super().surface(plane, size), self.blend_weights
        if not len(weights) or not own.size:
            return own
        logits = weights[OWN] * np.log(own + 1e-30)
        X = self._scaled(plane.rows(Plane.grid(size), len(self.means))).clip(-CLIP, CLIP)
        rows, labels = self.near_rows()
        if len(labels) and weights[NEAR] > VISIBLE_VOTE:
            logits += weights[NEAR] * _votes(rows, labels, X, own.shape[2]).reshape(own.shape)
        if backup := self.backup():
            say = weights[BACKUP] * (1 - 1 / np.sqrt(backup[1]))
            logits += say * backup_logits(backup[0], self.class_counts, X).reshape(own.shape)
        return softmax(logits)


def _votes(rows: np.ndarray, labels: np.ndarray, X: np.ndarray, classes: int) -> np.ndarray:
    """`tuned_equations.near_vote` for the thousands of points of a picture, through a search tree."""
    distances, nearest = scipy.spatial.KDTree(rows).query(X, k=range(1, min(NEIGHBOURS, len(rows)) + 1))
    say = 1 / np.sqrt(distances**2 + TOUCHING)
    votes = np.einsum("rn,rnc->rc", say, np.eye(classes)[labels[nearest]])
    return votes / say.sum(axis=1, keepdims=True)
