"""The attribute lab and its figures, without a browser."""

import json
import subprocess
import sys
import time
from urllib.parse import parse_qsl

import numpy as np
import pytest
from bokeh.embed import json_item
from hypothesis import given
from hypothesis import strategies as st

import museviz as mv
from museviz import plots
from museviz.experiments import sweep
from museviz.ial.published import TABLES
from museviz.labs import AttributeLab
from museviz.labs.attributes import work
from museviz.labs.attributes.downloads import steps_table
from museviz.labs.attributes.recipe import LINK_FIELDS, Recipe
from museviz.labs.shared.address import write_query
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.own_data import Own
from museviz.plots.charts.named_chart import scaled_drawing

GLASS = mv.datasets.load("glass")


def finished(lab, until=lambda lab: True):
    deadline = time.monotonic() + 120
    while lab.result is None or any(worker.busy for worker in lab._workers) or not until(lab):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return lab


def part(pane, name):
    return pane.object.renderers[["bands", "rules", "lines", "marks", "notes"].index(name)].data_source.data


@pytest.fixture(scope="module")
def result():
    return mv.ial.train(GLASS)


def test_the_lab_takes_a_name_a_dataset_or_a_result(result):
    assert finished(AttributeLab("glass")).result.notation == result.notation
    assert finished(AttributeLab(result)).result is result
    groups = [[8, 0], 1, 2, 3, 4, 5, [6, 7]]
    own = finished(AttributeLab(GLASS, groups=groups, seed=4)).result
    assert own.test_error == mv.ial.train(GLASS, groups=groups, seed=4).test_error
    assert own.notation == "(9-1)-2-3-4-5-6-(7-8)"
    few = finished(AttributeLab("glass", columns=["Mg", "Al", "Ba"], groups=[2, [0, 1]])).result
    assert few.notation == "8-(3-4)"
    assert steps_table(few)["features"].tolist()[:2] == ["8", "3 4"]


def test_every_bad_name_in_a_link_is_named_and_the_good_ones_apply():
    query = {"without": "Fe,nope,nada", "trust": "zip", "order": "1", "groups": "9-...-1"}
    lab = finished(AttributeLab(query=query))
    assert lab.result.feature_names == GLASS.feature_names[:8]
    for words in ("'nope', 'nada'", "'zip'", "order, since groups", "groups. No such feature: 9"):
        assert words in lab._status.note


def test_the_five_approaches_get_ranks_verdict_once_every_seed_has_run():
    lab = finished(
        AttributeLab("glass", tab="approaches"), lambda lab: "verdict" in lab._viewer.player.approaches
    )
    runs = sweep("glass", "ial", approach=list(mv.ial.APPROACHES), seeds=10, jobs=1)
    ranking = mv.experiments.rank(runs, "test_error", by="approach")
    titles = {name: f"“{title}”" for name, title in mv.ial.APPROACHES.items()}
    assert ranking.enough and lab._viewer.player.approaches["verdict"] == ranking.sentence(titles)


def test_the_charts_of_other_data_are_never_saved():
    lab = finished(AttributeLab("glass", tab="columns"), lambda lab: lab._viewer.player.ranking)
    assert lab._viewer.plots_to_save("charts", None)
    # The next table is too small to rank, so Glass's chart is the last that was drawn.
    lab._open(Own(GLASS[::20], "..."))
    finished(lab, lambda lab: "failure" in lab._viewer.player.ranking)
    assert lab._viewer.plots_to_save("charts", None) == []


@pytest.mark.parametrize(
    ("source", "fields", "cause"),
    [
        ("lines", {}, "data must be"),
        (None, {"sede": 1}, "sede"),
        (None, {"step": 0}, "step"),
        ([1], {}, "list"),
    ],
)
def test_bad_arguments_name_their_cause(source, fields, cause):
    with pytest.raises(mv.InputError, match=cause):
        AttributeLab(source, **fields)


def test_visitors_share_catalogue_work_and_never_their_own(monkeypatch):
    calls = []
    monkeypatch.setattr(
        work, "train", lambda data, *a, **k: (calls.append(data), mv.ial.train(data, *a, **k))[1]
    )
    CACHE.clear()
    for lab in [AttributeLab("glass", seed=77) for _ in range(5)]:
        finished(lab)
    assert sum(data.name == "glass" for data in calls) == 1
    kept = len(CACHE._kept)
    finished(AttributeLab(GLASS, tab="approaches", seeds=2))
    assert len(CACHE._kept) == kept


@given(
    st.dictionaries(
        st.sampled_from(list(LINK_FIELDS)), st.text(max_size=6) | st.sampled_from(["3", "ad", "0"])
    )
)
def test_any_link_gives_a_recipe_whose_own_link_gives_it_again(query):
    recipe, _ = Recipe.from_query(query)
    assert Recipe.from_query(dict(parse_qsl(write_query(recipe.fields())[1:]))) == (recipe, [])


