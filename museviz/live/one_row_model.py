"""A model that takes one row at a time, in a few microseconds, and learns just as `prequential` does."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from museviz.engine import batches, chunks, window_end
from museviz.engine.kernel.arrays import Batch
from museviz.engine.kernel.phases import PREDICT, TEST_THEN_TRAIN
from museviz.engine.model import MuseRNN
from museviz.engine.net import new_work, settings_record
from museviz.engine.state import MOVED_BY_PREDICTING, State, machine_code
from museviz.live.encoder import RowEncoder
from museviz.live.late_labels import DelayedModel
from museviz.live.tape import Tape
from museviz.muse.settings import MuseSettings
from museviz.runs.recording.tracer import NoTracer

# Learned rows are written into a block, which the engine allocates for up to this many rows at once.
MAX_BLOCK_ROWS = 1024


class OneRowModel:
    """Predicts and learns single rows. Most go straight to the compiled step; the rest go through the engine.

    With a `horizon`, the rows are also recorded. A second copy of the model learns them in bulk for that,
    which costs far less than recording each row as it comes.
    """

    def __init__(self, settings: MuseSettings, encoder: RowEncoder, horizon: int | None = None) -> None:
        self.tape: Tape | None = None
        self._settings, self._encoder, self._horizon = settings, encoder, horizon
        self._declared_classes = tuple(encoder.classes)
        self._state: State | None = None
        self._prepared: _PreparedStep | None = None

    def __getstate__(self) -> dict[str, Any]:
        # The prepared step shares memory with the state's arrays. A pickled or copied one would not, so it
        # is left out and prepared again when it is next needed.
        return {**self.__dict__, "_prepared": None}

    def model(self) -> MuseRNN:
        """A copy of the model as it is now."""
        if self._state is None:
            return MuseRNN(**self._settings.as_dict())
        state = self._state.copy()
        state.detach()
        return MuseRNN._of(state)

    def predict(self, x: Any, question: str = "") -> tuple[Any, Sequence[Any], list[float]]:
        """The likeliest label (None while no class is known), the classes, and their probabilities.

        `question` tells two kinds of call apart, which only a `DelayedModel` needs.
        """
        encoder = self._encoder
        if self._state is None and encoder.classes:
            # The first weights depend on the features, which a prediction must not fix. So until the first
            # row is learned, a throwaway model answers.
            trial = OneRowModel(self._settings, RowEncoder(encoder.features, encoder.classes))
            with warnings.catch_warnings(action="ignore"):  # Learning the row will give them.
                trial._encoder.row(x)
            trial._create_state()
            return trial.predict(x)
        values = encoder.known_row(x)
        if self._state is None or not encoder.classes:
            return None, (), []
        if self._prepared is None:
            self._prepared = _PreparedStep(self._state, None)
        code, probabilities = self._prepared.predict(values)
        return self._state.classes[code], self._state.classes, probabilities

    def learn(self, x: Any, y: Any, weight: float) -> None:
        values, code = self._encoder.row_and_code(x, y)
        if self._prepared is None or not self._prepared.learn(values, code, weight):
            self._learn_through_engine(values, code, weight)
        if self.tape:
            self.tape.add_encoded(values, code, self.tape.times.split(x)[1], weight)

    def delayed(self, waiting: Iterable[Any], horizon: int) -> DelayedModel:
        """What takes this model's place once labels are seen to come late."""
        successor = DelayedModel(self._settings, self._encoder, horizon)
        successor.take_over(self._state, waiting)
        return successor

    def _create_state(self) -> State:
        self._state = State.new(self._settings, tuple(self._encoder.features), self._declared_classes)
        if self._horizon:
            self.tape = Tape(self.model(), horizon=self._horizon, name="recorded", encoder=self._encoder)
        return self._state

    def _learn_through_engine(self, values: Sequence[float], code: int, weight: float) -> None:
        """The slow way, for a row that may change the net's shape or that finds the block full."""
        state = self._state or self._create_state()
        block = self._prepared.block if self._prepared else None
        features, classes = tuple(self._encoder.features), tuple(self._encoder.classes)
        wider = (features, classes) != (state.features, state.classes)
        if block is None or wider or state.row == batches.end_of(block):
            # Blocks start small, or a stream that keeps bringing features would leave each nearly empty.
            rows = 1 if block is None or wider else min(2 * len(block.rows), MAX_BLOCK_ROWS)
            state.features, state.classes = features, classes
            block = chunks.begin_batch(state, np.zeros((rows, len(features))), np.full(rows, -1))
        at = state.row - block.first
        block.X[at], block.rows["label"][at], block.weights[at] = values, code, weight
        self._prepared = None
        chunks.advance(state, block, state.row + 1, 1, NoTracer())
        self._prepared = _PreparedStep(state, block)


