"""The compiled MUSE-RNN as a Learner."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np

from museviz.engine import batches, chunks
from museviz.engine.debugger.sentences import MuseExplainer
from museviz.engine.kernel.arrays import INVERSE_SD, MEAN, ORDER
from museviz.engine.model import Layer, MuseRNN, layer_of
from museviz.engine.state import State
from museviz.learners.blended import BlendedSnapshot
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.record import KINDS
from museviz.runs.recording.tracer import Tracer


def _of_state(name: str) -> Any:
    """An attribute that is the state's own."""
    return property(lambda self: getattr(self.state, name), lambda self, new: setattr(self.state, name, new))


class CompiledLearner(BlendedSnapshot, Learner):
    explainer = MuseExplainer()
    features, classes, settings = _of_state("features"), _of_state("classes"), _of_state("settings")
    row, winner, size = _of_state("row"), _of_state("winner"), _of_state("size")

    def __init__(self, state: State) -> None:
        self.state = state

    @staticmethod
    def resumed(model: MuseRNN) -> CompiledLearner | None:
        return CompiledLearner(model._state.copy()) if model._state else None

    @staticmethod
    def fresh(model: MuseRNN, features: tuple[str, ...], classes: tuple[Any, ...]) -> CompiledLearner:
        return CompiledLearner(State.new(model.settings, features, classes))

    @property
    def waiting(self) -> int:
        return self.state.row - self.state.learned

    @property
    def waiting_labels(self) -> np.ndarray:
        if not self.waiting:
            return np.empty(0, int)
        return batches.rows_of(self.state.recent, self.state.learned, self.state.row)["label"]

    @property
    def width(self) -> tuple[int, int]:
        return self.state.net.U.shape[2], len(self.state.net.feedback)

    @property
    def window(self) -> int:
        return self.settings.window

    @property
    def max_parts(self) -> int:
        return self.settings.max_layers

    @property
    def stretch(self) -> int:
        return 1000 if len(self.features) > 100 else 4000

    @property
    def scores(self) -> list[float]:
        return self.state.net.layers["score"].tolist()

    @property
    def sizes(self) -> list[int]:
        return self.state.net.layers["units"].tolist()

    @property
    def scaling(self) -> tuple[np.ndarray, np.ndarray]:
        return self.state.net.scaler[MEAN], self.state.net.scaler[INVERSE_SD]

    @property
    def y_prev(self) -> np.ndarray:
        return self.state.net.feedback

    @property
    def class_counts(self) -> np.ndarray:
        return self.state.net.class_counts

    @property
    def call(self) -> str:
        return repr(MuseRNN(**self.settings.as_dict()))

    def layer(self, index: int) -> Layer:
        return layer_of(self.state, index)

    @property
    def blend_weights(self) -> np.ndarray:
        return self.state.net.blend

    def opinions(self, raw: np.ndarray) -> np.ndarray:
        return self.state.opinions(raw)

    def near_rows(self) -> tuple[np.ndarray, np.ndarray]:
        net, kept = self.state.net, self.state.net.clock["near_count"].item()
        return net.near.T[:kept], net.near_labels[:kept]

    def backup(self) -> tuple[np.ndarray, int] | None:
        weights, clock = self.state.net.backup, self.state.net.clock[0]
        has_both = weights.size and clock["last_label"] >= 0
        return (weights, max(self.row - int(clock["labelled_row"]), 1)) if has_both else None

    def stamp(self, index: int) -> Hashable:
        net = self.state.net
        return net.c[index].tobytes(), net.b[index].tobytes(), int(net.layers["units"][index])

    def model(self) -> MuseRNN:
        state = self.state.copy()
        state.detach()
        return MuseRNN._of(state)

    def hand_back(self, model: MuseRNN) -> None:
        model._state = self.model()._state

    def copy(self) -> CompiledLearner:
        return CompiledLearner(self.state.copy())

    def detach(self) -> None:
        self.state.detach()

    def widen(self, features: int, classes: int) -> None:
        self.state.widen(features, classes)

    def feed(
        self,
        X: np.ndarray,
        labels: np.ndarray,
        chunk_size: int,
        tracer: Tracer,
        delay: int = 0,
        weights: np.ndarray | None = None,
    ) -> np.ndarray:
        return chunks.feed(self.state, X, labels, chunk_size, tracer, delay, weights)

    def settle(self, tracer: Tracer) -> None:
        chunks.settle(self.state, tracer)

    def catch_up(self) -> None:
        chunks.apply_changes(self.state, self.row)

    def plan(self) -> tuple[list[tuple[int, Any]], list[tuple[int, str, int]]]:
        orders = [(row, KINDS[kind], verdict) for row, kind, verdict in self.state.net.orders.tolist()]
        return list(self.state.changes), orders

    def schedule(self, row: int, settings: Any | None, orders: list[tuple[int, int]]) -> None:
        state = self.state
        if settings is not None:
            state.changes = (*(change for change in state.changes if change[0] < row), (row, settings))
        replaced = {(row, kind) for kind, _ in orders}
        earlier = [order for order in state.net.orders.tolist() if order[:2] not in replaced]
        state.net = state.net._replace(orders=np.array(earlier + [(row, *one) for one in orders], ORDER))
