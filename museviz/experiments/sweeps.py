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
from museviz._settings import Settings, unknown_setting
from museviz.datasets import Dataset
from museviz.datasets.wording import choices, quoted
from museviz.engine.model import MuseRNN
from museviz.experiments.cells import SKIP, Cell, Result, Terms, baseline_cell, ial_cell, model_cell
from museviz.experiments.models import MODELS, NAMED
from museviz.experiments.running import run_cells
from museviz.ial import IALSettings
from museviz.learners.baselines import BASELINES, INSTALL_PEERS
from museviz.learners.kinds import declared_settings, is_model, keywords_of, kind_of, remade, title_of
from museviz.learners.seeding import seeded, seeds_of
from museviz.muse.settings import MuseSettings
from museviz.runs.recording import protocol
from museviz.runs.recording.protocol import CHUNK_SIZE

IAL = "ial"
MAX_CELLS = 100_000
# The keywords that every stream model takes.
TERMS = {**protocol.SETTINGS, SKIP.name: SKIP}
_PROTOCOL = (*TERMS, "sample_weight")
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
    """Run every combination of some data sets, models, settings and seeds.

    Each run starts from an untrained model. `data`, `model` and every setting may be one value or a list.

    Parameters
    ----------
    data : Dataset or str
        A Dataset, or a name from the catalogue.
    model : object, default "paper"
        A name from `museviz.experiments.MODELS`, any model that `prequential` takes, a dict of labels and
        those, or "ial".
    seeds : int or list of int, optional
        How many seeds, from 0, or which. They reach every seed inside a wrapper or a pipeline. A model that
        draws no random numbers is run once, and has False in the column `seeded`.
    windows : bool, default False
        Give a row for each of about 60 stretches of each run.
    jobs : int, default -1
        How many cores to use, or -1 for all.
    cluster : str, optional
        The address of a Dask scheduler to run on. The results are the same.
    cache : path, optional
        A folder that keeps finished runs, so that they are not made again.
    progress : callable, optional
        It is called with (done, total) as runs end.
    **settings
        A setting is varied in each model that has it. Every stream model takes the keywords of
        `prequential`, such as `delay`, and `skip`, which leaves the first rows out of a run's measures.

    Returns
    -------
    DataFrame
        A row for each run, with a column for each measure and for the detections. `seconds` is processor
        time after compiling. A run that failed has its cause in `error`.

    Examples
    --------
    >>> import museviz as mv
    >>> data = mv.datasets.load("lines", rows=1000)
    >>> table = mv.sweep(data, ["paper", "no-change"], seeds=2, jobs=1)
    >>> table[["model", "seed"]].values.tolist()
    [['paper', 0], ['paper', 1], ['no-change', 0]]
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
    is_ial = any(m is IAL for m in models.values())
    if is_ial and len(models) > 1:
        raise InputError("ial learns from a table and the other models from a stream. Sweep them apart.")
    if is_ial:
        axes = {name: _checked(IALSettings(), name, values) for name, values in axes.items()}
    else:
        axes = {"chunk_size": [CHUNK_SIZE.default], **axes}
        for name in axes.keys() & TERMS.keys():
            checked = list(map(TERMS[name].check, axes[name]))
            axes[name] = [value for at, value in enumerate(checked) if value not in checked[:at]]
    own_axes = dict.fromkeys(models, axes) if is_ial else _axes_by_model(models, axes)
    return [
        cell
        for name, dataset in _datasets(sources).items()
        for label, chosen in models.items()
        for cell in _cells({"data": name, "model": label}, dataset, chosen, own_axes[label])
    ]


def _axes_by_model(models: dict[str, Any], axes: dict[str, list]) -> dict[str, dict[str, list]]:
    """Each model's own axes. Another library's `epsilon` is not ours, so ours come first."""
    made = {label: model for label, model in models.items() if not isinstance(model, str)}
    shared = {name: values for name, values in axes.items() if name in _PROTOCOL}
    found = {label: dict(shared) for label in models}
    for name, values in axes.items():
        if name in shared:
            continue
        declaring = {
            label: one for label, m in made.items() if name in (one := declared_settings(m)).declared()
        }
        for label, settings in declaring.items():
            found[label][name] = _checked(settings, name, values)
        others = [label for label in models if label not in declaring]
        if name == "seed":
            values = _checked(MuseSettings(), name, values)
        elif declaring:
            continue
        takers = [label for label in others if _takes(models[label], name)]
        for label in takers:
            found[label][name] = values
        if name != "seed" and not takers:
            raise _unknown_setting(name, list(made.values()))
    return found


def _takes(model: Any, name: str) -> bool:
    if isinstance(model, str):
        return name == "seed"
    return bool(seeds_of(model)) if name == "seed" else name in keywords_of(model)


def _unknown_setting(name: str, models: list[Any]) -> InputError:
    known = list(dict.fromkeys(known for model in models for known in keywords_of(model)))
    if not models and name in MuseSettings.declared():
        return InputError(f"The baselines have no setting {name}. Add the model paper or tuned.")
    return unknown_setting(name, [*(known or MuseSettings.declared()), *TERMS])


def _cells(labels: dict[str, Any], data: Dataset, model: Any, axes: dict[str, list]) -> Iterator[Cell]:
    if is_baseline := isinstance(model, str) and model in BASELINES:
        axes = {**axes, "seed": axes.get("seed", [0])[: None if BASELINES[model].seeded else 1]}
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        shown = {name: value if np.isscalar(value) else str(value) for name, value in point.items()}
        if model is IAL:
            ial = IALSettings().changed(**point)
            yield ial_cell({**labels, **shown, "seed": ial.seed}, data, ial)
            continue
        shown.pop("sample_weight", None)
        terms = Terms(**{name: point.pop(name) for name in _PROTOCOL if name in point})
        terms.check(data)
        if is_baseline:
            shown["seeded"] = BASELINES[model].seeded
            yield baseline_cell({**labels, **shown}, data, model, point["seed"], terms)
        else:
            seed = point.pop("seed", None)
            one = seeded(remade(model, **point), seed)
            seeds = seeds_of(one)
            shown |= {"seed": next((int(s) for s in seeds if isinstance(s, int)), 0), "seeded": bool(seeds)}
            yield model_cell({**labels, **shown}, data, one, terms)


def _values(name: str, given: Any) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping | Dataset | pd.DataFrame)
    several = several and name != "sample_weight"
    several = several and not is_model(given)  # River's ensembles are lists of their members.
    values = list(itertools.islice(given, MAX_CELLS + 1)) if several else [given]
    if not values:
        raise InputError(f"{name} has no values. Give at least one.")
    return values


def _checked(base: Settings, name: str, values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(getattr(base.changed(**{name: value}), name) for value in values))


def own_models(given: Any) -> dict[str, Any]:
    """A user's models by their titles, none of which is a name that museviz uses."""
    named: dict[str, Any] = {}
    for title, model in _models(given).items():
        kind_of(model)
        named[_unused(title, MODELS | named)] = model
    return named


