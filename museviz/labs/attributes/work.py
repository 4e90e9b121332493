"""From a recipe to its result, and to its five approaches, through the cache."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from museviz import datasets
from museviz.datasets import Dataset
from museviz.ial import APPROACHES, IALResult, train
from museviz.ial.columns import features_of, with_features
from museviz.ial.network import SubNetwork
from museviz.ial.settings import approach_title
from museviz.labs.attributes.recipe import CATALOGUE, Recipe
from museviz.labs.shared import warmup
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import OWN, Own, cache_key, own_data

PARTIAL_SECONDS = 0.5
ONLY_A_RESULT = "A saved result holds no rows, so it cannot be trained again. Upload its table."
_PHASE_BYTES = 600  # what Python spends on a phase, beside its arrays


def rehearse() -> None:
    """Train on a tiny table, so that the compiled code is ready before a visitor needs it."""
    train(Dataset([[row % 2] for row in range(16)], [row % 2 for row in range(16)]), "batch", batch_units=1)


def data_for(recipe: Recipe, own: Own[IALResult] | None, job: Job) -> Dataset:
    if recipe.data == OWN:
        return own_data(own, ONLY_A_RESULT)
    progress = job.progress(f"Downloading {CATALOGUE['title'][recipe.data]}")
    load = functools.partial(datasets.load, recipe.data, progress=progress)
    return CACHE.get(("table", recipe.data), job, load, lambda data: data.X.nbytes)


def result_for(recipe: Recipe, data: Dataset, job: Job, on_partial: Callable[[dict], None]) -> IALResult:
    """`on_partial` gets the errors of the pass under way, about twice a second."""
    warmup.wait(rehearse, job)
    columns = recipe.in_use(data)
    features = len(features_of(data, columns))
    errors: list[tuple[int, float, float]] = []
    shown = time.monotonic()

    def watch(part: SubNetwork) -> None:
        nonlocal shown
        if part.imports.start == 0:
            errors.clear()
        errors.append((part.imports.stop, part.training_error, part.validation_error))
        if len(errors) > 1 and time.monotonic() - shown > PARTIAL_SECONDS:
            on_partial({"features": features, "errors": errors.copy()})
            shown = time.monotonic()

    def compute() -> IALResult:
        progress = job.progress(f"Training on {features:,} features")
        return train(data, columns=columns, progress=progress, _watch=watch, **recipe.keywords())

    return CACHE.get(cache_key(recipe), job, compute, _size_of)


def approach_runs(recipe: Recipe, data: Dataset, seeds: int, job: Job) -> Iterator[pd.DataFrame]:
    """Every approach's test error by seed, as `sweep` gives it; the table so far comes after each seed."""
    warmup.wait(rehearse, job)
    data = with_features(data, features_of(data, recipe.in_use(data)))
    total, criterion = seeds * len(APPROACHES), recipe.settings.criterion

    def run(seed: int, place: int, approach: str) -> dict[str, Any]:
        def progress(done: int, whole: int | None) -> None:
            share = (seed * len(APPROACHES) + place + done / (whole or 1)) / total
            job.report(f"Seed {seed + 1} of {seeds}: {approach_title(approach, criterion)}", share)

        result = train(
            data, progress=progress, **recipe.settings.changed(approach=approach, seed=seed).as_dict()
        )
        return {"approach": approach, "criterion": criterion, "seed": seed, "test_error": result.test_error}

    def run_all(seed: int) -> list[dict[str, Any]]:
        return [run(seed, *numbered) for numbered in enumerate(APPROACHES)]

    rows: list[dict[str, Any]] = []
    for seed in range(seeds):
        key = cache_key(recipe.for_approaches(), "approaches", seed)
        rows += CACHE.get(key, job, functools.partial(run_all, seed), lambda _: 0)
        yield pd.DataFrame(rows)


def _size_of(result: IALResult) -> int:
    parts = [part for network in (*result.networks, result.first_pass) if network for part in network.parts]
    curves = sum(_PHASE_BYTES + 2 * phase.training_curve.nbytes for part in parts for phase in part.phases)
    return curves + sum(weights.nbytes for part in parts for weights in part.weights)
