"""Whatever a visitor does, a lab's controls, address, figures and exports tell of the same run."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import museviz as mv
from tests.labs.attribute_page import at_step, press, shows
from tests.labs.stream_page import (
    at_row,
    chart_data,
    choose,
    cursor,
    download,
    drag,
    link,
    open_tab,
    ready,
    result_of,
    shows_run,
    upload,
)

LINES = mv.datasets.load("lines")


def test_a_slider_works_again_after_back_or_an_undo_has_moved_it(visit):
    page = ready(visit("stream?row=3000"))
    sidebar = page.locator(".sidebar")
    eta = drag(sidebar, "Activation strength", 0.5)
    shows_run(page, mv.prequential(mv.MuseRNN(eta=eta), LINES))
    page.go_back()
    shows_run(page, mv.prequential(mv.MuseRNN(), LINES))
    press(page, "Tuned")
    shows_run(page, mv.prequential(mv.MuseRNN.tuned(), LINES))
    drag(sidebar, "Activation strength", 0.5)
    page.wait_for_url(re.compile(f"eta={eta}"))
    page.get_by_text("Mechanisms").click()
    assert drag(sidebar, "Input memory", 0) == 0
    page.wait_for_url(re.compile("input_memory=0"))
    run = mv.prequential(mv.MuseRNN.tuned(eta=eta, input_memory=0), LINES)
    shows_run(page, run)

    open_tab(page, "What if?")
    for _ in range(2):
        later = drag(page.locator(".panel.whatif"), "Activation strength", 0.9)
        page.get_by_text("Fork at row 3,000").click()
        page.wait_for_url(re.compile("forks=3000"))
        assert link(page)["forks"] == f"3000~eta:{later}"
        page.get_by_text("Undo the last fork").click()
        expect(page.locator(".pinned")).to_have_count(0)


def test_compose_takes_a_value_that_was_only_typed_and_a_painted_concept(visit):
    page = ready(visit("stream?data=xor-1000_disc-3000&row=0"))
    page.get_by_text("Compose", exact=True).click()
    page.get_by_role("dialog").get_by_role("combobox").first.click()
    page.locator("li").get_by_text("Paint your own").click()
    page.locator(".painting").first.hover()
    box = page.locator(".painting").first.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 5, box["y"] + 5, steps=20)
    page.mouse.up()
    page.locator(".MuiFormControl-root", has_text="Transition").last.locator("input").fill("2000")
    page.get_by_text("Run this stream").click()
    page.wait_for_url(re.compile(r"data=paintffff\w{60}-1000_disc-3000-t2000"))
    data = mv.datasets.compose(link(page)["data"])
    assert data.X[:1000][data.y[:1000] == 1, 1].min() > 0.7
    shows_run(page, mv.prequential(mv.MuseRNN(), data))


def test_forks_in_any_order_are_all_in_force_and_marked(visit):
    page = ready(visit("stream?forks=12000~eta:2,3000~epsilon:0.3,5000~forbid:layer&row=0&tab=export"))
    expect(page.locator(".notice.note")).to_contain_text("5,000")
    run = mv.prequential(mv.MuseRNN(), LINES).fork(3000, epsilon=0.3).fork(12_000, eta=2.0)
    shows_run(page, run)
    assert "5000" not in link(page)["forks"]
    exported = result_of(download(page, page.get_by_text("Python script")).read_text())
    assert (exported.predictions == run.predictions).all()
    open_tab(page, "Tracks")
    assert {2999.5, 11_999.5} <= set(chart_data(page, "Accuracy", "rules")["x"])


def test_a_pin_is_named_is_in_the_link_and_outlives_a_fork(visit):
    page = visit("stream?row=100&tab=whatif&eta=1.5")
    page.get_by_text("Pin this run").click()
    choose(page, "Data", "Shapes")
    page.wait_for_url(re.compile("data=shapes"))
    choose(page, "At the cursor", "Force a new layer")
    page.get_by_text("Fork at").click()
    page.wait_for_url(re.compile("forks="))
    page.reload()
    pinned = mv.prequential(mv.MuseRNN(eta=1.5), LINES)
    expect(page.locator(".overall")).to_contain_text(f"pinned (Lines, paper, eta 1.5) {pinned.accuracy:.1%}")


def test_an_uploaded_fork_is_named_and_exported_as_it_is(visit, tmp_path):
    fork = mv.prequential(mv.MuseRNN(), LINES[:6000]).fork(2000, eta=2.0)
    fork.save(saved := tmp_path / "fork.museviz")
    pd.DataFrame(LINES.X[:500]).assign(y=LINES.y[:500]).to_csv(table := tmp_path / "table.csv", index=False)
    page = ready(visit("stream?row=0&tab=export"))
    upload(page, table)
    page.get_by_text("Use this table").click()
    expect(page.get_by_role("combobox").first).to_have_text("Yours: table")
    upload(page, saved)
    shows_run(page, fork)
    expect(page.get_by_role("combobox").first).to_have_text(f"Yours: {fork.name}")
    assert "run = mv.load('fork.museviz')" in download(page, page.get_by_text("Python script")).read_text()
    assert "eta 2" in download(page, page.get_by_text("Replay as HTML")).read_text()


def test_while_it_plays_share_and_fork_use_the_cursor(visit):
    page = ready(visit("stream?row=100&tab=whatif", permissions=["clipboard-read", "clipboard-write"]))
    choose(page, "At the cursor", "Force a new unit")
    press(page, "Play")
    expect(page.locator(".readout")).to_have_text(re.compile(r"row \d+,\d{3}"))
    press(page, "Share")
    assert int(re.search(r"row=(\d+)", page.evaluate("navigator.clipboard.readText()"))[1]) >= 1000
    page.get_by_text("Fork at").click()
    page.wait_for_url(re.compile("forks="))
    assert link(page)["forks"] == f"{cursor(page)}~force:grow"


def test_the_cursor_names_its_row_and_adds_no_entry_to_what_back_and_forward_change(visit):
    page = visit("stream?row=4999&tab=row")
    at_row(page, 4999)
    expect(page.locator(".network-note")).to_contain_text("after row 4,999")
    expect(page.locator(".row-view")).to_contain_text("before")

    entries = page.evaluate("history.length")
    page.get_by_label("Current row").fill("777")
    at_row(page, 777)
    assert page.evaluate("history.length") == entries
    choose(page, "Data", "Shapes")
    shapes = mv.prequential(mv.MuseRNN(), mv.datasets.load("shapes"))
    shows_run(page, shapes)
    page.go_back()
    shows_run(page, mv.prequential(mv.MuseRNN(), LINES))
    at_row(page, 777)
    expect(page.get_by_role("combobox").first).to_have_text("Lines")
    page.go_forward()
    shows_run(page, shapes)


def test_the_attribute_labs_tabs_follow_the_data_while_it_plays(visit):
    page = ready(visit("attributes?seeds=2"))
    for name in ("glass", "ionosphere"):
        if name == "ionosphere":
            choose(page, "Data", "Ionosphere")
        data = mv.datasets.load(name)
        shows(page, result := mv.ial.train(data))
        open_tab(page, "Export")
        expect(page.get_by_text(f"load('{name}')")).to_be_visible()
        steps = pd.read_csv(download(page, page.get_by_text("Steps as CSV")))
        assert steps["names"].iloc[-1] == "ILIA2"
        assert steps["test_error"].iloc[-1] == pytest.approx(result.test_error)
        open_tab(page, "Five approaches")
        means = [sum(mv.ial.train(data, a, seed=s).test_error for s in (0, 1)) / 2 for a in mv.ial.APPROACHES]
        expect(page.locator(".comparison td:nth-child(2)")).to_have_text([f"{mean:.2f}" for mean in means])


def test_each_pass_has_its_own_curve_and_a_dragged_feature_pulls_no_other(visit):
    page = ready(visit("attributes?data=glass&step=7&final=true&tab=order"))
    result = mv.ial.train(mv.datasets.load("glass"))
    at_step(page, 7)
    expect(page.locator(".why")).to_contain_text("first pass")
    press(page, "1. Find groups")
    errors = result.first_pass_steps["test_error"]
    drawn = chart_data(page, "Rows misclassified", "marks", f"data => data.x.includes({len(errors)})")
    assert errors.iloc[-1] in [pytest.approx(y) for y in drawn["y"]]
    page.locator("textarea").fill("1-(2-3-4)-5-6-7-8-9")
    page.locator(".chip").nth(1).drag_to(page.locator(".chip").nth(7))
    expect(page.locator("textarea")).to_have_value("1-(3-4)-5-6-7-8-2-9")


def test_compare_relabels_its_axes_and_a_cell_opens_its_own_run(visit):
    page = visit("compare?size=3")
    press(page, "Tuned")
    page.wait_for_url(re.compile("preset=tuned"))
    eta = mv.MuseRNN.tuned().settings.eta
    expect(page.locator(".x-tick")).to_have_text([f"{x:g}" for x in sorted({eta, 0.05, 0.5, 1.5})][:3])
    page = visit("compare?view=race&rows=1000")
    page.wait_for_selector('.answer[aria-busy="false"]')
    page.locator("tbody a[href*='preset=paper']").first.click()
    shows_run(page, mv.prequential(mv.MuseRNN(), LINES[:1000]))
