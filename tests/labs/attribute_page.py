"""Using the attribute lab as a visitor does."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
from playwright.sync_api import expect

HOSTILE = ("<img src=x onerror=alert(1)>", "$$x$$", "=cmd()")

# Keeps what was last written on each canvas, Bokeh's included.
_RECORD_TEXT = """() => {
  const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
  window.written = new Map();
  const key = (context) => context.canvas.ariaLabel ?? "charts";
  CanvasRenderingContext2D.prototype.clearRect = function (...box) {
    if (this.canvas.ariaLabel) written.delete(key(this));
    clearRect.apply(this, box);
  };
  CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
    written.set(key(this), (written.get(key(this)) ?? new Set()).add(text));
    fillText.call(this, text, ...place);
  };
}"""


def record_text(page):
    page.evaluate(_RECORD_TEXT)


def written(page, canvas, text):
    """All that is written on the canvas whose label starts with `canvas`, once `text` is among it."""
    script = """([canvas, text]) => {
      const [, texts] = [...written].find(([label]) => label.startsWith(canvas)) ?? [];
      return texts?.has(text) && [...texts];
    }"""
    return page.wait_for_function(script, arg=[canvas, text], polling=100).json_value()


def at_step(page, step):
    expect(page.locator(".why h2 span")).to_contain_text(f"step {step}:")


def shows(page, result):
    expect(page.locator(".overall b").first).to_have_text(f"{result.test_error:.1f}%")
    expect(page.get_by_label("Order and groups").and_(page.locator("textarea"))).to_have_value(
        result.notation
    )


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def save_button(page, name):
    return page.get_by_role("button", name=f"Save the {name} as an image")


def saved_image(page, name, kind="SVG"):
    """The name of the saved file, and the texts in it if it is an SVG."""
    save_button(page, name).click()
    with page.expect_download() as started:
        press(page, kind)
    texts = set(ElementTree.parse(started.value.path()).getroot().itertext()) if kind == "SVG" else set()
    return started.value.suggested_filename, texts


def point_at(page, x, last, click=False):
    """Move the pointer to place `x` of the error track, whose axis runs from 1 to `last`."""
    veil = page.locator(".veil").first
    expect(veil).to_be_visible()
    box = veil.bounding_box()
    spot = (box["x"] + box["width"] * (x - 0.5) / last, box["y"] + box["height"] / 2)
    page.mouse.move(*spot, steps=3)
    if click:
        page.mouse.click(*spot)


def noisy_table(rows, names, labels=(0, 1)):
    """Each feature tells the two labels apart a little less than the one before."""
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=rows)
    X = rng.normal(size=(rows, len(names))) + np.outer(codes, np.linspace(2, 0, len(names)))
    return pd.DataFrame(X.round(4), columns=list(names)).assign(label=np.array(labels)[codes])
