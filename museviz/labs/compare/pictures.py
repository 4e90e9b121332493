"""Results as cards for the browser to draw. Each card names the `museviz.plots` call that draws the same."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from museviz.datasets import Dataset
from museviz.datasets.export import to_csv
from museviz.datasets.wording import counted
from museviz.drawings.palette import MUTED
from museviz.experiments.cells import Cell, Result
from museviz.experiments.models import MODELS, PRESETS, WHOLE
from museviz.experiments.ranking import Ranking, rank
from museviz.experiments.statistics import lower_is_better, spread
from museviz.experiments.sweeps import runs_table, windows_table
from museviz.labs.compare import verdicts
from museviz.labs.compare.question import MAX_RIVER_FEATURES, RETENTION_LABELS, Question
from museviz.learners.baselines import BASELINES, INSTALL_PEERS
from museviz.muse import detectors
from museviz.plots import sweep_charts
from museviz.plots.series import axis_label, looks, ramp_of, shown_scale
from museviz.runs.measuring.detections import CLOCK_ROWS, WITHIN, clock_scores
from museviz.runs.measuring.metrics import MEASURES

Json = dict[str, Any]
_MEASURES = ("accuracy", "layers", "units")
_DETECTION = (
    "detection_score",
    "detection_f1",
    "hits",
    "recalled",
    "misses",
    "false_alarms",
    "detection_delay",
)
_CLOCK = "clock"
_NOTES = {
    "grid": "ε only chooses between layers, so it changes nothing in a run that never adds one.",
    "ablations": "Without unit growth a layer has one unit, which the paper's activation leaves without a "
    "gradient. That loss is an effect of the formula, and no proof that growth helps.",
}
_ON_DETECTION = (
    f"A drift is found by the first alarm within {WITHIN.default:,} rows of it, or recalled if an old layer "
    "takes over without one. Any other alarm is false. F1 is 1 with no miss and no false alarm.",
    "The score is F1 with less credit for a drift the later it is found. A clock that reads no data gets "
    "a fair F1 by luck, and a low score.",
)
_ON_UNKNOWN_DRIFTS = ("No true drift is known in these rows, so the detectors are ranked by accuracy.",)


class _View(NamedTuple):
    headline: list[list[str]]  # figures, each with its caption
    cards: list[Json]
    verdict: str
    ranking_code: str  # the call of `museviz.experiments` behind the verdict
    notes: Sequence[str] = ()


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
        self._outcomes, self._finished = dict(results), len(results) == len(cells)
        self._good = [(cell, outcome) for cell, outcome in results if "error" not in outcome]
        self._looks = looks(cell.labels["model"] for cell in cells)

    def json(self) -> str:
        name, failed = self._question["view"], len(self._results) - len(self._good)
        view: _View = getattr(self, f"_{name}")()
        notes = [*view.notes, *([_NOTES[name]] if name in _NOTES else [])]
        if failed:
            notes.append(f"{counted(failed, 'run')} failed. The server's log has the details.")
        rows = counted(len(self._data), "row")
        waiting = f"No verdict yet: {len(self._results):,} of {len(self._cells):,} runs have ended."
        figures = [card["call"] for card in view.cards if "call" in card]
        picture = {
            "view": name,
            "headline": view.headline,
            "verdict": view.verdict if self._finished else waiting,
            "scope": rows if len(self._data) == self._length else f"the first {rows} of {self._length:,}",
            "cards": view.cards,
            "notes": notes,
            "finished": self._finished,
            "python": self._question.python(self._data, self._own_code, figures, view.ranking_code),
            "csv": to_csv(runs_table(self._results)) if self._finished else "",
        }
        return json.dumps(picture, allow_nan=False)

    def _ranking(self, measure: str, by: str | None = None, more: Sequence[Json] = ()) -> Ranking | None:
        """None until every run has ended, since the quickest to end are no fair sample."""
        if not self._finished:
            return None
        runs = pd.DataFrame([*runs_table(self._results).to_dict("records"), *more])
        runs = runs if measure in runs else runs.assign(**{measure: math.nan})
        return rank(runs, measure, by=by) if by is None or runs[by].nunique() > 1 else None

    def _verdict(self, ranking: Ranking | None) -> str:
        return ranking.sentence({name: look.title for name, look in self._looks.items()}) if ranking else ""

    def _ends(self, name: str, place: Callable[[Cell], str]) -> list[list[str]]:
        """The highest and the lowest figure of single runs, the better first. Neither is a verdict."""
        measure = MEASURES[name]
        scored = {cell: outcome[name] for cell, outcome in self._good if pd.notna(outcome[name])}
        if not scored or not self._finished:
            return []
        ends = []
        for word, figure in (("highest", max(scored.values())), ("lowest", min(scored.values()))):
            cells = [cell for cell, value in scored.items() if value == figure]
            where = place(cells[0]) if len(cells) == 1 else f"{len(cells)} runs tie"
            ends.append([measure.text(figure), f"{word}: {where}"])
        return ends[::-1] if measure.lower_is_better else ends

    def _grid(self) -> _View:
        axes, metric = self._question.axes(), self._question["metric"]
        usual = PRESETS[self._question["preset"]]().settings
        name = metric if metric in MEASURES else "accuracy"
        measure = MEASURES[name]
        headline = self._ends(name, lambda cell: "η = {eta:g}, ε = {epsilon:g}".format(**cell.labels))
        card = {
            "kind": "grid",
            "title": axis_label(metric),
            "hint": "Choose a cell to watch that run. The ringed one has the model's defaults.",
            "call": f"heat_map(table, value={metric!r})",
            "x": {"label": axis_label("eta"), "values": axes["eta"]},
            "y": {"label": axis_label("epsilon"), "values": axes["epsilon"]},
            "metric": metric,
            "digits": 0 if metric not in MEASURES else 1 if measure.percent else 3,
            "ramp": ramp_of(metric),
            "reversed": lower_is_better(metric),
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
        verdict = f"{self._verdict(self._ranking(name))} The Seeds tab shows how far chance moves one cell."
        return _View(headline, [card], verdict, f"rank(table, {name!r})")

    def _seeds(self) -> _View:
        own = [cell for cell in self._cells if cell.labels["model"] in PRESETS]
        accuracy = pd.Series([o["accuracy"] for cell, o in self._good if cell in own], dtype=float).dropna()
        headline = []
        if len(accuracy):
            gap = f"{100 * (accuracy.max() - accuracy.min()):.1f}"
            headline = [[f"{accuracy.mean():.1%}", "mean accuracy"], [gap, "points from worst seed to best"]]
        rows = [{**self._run(cell), "title": f"Seed {cell.labels['seed']}"} for cell in own]
        table = {"kind": "table", "title": "Each run", "columns": [*_MEASURES], "rows": rows, "span": 2}
        bands = self._bands(accuracy=6, layers=2, units=2)
        return _View(headline, [*bands, table], self._verdict(self._ranking("accuracy")), "rank(table)")

    def _ablations(self) -> _View:
        firsts = {cell.labels["model"]: cell for cell in reversed(self._cells)}
        runs, cards, headline = runs_table(self._good), [], []
        ranking, failed = self._ranking("accuracy"), self._failed("model")
        for value in _MEASURES:
            summary = self._spread(runs, ["model"], value)
            summary = summary[~summary["model"].isin(failed)]
            found = summary.set_index("model")
            whole = found["mean"][found.index == WHOLE].tolist()
            chart = _drawn(sweep_charts.side_by_side(summary, value, "model", self._looks, whole))
            rows = [
                {**look._asdict(), "link": self._question.stream_link(firsts[name], self._length)}
                | {"failed": name in failed}
                | (found.loc[name].to_dict() if name in found.index else {})
                for name, look in self._looks.items()
            ]
            call = f"side_by_side(table, {value!r})"
            card = {"kind": "dots", "title": axis_label(value), "rows": rows, "span": 2, "call": call}
            cards.append(card | chart)
            if value == "accuracy" and WHOLE in found.index:
                headline = [[f"{found['mean'][WHOLE]:.1f}%", "whole model"]]
        if ranking and len(losses := verdicts.losses_without(ranking)):
            headline.append([f"−{losses.iloc[0]:.1f}", f"points: {losses.index[0].lower()}"])
        retention, verdict = self._retention(), verdicts.on_ablations(ranking) if ranking else ""
        notes = [
            f"Each square is the accuracy on one concept, after the model has been shown {RETENTION_LABELS} "
            "of that concept's labels, which lets an old layer take over. Dark squares below the diagonal "
            "are concepts that it had learned and has lost."
        ]
        cards += [*retention, *self._bands(accuracy=6)]
        code = f"rank(table).against({WHOLE!r})"
        return _View(headline, cards, verdict, code, notes if retention else [])

    def _retention(self) -> list[Json]:
        cards = []
        for cell in (cell for cell in self._cells if "retention" in cell.options):
            [kept] = self._outcomes.get(cell, {}).get("retention", [None])
            forgets = kept and f"forgetting: {100 * kept['forgetting']:z.1f} points, ".replace("-", "−")
            cards.append(
                {
                    "kind": "matrix",
                    "title": f"Old concepts: {cell.labels['model'].lower()}",
                    "hint": f"{forgets or ''}seed {cell.labels['seed']}",
                    "call": self._question.retention_code(cell),
                    "size": len(self._data.drifts) + 1,
                    "scores": kept and (100 * np.array(kept["matrix"])).round(1).tolist(),
                    "ramp": ramp_of("accuracy"),
                    "span": 3,
                }
            )
        return cards

    def _failed(self, label: str) -> set[Any]:
        """The contenders that have a failed run, and so no mean."""
        return {cell.labels[label] for cell, outcome in self._results if "error" in outcome}

    def _detectors(self) -> _View:
        drifts, failed = tuple(self._data.drifts), self._failed("detector")
        columns = [
            *(_DETECTION if drifts else ()),
            "accuracy",
            *(("layers",) if drifts else ("alarms", "layers")),
        ]
        runs = runs_table(self._good).rename(columns={} if drifts else {"false_alarms": "alarms"})
        means = runs.reindex(columns=["detector", *columns]).groupby("detector").mean()
        means["accuracy"] *= shown_scale("accuracy")
        firsts = {cell.labels["detector"]: cell for cell in reversed(self._cells)}
        rows = {
            name: {
                "title": detectors.title_of(name) or "The model’s own test",
                "link": self._question.stream_link(cell, self._length),
                "failed": name in failed,
                **(means.loc[name].dropna() if name in means.index else {}),
            }
            for name, cell in reversed(firsts.items())
        }
        baseline = []
        if drifts:
            clock = pd.Series(clock_scores(range(len(self._data)), drifts)).dropna()
            rows[_CLOCK] = {"title": f"An alarm every {CLOCK_ROWS:,} rows", **clock}
            baseline = [{**self._cells[0].labels, "detector": _CLOCK, "seeded": False, **clock}]
        headline, verdict = [], ""
        if ranking := self._ranking(columns[0], "detector", baseline):
            verdict = ranking.sentence({name: row["title"] for name, row in rows.items()})
            for name, mean_rank in ranking.ranks.dropna().items():
                rows[name]["mean_rank"] = mean_rank
            headline = [[rows[ranking.winner]["title"], "is the best here"]] if ranking.winner else []
        table = {
            "kind": "table",
            "title": f"Detectors, ranked by {'score' if drifts else 'accuracy'}",
            "hint": "the mean over the seeds; choose one to watch its first run",
            "call": f"side_by_side(table, {columns[0]!r}, by='detector')",
            "columns": ["mean_rank", *columns],
            "rows": sorted(rows.values(), key=lambda row: row.get("mean_rank", math.inf)),
        }
        code = f"rank(table, {columns[0]!r})" if len(firsts) > 1 else ""
        return _View(headline, [table], verdict, code, _ON_DETECTION if drifts else _ON_UNKNOWN_DRIFTS)

    def _race(self) -> _View:
        rows = [{**self._run(cell), **self._looks[cell.labels["model"]]._asdict()} for cell in self._cells]
        rows.sort(key=lambda row: -row.get("accuracy", -1))
        headline = self._ends("accuracy", lambda cell: self._looks[cell.labels["model"]].title)[:1]
        timed = [
            (cell.labels["model"], run["rows_per_second"], run["accuracy"])
            for cell, _ in self._good
            if "accuracy" in (run := self._run(cell))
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
        cards = [*self._bands(accuracy=6), *({**card, "span": 3} for card in (scatter, table))]
        verdict = f"{self._verdict(self._ranking('accuracy'))} The Python for this view can run more."
        return _View(headline, cards, verdict, "rank(table)", self._absent_rivals())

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
