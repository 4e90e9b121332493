"""A run's record as tables. Here layers and units count from 1."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from museviz.runs.measuring import metrics
from museviz.runs.recording.record import (
    GROW,
    KINDS,
    NEW_CLASS,
    NEW_LAYER,
    PRUNE,
    RECALL,
    RESCALE,
    RESET,
    SHRINK,
    SPLIT,
    STATES,
    UNSURE,
)

if TYPE_CHECKING:
    from museviz.runs.run import Run

GAUGE_COLUMNS = ("value", "mean", "sd", "min_mean", "min_sd", "factor", "level", "limit")
FIT_COLUMNS = ("value", "level", "limit")  # all that a gauge holds when growing to fit
CHECK_COLUMNS = ("error_before", "error_after", "gap", "warning_bound", "drift_bound")


def _numbers(indices: np.ndarray) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(indices.astype(np.int64) + 1, indices < 0)


def events_table(run: Run) -> pd.DataFrame:
    events = run.record.events_by_row()
    kind, gauge = events["kind"], events["gauge"]

    def only(where: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.where(where, values, np.nan)

    table = pd.DataFrame(
        {
            "row": events["row"],
            "kind": np.array(KINDS, object)[kind],
            "layer": _numbers(events["layer"]),
            "unit": _numbers(np.where(events["source"] == UNSURE, -1, events["unit"])),
            "units": _numbers(events["units"] - 1),
            "effective": events["effective"],
            "forced": events["forced"],
            **{
                name: only(gauge["read"] & (~gauge["fit"] | (name in FIT_COLUMNS)), gauge[name])
                for name in GAUGE_COLUMNS
            },
            **{name: only(kind == GROW, events[name]) for name in ("gini_before", "gini_after")},
            "activation": only(kind == PRUNE, events["activation"]),
            "saliency": only(kind == PRUNE, events["saliency"]),
            "copy_of": _numbers(np.where(kind == NEW_LAYER, events["source"], -1)),
        }
    )
    causes = checks_table(run).set_index("row")[["cut_row", *CHECK_COLUMNS]].reindex(table["row"])
    tested = ~gauge["read"] & ~events["forced"] & ~np.isin(kind, (RECALL, RESCALE, NEW_CLASS, RESET))
    for name, values in causes.items():
        table[name] = only(tested, values.to_numpy(float))
    return table


def checks_table(run: Run) -> pd.DataFrame:
    """A row for each drift test."""
    table = pd.DataFrame(run.record.checks)
    table["state"] = np.array(STATES, object)[run.record.checks["state"]]
    return table


def sizes_table(run: Run) -> pd.DataFrame:
    events = run.record.events_by_row()
    events = events[np.isin(events["kind"], (GROW, PRUNE, NEW_LAYER, SPLIT, SHRINK))]
    initial = run.replay.start.sizes
    sizes = np.full((len(events) + 1, run.layers), np.nan)
    sizes[0] = initial + [0] * (run.layers - len(initial))
    sizes[np.arange(1, len(sizes)), events["layer"]] = events["units"]
    rows = np.maximum(np.append(run.rows.start, events["row"]), run.rows.start)
    table = pd.DataFrame(sizes, index=rows, columns=range(1, run.layers + 1)).ffill().astype(int)
    return table[~table.index.duplicated(keep="last")]


def windows_table(run: Run) -> pd.DataFrame:
    record, borders = run.record, run.replay.window_borders
    starts, stops = borders[:-1] - record.first, borders[1:] - record.first
    last_rows = borders[1:] - 1
    sizes = run.sizes.reindex(last_rows, method="ffill").to_numpy(int)
    layers, units = (sizes > 0).sum(axis=1), sizes.sum(axis=1)
    # A detector may give several alarms in a window. The gravest stands for it.
    checks = checks_table(run).iloc[np.argsort(record.checks["state"], kind="stable")]
    checks = checks.groupby(np.searchsorted(last_rows, checks["row"])).last().reindex(range(len(last_rows)))
    return pd.DataFrame(
        {
            "start": borders[:-1],
            "stop": last_rows + 1,
            **metrics.rates(record.rows, starts, stops),
            "layers": layers,
            "units": units,
            "parameters": run.replay.end.parameters(layers, units),
            "winner": record.rows["winner"][stops - 1].astype(int) + 1,
            "drift": checks["state"].fillna("untested").to_numpy(),
            **{name: checks[name].to_numpy() for name in ("gap", "warning_bound", "drift_bound")},
        }
    )


def window_measures(run: Run) -> dict[str, np.ndarray]:
    """The measures that `windows_table` leaves out, since a long run must replay for them."""
    borders = run.replay.window_borders - run.rows.start
    p, names = run.replay.known_probabilities(run.rows.start, run.rows.stop), list(metrics.MEASURES)[1:]
    return metrics.by_stretch(run.record.rows, p, borders[:-1], borders[1:], names)


def lives_table(run: Run) -> pd.DataFrame:
    lives: dict[tuple[int, int], list[float]] = {}
    start, end = run.replay.start, run.replay.end
    for layer in range(len(start.sizes) * start.has_parts):
        part = start.part(layer)
        for unit, age in zip(part.units - 1, part.ages, strict=True):
            lives[layer, unit] = [run.rows.start - age, np.nan, np.nan]
    columns = ["row", "kind", "layer", "unit", "units", "activation"]
    for row, kind, layer, unit, units, activation in run.record.events[columns].tolist():
        if kind == PRUNE:
            lives[layer, unit][1:] = row, activation
        elif kind in (GROW, NEW_LAYER):
            for born in [unit] if kind == GROW else range(units):
                lives[layer, born] = [row, np.nan, np.nan]
    for layer in range(len(end.sizes) * end.has_parts):
        part = end.part(layer)
        for unit, activation in zip(part.units - 1, part.mean_activations, strict=True):
            lives[layer, unit][2] = activation
    names, values = (
        np.array(list(lives), int).reshape(-1, 2) + 1,
        np.array(list(lives.values())).reshape(-1, 3),
    )
    table = {
        "layer": names[:, 0],
        "unit": names[:, 1],
        "born": values[:, 0].astype(np.int64),
        "pruned": pd.array(values[:, 1], dtype="Int64"),
        "mean_activation": values[:, 2],
    }
    return pd.DataFrame(table).sort_values(["layer", "unit"], ignore_index=True)
