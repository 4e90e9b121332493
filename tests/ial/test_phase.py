import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from museviz.ial import equations as eq
from museviz.ial.kernel import rows as kernel
from museviz.ial.kernel.epochs import run_epochs
from museviz.ial.network import weight_count
from museviz.ial.phase import Batch, compiled_phase, numpy_phase
from tests.ial.tables import blobs

both_forms = pytest.mark.parametrize("train_phase", [numpy_phase, compiled_phase])


def problem(hidden, seed=0, rows=90, features=6, classes=3):
    """Training rows, validation rows and first weights."""
    rng = np.random.default_rng(seed)
    X, y = blobs(rows, features, classes, seed)
    arrays = X.T, rng.normal(size=(classes, rows)), np.eye(classes)[y].T
    parts = np.s_[:, : 2 * rows // 3], np.s_[:, 2 * rows // 3 :]
    batches = [Batch(*(np.ascontiguousarray(a[part], np.float32) for a in arrays)) for part in parts]
    return *batches, rng.uniform(-0.25, 0.25, weight_count(features, classes, hidden)).astype(np.float32)


def outputs(batch, weights, hidden):
    part = (eq.Unit if hidden else eq.Links).unpack(weights, len(batch.inputs))
    return eq.sigmoid(batch.logits + part.logits(batch.inputs))


@pytest.mark.parametrize("hidden", [False, True])
def test_gradients_match_finite_differences(hidden):
    batch, _, weights = problem(hidden)
    weights = weights.astype(float)
    expected = approx_fprime(weights, lambda w: ((outputs(batch, w, hidden) - batch.targets) ** 2).sum() / 2)
    deltas = eq.output_deltas(outputs(batch, weights, hidden), batch.targets)
    gradient = (eq.Unit if hidden else eq.Links).unpack(weights, 6).gradient(batch.inputs, deltas)
    np.testing.assert_allclose(gradient, expected, atol=1e-5)


def test_rprop_grows_backtracks_and_restarts():
    rprop = eq.Rprop(np.zeros(1))
    moves = [rprop.move(np.array([gradient]))[0] for gradient in (3, 0.1, -7, -1, -1, 0)]
    assert moves == pytest.approx([-0.1, -0.12, 0.12, 0.06, 0.072, 0])


def test_rprop_steps_stay_within_their_limits():
    rprop = eq.Rprop(np.zeros(2))
    for epoch in range(100):
        rprop.move(np.array([1, (-1) ** epoch]))
    assert rprop.steps.tolist() == [50, 1e-6]


def test_appendix_a_measures():
    assert eq.squared_error(np.array([[0.5], [0.0]]), np.array([[1.0], [0.0]])) == 12.5
    assert eq.generalisation_loss(2.1, 2.0) == pytest.approx(5)
    assert eq.training_progress(np.array([3.0, 2, 2, 2, 2])) == pytest.approx(100)


def test_the_compiled_sigmoid_is_close_everywhere():
    logits = np.concatenate([np.linspace(-60, 60, 4001), [-1e30, 1e30]]).astype(np.float32)
    sigmoid = numba.njit(lambda z: kernel.sigmoid(z))
    np.testing.assert_allclose([sigmoid(z) for z in logits], eq.sigmoid(logits.astype(float)), atol=3e-7)


@given(st.booleans(), st.integers(0, 1000), st.integers(20, 150), st.integers(1, 11), st.integers(2, 5))
def test_the_compiled_phase_follows_the_numpy_form(hidden, seed, rows, features, classes):
    arguments = *problem(hidden, seed, rows, features, classes), hidden, 25
    (_, expected), (_, phase) = numpy_phase(*arguments), compiled_phase(*arguments)
    # A gradient near 0 can round to either sign, after which the paths part a little.
    np.testing.assert_allclose(phase.training_curve[:10], expected.training_curve[:10], rtol=1e-4, atol=1e-7)
    np.testing.assert_allclose(phase.training_curve, expected.training_curve, rtol=1e-2, atol=1e-7)
    np.testing.assert_allclose(
        phase.validation_curve[:2], expected.validation_curve[:2], rtol=1e-4, atol=1e-7
    )


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_both_forms_stop_together_with_the_same_weights(hidden, seed):
    arguments = *problem(hidden, seed), hidden, 500
    (expected_weights, expected), (weights, phase) = numpy_phase(*arguments), compiled_phase(*arguments)
    assert (phase.epochs, phase.stop) == (expected.epochs, expected.stop)
    np.testing.assert_allclose(weights, expected_weights, atol=1e-3)


@both_forms
@pytest.mark.parametrize("hidden", [False, True])
def test_the_best_weights_are_returned(train_phase, hidden):
    training, validation, first = problem(hidden)
    weights, phase = train_phase(training, validation, first, hidden, 500)
    for batch, loss in (training, phase.training_loss), (validation, phase.validation_curve.min()):
        assert eq.squared_error(outputs(batch, weights, hidden), batch.targets) == pytest.approx(
            loss, rel=1e-4
        )


@both_forms
def test_each_stopping_rule(train_phase):
    def stop(inputs, validation_targets=None, max_epochs=500):
        targets = np.eye(2, dtype=np.float32)
        training = Batch(np.array([inputs], np.float32), 0 * targets, targets)
        validation = training._replace(targets=np.array(validation_targets or targets, np.float32))
        _, phase = train_phase(training, validation, np.full(4, 0.2, np.float32), False, max_epochs)
        return phase.stop, phase.epochs

    assert stop([-1, 1]) == ("fitted", 25)
    assert stop([-0.01, 0.01], validation_targets=[[0, 1], [1, 0]]) == ("overfitting", 25)
    assert stop([0, 0]) == ("no progress", 25)
    assert stop([-0.001, 0.001], max_epochs=33) == ("epoch limit", 33)


def test_the_compiled_phase_releases_the_gil():
    assert run_epochs.targetoptions["nogil"]
