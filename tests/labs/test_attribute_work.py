"""Editing, comparing, uploading and exporting, in a real browser."""

import os
import re
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import museviz as mv
from museviz.ial.peers import which_is_better
from museviz.ial.published import TABLES
from tests.labs.attribute_page import (
    HOSTILE,
    at_step,
    noisy_table,
    point_at,
    press,
    record_text,
    save_button,
    saved_image,
    shows,
    written,
)
from tests.labs.browsing import serving
from tests.labs.stream_page import chart_data, choose, download, link, open_tab, ready, upload


@pytest.fixture(scope="module")
def glass():
    return mv.datasets.load("glass")


def test_typed_groups_are_trained_and_shown_with_the_approachs_own(visit, glass):
    page = ready(visit("attributes?tab=order&step=1"))
    box, before = page.locator("textarea"), mv.ial.train(glass)
    box.fill("(1-2")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("bracket is left open")
    expect(box).to_have_value("(1-2")
    box.fill("(9-...-5), 1 2 (3-4)")
    for criterion, title in (("Wilks’ Λ", "Grouped Wilks order"), ("AD", "Grouped AD order")):
        page.get_by_role("button", name=criterion, exact=True).and_(page.locator("[aria-pressed]")).click()
        expect(page.locator(".results")).to_contain_text(title)
        expect(box).to_have_value("(9-...-5), 1 2 (3-4)")
    box.press("Enter")
    own = mv.ial.train(glass, groups="(9-8-7-6-5)-1-2-(3-4)")
    shows(page, own)
    expect(page.locator(".results td:last-child")).to_have_text(
        [f"{r.test_error:.2f}%" for r in (own, before)]
    )
    expect(page.locator(".results p")).to_have_text(
        which_is_better({"yours": own, f"“{before.title}”": before}, glass)
    )
    page.wait_for_url(re.compile("groups="))
    again = ready(visit("attributes?" + page.url.split("?")[1]))
    shows(again, own)
    marks = chart_data(again, "Rows misclassified", "marks")
    behind = [y for y, marker in zip(marks["y"], marks["marker"], strict=True) if marker == "square"]
    assert behind == pytest.approx([*before.steps["test_error"], before.test_error])
    press(again, "Reset")
    shows(again, before)


def test_chips_move_and_join_by_pointer_and_keyboard(visit, glass):
    page = ready(visit("attributes?tab=order&step=1&approach=original"))
    chips, box = page.locator(".chip"), page.locator("textarea")
    chips.nth(3).drag_to(chips.nth(0))
    page.locator(".joint").nth(1).click()
    expect(box).to_have_value("4-(1-2)-3-5-6-7-8-9")
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(box).to_have_value("4-(1-2)-3-(6-5)-7-8-9")
    at_step(page, 1)
    press(page, "Find groups in this order")
    shows(page, mv.ial.train(glass, order="4-1-2-3-6-5-7-8-9"))
    press(page, "Paper's groups")
    expect(box).to_have_value(TABLES["glass"].orderings["grouped"])


def test_the_five_approaches_stand_beside_the_quoted_figures(visit, glass):
    page = ready(visit("attributes?tab=approaches&seeds=3&step=1"))
    errors = np.array(
        [[mv.ial.train(glass, a, seed=s).test_error for s in range(3)] for a in mv.ial.APPROACHES]
    )
    columns = {2: errors.mean(axis=1), 3: errors.std(axis=1, ddof=1), 5: TABLES["glass"].errors.values()}
    for column, values in columns.items():
        expect(page.locator(f".comparison td:nth-child({column})")).to_have_text([f"{v:.2f}" for v in values])
    expect(page.locator(".comparison")).to_contain_text("Quoted figures are from Table 2")
    expect(page.locator(".winner")).to_contain_text(re.compile("cannot tell", re.IGNORECASE))
    assert "◆ quoted from the paper's Table 2" in saved_image(page, "charts")[1]

    choose(page, "Data", "Musk1")
    expect(save_button(page, "charts")).to_be_disabled()
    expect(page.locator(".comparison")).to_contain_text(f"Table {TABLES['musk1'].number}")
    file, texts = saved_image(page, "charts")
    assert file == "musk1-five-approaches.svg"
    assert f"◆ quoted from the paper's Table {TABLES['musk1'].number}" in texts

    # Long work shows its progress and its figures so far, and can be cancelled.
    page.get_by_label("Seeds", exact=True).select_option("20")
    expect(page.locator(".comparison")).to_contain_text("No verdict until all 20 seeds have run")
    expect(page.locator(".comparison tbody tr")).to_have_count(5)
    expect(page.locator(".activity")).to_contain_text("of 20")
    press(page, "Cancel")
    expect(page.locator(".activity")).to_be_hidden()
    expect(page.locator(".comparison tbody tr")).to_have_count(5)
    expect(page.locator(".winner")).to_have_count(0)
    press(page, "Run the rest")
    expect(page.locator(".activity")).to_contain_text("of 20")
    press(page, "Cancel")


