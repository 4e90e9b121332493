"""The sturdy scaler, the blend and the quick test, against their NumPy forms and what they are for."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import museviz as mv
from museviz import storage
from museviz.muse import constants as k
from museviz.muse import equations, tuned_equations
from tests.muse.helpers import drifting, winner

FAULTS = {
    "a sentinel": lambda column: np.where(np.arange(len(column)) == 0, -1e9, column),
    "spikes": lambda column: np.where(np.arange(len(column)) % 500, column, 1e4),
    "a jump": lambda column: column + 100,
    "a larger unit": lambda column: column * 1000,
    "a smaller unit": lambda column: column / 1000,
}


def plane(fault=None, start=3000):
    X = np.random.default_rng(0).normal(size=(12_000, 3))
    y = X @ [2, 1, 1] > 0
    if fault:
        X[start:, 0] = FAULTS[fault](X[start:, 0])
    return mv.Dataset(X, y, feature_names=["heat", "load", "flow"])


def late_accuracy(data, **settings):
    return mv.prequential(mv.MuseRNN.tuned(**settings), data).metrics(skip=9000)["accuracy"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("start", [5, 3000])
def test_accuracy_comes_back_after_a_fault_in_a_feature(fault, start):
    assert late_accuracy(plane(fault, start)) > late_accuracy(plane()) - 0.02


def test_the_plain_scaler_is_ruined_by_one_cell_and_the_run_names_it():
    assert late_accuracy(plane("a sentinel"), sturdy_scaler=False) < 0.8
    run = mv.prequential(mv.MuseRNN(), plane("a sentinel"))
    (finding,) = (one for one in run.findings if one.kind == "outlier")
    assert finding.row == 3000 and "'heat'" in finding.sentence


def test_a_rescaling_is_an_event_with_the_features_true_scale_and_survives_saving():
    assert "rescale" not in set(mv.prequential(mv.MuseRNN.tuned(), plane()).events["kind"])
    run = mv.prequential(mv.MuseRNN.tuned(), plane("a smaller unit"))
    (row,) = run.events.query("kind == 'rescale'")["row"]
    for one in (run, storage.loads(storage.dumps(run))):
        (reason,) = (reason for reason in one.explain(row).events if reason.kind == "rescale")
        assert reason.sentence.startswith("'heat' got a new scale") and "flattened" in reason.sentence
        assert reason.numbers["new_sd"] == pytest.approx(0.001, rel=0.3)


def test_the_scaler_takes_in_a_wild_value_as_its_numpy_form_says():
    data = plane("a sentinel", 300)[:400]
    run = mv.prequential(mv.MuseRNN.tuned(), data)
    before, after = run.replay.at(300), run.replay.at(301)
    taken = tuned_equations.limit_pull(data.X[300], before.means, before.deviations)
    assert after.means == pytest.approx(before.means + (taken - before.means) / 301)
    assert abs(taken[0]) < 5


@pytest.mark.parametrize("row", [50, 333, 640])
def test_the_blend_and_its_step_equal_their_numpy_forms(row):
    data, one_hot = drifting(700, every=500), np.eye(3)
    run = mv.prequential(mv.MuseRNN.tuned(), data)
    then, net = run.replay.at(row), run.replay.at(row).state.net
    x, last = equations.standardise(data.X[row], then.means, then.deviations), one_hot[data.y[row - 1]]
    rows, labels = net.near.T[:row], data.y[:row]
    vote = tuned_equations.near_vote(rows, labels, x[None], 3)
    assert vote == pytest.approx(
        KNeighborsClassifier(weights="distance").fit(rows, labels).predict_proba([x]), abs=1e-5
    )
    own = np.log(equations.forward(winner(run.model_at(row)).weights, x, last, run.settings).p)
    opinions = tuned_equations.opinions(own, last, 1, vote[0])
    assert run.probabilities[row].tolist() == pytest.approx(equations.softmax(opinions @ net.blend), abs=1e-4)
    weights, P = tuned_equations.blend_step(net.blend, net.blend_covariance, opinions, one_hot[data.y[row]])
    after = run.replay.at(row + 1).state.net
    assert after.blend == pytest.approx(weights, abs=1e-4) and after.blend_covariance == pytest.approx(
        P, abs=1e-4
    )


def test_it_keeps_up_with_repeating_the_last_label_among_many_classes():
    rng = np.random.default_rng(0)
    y = np.repeat(rng.integers(40, size=400), 10)
    data = mv.Dataset(rng.normal(size=(40, 8))[y] + 2 * rng.normal(size=(4000, 8)), y)
    on, off = (mv.prequential(mv.MuseRNN.tuned(same_again=one), data).metrics(100) for one in (True, False))
    assert off["accuracy"] < on["no_change"] - 0.02 and on["accuracy"] > on["no_change"] - 0.005


def test_near_rows_learn_a_fine_pattern():
    X = np.random.default_rng(0).uniform(size=(6000, 2))
    data = mv.Dataset(X, (6 * X).astype(int).sum(axis=1) % 2)
    on, off = (mv.prequential(mv.MuseRNN.tuned(near_rows=rows), data) for rows in (2000, 0))
    assert on.metrics(3000)["accuracy"] > off.metrics(3000)["accuracy"] + 0.05


def test_the_quick_test_fires_where_its_numpy_form_first_passes_one():
    data = mv.datasets.compose("line20-750-n0.05_line140-750-n0.05")
    run = mv.prequential(mv.MuseRNN.tuned(), data)
    wrong = (run.predictions != data.y).astype(float)

    def nearest(end):
        shares = [0]
        for length in k.STRETCHES:
            cut = end // k.TALLY - length
            first = max(min(cut // 2, cut - k.LEAST_BEFORE), 0)
            if cut - first >= max(k.LEAST_BEFORE, length):
                before, after = wrong[k.TALLY * first : k.TALLY * cut], wrong[k.TALLY * cut : end]
                shares.append(tuned_equations.quick_test(before, after, run.settings.alpha))
        return max(shares)

    (alarm,) = run.events.query("kind == 'drift'")["row"]
    assert alarm + 1 == next(end for end in range(10, 1500, 10) if nearest(end) > 1)
    assert 750 < alarm < 850
