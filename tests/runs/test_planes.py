"""The planes over which a run's surface is drawn, on streams whose telling directions are planted."""

import numpy as np
import pytest

import museviz as mv
from museviz.labs.stream import units
from museviz.plots.stream.tiles import answer_tiles
from museviz.runs.explaining.plane import Plane
from museviz.runs.explaining.planes import planes_of


def noise(rows, features):
    return np.random.default_rng(0).normal(size=(rows, features))


def run_on(X, y, **keywords):
    return mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(X, y, **keywords))


def faithfulness(run, plane, row):
    points = plane.points(run.data.X[row - 300 : row])
    inside = (np.abs(points - 0.5) < 0.5).all(axis=1)
    across, up = (32 * points[inside]).astype(int).T
    background = run.replay.at(row).surface(plane, 32).argmax(axis=2)[up, across]
    return np.mean(background == run.record.rows["predicted"][row - 300 : row][inside])


def test_it_is_named_by_the_telling_features_whatever_their_units_and_moves_only_with_the_concept():
    X = noise(6000, 8)
    y = np.where(np.arange(6000) < 3000, X[:, 2] - X[:, 5] > 0, X[:, 7] > 0)
    run = run_on(X * [1e3, 1, 1e-3, 1, 1, 50, 1, 1], y, drifts=[3000])
    planes = planes_of(run)
    assert set(planes.at(2500).names[0].split()[1::2]) == {"x3", "x6"}
    assert planes.at(5500).names[0].split()[1::2] == ["x8"]
    assert 3000 in planes.starts and len(planes.starts) <= 4
    assert min(faithfulness(run, planes.at(row), row) for row in (2900, 5900)) > 0.9


def test_with_many_classes_it_is_far_more_faithful_than_two_features():
    rng = np.random.default_rng(1)
    y = rng.integers(8, size=3000)
    run = run_on(noise(3000, 60) + 0.9 * rng.normal(size=(8, 60))[y], y)
    plane = planes_of(run).at(2900)
    assert faithfulness(run, plane, 2900) > max(0.7, 2 * faithfulness(run, planes_of(run, 0, 1).at(0), 2900))
    points = Plane.grid(5)
    np.testing.assert_allclose(plane.points(plane.rows(points, 60)), points, atol=1e-3)


@pytest.mark.parametrize("spoil", ["missing", "constant", "one class", "no labels"])
def test_awkward_data_still_has_a_plane(spoil):
    X, y = noise(400, 4), np.arange(400) % 3
    X[::3, 1], X[:, 3] = (np.nan, np.nan) if spoil == "missing" else (X[::3, 1], X[:, 3])
    X = np.ones_like(X) if spoil == "constant" else X
    y = {"one class": y * 0, "no labels": [0, 1, *[None] * 398]}.get(spoil, y)
    run = run_on(X, y)
    plane = planes_of(run).at(399)
    assert np.isfinite(plane.points(run.data.X)).all()
    assert np.isfinite(run.replay.end.surface(plane, 8)).all()


def test_a_units_picture_is_its_activation_on_the_rows_that_lie_there():
    run = mv.prequential(mv.MuseRNN(learned_feedback=False), mv.datasets.load("lines")[:2000])
    plane, seen = planes_of(run).at(0), run.inspect(1500)
    model = run.replay.at(1500)
    across, up = (200 * plane.points(run.data.X[1500:1501])[0]).astype(int)
    np.testing.assert_allclose(
        model.unit_answers(0, plane, 200)[:, up, across], seen.units["activation"], atol=0.02
    )
    brightest = answer_tiles(model, 0, plane, 200)[:, 199 - up, across].argmax()
    assert brightest == seen.units["activation"].argmax()


def test_switching_off_the_only_unit_leaves_a_guess_and_the_figure_with_it_is_the_runs_own():
    run = mv.prequential(
        mv.MuseRNN(grow_units=False, hyperplane=False, learning_rate=0.1), mv.datasets.load("lines")[:2000]
    )
    kept, off = units.without(run, planes_of(run), 1999, 1, 1)["accuracies"]
    assert kept == np.mean(run.predictions[1800:] == run.data.y[1800:]) > 0.7
    assert abs(off - 0.5) < 0.1
