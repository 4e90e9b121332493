"""Each finding, on a run that has the trouble and on one that has not."""

import numpy as np
import pytest

import museviz as mv
from tests.muse.helpers import drifting

X = np.random.default_rng(0).normal(size=(3000, 3))
PLANE = mv.Dataset(X, (X[:, 0] > 0).astype(int))


def with_outlier():
    spoiled = X.copy()
    spoiled[700, 1] = -999
    return mv.Dataset(spoiled, PLANE.y)


def rare_noise():
    return mv.Dataset(X, np.where(np.arange(3000) % 25 == 24, 2, PLANE.y))


def in_runs():
    return mv.Dataset(X, np.arange(3000) // 20 % 2)


def needless_layers():
    """Short bursts of wrong labels raise alarms, though the concept stays."""
    return mv.Dataset(X, PLANE.y ^ (np.arange(3000) % 700 > 660))


TROUBLES = {
    "imbalance": (mv.MuseRNN, lambda: mv.Dataset(X, X[:, 0] > 1.5), f"{np.mean(X[:, 0] <= 1.5):.1%}"),
    "no change": (mv.MuseRNN, in_runs, "that rule 95.0%"),
    "label changes": (mv.MuseRNN.tuned, in_runs, "those 149 rows"),
    "never predicted": (mv.MuseRNN, rare_noise, "class 2 is never predicted"),
    "outlier": (mv.MuseRNN, with_outlier, "At row 700, 'x2' is -999"),
    "idle layers": (lambda: mv.MuseRNN(window=100, alpha=0.01), needless_layers, "with no new layers"),
}


@pytest.mark.parametrize("kind", TROUBLES)
def test_a_trouble_is_found(kind):
    make, data, words = TROUBLES[kind]
    run = mv.prequential(make(), data())
    (finding,) = [one for one in run.findings if one.kind == kind]
    assert words in finding.sentence
    assert finding.mistakes is None or finding.row in set(run.mistakes(**finding.mistakes)["row"])


@pytest.mark.parametrize("make", [mv.MuseRNN, mv.MuseRNN.tuned])
def test_a_sound_run_has_no_findings(make):
    assert mv.prequential(make(), PLANE).findings == []


def test_layers_that_bring_back_a_concept_are_a_gain():
    run = mv.prequential(mv.MuseRNN.tuned(window=200), drifting(12_000, every=1000))
    assert run.layers > 2 and "idle layers" not in [one.kind for one in run.findings]


@pytest.mark.parametrize(
    ("cap", "kind"),
    [({"max_units": 2, "grow_layers": False, "grow_to_fit": True}, "grow"), ({"max_layers": 2}, "layer")],
)
def test_a_cap_is_dated_from_the_last_growth(cap, kind):
    run = mv.prequential(mv.MuseRNN(window=200, **cap), drifting(4000, every=1000))
    (finding,) = [one for one in run.findings if one.kind == "cap"]
    assert next(iter(cap)) in finding.sentence
    assert finding.row == run.events["row"][run.events["kind"].isin([kind, "layer"])].max()
