"""The net's diagram and surface, and plain curves, held to the model and the table that they show."""

import numpy as np
import pandas as pd
import pytest
from bokeh import models

import museviz as mv
from museviz.drawings.palette import class_colour


@pytest.fixture(scope="module")
def run():
    return mv.prequential(mv.MuseRNN(), mv.datasets.load("lines")[:6000])


def drawn(pane, glyph):
    return [one.data_source.data for one in pane.object.renderers if isinstance(one.glyph, glyph)]


@pytest.mark.parametrize("kind", ["grow", "prune", "layer"])
def test_the_diagram_has_the_units_that_live_after_an_event(run, kind):
    row = int(run.events.query("kind == @kind")["row"].iloc[-1])
    alive = run.lives[(run.lives["born"] <= row) & (run.lives["pruned"].fillna(row + 1) > row)]
    shown = [list(data["unit"]) for data in drawn(mv.plots.network(run, row), models.Rect) if "unit" in data]
    assert shown == alive.groupby("layer")["unit"].apply(list).tolist()


@pytest.mark.parametrize("features", [None, ["x2", "x1"], (1, 0)])
def test_the_surface_has_the_true_border_on_the_axes_asked_for(run, features):
    image = drawn(mv.plots.surface(run, 3999, features), models.ImageRGBA)[0]["image"][0]
    says_1 = (image & 0xFF) == int(class_colour(1)[1:3], 16)
    across, up = np.meshgrid(*[np.linspace(-1, 1, len(image))] * 2)
    x1, x2 = (up, across) if features else (across, up)
    assert np.mean(says_1 == (x1 * np.cos(np.radians(20)) + x2 * np.sin(np.radians(20)) > 0)) > 0.95


@pytest.mark.parametrize(("width", "classes"), [(1, 2), (50, 12), (3, 1)])
@pytest.mark.parametrize("model", [mv.MuseRNN, mv.MuseRNN.tuned])
def test_both_draw_any_shape_of_data_at_its_first_and_last_row(model, width, classes):
    data = mv.Dataset(np.random.default_rng(0).normal(size=(60, width)), np.arange(60) % classes)
    run = mv.prequential(model(), data)
    for row in (0, 59):
        assert len(drawn(mv.plots.network(run, row), models.Quad)) == 1
        points = drawn(mv.plots.surface(run, row), models.Scatter)[:-1]
        assert sum(len(data["x"]) for data in points) == row + 1


@pytest.mark.parametrize("features", ["x1", ["x1"], ["x1", "x1"], ["x1", "x3"], [0, 2], [[0], [1]]])
def test_bad_features_are_refused(run, features):
    with pytest.raises(mv.InputError, match="two different names"):
        mv.plots.surface(run, 10, features)


def test_a_row_outside_the_run_is_refused(run):
    with pytest.raises(mv.InputError, match="from 0 to 5,999"):
        mv.plots.network(run, 6000)


def test_curves_draws_each_column_of_numbers():
    lines = drawn(mv.plots.curves(pd.DataFrame({"a": [1, 2], "b": [4, 3]}, [10, 20])), models.Line)
    assert [(list(line["x"]), list(line["y"])) for line in lines] == [([10, 20], [1, 2]), ([10, 20], [4, 3])]
    with pytest.raises(mv.InputError, match="numbers"):
        mv.plots.curves(pd.Series([1], ["one"]))


def test_the_surface_is_called_faithful_only_by_the_rows_that_its_own_layer_answered():
    lines = mv.datasets.compose("line20-3000_line200-3000_line20-3000")
    noise = np.random.default_rng(0).normal(size=(len(lines), 1))
    run = mv.prequential(mv.MuseRNN(), mv.Dataset(np.hstack([lines.X, noise]), lines.y))
    recall = int(run.events.query("kind == 'recall' and row >= 6000")["row"].iloc[0])
    just_after, later = (mv.plots.surface(run, recall + rows).object.title.text.text for rows in (3, 30))
    assert "faithful" not in just_after
    assert int(later.split(", ")[-1].removesuffix("% faithful")) > 80