class _PreparedStep:
    """The compiled step with its arguments built once, because building them costs more than a row does.

    It can be used until the block is full or the net may change shape. Without a block it only predicts.
    """

    def __init__(self, state: State, block: Batch | None) -> None:
        net = self._net = state.net
        self._state, self._learned = state, net.clock["learned"]
        self.block, self._row, self._stop_row = block, state.row, state.row
        self._config, self._trace = settings_record(state.settings), NoTracer().arrays
        self._work, self._advance = new_work(net), machine_code()
        self._width, self._classes = len(state.features), len(state.classes)
        # The step moves the row count and the fed-back output even when it only predicts. So predictions use
        # a scratch net, which has its own copy of those and shares the rest with the real one.
        unshared = {name: getattr(net, name) for name in MOVED_BY_PREDICTING if getattr(net, name).size}
        self._scratch_net = net._replace(**{name: array.copy() for name, array in unshared.items()})
        self._copies = [(_bytes(getattr(self._scratch_net, name)), _bytes(a)) for name, a in unshared.items()]
        self._query_row = np.zeros((1, self._width))
        self._query = state.new_batch(_read_only(self._query_row), np.full(1, -1))
        self._predicted, self._query_lock = self._query.rows["predicted"], threading.Lock()
        if block is not None:
            self._X, self._labels = _read_only(block.X), block.rows["label"]
            # A feature that has always been missing has no weights yet. Its first value will widen the net,
            # so until then every row goes through the engine.
            if net.U.shape[2] == self._width:
                self._stop_row = min(batches.end_of(block), window_end.next_decision(state))

    def predict(self, values: Sequence[float]) -> tuple[int, list[float]]:
        scratch = self._scratch_net
        with self._query_lock:
            self._query_row[0] = values
            for copy, original in self._copies:
                copy[:] = original
            self._advance(
                scratch, self._config, self._work, self._query, self._query, self._trace, 1, PREDICT
            )
            return self._predicted.item(), scratch.feedback.tolist()

    def learn(self, values: Sequence[float], code: int, weight: float) -> bool:
        """Learn the row and return True, or do nothing and return False if it needs the engine."""
        row, block = self._row, self.block
        if block is None or row >= self._stop_row or len(values) != self._width or code >= self._classes:
            return False
        at = row - block.first
        block.X[at], self._labels[at], block.weights[at] = values, code, weight
        one = slice(at, at + 1)
        said = block.rows[one], block.votes[one], block.feedback[one], block.weights[one], block.opinions[one]
        batch = Batch(row, self._X[one], *said)
        self._advance(self._net, self._config, self._work, batch, batch, self._trace, 1, TEST_THEN_TRAIN)
        self._row = row + 1
        if self._learned.item() == row:  # An alarm has held the row back.
            chunks.finish_chunk(self._state, batch, 1, NoTracer())
            self.__init__(self._state, block)  # type: ignore[misc]
        return True


def _bytes(array: np.ndarray) -> memoryview:
    """The array's memory. Copying a few bytes through it is faster than assigning to the array."""
    return array.view(np.uint8).data.cast("B")


def _read_only(X: np.ndarray) -> np.ndarray:
    view = X.view()
    view.flags.writeable = False
    return view
