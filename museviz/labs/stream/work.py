"""From a recipe to its run, through the cache."""

from __future__ import annotations

import time
from collections.abc import Callable

from museviz import datasets
from museviz.datasets import Dataset
from museviz.labs.shared import warmup
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import OWN, Own, cache_key, own_data
from museviz.labs.stream.recipe import Recipe
from museviz.learners.prequential import begin, prequential
from museviz.muse.model import MuseRNN
from museviz.runs.protocol import Protocol
from museviz.runs.replay import Replay
from museviz.runs.run import Run

PARTIAL_SECONDS = 2.0


def recipe_of(own: Own[Run]) -> Recipe | None:
    """The recipe of the finished run that the visitor brought, if they brought one."""
    run = own.result
    return Recipe.of_own(run.replay.start.settings, run.chunk_size) if run else None


def rehearse() -> None:
    """Learn two rows, so that the compiled code is ready before a visitor needs it."""
    prequential(MuseRNN(), Dataset([[0.0], [1.0]], [0, 1]))


def run_for(
    recipe: Recipe,
    own: Own[Run] | None,
    job: Job,
    on_partial: Callable[[Run], None],
    parent: Run | None = None,
) -> Run:
    """`on_partial` gets the run so far every few seconds. A fork's `parent` is found unless it is given."""
    warmup.wait(rehearse, job)
    if own and own.result and recipe == recipe_of(own):
        return own.result

    def compute() -> Run:
        if recipe.forks:
            fork, base = recipe.forks[-1], parent or run_for(recipe.parent(), own, job, on_partial)
            return base.fork(fork.row, progress=job.progress("Forking"), **dict(fork.changes))
        data, shown = _data_for(recipe, own, job), time.monotonic()
        model = MuseRNN(**recipe.settings.as_dict())
        training = begin(
            model, data, Protocol(recipe.chunk_size), job.progress(f"Learning {len(data):,} rows")
        )
        for _ in training:
            if time.monotonic() - shown > PARTIAL_SECONDS:
                on_partial(Run.of(Replay(training.recording())))
                shown = time.monotonic()
        return Run.of(Replay(training.recording()))

    return CACHE.get(cache_key(recipe), job, compute, lambda run: run.replay.size)


def _data_for(recipe: Recipe, own: Own[Run] | None, job: Job) -> Dataset:
    if recipe.data == OWN:
        return own_data(own, "This run was saved without its data, so it cannot be run with other settings.")

    def load() -> Dataset:
        if recipe.composed:
            return datasets.compose(recipe.data)
        job.report(f"Loading {recipe.data}")
        rows = recipe.rows if recipe.cut_short else None
        return datasets.load(recipe.data, rows=rows, progress=job.progress(f"Downloading {recipe.data}"))

    return CACHE.get(("data", recipe.data, recipe.cut_short and recipe.rows), job, load, lambda d: d.X.nbytes)
