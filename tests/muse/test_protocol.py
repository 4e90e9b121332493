"""What must hold for every preset and switch: no leak, repeatability, and carrying on."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import cohen_kappa_score

import museviz as mv
from tests.muse.helpers import both_presets, drifting, every_variant, same_model

chunk_sizes = pytest.mark.parametrize("chunk_size", [1, 7, 1000, 2500])


@every_variant
@chunk_sizes
def test_no_label_or_later_row_reaches_a_prediction(make, chunk_size):
    data, row = drifting(), 4321
    X, y = data.X.copy(), data.y.copy()
    X[row + 1 :] = 50 - X[row + 1 :]
    unlabelled_from = row - row % chunk_size
    y[unlabelled_from:] = (y[unlabelled_from:] + 1) % 3
    run = mv.prequential(make(), data, chunk_size)
    other = mv.prequential(make(), mv.Dataset(X, y), chunk_size)
    assert np.array_equal(run.predictions[: row + 1], other.predictions[: row + 1])
    assert not np.array_equal(run.predictions, other.predictions)


@every_variant
def test_a_seed_decides_the_run(make):
    first, again, other = (mv.prequential(make(seed=seed), drifting()) for seed in (3, 3, 4))
    assert np.array_equal(first.predictions, again.predictions)
    pd.testing.assert_frame_equal(first.events, again.events)
    assert not same_model(first.model_at(9000), other.model_at(9000))


@every_variant
@chunk_sizes
def test_two_calls_equal_one(make, chunk_size):
    data, border = drifting(), 3600 // chunk_size * chunk_size
    whole, split = make(), make()
    expected = mv.prequential(whole, data, chunk_size)
    runs = [mv.prequential(split, part, chunk_size) for part in (data[:border], data[border:])]
    assert np.array_equal(np.concatenate([run.predictions for run in runs]), expected.predictions)
    assert same_model(whole, split)


@both_presets
def test_a_class_and_a_feature_can_first_appear_in_the_second_call(make):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(-1, 1, (9000, 3)), columns=list("abc"))
    labels = np.where(frame["a"] > 0, "up", "down")
    model = make()
    mv.prequential(model, mv.Dataset(frame[["a", "b"]][:2000], labels[:2000]))
    later = np.where(frame["c"] > 0.3, "new", labels)[2000:]
    run = mv.prequential(model, mv.Dataset(frame[["c", "b", "a"]][2000:], later))
    assert (model.classes, model.feature_names) == (["down", "up", "new"], ["a", "b", "c"])
    assert np.mean(run.predictions[-1000:] == later[-1000:]) > 0.85
    assert run.model_at(4000).predict(frame[["c", "b", "a"]][6000:6001])[0] == run.predictions[4000]


@both_presets
def test_unlabelled_rows_are_predicted_but_not_learned(make):
    data, model = drifting(500), make()
    mv.prequential(model, data)
    before = model.copy()
    run = mv.prequential(model, mv.Dataset(data.X, [None] * 500, classes=data.classes))
    assert same_model(before, model)
    assert np.array_equal(run.predictions, before.predict(data.X))


@both_presets
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_cloned_model_carries_on_alike(make, clone):
    data, model = drifting(), make()
    mv.prequential(model, data[:3500])
    twin = clone(model)
    assert np.array_equal(*(mv.prequential(one, data[3500:]).predictions for one in (model, twin)))


@pytest.mark.parametrize("chunk_size", [1, 50])
def test_metrics_match_their_definitions(chunk_size):
    data = drifting(3000, every=1300)
    run, y = mv.prequential(mv.MuseRNN(), data, chunk_size), data.y
    arrived = np.arange(3000) // chunk_size * chunk_size
    scored, right = arrived > 0, run.predictions == y
    no_change = np.mean((y[arrived - 1] == y)[scored])
    majority = np.mean([np.bincount(y[:n]).argmax() == y[i] for i, n in enumerate(arrived) if n])
    found = run.metrics()
    assert run.accuracy == np.mean(right[scored])
    assert run.kappa == pytest.approx(cohen_kappa_score(y[scored], run.predictions[scored]))
    assert found["no_change"] == no_change
    assert found["majority"] == pytest.approx(majority, abs=0.01)  # ties are broken otherwise
    assert run.kappa_temporal == pytest.approx((run.accuracy - no_change) / (1 - no_change))
    by_window = right.reshape(3, 1000).mean(axis=1, where=scored.reshape(3, 1000))
    assert run.windows["accuracy"].tolist() == by_window.tolist()
    weights = [getattr(layer.weights, name) for layer in run.model_at(3000).layers for name in "UbRVc"]
    assert run.parameters == run.windows["parameters"].iloc[-1] == sum(array.size for array in weights)


def test_a_cancelled_run_leaves_the_model_alone():
    def cancel(done, total):
        raise KeyboardInterrupt

    model = mv.MuseRNN()
    with pytest.raises(KeyboardInterrupt):
        mv.prequential(model, drifting(), progress=cancel)
    assert model.rows_seen == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mv.MuseRNN(eta=float("nan")), "eta must be a number"),
        (lambda: mv.MuseRNN(epsilon=2), "from 0.0 to 1.0"),
        (lambda: mv.MuseRNN(learningrate=1), "Did you mean learning_rate"),
        (lambda: mv.prequential(mv.MuseRNN(), drifting(9), 0), "chunk_size"),
        (lambda: mv.prequential(mv.MuseRNN(), np.zeros((3, 3))), "Dataset"),
        (lambda: mv.prequential(mv.MuseRNN(), drifting(9)).model_at(10), "from 0 to 9"),
        (lambda: mv.MuseRNN().predict([[1.0]]), "not seen a label"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(mv.InputError, match=message):
        call()


cells = st.sampled_from([0.0, 1.0, -1.0, 1e-12, 1e12, -1e12, 1e150, np.nan]) | st.floats(-5, 5)


@both_presets
@given(data=st.data(), rows=st.integers(1, 90), features=st.integers(1, 4), chunk_size=st.integers(1, 30))
def test_odd_tables_keep_the_model_finite(make, data, rows, features, chunk_size):
    X = data.draw(arrays(float, (rows, features), elements=cells))
    y = data.draw(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=rows, max_size=rows))
    model = make(window=20)
    run = mv.prequential(model, mv.Dataset(X, y, classes=["a", "b", "c"]), chunk_size)
    assert set(run.predictions) <= {"a", "b", "c"}
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert run.windows["stop"].iloc[-1] == run.signals().stop == rows
    assert run.inspect(rows - 1).prediction == run.predictions[-1]
    assert run.explain(rows - 1).tests


def test_a_second_thread_may_not_train_a_model_that_is_being_trained():
    model, data, refusals = mv.MuseRNN(), drifting(500), []

    def meanwhile(done, total):
        with ThreadPoolExecutor(1) as pool:
            refusals.append(pool.submit(mv.prequential, model, data).exception())

    mv.prequential(model, data, progress=meanwhile)
    assert isinstance(refusals[0], mv.InputError) and "Another thread" in str(refusals[0])
    mv.prequential(model, data)
    assert model.rows_seen == 1000
