"""Which cells a reproduction runs, and why it leaves the others out."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from museviz import datasets
from museviz._errors import InputError
from museviz.datasets import Dataset, downloads
from museviz.datasets.wording import counted
from museviz.engine.model import MuseRNN
from museviz.experiments.cells import Cell, Terms, baseline_cell, ial_cell, model_cell, muse_cell
from museviz.experiments.models import MODELS, NO_LAYERS, PRESETS, WATCHABLE, WHOLE, ablations
from museviz.experiments.papers import quoted
from museviz.ial import APPROACHES, IALSettings
from museviz.ial.published import RUNS, TABLES
from museviz.learners.baselines import BASELINES, INSTALL_PEERS

# Table III's. The first chunk is predicted before any label has arrived, so it is not scored.
PROTOCOL = Terms(chunk_size=1000, skip=1000, window=1000)
PRINTED = "Printed η and learning rate"
FRESH, PAPERS = "fresh splits", "paper's split"
NAMES = (*quoted.STREAMS, *TABLES)
# Retention is measured on these streams, for these networks, and after each of these numbers of labels.
RETAINED, RETAINING, RETENTION_LABELS = ("rotated-mnist", "permuted-mnist"), ("pnn", "den", "hat"), (0, 100)
_PROBEN1_GLASS = "glass1.dt"


@dataclass(frozen=True)
class Scope:
    name: str
    seeds: int
    river_seeds: int  # PNN, DEN, HAT and AdaBoost.OLM get as many.
    splits: int
    # The most rows and features: of any data set, and of one that River's models run on.
    largest: tuple[float, float] = (math.inf, math.inf)
    largest_for_river: tuple[float, float] = (math.inf, math.inf)
    rows_for_watchable: float = math.inf  # The longest stream for PNN, DEN, HAT and AdaBoost.OLM.


# Six seeds are the fewest with which a signed-rank test can tell two models apart.
SCOPES = {
    "quick": Scope(
        "quick", 2, 1, 6, largest=(10**6, 200), largest_for_river=(50_000, 100), rows_for_watchable=20_000
    ),
    "standard": Scope("standard", 6, 2, RUNS, largest_for_river=(10**6, 100), rows_for_watchable=10**6),
    "everything": Scope("everything", 10, 5, RUNS),
}


@dataclass
class Plan:
    scope: Scope
    cells: list[Cell] = field(default_factory=list)
    left_out: list[tuple[str, str, str]] = field(default_factory=list)  # The data set, what of it, and why.


def make_plan(scope: Scope, names: Collection[str], download: bool) -> Plan:
    plan, catalogue = Plan(scope), datasets.catalogue().set_index("name")
    for name in NAMES:
        entry = catalogue.loc[name]
        if name not in names:
            why = "It was not asked for."
        elif not entry["ready"] and entry["source"] != "download":
            why = f"It is absent. {entry['description']}"
        elif not entry["ready"] and not download:
            why = "It is absent from the data folder. --download fetches it."
        elif not _fits((entry["rows"], entry["features"]), scope.largest):
            why = f"{_size(entry['rows'], entry['features'])} are too many for --quick."
        else:
            try:
                data = datasets.load(name)
                plan.cells += (_table_cells if name in TABLES else _stream_cells)(data, plan)
                continue
            except InputError as error:
                why = str(error)
        plan.left_out.append((name, "everything", why))
    return plan


def _fits(shape: tuple[int, ...], largest: tuple[float, float]) -> bool:
    return shape[0] <= largest[0] and shape[1] <= largest[1]


def _size(rows: int, features: int) -> str:
    return f"{counted(rows, 'row')} of {counted(features, 'feature')}"


def _stream_cells(data: Dataset, plan: Plan) -> Iterator[Cell]:
    scope = plan.scope
    for preset, make in PRESETS.items():
        variants = {name: model for name, model in ablations(make()).items() if name in quoted.MUSE_RNN}
        if preset == "paper":
            variants[PRINTED] = MuseRNN(**quoted.PRINTED_SETTINGS)  # type: ignore[arg-type]
            if data.name in RETAINED:
                variants[NO_LAYERS] = ablations(make())[NO_LAYERS]
        for variant, model in variants.items():
            for seed in range(scope.seeds):
                labels = {"data": data.name, "model": preset, "variant": variant, "seed": seed}
                cell = muse_cell(labels, data, model.settings.changed(seed=seed), PROTOCOL)
                yield _with_retention(cell) if variant in (WHOLE, NO_LAYERS) else cell

    why = ""
    if not all(baseline.available for baseline in BASELINES.values()):
        why = f"River is not installed: {INSTALL_PEERS}."
    elif not _fits(data.X.shape, scope.largest_for_river):
        why = f"They are slow on {_size(*data.X.shape)}. --everything runs them."
    if why:
        plan.left_out.append((data.name, "River's baselines and AdaBoost.OLM", why))
    for name, baseline in BASELINES.items():
        if baseline.from_river and why:
            continue
        for seed in range(
            1 if not baseline.seeded else scope.river_seeds if baseline.from_river else scope.seeds
        ):
            labels = {"data": data.name, "model": name, "variant": WHOLE, "seed": seed}
            yield baseline_cell(labels, data, name, seed, PROTOCOL)
    yield from _watchable_cells(data, plan, with_river=not why)


def _watchable_cells(data: Dataset, plan: Plan, with_river: bool) -> Iterator[Cell]:
    names = [name for name in WATCHABLE if with_river or name != "olm"]
    if len(data) > plan.scope.rows_for_watchable:
        why = f"They are slow on {counted(len(data), 'row')}. --everything runs them."
        plan.left_out.append((data.name, ", ".join(MODELS[name] for name in names), why))
        return
    for name in names:
        for seed in range(plan.scope.river_seeds):
            labels = {"data": data.name, "model": name, "variant": WHOLE, "seed": seed}
            cell = model_cell(labels, data, WATCHABLE[name](seed=seed), PROTOCOL)
            yield _with_retention(cell) if name in RETAINING else cell


def _with_retention(cell: Cell) -> Cell:
    return cell.with_retention(*RETENTION_LABELS) if cell.data.name in RETAINED and cell.data.drifts else cell


def _table_cells(data: Dataset, plan: Plan) -> Iterator[Cell]:
    splits = {FRESH: (data, IALSettings())}
    try:
        splits[PAPERS] = (_in_the_papers_order(data), IALSettings(split="file", scaling="none"))
    except InputError as error:
        plan.left_out.append((data.name, f"the {PAPERS}", str(error)))
    for split, (rows, settings) in splits.items():
        for approach in APPROACHES:
            for seed in range(plan.scope.splits):
                labels = {"data": data.name, "split": split, "approach": approach, "seed": seed}
                yield ial_cell(labels, rows, settings.changed(approach=approach, seed=seed))


def _in_the_papers_order(data: Dataset) -> Dataset:
    """The paper calls its splits random, but three of its AD orders come from the first half of a file."""
    if data.name in ("thyroid", "semeion"):
        return data
    if data.name != "glass":
        raise InputError("The paper does not say which rows it trained on, and we could not recover them.")
    if not (path := downloads.find(_PROBEN1_GLASS, f"raw/{_PROBEN1_GLASS}")):
        raise InputError(f"It is the order of PROBEN1's {_PROBEN1_GLASS}, which is not in the data folder.")
    with downloads.reading(path):
        table = np.loadtxt(path, skiprows=7).reshape(len(data), -1)
        features = len(data.feature_names)
        return Dataset(table[:, :features], table[:, features:].argmax(axis=1), name=data.name)
