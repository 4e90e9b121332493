"""One row at a time, when a row's label comes only after later rows have been predicted."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from museviz.engine import batches, chunks
from museviz.engine.kernel.arrays import Batch
from museviz.engine.model import MuseRNN
from museviz.engine.state import State
from museviz.live.encoder import RowEncoder
from museviz.muse.settings import MuseSettings
from museviz.runs.recording.tracer import NoTracer

BLOCK_ROWS = 1024
# So many late labels, more than others, are no accident.
_EVIDENCE = 20
# The most values that are kept of the rows that wait, until it is known whether their labels will come.
_MOST_VALUES = 500_000


class DelayedModel:
    """Takes each prediction for the stream's next row, and learns as `prequential(delay=…)` does.

    The model's memory of its inputs and answers then moves with the stream, and does not lag with the labels.
    At most `horizon` rows wait; an older one passes as a row without a label.
    """

    def __init__(self, settings: MuseSettings, encoder: RowEncoder, horizon: int) -> None:
        self._settings, self._encoder, self._horizon = settings, encoder, horizon
        self._declared_classes = tuple(encoder.classes)
        self._state: State | None = None
        self._waiting: deque[bytes] = deque()  # the rows without their labels, oldest first
        self._latest: tuple[Any, str, Any] | None = None  # the row, the question and the answer
        self._tracer = NoTracer()

    def take_over(self, state: State | None, waiting: Iterable[Any]) -> None:
        """Go on from a model that expected each label at once, though these rows still wait for theirs."""
        self._state = state
        for x in waiting:
            self._take(self._encoder.row_and_code(x, None)[0])

    def model(self) -> MuseRNN:
        """A copy of the model as it is now. The rows that still wait pass without their labels."""
        if self._state is None:
            return MuseRNN(**self._settings.as_dict())
        state = self._state.copy()
        state.detach()
        chunks.settle(state, self._tracer)
        return MuseRNN._of(state)

    def predict(self, x: Any, question: str) -> tuple[Any, Sequence[Any], list[float]]:
        """As `OneRowModel.predict`. Asking again about the latest row does not make it a second row."""
        if self._latest and self._waiting:
            latest, asked, answer = self._latest
            if (x is latest or question != asked) and _key(self._encoder.known_row(x)) == self._waiting[-1]:
                return answer
        state = self._take(self._encoder.row_and_code(x, None)[0])
        code, shares = self._slot(state, state.row - 1).rows["predicted"][0], state.net.feedback.tolist()
        answer = state.classes[code] if shares else None, state.classes[: len(shares)], shares
        self._latest = x, question, answer
        return answer

    def learn(self, x: Any, y: Any, weight: float) -> None:
        if self._state is None or not self._waiting:
            values, code = self._encoder.row_and_code(x, y)
            state = self._take(values)
        else:
            state, values, code = self._state, self._encoder.known_row(x), self._encoder.code(y)
        slot = self._bring_forward(state, _key(values))
        # A scaler before the model may have changed the row since. The label belongs to the row as it is now.
        slot.X[0], slot.rows["label"], slot.weights[0] = values[: slot.X.shape[1]], code, weight
        state.classes, self._latest = tuple(self._encoder.classes), None
        self._settle_oldest(state)

    def _take(self, values: Sequence[float]) -> State:
        """Predict the row, and leave it waiting."""
        features, classes = tuple(self._encoder.features), tuple(self._encoder.classes)
        if self._state is None:
            self._state = State.new(self._settings, features, self._declared_classes)
        state = self._state
        block = state.recent[-1] if state.recent else None
        fits = block and (block.X.shape[1], block.feedback.shape[1]) == (len(features), len(classes))
        if block is None or not fits or state.row == batches.end_of(block):
            rows = min(2 * len(block.rows), BLOCK_ROWS) if block and fits else 1
            state.features, state.classes = features, classes
            block = chunks.begin_batch(state, np.zeros((rows, len(features))), np.full(rows, -1))
        block.X[state.row - block.first] = values
        chunks.advance(state, block, state.row + 1, 1, self._tracer, delay=self._horizon + 1)
        self._waiting.append(_key(values))
        if len(self._waiting) > self._horizon:
            self._settle_oldest(state)
        return state

    def _bring_forward(self, state: State, key: bytes) -> Batch:
        """The place of the oldest waiting row. A later row that equals `key` is first swapped into it."""
        oldest = self._slot(state, state.learned)
        if self._waiting[0] != key and key in self._waiting:
            at = self._waiting.index(key)
            for one, other in zip(oldest[1:], self._slot(state, state.learned + at)[1:], strict=True):
                if one.shape == other.shape:
                    one[:], other[:] = other.copy(), one.copy()
            self._waiting[at] = self._waiting[0]
        return oldest

    def _settle_oldest(self, state: State) -> None:
        self._waiting.popleft()
        chunks.settle(state, self._tracer, delay=len(self._waiting))

    @staticmethod
    def _slot(state: State, row: int) -> Batch:
        block = next(block for block in state.recent if row < batches.end_of(block))
        return batches.part_of(block, row, row + 1)


class LatenessWatch:
    """Tells from the order of the calls whether labels come late, and keeps the rows that wait for one."""

    def __init__(self) -> None:
        self.waiting: deque[dict[Any, Any]] = deque()  # predicted and not yet learned, oldest first
        self._latest: tuple[Any, str] | None = None  # the row and the question, if the last call predicted
        self._evidence = 0

    def __reduce__(self) -> tuple[Any, ...]:
        # It is no part of the model, so that predicting leaves a pickled or copied model as it was.
        return LatenessWatch, ()

    @property
    def is_sure(self) -> bool:
        return self._evidence >= _EVIDENCE

    def predicted(self, x: dict[Any, Any], question: str) -> None:
        latest, waiting = self._latest, self.waiting
        if not (latest and (x is latest[0] or question != latest[1]) and x == waiting[-1]):
            waiting.append(dict(x))
            if len(waiting) > 1 and len(waiting) * (len(x) + 1) > _MOST_VALUES:
                waiting.popleft()
        self._latest = x, question

    def learned(self, x: dict[Any, Any], encoder: RowEncoder) -> None:
        waiting, follows_prediction, self._latest = self.waiting, self._latest is not None, None
        if len(waiting) < 2:
            waiting.clear()
            return
        if x == waiting[-1] and x != waiting[0]:
            self._evidence -= 1
            waiting.pop()
        elif x in waiting:
            # A table that is predicted and then learned counts once, and not for each of its rows.
            self._evidence += follows_prediction and x != waiting[-1]
            waiting.remove(x)
        else:
            # A scaler before the model has changed the row since, or else the row was never predicted.
            is_late = follows_prediction and _is_nearer(encoder, x, waiting[0], waiting[-1])
            self._evidence += 1 if is_late else -1
            waiting.popleft()
        if self._evidence <= -_EVIDENCE:  # The rows that wait will get no labels.
            self._evidence = 0
            waiting.clear()


def _is_nearer(encoder: RowEncoder, x: Any, one: Any, other: Any) -> bool:
    rows = np.array([encoder.known_row(row) for row in (x, one, other)], float)
    to_one, to_other = np.nansum((rows[1:] - rows[0]) ** 2, axis=1)
    return bool(to_one < to_other)


def _key(values: Sequence[float]) -> bytes:
    return np.array(values, float).tobytes()