def test_choosing_columns_by_keyboard_and_taking_the_table_home(visit, tmp_path):
    table = noisy_table(300, ["a", "b", "c", "noise"]).round(2)
    churned = table.pop("label").map({0: "FALSE", 1: "TRUE"})
    table = table.assign(
        a=[f"{100 * a:.0f}%" for a in table["a"]], fee=churned.map({"TRUE": "25"}), churned=churned
    )
    table.insert(0, "customer id", [f"{7 * row:05}" for row in range(300)])
    table.to_csv(path := tmp_path / "My customers.csv", index=False)
    data = mv.read_table(path)
    page = ready(visit("attributes?step=1"))
    page.keyboard.press("Tab")
    for key in ("Enter", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.get_by_role("tab", name="Which columns?")).to_be_focused()
    upload(page, path)
    page.get_by_text("Use this table").click()

    found, ticks = mv.ial.importance(data), page.locator(".column-list label:has(:checked)")
    assert found.leaks == ["fee"] and "a" in found.keep
    expect(page.locator(".enough")).to_have_text(found.verdict)
    expect(ticks).to_have_text(found.keep)
    alone = found.table["alone"][["fee", *found.table.index[:-1]]]
    expect(page.locator(".column-list td:nth-child(4)")).to_have_text([f"{error:.1f}%" for error in alone])
    with page.expect_download() as started:
        press(page, "Download their table")
    own = pd.read_csv(path, dtype=str)
    wanted = [name for name in own if name in ("customer id", *found.keep, "churned")]
    pd.testing.assert_frame_equal(pd.read_csv(started.value.path(), dtype=str), own[wanted])
    assert started.value.suggested_filename == "my-customers-columns.csv"

    press(page, "Trust it")
    expect(ticks).to_have_text(["fee"])
    page.wait_for_url(re.compile("trust=fee"))
    page.go_back()
    expect(ticks).to_have_text(found.keep)

    page.get_by_role("button", name="Leave out b").press("Enter")
    expect(page.locator(".left-out")).to_contain_text("b")
    expect(page.locator(".column-list .leave-out:focus")).to_have_count(1)
    shows(page, result := mv.ial.train(data, columns=["a", "c", "noise", "fee"]))
    open_tab(page, "Order and groups")
    numbers = {"a": 1, "c": 3, "noise": 4, "fee": 5}
    names = [result.feature_names[feature] for feature in result.ordering.order]
    expect(page.locator(".chip")).to_have_text([f"{numbers[name]} {name}" for name in names])


def test_a_cancelled_training_leaves_the_last_result_and_its_controls(visit, tmp_path):
    path = tmp_path / "wide.csv"
    table = noisy_table(1500, [f"f{i}" for i in range(1000)])
    # Labels that no feature tells: learnable ones are done with before Cancel can be pressed.
    table.assign(label=np.random.default_rng(1).permutation(table["label"])).to_csv(path, index=False)
    page = ready(visit("attributes?step=1&networks=10"))
    shown = page.locator(".overall").inner_text()
    upload(page, path)
    page.get_by_text("Use this table").click()
    expect(page.locator(".partial")).to_contain_text("of 1,000 features in this pass")
    # The closing dialog has a Cancel of its own.
    page.locator(".activity", has_text="Training on 1,000 features").locator("button").click()
    expect(page.locator(".partial")).to_be_hidden()
    expect(page.get_by_role("combobox").first).to_have_text("Glass")
    expect(page.locator(".overall")).to_have_text(shown)


