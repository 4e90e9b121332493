"""Figures of a sweep show its numbers."""

import holoviews as hv
import pytest

import museviz as mv
from museviz import plots

LINES = mv.datasets.load("lines", rows=1200)


@pytest.fixture(scope="module")
def table():
    return mv.sweep(LINES, ["paper", "majority"], eta=[0.1, 1], epsilon=[0.1, 0.3], seeds=2, jobs=1)


def test_a_heat_map_holds_the_means_in_percent(table):
    [cells] = plots.heat_map(table).traverse(specs=[hv.HeatMap])
    wanted = 100 * table.groupby(["eta", "epsilon"])["accuracy"].mean()
    assert cells.dimension_values("mean").tolist() == pytest.approx(wanted.tolist())


def test_a_band_runs_from_the_lowest_seed_to_the_highest():
    windows = mv.sweep(LINES, seeds=3, windows=True)
    figure = plots.bands(windows, "units")
    [band], by_row = figure.traverse(specs=[hv.Area]), windows.groupby("row")["units"]
    assert band["low"].tolist() == by_row.min().tolist() and band["high"].tolist() == by_row.max().tolist()
    assert [axis[0].axis_label for axis in (hv.render(figure).xaxis, hv.render(figure).yaxis)] == [
        "Row",
        "Units",
    ]


def test_a_figure_takes_a_colour_of_the_users(table):
    [dots, _] = hv.render(plots.side_by_side(table).opts(hv.opts.Points(color="red"))).renderers
    assert dots.glyph.fill_color == "red"


@pytest.mark.parametrize("name", ["heat_map", "side_by_side", "speed"])
def test_each_data_set_gets_a_panel_with_named_axes(table, name):
    both = table.iloc[[*range(len(table))] * 2].assign(data=["{one}"] * len(table) + ["two"] * len(table))
    panels = [hv.render(panel) for panel in getattr(plots, name)(both)]
    assert [panel.title.text for panel in panels] == ["{one}", "two"]
    assert all(panel.xaxis[0].axis_label and panel.yaxis[0].axis_label for panel in panels)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (plots.bands, "windows=True"),
        (lambda table: plots.heat_map(table, x="etaa"), "Did you mean 'eta'"),
        (lambda table: plots.heat_map(table, x="epsilon"), "different columns"),
        (lambda table: plots.side_by_side(table, "model"), "does not hold numbers"),
        (lambda table: plots.speed(table.to_numpy()), "DataFrame"),
    ],
)
def test_a_table_that_does_not_fit_is_named(table, draw, message):
    with pytest.raises(mv.InputError, match=message):
        draw(table)
