"""The River adapter, against River's own checks and against `prequential`."""

import copy
import doctest
import pickle
import random
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import museviz as mv
from museviz import storage
from museviz.live.encoder import RowEncoder
from tests.muse.helpers import drifting, same_model

pytest.importorskip("river")

from river import checks, datasets, evaluate, metrics, preprocessing

from museviz.adapters import river as adapter
from museviz.adapters.river import MuseRNNClassifier

VALUES = st.sampled_from([0, 1.5, True, np.float32(2), np.nan, None, "red", "blue", "1"])
both_presets = pytest.mark.parametrize("tuned", [False, True], ids=["paper", "tuned"])


def pairs(data, keys=None):
    rows = zip(data.X.tolist(), data.y.tolist(), strict=True)
    return [(dict(zip(keys or data.feature_names, x, strict=True)), y) for x, y in rows]


def follow(model, stream):
    said = []
    for x, y in stream:
        said.append(model.predict_one(x))
        model.learn_one(x, y)
    return said


def preset(tuned, **settings):
    return (mv.MuseRNN.tuned if tuned else mv.MuseRNN)(**settings)


def unruly(rows=1500):
    """Features and classes that come and go, text, gaps and rows without a label."""
    rng = np.random.default_rng(1)
    for row in range(rows):
        x = {name: rng.normal() for name in "ab"} if row else {}
        y = "up" if x.get("a", 0) * (-1) ** (row // 500) > 0 else "down"
        if row > 300:
            x |= {"late": rng.normal() if row > 350 else np.nan, "also late": rng.normal()}
        if 600 < row < 900:
            x["sky"] = str(rng.choice(["grey", "blue"]))
        if row > 700 and x.pop("b") > 1:
            y = "away"
        yield x, None if row % 17 == 0 else y


@both_presets
def test_rivers_own_checks(tuned):
    checks.check_estimator(MuseRNNClassifier(tuned=tuned))


def test_the_docstring_example():
    assert doctest.testmod(adapter) == (0, 4)


@both_presets
@pytest.mark.parametrize("keys", [None, range(12)], ids=["names", "numbers"])
def test_equals_prequential(tuned, keys):
    data = drifting(5000, features=12, every=1500)
    reference = preset(tuned, window=200, seed=3)
    run = mv.prequential(reference, data)
    model = MuseRNNClassifier(tuned=tuned, classes=data.classes, window=200, seed=3)
    assert follow(model, pairs(data, keys)) == run.predictions.tolist()
    assert same_model(model.to_model(), reference)
    assert "drift" in set(run.events["kind"])


def test_equals_prequential_on_a_table_with_text_given_its_columns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"wind": rng.normal(size=900), "sky": rng.choice(["grey", "blue", "red"], 900)})
    data = mv.Dataset(table, (table["wind"] > 0) ^ (table["sky"] == "red"))
    model = MuseRNNClassifier(classes=data.classes, features=data.feature_names)
    said = follow(model, zip(table.to_dict("records"), data.y, strict=True))
    assert said == mv.prequential(mv.MuseRNN(), data).predictions.tolist()


@both_presets
def test_neither_key_order_nor_predicting_changes_anything(tuned):
    plain, pestered = (MuseRNNClassifier(tuned=tuned, window=100) for _ in range(2))
    shuffler = random.Random(0)
    for x, y in unruly():
        shuffled = dict(shuffler.sample(list(x.items()), len(x)))
        pestered.predict_one({"never learned": 1.0, "sky": "green", "a": 99})
        assert pestered.predict_proba_one(shuffled) == plain.predict_proba_one(x)
        pestered.learn_one(shuffled, y)
        plain.learn_one(x, y)
    assert storage.dumps(plain.to_model()) == storage.dumps(pestered.to_model())
    assert set(plain.predict_proba_one({})) == {"up", "down", "away"}


@pytest.mark.filterwarnings("ignore:Numbers came as text")
@given(st.lists(st.dictionaries(st.sampled_from(["a", "b", "x10", "x2", 3]), VALUES), max_size=12))
def test_the_quick_encoding_is_the_plain_one(rows):
    quick = RowEncoder()
    for x in rows:
        before = len(quick.features)
        guess = quick.known_row(x)
        values, _ = quick.row_and_code(x, 0)
        np.testing.assert_array_equal(values, RowEncoder(quick.features).row(x))
        np.testing.assert_array_equal(guess, values[:before])


def test_predicts_before_learning():
    assert MuseRNNClassifier().predict_one({"a": 1}) is None
    assert MuseRNNClassifier().predict_proba_one({"a": 1}) == {}
    model = MuseRNNClassifier(classes=("no", "yes"))
    before = pickle.dumps(model)
    assert sum(model.predict_proba_one({"a": 1}).values()) == pytest.approx(1)
    assert pickle.dumps(model) == before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("delay", [None, 50])
