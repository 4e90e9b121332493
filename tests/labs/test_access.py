"""Everyone can use the labs: on a phone, by keyboard, with a screen reader, and in Firefox."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import museviz as mv
from tests.labs.firefox import firefox
from tests.labs.stream_page import at_row, open_tab, shows_run

PAGES = {
    "stream?row=4999": (".reason", ["This row", "Mistakes", "Lives and events", "What if?", "Export"]),
    "attributes?step=3": (".reason", ["Which columns?", "Order and groups", "Steps"]),
    "compare?size=3": ('.answer[aria-busy="false"]', []),
}
FILLED_BY_PYTHON = {"What if?": ["Let it be", "Pin this run"], "Export": ["Python script"]}


@pytest.mark.parametrize(("path", "theme"), [*zip(PAGES, ("light", "dark", "light"), strict=True)])
def test_axe_finds_nothing(visit, path, theme):
    page, (sign, tabs) = visit(f"{path}&theme={theme}"), PAGES[path]
    found = set()
    for tab in [None, *tabs]:
        if tab:
            open_tab(page, tab)
        for text in FILLED_BY_PYTHON.get(tab, ()):
            expect(page.get_by_text(text)).to_be_visible()
        expect(page.locator(sign).first).to_be_visible()
        expect(page.locator(".outdated:visible, .stale:visible, .unranked:visible")).to_have_count(0)
        expect(page.locator("span[aria-label][sx]:not([role])")).to_have_count(0)
        page.wait_for_timeout(500)  # Colours fade in.
        for fault in Axe().run(page).response["violations"]:
            found |= {(fault["id"], node["html"][:150]) for node in fault["nodes"]}
    assert sorted(found) == []


def test_a_phone_opens_on_the_stage_and_reaches_every_part(visit):
    page = visit("stream?row=4999&tab=row", width=390, height=844)
    at_row(page, 4999)
    expect(page.locator(".headline")).to_be_in_viewport(ratio=1)
    expect(page.locator(".sidebar")).not_to_be_in_viewport()
    page.get_by_text("More", exact=True).click()
    for part in (
        page.get_by_role("button", name="Share"),
        page.get_by_role("link", name="A drift", exact=True),
    ):
        expect(part).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    page.locator(".row-view button").first.click()
    expect(page.locator(".unit-card")).to_be_visible()
    card = page.locator(".unit-card").bounding_box()
    assert card["x"] >= 0 and card["x"] + card["width"] <= 390
    page.get_by_label("Open drawer").click()
    page.get_by_text("Compose", exact=True).click()
    expect(page.get_by_role("dialog").last).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("dialog").last.get_by_role("combobox").first).to_be_in_viewport(ratio=1)


def test_lists_open_and_close_by_keyboard_and_why_is_whole_at_1024(visit):
    page = visit("stream?row=4999", width=1024, height=768)
    at_row(page, 4999)
    expect(page.locator(".why .reason").first).to_be_in_viewport(ratio=0.95)
    page.get_by_text("Stop at").press("Enter")
    expect(page.locator(".halts .options")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".halts .options")).to_be_hidden()
    page.get_by_role("combobox").first.press("Enter")
    expect(page.locator("li").get_by_text("Shapes")).to_be_visible()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    shows_run(page, mv.prequential(mv.MuseRNN(), mv.datasets.load("shapes")))


def test_each_lab_works_in_firefox(server, tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on the PATH")
    tuned = mv.prequential(mv.MuseRNN.tuned(), mv.datasets.load("lines"))
    with firefox(program, tmp_path) as page:
        page.goto(f"{server.url}/stream?row=4999")
        page.wait_for(".why", "Hoeffding")
        page.wait_for(".holder:not(.blank) canvas")
        page.wait_for("button", "Tuned", click=True)
        page.wait_for(".overall b", f"{tuned.accuracy:.1%}")
        page.goto(f"{server.url}/attributes?step=2")
        page.wait_for(".why h2", "step 2")
        page.wait_for("button.on", click=True)
        page.wait_for(".why h2", "step 3")
        page.goto(f"{server.url}/compare?size=3")
        page.wait_for(".cell.usual", ".")
        # Leaving a page cuts off any font that was still coming.
        assert [error for error in page.errors if "downloadable font" not in error] == []
