"""Results as cards for the browser to draw. Each card names the `museviz.plots` call that draws the same."""

from __future__ import annotations

import json
from typing import Any

import pandas as pd

from museviz.datasets import Dataset
from museviz.datasets.export import to_csv
from museviz.datasets.wording import counted
from museviz.drawings.palette import MUTED
from museviz.experiments.cells import Cell, Result
from museviz.experiments.models import MODELS, PRESETS, WHOLE
from museviz.experiments.statistics import spread
from museviz.experiments.sweeps import runs_table, windows_table
from museviz.labs.compare.question import MAX_RIVER_FEATURES, Question
from museviz.learners.baselines import BASELINES, INSTALL_PEERS
from museviz.muse import detectors
from museviz.plots import sweep_charts
from museviz.plots.series import RAMP, axis_label, looks, shown_scale
from museviz.runs.measuring.detections import WITHIN
from museviz.runs.measuring.metrics import MEASURES

Json = dict[str, Any]
_MEASURES = ("accuracy", "layers", "units")
_DETECTION = ("detection_f1", "hits", "misses", "false_alarms", "detection_delay")
_NOTES = {
    "detectors": f"The first alarm within {WITHIN.default:,} rows of a true drift finds it, and any other "
    "is a false alarm. Detection F1 is 1 when every drift is found and no alarm is false.",
    "grid": "ε only chooses between layers, so it changes nothing in a run that never adds one.",
    "ablations": "Without unit growth a layer has one unit, which the paper's activation leaves without a "
    "gradient. That loss is an effect of the formula, and no proof that growth helps.",
}


def _drawn(chart: sweep_charts.Chart) -> Json:
    """A chart as JSON, with only the columns that its marks use."""
    marks = []
    for mark in chart.marks:
        used = [name for name in mark.table if name in (*mark.columns, *mark.style.values())]
        marks.append(mark._asdict() | {"table": mark.table[used].to_dict("list")})
    return {"chart": chart._asdict() | {"marks": marks}, "ink": MUTED}


