"""All that a model is at one moment. A copy of it carries on exactly as the original does."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from museviz.engine import batches
from museviz.engine.kernel.arrays import Batch, Net, Work
from museviz.engine.kernel.phases import BEGIN, PREDICT, REHEARSE, TRAIN
from museviz.engine.link_layout import reset_spare_units
from museviz.engine.net import (
    LayerArrays,
    copy_net,
    layout_of,
    new_net,
    new_work,
    refitted,
    settings_record,
    widen,
    widen_layers,
)
from museviz.engine.uncompiled import uncompiled
from museviz.muse.constants import OPINIONS
from museviz.muse.detectors import Watch
from museviz.muse.layout import Layout
from museviz.muse.settings import MuseSettings
from museviz.runs.recording.tracer import NoTracer, Tracer

MOVED_BY_PREDICTING = ("clock", "feedback", "recent")


class BestLayer(NamedTuple):
    """A copy of the winner at the end of the most accurate window so far: the paper's l_M.

    When layers are reused, it is from the latest window that gave no warning.
    """

    arrays: LayerArrays
    accuracy: float
    layer: int


@dataclass
class State:
    settings: MuseSettings
    # On a live stream these two lists run ahead of the net, which widens when it reaches the row in question.
    features: tuple[str, ...]
    classes: tuple[Any, ...]
    net: Net
    recent: tuple[Batch, ...] = ()
    best: BestLayer | None = None
    watch_from: int = 0  # the drift test reads no row before this
    warned_windows: int = 0  # how many of the latest windows the warning buffer holds
    flat_checks: tuple[int, ...] = ()  # for each feature, how many checks in a row its scale has flattened it
    changes: tuple[tuple[int, MuseSettings], ...] = ()  # a fork's settings, each from its row on
    watch: Watch | None = None  # a detector in place of the paper's test

    def __post_init__(self) -> None:
        self._work: Work | None = None

    @staticmethod
    def new(settings: MuseSettings, features: tuple[str, ...], classes: tuple[Any, ...]) -> State:
        net = new_net(settings, len(features), len(classes))
        state = State(
            settings, features, classes, net, watch_from=settings.window, watch=settings.new_watch()
        )
        state.step(state.new_batch(np.empty((0, len(features))), np.empty(0)), BEGIN, NoTracer())
        return state

    @property
    def row(self) -> int:
        """The next row to predict."""
        return self.net.clock["predicted"].item()

    @property
    def learned(self) -> int:
        """Rows from this one up to `row` are waiting for their labels."""
        return self.net.clock["learned"].item()

    @property
    def winner(self) -> int:
        return self.net.clock["winner"].item()

    @property
    def size(self) -> int:
        """Bytes that a copy keeps alive, beyond the data."""
        said = sum(array.nbytes for batch in self.recent for array in batch[2:])
        best = self.best.arrays.values() if self.best else ()
        return said + sum(array.nbytes for array in (*self.net, *best))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_work": None}

    def copy(self) -> State:
        twin = copy.copy(self)
        twin.net, twin.watch = copy_net(self.net), copy.deepcopy(self.watch)
        return twin

    def detach(self) -> None:
        """Take own copies of the recent rows, so that holding this state does not hold a whole data set."""
        if self.recent:
            first, *arrays = self.gather(self.recent[0].first, self.row)
            self.recent = (Batch(first, *(array.copy() for array in arrays)),)  # type: ignore[union-attr]

    def widen(self, features: int, classes: int) -> None:
        """Shape the arrays for that many features and classes, and for the settings."""
        net, old, new = self.net, layout_of(self.net), Layout.of(self.settings, features, classes)
        if (features, classes, new) != (net.U.shape[2], len(net.feedback), old):
            self.net = refitted(widen(net, features, classes, new), self.settings)
            self._work = None
            if self.best:
                arrays = widen_layers(self.best.arrays, features, classes, old, new)
                self.best = self.best._replace(arrays=arrays)
            if self.settings.steady_growth:  # In older files they keep the prior of the narrower net.
                for arrays in (self.net._asdict(), *([self.best.arrays] if self.best else [])):
                    reset_spare_units(arrays, new)

    def change(self, settings: MuseSettings) -> None:
        self.settings, self.net = settings, refitted(self.net, settings)
        self._work = None
        self.widen(self.net.U.shape[2], len(self.net.feedback))

    def new_batch(self, X: np.ndarray, labels: np.ndarray) -> Batch:
        return batches.new_batch(self.row, X, labels, len(self.classes), self.settings.max_layers)

    def gather(self, start: int, stop: int) -> Batch:
        return batches.gather(self.recent, start, stop, len(self.features), len(self.classes))

    def judged(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray | None]:
        """The ROWs of a stretch as the drift test sees them, and the labelled ones' weights unless all are 1.

        A row of weight 0 is to teach nothing, so it counts as a row without a label.
        """
        rows, weights = (
            batches.rows_of(self.recent, start, stop),
            batches.weights_of(self.recent, start, stop),
        )
        if not self.settings.cautious_alarms or not np.count_nonzero(weights != 1):
            return rows, None
        rows = rows.copy()
        rows["label"][weights == 0] = -1
        return rows, weights[rows["label"] >= 0]

    def step(
        self, batch: Batch, phases: int, tracer: Tracer, chunk_size: int = 0, due: Batch | None = None
    ) -> None:
        """Take a batch through some phases of the compiled step; as one chunk, unless told otherwise.

        When labels come late, `due` holds as many earlier rows, which are scored and learned in its place.
        """
        machine_code()(*self._arguments(batch, phases, tracer, chunk_size, due))

    def _arguments(
        self, batch: Batch, phases: int, tracer: Tracer, chunk_size: int, due: Batch | None = None
    ) -> tuple[Any, ...]:
        rows, batch = len(batch.rows), _typed(batch)
        trace = tracer.reserve(2 * rows if phases & (TRAIN | REHEARSE) else 0)
        # Most copies are checkpoints that never take a step, so the scratch space is made on first use.
        work = self._work = self._work or new_work(self.net)
        config, due = settings_record(self.settings), _typed(due) if due else batch
        return self.net, config, work, batch, due, trace, chunk_size or max(rows, 1), phases

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Predict rows whose labels do not come, each fed the prediction before it. Nothing is changed."""
        batch, last = self._look_ahead(X)
        return np.vstack([batch.feedback[:, : len(last)], last])[1:]

    def opinions(self, raw: np.ndarray) -> np.ndarray:
        """(S, OPINIONS) what the blend would weigh if this were the next row. Nothing is changed."""
        batch, last = self._look_ahead(raw[None])
        return batch.opinions.reshape(-1, OPINIONS)[: len(last)].astype(np.float64)

    def _look_ahead(self, X: np.ndarray) -> tuple[Batch, np.ndarray]:
        """The rows as predicted, and the probabilities of the last."""
        moving = {name: getattr(self.net, name).copy() for name in MOVED_BY_PREDICTING}
        ahead = State(self.settings, self.features, self.classes, self.net._replace(**moving))
        batch = self.new_batch(X, np.full(len(X), -1))
        ahead.step(batch, PREDICT, NoTracer())
        return batch, ahead.net.feedback


def _typed(batch: Batch) -> Batch:
    X = batch.X
    if X.dtype == np.float64 and (flags := X.flags).c_contiguous and not flags.writeable:
        return batch
    X = np.ascontiguousarray(X, np.float64).view()
    X.flags.writeable = False
    return Batch(batch.first, X, *batch[2:])


@functools.cache
def machine_code() -> Callable[..., None]:
    """`step.advance` without Numba's look at the arguments' types, which takes as long as fifty rows.

    So every caller must pass these very types: contiguous arrays, as `new_net` and `new_batch` make them.
    """
    # Numba is slow to import, and a server can send its first page without it.
    import numba

    from museviz.engine.kernel import step

    advance: Any = step.advance
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return uncompiled(advance)
    state = State(MuseSettings(), ("x",), (), new_net(MuseSettings(), 1, 0))
    advance(*state._arguments(state.new_batch(np.empty((0, 1)), np.empty(0)), PREDICT, NoTracer(), 1))
    return advance.get_overload(advance.signatures[0])
