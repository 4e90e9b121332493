"""From a recipe to its run, through the cache."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass

from museviz import datasets
from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.labs.shared import warmup
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.jobs import Job
from museviz.labs.stream.recipe import OWN, Recipe
from museviz.muse.model import MuseRNN
from museviz.runs.run import Run, begin, prequential

PARTIAL_SECONDS = 2.0


@dataclass(frozen=True)
class Own:
    """What one visitor brought. It never enters the shared cache."""

    data: Dataset | None
    code: str = "...  # your data"
    run: Run | None = None  # shown as it is, until a control changes

    @property
    def name(self) -> str:
        return self.run.name if self.run else self.data.name if self.data else ""

    def recipe(self) -> Recipe | None:
        return Recipe.of_own(self.run._start.settings, self.run.chunk_size) if self.run else None


def rehearse() -> None:
    prequential(MuseRNN(), Dataset([[0.0], [1.0]], [0, 1]))


def cache_key(recipe: Recipe | None, *more: object) -> tuple[object, ...] | None:
    return None if recipe is None or recipe.data == OWN else (recipe, *more)


def run_for(
    recipe: Recipe, own: Own | None, job: Job, on_partial: Callable[[Run], None], parent: Run | None = None
) -> Run:
    """`on_partial` gets the run so far every few seconds. A fork's `parent` is found unless it is given."""
    warmup.wait(rehearse, job)
    if own and own.run and recipe == own.recipe():
        return own.run

    def compute() -> Run:
        if recipe.forks:
            fork, base = recipe.forks[-1], parent or run_for(recipe.parent(), own, job, on_partial)
            return base.fork(fork.row, progress=job.progress("Forking"), **dict(fork.changes))
        data, shown = _data_for(recipe, own, job), time.monotonic()
        model = MuseRNN(**recipe.settings.as_dict())
        for stage in begin(model, data, recipe.chunk_size, job.progress(f"Learning {len(data):,} rows")):
            if time.monotonic() - shown > PARTIAL_SECONDS:
                on_partial(stage.run())
                shown = time.monotonic()
        return stage.run()

    return CACHE.get(cache_key(recipe), job, compute, _size_of)


def _data_for(recipe: Recipe, own: Own | None, job: Job) -> Dataset:
    if recipe.data == OWN:
        if own is None:
            raise InputError("This link was made with someone's own data. Upload that file to see it.")
        if own.data is None:
            raise InputError("This run was saved without its data, so it cannot be run with other settings.")
        return own.data

    def load() -> Dataset:
        if recipe.composed:
            return datasets.compose(recipe.data)
        job.report(f"Loading {recipe.data}")
        rows = recipe.rows if recipe.cut_short else None
        return datasets.load(recipe.data, rows=rows, progress=job.progress(f"Downloading {recipe.data}"))

    return CACHE.get(("data", recipe.data, recipe.cut_short and recipe.rows), job, load, lambda d: d.X.nbytes)


def _size_of(run: Run) -> int:
    """A run keeps its data alive, so that counts too."""
    record = run._record
    held = (record.rows, record.gauges, record.scores, record.events, run._replayer.source.data.X)
    return sum(array.nbytes for array in held) + sum(state.size for state in run._checkpoints.states)
