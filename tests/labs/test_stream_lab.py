"""The stream lab in a browser: playing, controls, links and layout."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import museviz as mv
from tests.labs.browsing import serving
from tests.labs.stream_page import at_row, chart_data, choose, cursor, link, ready, shows_run

ROOT = Path(__file__).parents[2]


def lines_run(**settings):
    return mv.prequential(mv.MuseRNN(**settings), mv.datasets.load("lines"))


def test_it_opens_playing_with_all_five_tracks_in_sight(visit):
    page = ready(visit(""))
    assert page.url.split("?")[0].endswith("/stream")
    shows_run(page, lines_run())
    expect(page.locator(".readout")).to_have_text(re.compile(r"row \d+,\d{3}"))
    for track in ("Accuracy", "Units", "Layer scores", "Drift gap", "Bias and variance"):
        assert chart_data(page, track, "rules")["x"] == [row - 0.5 for row in range(4000, 24000, 4000)]
    page.get_by_role("button", name="Got it").click()
    expect(page.locator(".panel.tracks .charts").first).to_be_in_viewport(ratio=0.98)
    page.reload()
    expect(ready(page).locator(".intro")).to_be_hidden()


def test_electricity_plays_to_its_end(visit, data_folder):
    page = ready(visit("stream"))
    choose(page, "Data", "Electricity")
    run = mv.prequential(mv.MuseRNN(), mv.datasets.load("electricity"))
    shows_run(page, run)
    page.get_by_label("Speed").select_option("10")
    at_row(page, 45_311)
    figures = page.locator(".figure b")
    expect(figures.nth(0)).to_have_text(f"{run.accuracy:.1%}")
    expect(figures.nth(4)).to_have_text(str(run.units))
    page.get_by_label("Feature across").select_option(label="period")
    expect(page).to_have_url(re.compile(r"x=2"))


def test_the_transport_by_keyboard_and_mouse(visit):
    page, events = visit("stream?row=4500"), lines_run().events["row"]
    at_row(page, 4500)
    for keys, row in [
        ("ArrowRight", 4501),
        ("Shift+ArrowRight", events[events > 4501].min()),
        ("Shift+ArrowLeft", events[events < 4501].max()),
        ("End", 23_999),
    ]:
        page.keyboard.press(keys)
        at_row(page, row)
    page.get_by_label("Current row").fill("12345")
    at_row(page, 12_345)
    expect(page).to_have_url(re.compile("row=12345"))
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()

    page.keyboard.press("Space")
    line, charts = page.locator(".panel.tracks .cursor"), page.locator(".panel.tracks").bounding_box()
    page.mouse.click(charts["x"] + 300, charts["y"] + 50)
    expect(page).to_have_url(re.compile(r"row=5\d{3}"))
    assert line.bounding_box()["x"] == pytest.approx(charts["x"] + 300, abs=3)


def test_a_control_reruns_keeps_the_cursor_and_goes_in_the_link(visit):
    page = visit("stream?row=9000&seed=2")
    at_row(page, 9000)
    page.locator(".sidebar").get_by_role("slider").first.press("PageDown")
    expect(page).to_have_url(re.compile("eta="))
    eta = float(link(page)["eta"])
    page.get_by_text("Mechanisms").click()
    page.get_by_text("Add layers").click()
    expect(page).to_have_url(re.compile("grow_layers=false"))
    expected = lines_run(eta=eta, seed=2, grow_layers=False)
    shows_run(page, expected)
    assert cursor(page) == 9000

    again = visit("stream?" + page.url.split("?")[1])
    at_row(again, 9000)
    shows_run(again, expected)


def test_the_tuned_model_is_one_click_away(visit):
    page = ready(visit("stream?data=shapes&row=0"))
    page.get_by_text("Tuned", exact=True).click()
    expect(page).to_have_url(re.compile("preset=tuned"))
    shows_run(page, mv.prequential(mv.MuseRNN.tuned(), mv.datasets.load("shapes")))


def test_a_bad_value_in_a_link_is_named_and_spoils_no_other(visit):
    bad = "eta=nan&chunk_size=999999999999&data=/etc/hostname&row=-1&forks=1~x:y&tab=<b>&start=9&stop=3&x=99"
    page = ready(visit(f"stream?{bad}&epsilon=0.3&max_units=512"))
    for name in ("eta must", "chunk_size must", "/etc/hostname", "row must", "A fork cannot", "'<b>'"):
        expect(page.locator(".notice.note")).to_contain_text(name)
    shows_run(page, lines_run(epsilon=0.3))


def test_a_failure_is_a_sentence_and_the_last_picture_stays(visit):
    page = visit("stream?row=0")
    at_row(page, 0)
    page.get_by_role("tab", name="What if?").click()
    choose(page, "At the cursor", "Force a pruning")
    page.get_by_text("Fork at row 0").click()
    expect(page.get_by_role("alert")).to_contain_text("only one unit")
    shows_run(page, lines_run())


def test_a_long_run_shows_progress_and_partial_results_and_can_be_cancelled(visit):
    page = ready(visit("stream?data=xor-2500000-n0.2_disc-2500000-n0.2&chunk_size=50"))
    expect(page.locator(".activity")).to_contain_text("Learning 5,000,000 rows")
    expect(page.locator(".overall")).to_have_text(re.compile(r"[\d,]+ rows"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".notice.note")).to_contain_text("Cancelled")
    expect(page.locator(".activity")).to_be_hidden()


@pytest.mark.parametrize("theme", ["default", "dark"])
def test_nothing_overlaps_at_1024(visit, theme):
    page = ready(visit(f"stream?theme={theme}", width=1024, height=768))
    parts = page.locator(".headline, .cards > *, .transport, .tabs").all()
    boxes = np.array(
        [
            [b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]]
            for b in (p.bounding_box() for p in parts)
        ]
    )
    overlap = (boxes[:, None, :2] < boxes[None, :, 2:] - 1).all(axis=2)
    assert np.array_equal(overlap & overlap.T, np.eye(len(boxes), dtype=bool))
    assert boxes[:, 2].max() <= 1024
    red = int(re.search(r"\d+", page.locator(".stage").evaluate("e => getComputedStyle(e).color")).group())
    assert (red > 200) == (theme == "dark")


def test_panel_serves_the_apps_too(visit, tmp_path):
    apps = ("--glob", str(ROOT / "apps" / "*.py"))
    command = (sys.executable, "-m", "panel", "serve", *apps, "--index", "stream", "--address", "127.0.0.1")
    with serving(tmp_path, "--allow-websocket-origin", "*", command=command) as server:
        shows_run(ready(visit("", server.url)), lines_run())
        assert "Traceback" not in server.log()


def test_several_processes_serve_whole_pages_under_a_prefix(visit, tmp_path):
    command = (sys.executable, "-m", "panel", "serve", ROOT / "apps" / "stream.py", "--address", "127.0.0.1")
    flags = ("--prefix", "/class", "--num-procs", "2", "--allow-websocket-origin", "*")
    with serving(tmp_path, *flags, command=command) as server:
        for _ in range(2):
            shows_run(ready(visit("class/stream?row=0", server.url)), lines_run())
        assert " 404 " not in server.log() and "Traceback" not in server.log()