def test_diabetes_is_listed_and_says_why_it_is_absent(visit, browser, tmp_path):
    with serving(tmp_path, env={**os.environ, "MUSEVIZ_DATA": str(tmp_path)}) as server:
        if mv.datasets.diabetes.own_copy() is None:
            page = ready(visit("attributes?step=1", url=server.url))
            choose(page, "Data", "Diabetes (withdrawn)")
            expect(page.get_by_role("alert")).to_contain_text("withdrawn by its owner")
            expect(page.locator(".overall")).to_contain_text("Glass")
        # Made-up rows of the right shape stand in for the user's copy.
        noisy_table(768, "abcdefgh").to_csv(tmp_path / "diabetes.csv", index=False)
        page = ready(visit("attributes?data=diabetes&tab=approaches&seeds=2&step=1", url=server.url))
        expect(page.locator(".quoted")).to_have_text(["22.03", "22.60", "22.03", "23.80", "23.93"])
        expect(page.locator(".comparison")).to_contain_text("Table 1")


def test_an_uploads_names_stay_text_and_its_result_comes_back(visit, tmp_path):
    path = tmp_path / "<img src=x onerror=alert(2)>.csv"
    noisy_table(200, HOSTILE, HOSTILE[:2]).to_csv(path, index=False)
    result = mv.ial.train(mv.read_table(path))
    page = ready(visit("attributes?step=1"))
    record_text(page)
    upload(page, path)
    page.get_by_text("Use this table").click()
    shows(page, result)
    at_step(page, 3)
    written(page, "charts", "$$x$$")
    written(page, "The network", "$$x$$")
    for place, feature in enumerate(result.ordering.order, 1):
        point_at(page, place, 3, click=True)
        expect(page.locator(".reason")).to_contain_text(f"({HOSTILE[feature]})")
        page.mouse.move(0, 0)
        point_at(page, place, 3)
        expect(page.get_by_text(f"{HOSTILE[feature]}\ntraining").first).to_be_visible()
    for tab in ("Order and groups", "Steps", "Five approaches"):
        open_tab(page, tab)
    expect(page.locator(".comparison")).to_contain_text("The paper has no figures")
    open_tab(page, "Export")
    steps = pd.read_csv(download(page, page.get_by_text("Steps as CSV")))
    assert steps.query("`pass` == 'first'")["names"].tolist() == [*HOSTILE[:2], "'=cmd()"]
    saved = tmp_path / "mine.museviz"
    saved.write_bytes(download(page, page.get_by_text("Saved result")).read_bytes())
    assert page.locator("img[src=x], mjx-container, .katex").count() == 0

    assert link(page)["data"] == "own"
    stranger = visit("attributes?" + page.url.split("?")[1])
    expect(stranger.get_by_role("alert")).to_contain_text("Upload that file")
    upload(stranger, saved)
    shows(stranger, result)
    press(stranger, "File order")
    expect(stranger.get_by_role("alert")).to_contain_text("holds no rows")
    expect(stranger.get_by_role("button", name="Random")).to_have_attribute("aria-pressed", "true")


def test_the_app_file_and_an_embedded_lab_of_many_features_play(visit, browser, tmp_path, pytestconfig):
    table = noisy_table(60, [f"f{i}" for i in range(400)])
    result = mv.ial.train(mv.Dataset(table, "label"), "ad", max_units=0)
    result.save(tmp_path / "wide.museviz")
    (tmp_path / "embedded.py").write_text(
        "import museviz as mv\nfrom museviz.labs import AttributeLab\n"
        f"AttributeLab(mv.load({str(tmp_path / 'wide.museviz')!r}), step=10).servable()"
    )
    apps = (pytestconfig.rootpath / "apps/attributes.py", tmp_path / "embedded.py")
    with serving(
        tmp_path, command=(sys.executable, "-m", "panel", "serve", *apps, "--address=127.0.0.1")
    ) as server:
        at_step(ready(visit("attributes?step=2", url=server.url)), 2)
        page = ready(visit("embedded", url=server.url))
        at_step(page, 10)
        record_text(page)
        press(page, "One step on (→)")
        written(page, "The criterion", "AD of all 390 that remain")
