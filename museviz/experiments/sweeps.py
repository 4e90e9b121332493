"""Every combination of some data sets, models, settings and seeds, as a tidy table."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from museviz import datasets
from museviz._errors import InputError
from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.datasets.wording import choices, quoted
from museviz.experiments.cells import Cell, Protocol, Result, baseline_cell, ial_cell, muse_cell
from museviz.experiments.models import MODELS, PRESETS
from museviz.experiments.running import run_cells
from museviz.ial import IALSettings
from museviz.learners.baselines import BASELINES, INSTALL_PEERS
from museviz.muse.model import MuseRNN
from museviz.muse.settings import MuseSettings
from museviz.runs.learner import CHUNK_SIZE

IAL = "ial"
MAX_CELLS = 100_000
# Compiled work on fewer values than this is over in about the time that processes take to start.
_THREAD_VALUES = 10**8


def sweep(
    data: Any,
    model: Any = "paper",
    *,
    seeds: int | Iterable[int] | None = None,
    windows: bool = False,
    jobs: int = -1,
    cluster: str | None = None,
    cache: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """A row for each run. `data`, `model` and every setting may be one value or a list of them.

    `data` is a Dataset or a catalogue name. `model` is a name from `museviz.experiments.MODELS`, a MuseRNN
    whose settings to start from, a dict of labels and those, or "ial". Baselines take only `chunk_size`.
    `seeds` is a count or a list. With `windows`, each run gives a row for each stretch of its stream.

    Runs go to `jobs` cores, or to the Dask scheduler at the address `cluster`, with the same results. Those
    already in the folder `cache` are not run again. A run that fails has its cause in the column `error`.
    """
    cells = plan(data, model, seeds, settings)
    if windows and "window" not in cells[0].options:
        raise InputError("ial has no windows, since it does not learn from a stream. Leave windows out.")
    compiled = all("settings" in cell.options for cell in cells)
    results = run_cells(
        cells,
        jobs=jobs,
        cluster=cluster,
        threads=compiled and sum(cell.data.X.size for cell in cells) < _THREAD_VALUES,
        folder=None if cache is None else Path(cache),
        progress=progress,
    )
    return (windows_table if windows else runs_table)(results)


def plan(data: Any, model: Any, seeds: Any, settings: Mapping[str, Any]) -> list[Cell]:
    """The cells of a sweep. Everything is checked before any data is loaded."""
    models, axes = _models(model), {name: _values(name, values) for name, values in settings.items()}
    if seeds is not None:
        if "seed" in axes:
            raise InputError("Give seeds or seed, not both.")
        counted = isinstance(seeds, numbers.Integral) and not isinstance(seeds, bool)
        axes["seed"] = _values("seeds", range(seeds) if counted else seeds)
    sources = _values("data", data)
    if (count := len(sources) * len(models) * math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise InputError(f"That is {count:,} runs, and a sweep takes {MAX_CELLS:,}. Give fewer values.")
    is_ial = IAL in models.values()
    if is_ial and len(models) > 1:
        raise InputError("ial learns from a table and the other models from a stream. Sweep them apart.")
    if not is_ial:
        axes = {"chunk_size": [CHUNK_SIZE.default], **axes}
    axes = {name: _checked(name, values, is_ial) for name, values in axes.items()}
    if all(m in BASELINES for m in models.values()) and (unused := axes.keys() - {"chunk_size", "seed"}):
        raise InputError(f"The baselines have no setting {min(unused)}. Add the model paper or tuned.")
    return [
        cell
        for name, dataset in _datasets(sources).items()
        for label, chosen in models.items()
        for cell in _cells({"data": name, "model": label}, dataset, chosen, axes)
    ]


def _cells(labels: dict[str, Any], data: Dataset, model: Any, axes: dict[str, list]) -> Iterator[Cell]:
    if model in BASELINES:
        seeds = axes.get("seed", [0])
        for size, seed in itertools.product(
            axes["chunk_size"], seeds if BASELINES[model].seeded else seeds[:1]
        ):
            yield baseline_cell(
                {**labels, "chunk_size": size, "seed": seed}, data, model, seed, Protocol(size)
            )
        return
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        if model == IAL:
            ial = IALSettings().changed(**point)
            yield ial_cell({**labels, **point, "seed": ial.seed}, data, ial)
        else:
            muse = model.settings.changed(**{k: v for k, v in point.items() if k != "chunk_size"})
            yield muse_cell({**labels, **point, "seed": muse.seed}, data, muse, Protocol(point["chunk_size"]))


def _values(name: str, given: Any) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str | Dataset | pd.DataFrame)
    values = list(itertools.islice(given, MAX_CELLS + 1)) if several else [given]
    if not values:
        raise InputError(f"{name} has no values. Give at least one.")
    return values


def _checked(name: str, values: list[Any], is_ial: bool) -> list[Any]:
    if name == "chunk_size" and not is_ial:
        return list(dict.fromkeys(map(CHUNK_SIZE.check, values)))
    base = IALSettings() if is_ial else MuseSettings()
    return list(dict.fromkeys(getattr(base.changed(**{name: value}), name) for value in values))


def _models(given: Any) -> dict[str, Any]:
    """By label: a MuseRNN, or the name of a baseline or of IAL."""
    if not isinstance(given, Mapping):
        given = {m if isinstance(m, str) else repr(m): m for m in _values("model", given)}
    return {str(label): _model(given[label]) for label in _values("model", given)}


def _model(given: Any) -> Any:
    if isinstance(given, MuseRNN):
        return given
    if not isinstance(given, str) or given not in (*MODELS, IAL):
        raise InputError(f"There is no model called {quoted(given)}. {choices(given, [*MODELS, IAL])}")
    if given in BASELINES and not BASELINES[given].available:
        raise InputError(f"The model {given} comes from River. Install it: {INSTALL_PEERS}.")
    return PRESETS[given]() if given in PRESETS else given


def _datasets(sources: list[Any]) -> dict[str, Dataset]:
    named: dict[str, Dataset] = {}
    for source in sources:
        if not isinstance(source, str | Dataset):
            raise InputError(
                f"data must be a Dataset or a catalogue name, not {type(source).__name__}. "
                "Use museviz.Dataset(X, y) or museviz.read_table(path)."
            )
        data = datasets.load(source) if isinstance(source, str) else source
        if not (data.codes >= 0).any():
            raise InputError(f"{quoted(data.name)} has no labelled row, so nothing could be scored.")
        # Two data sets of one name must not be averaged as one.
        names = itertools.chain([data.name], (f"{data.name} ({n})" for n in itertools.count(2)))
        named[next(name for name in names if name not in named)] = data
    return named


def runs_table(results: Sequence[Result]) -> pd.DataFrame:
    figures = [{k: v for k, v in outcome.items() if not isinstance(v, list | dict)} for _, outcome in results]
    return _labelled([cell.labels for cell, _ in results], pd.DataFrame(figures))


def windows_table(results: Sequence[Result]) -> pd.DataFrame:
    """`row` is where each window ends. A failed run has one row, with its error."""
    parts = [pd.DataFrame(outcome.get("windows") or [outcome]) for _, outcome in results]
    labels = [cell.labels for (cell, _), part in zip(results, parts, strict=True) for _ in range(len(part))]
    return _labelled(labels, pd.concat(parts, ignore_index=True))


def _labelled(labels: list[Mapping[str, Any]], figures: pd.DataFrame) -> pd.DataFrame:
    left = pd.DataFrame(labels)
    left = left.reindex(columns=[*left.columns.drop("seed", errors="ignore"), "seed"])
    errors = figures.pop("error") if "error" in figures else np.nan
    return left.join(figures).assign(error=errors).astype({"error": object})
