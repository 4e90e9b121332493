"""The River adapter when labels arrive late."""

import pickle

import numpy as np
import pandas as pd
import pytest
from river import evaluate, metrics, preprocessing, stream
from scipy.signal import lfilter

import museviz as mv
from museviz.adapters.river import MuseRNNClassifier
from tests.adapters.test_river import both_presets, follow, pairs, preset, unruly
from tests.muse.helpers import drifting, same_model


def late_loop(model, rows, delay):
    said = []
    for _, x, y in stream.simulate_qa(rows, None, delay):
        if y is None:
            said.append(model.predict_one(x))
        else:
            model.learn_one(x, y)
    return said


@both_presets
@pytest.mark.parametrize("delay", [1, 7, 300])
def test_it_predicts_as_prequential_does_with_that_delay(tuned, delay):
    data = drifting(3000, every=1000)
    model = MuseRNNClassifier(tuned=tuned, delayed=True, classes=data.classes, window=200)
    # River's delay of 1 is no delay at all.
    run = mv.prequential(preset(tuned, window=200), data, delay=delay - 1)
    assert late_loop(model, pairs(data), delay) == run.predictions.tolist()


@pytest.mark.parametrize("delayed", [True, None])
def test_electricity_with_a_delay_of_1000(data_folder, delayed):
    model = MuseRNNClassifier(tuned=True, delayed=delayed)
    rows = pairs(mv.datasets.load("electricity")[:15_000])
    assert evaluate.progressive_val_score(rows, model, metrics.Accuracy(), delay=1000).get() > 0.85


@both_presets
def test_features_and_classes_may_come_late_and_a_copy_carries_on_alike(tuned):
    rows = [(x, y) for x, y in unruly() if y]
    model = MuseRNNClassifier(tuned=tuned, delayed=True, window=100)
    for x, _ in rows[:20]:
        model.predict_one(x)
    late_loop(model, rows[20:500], 30)
    twin = pickle.loads(pickle.dumps(model))
    said = late_loop(model, rows[500:], 30)
    assert said == late_loop(twin, rows[500:], 30) and "away" in said
    assert same_model(twin.to_model(), model.to_model())


def test_labels_may_come_out_of_order_or_never():
    data, rng = drifting(4000, every=10**6), np.random.default_rng(0)
    model = MuseRNNClassifier(tuned=True, delayed=True, horizon=500, window=200)
    said = late_loop(model, pairs(data), lambda x, y: int(rng.choice([5, 60, 200, 10**6])))
    assert np.mean(said[2000:] == data.y[2000:]) > mv.prequential(preset(True), data).accuracy - 0.05
    assert len(model.to_model().layers) == 1  # Labels that were matched to other rows would look like drift.


def test_asking_twice_about_a_row_or_not_at_all_makes_one_row():
    rows, (plain, twice, never) = pairs(drifting(300)), (MuseRNNClassifier(delayed=True) for _ in range(3))
    for x, y in rows:
        assert plain.predict_one(x) == twice.predict_one(x) == twice.predict_one(x)
        twice.predict_proba_one(dict(x))
        for model in (plain, twice, never):
            model.learn_one(x, y)
    assert same_model(plain.to_model(), twice.to_model()) and same_model(plain.to_model(), never.to_model())


def against_its_recent_past():
    level = lfilter([1], [1, -0.97], np.random.default_rng(0).normal(size=3000))
    return mv.Dataset(level[:, None], level > pd.Series(level).ewm(alpha=1 / 25).mean())


@pytest.mark.parametrize("scaled", [False, True])
def test_by_default_it_finds_out_that_labels_are_late(scaled):
    data = against_its_recent_past()

    def accuracy(**keywords):
        model = MuseRNNClassifier(tuned=True, **keywords)
        said = late_loop(preprocessing.StandardScaler() | model if scaled else model, pairs(data), 200)
        return np.mean(said[1000:] == data.y[1000:])

    told, unaware = accuracy(delayed=True), accuracy(delayed=False)
    assert accuracy() > told - 0.03 and told > unaware + 0.1


def test_a_recorded_model_cannot_follow_late_labels_and_says_so_once():
    with pytest.warns(UserWarning, match="labels arrive late") as told:
        late_loop(MuseRNNClassifier(record=True), pairs(drifting(300)), 3)
    assert len(told) == 1


@pytest.mark.parametrize("scaled", [False, True])
def test_prompt_labels_few_labels_and_a_test_set_are_not_taken_for_late_ones(scaled):
    rows = pairs(drifting(600))

    def answers(**keywords):
        model = MuseRNNClassifier(**keywords)
        model, said = preprocessing.StandardScaler() | model if scaled else model, []
        for at, (x, y) in enumerate(rows):
            said.append(model.predict_proba_one(x))
            if at % 5 == 0:
                model.learn_one(x, y)
        for at, (x, y) in enumerate(rows):
            model.learn_one(x, y)
            said += [model.predict_one(held_out) for held_out, _ in rows[:50] if at % 10 == 0]
        return said, follow(model, rows)

    assert answers() == answers(delayed=False)
