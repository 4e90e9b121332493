"""The MUSE-RNN paper's Tables III–V and Figs. 4–6, from measured cells. Accuracies are in %."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from museviz.experiments.cells import Result
from museviz.experiments.models import PRESETS, WATCHABLE, WHOLE
from museviz.experiments.paired_runs import FAILED
from museviz.experiments.papers import quoted
from museviz.experiments.papers.muse_retention import retention_tables
from museviz.experiments.papers.plan import PRINTED, PROTOCOL
from museviz.experiments.ranking import rank
from museviz.experiments.sweeps import runs_table, windows_table
from museviz.learners.baselines import BASELINES, rnn

_KEYS = ["data", "model", "variant"]
_FIGURES = ["accuracy", "layers", "units", "parameters", "seconds"]
_QUOTED = [f"quoted_{name}" for name in quoted.Quoted._fields]


def muse_tables(results: Sequence[Result]) -> dict[str, pd.DataFrame]:
    runs = runs_table(results).reindex(columns=[*_KEYS, "seed", *_FIGURES, "error"])
    runs["accuracy"] *= 100
    summary = _summary(runs)
    whole = [(cell, outcome) for cell, outcome in results if cell.labels["variant"] == WHOLE]
    nets = [
        (cell, outcome)
        for cell, outcome in whole
        if cell.labels["model"] in PRESETS and "error" not in outcome
    ]
    is_muse, variant = summary["model"].isin(list(PRESETS)), summary["variant"]
    return {
        "muse_runs": runs,
        "muse_table_3": _with_quoted_rows(summary[variant == WHOLE].drop(columns="variant")),
        "muse_table_4": pd.DataFrame(
            _signed_ranks(whole),
            columns=["data", "model", "baseline", "difference", "p_value", "outcome"],
        ),
        "muse_table_5": summary[is_muse & (variant != PRINTED)].reset_index(drop=True),
        "muse_errata": summary[(summary["model"] == "paper") & variant.isin([WHOLE, PRINTED])]
        .drop(columns=_QUOTED)
        .reset_index(drop=True),
        "muse_figures_4_5": pd.DataFrame(_growth(nets), columns=["data", "model", "row", "layer", "units"]),
        "muse_sizes": _sizes(nets),
        **retention_tables(results),
        "muse_figure_6": pd.DataFrame(
            _shapes(nets), columns=["data", "model", "seed", "parameters", "deep_rnn_parameters"]
        ),
    }


def _summary(runs: pd.DataFrame) -> pd.DataFrame:
    groups = runs.groupby(_KEYS, sort=False)
    summary = groups.agg(runs=("accuracy", "count"), failed=("error", "count"), sd=("accuracy", "std"))
    summary = summary.join(groups[_FIGURES].mean()).reset_index()
    summary.insert(len(_KEYS) + 3, "accuracy_sd", summary.pop("sd"))
    quotes = [_quotes(*keys) for keys in summary[_KEYS].itertuples(index=False)]
    return summary.join(pd.DataFrame(quotes, columns=_QUOTED, dtype=float))


def _quotes(data: str, model: str, variant: str) -> dict[str, Any]:
    if model == "paper" and variant in quoted.MUSE_RNN:
        return dict(zip(_QUOTED, quoted.MUSE_RNN[variant][data], strict=True))
    rival = {**quoted.RIVALS, **quoted.QUOTED_ONLY}.get(model)
    return {"quoted_accuracy": rival[quoted.STREAMS.index(data)]} if rival else {}


def _with_quoted_rows(measured: pd.DataFrame) -> pd.DataFrame:
    """Adds what the paper has and we did not run, with `runs` at 0."""
    rows = []
    for data in quoted.STREAMS:
        own = {row["model"]: row for row in measured[measured["data"] == data].to_dict("records")}
        for model in (*PRESETS, *BASELINES, *WATCHABLE, *quoted.QUOTED_ONLY):
            quotes = _quotes(data, model, WHOLE)
            if model in own:
                rows.append(own[model])
            elif quotes.get("quoted_accuracy"):
                rows.append({"data": data, "model": model, "runs": 0, "failed": 0, **quotes})
    return pd.DataFrame(rows, columns=measured.columns)


def _signed_ranks(whole: list[Result]) -> Iterator[tuple]:
    """Most baselines have too few seeds for a test, so it pairs the chunks, each averaged over the seeds."""
    if not whole:
        return
    for data, rows in windows_table(whole).groupby("data", sort=False):
        failed = set(rows["model"][rows["error"].notna()])
        rivals = [name for name in (*BASELINES, *WATCHABLE) if name in set(rows["model"])]
        ran = [name for name in rivals if name not in failed]
        for model in (name for name in PRESETS if name in set(rows["model"]) - failed):
            yield from ((data, model, name, np.nan, np.nan, FAILED) for name in rivals if name in failed)
            if not ran:
                continue
            scored = rows[rows["model"].isin([model, *ran]) & (rows["row"] > PROTOCOL.skip)]
            chunks = scored.groupby(["model", "row"], sort=False)["accuracy"].mean().reset_index()
            tests = rank(chunks.rename(columns={"row": "seed"}).assign(seeded=True)).against(model)
            for name, test in tests.iterrows():
                yield data, model, name, 100 * test["difference"], test["p_value"], test["outcome"]


def _sizes(nets: list[Result]) -> pd.DataFrame:
    """The final sizes of the paper's model, beside those that Table III gives or implies."""
    rows = []
    for cell, outcome in nets:
        if cell.labels["model"] == "paper":
            theirs = quoted.MUSE_RNN[WHOLE][cell.labels["data"]]
            features, classes = cell.data.X.shape[1], len(cell.data.classes)
            # A layer has a bias for each class. A unit has its inputs, its own bias and its outputs.
            units = (theirs.parameters / theirs.layers - classes) / (features + 1 + classes)
            ours = outcome["layers"], outcome["units"] / outcome["layers"]
            rows.append((cell.labels["data"], *ours, theirs.layers, round(units)))
    columns = ["data", "layers", "units_a_layer", "quoted_layers", "quoted_units_a_layer"]
    return pd.DataFrame(rows, columns=columns).groupby("data", sort=False).mean().reset_index()


def _growth(nets: list[Result]) -> Iterator[tuple]:
    """The first seed's units in each layer, at the start and after each chunk."""
    for cell, outcome in nets:
        if cell.labels["seed"] == 0:
            data, model = cell.labels["data"], cell.labels["model"]
            yield data, model, 0, 1, 1
            for layer, sizes in enumerate(outcome["layer_units"], 1):
                for row, units in zip(outcome["windows"]["row"], sizes, strict=True):
                    if units:
                        yield data, model, row, layer, units


def _shapes(nets: list[Result]) -> Iterator[dict[str, Any]]:
    for cell, outcome in nets:
        shape = np.array(outcome["layer_units"])[:, -1].tolist()
        deep = rnn.parameters(shape, cell.data.X.shape[1], len(cell.data.classes))
        yield {**cell.labels, "parameters": outcome["parameters"], "deep_rnn_parameters": deep}
