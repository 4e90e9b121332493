"""From a recipe to its run, through the cache."""

from __future__ import annotations

import logging
import time
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from museviz import datasets
from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.engine.model import MuseRNN
from museviz.labs.shared import warmup
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import OWN, Own, cache_key, own_data
from museviz.labs.stream.lineup import Lineup
from museviz.labs.stream.models import told
from museviz.labs.stream.recipe import CATALOGUE, Fork, Recipe
from museviz.learners.prequential import begin, prequential
from museviz.runs.recording.protocol import Protocol
from museviz.runs.recording.replay import Replay
from museviz.runs.run import Run

PARTIAL_SECONDS = 2.0
_RECORD_BYTES = 20  # for each row, beside its features
# What a user's model raised, for each run that it cut short.
FAILURES = weakref.WeakKeyDictionary[Run, str]()


def recipe_of(own: Own[Run]) -> Recipe | None:
    """The recipe of the finished run that the visitor brought, if they brought one."""
    return Recipe.of_own(own.result) if own.result else None


def protocol_of(recipe: Recipe, own: Own[Run] | None) -> dict[str, Any]:
    """The keywords of `prequential`. A link cannot hold the weights of a run that a visitor brought."""
    brought = own.result.protocol if own and own.result and recipe.data == OWN else Protocol()
    weights: dict[str, Any] = (
        {"class_weight": brought.class_weight} if isinstance(brought.class_weight, dict) else {}
    )
    if brought.sample_weight is not None:
        weights["sample_weight"] = brought.sample_weight[: recipe.rows]
    return weights | dict(recipe.protocol)


def rehearse() -> None:
    """Learn two rows, so that the compiled code is ready before a visitor needs it."""
    prequential(MuseRNN(), Dataset([[0.0], [1.0]], [0, 1]))


class Runner:
    """Finds the runs of one job. It starts from those that are `known`, by their recipes in row order.

    A fork that cannot apply is left out, with a sentence in `complaints`.
    """

    def __init__(self, own: Own[Run] | None, job: Job, known: dict[Recipe, Run]) -> None:
        self.complaints: list[str] = []
        self._own, self._job, self._known = own, job, dict(known)
        if own and own.result and (brought := recipe_of(own)):
            self._known[brought] = own.result

    def lineup(self, lineup: Lineup, on_partial: Callable[[Run], None]) -> tuple[Lineup, Run, Run | None]:
        """The lineup as it can be shown, its main run, and the run behind.

        `on_partial` gets the main run so far every few seconds, if it has no forks.
        """
        warmup.wait(rehearse, self._job)
        main, run = self.run(lineup.main, None if lineup.main.forks else on_partial)
        lineup = replace(lineup, main=main)
        if lineup.behind is None:
            return lineup, run, None
        try:
            recipe, behind = self.run(lineup.behind)
        except InputError as error:
            self.complaints.append(f"The pinned run was left out. {error}")
            return self.lineup(replace(lineup, pinned=None), on_partial)
        return replace(lineup, pinned=lineup.pinned and recipe), run, behind

    def run(self, recipe: Recipe, on_partial: Callable[[Run], None] | None = None) -> tuple[Recipe, Run]:
        """The recipe with only the forks that apply, and its run."""
        ordered, job = recipe.in_row_order(), self._job
        if ordered in self._known:
            return recipe, self._known[ordered]
        if not recipe.forks:
            return recipe, self._kept(recipe, lambda: self._learn(recipe, on_partial))
        (before, parent), fork = self.run(ordered.parent()), ordered.forks[-1]
        try:
            run = self._kept(before.forked(fork), lambda: _forked(parent, fork, job))
            applied = (*before.forks, fork)
        except InputError as error:
            reason = str(error).removesuffix(" See run.events.")
            self.complaints.append(f"The fork at row {fork.row:,} was left out. {reason}")
            run, applied = parent, before.forks
        return replace(recipe, forks=tuple(one for one in recipe.forks if one in applied)), run

    def _kept(self, recipe: Recipe, compute: Callable[[], Run]) -> Run:
        self._known[recipe] = CACHE.get(cache_key(recipe), self._job, compute, lambda run: run.replay.size)
        return self._known[recipe]

    def _learn(self, recipe: Recipe, on_partial: Callable[[Run], None] | None) -> Run:
        data, shown = _data_for(recipe, self._own, self._job), time.monotonic()
        data = data.without(*recipe.without) if recipe.without else data
        self._job.reserve(data.X.nbytes + _RECORD_BYTES * len(data))
        progress = self._job.progress(f"Learning {len(data):,} rows")
        training = begin(recipe.make_model(), data, Protocol(**protocol_of(recipe, self._own)), progress)
        try:
            for _ in training:
                if on_partial and time.monotonic() - shown > PARTIAL_SECONDS:
                    on_partial(Run.of(Replay(training.recording())))
                    shown = time.monotonic()
        except Exception as error:
            if recipe.model is None or not hasattr(error, "rows"):
                raise
            so_far = training.cut_short(error)
            logging.getLogger("museviz").exception("%s raised an error", recipe.model.title)
            if so_far is None:
                raise InputError(told(error)) from None
            FAILURES[run := Run.of(Replay(so_far))] = f"{told(error)} The run up to there is on show."
            return run
        return Run.of(Replay(training.recording()))


def _forked(run: Run, fork: Fork, job: Job) -> Run:
    job.reserve(run.replay.size)
    return run.fork(fork.row, progress=job.progress("Forking"), **fork.keywords())


def _data_for(recipe: Recipe, own: Own[Run] | None, job: Job) -> Dataset:
    name, rows = recipe.data, recipe.row_limit
    if name == OWN:
        data = own_data(own, "This run was saved without its data, so it cannot be run with other settings.")
        return data[:rows] if rows else data

    def load() -> Dataset:
        if recipe.composed:
            return datasets.compose(name)[:rows] if rows else datasets.compose(name)
        job.reserve(8 * (rows or 0) * int(CATALOGUE["features"][name]))
        job.report(f"Loading {name}")
        return datasets.load(name, rows=rows, progress=job.progress(f"Downloading {name}"))

    return CACHE.get(("data", name, rows), job, load, lambda data: data.X.nbytes)
