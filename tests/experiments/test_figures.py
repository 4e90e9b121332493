"""Figures of a sweep show its numbers."""

import holoviews as hv
import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz import plots
from museviz.cli import main
from museviz.plots.ranks import alike_groups
from tests.experiments.test_ranking import runs

LINES = mv.datasets.load("lines", rows=1200)


@pytest.fixture(scope="module")
def table():
    return mv.sweep(LINES, ["paper", "majority"], eta=[0.1, 1], epsilon=[0.1, 0.3], seeds=2, jobs=1)


def test_a_heat_map_holds_the_means_in_percent(table):
    [cells] = plots.heat_map(table).traverse(specs=[hv.HeatMap])
    wanted = 100 * table.groupby(["eta", "epsilon"])["accuracy"].mean()
    assert cells.dimension_values("mean").tolist() == pytest.approx(wanted.tolist())


@pytest.mark.parametrize(("value", "best"), [("accuracy", np.argmax), ("log_loss", np.argmin)])
def test_the_best_cell_is_yellow_whichever_way_the_measure_runs(table, value, best):
    cells = hv.render(plots.heat_map(table, value=value)).renderers[0]
    colours, values = cells.glyph.fill_color.transform, cells.data_source.data["zvalues"]
    place = (values[best(values)] - colours.low) / (colours.high - colours.low)
    assert colours.palette[round(place * 255)] == "#fde725"


def test_a_retention_map_holds_the_matrix():
    kept = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-600_line140-600_xor-600")).retention()
    [cells] = plots.retention(kept).traverse(specs=[hv.HeatMap])
    drawn = cells.dframe().astype(float).pivot(index="after", columns="on", values="mean")
    np.testing.assert_allclose(drawn, 100 * kept.matrix)


def test_the_diagrams_bars_join_the_models_that_cannot_be_told_apart():
    means = {"a": 0.9, "b": 0.9, "c": 0.8, "d": 0.7, "e": 0.7}
    ranking = mv.experiments.rank(runs(means, data=12, seeds=1))
    assert [sorted(group) for group in alike_groups(ranking)] == [["a", "b"], ["d", "e"]]
    few = mv.experiments.rank(runs(means, data=3, seeds=1))
    assert [sorted(group) for group in alike_groups(few)] == [list(means)]


def test_the_command_line_ranks_a_sweep(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    pd.DataFrame(LINES.X).assign(y=LINES.y).to_csv(data := tmp_path / "mine.csv", index=False)
    files = [tmp_path / f"ranks.{ending}" for ending in ("tex", "md", "csv", "svg", "pdf", "png")]
    command = ["sweep", str(data), "--model", "tuned,majority", "--seeds", "6", "--jobs", "1", "--rank"]
    assert main([*command, *(f"--rank-out={file}" for file in files)]) == 0
    assert "tuned is the best" in capsys.readouterr().out
    assert all("ajority" in file.read_text() for file in files[:4])
    assert files[4].read_bytes().startswith(b"%PDF") and files[5].read_bytes().startswith(b"\x89PNG")
    for flag in ("--windows", f"--rank-out={tmp_path / 'ranks.doc'}", "--model=tuned"):
        assert main([*command, flag]) == 2
        assert not capsys.readouterr().out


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
