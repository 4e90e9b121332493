"""The baselines, against finite differences, scikit-learn, River's own evaluator and MUSE-RNN's protocol."""

import numpy as np
import pytest

import museviz as mv
from museviz.learners.baselines import BASELINES, nse, peers, rnn, tree
from museviz.learners.baselines.kernel.bptt import GRADIENT, VALUE, block_gradient
from museviz.runs.recording.protocol import Protocol


def predict(name, data, chunk_size=1, seed=0, **protocol):
    if not BASELINES[name].available:
        pytest.skip("needs River")
    return (
        BASELINES[name].predict(data, Protocol(chunk_size, **protocol), seed, lambda done, total: None).said
    )


def test_the_gradient_through_time_matches_finite_differences():
    net, rng = rnn.new_net(features=3, classes=3, seed=1, units=4, depth=5), np.random.default_rng(0)
    net.inputs[:, :-1] = rng.normal(size=net.inputs[:, :-1].shape)
    labels = mv.Dataset(np.zeros((5, 1)), [0, 2, None, 1, 2]).codes
    weights = np.array([1, 0.5, 1, 3, 1])
    block_gradient(net, labels, weights)
    for planes, analytic in [(planes, planes[GRADIENT].copy()) for planes in (net.W, net.V)]:
        numeric = np.zeros_like(analytic)
        for place in np.ndindex(analytic.shape):
            for sign in (1, -1):
                planes[VALUE][place] += sign * 1e-6
                numeric[place] += sign * block_gradient(net, labels, weights) / 2e-6
                planes[VALUE][place] -= sign * 1e-6
        np.testing.assert_allclose(analytic, numeric, atol=1e-7)


@pytest.mark.parametrize("chunk_size", [1, 100])
def test_the_rnn_remembers_an_earlier_row(chunk_size):
    x = np.random.default_rng(0).normal(size=(8000, 1))
    data = mv.Dataset(x, np.roll(x[:, 0], 2) > 0)
    assert (predict("rnn", data, chunk_size) == data.codes)[-1000:].mean() > 0.9


@pytest.mark.parametrize(("chunk_size", "delay"), [(1, 0), (70, 0), (3, 101)])
@pytest.mark.parametrize("name", BASELINES)
def test_no_label_and_no_later_row_reaches_a_prediction(name, chunk_size, delay):
    data, rng = mv.datasets.load("markov", rows=800), np.random.default_rng(0)
    row = 600
    X, y = data.X.copy(), data.codes.copy()
    X[row + 1 :] = rng.normal(size=X[row + 1 :].shape)
    unlearned = (row - delay) // chunk_size * chunk_size
    y[unlearned:] = (y[unlearned:] + 1) % 3
    before, after = (predict(name, d, chunk_size, delay=delay) for d in (data, mv.Dataset(X, y)))
    np.testing.assert_array_equal(before[: row + 1], after[: row + 1])


@pytest.mark.parametrize("name", [name for name in BASELINES if name not in ("no-change", "majority")])
def test_each_learns_despite_missing_values_and_labels(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 2))
    y = np.where(X[:, 0] > 0, "up", "down").astype(object)
    X[rng.random(1500) < 0.2, 1], y[rng.random(1500) < 0.2] = np.nan, None
    data = mv.Dataset(X, y)
    right = (predict(name, data, 50) == data.codes)[1000:]
    assert right[data.codes[1000:] >= 0].mean() > 0.9


@pytest.mark.parametrize("chunk_size", [1, 250])
def test_the_naive_guesses_agree_with_a_runs_own(chunk_size):
    data = mv.datasets.load("markov", rows=3000)
    wanted = mv.prequential(mv.MuseRNN(), data, chunk_size).metrics()
    assert (predict("no-change", data, chunk_size) == data.codes)[chunk_size:].mean() == wanted["no_change"]
    assert (predict("majority", data, chunk_size) == data.codes)[chunk_size:].mean() == wanted["majority"]


def test_a_peer_scores_as_in_rivers_own_evaluation():
    pytest.importorskip("river")
    from river import evaluate, metrics

    data = mv.datasets.load("lines", rows=600)
    rows = [(dict(enumerate(x)), y) for x, y in zip(data.X.tolist(), data.codes.tolist(), strict=True)]
    theirs = evaluate.progressive_val_score(rows, peers.river_model("arf", 0, 2), metrics.Accuracy())
    said = predict("arf", data)
    assert (said == data.codes)[said >= 0].mean() == pytest.approx(theirs.get())


def test_the_tree_is_scikit_learns():
    trees = pytest.importorskip("sklearn.tree")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 4)).astype(np.float32)
    codes = (X[:, 0] * X[:, 1] + rng.normal(0, 0.5, 1500) > 0) + (X[:, 2] > 1).astype(int)
    theirs = trees.DecisionTreeClassifier(max_depth=3, min_samples_leaf=tree.MIN_LEAF, random_state=0)
    ours = tree.Tree(X[:1000], codes[:1000], max_depth=3)
    np.testing.assert_array_equal(ours.predict(X), theirs.fit(X[:1000], codes[:1000]).predict(X))


def test_learn_nse_weighs_recent_errors_most():
    assert nse.voting_weight([0.25]) == pytest.approx(np.log(4))
    assert nse.voting_weight([1.0] * 3) == pytest.approx(0)
    assert nse.voting_weight([1.0, 1.0, 0.1]) > nse.voting_weight([0.1, 1.0, 1.0])


def test_learn_nse_recovers_from_each_drift():
    data = mv.datasets.load("lines", rows=12_000)
    right = predict("nse", data, 500) == data.codes
    for drift in data.drifts:
        assert right[drift : drift + 500].mean() < 0.6 < 0.88 < right[drift + 3000 : drift + 4000].mean()
