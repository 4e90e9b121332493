"""Playing through a result in a real browser. What the page shows is held to the library's own result."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import museviz as mv
from museviz.labs.shared.lessons import LESSONS
from tests.labs.attribute_page import at_step, point_at, press, record_text, shows, written
from tests.labs.stream_page import chart_data, choose, cursor, link, open_tab, ready


@pytest.fixture(scope="module")
def glass():
    return mv.ial.train(mv.datasets.load("glass"))


def test_the_lesson_opens_playing_and_ends_on_a_group(visit, glass):
    page = ready(visit(LESSONS["interference"].link()))
    expect(page.locator(".lesson")).to_contain_text("Features that interfere")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    shows(page, glass)
    for part in (".cards", ".transport", ".tracks .charts"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    page.get_by_label("Speed").select_option("10")
    at_step(page, 9)
    expect(page.locator(".formula")).to_have_text(glass.notation)
    bands = chart_data(page, "Rows misclassified", "bands")
    shaded = [
        round(b - a) for a, b, top in zip(bands["left"], bands["right"], bands["top"], strict=True) if top
    ]
    assert shaded == [len(group) for group in glass.groups if len(group) > 1] != []


def test_each_step_adds_a_subnetwork_and_a_click_on_one_gives_its_epochs_and_reason(visit, glass):
    page = ready(visit("attributes?step=1"))
    at_step(page, 1)
    record_text(page)
    names, veiled = [glass.feature_names[f] for f in glass.ordering.order], []
    for step in (2, 3, 4):
        page.keyboard.press("ArrowRight")
        assert set(written(page, "The network", names[step - 1])) & set(names) == set(names[:step])
        ad = glass.ordering.candidates(step - 1)
        bars = written(page, "The criterion", f"★ {np.nanargmax(ad) + 1} {names[step - 1]}")
        assert {text for text in bars if text[:2] == "0."} == {f"{v:.4f}" for v in ad[~np.isnan(ad)]}
        error = glass.first_pass_steps["training_error"][step - 1]
        expect(page.locator(".figure b").first).to_have_text(f"{error:.1f}%")
        expect(page.locator(".veil").first).to_be_visible()
        veiled.append(
            page.locator(".veil").first.evaluate("v => parseFloat(v.style.getPropertyValue('--reached'))")
        )
    assert veiled[0] < veiled[1] < veiled[2]

    page.keyboard.press("Home")
    at_step(page, 1)
    step = int(glass.first_pass_steps["joined"].idxmax())
    point_at(page, step + 1, 9, click=True)
    at_step(page, step + 1)
    expect(page.locator(".reason")).to_contain_text(glass.explain(step))
    expect(page.locator(".reason .badge")).to_contain_text("joins group")
    ends = chart_data(page, f"Squared error in step {step + 1}", "marks")["x"]
    assert ends == np.cumsum([phase.epochs for phase in glass.first_pass.subnetworks[step].phases]).tolist()
    assert link(page)["step"] == str(step + 1)


def test_the_final_pass_goes_by_groups_and_ends_with_ilia2(visit, glass):
    page = ready(visit("attributes?step=9"))
    press(page, "2. Learn groups")
    at_step(page, len(glass.groups))
    expect(page.locator(".growth")).to_contain_text(glass.explain_group(-1))
    page.keyboard.press("End")
    expect(page.locator(".growth")).to_contain_text("ILIA2")
    expect(page.locator(".figure b").nth(2)).to_have_text(f"{glass.test_error:.1f}%")
    open_tab(page, "Steps")
    expect(page.locator(".steps tbody tr")).to_have_count(len(glass.groups) + 1)
    page.locator(".steps tbody tr").nth(1).click()
    at_step(page, 2)


def test_the_keyboard_steps_jumps_by_group_and_plays(visit, glass):
    page = ready(visit("attributes?step=9"))
    at_step(page, 9)
    page.keyboard.press("Shift+ArrowLeft")
    assert cursor(page) == max(p.imports.start + 1 for p in glass.network.subnetworks if p.imports.start < 8)
    page.keyboard.press("Home")
    at_step(page, 1)
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_controls_retrain_keep_the_cursor_and_make_a_link(visit):
    page = ready(visit("attributes?data=ionosphere&step=7"))
    choose(page, "Approach", "Original order")
    press(page, "As given")
    press(page, "File order")
    page.get_by_role("textbox", name="Seed").or_(page.get_by_role("spinbutton")).fill("3")
    page.keyboard.press("Enter")
    settings = {"approach": "original", "scaling": "none", "split": "file", "seed": 3}
    result = mv.ial.train(mv.datasets.load("ionosphere"), **settings)
    page.wait_for_url(re.compile("seed=3"))
    shows(page, result)
    assert link(page) == {"data": "ionosphere", "step": "7", **{k: str(v) for k, v in settings.items()}}
    again = ready(visit("attributes?" + page.url.split("?")[1]))
    shows(again, result)
    at_step(again, 7)


def test_each_bad_field_of_a_link_is_named_and_spoils_no_other(visit):
    page = ready(visit("attributes?data=nope&seed=2&networks=99&groups=1-1&step=500&tab=x&seeds=9999"))
    shows(page, mv.ial.train(mv.datasets.load("glass"), seed=2))
    at_step(page, 9)
    for word in ("data must", "networks must", "Repeated: 1", "tab must", "seeds must"):
        expect(page.locator(".notice.note")).to_contain_text(word)


def test_the_results_notes_are_shown(visit):
    (note,) = mv.ial.train(mv.datasets.load("glass"), split="file").notes
    expect(ready(visit("attributes?split=file")).locator(".notes")).to_have_text(note)


@pytest.mark.parametrize(("width", "theme"), [(1024, "dark"), (1440, "light")])
def test_nothing_overflows_and_every_control_has_help(visit, width, theme):
    page = ready(visit(f"attributes?data=musk1&step=80&theme={theme}", width=width))
    lightness = page.locator(".stage").evaluate("e => Number(getComputedStyle(e).color.match(/\\d+/)[0])")
    assert (lightness > 128) == (theme == "dark")
    for tab in ("Tracks", "Order and groups", "Steps"):
        open_tab(page, tab)
        assert page.locator(".stage").evaluate("e => e.scrollWidth <= e.clientWidth")
    controls = page.locator(".stage :is(button, select, input, textarea)")
    assert controls.evaluate_all("all => all.filter((e) => !e.title).map((e) => e.outerHTML)") == []


def test_semeion_is_readable_and_shows_its_order_on_the_image(data_folder, visit):
    page = ready(visit("attributes?data=semeion&step=199"))
    result = mv.ial.train(mv.datasets.load("semeion"), "ad", max_units=0, ilia2=False)
    order = result.ordering.order
    at_step(page, 199)
    record_text(page)
    page.keyboard.press("ArrowRight")
    labels = written(page, "The network", result.feature_names[order[199]])
    assert 5 <= len(set(labels) & set(result.feature_names)) <= 12
    assert "Order so far" in written(page, "The criterion", "AD of the 57 left")
    for _ in range(2):
        press(page, "Zoom in at the cursor")
    written(page, "charts", result.feature_names[order[198]])
    open_tab(page, "Order and groups")
    cells = chart_data(page, "Order by pixel", "bands")
    assert [
        int(16 * (16 - top) + left) for top, left in zip(cells["top"], cells["left"], strict=True)
    ] == list(order)
