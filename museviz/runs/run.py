"""The Run: the finished record of a model's pass over a stream."""

from __future__ import annotations

import html
import numbers
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._printing import printable_repr
from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.runs import forks, metrics, tables
from museviz.runs.explanation import Explanation
from museviz.runs.protocol import Protocol
from museviz.runs.record import Record
from museviz.runs.replay import Replay
from museviz.runs.signals import Signals, signals
from museviz.runs.source import labels_of


@dataclass(eq=False, repr=False)
class Run:
    """Made by `museviz.prequential`. Rows are numbered as in its data; layers and units from 1.

    `record` and `replay` are what museviz's own tables, figures and labs read. They may change.
    """

    name: str
    drifts: list[int]  # true positions, where the data knows them
    replay: Replay

    @staticmethod
    def of(replay: Replay) -> Run:
        """The run of a replay that has its data."""
        data = replay.source.data
        return Run(data.name, [replay.record.first + row for row in data.drifts], replay)

    @property
    def record(self) -> Record:
        return self.replay.record

    @property
    def data(self) -> Dataset | None:
        """None in a run that was saved without it, which cannot replay."""
        return self.replay.recording.data

    @property
    def chunk_size(self) -> int:
        return self.protocol.chunk_size

    @property
    def protocol(self) -> Protocol:
        """How the labels were given: `chunk_size`, `delay`, `label_share` and the weights."""
        return self.replay.recording.protocol

    @property
    def rows(self) -> range:
        """The run's row numbers. They start at 0, except in a live run that has passed its horizon."""
        return range(self.record.first, self.record.first + len(self.record.rows))

    @property
    def settings(self) -> Any:
        """The model's settings at the end."""
        return self.replay.end.settings

    @property
    def classes(self) -> list[Any]:
        return list(self.replay.end.classes)

    @property
    def feature_names(self) -> list[str]:
        return list(self.replay.end.features)

    @property
    def layers(self) -> int:
        return len(self.replay.end.sizes)

    @property
    def units(self) -> int:
        """At the end, in all layers."""
        return sum(self.replay.end.sizes)

    @property
    def parameters(self) -> int:
        return int(self.replay.end.parameters(np.array(self.layers), np.array(self.units)))

    @cached_property
    def predictions(self) -> np.ndarray:
        """One for each row, in the data's own labels."""
        return labels_of(self.record.rows["predicted"], self.classes)

    @property
    def probabilities(self) -> np.ndarray:
        """(rows, classes) as each row was predicted, in the order of `classes`. A long run replays."""
        return self.replay.probabilities(self.rows.start, self.rows.stop)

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
        scores = metrics.score(self.record.rows[skip:]) if skip else self._scores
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

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The units of each layer (columns) at the start, and after each row (index) that changed them."""
        return tables.sizes_table(self)

    def signals(self, start: int | None = None, stop: int | None = None, points: int = 600) -> Signals:
        """The lab's tracks from row `start` up to `stop`, in at most `points` bins."""
        first = self.checked_row(self.rows.start if start is None else start)
        end = self.checked_row(self.rows.stop if stop is None else stop, past_end=True)
        if end <= first or points < 1:
            raise InputError("stop must come after start, and points must be at least 1.")
        return signals(self, first, end, points)

    def model_at(self, row: int) -> Any:
        """The exact model that predicted `row`. Given the rows from there on, it repeats the run."""
        return self.replay.at(self.checked_row(row, past_end=True)).model()

    def explain(self, row: int) -> Explanation:
        """Why the net changed at `row`, or how near it came to changing."""
        return self.replay.explainer.explain(self, self.checked_row(row))

    def inspect(self, row: int) -> Any:
        """One row from input to score: what every unit and layer made of it."""
        return self.replay.explainer.inspect(self, self.checked_row(row))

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

        Other `settings` hold from that row on. `force` makes a "grow", "prune", "layer" or "drift" happen
        there; `forbid` stops one of those, a "warning" or a "reuse".
        """
        row = self.checked_row(row)
        then = self.replay.at(row)
        changed = forks.changed_settings(then, settings)
        return Run.of(
            self.replay.fork(row, changed, forks.orders(self.replay, row, then, force, forbid), progress)
        )

    def save(self, path: str | PathLike[str], *, data: bool = True) -> None:
        """Write a file that `museviz.load` opens. Without `data` it shows its record but cannot replay."""
        from museviz import storage

        storage.save(self, path, data=data)

    @cached_property
    def _scores(self) -> dict[str, float]:
        return metrics.score(self.record.rows)

    def checked_row(self, row: int, past_end: bool = False) -> int:
        """`row` as an int, or an InputError if the run has no such row."""
        first, last = self.rows.start, self.rows.stop - (not past_end)
        if not isinstance(row, numbers.Integral) or not first <= row <= last:
            horizon = " Earlier rows have passed the live horizon." if first else ""
            raise InputError(f"row must be a whole number from {first:,} to {last:,}, not {row!r}.{horizon}")
        return int(row)

    @property
    def _title(self) -> str:
        return f"{self.replay.end.title} run"

    def _summary(self) -> dict[str, str]:
        scores, kinds = self._scores, self.events["kind"].value_counts()
        return {
            "data": f"{self.name}: {len(self.rows):,} rows, {self.protocol}",
            "accuracy": "{accuracy:.1%} (no-change {no_change:.1%}, majority {majority:.1%})".format(
                **scores
            ),
            "kappa": f"{self.kappa:.2f} (temporal {self.kappa_temporal:.2f})",
            "net": f"layers {self.layers}, units {self.units}, parameters {self.parameters:,}",
            "events": ", ".join(f"{kind} {count:,}" for kind, count in kinds.items()) or "none",
        }

    __str__ = printable_repr

    def __repr__(self) -> str:
        return "\n".join([self._title, *(f"  {name:<9} {text}" for name, text in self._summary().items())])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td style='text-align:left'>{html.escape(text)}</td></tr>"
            for name, text in self._summary().items()
        )
        caption = f"<caption style='text-align:left'><b>{html.escape(self._title)}</b></caption>"
        return f"<table>{caption}{rows}</table>"
