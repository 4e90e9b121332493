"""Remedies, measured: the stream is run again with each of some changes, and only a real gain is offered."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from museviz._errors import InputError
from museviz._progress import Progress
from museviz._settings import Setting
from museviz.datasets.wording import counted
from museviz.runs.explaining.changes import Change, changes_for
from museviz.runs.explaining.findings import dominant_class
from museviz.runs.measuring import metrics
from museviz.runs.recording.source import Source
from museviz.runs.recording.tracer import NoTracer
from museviz.runs.recording.training import Teacher

if TYPE_CHECKING:
    from museviz.runs.run import Run

# The part of a long stream that is used: so many rows and values, and fewer rows for a model in Python.
MOST_ROWS, MOST_VALUES, MOST_SLOW_ROWS = 50_000, 8_000_000, 5000
LEAST_ROWS = 200
OTHER_SEEDS, CONFIRMING_SEEDS = 3, 2
MOST_RERUNS = 17
BLOCKS = (
    40  # The scored rows are cut into blocks. Every other one chooses the changes, and the rest test them.
)
LEAST_GAIN = 0.005
ALPHA = 0.05
OFFERED, DOUBTFUL = "offered", "may be a lucky seed"
_MEASURE = Setting("measure", "accuracy", "Measure", "", choices=("accuracy", "balanced_accuracy"))


class Outcome(NamedTuple):
    """How one change did, by one measure."""

    change: Change
    measure: str
    score: float
    gain: float
    verdict: str

    @property
    def offered(self) -> bool:
        return self.verdict == OFFERED


@dataclass
class Trial:
    """A change and its reruns: the first with the run's own seed, and any others with other seeds.

    Each rerun has an entry for every scored row, which says whether it was answered rightly.
    """

    change: Change
    reruns: list[np.ndarray] = field(default_factory=list)
    error: str = ""  # the name of what a user's model raised under this change


class Trials:
    """All the reruns of one run. Making it does the work."""

    def __init__(self, run: Run, measure: str = "accuracy", progress: Progress | None = None) -> None:
        _MEASURE.check(measure)
        if reason := obstacle(run):
            raise InputError(reason)
        self.run, self.rows, self._progress = run, _rows_used(run), progress
        whole, recorded = run.replay.source.data, run.record.rows[: self.rows]
        self._data = whole if self.rows == len(whole) else whole[: self.rows]
        self._scored = metrics.scored(recorded)
        self._labels = recorded["label"][self._scored]
        self._model, self._reruns = run.replay.start.model(), 0
        seed = run.replay.explainer.seed_of(self._model)
        seeds = [] if seed is None else [(seed + step) % 2**32 for step in range(1, OTHER_SEEDS + 1)]

        self._unchanged = Trial(Change("no change"), [recorded["predicted"][self._scored] == self._labels])
        self._trials = [Trial(change) for change in changes_for(run, self._data)]
        # A model that takes no seed gets one plain rerun, in case it draws numbers or was trained before.
        others: list[int | None] = [*seeds] or [None]
        for other in others:
            self._rerun(self._unchanged, other)
        for trial in self._trials:
            self._rerun(trial)
        # What is left of the budget goes to the best of the gains that a lucky seed could explain.
        doubtful = [one.change for one in self.outcomes(measure) if one.verdict == DOUBTFUL]
        for change in doubtful[: (MOST_RERUNS - self._reruns) // CONFIRMING_SEEDS]:
            for other in seeds[:CONFIRMING_SEEDS]:
                self._rerun(next(trial for trial in self._trials if trial.change is change), other)
        self._report(MOST_RERUNS * self.rows)

    def _rerun(self, trial: Trial, seed: int | None = None) -> None:
        run, change, done = self.run, trial.change, self._reruns * self.rows
        self._reruns += 1
        data = self._data.without(*change.without)
        source = Source(data, data.feature_names, run.classes, 0)
        settings = change.settings | ({} if seed is None else {"seed": seed})
        pieces = _predictions(
            run, self._model, settings, Teacher(source, replace(run.protocol, **change.protocol))
        )
        said: list[np.ndarray] = []
        while (row := sum(map(len, said))) < self.rows:
            self._report(done + row)
            # Only the model's own errors are caught. One that `progress` raises must cancel the work.
            try:
                said.append(next(pieces))
            except Exception as error:
                trial.error = type(error).__name__
                return
        trial.reruns.append(np.concatenate(said)[self._scored] == self._labels)

    def _report(self, rows: int) -> None:
        if self._progress:
            self._progress(rows, MOST_RERUNS * self.rows)

    def outcomes(self, measure: str) -> list[Outcome]:
        """Best first."""
        weights = _row_weights(self._labels, measure)
        starts = np.linspace(0, len(weights), BLOCKS, endpoint=False).astype(int)

        def by_block(trial: Trial) -> np.ndarray:
            """(reruns, blocks): each block's share of the score, scaled so that their mean is the score."""
            return BLOCKS * np.add.reduceat(np.array(trial.reruns) * weights, starts, axis=1)

        ran, controls = [trial for trial in self._trials if not trial.error], by_block(self._unchanged)
        blocks = [by_block(trial) for trial in ran]
        verdicts = _verdicts(blocks, controls, constant=float(np.bincount(self._labels, weights).max()))
        found = [
            Outcome(trial.change, measure, one[0].mean(), one[0].mean() - controls[0].mean(), verdict)
            for trial, one, verdict in zip(ran, blocks, verdicts, strict=True)
        ]
        failed = [
            Outcome(trial.change, measure, np.nan, np.nan, f"failed with {trial.error}")
            for trial in self._trials
            if trial.error
        ]
        return sorted(found, key=lambda one: -one.gain) + failed

    def offers(self) -> list[Outcome]:
        """Those for accuracy. Where one class has most of the rows, those for balanced accuracy follow."""
        found = [one for one in self.outcomes("accuracy") if one.offered]
        if dominant_class(self.run):
            known = [one.change for one in found]
            found += [
                one for one in self.outcomes("balanced_accuracy") if one.offered and one.change not in known
            ]
        return found

    def table(self, measure: str) -> pd.DataFrame:
        lines = [
            (
                one.change.title,
                one.score,
                one.gain,
                one.offered,
                one.verdict,
                one.change.settings,
                one.change.protocol,
                list(one.change.without),
            )
            for one in self.outcomes(measure)
        ]
        columns = ["change", measure, "gain", "offered", "verdict", "settings", "protocol", "without"]
        table = pd.DataFrame(lines, columns=columns).astype({measure: float, "gain": float, "offered": bool})
        table.attrs = {"rows": self.rows, "note": self.note}
        return table

    def sentence(self, outcome: Outcome, title: str = "") -> str:
        """As in "With learning_rate=0.3, accuracy goes from 37.0% to 86.1%."."""
        title, measure = title or outcome.change.title, outcome.measure.replace("_", " ")
        how = title.replace("leaving out", "Without", 1) if outcome.change.without else f"With {title}"
        part = f" on the first {self.rows:,} rows" if self.rows < len(self.run.rows) else ""
        sentence = (
            f"{how}, {measure} goes from {outcome.score - outcome.gain:.1%} to {outcome.score:.1%}{part}"
        )
        if outcome.measure != "accuracy":
            plain = next(one for one in self.outcomes("accuracy") if one.change is outcome.change)
            sentence += f", and accuracy from {plain.score - plain.gain:.1%} to {plain.score:.1%}"
        return sentence + "."

    @property
    def note(self) -> str:
        """What was tried, on which rows, and what the unchanged model gives there."""
        whole = len(self.run.rows)
        rows = f"all {whole:,} rows" if self.rows == whole else f"the first {self.rows:,} of {whole:,} rows"
        accuracies = [right.mean() for right in self._unchanged.reruns]
        spread = " to ".join(dict.fromkeys(f"{one:.1%}" for one in (min(accuracies), max(accuracies))))
        seeds = f" with {len(accuracies)} seeds" if len(accuracies) > OTHER_SEEDS else ""
        tried = f"{counted(len(self._trials), 'change')} {'was' if len(self._trials) == 1 else 'were'} tried"
        return f"{tried} on {rows}. Unchanged, the model is right {spread} of the time there{seeds}."


