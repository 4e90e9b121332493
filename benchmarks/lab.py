"""How quickly the stream lab answers, in headless Chromium. Run from the checkout: python -m benchmarks.lab

It needs Chromium on the PATH, and Electricity. Each wait starts when the mouse goes down and ends when the
tracks have been painted. To compare with a release, unpack that with `git archive` and name it in --against.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.labs.browsing import serving

STAGE = ".stage:not(.waiting)"
LONG_STREAM = "xor-2500000-n0.05_disc-2500000-n0.05"
STREAMS = {
    "prompt": "electricity",
    "chunks": "electricity&chunk_size=1000",
    # With these two off the net reaches 16 layers, as it does in a release that has no such settings.
    # The seed keeps that release from finding the runs of "chunks" in its cache.
    "deep": "electricity&chunk_size=1000&seed=1&steady_growth=false&cautious_alarms=false",
    "long": LONG_STREAM,
}
PARTS = ("start", *STREAMS)

FRAME_RATE = """() => new Promise((done) => {
  const start = performance.now();
  let frames = 0;
  const count = (now) => (now - start < 2000 ? (frames++, requestAnimationFrame(count)) : done(frames / 2));
  requestAnimationFrame(count);
})"""
# Gives the page `trackState()`. The first release used Bokeh, which paints a frame after its data change.
WATCH_TRACKS = """(holder) => {
  const models = Bokeh.documents.flatMap((d) => [...d.all_models]);
  const sources = models.filter((m) => m.glyph?.type === "MultiLine").map((m) => m.data_source);
  window.framesToPaint = holder.painted ? 1 : 2;
  window.trackState = () => {
    if (!holder.painted) return { drawn: sources.at(-1).data, sharp: sources.at(-1).data };
    const { message, plots, sharp } = holder.painted;
    if (sharp) holder.sharpest = message;
    return { drawn: `${plots[0].scales.first} ${plots[0].scales.last}`, sharp: holder.sharpest };
  };
}"""
# For each name, the seconds from the next press until that part of the state has changed and been painted.
TIME_NEXT_PRESS = """(names) => {
  const frame = () => new Promise(requestAnimationFrame);
  window.waits = new Promise((done) => addEventListener("pointerdown", ({ timeStamp }) => {
    const before = trackState();
    done(Promise.all(names.map(async (name) => {
      while (trackState()[name] === before[name]) await frame();
      for (let n = 0; n < framesToPaint; n++) await frame();
      return (performance.now() - timeStamp) / 1000;
    })));
  }, { once: true, capture: true }));
}"""
COUNT_PICTURES = """() => {
  let latest = trackState().sharp;
  window.pictures = 0;
  const look = () => {
    pictures += latest !== (latest = trackState().sharp);
    requestAnimationFrame(look);
  };
  look();
}"""


def serve(checkout, folder, **environment):
    folder = Path(tempfile.mkdtemp(dir=folder))
    paths = os.pathsep.join(filter(None, [str(checkout), os.environ.get("PYTHONPATH")]))
    return serving(folder, cwd=checkout, env=os.environ | {"PYTHONPATH": paths} | environment)


def wait_for(locator):
    """Playwright's own wait looks only twice a second, once a second has passed."""
    deadline = time.monotonic() + 300
    while not locator.first.is_visible():
        if time.monotonic() > deadline:
            raise TimeoutError(locator)
        time.sleep(0.08)


def wait_for_tracks(page):
    wait_for(page.locator(STAGE))
    wait_for(page.locator(".panel.tracks :is(.holder:not(.blank) > canvas, .holder > div[class*=bk-])"))


def first_picture(page, checkout, folder, **environment):
    """The seconds from the command to the picture, and whether the page said that it was compiling."""
    page.goto("about:blank")
    started = time.perf_counter()
    with serve(checkout, folder, **environment) as server:
        page.goto(f"{server.url}/stream", wait_until="commit")
        notice = page.get_by_text("Compiling the model")
        wait_for(page.locator(STAGE).or_(notice))
        said_so = notice.is_visible()
        wait_for_tracks(page)
        return time.perf_counter() - started, said_so


def timed_click(page, x, y, *names):
    page.mouse.move(x, y)
    page.wait_for_timeout(700)
    page.evaluate(TIME_NEXT_PRESS, list(names))
    # The mouse goes up at once, so that a lab which follows a drag gets no head start.
    page.mouse.click(x, y)
    return page.evaluate("waits")


