"""The MUSE-RNN paper's Tables III–V and Figs. 4–6, from measured cells. Accuracies are in %."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from museviz.experiments.cells import Result
from museviz.experiments.models import PRESETS, WATCHABLE, WHOLE
from museviz.experiments.papers import quoted
from museviz.experiments.papers.plan import PRINTED, PROTOCOL
from museviz.experiments.statistics import SIGNIFICANCE, p_lower
from museviz.experiments.sweeps import runs_table, windows_table
from museviz.learners.baselines import BASELINES, rnn

_KEYS = ["data", "model", "variant"]
_FIGURES = ["accuracy", "layers", "units", "parameters", "seconds"]
_QUOTED = [f"quoted_{name}" for name in quoted.Quoted._fields]


def muse_tables(results: Sequence[Result]) -> dict[str, pd.DataFrame]:
    runs = runs_table(results).reindex(columns=[*_KEYS, "seed", *_FIGURES, "error"])
    runs["accuracy"] *= 100
    summary = _summary(runs)
    finished = [(cell, outcome) for cell, outcome in results if "error" not in outcome]
    whole = [(cell, outcome) for cell, outcome in finished if cell.labels["variant"] == WHOLE]
    nets = [(cell, outcome) for cell, outcome in whole if cell.labels["model"] in PRESETS]
    is_muse, variant = summary["model"].isin(list(PRESETS)), summary["variant"]
    return {
        "muse_runs": runs,
        "muse_table_3": _with_quoted_rows(summary[variant == WHOLE].drop(columns="variant")),
        "muse_table_4": pd.DataFrame(
            _signed_ranks(whole),
            columns=["data", "model", "baseline", "difference", "p_better", "p_worse", "outcome"],
        ),
        "muse_table_5": summary[is_muse & (variant != PRINTED)].reset_index(drop=True),
        "muse_errata": summary[(summary["model"] == "paper") & variant.isin([WHOLE, PRINTED])]
        .drop(columns=_QUOTED)
        .reset_index(drop=True),
        "muse_figures_4_5": pd.DataFrame(_growth(nets), columns=["data", "model", "row", "layer", "units"]),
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


def _signed_ranks(finished: list[Result]) -> Iterator[tuple]:
    """Five seeds are too few for the test, so it pairs the chunks, each averaged over the seeds."""
    if not finished:
        return
    windows = windows_table(finished)
    for data, rows in windows[windows["row"] > PROTOCOL.skip].groupby("data", sort=False):
        chunks = 100 * rows.pivot_table("accuracy", "row", "model")
        for model in (name for name in PRESETS if name in chunks):
            for baseline in (name for name in (*BASELINES, *WATCHABLE) if name in chunks):
                ours, theirs = chunks[model], chunks[baseline]
                better, worse = p_lower(theirs, ours), p_lower(ours, theirs)
                outcome = "better" if better < SIGNIFICANCE else "worse" if worse < SIGNIFICANCE else "level"
                yield data, model, baseline, (ours - theirs).mean(), better, worse, outcome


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
