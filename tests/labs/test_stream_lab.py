"""The stream lab in a browser: playing, controls, links and layout."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import museviz as mv
from tests.labs.browsing import serving
from tests.labs.stream_page import at_row, chart_data, choose, cursor, link, painted, ready, shows_run

ROOT = Path(__file__).parents[2]


def lines_run(**settings):
    return mv.prequential(mv.MuseRNN(**settings), mv.datasets.load("lines"))


def test_it_opens_playing_with_the_net_and_its_tracks_on_a_laptops_first_screen(visit):
    page = ready(visit("", width=1366, height=768))
    assert page.url.split("?")[0].endswith("/stream")
    shows_run(page, lines_run())
    expect(page.locator(".readout")).to_have_text(re.compile(r"row \d+,\d{3}"))
    page.keyboard.press("Space")
    for track in ("Accuracy", "Units", "Layer scores", "Drift gap", "Bias and variance"):
        assert chart_data(page, track, "rules")["x"] == [row - 0.5 for row in range(4000, 24000, 4000)]
    expect(page.get_by_label("The network's layers")).to_be_in_viewport(ratio=1)
    for track in painted(page)[:4]:
        assert track["height"] >= 50 and track["bottom"] <= 768, track

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("tab", name="Tracks")).to_be_focused()
    page.get_by_role("combobox").first.press("Space", delay=400)
    expect(page.locator("li").get_by_text("Shapes")).to_be_visible()
    expect(page.get_by_role("button", name="Play", exact=True, include_hidden=True)).to_be_attached()
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Got it").click()
    page.set_viewport_size({"width": 1440, "height": 900})
    assert painted(page, "tracks => tracks[4].bottom <= 900 && tracks[0].right > 1366")[4]["height"] >= 50
    page.reload()
    expect(ready(page).locator(".intro")).to_be_hidden()


def test_a_zoom_is_painted_from_what_the_page_has_and_sharpened_later(visit):
    page, run = visit("stream?row=8005"), lines_run()
    at_row(page, 8005)
    # No answer can arrive before the first frame, which is asked for in the same task as the click.
    first = page.locator(".panel.tracks .holder").evaluate(
        """async (holder) => {
          holder.getRootNode().querySelector("[aria-label^='Zoom in']").click();
          await new Promise(requestAnimationFrame);
          const { plots: [{ scales }], message } = holder.painted;
          return [scales.last - scales.first, message.stop - message.start];
        }"""
    )
    assert first == [6000, 24_000]
    expect(page).to_have_url(re.compile("start=5006&stop=11006"))
    lines = chart_data(page, "Accuracy", "lines", "data => data.xs.at(-1)[0] > 5000")
    right = run.record.rows["predicted"] == run.record.rows["label"]
    expected = [right[row - 199 : row + 1].mean() for row in lines["xs"][-1]]
    assert lines["ys"][-1] == pytest.approx(expected)

    box = page.locator(".panel.tracks .holder").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, painted(page)[1]["bottom"] - 20)
    expect(page.locator(".panel.tracks .tooltip")).to_contain_text(re.compile(r"layer 2: \d+ units"))


def test_on_a_phone_the_legends_and_stop_at_stay_on_the_screen(visit):
    page = visit("stream?row=4999", width=390, height=844)
    at_row(page, 4999)
    for part in (page.get_by_role("button", name="Play", exact=True), page.get_by_label("The network's")):
        expect(part).to_be_in_viewport(ratio=1)
    page.get_by_text("Stop at").click()
    expect(page.locator(".halts .options")).to_be_in_viewport(ratio=1)
    assert max(track["legend_right"] for track in painted(page)) <= 390


def test_permuted_mnist_opens_with_the_pixels_of_the_cursors_task_put_back(visit, data_folder):
    def roughness():
        """How much neighbouring pixels of the row on show differ. A digit is smooth, and noise is not."""
        pixels = page.locator(".row-view canvas").first.evaluate(
            "(canvas) => [...canvas.getContext('2d').getImageData(0, 0, 28, 28).data]"
        )
        ink = np.reshape(pixels, (28, 28, 4))[:, :, 3] / 255
        return np.abs(np.diff(ink)).sum() / ink.sum()

    page = visit("stream?data=permuted-mnist&rows=20000&row=3000&tab=row")
    for row in (3000, 19_000):
        page.get_by_label("Current row").fill(str(row))
        at_row(page, row)
        assert roughness() < 1
    page.get_by_label("Order of the pixels").select_option(label="shuffled")
    expect(page).to_have_url(re.compile("unshuffle=0"))
    page.keyboard.press("Tab")
    page.get_by_label("Current row").fill("19001")
    at_row(page, 19_001)
    assert roughness() > 1.3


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

    before, slider = page.url, page.locator(".sidebar .MuiSlider-root:visible").first
    slider.hover(position={"x": 100, "y": 10})
    page.mouse.down()
    for x in (120, 160):
        slider.hover(position={"x": x, "y": 10})
        held = float(slider.get_by_role("slider").get_attribute("aria-valuenow"))
        shows_run(page, lines_run(eta=held, seed=2, grow_layers=False))
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"eta={held}"))
    page.go_back()
    expect(page).to_have_url(before)
    shows_run(page, expected)

    again = visit("stream?" + page.url.split("?")[1])
    at_row(again, 9000)
    shows_run(again, expected)

    again.get_by_text("Tuned", exact=True).click()
    expect(again).to_have_url(re.compile("preset=tuned"))
    tuned = mv.MuseRNN.tuned(eta=eta, seed=2, grow_layers=False)
    shows_run(again, mv.prequential(tuned, expected.data))
    expect(again.locator(".notice.note")).to_contain_text(f"eta {eta}")
    seed = again.locator(".sidebar .MuiFormControl-root", has_text="Seed").first.locator("input")
    seed.fill("-5")
    seed.press("Enter")
    expect(again.get_by_role("alert")).to_contain_text("seed must be")
    expect(seed).to_have_value("2")


def test_compose_runs_only_what_it_shows_and_a_painting_can_come_back(visit):
    page = ready(visit("stream?data=xor-1000_disc-1000_xor-1000&row=0"))
    page.get_by_text("Compose", exact=True).click()
    for segment, concept in ((0, "Paint your own"), (2, "Your painting 1")):
        page.get_by_role("dialog").get_by_role("combobox").nth(segment).click()
        page.locator("li").get_by_text(concept).click()
        expect(page.locator("li").get_by_text(concept)).to_have_count(0)
    painting = page.locator(".painting:visible")
    painting.hover(position={"x": 5, "y": 5})
    page.mouse.down()
    box = painting.bounding_box()
    page.mouse.move(box["x"] + box["width"] - 5, box["y"] + 5)  # The whole stroke is one report.
    page.mouse.up()
    noise = page.locator(".MuiFormControl-root", has_text="Noise").last.locator("input")
    noise.click()
    noise.fill("10")
    for _ in range(2):
        page.get_by_text("Run this stream").click()
        expect(page.get_by_role("alert")).to_contain_text("Segment 3: noise must be a number from 0 to 0.5")
    assert link(page)["data"] == "xor-1000_disc-1000_xor-1000"
    noise.click()
    noise.fill("0.1")
    page.get_by_text("Run this stream").click()
    page.wait_for_url(re.compile(r"data=(paintffff\w{60})-1000_disc-1000_\1-1000-n0.1"))


def test_a_bad_value_in_a_link_is_named_and_spoils_no_other(visit):
    bad = "eta=nan&chunk_size=999999999999&data=/etc/hostname&row=-1&forks=1~x:y&tab=<b>&start=9&stop=3&x=99"
    page = ready(visit(f"stream?{bad}&epsilon=0.3&max_units=512"))
    for name in ("eta must", "chunk_size must", "/etc/hostname", "row must", "A fork cannot", "'<b>'"):
        expect(page.locator(".notice.note")).to_contain_text(name)
    for name in ("'max_units'", "x must be from 0 to 1", "stop must come after start"):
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
    # Panel's panes stay visible inside a hidden tab, so the tab must leave them no room.
    page.get_by_role("tab", name="Tracks").click()
    expect(page.locator(".panel.whatif")).to_have_css("height", "0px")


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
    expect(page.locator(".headline .figure").first).to_contain_text("%")
    # All are measured in one call, so that the page cannot move between two of them.
    found = page.locator(".headline, .cards > *, .transport, .tabs").evaluate_all(
        "parts => parts.map((part) => part.getBoundingClientRect().toJSON())"
    )
    boxes = np.array([[box[side] for side in ("left", "top", "right", "bottom")] for box in found])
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
