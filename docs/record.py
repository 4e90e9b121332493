"""Takes the manual's pictures from the real lab. Run from the checkout: python -m docs.record

Needs Chromium on the PATH, Electricity and PyTorch.
"""

import io
import shutil
import tempfile
from pathlib import Path

import nbformat
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from museviz.cli import main
from tests.labs.browsing import PATIENCE, serving
from tests.labs.stream_page import at_row, ready

IMAGES = Path(__file__).parent / "images"
# Slower around the first units and the two drifts, where most happens.
GROWING = [0, 8, 20, 60, 600, 3500]
DRIFTING = [3999, 4100, 4500, *[4999] * 4, 5400, 7000]
RECALLING = [7999, 8003, *[8008] * 3, 8100, 9800, 11_999, 12_020, 13_500]


def animation(page, url):
    page.goto(f"{url}/stream?row=0")
    page.get_by_role("button", name="Got it").click()
    frames = []
    for row in GROWING + DRIFTING + RECALLING:
        ready(page).get_by_label("Current row").fill(str(row))
        at_row(page, row)
        page.evaluate("document.activeElement.blur()")
        page.wait_for_timeout(600)
        frames.append(Image.open(io.BytesIO(page.screenshot())).resize((1152, 720), Image.Resampling.LANCZOS))
    frames[0].save(
        IMAGES / "stream-lab.webp", save_all=True, append_images=frames[1:], duration=480, quality=70
    )


def screenshot(page, url):
    page.goto(f"{url}/stream?data=electricity&chunk_size=1000&row=22999")
    ready(page)
    at_row(page, 22_999)
    page.get_by_role("button", name="Apply").first.wait_for()
    page.screenshot(path=IMAGES / "stream-lab.png")


def watched_net(page, folder):
    """The net that notebook 11 mends, in its replay."""
    notebook, names = nbformat.read(IMAGES.parents[1] / "notebooks/11-watch-pytorch.ipynb", 4), {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and "mended" not in names:
            exec(cell.source, names)
    names["mended"].save(saved := folder / "Sequential.museviz")
    main(["report", str(saved), "--output", str(replay := folder / "replay.html")])
    page.set_viewport_size({"width": 1280, "height": 860})
    page.goto(replay.as_uri())
    ready(page).get_by_role("button", name="Pause", exact=True).click()
    page.get_by_label("Current row").fill("11985")
    page.evaluate("document.activeElement.blur()")
    page.wait_for_timeout(1000)
    page.screenshot(path=IMAGES / "watch.png")


if __name__ == "__main__":
    expect.set_options(timeout=PATIENCE)
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder)) as server,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell")
        )
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        animation(tab, server.url)
        screenshot(tab, server.url)
        watched_net(tab, Path(folder))
