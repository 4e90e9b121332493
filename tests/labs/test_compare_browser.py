"""The Compare lab, as a visitor meets it."""

import re

import pandas as pd
from playwright.sync_api import expect

from tests.labs.stream_page import choose

DONE = '.answer[aria-busy="false"]'
# How many marks of one kind the page's charts hold.
MARKS = """(glyph) => Bokeh.documents.flatMap((page) => page.roots()).flatMap((plot) => plot.renderers ?? [])
    .filter((mark) => mark.visible && mark.glyph.type === glyph)
    .reduce((sum, mark) => sum + (glyph === "Scatter" ? mark.data_source.get_length() : 1), 0)"""


def wait_for_marks(page, glyph, count):
    page.wait_for_function(f"({MARKS})({glyph!r}) === {count}")


def test_the_grid_fills_in_and_the_keyboard_opens_a_run(visit):
    page = visit("compare?size=3&seed=4&eta=wrong")
    expect(page.locator(".cell").filter(has_text=re.compile(r"\d"))).to_have_count(9)
    expect(page.get_by_text("Ignored in the link: eta")).to_be_visible()
    page.locator(".cell").first.focus()
    for key in ("ArrowRight", "ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url(re.compile(r"/stream\?data=lines.*epsilon=0\.5.*seed=4"))


def test_every_view_draws_within_a_narrow_dark_page_and_keeps_its_address(visit):
    page = visit("compare?size=3&seeds=2&rows=1000&theme=dark", width=1024, height=768)
    page.get_by_role("tab", name="η × ε").focus()
    marks = {"seeds": ("VArea", 4), "ablations": ("Scatter", 18), "race": ("Scatter", None)}
    for view in ("seeds", "ablations", "detectors", "race"):
        page.keyboard.press("ArrowRight")
        page.wait_for_selector(f'{DONE} [data-view="{view}"]')
        if view in marks:
            wait_for_marks(page, marks[view][0], marks[view][1] or page.locator("tbody tr").count())
        else:
            expect(page.locator("tbody")).to_contain_text("ADWIN")
        # Two seeds, or the race's one, are too few for any winner.
        expect(page.locator(".verdict")).to_contain_text("We cannot tell")
        if view == "ablations":
            expect(page.locator(".matrix-card .cell").filter(has_text=re.compile(r"\d"))).to_have_count(72)
        assert f"view={view}" in page.url and "theme=dark" in page.url
        assert all(
            box["x"] + box["width"] <= 1024 for box in (c.bounding_box() for c in page.locator(".card").all())
        )
    rivals = page.locator("tbody tr").count()
    expect(page.locator(".dot-names span")).to_have_count(rivals)
    page.locator(".bands-card .fill").hover()
    expect(page.locator(".legend b").first).to_have_text(re.compile(r"\d"))
    page.locator(".legend button").first.click()
    wait_for_marks(page, "Line", rivals - 1)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert {"paper", "tuned", "rnn"} <= set(pd.read_csv(download.value.path())["model"])


def test_a_control_reruns_and_long_work_can_be_cancelled_and_resumed(visit):
    page = visit("compare?data=hyperplane&size=11")
    choose(page, "Colour by", "Units")
    expect(page.locator(".card h2 b")).to_have_text("Units")
    page.get_by_role("button", name="Cancel").click()
    page.wait_for_selector(DONE)
    assert "metric=units" in page.url and page.locator(".cell:empty").count() > 0
    expect(page.locator(".verdict")).to_contain_text("No verdict yet")
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
