"""What a model keeps of old concepts."""

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.datasets.unseen import unseen_rows
from museviz.runs.measuring.retention import Retention
from tests.runs.kinds import every_kind

OPPOSED = mv.datasets.compose("line20-4000_line200-4000")


def test_the_two_figures_on_a_matrix_worked_by_hand():
    matrix = pd.DataFrame([[0.8, 1.0, 0.1], [0.9, 0.7, 0.2], [0.5, 0.6, 1.0]])
    kept = Retention(matrix, 0, True, [0, 1, 2])
    assert kept.backward_transfer == pytest.approx((-0.3 - 0.1) / 2)
    assert kept.forgetting == pytest.approx((0.4 + 0.1) / 2)
    assert kept.accuracy == pytest.approx(0.7)


def test_layers_keep_an_old_concept_and_need_labels_to_show_it():
    layers, single = (mv.prequential(mv.MuseRNN(grow_layers=on), OPPOSED) for on in (True, False))
    assert layers.retention().forgetting > 0.9
    assert abs(layers.retention(labels=100).forgetting) < 0.03
    assert single.retention(labels=100).forgetting > 0.9


def test_a_cell_is_the_accuracy_of_the_model_of_that_time():
    X = np.random.default_rng(0).normal(size=(1500, 2))
    y = np.where((X[:, 0] > 0) ^ (np.arange(1500) >= 700), "yes", "no")
    run = mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(X, y), delay=30)
    kept = run.retention(drifts=[700])
    spans = slice(0, 700), slice(700, 1500)
    by_hand = [[np.mean(run.model_at(after.stop).predict(X[on]) == y[on]) for on in spans] for after in spans]
    assert kept.matrix.to_numpy().tolist() == by_hand
    assert not kept.unseen
    with pytest.raises(mv.InputError, match="drifts="):
        run.retention()
    with pytest.raises(mv.InputError, match="700 labelled rows"):
        run.retention(labels=700, drifts=[700])


@every_kind
def test_any_model_that_replays_has_a_retention_and_is_left_as_it_was(make, monkeypatch):
    monkeypatch.setattr("museviz.runs.measuring.retention.TEST_ROWS", 100)
    run = mv.prequential(make(), mv.datasets.compose("line20-200_line20-100-n0.1_line140-300"), 10)
    kept = run.retention(labels=5)
    assert kept.unseen
    assert kept.matrix.loc[1, 1] > kept.matrix.loc[1, 2]
    pd.testing.assert_frame_equal(run.retention(labels=5).matrix, kept.matrix)


def test_a_model_that_only_remembers_rows_gets_no_credit_for_them():
    neighbors = pytest.importorskip("river.neighbors")
    model = neighbors.KNNClassifier(1, neighbors.LazySearch(window_size=100))
    run = mv.prequential(model, mv.datasets.compose("xor-50-n0.5_disc-50-n0.5", seed=3))
    assert run.retention().matrix.to_numpy() == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("name", ["lines", "sea", "rotated-mnist", "permuted-mnist"])
def test_new_rows_follow_the_concepts_and_are_not_in_the_stream(name, request):
    if "mnist" in name:
        request.getfixturevalue("data_folder")
    data = mv.datasets.load(name, rows=19_000)
    concepts, borders = unseen_rows(data, 300), [0, *data.drifts]
    assert len(concepts) == len(borders) > 1
    held = {row.tobytes() for row in data.X}
    for (X, y), start in zip(concepts, borders, strict=True):
        assert not held & {row.tobytes() for row in X}
        own, near = data.X[start : start + 1000], data.y[start : start + 1000]
        distances = (own**2).sum(axis=1) - 2 * X @ own.T
        assert np.mean(near[distances.argmin(axis=1)] == y) > 0.72
    assert unseen_rows(data[data.drifts[0] :], 300) is None
