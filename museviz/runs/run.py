"""The Run: the finished record of a model's pass over a stream."""

from __future__ import annotations

import html
import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.muse.debugger import forks
from museviz.muse.debugger.inspection import Inspection, inspect
from museviz.muse.debugger.sentences import Explanation, explain
from museviz.muse.engine.checkpoints import Checkpoints, Replayer
from museviz.muse.engine.state import State
from museviz.muse.engine.tracer import Record
from museviz.muse.engine.training import record_stream
from museviz.muse.model import MuseRNN
from museviz.muse.settings import CHUNK_SIZE, MuseSettings
from museviz.runs import metrics, tables
from museviz.runs.signals import Signals, signals
from museviz.runs.source import Source, labels_of


@dataclass(eq=False, repr=False)
class Run:
    """Made by `museviz.prequential`. Rows are numbered as in its data; layers and units from 1."""

    name: str
    drifts: list[int]  # true positions, where the data knows them
    data: Dataset | None  # None in a run saved without it, which cannot replay
    chunk_size: int
    _record: Record
    _checkpoints: Checkpoints
    _end: State
    _shift: int  # the model's row numbers less the run's

    @property
    def rows(self) -> range:
        """The run's row numbers. They start at 0, except in a live run that has passed its horizon."""
        first = self._record.first - self._shift
        return range(first, first + len(self._record.rows))

    @property
    def settings(self) -> MuseSettings:
        """The model's settings at the end."""
        return self._end.settings

    @property
    def classes(self) -> list[Any]:
        return list(self._end.classes)

    @property
    def feature_names(self) -> list[str]:
        return list(self._end.features)

    @property
    def layers(self) -> int:
        return len(self._end.net.layers)

    @property
    def units(self) -> int:
        """At the end, in all layers."""
        return int(self._end.net.layers["units"].sum())

    @property
    def parameters(self) -> int:
        return MuseRNN._of(self._end).parameters

    @cached_property
    def predictions(self) -> np.ndarray:
        """One for each row, in the data's own labels."""
        return labels_of(self._record.rows["predicted"], self._end.classes)

    @property
    def accuracy(self) -> float:
        """From 0 to 1, over all labelled rows."""
        return self._scores["accuracy"]

    @property
    def kappa(self) -> float:
        """Cohen's kappa: the gain over guessing with the same class shares."""
        return self._scores["kappa"]

    @property
    def kappa_temporal(self) -> float:
        """The gain over repeating the last label that has arrived."""
        return self._scores["kappa_temporal"]

    def metrics(self, skip: int = 0) -> dict[str, float]:
        """Accuracy, baselines, kappas and the net's final size, leaving out the first `skip` rows."""
        if not isinstance(skip, numbers.Integral) or not 0 <= skip < len(self.rows):
            raise InputError(f"skip must be a whole number from 0 to {len(self.rows) - 1:,}, not {skip!r}.")
        scores = metrics.score(self._record.rows[skip:]) if skip else self._scores
        return {**scores, "layers": self.layers, "units": self.units, "parameters": self.parameters}

    @cached_property
    def windows(self) -> pd.DataFrame:
        """A row for each window: accuracy, baselines, the net's size and the drift test."""
        return tables.windows_table(self)

    @cached_property
    def events(self) -> pd.DataFrame:
        """Every growth, pruning, warning, drift and new layer, with the numbers that caused it."""
        return tables.events_table(self)

    @cached_property
    def lives(self) -> pd.DataFrame:
        """A row for each unit: when it was born and pruned, and its mean activation."""
        return tables.lives_table(self)

    def signals(self, start: int | None = None, stop: int | None = None, points: int = 600) -> Signals:
        """The lab's tracks from row `start` up to `stop`, in at most `points` bins."""
        first = self._model_row(self.rows.start if start is None else start)
        end = self._model_row(self.rows.stop if stop is None else stop, past_end=True)
        if end <= first or points < 1:
            raise InputError("stop must come after start, and points must be at least 1.")
        return signals(self, first, end, points)

    def model_at(self, row: int) -> MuseRNN:
        """The exact model that predicted `row`. Given the rows from there on, it repeats the run."""
        state = self._replayer.state_at(self._model_row(row, past_end=True))
        state.detach()
        return MuseRNN._of(state)

    def explain(self, row: int) -> Explanation:
        """Why the net changed at `row`, or how near it came to changing."""
        return explain(self, self._model_row(row))

    def inspect(self, row: int) -> Inspection:
        """One row from input to score: what every unit and layer made of it."""
        return inspect(self, self._model_row(row))

    def fork(
        self,
        row: int,
        *,
        force: str | None = None,
        forbid: str | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Run:
        """What if? A run that equals this one up to `row`, and then differs.

        Other `settings` hold from that row on. `force` makes a "grow", "prune" or "layer" happen there;
        `forbid` stops one of those, a "warning" or a "drift".
        """
        start = forks.amended_start(self, self._model_row(row), force, forbid, settings)
        return finish(run_in_stages(start, self._replayer.source, self.chunk_size, self._shift, progress))

    def save(self, path: str | PathLike[str], *, data: bool = True) -> None:
        """Write a file that `museviz.load` opens. Without `data` it shows its record but cannot replay."""
        from museviz import storage

        storage.save(self, path, data=data)

    @property
    def _start(self) -> State:
        return self._checkpoints.states[0]

    @cached_property
    def _sizes(self) -> pd.DataFrame:
        return tables.sizes_table(self)

    @cached_property
    def _scores(self) -> dict[str, float]:
        return metrics.score(self._record.rows)

    @cached_property
    def _replayer(self) -> Replayer:
        if self.data is None:
            raise InputError(
                "This run was saved without its data, so it cannot replay. Save it with data=True."
            )
        source = Source(self.data, self._end.features, self._end.classes, self._record.first)
        return Replayer(source, self.chunk_size, self._record, self._checkpoints)

    def _model_row(self, row: int, past_end: bool = False) -> int:
        first, last = self.rows.start, self.rows.stop - (not past_end)
        if not isinstance(row, numbers.Integral) or not first <= row <= last:
            horizon = " Earlier rows have passed the live horizon." if first else ""
            raise InputError(f"row must be a whole number from {first:,} to {last:,}, not {row!r}.{horizon}")
        return int(row) + self._shift

    def _summary(self) -> dict[str, str]:
        scores, kinds = self._scores, self.events["kind"].value_counts()
        delay = "each row" if self.chunk_size == 1 else f"every {self.chunk_size:,} rows"
        return {
            "data": f"{self.name}: {len(self.rows):,} rows, labels after {delay}",
            "accuracy": "{accuracy:.1%} (no-change {no_change:.1%}, majority {majority:.1%})".format(
                **scores
            ),
            "kappa": f"{self.kappa:.2f} (temporal {self.kappa_temporal:.2f})",
            "net": f"layers {self.layers}, units {self.units}, parameters {self.parameters:,}",
            "events": ", ".join(f"{kind} {count:,}" for kind, count in kinds.items()) or "none",
        }

    def __repr__(self) -> str:
        return "\n".join(["MUSE-RNN run", *(f"  {name:<9} {text}" for name, text in self._summary().items())])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td style='text-align:left'>{html.escape(text)}</td></tr>"
            for name, text in self._summary().items()
        )
        return f"<table><caption style='text-align:left'><b>MUSE-RNN run</b></caption>{rows}</table>"


