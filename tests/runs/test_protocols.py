"""Late labels, few labels and weights, for every kind of learner."""

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.muse.algorithm import Algorithm
from museviz.runs.recording import training
from tests.runs.kinds import every_kind


def plane(rows, rare=0.0, seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, 3))
    return mv.Dataset(X[:, :2], (X[:, 0] + 0.6 * X[:, 2] > rare).astype(int), classes=[0, 1])


def relabelled(data, y):
    return mv.Dataset(data.X, y, classes=data.classes)


def flipping(rows=1500):
    data = plane(rows)
    return relabelled(data, data.y ^ (np.arange(rows) // 500 % 2))


@every_kind
@pytest.mark.parametrize(("chunk_size", "last_blind"), [(1, 73), (8, 76)])
def test_a_late_label_acts_exactly_when_it_arrives(make, chunk_size, last_blind):
    """Row 60's label is due after its chunk, which ends at row 60 or 63, and 13 more rows."""
    data = plane(90)
    other = relabelled(data, data.y ^ (np.arange(90) >= 60))
    runs = [mv.prequential(make(), one, chunk_size, delay=13) for one in (data, other)]
    differs = (runs[0].probabilities != runs[1].probabilities).any(axis=1)
    assert differs.argmax() == last_blind + 1
    for baseline in ("no_change", "majority"):
        guesses = [run.record.rows[baseline][: last_blind + 1].tolist() for run in runs]
        assert guesses[0] == guesses[1]
    if chunk_size == 1:
        assert runs[0].metrics()["no_change"] == np.mean(data.y[14:] == data.y[:-14])


@pytest.mark.parametrize(
    "protocol",
    [
        {"delay": 1},
        {"delay": 130, "chunk_size": 7, "class_weight": {0: 0.5, 1: 3}},
        {"delay": 40, "label_share": 0.7, "sample_weight": np.arange(1500) % 3},
    ],
)
def test_the_compiled_model_equals_the_algorithm(protocol):
    fast, readable = (
        mv.prequential(kind(window=100, learning_rate=0.05, alpha=0.01), flipping(), **protocol)
        for kind in (mv.MuseRNN, Algorithm)
    )
    assert "layer" in set(fast.events["kind"])
    np.testing.assert_allclose(fast.probabilities, readable.probabilities, atol=1e-6)
    pd.testing.assert_frame_equal(fast.events, readable.events, atol=1e-6)


@pytest.mark.parametrize("delay", [150, 5000, 20_000])
def test_a_run_with_late_labels_replays_forks_and_saves(delay, tmp_path, monkeypatch):
    data, protocol = flipping(9000), {"delay": delay, "label_share": 0.5, "class_weight": {1: 2}}
    run = mv.prequential(mv.MuseRNN.tuned(), data, 3, **protocol)
    scores = run.signals().scores[1]
    assert scores.loc[: 8900 - delay].notna().all() and scores.loc[9050 - delay :].isna().all()
    assert run.explain(4321).row == run.inspect(4321).row == 4321
    np.testing.assert_allclose(
        run.inspect(8000).probabilities.max(axis=1).iloc[run.record.rows["winner"][8000]],
        run.probabilities[8000].max(),
    )
    assert run.fork(4000, eta=2.0).predictions.tolist() == run.predictions.tolist()
    run.model_at(6001).save(tmp_path / "model")
    rest = mv.prequential(mv.load(tmp_path / "model"), data[6001:], 3, **protocol)
    assert rest.predictions.tolist() == run.predictions[6001:].tolist()

    monkeypatch.setattr(training, "MAX_PROBABILITIES", 0)
    light = mv.prequential(mv.MuseRNN.tuned(), data, 3, **protocol)
    assert light.record.probabilities is None
    light.save(tmp_path / "run")
    np.testing.assert_array_equal(mv.load(tmp_path / "run").probabilities, run.probabilities)


@every_kind
def test_a_share_of_labels_is_learned_and_every_row_is_scored(make):
    data = plane(200)
    run = mv.prequential(make(), data, label_share=0.3, label_seed=4)
    told = np.array([run.replay.told(row) for row in run.rows])
    assert 40 < told.sum() < 80
    by_hand = mv.prequential(make(), relabelled(data, np.where(told, data.y, None)))
    assert run.predictions.tolist() == by_hand.predictions.tolist()
    assert run.accuracy == np.mean((run.predictions == data.y)[told.argmax() + 1 :])
    assert run.record.rows["no_change"].tolist() == by_hand.record.rows["no_change"].tolist()


@every_kind
def test_weights_make_a_rare_class_count(make):
    data = plane(500, rare=1.6)

    def said(**weights):
        return mv.prequential(make(), data, **weights).probabilities

    plain, heavy = said(), said(class_weight={1: 6})
    assert heavy[data.y == 1, 1].mean() > 1.05 * plain[data.y == 1, 1].mean()
    np.testing.assert_array_equal(said(sample_weight=np.where(data.y, 6, 1)), heavy)
    np.testing.assert_array_equal(said(sample_weight=np.ones(500)), plain)


def test_balanced_weights_read_no_later_row():
    data = plane(600, rare=1.6)
    whole, start = (
        mv.prequential(mv.MuseRNN.tuned(), one, class_weight="balanced") for one in (data, data[:300])
    )
    np.testing.assert_array_equal(whole.probabilities[:300], start.probabilities)
    weights = whole.protocol.weights(data.codes, data.classes)
    assert weights[-1] == pytest.approx(600 / (2 * np.sum(data.y == data.y[-1])))


def test_the_tuned_model_bears_a_delay_on_electricity(data_folder):
    assert mv.prequential(mv.MuseRNN.tuned(), mv.datasets.load("electricity"), delay=1000).accuracy > 0.85


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        ({"delay": -1}, "delay must be a whole number"),
        ({"label_share": 5}, "label_share must be a number from 0"),
        ({"sample_weight": [1, 2]}, "2 values, and the data has 20 rows"),
        ({"sample_weight": [np.nan] * 20}, "one number from 0"),
        ({"class_weight": {"yes": 2}}, "names .*yes"),
        ({"class_weight": {1: -2}}, "balanced"),
    ],
)
def test_a_bad_protocol_is_refused(protocol, words):
    with pytest.raises(mv.InputError, match=words):
        mv.prequential(mv.MuseRNN(), plane(20), **protocol)
