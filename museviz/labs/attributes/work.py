"""From a recipe to its result, and to its five approaches, through the cache."""

from __future__ import annotations

import dataclasses
import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from museviz import datasets
from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.ial import APPROACHES, IALResult, train
from museviz.ial.network import SubNetwork
from museviz.labs.attributes.recipe import CATALOGUE, OWN, Recipe
from museviz.labs.shared import warmup
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.jobs import Job

PARTIAL_SECONDS = 0.5
_PHASE_BYTES = 600  # what Python spends on a phase, beside its arrays


@dataclass(frozen=True)
class Own:
    """What one visitor brought, and the Python that reads it. It never enters the shared cache."""

    thing: Dataset | IALResult
    code: str


def rehearse() -> None:
    train(Dataset([[row % 2] for row in range(16)], [row % 2 for row in range(16)]), "batch", batch_units=1)


def cache_key(recipe: Recipe, *more: object) -> tuple[object, ...] | None:
    return None if recipe.data == OWN else (recipe, *more)


def saved_result(recipe: Recipe, own: Own | None) -> IALResult | None:
    """The finished result that the visitor brought, if the recipe asks for just that."""
    if own and isinstance(own.thing, IALResult) and recipe == Recipe(OWN, own.thing.settings):
        return own.thing
    return None


def data_for(recipe: Recipe, own: Own | None, job: Job) -> Dataset:
    if recipe.data == OWN:
        if own is None:
            raise InputError("This link was made with someone's own data. Upload that file to see it.")
        if isinstance(own.thing, IALResult):
            raise InputError("A saved result holds no rows, so it cannot be trained again. Upload its table.")
        return own.thing
    progress = job.progress(f"Downloading {CATALOGUE['title'][recipe.data]}")
    load = functools.partial(datasets.load, recipe.data, progress=progress)
    return CACHE.get(("table", recipe.data), job, load, lambda data: data.X.nbytes)


def result_for(recipe: Recipe, data: Dataset, job: Job, on_partial: Callable[[dict], None]) -> IALResult:
    """`on_partial` gets the errors of the pass under way, about twice a second."""
    warmup.wait(rehearse, job)
    errors: list[tuple[int, float, float]] = []
    shown = time.monotonic()

    def watch(part: SubNetwork) -> None:
        nonlocal shown
        if part.imports.start == 0:
            errors.clear()
        errors.append((part.imports.stop, part.training_error, part.validation_error))
        if len(errors) > 1 and time.monotonic() - shown > PARTIAL_SECONDS:
            on_partial({"features": data.X.shape[1], "errors": errors.copy()})
            shown = time.monotonic()

    def compute() -> IALResult:
        progress = job.progress(f"Training on {data.X.shape[1]:,} features")
        return train(data, progress=progress, _watch=watch, **recipe.keywords())

    return CACHE.get(cache_key(recipe), job, compute, _size_of)


def approach_runs(recipe: Recipe, data: Dataset, seeds: int, job: Job) -> Iterator[pd.DataFrame]:
    """Every approach's test error by seed, as `sweep` gives it; the table so far comes after each seed."""
    warmup.wait(rehearse, job)
    total = seeds * len(APPROACHES)

    def run(seed: int, place: int, approach: str) -> dict[str, Any]:
        def progress(done: int, whole: int | None) -> None:
            share = (seed * len(APPROACHES) + place + done / (whole or 1)) / total
            job.report(f"Seed {seed + 1} of {seeds}: {APPROACHES[approach]}", share)

        result = train(
            data, progress=progress, **recipe.settings.changed(approach=approach, seed=seed).as_dict()
        )
        return {"approach": approach, "seed": seed, "test_error": result.test_error}

    def run_all(seed: int) -> list[dict[str, Any]]:
        return [run(seed, *numbered) for numbered in enumerate(APPROACHES)]

    rows: list[dict[str, Any]] = []
    for seed in range(seeds):
        key = cache_key(comparison_of(recipe), "approaches", seed)
        rows += CACHE.get(key, job, functools.partial(run_all, seed), lambda _: 0)
        yield pd.DataFrame(rows)


def comparison_of(recipe: Recipe) -> Recipe:
    """Without what the five approaches do not depend on."""
    settings = recipe.settings.changed(approach=Recipe().settings.approach, seed=0)
    return dataclasses.replace(recipe, settings=settings, plan=None)


def _size_of(result: IALResult) -> int:
    parts = [part for network in (*result.networks, result.first_pass) if network for part in network.parts]
    curves = sum(_PHASE_BYTES + 2 * phase.training_curve.nbytes for part in parts for phase in part.phases)
    return curves + sum(weights.nbytes for part in parts for weights in part.weights)
