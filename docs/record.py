"""Takes the manual's pictures from the real lab. Run from the checkout: python -m docs.record

Needs Chromium on the PATH, and Electricity.
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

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
    page.goto(f"{url}/stream?data=electricity&row=45311")
    ready(page)
    at_row(page, 45_311)
    page.wait_for_timeout(1000)
    page.screenshot(path=IMAGES / "stream-lab.png")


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
