"""How quickly the stream lab answers, in headless Chromium. Run from the checkout: python -m benchmarks.lab

Needs Chromium on the PATH, and Electricity. With --first-start it also times the very first, compiling start.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.labs.browsing import serving

STAGE = ".stage:not(.waiting)"
LONG_STREAM = "xor-2500000-n0.05_disc-2500000-n0.05"

FRAME_RATE = """() => new Promise((done) => {
  const start = performance.now();
  let frames = 0;
  const count = (now) => (now - start < 4000 ? (frames++, requestAnimationFrame(count)) : done(frames / 4));
  requestAnimationFrame(count);
})"""
TRACK_VERSION = """() => {
  const models = Bokeh.documents.flatMap((d) => [...d.all_models]);
  const lines = models.filter((m) => m.glyph?.type === "MultiLine").map((m) => m.data_source.data);
  return lines.map((data) => data.ys.map((ys) => ys.reduce((a, b) => a + (b || 0), 0))).join();
}"""


def spread(waits):
    return f"median {statistics.median(waits):.2f} s, worst {max(waits):.2f} s"


def until_redrawn(page, action):
    """Seconds from `action` until the tracks, which come last, have changed and been painted."""
    before = page.evaluate(TRACK_VERSION)
    started = time.perf_counter()
    action()
    page.wait_for_function(f"(before) => ({TRACK_VERSION})() !== before", arg=before, polling=25)
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return time.perf_counter() - started


def open_lab(page, url):
    page.goto(url)
    page.locator(STAGE).wait_for()
    page.locator(".overall", has_text="whole run").wait_for()
    page.wait_for_timeout(1500)


def drag_eta(page, share):
    track = page.locator(".sidebar .MuiSlider-root:visible").first.bounding_box()
    page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2)
    page.mouse.down()
    page.wait_for_timeout(300)
    return until_redrawn(page, page.mouse.up)


def first_picture(page, folder, **options):
    started = time.perf_counter()
    with serving(folder, **options) as server:
        page.goto(f"{server.url}/stream")
        notice = page.get_by_text("Compiling the model")
        page.locator(STAGE).or_(notice).first.wait_for()
        said_so = notice.is_visible()
        page.locator(STAGE).wait_for()
        return time.perf_counter() - started, said_so


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # A user's Python keeps its bytecode.
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell")
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(300_000)
        if "--first-start" in sys.argv:
            seconds, said_so = first_picture(page, folder, env=os.environ | {"NUMBA_CACHE_DIR": scratch})
            print(f"first ever start: {seconds:.1f} s; the page said it was compiling: {said_so}")
        starts = [first_picture(page, folder)[0] for _ in range(3)]
        print(f"command to first picture: {statistics.median(starts):.1f} s (median of 3)")

        with serving(folder) as server:
            page.goto("about:blank")
            blank = page.evaluate(FRAME_RATE)
            open_lab(page, f"{server.url}/stream")
            page.get_by_role("button", name="Got it").click()
            for data in ("electricity", "electricity&chunk_size=1000", LONG_STREAM):
                open_lab(page, f"{server.url}/stream?data={data}")
                page.get_by_label("Current row").fill("30000")
                page.get_by_role("button", name="Play").click()
                rate = page.evaluate(FRAME_RATE)
                print(f"{data}\n  playback: {rate:.0f} frames/s, {rate / blank:.2f} of a blank page's")
                if data != LONG_STREAM:
                    waits = [drag_eta(page, share) for share in (0.3, 0.4, 0.5, 0.6, 0.7)]
                    print(f"  η released to new picture: {spread(waits)}")
                page.get_by_label("Current row").fill("30000")
                waits = [until_redrawn(page, page.get_by_label("Zoom in").click) for _ in range(5)]
                print(f"  zoom to new tracks: {spread(waits)}")


if __name__ == "__main__":
    main()
