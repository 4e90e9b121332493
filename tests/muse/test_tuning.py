"""The tuned model: the compiled step against its NumPy form, and each change against what it is for."""

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.muse import constants as k
from museviz.muse import equations, tuned_equations
from museviz.muse.drift import DRIFT, check_burst, check_drift
from museviz.muse.settings import TUNED, MuseSettings
from tests.muse.helpers import CHANGES, drifting, same_model, winner

# These act around the layer, and `test_tuned.py` holds whole runs with them to the NumPy form.
LAYER_ALONE = {
    "sturdy_scaler": False,
    "same_again": False,
    "near_rows": 0,
    "linear_backup": False,
    "quick_test": False,
}


def covariance(model):
    """The winner's whole P, for its links, bias and living units."""
    state = model._state
    net, layer = state.net, state.winner
    solo, size = net.variances.shape[1], net.direct.shape[2] + 1 + net.layers["units"][layer]
    P = np.diag(np.pad(net.variances[layer], (0, size - solo)))
    P[solo:, solo:] = net.covariance[layer, : size - solo, : size - solo]
    return P


def as_trained(data, row):
    return equations.standardise(data.X[row], data.X[: row + 1].mean(axis=0), data.X[: row + 1].std(axis=0))


def last_accuracy(run, rows=500):
    return np.mean(run.predictions[-rows:] == run.data.y[-rows:])


@pytest.mark.parametrize(
    ("features", "classes"), [(4, 3), (k.JOINT_FEATURES + 1, 3), (4, k.JOINT_CLASSES + 1)]
)
def test_one_compiled_step_equals_the_numpy_form(features, classes):
    data = drifting(700, features, classes, every=500)
    run, one_hot = mv.prequential(mv.MuseRNN.tuned(**LAYER_ALONE), data), np.eye(classes)
    rows, surprises = sorted({*range(200, 700, 37), 520, 530} - set(run.events["row"])), []
    for row in rows:
        before, after = run.model_at(row), run.model_at(row + 1)
        layer, y_prev, y = winner(before).weights, one_hot[data.y[row - 1]], one_hot[data.y[row]]
        tested = equations.standardise(data.X[row], data.X[:row].mean(axis=0), data.X[:row].std(axis=0))
        p = equations.forward(layer, tested, y_prev, TUNED).p
        assert before.predict_proba(data.X[row : row + 1])[0] == pytest.approx(p)

        x, net = as_trained(data, row), after._state.net
        if layer.recent is not None:
            assert winner(after).weights.recent == pytest.approx(
                tuned_equations.remember(layer.recent, tested, 25)
            )
            layer.recent[:] = before._state.net.recent[1]  # as training has met it
        d, H, p = equations.forward(layer, x, y_prev, TUNED)
        phi = tuned_equations.regressors(layer, x, y_prev, H)
        W, P = tuned_equations.kalman_step(
            tuned_equations.output_weights(layer), covariance(before), phi, p, y
        )
        surprises.append(tuned_equations.surprise(*net.layers[["fast_error", "slow_error"]][0]))
        P = tuned_equations.forget(P, net.priors[: len(P)], TUNED.forgetting * surprises[-1])
        kept = covariance(after) != 0
        np.testing.assert_allclose(tuned_equations.output_weights(winner(after).weights), W, atol=1e-8)
        np.testing.assert_allclose(covariance(after)[kept], P[kept], atol=1e-9)

        units, gradient = net.units[0, : len(d)], equations.gradients(layer, x, y_prev, y, TUNED)
        pace = tuned_equations.pace(units["gradient_squares"], units["seen"], features, layer.S) * (
            p @ y < k.SURE
        )
        for name in "UbR":
            moved = getattr(layer, name) - TUNED.learning_rate * (pace * getattr(gradient, name).T).T
            np.testing.assert_allclose(getattr(winner(after).weights, name), moved, atol=1e-8)
        grow = run.explain(row).tests[0].numbers
        assert grow["level"] == pytest.approx(tuned_equations.units_needed(grow["value"], features, classes))
    assert min(surprises) == 1 and (classes > 3 or max(surprises) > 1)


