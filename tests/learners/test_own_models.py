"""River's and scikit-learn's classifiers, and a user's own Network."""

import copy

import numpy as np
import pytest
from river import ensemble, forest, linear_model, naive_bayes, preprocessing, tree
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import SGDClassifier, SGDRegressor
from sklearn.naive_bayes import GaussianNB

import museviz as mv
from museviz.labs.stream.report import report_html
from museviz.plots.stream.tracks import draw_tracks
from museviz.runs.explaining.planes import planes_of
from tests.learners.examples import Sprouts
from tests.muse.helpers import drifting

_NUMBERED = drifting(700, every=350)
DATA = mv.Dataset(_NUMBERED.X, np.array(["ant", "bee", "cat"])[_NUMBERED.y])
EAGER = {"grace_period": 20, "delta": 0.1}
RIVERS = {
    "tree": tree.HoeffdingTreeClassifier(**EAGER),
    "forest": forest.ARFClassifier(n_models=3, seed=1),
    "patches": ensemble.SRPClassifier(n_models=2, seed=1),
    "pipeline": preprocessing.StandardScaler() | naive_bayes.GaussianNB(),
}
SKLEARNS = {"sgd": SGDClassifier(random_state=0), "bayes": GaussianNB()}


def dicts(data):
    return [dict(zip(data.feature_names, x, strict=True)) for x in data.X.tolist()]


@pytest.mark.parametrize("name", RIVERS)
def test_a_river_model_predicts_as_in_a_plain_loop(name):
    model, alone, said = RIVERS[name].clone(), RIVERS[name].clone(), []
    for x, y in zip(dicts(DATA), DATA.y, strict=True):
        said.append(alone.predict_one(x))
        alone.learn_one(x, y)
    run = mv.prequential(model, DATA)
    assert run.predictions.tolist() == said and run.inspect(600).prediction == said[600]
    assert model.predict_proba_one(x) == alone.predict_proba_one(x)
    assert mv.prequential(run.model_at(400), DATA[400:]).predictions.tolist() == said[400:]


@pytest.mark.parametrize("name", SKLEARNS)
def test_a_scikit_learn_model_predicts_as_in_a_plain_loop(name):
    alone, said = copy.deepcopy(SKLEARNS[name]), [None] * 20
    for start in range(0, 300, 20):
        rows = slice(start, start + 20)
        said += alone.predict(DATA.X[rows]).tolist() if start else []
        alone.partial_fit(DATA.X[rows], DATA.y[rows].tolist(), classes=DATA.classes)
    run = mv.prequential(copy.deepcopy(SKLEARNS[name]), DATA[:300], 20)
    assert run.predictions.tolist() == said
    assert run.inspect(250).probabilities.idxmax(axis=1).item() == said[250]


def test_a_model_for_two_classes_takes_any_two_labels():
    two = drifting(300, classes=2)
    named = mv.Dataset(two.X, np.array(["no", "yes"])[two.y])
    runs = [mv.prequential(linear_model.LogisticRegression(), data) for data in (two, named)]
    assert runs[0].accuracy == runs[1].accuracy > 0.8
    with pytest.raises(mv.InputError, match="OneVsRestClassifier"):
        mv.prequential(linear_model.LogisticRegression(), DATA)


@pytest.mark.parametrize(
    "model", [RandomForestClassifier(), SGDRegressor(), linear_model.LinearRegression(), 3]
)
def test_anything_else_is_refused_by_name(model):
    for start in (lambda: mv.prequential(model, DATA), lambda: mv.sweep(DATA, {"it": model})):
        with pytest.raises(mv.InputError, match=f"not {type(model).__name__}"):
            start()


def test_a_tree_tells_its_nodes_and_splits():
    model = RIVERS["tree"].clone()
    run = mv.prequential(model, DATA)
    assert run.units == model.n_nodes > 3 and len(run.events) == model.n_branches
    first = int(run.events["row"][0])
    assert f"split a leaf on {model.to_dataframe()['feature'][0]}" in repr(run.explain(first))
    assert (run.model_at(first).n_nodes, run.model_at(first + 1).n_nodes) == (1, 3)
    assert [drawing.title for drawing in draw_tracks(run, None, 0, 700)][1:] == ["Nodes"]


def test_a_forest_tells_its_drifts():
    model = RIVERS["forest"].clone()
    run = mv.prequential(model, DATA)
    drifts = run.record.events[run.events["kind"] == "drift"]
    assert drifts["candidates"].sum() == model.n_drifts_detected() > 0
    assert run.units == run.sizes.iloc[-1, 0] == sum(member.n_nodes for member in model)


@pytest.mark.parametrize(
    "model", [RIVERS["tree"], GaussianNB(), Sprouts()], ids=["river", "sklearn", "network"]
)
def test_the_surface_holds_the_models_own_answers(model):
    X = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    run = mv.prequential(copy.deepcopy(model), mv.Dataset(X, X[:, 0] > 0), 10)
    answers = run.replay.end.surface(planes_of(run).at(0), 64).argmax(axis=2)
    assert answers[:, :16].mean() < 0.1 and answers[:, -16:].mean() > 0.9
    assert type(model).__name__ in report_html(run) and mv.plots.tracks(run) and mv.plots.surface(run, 200)


def test_a_network_gets_events_lives_and_forks():
    model = Sprouts()
    run = mv.prequential(model, DATA)
    alive = run.lives[run.lives["pruned"].isna()]
    assert alive["unit"].tolist() == model.numbers and len(run.lives) == model.numbers[-1] > 6
    row = int(run.events["row"].iloc[-1])
    assert f"Layer 1 grew unit {model.numbers[-1]}. It had made 10 mistakes." in repr(run.explain(row))
    assert run.inspect(row + 1).units["unit"].tolist() == model.numbers
    assert run.parameters == model.U.size + model.V.size + 6 and mv.plots.network(run, row)
    assert run.fork(300, patience=1000).events["row"].max() < 300


def test_a_sweep_takes_them_with_their_own_keywords():
    models = [RIVERS["forest"], RIVERS["pipeline"], SKLEARNS["sgd"], Sprouts()]
    table = mv.sweep(DATA[:60], models, seeds=2, n_models=2, jobs=1)
    assert table.groupby("model", sort=False).size().to_dict() == {
        "ARFClassifier": 2,
        "GaussianNB": 1,
        "SGDClassifier": 2,
        "Sprouts()": 2,
    }
    assert (
        table["accuracy"][1] == mv.prequential(forest.ARFClassifier(n_models=2, seed=1), DATA[:60]).accuracy
    )
    assert table["error"].isna().all()