def test_in_a_pipeline_under_progressive_validation(delay):
    model = preprocessing.StandardScaler() | MuseRNNClassifier(delayed=bool(delay))
    score = evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy(), delay=delay)
    assert score.get() > 0.7  # The majority class is 56%.


@both_presets
def test_a_recording_is_the_users_own_loop_and_replays_from_a_file(tuned):
    stream = list(unruly())
    model = MuseRNNClassifier(tuned=tuned, record=True, window=100)
    said = follow(model, stream[:400])
    assert len(model.to_run().rows) == 400
    said += follow(model, stream[400:])
    run = storage.loads(storage.dumps(model.to_run()))
    assert run.predictions.tolist()[2:] == said[2:]
    assert same_model(run.model_at(len(stream)), model.to_model())


@both_presets
def test_weights_count_as_under_prequential_and_are_recorded(tuned):
    data = drifting(1500)
    weights = np.random.default_rng(0).choice([0, 0.5, 1, 4], len(data))
    model, said = MuseRNNClassifier(tuned=tuned, classes=data.classes, record=True), []
    for (x, y), w in zip(pairs(data), weights, strict=True):
        said.append(model.predict_one(x))
        model.learn_one(x, y, w=w)
    assert said == mv.prequential(preset(tuned), data, sample_weight=weights).predictions.tolist()
    assert said != mv.prequential(preset(tuned), data).predictions.tolist()
    assert same_model(model.to_run().model_at(1500), model.to_model())
    for wrong in (-1, np.nan, "heavy", np.ones(2)):
        with pytest.raises(mv.InputError, match="w must"):
            model.learn_one(x, y, w=wrong)


def test_memory_is_bounded_with_a_recording():
    model, stream = MuseRNNClassifier(record=True, horizon=800, window=100), pairs(drifting(9000))
    said = follow(model, stream)
    run = model.to_run()
    assert run.rows.stop == 9000 and 800 <= len(run.rows) <= 1000
    assert run.predictions.tolist() == said[run.rows.start :]
    assert len(pickle.dumps(model)) < 1_000_000


def test_to_run_says_why_there_is_none():
    with pytest.raises(mv.InputError, match="record=True"):
        MuseRNNClassifier().to_run()
    with pytest.raises(mv.InputError, match="learn_one"):
        MuseRNNClassifier(record=True).to_run()


@both_presets
@pytest.mark.parametrize("twin", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_carries_on_alike(tuned, twin):
    stream = pairs(drifting(2000, every=600))
    model = MuseRNNClassifier(tuned=tuned, window=100, record=True)
    follow(model, stream[:777])
    other = twin(model)
    assert follow(other, stream[777:]) == follow(model, stream[777:])
    assert same_model(other.to_model(), model.to_model())
    assert other.to_run().events.equals(model.to_run().events)


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ({"a": np.inf, "b": 1}, "new", "infinite"),
        ({"a": [1], "b": 1}, "up", "neither a number nor text"),
        ({"a": 10**400, "b": 1}, "up", "neither a number nor text"),
        ({"new": 1}, ["up"], "label"),
        (7, "new", "dict"),
    ],
)
def test_bad_rows_are_refused_and_change_nothing(x, y, cause):
    model = MuseRNNClassifier()
    follow(model, unruly(50))
    before = pickle.dumps(model)
    with pytest.raises(mv.InputError, match=cause):
        model.learn_one(x, y)
    assert pickle.dumps(model) == before


def test_a_defaultdict_is_left_alone():
    model, row = MuseRNNClassifier(), defaultdict(float, a=1.0, c=2.0)
    follow(model, [*unruly(50), (row, "up")])
    assert row == {"a": 1.0, "c": 2.0}


@pytest.mark.parametrize(
    "wrong", [{"eta": -1}, {"tuned": "no"}, {"classes": [1, 1]}, {"classes": "ab"}, {"features": ["a", "a"]}]
)
def test_bad_parameters(wrong):
    with pytest.raises(mv.InputError, match=next(iter(wrong))):
        MuseRNNClassifier(**wrong)


def test_parameters_are_the_models_settings():
    with pytest.raises(TypeError, match="etta"):
        MuseRNNClassifier(etta=1)
    assert MuseRNNClassifier().to_model().settings == mv.MuseRNN().settings
    changed = MuseRNNClassifier(epsilon=0.3, classes=()).clone({"tuned": True})
    assert changed.to_model().settings == mv.MuseRNN.tuned(epsilon=0.3).settings
