"""Playing through a result in a real browser. What the page shows is held to the library's own result."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import museviz as mv
from museviz.labs.shared.lessons import LESSONS
from tests.labs.attribute_page import at_step, point_at, press, record_text, saved_image, shows, written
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


def test_a_walk_through_both_passes(visit, glass):
    page = ready(visit("attributes?step=1", width=1280, height=800))
    at_step(page, 1)
    for curves in page.locator(".veil").all():  # They lie over the errors' frame and the criterion's.
        expect(curves).to_be_visible()
        box = curves.bounding_box()
        assert box["y"] + box["height"] <= 800
    each_step_adds_a_subnetwork_and_a_click_gives_its_reason(page, glass)
    the_keyboard_steps_jumps_by_group_and_plays(page, glass)
    saved_figures_are_what_is_shown(page, glass)
    the_final_pass_goes_by_groups_and_ends_with_ilia2(page, glass)


def each_step_adds_a_subnetwork_and_a_click_gives_its_reason(page, glass):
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


def saved_figures_are_what_is_shown(page, glass):
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    at_step(page, 2)
    names = [glass.feature_names[f] for f in glass.ordering.order]
    on_screen = set(written(page, "The network", names[1]))
    file, texts = saved_image(page, "network")
    assert file == "glass-network-step-2.svg" and on_screen | {"Glass: network, step 2"} <= texts
    assert texts & set(names) == set(names[:2])
    assert saved_image(page, "classes", "PNG")[0] == "glass-classes-step-2.png"
    chart_data(page, "Squared error in step 2", "marks")
    assert {"Glass: tracks, first pass", "Squared error in step 2", *names} <= saved_image(page, "charts")[1]


def the_final_pass_goes_by_groups_and_ends_with_ilia2(page, glass):
    page.keyboard.press("End")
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


def the_keyboard_steps_jumps_by_group_and_plays(page, glass):
    page.keyboard.press("End")
    at_step(page, 9)
    page.keyboard.press("Shift+ArrowLeft")
    assert cursor(page) == max(p.imports.start + 1 for p in glass.network.subnetworks if p.imports.start < 8)
    page.keyboard.press("Home")
    at_step(page, 1)
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_a_phone_shows_every_legend_and_error_and_a_finger_reorders(visit):
    page = ready(
        visit("attributes?step=1&approach=original", width=390, height=844, has_touch=True, is_mobile=True)
    )
    expect(page.locator(".tracks .legend").last).to_contain_text("pruned")
    for tab in ("Steps", "Order and groups"):
        open_tab(page, tab)
        box = page.get_by_role("columnheader", name="test error").bounding_box()
        assert box["x"] + box["width"] <= 390
    chips, text = page.locator(".chip"), page.locator("textarea")
    chips.nth(3).tap()
    chips.nth(0).tap()
    expect(text).to_have_value("4-1-2-3-5-6-7-8-9")
    finger = page.context.new_cdp_session(page)
    start, end = (
        {"x": box["x"] + 9, "y": box["y"] + 9} for box in (chips.nth(i).bounding_box() for i in (8, 0))
    )
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(text).to_have_value("9-4-1-2-3-5-6-7-8")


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
    press(page, "File order")
    (note,) = mv.ial.train(mv.datasets.load("glass"), seed=2, split="file").notes
    expect(page.locator(".notes")).to_have_text(note)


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
    assert 12 <= len(saved_image(page, "charts")[1] & {result.feature_names[f] for f in order[188:212]}) <= 16
    open_tab(page, "Order and groups")
    cells = chart_data(page, "Order by pixel", "bands")
    assert [
        int(16 * (16 - top) + left) for top, left in zip(cells["top"], cells["left"], strict=True)
    ] == list(order)
