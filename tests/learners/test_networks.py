"""PNN, DEN, HAT and AdaBoost.OLM: their gradients, and the property that defines each."""

import copy
import importlib.util

import numpy as np
import pytest
from scipy.special import log_softmax

import museviz as mv
from museviz.experiments import DEN, HAT, PNN
from museviz.learners.networks import den, hat, pnn
from museviz.learners.networks.tasks import hidden

FEATURES, CLASSES, ROWS = 6, 3, 256


def task(number, rows=ROWS):
    """The class is the largest of three features, and each task has another three."""
    X = np.random.default_rng([number, rows]).normal(size=(rows, FEATURES))
    return X, np.roll(X, number, axis=1)[:, :CLASSES].argmax(axis=1)


def trained(kind, *tasks, **settings):
    net = kind(task_rows=ROWS, **({"new_units": 8} if kind is DEN else {}) | settings)
    net.start(FEATURES, CLASSES)
    for number in tasks:
        net.learn(*task(number))
    return net


def accuracy(net, number):
    X, y = task(number, 1000)
    return (net.probabilities(X).argmax(axis=1) == y).mean()


def cross_entropy(outputs, y):
    return -log_softmax(outputs, axis=1)[np.arange(len(y)), y].mean()


def assert_are_gradients(found, loss, weights):
    assert found.keys() == weights.keys()
    for name, array in weights.items():
        wanted = np.zeros_like(array)
        for place in np.ndindex(array.shape):
            for step in (1e-6, -1e-6):
                moved = array.copy()
                moved[place] += step
                wanted[place] += loss(weights | {name: moved}) / (2 * step)
        assert np.abs(wanted).max() > 1e-4, name
        np.testing.assert_allclose(found[name], wanted, atol=1e-7, err_msg=name)


def test_pnns_gradients_are_those_of_the_loss_of_its_answers():
    net, (X, y) = trained(PNN, 0, 1, 2, column_units=4), task(3, 20)
    column = net.columns[2]

    def loss(weights):
        net.columns[2] = weights
        return cross_entropy(np.log(net.probabilities(X)), y)

    lateral = np.hstack(net.activations(X)[:2])
    assert_are_gradients(pnn.gradients(column, X, lateral, y), loss, column)


def test_pnns_old_columns_never_change_and_the_new_one_reads_them():
    net = trained(PNN, 0, 1, epochs=30)
    before = copy.deepcopy(net.columns)
    net.learn(*task(0))
    np.testing.assert_equal(net.columns[:2], before)
    net.columns[2]["V"][:] = 0
    assert accuracy(net, 0) > 0.6, "the lateral links alone do far better than a guess"


def test_at_its_cap_pnn_replaces_its_oldest_column():
    net = trained(PNN, 0, 1, 2, 3, max_columns=3, epochs=30)
    before = copy.deepcopy(net.columns)
    net.learn(*task(4))
    same = [np.array_equal(a["U"], b["U"]) for a, b in zip(before, net.columns, strict=True)]
    assert same == [True, False, True] and net.winner == 1 and accuracy(net, 4) > 0.85


def test_dens_gradients_include_the_pull_on_its_old_units():
    weights, (X, y) = trained(DEN, 0, new_units=5).weights, task(1, 20)
    rest, anchor = X[:, :CLASSES], {"U": np.ones((3, FEATURES)), "b": np.ones(3)}

    def loss(w):
        pull = ((w["U"][:3] - 1) ** 2).sum() + ((w["b"][:3] - 1) ** 2).sum()
        return cross_entropy(np.maximum(X @ w["U"].T + w["b"], 0) @ w["V"].T + w["c"] + rest, y) + 0.1 * pull

    assert_are_gradients(den.gradients(weights, X, y, rest, anchor, 0.1), loss, weights)


def test_dens_shrinking_worked_by_hand():
    assert den.shrunk(np.array([-3, -0.5, 0.9, 2]), 1).tolist() == [-2, 0, 0, 1]
    part = {"U": np.array([[3.0], [0.3]]), "b": np.array([4.0, 0.4])}
    den.shrink_units(part, 1)
    assert [*part["U"][:, 0], *part["b"]] == pytest.approx([2.4, 0, 3.2, 0])