@pytest.mark.parametrize(
    "message",
    [
        None,
        [],
        {"step": "2"},
        {"step": -1},
        {"seeds": 10**6},
        {"tab": {}},
        {"groups": 5},
        {"x": 1},
        {"columns": [1]},
    ],
)
def test_a_malformed_message_changes_nothing(result, message):
    lab = finished(AttributeLab(result, step=3))
    state = lab._store.state
    lab._viewer.player._handle_msg(message)
    assert (finished(lab).result, lab._store.state, lab._status.failure) == (result, state, "")


def test_the_exported_script_gives_the_result_on_show(monkeypatch):
    monkeypatch.setattr(plots, "show", lambda *figures: None, raising=False)
    lab = finished(
        AttributeLab("glass", approach="ad", order="9-...-1", seed=2, step=4, tab="export"),
        lambda lab: lab._export and lab._export._code.object,
    )
    names = {}
    exec(lab._export._code.object, names)
    assert (names["result"].notation, names["result"].test_error) == (
        lab.result.notation,
        lab.result.test_error,
    )
    assert names["before"].title == "AD order"


def test_the_exported_steps_count_from_one(result):
    *_, (_, top) = steps_table(result).iterrows()
    assert (top["names"], top["step"], top["test_error"]) == (
        "ILIA2",
        len(result.groups) + 1,
        result.test_error,
    )
    final = steps_table(result).query("`pass` == 'final'")[:-1]
    assert [[int(f) - 1 for f in text.split()] for text in final["features"]] == result.groups
    assert final["step"].tolist() == final["group"].tolist() == list(range(1, len(result.groups) + 1))


ODD_TABLES = {
    "one feature": mv.Dataset([[row] for row in range(12)], [0, 1] * 6),
    "infinite AD": mv.Dataset([[row % 2, 5] for row in range(12)], [0, 1] * 6),
    "all constant": mv.Dataset([[1, 1]] * 12, [0, 1] * 6),
}


@pytest.mark.parametrize("approach", ["grouped", "batch"])
@pytest.mark.parametrize("name", ODD_TABLES)
def test_odd_tables_give_a_scene_and_every_figure(name, approach):
    odd = mv.ial.train(ODD_TABLES[name], approach, rows=(range(8), range(8, 12)))
    lab = finished(AttributeLab(odd))
    assert lab._status.failure == ""
    assert json.loads(lab._viewer.player.scene)["results"][0]["errors"][2] is None
    whole = (plots.step_errors, plots.step_ad, plots.subnetworks)
    for pane in (*(f(odd, final=True) for f in whole), plots.candidates(odd, 0), plots.epochs(odd, -1)):
        assert pane.object.y_range.start < pane.object.y_range.end
        json_item(pane.object)


@given(st.lists(st.floats(0, 1e6), max_size=5), st.booleans())
def test_an_axis_holds_its_values(values, from_zero):
    drawing = scaled_drawing("", values, from_zero=from_zero)
    assert drawing.low < drawing.high and 2 <= len(drawing.ticks) <= 6
    assert all(drawing.low - 1e-2 <= value <= drawing.high + 1e-2 for value in values)


def test_figures_draw_the_results_own_numbers(result):
    for final, steps in ((False, result.first_pass_steps), (True, result.steps)):
        curves = part(plots.step_errors(result, final=final), "lines")["ys"]
        for curve, rows in zip(curves, ("training", "validation", "test"), strict=True):
            assert curve[: len(steps)] == pytest.approx(steps[f"{rows}_error"])
        assert part(plots.step_ad(result, final=final), "lines")["ys"][0] == pytest.approx(steps["ad"])
    ad = result.ordering.candidates(2)
    assert part(plots.candidates(result, 2), "bands")["top"] == sorted(ad[~np.isnan(ad)], reverse=True)
    assert len(part(plots.epochs(result, 1), "rules")["x"]) == result.first_pass_steps["units_tried"][1]
    marks = part(plots.subnetworks(result), "marks")
    assert marks["marker"].count("circle") == result.first_pass_steps["units_tried"].sum() + len(
        result.learned
    )


def test_the_approaches_figure_takes_a_sweep():
    runs = sweep("glass", "ial", approach=["batch", "ad"], seeds=2, jobs=1)
    figure, means = plots.approaches(runs), runs.groupby("approach")["test_error"].mean()
    assert [ys[0] for ys in part(figure, "lines")["ys"]] == pytest.approx(means[["ad", "batch"]].tolist())
    assert part(figure, "marks")["y"][-2:] == [TABLES["glass"].errors[a] for a in ("ad", "batch")]


def test_figures_refuse_what_they_cannot_draw(result):
    for draw, cause in (
        (lambda: plots.order_image(result), "image_shape"),
        (lambda: plots.epochs(result, 9), "no step 9"),
        (lambda: plots.approaches(result), "sweep"),
    ):
        with pytest.raises(mv.InputError, match=cause):
            draw()


def test_the_lab_does_not_load_holoviews():
    code = "import sys, museviz.labs.attributes.lab; sys.exit('holoviews' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
