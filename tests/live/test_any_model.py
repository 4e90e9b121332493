"""LiveRun with other people's models, against a plain loop."""

import copy
import datetime

import numpy as np
import pytest
from river import (
    compose,
    datasets,
    feature_extraction,
    forest,
    linear_model,
    naive_bayes,
    preprocessing,
    tree,
)
from sklearn.linear_model import SGDClassifier

import museviz as mv
from tests.learners.examples import Faulty, Impatient, Sprouts
from tests.live.test_live_run import late_comers
from tests.muse.helpers import drifting


def plain_loop(model, rows):
    model, said = copy.deepcopy(model), []
    for x, y in rows:
        said.append(model.predict_one(x))
        model.learn_one(x, y)
    return said


def messages(count=400):
    rng = np.random.default_rng(0)
    for row in range(count):
        words, sky = (
            rng.choice(["win", "cash", "tea", "home", "now", "late"], 4),
            str(rng.choice(["grey", "blue"])),
        )
        at = datetime.datetime(2024, 1, 1) + datetime.timedelta(hours=row)
        yield {"text": " ".join(words), "sky": sky, "at": at, "n": row % 3}, "cash" in words or at.hour < 6


def hour(x):
    return {"night": x["at"].hour < 6}


def sea():
    return datasets.synth.SEA(seed=1).take(500)


@pytest.mark.filterwarnings("ignore:'text' is text")
@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (forest.ARFClassifier(n_models=3, seed=0), sea),
        (compose.Select(0, 1) | preprocessing.StandardScaler() | linear_model.LogisticRegression(), sea),
        (
            compose.Select("sky", "n")
            | tree.HoeffdingTreeClassifier(grace_period=30, nominal_attributes=["sky"]),
            messages,
        ),
        (feature_extraction.BagOfWords(on="text") + hour | naive_bayes.MultinomialNB(), messages),
        (compose.Select("n", "sky") | preprocessing.OneHotEncoder() | linear_model.Perceptron(), messages),
        (naive_bayes.GaussianNB(), lambda: late_comers(2500)),
    ],
    ids=["forest", "number keys", "categories", "text and dates", "one-hot", "late comers"],
)
def test_a_river_model_predicts_as_in_a_plain_loop_and_replays(model, rows):
    rows = list(rows())
    said = plain_loop(model, rows)
    assert mv.LiveRun(rows, model).wait().predictions.tolist() == said
    recent = mv.LiveRun(rows, model, horizon=200).wait()
    row = len(rows) - 30
    assert recent.predictions.tolist() == said[recent.rows.start :] and recent.rows.start > 0
    assert recent.model_at(row).predict_one(rows[row][0]) == said[row]
    assert recent.inspect(row).probabilities.iloc[0].idxmax() == said[row] and not recent.replay.differs


def test_a_scikit_learn_model_predicts_as_in_a_plain_loop():
    data, model, said = drifting(150), SGDClassifier(random_state=0), []
    run = mv.LiveRun(zip(data.X, data.y, strict=True), model, classes=data.classes).wait()
    for row, (x, y) in enumerate(zip(data.X, data.y, strict=True)):
        said.append(model.predict([x])[0] if row else None)
        model.partial_fit([x], [y], classes=data.classes)
    assert run.predictions.tolist() == said


def test_a_scikit_learn_model_keeps_what_it_knew_when_a_feature_comes():
    rows = late_comers(1300)
    run = mv.LiveRun(rows, SGDClassifier(random_state=0), classes=["up", "down"], chunk_size=10).wait()
    assert run.feature_names == ["a", "b", "c"] and run.metrics(skip=1240)["accuracy"] > 0.9


@pytest.mark.parametrize("make", [Impatient, Sprouts])
def test_a_users_rule_or_network_predicts_as_under_prequential(make):
    data = drifting(500)
    run = mv.LiveRun(zip(data.X, data.y, strict=True), make(), classes=data.classes, horizon=500).wait()
    whole = mv.prequential(make(), data)
    assert run.predictions.tolist() == whole.predictions.tolist()
    assert run.events["row"].tolist() == whole.events["row"].tolist() != []


@pytest.mark.parametrize(
    ("model", "words"),
    [([], "not list"), (linear_model.LinearRegression(), "not LinearRegression"), (Sprouts(), "classes=")],
)
def test_what_cannot_run_is_refused_at_once_by_name(model, words):
    with pytest.raises(mv.InputError, match=words):
        mv.LiveRun(late_comers(10), model)


@pytest.mark.parametrize("horizon", [800, 100_000])
def test_a_models_error_ends_the_stream_and_keeps_the_rows_before_it(horizon):
    data = drifting(1000)
    live = mv.LiveRun(zip(data.X, data.y, strict=True), Faulty(), classes=data.classes, horizon=horizon)
    with pytest.raises(ZeroDivisionError) as raised:
        live.wait()
    with pytest.raises(ZeroDivisionError) as whole:
        mv.prequential(Faulty(), data)
    assert live.run().predictions.tolist() == whole.value.run.predictions.tolist()
    assert f"row {len(live.run().rows)} " in raised.value.__notes__[0]
