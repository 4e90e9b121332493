"""What the MUSE-RNN paper claims, as checks of our paper model on one stream."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from museviz.experiments.models import MODELS, NO_GROWTH, NO_LAYERS, NO_PRUNING, SIGMOID, WATCHABLE, WHOLE
from museviz.experiments.paired_runs import FAILED
from museviz.experiments.papers import quoted
from museviz.experiments.papers.plan import PRINTED, RETAINED, RETENTION_LABELS
from museviz.experiments.papers.verdicts import Claim, Untestable, beats, figure, matching
from museviz.experiments.ranking import CANNOT_TELL, WORSE
from museviz.learners.baselines import BASELINES

POINTS = 2  # How far below a published accuracy still counts as reaching it.
_Finding = tuple[bool, str]


@dataclass(frozen=True)
class Stream:
    name: str
    tables: Mapping[str, pd.DataFrame]

    def rows(self, table: str, **values: object) -> pd.DataFrame:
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
    lost = tests[tests["outcome"] == WORSE]
    if behind := [f"{MODELS[row.baseline]} by {-row.difference:.1f}" for row in lost.itertuples()]:
        return False, f"behind {', '.join(behind)} points"
    if (tests["outcome"] == CANNOT_TELL).any():
        raise Untestable("the stream has too few chunks to tell")
    if failed := [MODELS[name] for name in tests["baseline"][tests["outcome"] == FAILED]]:
        raise Untestable(f"a run of {', '.join(failed)} failed")
    return True, f"not shown to be behind {', '.join(MODELS[name] for name in tests['baseline'])}"


def _not_ours(stream: Stream) -> _Finding:
    raise Untestable("museviz does not implement it")


def _beats_rnn(stream: Stream, measure: str, figures: str) -> _Finding:
    theirs = matching(stream.tables["muse_runs"], data=stream.name, model="rnn")
    return beats(stream.rows("muse_runs", variant=WHOLE), theirs, measure, figures)


def _grows(stream: Stream) -> _Finding:
    layers, units, theirs = stream.muse("layers"), stream.muse("units"), stream.muse("quoted_layers")
    passes = units > layers and (layers > 1 or theirs == 1)
    return passes, f"{units:.0f} units in {layers:.1f} layers (quoted: {theirs:.0f})"


def _smaller_than_deep(stream: Stream) -> _Finding:
    shapes = stream.rows("muse_figure_6")
    deep = shapes.assign(parameters=shapes["deep_rnn_parameters"])
    return beats(shapes, deep, "parameters", "{:,.0f} against {:,.0f}")


def _helps(
    stream: Stream, variant: str, measure: str = "accuracy", figures: str = "{:.2f}% with, {:.2f}% without"
) -> _Finding:
    whole, without = (stream.rows("muse_runs", variant=name) for name in (WHOLE, variant))
    return beats(whole, without, measure, figures)


def _keeps_concepts(stream: Stream) -> _Finding:
    if stream.name not in RETAINED:
        raise Untestable("measured on the two MNISTs only")
    whole, without = (
        stream.rows("muse_retention_runs", variant=name, labels=RETENTION_LABELS[-1])
        for name in (WHOLE, NO_LAYERS)
    )
    return beats(whole, without, "forgetting", "it forgets {:.1f} points with new layers, {:.1f} without")


def _growth_helps(stream: Stream) -> _Finding:
    # With one unit, d / max|d| is ±1 and the input weights get no gradient, whatever the data.
    without, majority = stream.muse("accuracy", NO_GROWTH), stream.rival("majority", "accuracy")
    raise Untestable(f"a one-unit net cannot learn its hyperplane: {without:.1f}%, majority {majority:.1f}%")


_NEAR = f"Our mean accuracy is at most {POINTS} points below the paper's."
_UNBEATEN = "None is better by Wilcoxon's test on the chunks, at 5% after Holm's correction."
_BY_SEED = "by Wilcoxon's test, paired by seed, at 5%"
_HIGHER = f"The whole model's accuracy is the higher, {_BY_SEED}."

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
          f"Its accuracy is the higher, {_BY_SEED}. The paper says by 13% on average.",
          partial(_beats_rnn, measure="accuracy", figures="{:.1f}% against {:.1f}%")),
    Claim("Section IV-D", "It takes less time than that RNN.",
          f"It takes fewer CPU seconds, {_BY_SEED}. Both are compiled.",
          partial(_beats_rnn, measure="seconds", figures="{:.2f} s against {:.2f} s")),
    Claim("Section III", "New layers keep what it has learned of old concepts.",
          f"After {RETENTION_LABELS[-1]} labels of an old concept, it has forgotten less than without "
          f"new layers, {_BY_SEED}.", _keeps_concepts),
    Claim("Figs. 4 and 5", "It starts with one unit, and adds units and layers as it goes.",
          "It ends with more units than layers, and with more than one layer where the paper does.", _grows),
    Claim("Fig. 6", "It has fewer parameters than a fully connected deep RNN of the same shape.",
          f"It has fewer, {_BY_SEED}. The deep RNN stacks layers of our final sizes.",
          _smaller_than_deep),
    Claim("Table V", "Pruning makes the net smaller.",
          f"It ends with more parameters without it, {_BY_SEED}.",
          partial(_helps, variant=NO_PRUNING, measure="parameters",
                  figures="{:,.0f} with, {:,.0f} without")),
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
