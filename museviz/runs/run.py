"""The Run: the finished record of a model's pass over a stream."""

from __future__ import annotations

import dataclasses
import html
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._printing import printable_repr
from museviz._progress import Progress
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.datasets.wording import listed, quoted
from museviz.runs.explaining.attribution import Contest
from museviz.runs.explaining.explanation import Explanation
from museviz.runs.explaining.findings import Finding, findings_of
from museviz.runs.explaining.remedies import Trials
from museviz.runs.explaining.shifts import shift_sentence, shifts_table
from museviz.runs.measuring import metrics, mistakes, tables
from museviz.runs.measuring.clock import time_text, with_time
from museviz.runs.measuring.detections import WITHIN, detections_of
from museviz.runs.measuring.health import health_table
from museviz.runs.measuring.metrics import Tally
from museviz.runs.measuring.retention import Retention, retention_of
from museviz.runs.measuring.signals import Signals, signals
from museviz.runs.recording import forks
from museviz.runs.recording.protocol import Protocol
from museviz.runs.recording.record import Record
from museviz.runs.recording.replay import Replay
from museviz.runs.recording.source import labels_of

_BINS = Setting("bins", metrics.CALIBRATION_BINS, "Bins", "", bounds=(1, 1000))


@dataclass(eq=False, repr=False)
class Run:
    """Made by `museviz.prequential`. It holds all that a model said and did, and can go back to any row.

    Rows are numbered as in its data, from 0. Layers and units count from 1, in order of birth.

    Attributes
    ----------
    name : str
        The name of its data.
    drifts : list of int
        The rows at which the concept truly changes, where the data knows them.
    time : pandas.DatetimeIndex or None
        The clock time of each row, where the data has times.
    replay : Replay
        What museviz's own tables, figures and labs read. Its form may change.

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines", rows=3000))
    >>> len(run.predictions), run.accuracy > 0.9
    (3000, True)
    >>> run.fork(1000, force="layer").layers
    2
    """

    name: str
    drifts: list[int]  # true positions, where the data knows them
    replay: Replay
    time: pd.DatetimeIndex | None = None  # of each row, where the data has times

    @staticmethod
    def of(replay: Replay) -> Run:
        """The run of a replay that has its data."""
        data = replay.source.data
        return Run(data.name, [replay.record.first + row for row in data.drifts], replay, data.time)

    @property
    def record(self) -> Record:
        """The arrays behind the tables. Their form is internal, and may change."""
        return self.replay.record

    @property
    def data(self) -> Dataset | None:
        """None in a run that was saved without it, which cannot replay."""
        return self.replay.recording.data

    @property
    def chunk_size(self) -> int:
        """How many rows were predicted before their labels were given."""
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
        """The labels, in the order of the columns of `probabilities`."""
        return list(self.replay.end.classes)

    @property
    def feature_names(self) -> list[str]:
        """The names of the features that the model read."""
        return list(self.replay.end.features)

    @property
    def layers(self) -> int:
        """How many layers the model had at the end."""
        return len(self.replay.end.sizes)

    @property
    def units(self) -> int:
        """At the end, in all layers."""
        return sum(self.replay.end.sizes)

    @property
    def parameters(self) -> int:
        """How many weights the model had at the end."""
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
        """From 0 to 1, over the labelled rows from the time that the first label arrived."""
        return self.quick_scores["accuracy"]

    @property
    def kappa(self) -> float:
        """Cohen's kappa: the gain over guessing with the same class shares."""
        return self.quick_scores["kappa"]

    @property
    def kappa_temporal(self) -> float:
        """The gain over repeating the last label that has arrived."""
        return self.quick_scores["kappa_temporal"]

    def metrics(
        self, skip: int = 0, *, start: int | None = None, stop: int | None = None
    ) -> dict[str, float]:
        """Every measure, the two baselines and the net's final size. A measure that is undefined is NaN.

        The measures are accuracy, kappa, kappa_temporal, balanced_accuracy, macro_f1, auc, log_loss and
        calibration_error. They leave out the first `skip` rows, or cover the rows from `start` up to `stop`.
        """
        if not isinstance(skip, numbers.Integral) or not 0 <= skip < len(self.rows):
            raise InputError(f"skip must be a whole number from 0 to {len(self.rows) - 1:,}, not {skip!r}.")
        if skip and start is not None:
            raise InputError("Give skip or start, not both.")
        start, stop = self.checked_rows(self.rows.start + skip if start is None else start, stop)
        scores = self._scores if stop - start == len(self.rows) else self._score(start, stop)
        return {**scores, "layers": self.layers, "units": self.units, "parameters": self.parameters}

    def measure(self, name: str, start: int | None = None, stop: int | None = None) -> float:
        """One measure of `metrics`. It is quicker than all of them, since most need no probabilities."""
        measure, ends = metrics.MEASURES[metrics.MEASURE.check(name)], self.checked_rows(start, stop)
        return measure.of(
            self._tally(*ends) if measure.needs_probabilities else Tally.of(self.record.between(*ends))
        )

    def confusion(self, start: int | None = None, stop: int | None = None) -> pd.DataFrame:
        """How many rows had each label (index) and each prediction (columns), from `start` up to `stop`."""
        tally = metrics.Tally.of(self.record.between(*self.checked_rows(start, stop)))
        return mistakes.confusion_table(tally, self.classes)

    def by_class(self, start: int | None = None, stop: int | None = None) -> pd.DataFrame:
        """A row for each class: its rows, how often it was predicted, its precision, recall, F1 and AUC."""
        return mistakes.class_table(self._tally(start, stop), self.classes)

    def by_change(self, start: int | None = None, stop: int | None = None) -> pd.DataFrame:
        """The accuracy on rows whose label changed from the one before, and on those where it repeated."""
        part = self._part(start, stop)
        return mistakes.change_table(self.record.rows[part], self.turns[part])

    def calibration(self, start: int | None = None, stop: int | None = None, bins: int = 10) -> pd.DataFrame:
        """Rows in `bins` by the probability of their answer: its mean `confidence`, and their `accuracy`."""
        if (tally := self._tally(start, stop)).probabilities is None:
            raise InputError(self.replay.end.without_data)
        return mistakes.calibration_table(tally, _BINS.check(bins))

    def mistakes(
        self,
        start: int | None = None,
        stop: int | None = None,
        *,
        label: Any = None,
        predicted: Any = None,
        changed: bool | None = None,
    ) -> pd.DataFrame:
        """A row for each mistake: all, or those with that `label`, `predicted` class or `changed` label."""
        part, classes = self._part(start, stop), self.classes
        for given in {label, predicted} - {None, *classes}:
            raise InputError(f"There is no class {quoted(given)}. The classes are {listed(classes)}.")
        label, predicted = (None if given is None else classes.index(given) for given in (label, predicted))
        at = part.start + mistakes.wrong(self.record.rows[part], self.turns[part], label, predicted, changed)
        table = {
            "row": at + self.rows.start,
            **{name: labels_of(self.record.rows[name][at], classes) for name in ("label", "predicted")},
            "changed": self.turns[at] == mistakes.CHANGED,
        }
        return self.with_time(pd.DataFrame(table))

    def detections(self, drifts: Sequence[int] | None = None, within: int = WITHIN.default) -> pd.DataFrame:
        """A row for each true drift and each false alarm.

        A drift's `outcome` is "hit" if an alarm came in the `within` rows from it on, and before the next
        drift. If none did, it is "recalled" if an older layer took over in that time, and else a "miss".
        Every other alarm is a "false alarm".

        Parameters
        ----------
        drifts : list of int, optional
            The rows at which the concept truly changes, if the data does not know them.
        within : int, default 2000
            How old a drift may be when it is found.

        Returns
        -------
        DataFrame
            `alarm` is the row whose label raised the alarm, and `known` the row after which the model acted
            on it. `delay` runs from the drift to `known`, so it counts the wait for the label. `credit`
            falls from 1 for a drift that was found at once to 0 for one found `within` rows later.
        """
        true = self.drifts if drifts is None else sorted({self.checked_row(row) for row in drifts})
        inside = [row for row in true if row in self.rows]
        return self.with_time(detections_of(self, inside, WITHIN.check(within)))

    def retention(self, labels: int = 0, drifts: Sequence[int] | None = None) -> Retention:
        """What did it forget? Test the model, as it stood at the end of each concept, on every concept.

        The tests are on new rows for `lines`, `shapes`, `sea`, both MNISTs and any composed stream. For
        other streams they are on rows from the middle of each concept, which the model may have learned.

        Parameters
        ----------
        labels : int, default 0
            How many rows of a concept the model may learn before it is tested on that concept. A frozen
            layer needs a few labels to take over.
        drifts : list of int, optional
            The rows at which the concept changes, if the data does not know them.

        Returns
        -------
        Retention
            It has the `matrix` of accuracies, `backward_transfer` and `forgetting`.
        """
        return retention_of(self, labels, drifts)

    @cached_property
    def findings(self) -> list[Finding]:
        """The troubles that this run shows. Each has a `kind`, a `sentence` and the `row` to look at."""
        return findings_of(self)

    def remedies(self, measure: str = "accuracy", *, progress: Progress | None = None) -> pd.DataFrame:
        """Run the stream again with up to a dozen changes, and say which of them help.

        It costs up to 20 times the run. On a long stream it uses the first rows only, and `attrs["note"]`
        says how many.

        Parameters
        ----------
        measure : {"accuracy", "balanced_accuracy"}
            What a change is judged by.
        progress : callable, optional
            It is called as `progress(done, total)`, and may raise to cancel.

        Returns
        -------
        pandas.DataFrame
            A row for each change that was tried, best first: the `change`, its `accuracy`, its `gain` over
            this run, whether it is `offered`, and the `verdict`. A change is offered only if its gain is
            beyond what other seeds give, and holds on rows that did not choose it. `settings`, `protocol`
            and `without` hold the model's keywords, those of `prequential`, and the features left out.
        """
        return Trials(self, measure, progress).table(measure)

    def shifts(self) -> pd.DataFrame:
        """The lasting changes in the inputs, whether or not the error rose.

        Returns
        -------
        pandas.DataFrame
            A row for each: its `row`, its `time` if the data has times, the `feature`, and a `sentence`. The
            `kind` is "level", "spread" or "relation". `before` and `after` are then the feature's mean, its
            standard deviation, or its correlation with a class. Only the last kind needs labels.
        """
        return shifts_table(self)

    def attribution(self, row: int) -> pd.Series:
        """What pushed the answer at `row` past the runner-up. It sums to log(p of the one / p of the other).

        For MUSE-RNN there is an entry for each of the winning layer's units, links and votes: what it adds
        beyond its usual value, which is its mean over the 1,000 rows before. The last entry is the lead that
        the answer has when all are at their usual values. A model that has no units is split as in
        `feature_attribution`.
        """
        return Contest.at(self, self.checked_row(row)).by_part()

    def feature_attribution(self, row: int) -> pd.Series:
        """As `attribution`, but among the features: what each adds by being as it is, and not as usual.

        These are Shapley values, estimated from a few hundred questions to the model. For MUSE-RNN, the
        entry "earlier rows" is what the previous label and the memory add. The last entry is the usual lead.
        """
        return Contest.at(self, self.checked_row(row)).by_feature()

    @cached_property
    def windows(self) -> pd.DataFrame:
        """A row for each window: every measure, the baselines, the net's size and the drift test."""
        return self.with_time(tables.windows_table(self).assign(**tables.window_measures(self)), "start")

    @cached_property
    def events(self) -> pd.DataFrame:
        """Every growth, pruning, warning, drift and new layer, with the numbers that caused it."""
        return self.with_time(tables.events_table(self))

    @cached_property
    def lives(self) -> pd.DataFrame:
        """A row for each unit: when it was born and pruned, and its mean activation."""
        return tables.lives_table(self)

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The units of each layer (columns) at the start, and after each row (index) that changed them."""
        return tables.sizes_table(self)

    @cached_property
    def health(self) -> pd.DataFrame:
        """Is the net still able to learn? A row for each keyframe and layer.

        `row` is how many rows the net had met, and `units` the layer's size. `dormant` is the share of its
        units whose mean absolute activation is at most 0.025 of the layer's mean. `rank` is the effective
        rank of its activations, and `weight_norm` the mean absolute value of its incoming weights. A watched
        net is tried on its held-out rows, and any other on the latest 200 rows of its stream.
        """
        return health_table(self)

    def signals(self, start: int | None = None, stop: int | None = None, points: int = 600) -> Signals:
        """The lab's tracks from row `start` up to `stop`, in at most `points` bins."""
        if points < 1:
            raise InputError("points must be at least 1.")
        return signals(self, *self.checked_rows(start, stop), points)

    def model_at(self, row: int) -> Any:
        """The exact model that predicted `row`. Given the rows from there on, it repeats the run."""
        return self.replay.at(self.checked_row(row, past_end=True)).model()

    def explain(self, row: int) -> Explanation:
        """What the model said at `row` and what decided it; then why the net changed, or how near it came.

        At a drift or a warning it also says what changed in the inputs.
        """
        found = self.replay.explainer.explain(self, self.checked_row(row))
        alarmed = self.data is not None and any(one.kind in ("drift", "warning") for one in found.events)
        return dataclasses.replace(found, shifts=shift_sentence(self, found.row)) if alarmed else found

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
        """Write a file that `museviz.load` opens.

        With `data=False` the file holds no row of features and no clock time. It then shows its record, but
        cannot replay.
        """
        from museviz import storage

        storage.save(self, path, data=data)

    @cached_property
    def quick_scores(self) -> dict[str, float]:
        """The measures that need no probabilities, and so no replay."""
        return metrics.score(self.record.rows)

    @cached_property
    def turns(self) -> np.ndarray:
        """For each row, whether its label repeated or changed, in the codes of `runs.measuring.mistakes`."""
        return mistakes.turns(self.record.rows["label"])

    @cached_property
    def _scores(self) -> dict[str, float]:
        return self._score(self.rows.start, self.rows.stop)

    def _score(self, start: int, stop: int) -> dict[str, float]:
        return metrics.score(self.record.between(start, stop), self.replay.known_probabilities(start, stop))

    def _tally(self, start: int | None, stop: int | None) -> Tally:
        ends = self.checked_rows(start, stop)
        return metrics.Tally.of(self.record.between(*ends), self.replay.known_probabilities(*ends))

    def _part(self, start: int | None, stop: int | None) -> slice:
        return slice(*(row - self.rows.start for row in self.checked_rows(start, stop)))

    def time_at(self, row: int) -> str:
        """A row's time in words, or nothing if it has none."""
        return (
            time_text(self.time[row - self.rows.start]) if self.time is not None and row in self.rows else ""
        )

    def where(self, row: int) -> str:
        """A row as sentences name it: "row 1,200", with its time if it has one."""
        return f"row {row:,} ({time})" if (time := self.time_at(row)) else f"row {row:,}"

    def with_time(self, table: pd.DataFrame, rows: str = "row") -> pd.DataFrame:
        """The table, with a column `time` beside its column of `rows` if the run has times."""
        return with_time(table, rows, self.time, self.rows.start)

    def checked_rows(self, start: int | None, stop: int | None) -> tuple[int, int]:
        """The ends of a stretch that is not empty, or an InputError. None is the run's own end."""
        first = self.checked_row(self.rows.start if start is None else start)
        end = self.checked_row(self.rows.stop if stop is None else stop, past_end=True)
        if end <= first:
            raise InputError("stop must come after start.")
        return first, end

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
        scores, kinds = self.quick_scores, self.events["kind"].value_counts()
        measures = {
            "accuracy": "{accuracy:.1%} (no-change {no_change:.1%}, majority {majority:.1%})".format(
                **scores
            ),
            "kappa": f"{self.kappa:.2f} (temporal {self.kappa_temporal:.2f})",
            "balanced": "accuracy {balanced_accuracy:.1%}, macro F1 {macro_f1:.2f}".format(**scores),
        }
        unscored = {"accuracy": "not scored, because no labelled row came after the first label"}
        return {
            "data": f"{self.name}: {len(self.rows):,} rows, {self.protocol}",
            **(measures if np.isfinite(self.accuracy) else unscored),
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