def test_pruning_hands_the_least_salient_unit_over_to_the_others():
    # With nothing left to learn from the row, the pruning is all that happens there.
    data = drifting(1500)
    run = mv.prequential(mv.MuseRNN.tuned(forgetting=0.0), data)
    row = next(r for r in range(1400, 1500) if run.inspect(r).probabilities.iloc[0][data.y[r]] > 0.999)
    before, after = run.model_at(row), run.fork(row, force="prune").model_at(row + 1)
    W, P, units = (
        tuned_equations.output_weights(winner(before).weights),
        covariance(before),
        winner(before).units,
    )
    first = len(P) - len(units)
    W, P = tuned_equations.hand_over(W, P, first + tuned_equations.saliencies(W, P)[first:].argmin())
    kept = [*range(first), *(first + list(units).index(unit) for unit in winner(after).units)]
    assert len(kept) == len(P) - 1
    np.testing.assert_allclose(tuned_equations.output_weights(winner(after).weights), W[:, kept], atol=1e-9)
    np.testing.assert_allclose(covariance(after), P[np.ix_(kept, kept)], atol=1e-9)


def test_forward_takes_many_rows_and_keeps_float32():
    data, model = drifting(300), mv.MuseRNN.tuned()
    mv.prequential(model, data)
    layer, y_prev = winner(model).weights, np.eye(3)[0]
    each = [equations.forward(layer, x, y_prev, TUNED).p for x in data.X]
    single = equations.Weights(**{name: np.float32(value) for name, value in vars(layer).items()})
    p = equations.forward(single, np.float32(data.X), np.float32(y_prev), TUNED).p
    assert p.dtype == np.float32
    np.testing.assert_allclose(p, each, atol=1e-4)
    assert model.parameters == sum(array.size for array in equations.learned(layer).values())


def test_the_repr_names_the_nearer_preset():
    assert repr(mv.MuseRNN.tuned(seed=3)) == "MuseRNN.tuned(seed=3)"
    assert repr(mv.MuseRNN(kalman=True)) == "MuseRNN(kalman=True)"


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize(
    ("start", "end"), [(MuseSettings(), TUNED), (TUNED, MuseSettings())], ids=["on", "off"]
)
def test_a_fork_can_flip_each_change(name, start, end):
    data = drifting(6000)
    run = mv.prequential(mv.MuseRNN(**start.as_dict()), data)
    fork = run.fork(1500, **{name: getattr(end, name)})
    assert np.array_equal(fork.predictions[:1500], run.predictions[:1500])
    assert last_accuracy(fork) > 0.6
    assert same_model(fork.model_at(6000), mv.prequential(fork.model_at(700), data[700:]).model_at(5300))


@pytest.mark.parametrize(
    ("features", "classes"), [(5, 4), (k.MEMORY_FEATURES + 1, 3), (k.JOINT_FEATURES + 1, k.JOINT_CLASSES + 1)]
)
def test_widening_keeps_what_was_learned(features, classes):
    data, model = drifting(2500), mv.MuseRNN.tuned()
    mv.prequential(model, data)
    old, P = winner(model).weights, covariance(model)
    X = np.pad(data.X, ((0, 0), (0, features - 4)))
    mv.prequential(model, mv.Dataset(X[:1], [None], classes=range(classes)))
    new, wider = winner(model).weights, covariance(model)
    assert np.array_equal(new.direct_x, np.pad(old.direct_x, ((0, classes - 3), (0, features - 4))))
    assert np.array_equal(new.direct_y, np.pad(old.direct_y, (0, classes - 3)))
    assert np.array_equal(wider[-len(old.b) :, -len(old.b) :], P[-len(old.b) :, -len(old.b) :])
    assert np.array_equal(np.diag(wider)[classes : classes + 4], np.diag(P)[3:7])
    assert np.linalg.eigvalsh(wider).min() > 0
    assert mv.prequential(model, mv.Dataset(X, data.y)).accuracy > 0.9