def test_den_retrains_only_the_units_that_it_selects():
    net = trained(DEN, 0, new_units=16, sparsity=0.05)
    before = net.weights["U"].copy()
    selected = net.retrain_selectively(*task(0))
    assert 0 < selected == (net.weights["U"] != before).any(axis=1).sum() < 16


def test_den_expands_for_a_high_loss_and_keeps_only_useful_units():
    def added(**settings):
        return len(trained(DEN, 0, 3, drift_limit=100, **settings).numbers) - 8

    assert added(loss_limit=10) == 0 == added(loss_limit=0, group_sparsity=1)
    assert 0 < added(loss_limit=0, group_sparsity=0.12) < added(loss_limit=0, group_sparsity=0) == 8
    net = trained(DEN, 0, group_sparsity=0.03)
    before = net.weights["U"].copy()
    assert net.expand(*task(3)) and np.array_equal(net.weights["U"][:8], before)


def test_with_its_defaults_den_grows_for_a_harder_task_and_not_for_noise():
    X, y = task(0, 1000)
    noisy, harder = np.where(np.arange(1000) % 5, y, np.roll(y, 1)), (X[:, 3] * X[:, 4] > 0) * 1
    for labels, grows in ((noisy, False), (harder, True)):
        net = DEN(drift_limit=100, new_units=4)
        net.start(FEATURES, CLASSES)
        net.learn(X, y)
        net.learn(X, labels)
        assert "tried" in net.reason and (len(net.numbers) > 4) == grows


def test_a_unit_that_den_splits_is_left_as_it_was():
    net = trained(DEN, 0, loss_limit=10, drift_limit=0.2)
    before = net.weights["U"].copy()
    net.learn(*task(3))
    restored = (net.weights["U"][:8] == before).all(axis=1)
    assert 0 < len(net.numbers) - 8 == restored.sum() and not net.in_use()[:8][restored].any()
    assert "split" in net.reason and accuracy(net, 3) > 0.85


def test_at_its_cap_den_removes_unused_units_first():
    settings = {"loss_limit": 10, "drift_limit": 0.2}
    free, capped = trained(DEN, 0, 3, **settings), trained(DEN, 0, 3, max_units=9, **settings)
    assert len(capped.numbers) == 9 < len(free.numbers)
    X = task(3)[0]
    np.testing.assert_allclose(capped.probabilities(X), free.probabilities(X))
    assert len((tiny := trained(DEN, 0, 3, 1, max_units=4)).numbers) == 4 and accuracy(tiny, 1) > 0.7


def test_hats_gradients_include_the_cost_of_free_units():
    weights, (X, y), free = trained(HAT, 0, units=5).weights, task(1, 20), np.array([1, 0, 0.5, 1, 0])

    def loss(w):
        mask = 1 / (1 + np.exp(-0.7 * w["embedding"]))
        outputs = (np.maximum(X @ w["U"].T + w["b"], 0) * mask) @ w["V"].T + w["c"]
        return cross_entropy(outputs, y) + 0.75 * (mask * free).sum() / free.sum()

    assert_are_gradients(hat.gradients(weights, X, y, 0.7, free, 0.75), loss, weights)


@pytest.mark.parametrize("slope", [0.01, 1, 8])
def test_hats_compensation_gives_every_slope_the_same_gradient(slope):
    embedding = np.array([-1.5, 0.1, 1])
    steep, gentle = hat.gates(embedding, slope), hat.gates(embedding, 1)
    found = slope * steep * (1 - steep) * hat.compensation(embedding, slope)
    np.testing.assert_allclose(found, hat.STEEPEST * gentle * (1 - gentle))


def test_hat_never_changes_a_claimed_unit_so_an_old_task_is_not_forgotten():
    net = trained(HAT, 0)
    first, claimed = copy.deepcopy(net), net.claimed == 1
    for number in (3, 1):
        net.learn(*task(number))
    changed = (net.weights["U"] != first.weights["U"]).any(axis=1)
    assert claimed.any() and not changed[claimed].any() and changed[~claimed].any()
    X = task(0)[0]
    np.testing.assert_allclose(hidden(net.weights, X) * first.mask, first.activations(X)[0], atol=0.02)
    assert trained(HAT, 0, thrift=0).claimed.sum() > first.claimed.sum()