class Cards:
    """A view of the `results` that have come in so far, out of `cells`.

    The whole stream has `length` rows. `own_code` reads it, if it is the visitor's own.
    """

    def __init__(
        self, question: Question, cells: list[Cell], results: list[Result], length: int, own_code: str = ""
    ) -> None:
        self._question, self._cells, self._results, self._length = question, cells, results, length
        self._data: Dataset = cells[0].data
        self._own_code = own_code + (f"\ndata = data[:{len(self._data)}]" if len(self._data) < length else "")
        self._outcomes = dict(results)
        self._good = [(cell, outcome) for cell, outcome in results if "error" not in outcome]
        self._looks = looks(cell.labels["model"] for cell in cells)

    def json(self) -> str:
        view, failed = self._question["view"], len(self._results) - len(self._good)
        headline, cards = getattr(self, f"_{view}")()
        notes = self._absent_rivals() if view == "race" else [_NOTES[view]] if view in _NOTES else []
        if view == "detectors" and not self._data.drifts:
            notes.append(
                "The true drifts of these rows are not known, so the detectors are ranked by accuracy."
            )
        if failed:
            notes.append(f"{counted(failed, 'run')} failed. The server's log has the details.")
        rows = counted(len(self._data), "row")
        finished = len(self._results) == len(self._cells)
        picture = {
            "view": view,
            "headline": headline,
            "scope": rows if len(self._data) == self._length else f"the first {rows} of {self._length:,}",
            "cards": cards,
            "notes": notes,
            "finished": finished,
            "python": self._question.python(
                self._data, self._own_code, [card["call"] for card in cards if "call" in card]
            ),
            "csv": to_csv(runs_table(self._results)) if finished else "",
        }
        return json.dumps(picture, allow_nan=False)

    def _grid(self) -> tuple[list[list[str]], list[Json]]:
        axes, metric = self._question.axes(), self._question["metric"]
        usual = PRESETS[self._question["preset"]]().settings
        headline = []
        name = metric if metric in MEASURES else "accuracy"
        measure = MEASURES[name]
        if scored := [(outcome[name], cell) for cell, outcome in self._good if pd.notna(outcome[name])]:
            ends = (max, min)[:: -1 if measure.lower_is_better else 1]
            (best, cell), (worst, _) = (end(scored, key=lambda pair: pair[0]) for end in ends)
            place = "η = {eta:g}, ε = {epsilon:g}".format(**cell.labels)
            headline = [[measure.text(best), f"best, at {place}"], [measure.text(worst), "worst"]]
        card = {
            "kind": "grid",
            "title": axis_label(metric),
            "hint": "Choose a cell to watch that run. The ringed one has the model's defaults.",
            "call": f"heat_map(table, value={metric!r})",
            "x": {"label": axis_label("eta"), "values": axes["eta"]},
            "y": {"label": axis_label("epsilon"), "values": axes["epsilon"]},
            "metric": metric,
            "digits": 0 if metric not in MEASURES else 1 if measure.percent else 3,
            "ramp": RAMP,
            "cells": [
                {
                    **self._run(cell),
                    "x": cell.labels["eta"],
                    "y": cell.labels["epsilon"],
                    "usual": (cell.labels["eta"], cell.labels["epsilon"]) == (usual.eta, usual.epsilon),
                }
                for cell in self._cells
            ],
        }
        return headline, [card]

    def _seeds(self) -> tuple[list[list[str]], list[Json]]:
        own = [cell for cell in self._cells if cell.labels["model"] in PRESETS]
        accuracy = pd.Series([o["accuracy"] for cell, o in self._good if cell in own], dtype=float)
        headline = []
        if len(accuracy):
            gap = f"{100 * (accuracy.max() - accuracy.min()):.1f}"
            headline = [[f"{accuracy.mean():.1%}", "mean accuracy"], [gap, "points from worst seed to best"]]
        rows = [{**self._run(cell), "title": f"Seed {cell.labels['seed']}"} for cell in own]
        table = {"kind": "table", "title": "Each run", "columns": [*_MEASURES], "rows": rows, "span": 2}
        bands = self._bands(accuracy=6, layers=2, units=2)
        return headline, [*bands, table]

    def _ablations(self) -> tuple[list[list[str]], list[Json]]:
        firsts = {cell.labels["model"]: cell for cell in reversed(self._cells)}
        runs, cards, headline = runs_table(self._good), [], []
        for value in _MEASURES:
            summary = self._spread(runs, ["model"], value)
            found = summary.set_index("model")
            whole = found["mean"][found.index == WHOLE].tolist()
            chart = _drawn(sweep_charts.side_by_side(summary, value, "model", self._looks, whole))
            rows = [
                {**look._asdict(), "link": self._question.stream_link(firsts[name], self._length)}
                | (found.loc[name].to_dict() if name in found.index else {})
                for name, look in self._looks.items()
            ]
            call = f"side_by_side(table, {value!r})"
            card = {"kind": "dots", "title": axis_label(value), "rows": rows, "span": 2, "call": call}
            cards.append(card | chart)
            if value == "accuracy" and WHOLE in found.index:
                headline = [[f"{found['mean'][WHOLE]:.1f}%", "whole model"]]
                if (losses := found["mean"] - found["mean"][WHOLE]).min() < 0:
                    headline.append(
                        [f"−{-losses.min():.1f}", f"points, the largest loss: {losses.idxmin().lower()}"]
                    )
        return headline, [*cards, *self._bands(accuracy=6)]

    def _detectors(self) -> tuple[list[list[str]], list[Json]]:
        columns = [*(_DETECTION if self._data.drifts else ()), "accuracy", "layers"]
        means = runs_table(self._good).reindex(columns=["detector", *columns]).groupby("detector").mean()
        means["accuracy"] *= shown_scale("accuracy")
        quickest = means.sort_values("detection_delay", kind="stable") if self._data.drifts else means
        ranked = quickest.sort_values(columns[0], ascending=False, kind="stable")
        firsts = {cell.labels["detector"]: cell for cell in reversed(self._cells)}
        rows = [
            {
                "title": detectors.title_of(str(name)) or "The model’s own test",
                "link": self._question.stream_link(firsts[name], self._length),
                **figures.dropna(),
            }
            for name, figures in ranked.iterrows()
        ]
        table = {
            "kind": "table",
            "title": "Detectors, the best first",
            "hint": "the mean over the seeds; choose one to watch its first run",
            "call": f"side_by_side(table, {columns[0]!r}, by='detector')",
            "columns": columns,
            "rows": rows,
        }
        return [[row["title"], "ranks first"] for row in rows[:1]], [table]

    def _race(self) -> tuple[list[list[str]], list[Json]]:
        rows = [{**self._run(cell), **self._looks[cell.labels["model"]]._asdict()} for cell in self._cells]
        rows.sort(key=lambda row: -row.get("accuracy", -1))
        headline = [
            [f"{row['accuracy']:.1f}%", f"best: {row['title']}"] for row in rows[:1] if "accuracy" in row
        ]
        timed = [
            (cell.labels["model"], run["rows_per_second"], run["accuracy"])
            for cell, _ in self._good
            if "rows_per_second" in (run := self._run(cell))
        ]
        rates = pd.DataFrame(timed, columns=["model", "rate", "mean"])
        scatter = {
            "kind": "scatter",
            "title": "Accuracy against speed",
            "hint": "top right is best",
            "call": "speed(table)",
            **_drawn(sweep_charts.speed(rates, "model", self._looks)),
        }
        table = {
            "kind": "table",
            "title": "Standings",
            "columns": ["accuracy", "rows_per_second"],
            "rows": rows,
        }
        return headline, [*self._bands(accuracy=6), *({**card, "span": 3} for card in (scatter, table))]

    def _absent_rivals(self) -> list[str]:
        absent = [baseline for name, baseline in BASELINES.items() if name not in self._looks]
        if not absent:
            return []
        names = ", ".join([*(baseline.title for baseline in absent), MODELS["olm"]])
        if absent[0].available:
            return [f"These are too slow to race on more than {MAX_RIVER_FEATURES} features: {names}."]
        return [f"{INSTALL_PEERS} would add River's models to the race: {names}."]

    def _run(self, cell: Cell) -> Json:
        outcome = self._outcomes.get(cell, {})
        names = outcome.keys() & {*_MEASURES, self._question["metric"], "rows_per_second"}
        figures = {name: outcome[name] * shown_scale(name) for name in names if pd.notna(outcome[name])}
        watchable = "settings" in cell.options and cell.labels["model"] not in self._question.own_models
        link = self._question.stream_link(cell, self._length) if watchable else None
        return {**figures, "failed": "error" in outcome, "link": link}

    def _bands(self, **spans: int) -> list[Json]:
        windows = windows_table(self._good) if self._good else pd.DataFrame()
        several = self._question.reads("seeds")
        cards = []
        for value, span in spans.items():
            points = self._spread(windows, ["model", "row"], value)
            chart = sweep_charts.bands(points, value, "model", self._looks, list(self._data.drifts[:100]))
            cards.append(
                {
                    "kind": "bands",
                    "title": f"{value.capitalize()} along the stream",
                    "hint": "the mean, in a band from the lowest seed to the highest"
                    * (several and span > 2),
                    "call": f"bands(windows, {value!r})",
                    "counts": value != "accuracy",
                    "x_limits": {"start": 0, "end": len(self._data)},
                    "span": span,
                    **_drawn(chart),
                }
            )
        return cards

    @staticmethod
    def _spread(table: pd.DataFrame, by: list[str], value: str) -> pd.DataFrame:
        if value not in table:
            return pd.DataFrame(columns=[*by, "mean", "low", "high"])
        return spread(table.assign(**{value: table[value] * shown_scale(value)}), by, value).round(3)