def _models(given: Any) -> dict[str, Any]:
    """By label: a model, or the name of a baseline or of IAL."""
    if isinstance(given, Mapping):
        return {str(label): _model(given[label]) for label in _values("model", list(given))}
    named: dict[str, Any] = {}
    for one in _values("model", given):
        model = _model(one)
        label = one if isinstance(one, str) else title_of(model)
        named[label if isinstance(one, str | MuseRNN) else _unused(label, named)] = model
    return named


def _model(given: Any) -> Any:
    if not isinstance(given, str):
        kind_of(given)
        return given
    if given not in (*MODELS, IAL):
        raise InputError(f"There is no model called {quoted(given)}. {choices(given, [*MODELS, IAL])}")
    if given in BASELINES and not BASELINES[given].available:
        raise InputError(f"The model {given} comes from River. Install it: {INSTALL_PEERS}.")
    return NAMED[given]() if given in NAMED else IAL if given == IAL else given


def _unused(name: str, taken: Mapping[str, Any]) -> str:
    """Two data sets, or two models, of one name must not be averaged as one."""
    names = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
    return next(name for name in names if name not in taken)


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
        named[_unused(data.name, named)] = data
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
    if "seeded" in left:
        figures["seeded"] = left.pop("seeded")
    left = left.reindex(columns=[*left.columns.drop("seed", errors="ignore"), "seed"])
    errors = figures.pop("error") if "error" in figures else np.nan
    return left.join(figures).assign(error=errors).astype({"error": object})