def test_units_follow_the_bend_of_the_border():
    run = mv.prequential(
        mv.MuseRNN.tuned(grow_layers=False), mv.datasets.compose("line20-4000_disc-4000_line80-4000")
    )
    straight, curved, straight_again = run.windows["units"][3::4]
    assert straight <= 10 and curved >= 25 and straight_again <= 16


def test_a_new_unit_lies_through_the_row_that_caused_it():
    data = drifting(300)
    run = mv.prequential(mv.MuseRNN.tuned(learning_rate=0.0, sturdy_scaler=False), data)
    for row in run.events.query("kind == 'grow' and row > 0")["row"]:
        d = equations.distance(winner(run.model_at(row + 1)).weights, as_trained(data, row), np.eye(3)[0])
        assert d[-1] == pytest.approx(0, abs=1e-9)


def test_the_input_memory_reads_a_level_against_its_recent_past():
    level = np.random.default_rng(0).normal(size=8000).cumsum()
    data = mv.Dataset(level[:, None], level > pd.Series(level).rolling(40, min_periods=1).mean())
    with_memory, without = (mv.prequential(mv.MuseRNN.tuned(input_memory=n), data, 500) for n in (25, 0))
    assert last_accuracy(with_memory, 4000) > last_accuracy(without, 4000) + 0.15


def test_the_burst_tests_hit_and_false_alarm_rates():
    rng = np.random.default_rng(0)

    def rate(check, chances, trials):
        return np.mean([check(rng.random(2000) < chances).state == DRIFT for _ in range(trials)])

    def burst(errors):
        return check_burst(errors, 100, 1000)

    brief = np.repeat([0.02, 0.25, 0.02], [1300, 100, 600])
    assert rate(burst, brief, 200) > 0.95 and rate(check_drift, brief, 200) < 0.05
    assert max(rate(burst, chance, 2000) for chance in (0.01, 0.1, 0.4)) < 0.003


def test_with_late_labels_a_returning_concept_reuses_its_layer():
    data = mv.datasets.load("lines")
    run, hoarder = (mv.prequential(mv.MuseRNN.tuned(reuse_layers=on), data, 1000) for on in (True, False))
    assert run.layers == 2 < hoarder.layers
    row = run.events.query("kind == 'reuse'")["row"].iloc[-1]
    assert run.fork(row, forbid="reuse").layers == 3


def hard_streams():
    data = drifting(30_000, classes=2, every=10**9)
    X, y = data.X, data.y
    one_class_first = np.concatenate([np.flatnonzero(y[:28_000] == 0).repeat(5), np.arange(28_000, 30_000)])
    return {
        "one class for long": (X[one_class_first], y[one_class_first]),
        "constant and duplicated": (np.column_stack([X, X, np.full(len(X), 7.0), np.zeros(len(X))]), y),
        "tiny and huge": (X * [1e-12, 1e12, 1e-12, 1e12], y),
    }


@pytest.mark.parametrize("name", hard_streams())
@pytest.mark.parametrize("forgetting", [0.0, TUNED.forgetting, 1.0])
def test_the_covariance_stays_symmetric_positive_and_bounded(name, forgetting):
    model = mv.MuseRNN.tuned(forgetting=forgetting)
    run = mv.prequential(model, mv.Dataset(*hard_streams()[name]))
    P = covariance(model)
    assert np.array_equal(P, P.T)
    assert np.linalg.eigvalsh(P).min() > 0 and P.max() <= 2 * k.PRIOR_UNIT
    assert last_accuracy(run) > (0.95 if forgetting < 1 else 0.7)
