"""The sturdy scaler, the blend and the quick test, against what they are for."""

import numpy as np
import pandas as pd
import pytest
from river import linear_model, preprocessing
from sklearn.neighbors import KNeighborsClassifier

import museviz as mv
from museviz import storage
from museviz.muse import tuned_equations
from tests.muse.helpers import drifting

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


def test_the_vote_is_that_of_scikit_learns_nearest_neighbours():
    data = drifting(320)
    rows, labels = np.float32(data.X[:300]), data.codes[:300]
    peer = KNeighborsClassifier(weights="distance").fit(rows, labels).predict_proba(data.X[300:])
    ours = [tuned_equations.near_vote(rows, labels, x, 3) for x in data.X[300:]]
    np.testing.assert_allclose(ours, peer, atol=1e-5)


def test_a_quiet_spell_keeps_its_scale_and_a_lasting_one_does_not():
    def rescalings(quiet, **settings):
        X = plane().X.copy()
        X[quiet, 0] /= 20
        run = mv.prequential(mv.MuseRNN.tuned(**settings), mv.Dataset(X, plane().y))
        return run.events.query("kind == 'rescale'")["row"].tolist()

    assert rescalings(slice(3000, 6500)) == [] != rescalings(slice(3000, 6500), patient_scaler=False)
    assert rescalings(slice(3000, None)) == [7999]


def test_with_late_labels_it_keeps_up_with_logistic_regression_on_occupancy(data_folder):
    if not (path := data_folder / "streams" / "occupancy.csv.gz").exists():
        pytest.skip("The occupancy stream is not in the data folder.")
    frame = pd.read_csv(path)
    data = mv.Dataset(frame.drop(columns="label").to_numpy(), frame["label"].to_numpy())
    peer = mv.prequential(preprocessing.StandardScaler() | linear_model.LogisticRegression(), data, delay=500)
    ours = [mv.prequential(mv.MuseRNN.tuned(seed=seed), data, delay=500).accuracy for seed in range(3)]
    assert np.mean(ours) > peer.accuracy - 0.02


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


def test_the_quick_test_finds_a_drift_within_a_hundred_rows():
    run = mv.prequential(mv.MuseRNN.tuned(), mv.datasets.compose("line20-750-n0.05_line140-750-n0.05"))
    (alarm,) = run.events.query("kind == 'drift'")["row"]
    assert 750 < alarm < 850