def obstacle(run: Run) -> str:
    """Why no remedies can be tried on this run, or nothing if they can."""
    if run.data is None:
        return "This run does not hold its rows, so it cannot be run again with changes."
    if (count := int(metrics.scored(run.record.rows[: _rows_used(run)]).sum())) < LEAST_ROWS:
        return (
            f"With {counted(count, 'scored row')}, no gain could be told from luck. That takes {LEAST_ROWS}."
        )
    return ""


def is_quick(run: Run) -> bool:
    """Whether the model is compiled, so that a search takes seconds and not minutes."""
    return not run.replay.recording.end.slow_to_copy


def _rows_used(run: Run) -> int:
    """The rows before the first label has come are not counted, since they score nothing."""
    most = MOST_ROWS if is_quick(run) else MOST_SLOW_ROWS
    waiting = int(metrics.scored(run.record.rows).argmax()) // LEAST_ROWS * LEAST_ROWS
    return min(len(run.rows), waiting + min(most, MOST_VALUES // max(len(run.feature_names), 1)))


def _predictions(run: Run, model: Any, settings: dict[str, Any], teacher: Teacher) -> Iterator[np.ndarray]:
    """The classes that an untrained model says, a stretch of rows at a time. Nothing else is recorded."""
    kind: Any = type(run.replay.end)
    source = teacher.source
    learner = kind.fresh(run.replay.explainer.remade(model, **settings), source.features, source.classes)
    while learner.row < source.end:
        yield teacher.feed(learner, min(learner.row + learner.stretch, source.end), NoTracer())["predicted"]


def _row_weights(labels: np.ndarray, measure: str) -> np.ndarray:
    """What each row adds to the measure if it is answered rightly."""
    if measure == "accuracy":
        return np.full(len(labels), 1 / len(labels))
    counts = np.bincount(labels)
    return 1 / (counts[labels] * np.count_nonzero(counts))


def _verdicts(changes: list[np.ndarray], controls: np.ndarray, constant: float) -> list[str]:
    """A verdict for each change, from its (reruns, blocks) scores and those of the unchanged model.

    `constant` is the score of always giving the best single answer. On random labels a change can gain by
    coming nearer to that, and it has learned nothing.
    """
    choosing, testing = slice(0, None, 2), slice(1, None, 2)

    def leads(scores: np.ndarray, part: slice = slice(None)) -> np.ndarray:
        """How far each rerun is ahead of the luckiest seed of the unchanged model."""
        return scores[:, part].mean(axis=1) - controls[:, part].mean(axis=1).max()

    chosen = [leads(scores, choosing)[0] > LEAST_GAIN for scores in changes]

    def holds(scores: np.ndarray) -> bool:
        """A one-sided t-test over the testing blocks, whose α is shared among the chosen changes."""
        gains = (scores[0] - controls.mean(axis=0))[testing]
        needed = (
            -scipy.special.stdtrit(len(gains) - 1, ALPHA / sum(chosen))
            * gains.std(ddof=1)
            / np.sqrt(len(gains))
        )
        return bool(leads(scores, testing)[0] > LEAST_GAIN and gains.mean() > needed)

    def verdict(scores: np.ndarray, is_chosen: bool) -> str:
        if (gain := scores[0].mean() - controls[0].mean()) <= LEAST_GAIN:
            return "too small a gain" if gain > 1e-12 else "no gain"
        if leads(scores).min() <= LEAST_GAIN:
            return "does not hold with other seeds" if len(scores) > 1 else "within what seeds give"
        if not (is_chosen and holds(scores)):
            return "does not hold on all the rows"
        if scores[0].mean() <= constant + LEAST_GAIN:
            return "no better than a constant answer"
        # One seed is enough only if it leads by more than the unchanged model's seeds differ.
        return OFFERED if len(scores) > 1 or leads(scores)[0] > np.ptp(controls.mean(axis=1)) else DOUBTFUL

    return list(map(verdict, changes, chosen))
