"""Each finding, on a run that has the trouble and on one that has not."""

import re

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


def random_labels():
    return mv.Dataset(X, np.random.default_rng(1).integers(4, size=3000))


def one_class_half_hidden():
    """Half of class 2 lies among class 0, and cannot be told from it."""
    hidden = (X[:, 0] < 0) & (np.arange(3000) % 4 == 0)
    return mv.Dataset(X, np.where(hidden | (X[:, 0] > 1.2), 2, PLANE.y))


def barely_above_repeating():
    """A label lasts five rows. One change in ten is given away by a feature."""
    rows = np.arange(3000)
    labels = rows // 5 % 2
    return mv.Dataset(np.column_stack([X[:, 0], (rows % 55 == 0) * (2 * labels - 1)]), labels)


TROUBLES = {
    "chance": (mv.MuseRNN, random_labels, "better than chance"),
    "near baseline": (lambda: mv.MuseRNN.tuned(input_memory=0), barely_above_repeating, "that rule 80.0%"),
    "often missed": (mv.MuseRNN.tuned, one_class_half_hidden, "class 2 is often missed"),
    "no drift test": (mv.MuseRNN, lambda: PLANE[:1999], "2,000 rows, and this run has 1,999"),
    "few rows": (mv.MuseRNN, lambda: PLANE[:60], "59 scored rows"),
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
    run = mv.prequential(
        mv.MuseRNN(window=200, **cap), mv.datasets.compose("line20-2000_line200-2000_xor-2000")
    )
    (finding,) = [one for one in run.findings if one.kind == "cap"]
    assert next(iter(cap)) in finding.sentence
    assert finding.row == run.events["row"][run.events["kind"].isin([kind, "layer"])].max()


@pytest.mark.parametrize(
    ("make", "rows", "keywords"),
    [(mv.MuseRNN, rows, {}) for rows in (1999, 2000)]
    + [(mv.MuseRNN, rows, {"delay": 300}) for rows in (2200, 2400)]
    + [(mv.MuseRNN.tuned, 1000, {"label_share": share}) for share in (0.1, 0.2)],
)
def test_a_stream_is_called_too_short_exactly_if_no_drift_test_ran(make, rows, keywords):
    run = mv.prequential(make(), PLANE[:rows], **keywords)
    assert ("no drift test" in [one.kind for one in run.findings]) == (len(run.record.checks) == 0)


@pytest.mark.parametrize("seed", range(12))
def test_a_run_near_a_baseline_always_has_a_finding(seed):
    rng = np.random.default_rng(seed)
    labels = np.repeat(rng.random(3000) < rng.choice([0.5, 0.3]), rng.choice([1, 3, 20]))[:3000]
    data = mv.Dataset(X + rng.choice([0, 0.1, 0.3]) * labels[:, None], labels)
    run = mv.prequential((mv.MuseRNN, mv.MuseRNN.tuned)[seed % 2](), data)
    scores = run.metrics()
    near = run.accuracy < max(scores["no_change"], scores["majority"]) + 0.02
    kinds = {one.kind for one in run.findings}
    assert not near or kinds & {"chance", "no change", "near baseline"}


def test_the_general_sentence_of_an_outlier_quotes_no_value():
    (finding,) = [
        one for one in mv.prequential(mv.MuseRNN(), with_outlier()).findings if one.kind == "outlier"
    ]
    assert "-999" in finding.sentence and "'x2'" in finding.general
    assert not re.search(r"999|\d\.\d", finding.general)
