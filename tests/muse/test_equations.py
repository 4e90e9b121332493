"""The NumPy equations against finite differences, and the compiled step against the equations."""

import dataclasses
import doctest

import numpy as np
import pytest

import museviz as mv
from museviz.muse import drift, equations, tuned_equations
from museviz.muse.settings import MuseSettings
from tests.muse.helpers import drifting, winner

FORMS = [
    {},
    {"hyperplane": False},
    {"learned_feedback": False},
    {"eta": 3.0},
    {"ridge_units": True},
    {"direct_links": True},
]


@pytest.mark.parametrize("module", [equations, tuned_equations, drift])
def test_docstring_examples(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize("units", [1, 5])
def test_gradients_match_finite_differences(form, units):
    rng, settings = np.random.default_rng(1), MuseSettings(**form)
    shapes = {"U": (units, 4), "b": units, "R": (units, 3), "V": (3, units), "c": 3}
    if settings.direct_links:
        shapes |= {"direct_x": (3, 4), "direct_y": (3, 3)}
    layer = equations.Weights(**{name: rng.normal(size=shape) for name, shape in shapes.items()}, S=3)
    x, y_prev, y = rng.normal(size=4), np.array([0.2, 0.7, 0.1]), np.eye(3)[2]
    gradient = equations.gradients(layer, x, y_prev, y, settings)

    def loss_with(name, index, change):
        moved = getattr(layer, name).copy()
        moved[index] += change
        return equations.loss(
            equations.forward(dataclasses.replace(layer, **{name: moved}), x, y_prev, settings).p, y
        )

    for name in shapes:
        for index, value in np.ndenumerate(getattr(gradient, name)):
            slope = (loss_with(name, index, 1e-6) - loss_with(name, index, -1e-6)) / 2e-6
            assert value == pytest.approx(slope, abs=1e-6)


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_one_compiled_step_equals_the_equations(form):
    data = drifting()
    run = mv.prequential(mv.MuseRNN(**form), data)
    settings, quiet = run.settings, sorted({150, 2500, 4500, 8001} - set(run.events["row"]))
    assert len(quiet) >= 3
    for row in quiet:
        before, after = run.model_at(row), run.model_at(row + 1)
        y_prev, y = np.eye(3)[data.codes[row - 1]], np.eye(3)[data.codes[row]]

        tested = equations.standardise(data.X[row], data.X[:row].mean(axis=0), data.X[:row].std(axis=0))
        answers = [equations.forward(layer.weights, tested, y_prev, settings).p for layer in before.layers]
        assert before.predict_proba(data.X[row : row + 1])[0] == pytest.approx(
            answers[winner(before).number - 1]
        )
        right = np.argmax(answers, axis=1) == data.codes[row]
        scores = equations.rescore(
            np.array([layer.score for layer in before.layers]), right, settings.epsilon
        )
        assert [layer.score for layer in after.layers] == pytest.approx(scores)

        x = equations.standardise(data.X[row], data.X[: row + 1].mean(axis=0), data.X[: row + 1].std(axis=0))
        layer = before.layers[winner(after).number - 1].weights
        moved = equations.sgd_step(
            layer, equations.gradients(layer, x, y_prev, y, settings), settings.learning_rate
        )
        for name, expected in equations.learned(moved).items():
            np.testing.assert_allclose(getattr(winner(after).weights, name), expected, atol=1e-9)


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_the_gauges_and_their_minima_follow_from_the_equations(form):
    """Every expected number comes from the weights and the data. Only events say when minima restart."""
    data, rows = drifting(60), range(60)
    run = mv.prequential(mv.MuseRNN(**form), data)
    values = []
    for row in rows:
        layer, y = run.model_at(row).layers[0].weights, np.eye(3)[data.codes[row]]
        y_prev = np.eye(3)[data.codes[row - 1]] if row else np.full(3, 1 / 3)
        at_mean = equations.forward(layer, np.zeros(4), y_prev, run.settings).H
        values.append(equations.significance(layer, at_mean, y, equations.direct(layer, np.zeros(4), y_prev)))

    tests = (("grow", 1, equations.growth_threshold), ("prune", 4, equations.pruning_threshold))
    for (kind, first, threshold), series in zip(tests, np.transpose(values), strict=True):
        moments = np.array([(series[: row + 1].mean(), series[: row + 1].std()) for row in rows])
        restarts = [first, *(run.events.query("kind == @kind")["row"] + 1)]
        for row in (10, 25, 59):
            minima = moments[max(start for start in restarts if start <= row) : row + 1].min(axis=0)
            why = run.explain(row)
            shown = next(reason.numbers for reason in why.events + why.tests if reason.kind == kind)
            expected = [series[row], *moments[row], *minima, threshold(moments[row, 0], *minima)]
            names = ("value", "mean", "sd", "min_mean", "min_sd", "limit")
            assert [shown[name] for name in names] == pytest.approx(expected)