@pytest.mark.parametrize("kind", [PNN, DEN, HAT])
def test_a_network_follows_a_drift_and_its_run_can_be_replayed(kind):
    X, y = map(np.concatenate, zip(task(0, 600), task(3, 900), strict=True))
    run = mv.prequential(kind(task_rows=300), mv.Dataset(X, y), chunk_size=100)
    right = run.predictions == y
    assert min(right[300:600].mean(), right[1200:].mean()) > 0.85 and right[600:900].mean() < 0.5
    again = run.replay.at(1000).answers(X[1000:1100]).argmax(axis=1)
    assert (again == run.predictions[1000:1100]).all()
    assert run.events.empty == (kind is HAT) and set(run.events["row"]) <= {599, 899, 1199, 1499}
    if kind is not HAT:
        assert "Task" in str(run.explain(int(run.events["row"].iloc[0])))


def test_why_has_one_sentence_for_a_column_that_is_replaced():
    run = mv.prequential(PNN(task_rows=50, max_columns=2), mv.Dataset(*task(0, 150)))
    [sentence] = [f"- {reason.sentence}" for reason in run.explain(149).events]
    assert sentence.startswith("- Column 1 grew 16 units and lost 16 units. Task 3 gets a column")


def test_sweeps_know_the_networks_by_name():
    data = mv.Dataset(*task(0, 400))
    table = mv.sweep(data, ["pnn", "den", "hat"], task_rows=200, seeds=2, jobs=1)
    assert table["error"].isna().all() and (table["accuracy"] > 0.55).all() and len(table) == 6


def test_without_river_olm_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(mv.InputError, match=r"museviz\[peers\]"):
        mv.sweep("lines", "olm")


@pytest.fixture
def olm():
    pytest.importorskip("river")
    return importlib.import_module("museviz.learners.networks.olm")


class Stump:
    """A weak learner that answers with one feature of the row, and notes the weights that it is given."""

    def __init__(self, feature):
        self.feature, self.weights = feature, []

    def predict_one(self, x):
        return x[self.feature]

    def learn_one(self, x, y, w):
        self.weights.append(w)


def test_olms_costs_are_the_gradient_of_the_logistic_loss(olm):
    votes = np.array([0.3, -1.2, 2.0, 0.0])
    found = olm.costs(dict(enumerate(votes)), 1)

    def loss(w):
        return np.logaddexp(0, np.delete(w["votes"], 1) - w["votes"][1]).sum()

    assert_are_gradients({"votes": [found[label] for label in range(4)]}, loss, {"votes": votes})


def test_a_step_of_olm_worked_by_hand(olm):
    model = olm.AdaBoostOLM(2)
    model.models, model.classes, model.rows = [Stump(0), Stump(1)], [*"abc"], 7
    model.says, model.mistakes = [np.log(3), np.log(9)], [1, 0]
    x = {0: "b", 1: "a"}
    assert model.predict_proba_one(x) == pytest.approx({"a": np.e / (1 + np.e), "b": 1 / (1 + np.e), "c": 0})
    model.learn_one(x, "a")
    assert [one.weights[0] for one in model.models] == pytest.approx([1 / 2, (3 / 4 + 1 / 2) / 2])
    assert model.says == pytest.approx([np.log(3) - 0.5 * 3 / 4, 2]) and model.mistakes == [2, 0]


def test_olm_boosts_weak_learners_into_a_strong_one(olm):
    random = np.random.default_rng(0)
    y = random.integers(3, size=1200)
    X = np.where(random.random((1200, 15)) < 0.4, y[:, None], random.integers(3, size=(1200, 15)))
    model, right = olm.AdaBoostOLM(15), []
    model.models, model.classes = [Stump(feature) for feature in range(15)], [0, 1, 2]
    for x, label in zip(X.tolist(), y.tolist(), strict=True):
        right.append(model.predict_one(x) == label)
        model.learn_one(x, label)
    assert (y[:, None] == X).mean(axis=0).max() < 0.65 and np.mean(right[600:]) > 0.88


def test_olm_runs_by_name_and_its_trees_split(olm):
    data = mv.datasets.load("lines", rows=1000)
    run = mv.prequential(olm.AdaBoostOLM(trees=3, seed=1), data)
    assert "split" in set(run.events["kind"]) and run.accuracy > run.metrics()["majority"] + 0.1
    assert mv.sweep(data, "olm", trees=3, seed=1, jobs=1)["accuracy"].tolist() == [run.accuracy]
