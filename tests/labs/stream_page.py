"""Using the stream lab as a visitor does."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

# The stream lab paints its own charts. The attribute lab's and the library's are Bokeh's.
_CHART_DATA = """([track, part]) => {
  const under = (node) =>
    [...node.querySelectorAll("*")].flatMap((one) => (one.shadowRoot ? under(one.shadowRoot) : one));
  const painted = under(document).flatMap((node) => node.painted?.plots ?? []).map(({ drawing }) => drawing);
  const models = (window.Bokeh?.documents ?? []).flatMap((d) => [...d.all_models]);
  const plots = models.filter((m) => m.type === "Plot");
  const plot = plots.find((p) => p.center.some((m) => m.type === "Label" && m.text.startsWith(track)));
  const source = plot?.renderers[["bands", "rules", "lines", "marks", "notes"].indexOf(part)].data_source;
  const data = painted.find(({ title }) => title.startsWith(track))?.[part] ?? source?.data;
  const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value);
  return data ? JSON.parse(JSON.stringify(data, plain)) : null;
}"""


def ready(page):
    expect(page.locator(".stage:not(.waiting)")).to_be_visible()
    return page


def at_row(page, row):
    """Wait until the page is paused at `row`, with the server's explanation of it."""
    expect(page.locator(".why h2 span")).to_have_text(f"row {row:,}")


def shows_run(page, run):
    expect(page.locator(".overall b").first).to_have_text(f"{run.accuracy:.1%}")


def cursor(page):
    return int(re.sub(r"\D", "", page.locator(".readout").inner_text()))


def link(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def choose(page, label, option):
    expect(page.locator(".stage:not(.waiting), .answer")).to_be_visible()
    named = page.locator("label", has_text=re.compile(f"^{re.escape(label)}", re.IGNORECASE))
    page.locator(".MuiFormControl-root", has=named).get_by_role("combobox").click()
    page.locator("li").get_by_text(option, exact=True).click()


def chart_data(page, track, part, until="data => Object.values(data)[0].length"):
    """One part of a track, as the browser has it, once `until` holds of it."""
    script = f"(which) => {{ const data = ({_CHART_DATA})(which); return data && ({until})(data) && data; }}"
    return page.wait_for_function(script, arg=[track, part], polling=100).json_value()


def painted(page, until="() => true"):
    """Where the stream lab has painted each track, in the window's pixels, once `until` holds of them."""
    script = f"""(holder) => {{
      const {{ left, top }} = holder.getBoundingClientRect();
      const tracks = holder.painted?.plots.map(({{ drawing, legend, scales: {{ box }} }}) => ({{
        title: drawing.title,
        height: box.height,
        bottom: top + box.y + box.height,
        right: left + box.x + box.width,
        legend_right: left + legend.left + Math.max(...legend.entries.map(({{ x, length }}) => x + length)),
      }}));
      return tracks && ({until})(tracks) && tracks;
    }}"""
    holder = page.locator(".panel.tracks .holder").element_handle()
    return page.wait_for_function(script, arg=holder, polling=100).json_value()


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path()


def upload(page, path):
    page.get_by_text("Upload", exact=True).click()
    page.get_by_label("Choose a file", exact=True).set_input_files(path)


def slider(scope, label):
    return scope.locator(".MuiFormControl-root:visible", has_text=label).last.get_by_role("slider")


def drag(scope, label, share):
    """Press a slider at that share of its length, and let go. Returns the value that it then shows."""
    track = scope.locator(".MuiFormControl-root:visible", has_text=label).last.locator(".MuiSlider-root")
    box = track.bounding_box()
    track.click(position={"x": max(share * box["width"], 0.1), "y": box["height"] / 2})
    return float(slider(scope, label).get_attribute("aria-valuenow"))


def result_of(script, name="run"):
    """What an exported script leaves in a variable. Its figures are left out."""
    lines = [line for line in script.splitlines() if not line.startswith(("mv.plots", "plots.", "print"))]
    exec("\n".join(lines), found := {})
    return found[name]
