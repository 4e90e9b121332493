"""Lining up a table of runs, so that models are compared only on what all of them have finished."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.wording import listed, quoted
from museviz.experiments.statistics import DIGITS, check_columns
from museviz.learners.baselines import BASELINES

FAILED, UNDEFINED, NOT_RUN = "failed", "undefined", "not run"
_UNSEEDED = [name for name, baseline in BASELINES.items() if not baseline.seeded]


@dataclass(frozen=True)
class PairedRuns:
    cells: pd.DataFrame  # data, model, mean, sd, runs, missing; no mean where a run is missing
    scores: pd.DataFrame  # a column for each model, and a row for each data set, or else for each seed
    missing: pd.DataFrame  # data, model, seed, reason, error
    over_seeds: bool


def pair_runs(table: pd.DataFrame, measure: str, by: str | Sequence[str] | None) -> PairedRuns:
    runs = _with_absent_runs(_tidy(table, measure, by))
    models = runs["model"].unique()
    groups = runs.groupby(["data", "model"], sort=False)
    cells = groups.agg(
        mean=("value", "mean"), sd=("value", "std"), runs=("value", "count"), missing=("reason", "count")
    ).reset_index()
    cells.loc[cells["missing"] > 0, ["mean", "sd"]] = np.nan

    if over_seeds := runs["data"].nunique() == 1:
        scores = runs.pivot(index="seed", columns="model", values="value")
        # A model that draws no random numbers would give its one result with every seed.
        for run in runs[~runs["seeded"]].itertuples():
            scores[run.model] = run.value
    else:
        scores = cells.pivot(index="data", columns="model", values="mean").reindex(runs["data"].unique())
    scores = scores[models].dropna(axis=1, how="all").dropna().round(DIGITS)
    missing = runs.dropna(subset="reason")[["data", "model", "seed", "reason", "error"]]
    return PairedRuns(cells, scores, missing.reset_index(drop=True), over_seeds)


def _tidy(table: pd.DataFrame, measure: str, by: str | Sequence[str] | None) -> pd.DataFrame:
    """One row for each run, with the same columns whatever the table was."""
    given = ["model"] if by is None else [by] if isinstance(by, str) else list(by)
    check_columns(table, given, measure)
    table = table.reset_index(drop=True)
    if "row" in table and "row" not in given:
        raise InputError("The table has a row for each window. Sweep without windows=True to rank its runs.")
    table = table.assign(**{name: one for name, one in (("data", "data"), ("seed", 0)) if name not in table})
    if table[["data", "seed", given[0]]].isna().any(axis=None):
        raise InputError(f"Some rows have no data, {given[0]} or seed, so they cannot be paired.")
    errors = table["error"] if "error" in table and measure != "error" else pd.Series(None, table.index)
    names = _names(table, given if by is not None else _contenders(table, measure))
    runs = pd.DataFrame(
        {
            "data": table["data"].astype(object),
            "model": names,
            "seed": table["seed"],
            "value": table[measure].astype(float).replace([np.inf, -np.inf], np.nan).mask(errors.notna()),
            "seeded": table["seeded"].ne(False) if "seeded" in table else ~names.isin(_UNSEEDED),
            "error": errors.astype(object),
        }
    )
    if len(twice := runs[runs.duplicated(["data", "model", "seed"])]):
        data, model, seed = twice.iloc[0][["data", "model", "seed"]]
        raise InputError(
            f"The table has several runs of {quoted(model)} on {quoted(data)} with seed {seed}. "
            "Keep one of them, or give `by` all the columns that tell them apart."
        )
    if names.nunique() < 2:
        raise InputError(f"A ranking needs at least two models, and the table has {_only(names)}.")
    runs["seeded"] |= runs.duplicated(["data", "model"], keep=False)
    undefined = np.where(runs["value"].isna(), UNDEFINED, np.array(None))
    runs["reason"] = np.where(errors.notna(), FAILED, undefined)
    return runs


def _only(names: pd.Series) -> str:
    return f"only {listed(names.unique().tolist())}" if len(names) else "none"


def _contenders(table: pd.DataFrame, measure: str) -> list[str]:
    """The model, and each setting that a sweep has varied. A sweep's settings stand before its `seed`."""
    before_seed = table.columns[: list(table.columns).index("seed")]
    settings = [name for name in before_seed if name not in ("data", "model", "error", measure)]
    groups = table.groupby(["data", "model", "seed"], observed=True)
    varied = [name for name in settings if (groups[name].nunique() > 1).any()]
    return varied if varied and table["model"].nunique() == 1 else ["model", *varied]


def _names(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    """As in "arf", or "paper, eta=0.5"."""
    if len(columns) == 1 and not pd.api.types.is_numeric_dtype(table[columns[0]]):
        return table[columns[0]].astype(object)

    def name(run: dict[str, Any]) -> str:
        known = {column: value for column, value in run.items() if pd.notna(value)}
        return ", ".join(
            f"{one}" if column == "model" else f"{column}={one}" for column, one in known.items()
        )

    return pd.Series([name(run) for run in table[columns].to_dict("records")], dtype=object)


def _with_absent_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """Adds a row for each seed that another model has on a data set, and this one has not."""
    absent = []
    seeded = runs.groupby("model", sort=False)["seeded"].any()
    for data, on_data in runs.groupby("data", sort=False):
        seeds = on_data["seed"][on_data["seeded"]].unique().tolist() or on_data["seed"].iloc[:1].tolist()
        for model, has_seed in seeded.items():
            done = set(on_data["seed"][on_data["model"] == model])
            wanted = seeds if has_seed else [] if done else seeds[:1]
            absent += [(data, model, seed, True, NOT_RUN) for seed in wanted if seed not in done]
    if not absent:
        return runs
    columns = ["data", "model", "seed", "seeded", "reason"]
    return pd.concat([runs, pd.DataFrame(absent, columns=columns)], ignore_index=True)