def on_eta(page, share):
    track = page.locator(".sidebar .MuiSlider-root:visible").first.bounding_box()
    return track["x"] + share * track["width"], track["y"] + track["height"] / 2


def pictures_in_a_drag(page, seconds=2):
    """How many new pictures a second are painted while η is dragged."""
    (left, y), (right, _) = on_eta(page, 0.1), on_eta(page, 0.9)
    page.mouse.move(left, y)
    page.evaluate(COUNT_PICTURES)
    page.mouse.down()
    started = time.perf_counter()
    while (share := (time.perf_counter() - started) / seconds) < 1:
        page.mouse.move(left + share * (right - left), y)
        page.wait_for_timeout(30)
    pictures = page.evaluate("pictures")
    page.mouse.up()
    return pictures / seconds


def measure(page, url, data):
    """The frames a second, the waits under each name, and the pictures a second in a drag."""
    page.goto(f"{url}/stream?data={data}&row=3000")
    page.locator(".overall", has_text="whole run").wait_for()
    wait_for_tracks(page)
    page.wait_for_timeout(1000)
    page.locator(".panel.tracks .holder").evaluate(WATCH_TRACKS)
    page.get_by_role("button", name="Play", exact=True).click()
    rate, waits, dragged = page.evaluate(FRAME_RATE), {}, None
    if data != LONG_STREAM:
        shares = (0.3, 0.4, 0.5, 0.6, 0.7)
        waits["η released to new picture"] = [timed_click(page, *on_eta(page, s), "sharp")[0] for s in shares]
    page.get_by_label("Current row").fill("30000")
    box = page.get_by_label("Zoom in").bounding_box()
    zooms = [timed_click(page, box["x"] + 9, box["y"] + 9, "drawn", "sharp") for _ in range(5)]
    waits["zoom to new tracks"], waits["zoom to sharpened tracks"] = zip(*zooms, strict=True)
    if data != LONG_STREAM:
        page.get_by_label("Show all rows").click()
        page.wait_for_timeout(700)
        dragged = pictures_in_a_drag(page)
    page.goto("about:blank")
    return rate, waits, dragged


def beside(ours, theirs):
    """What to add to a line, given the median wait of each checkout."""
    return "".join(f"; against {other:.2f} s, so {other / ours:.1f} times as quick" for other in theirs)


def report_start(page, checkouts, folder):
    rounds = [[first_picture(page, checkout, folder)[0] for checkout in checkouts] for _ in range(5)]
    ours, *theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"command to first picture: {ours:.1f} s (median of 5){beside(ours, theirs)}")


def report_stream(page, urls, data):
    blank = page.evaluate(FRAME_RATE)
    (rate, waits, dragged), *others = (measure(page, url, data) for url in urls)
    against = "".join(f"; against {other[0]:.0f}" for other in others)
    print(f"{data}\n  playback: {rate:.0f} frames/s, {rate / blank:.2f} of a blank page's{against}")
    for name, seconds in waits.items():
        median, theirs = statistics.median(seconds), [statistics.median(other[1][name]) for other in others]
        print(f"  {name}: median {median:.2f} s, worst {max(seconds):.2f} s{beside(median, theirs)}")
    if dragged is not None:
        print(f"  η dragged: {dragged:.1f} pictures/s" + "".join(f"; against {o[2]:.1f}" for o in others))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout to measure too")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to measure")
    parser.add_argument("--first-start", action="store_true", help="also time the start that compiles")
    options = parser.parse_args()
    checkouts = [Path(__file__).parents[1], *([options.against.resolve()] if options.against else [])]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # A user's Python keeps its bytecode.
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        program = shutil.which("chromium") or shutil.which("chromium-headless-shell")
        page = playwright.chromium.launch(executable_path=program).new_page(
            viewport={"width": 1440, "height": 900}
        )
        page.set_default_timeout(300_000)
        page.add_init_script("if (location.host) localStorage.setItem('museviz-intro-stream', 'seen')")
        if options.first_start:
            seconds, said_so = first_picture(page, checkouts[0], folder, NUMBA_CACHE_DIR=folder)
            print(f"first ever start: {seconds:.1f} s; the page said it was compiling: {said_so}")
        with contextlib.ExitStack() as servers:
            urls = [servers.enter_context(serve(checkout, folder)).url for checkout in checkouts]
            for data in (data for part, data in STREAMS.items() if part in options.only):
                report_stream(page, urls, data)
        if "start" in options.only:
            report_start(page, checkouts, folder)


if __name__ == "__main__":
    main()