@dataclass
class Stage:
    """A run under way."""

    state: State
    source: Source
    chunk_size: int
    shift: int
    parts: list[Record]
    checkpoints: Checkpoints

    def run(self) -> Run:
        """The run so far."""
        whole, done = self.source.data, self.state.row - self.source.first
        data = whole if done == len(whole) else whole[:done]
        drifts = [self.source.first - self.shift + row for row in data.drifts]
        checkpoints = Checkpoints(list(self.checkpoints.states))
        record = Record.join(self.parts)
        return Run(
            data.name, drifts, data, self.chunk_size, record, checkpoints, self.state.copy(), self.shift
        )


def run_in_stages(
    state: State, source: Source, chunk_size: int, shift: int, progress: Progress | None = None
) -> Iterator[Stage]:
    """Train `state`, pausing every few thousand rows so that the caller can look at the run so far."""
    stage = Stage(state, source, chunk_size, shift, [], Checkpoints([state.copy()]))
    for part in record_stream(state, source, chunk_size, stage.checkpoints):
        stage.parts.append(part)
        if progress:
            progress(state.row - source.first, len(source.data))
        yield stage


def finish(stages: Iterator[Stage]) -> Run:
    *_, last = stages
    return last.run()


def begin(
    model: MuseRNN, data: Dataset, chunk_size: int, progress: Progress | None = None
) -> Iterator[Stage]:
    """The stages of a run of a copy of `model`."""
    if not isinstance(model, MuseRNN):
        raise InputError(f"model must be a museviz.MuseRNN, not {type(model).__name__}.")
    if not isinstance(data, Dataset):
        raise InputError(f"data must be a Dataset, not {type(data).__name__}. Use museviz.Dataset(X, y).")
    if not len(data):
        raise InputError("The data has no rows.")
    chunk_size = CHUNK_SIZE.check(chunk_size)
    state = (
        model._state.copy()
        if model._state
        else State.new(model.settings, tuple(data.feature_names), tuple(data.classes))
    )
    source = Source(data, state.features, state.classes, state.row)
    # A model from the middle of a live run meets its later classes and features as the original did.
    if (source.features, source.classes) != (state.features, state.classes):
        state.features, state.classes = source.features, source.classes
        state.widen(len(source.features), len(source.classes))
    return run_in_stages(state, source, chunk_size, state.row, progress)


def prequential(
    model: MuseRNN, data: Dataset, chunk_size: int = 1, *, progress: Progress | None = None
) -> Run:
    """Test, then train: predict `chunk_size` rows, learn from their labels, and so on to the end.

    It trains `model`, so a second call carries on from there. `progress(done, total)` is called every few
    thousand rows; if it raises, or the call is interrupted, the model is left as it was.
    """
    run = finish(begin(model, data, chunk_size, progress))
    model._state = run._end.copy()
    model._state.detach()
    return run
