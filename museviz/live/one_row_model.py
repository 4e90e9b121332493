"""A model that takes one row at a time, in a few microseconds, and learns just as `prequential` does."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from museviz.live.keyed_rows import KeyedEncoder
from museviz.live.tape import Tape
from museviz.muse.engine import batches, chunks, window_end
from museviz.muse.engine.net import new_work, settings_record
from museviz.muse.engine.state import State, machine_code
from museviz.muse.engine.tracer import NoTracer
from museviz.muse.kernel import step
from museviz.muse.kernel.arrays import PER_LAYER, Batch
from museviz.muse.model import MuseRNN
from museviz.muse.settings import MuseSettings

MAX_BLOCK = 1024


class RowByRow:
    """With a `horizon`, a Tape takes the same rows in bulk, which costs far less than tracing each one."""

    def __init__(self, settings: MuseSettings, encoder: KeyedEncoder, horizon: int | None = None) -> None:
        self.tape: Tape | None = None
        self._settings, self._encoder, self._horizon = settings, encoder, horizon
        self._declared_classes = tuple(encoder.classes)
        self._state: State | None = None
        self._lane: _Lane | None = None

    def __getstate__(self) -> dict[str, Any]:
        # A lane is views of the state's arrays, and a copy of a view is no longer one.
        return {**self.__dict__, "_lane": None}

    def model(self) -> MuseRNN:
        """A copy of the model as it is now."""
        if self._state is None:
            return MuseRNN(**self._settings.as_dict())
        state = self._state.copy()
        state.detach()
        return MuseRNN._of(state)

    def predict(self, x: Any) -> tuple[Any, Sequence[Any], list[float]]:
        """The likeliest label, which is None while no class is known; the classes; their probabilities."""
        encoder = self._encoder
        if self._state is None and encoder.classes:
            # The first weights depend on the features, and only learning may settle those.
            trial = RowByRow(self._settings, KeyedEncoder(encoder.features, encoder.classes))
            trial._encoder.admit(x, None)
            trial._begin()
            return trial.predict(x)
        values = encoder.known(x)
        if self._state is None or not encoder.classes:
            return None, (), []
        if self._lane is None:
            self._lane = _Lane(self._state, None)
        code, shares = self._lane.predict(values)
        return self._state.classes[code], self._state.classes, shares

    def learn(self, x: Any, y: Any) -> None:
        values, code = self._encoder.admit(x, y)
        if self._lane is None or not self._lane.learn(values, code):
            self._learn_in_full(values, code)
        if self.tape:
            self.tape.add_encoded(np.array(values, np.float64), code)

    def _begin(self) -> State:
        self._state = State.new(self._settings, tuple(self._encoder.features), self._declared_classes)
        if self._horizon:
            self.tape = Tape(self.model(), horizon=self._horizon, name="recorded", encoder=self._encoder)
        return self._state

    def _learn_in_full(self, values: Sequence[float], code: int) -> None:
        """For a row that may change the net's shape, or that the block of rows has no room for."""
        state = self._state or self._begin()
        block = self._lane.block if self._lane else None
        features, classes = tuple(self._encoder.features), tuple(self._encoder.classes)
        wider = (features, classes) != (state.features, state.classes)
        if block is None or wider or state.row == batches.end_of(block):
            # Blocks start small, or a stream that keeps bringing features would leave each nearly empty.
            rows = 1 if block is None or wider else min(2 * len(block.rows), MAX_BLOCK)
            state.features, state.classes = features, classes
            block = chunks.begin_batch(state, np.zeros((rows, len(features))), np.full(rows, -1))
        at = state.row - block.first
        block.X[at], block.rows["label"][at] = values, code
        self._lane = None
        chunks.advance(state, block, state.row + 1, 1, NoTracer())
        self._lane = _Lane(state, block)


class _Lane:
    """The compiled step with its arguments made ready, good until the net may next change shape."""

    def __init__(self, state: State, block: Batch | None) -> None:
        net = self._net = state.net
        self.block, self._row, self._stop = block, state.row, state.row
        self._config, self._trace = settings_record(state.settings), NoTracer().arrays
        self._work, self._advance = new_work(net), machine_code()
        self._width, self._classes = len(state.features), len(state.classes)
        # Predicting writes to the clock and its like, though never to a layer. So it is done on copies.
        moving = {name: a for name, a in net._asdict().items() if name not in PER_LAYER and a.size}
        self._ahead = net._replace(**{name: array.copy() for name, array in moving.items()})
        self._copies = [(_bytes(getattr(self._ahead, name)), _bytes(a)) for name, a in moving.items()]
        self._asked = np.zeros((1, self._width))
        self._question = state.new_batch(_read_only(self._asked), np.full(1, -1))
        self._answer, self._asking = self._question.rows["predicted"], threading.Lock()
        if block is not None:
            self._X, self._labels = _read_only(block.X), block.rows["label"]
            # A feature that has been named but always missing widens the net with its first value.
            if net.U.shape[2] == self._width:
                self._stop = min(batches.end_of(block), window_end.next_decision(state))

    def predict(self, values: Sequence[float]) -> tuple[int, list[float]]:
        ahead = self._ahead
        with self._asking:
            self._asked[0] = values
            for copy, original in self._copies:
                copy[:] = original
            self._advance(ahead, self._config, self._work, self._question, self._trace, 1, step.PREDICT)
            return self._answer.item(), ahead.feedback.tolist()

    def learn(self, values: Sequence[float], code: int) -> bool:
        """False, and nothing done, if the row needs more than the compiled step."""
        row, block = self._row, self.block
        if block is None or row >= self._stop or len(values) != self._width or code >= self._classes:
            return False
        at = row - block.first
        block.X[at], self._labels[at] = values, code
        one = slice(at, at + 1)
        batch = Batch(row, self._X[one], block.rows[one], block.votes[one], block.feedback[one])
        self._advance(self._net, self._config, self._work, batch, self._trace, 1, step.TEST_THEN_TRAIN)
        self._row = row + 1
        return True


def _bytes(array: np.ndarray) -> memoryview:
    return array.view(np.uint8).data.cast("B")


def _read_only(X: np.ndarray) -> np.ndarray:
    view = X.view()
    view.flags.writeable = False
    return view
