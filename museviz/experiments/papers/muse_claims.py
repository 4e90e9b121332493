"""What the MUSE-RNN paper claims, as checks of our paper model on one stream."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from museviz.experiments.models import MODELS, NO_GROWTH, NO_PRUNING, SIGMOID, WATCHABLE, WHOLE
from museviz.experiments.papers import quoted
from museviz.experiments.papers.plan import PRINTED
from museviz.experiments.papers.verdicts import Claim, Untestable, figure, matching
from museviz.learners.baselines import BASELINES

POINTS = 2  # How far below a published accuracy still counts as reaching it.
_Finding = tuple[bool, str]


@dataclass(frozen=True)
class Stream:
    name: str
    tables: Mapping[str, pd.DataFrame]

    def rows(self, table: str, **values: str) -> pd.DataFrame:
        return matching(self.tables[table], data=self.name, model="paper", **values)

    def muse(self, column: str, variant: str = WHOLE, table: str = "muse_table_5") -> float:
        return figure(self.rows(table, variant=variant), column, data=self.name)

    def rival(self, model: str, column: str) -> float:
        return figure(self.tables["muse_table_3"], column, data=self.name, model=model)


def _reached(stream: Stream, variant: str = WHOLE, table: str = "muse_table_5") -> _Finding:
    ours = stream.muse("accuracy", variant, table)
    theirs = quoted.MUSE_RNN[WHOLE if variant == PRINTED else variant][stream.name].accuracy
    return ours >= theirs - POINTS, f"{ours:.1f}% against a quoted {theirs:.1f}%"


def _as_small(stream: Stream) -> _Finding:
    ours, theirs = stream.muse("parameters"), stream.muse("quoted_parameters")
    return ours <= 2 * theirs, f"{ours:,.0f} parameters against a quoted {theirs:,.0f}"


def _unbeaten(stream: Stream, rivals: tuple[str, ...]) -> _Finding:
    tests = stream.rows("muse_table_4")
    tests = matching(tests[tests["baseline"].isin(rivals)], data=stream.name)
    lost = tests[tests["outcome"] == "worse"]
    behind = [f"{MODELS[row.baseline]} by {-row.difference:.1f}" for row in lost.itertuples()]
    if behind:
        return False, f"behind {', '.join(behind)} points"
    return True, f"level with or ahead of {', '.join(MODELS[name] for name in tests['baseline'])}"


def _not_ours(stream: Stream) -> _Finding:
    raise Untestable("museviz does not implement it")


def _beats_rnn(stream: Stream) -> _Finding:
    ours, theirs = stream.muse("accuracy"), stream.rival("rnn", "accuracy")
    return ours > theirs, f"{ours:.1f}% against {theirs:.1f}%"


def _faster_than_rnn(stream: Stream) -> _Finding:
    ours, theirs = stream.muse("seconds"), stream.rival("rnn", "seconds")
    return ours < theirs, f"{ours:.2f} s against {theirs:.2f} s"


def _grows(stream: Stream) -> _Finding:
    layers, units, theirs = stream.muse("layers"), stream.muse("units"), stream.muse("quoted_layers")
    passes = units > layers and (layers > 1 or theirs == 1)
    return passes, f"{units:.0f} units in {layers:.1f} layers (quoted: {theirs:.0f})"


def _smaller_than_deep(stream: Stream) -> _Finding:
    shapes = stream.rows("muse_figure_6")
    ours, deep = shapes["parameters"].mean(), shapes["deep_rnn_parameters"].mean()
    return ours < deep, f"{ours:,.0f} against {deep:,.0f}"


def _pruning_shrinks(stream: Stream) -> _Finding:
    whole, without = stream.muse("parameters"), stream.muse("parameters", NO_PRUNING)
    return without > whole, f"{whole:,.0f} with, {without:,.0f} without"


def _helps(stream: Stream, variant: str) -> _Finding:
    whole, without = stream.muse("accuracy"), stream.muse("accuracy", variant)
    return whole > without, f"{whole:.2f}% with, {without:.2f}% without"


def _growth_helps(stream: Stream) -> _Finding:
    # With one unit, d / max|d| is ±1 and the input weights get no gradient, whatever the data.
    without, majority = stream.muse("accuracy", NO_GROWTH), stream.rival("majority", "accuracy")
    raise Untestable(f"a one-unit net cannot learn its hyperplane: {without:.1f}%, majority {majority:.1f}%")


_NEAR = f"Our mean accuracy is at most {POINTS} points below the paper's."
_UNBEATEN = "None is better by Wilcoxon's test on the chunks, at 5%."
_HIGHER = "The whole model's mean accuracy is the higher."

# fmt: off
CLAIMS = (
    Claim("Table III", "It reaches the published accuracy, with the errata's η and learning rate.",
          _NEAR, _reached),
    Claim("Section IV-C", "It reaches the published accuracy with the printed η and learning rate.",
          _NEAR, partial(_reached, variant=PRINTED, table="muse_errata")),
    Claim("Table III", "Its nets are as small as published.",
          "Ours has at most twice the paper's parameters.", _as_small),
    Claim("Table IV", "It is better than or similar to the tanh RNN, Learn++.NSE and online bagging.",
          _UNBEATEN, partial(_unbeaten, rivals=("rnn", "nse", "bagging"))),
    Claim("Table IV", "It is better than or similar to PNN, DEN, HAT and OMC-Boosting.",
          _UNBEATEN, partial(_unbeaten, rivals=tuple(WATCHABLE))),
    Claim("Table IV", "It is better than or similar to pENsemble+.",
          "It would have to run under the same protocol.", _not_ours),
    Claim("Section IV-D", "Its accuracy is the state of the art.",
          f"Every baseline that ran counts. {_UNBEATEN}",
          partial(_unbeaten, rivals=(*BASELINES, *WATCHABLE))),
    Claim("Section IV-D", "It is more accurate than a fixed RNN trained through time.",
          "Its mean accuracy is higher by any margin; the paper says by 13% on average.", _beats_rnn),
    Claim("Section IV-D", "It takes less time than that RNN.",
          "It takes fewer CPU seconds; both are compiled.", _faster_than_rnn),
    Claim("Figs. 4 and 5", "It starts with one unit, and adds units and layers as it goes.",
          "It ends with more units than layers, and with more than one layer where the paper does.", _grows),
    Claim("Fig. 6", "It has fewer parameters than a fully connected deep RNN of the same shape.",
          "The deep RNN stacks layers of the sizes that ours ends with.", _smaller_than_deep),
    Claim("Table V", "Pruning makes the net smaller.",
          "The mean number of parameters is higher without it.", _pruning_shrinks),
    Claim("Table V", "Pruning raises the accuracy.", _HIGHER, partial(_helps, variant=NO_PRUNING)),
    Claim("Table V", "Recurrent hyperplane units are more accurate than sigmoids.",
          _HIGHER, partial(_helps, variant=SIGMOID)),
    Claim("Table V", "Without unit growth it still reaches the published accuracy.",
          _NEAR, partial(_reached, variant=NO_GROWTH)),
    Claim("Table V", "Unit growth raises the accuracy.",
          "The net without growth has one unit, which the activation formula leaves without a gradient. "
          "Its loss is an effect of the formula, and no proof that growth helps.", _growth_helps),
)
# fmt: on
