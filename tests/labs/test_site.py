"""A teacher's course as static pages, from a plain file server and under a sub-path."""

import contextlib
import functools
import gzip
import hashlib
import http.server
import json
import re
import threading
import urllib.request

import numpy as np
import pytest
from playwright.sync_api import expect

import museviz as mv
from museviz.cli import main
from museviz.labs.site import building
from museviz.labs.site.preview import preview_server
from tests.labs.attribute_page import at_step, noisy_table, press
from tests.labs.stream_page import at_row, chart_data, cursor, link, open_tab, shows_run
from tests.learners.examples import Impatient

DATA, MARKUP = "line20-1000_line140-1000", "<img src=x onerror=alert(1)>"
COURSE = rf"""
title = "{MARKUP}"
data.plant = {{ file = "plant.csv", publish_rows = true }}

[[lessons]]
name = "grow"
title = "Growth"
link = {{ data = "{DATA}" }}
controls = {{ eta = [0.5, 2.0] }}

[[lessons.steps]]
text = '{MARKUP} $\text{{{MARKUP}}}$ $$\frac{{a}}{{b}}$$'
link = {{ row = 500 }}

[[lessons.steps]]
text = "The last birth is at row {{{{ last.grow.row }}}}."
link = {{ row = "last.grow.row" }}
follows = ["eta"]
question = "Was it?"
choices = ["Yes", "No"]
answer = "Yes"

[[lessons]]
name = "rule"
title = "My rule"
model = "tests.learners.examples:Impatient"
link = {{ data = "plant", halt = "prune" }}
controls = {{ data = ["plant", "xor-300"] }}

[[lessons.steps]]
text = "Mine."
link = "row=150&start=100&stop=180&x=2&y=1&measure=kappa&pin_data=plant&pin_preset=tuned"

[[lessons]]
name = "table"
title = "Columns"
lab = "attributes"
steps = [{{ text = "Look.", link = {{ data = "plant", step = 2 }} }}]
"""
SMALL = '[[lessons]]\nname = "a"\ntitle = "A"\nsteps = [{ text = "Look.", link = { data = "xor-40" } }]\n'


@pytest.fixture
def course(tmp_path):
    noisy_table(200, "abc").to_csv(tmp_path / "plant.csv", index=False)
    (path := tmp_path / "course.toml").write_text(COURSE)
    return path


def build(course, folder):
    return main(["site", str(course), "--output", str(folder), "--jobs", "1"])


@contextlib.contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Misconfigured(http.server.SimpleHTTPRequestHandler):
    """As Python's server can be on Windows."""

    extensions_map = {".js": "text/plain"}  # noqa: RUF012


@pytest.fixture
def host(tmp_path):
    handler = functools.partial(Misconfigured, directory=tmp_path)
    with running(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)) as address:
        yield address


def last_birth(run):
    return run.events.query("kind == 'grow'")["row"].iloc[-1]


def test_a_course_plays_with_no_server_of_ours(visit, host, course, capsys):
    assert build(course, course.parent / "under" / "here") == 0
    said = capsys.readouterr()
    assert re.search(r"makes \d+ runs, and about \d+ MB", said.out) and "rows of 'plant'" in said.err
    run, faster = (mv.prequential(mv.MuseRNN(eta=eta), mv.datasets.compose(DATA)) for eta in (0.5, 2.0))

    page = visit("under/here/?theme=dark", host, height=600)
    lesson, eta = page.locator(".lesson"), page.get_by_label("Activation strength")
    at_row(page, 500)
    shows_run(page, run)
    for place in ("h1", ".lesson"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    above, below = (page.locator("mfrac mi").nth(at).bounding_box() for at in (0, 1))
    assert above["y"] + above["height"] < below["y"]
    assert chart_data(page, "Accuracy", "rules")["x"] == [999.5]

    # The first step does not follow η, so it says which run it is about.
    eta.press("ArrowRight")
    shows_run(page, faster)
    expect(lesson).to_contain_text("“Activation strength η” is 0.5")
    assert (cursor(page), link(page)["eta"]) == (500, "2.0")
    page.reload()
    shows_run(page, faster)
    page.go_back()
    shows_run(page, run)
    eta.press("ArrowRight")
    press(page, "Show that run")
    shows_run(page, run)
    expect(page.locator(".left-run")).to_have_count(0)

    # The second follows it, and is the last, so it marks its own question.
    press(page, "Next")
    at_row(page, last_birth(run))
    press(page, "No")
    expect(lesson).to_contain_text("You said “No”, and it is “Yes”")
    eta.press("ArrowRight")
    assert last_birth(faster) != last_birth(run)
    at_row(page, last_birth(faster))
    expect(lesson).to_contain_text(f"at row {last_birth(faster):,}.")
    expect(page.locator(".left-run")).to_have_count(0)
    page.go_back()
    at_row(page, last_birth(run))
    page.get_by_text("What if not?").click()
    shows_run(page, run.fork(last_birth(run), forbid="grow"))
    expect(lesson).to_contain_text("before your what-if")
    page.goto(page.url + "&epsilon=0.77")
    expect(page.locator(".notice.note")).to_contain_text("museviz serve --course course.toml")
    page.locator(".full-lab").scroll_into_view_if_needed()
    expect(page.locator(".notice.note")).to_be_in_viewport(ratio=1)

    # A copied link's pin, plane, measure and stretch all hold.
    page.get_by_label("Lesson", exact=True).select_option(label="2. My rule")
    chart_data(page, "Your check", "lines")
    table = mv.read_table(course.parent / "plant.csv")

    mine, pinned = (mv.prequential(model, table) for model in (Impatient(), mv.MuseRNN.tuned()))
    in_view = f"{mine.measure('kappa', 100, 180):.3f}"
    expect(page.locator(".overall b")).to_contain_text([f"{mine.kappa:.3f}", f"{pinned.kappa:.3f}", in_view])
    expect(page.get_by_label("Feature across")).to_have_value("2")
    open_tab(page, "Mistakes")
    expect(page.locator(".mistake-cards tr", has_text=re.compile("^Kappa"))).to_contain_text(in_view)
    page.get_by_label("Data", exact=True).select_option("xor-300")
    page.wait_for_url(re.compile("data=xor"))
    assert link(page)["halt"] == "prune" and "x" not in link(page)

    page.get_by_role("link", name="Next: Columns").click()
    at_step(page, 2)
    assert link(page)["theme"] == "dark"
    expect(page.locator(".overall b").first).to_have_text(f"{mv.ial.train(table).test_error:.1f}%")
    chart_data(page, "Rows misclassified", "marks")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and not path.is_symlink()}


def test_a_failed_build_leaves_the_good_site_and_a_strangers_folder_is_refused(course, monkeypatch, capsys):
    course.write_text(SMALL)
    assert build(course, course.parent) == 2 and "something other" in capsys.readouterr().err
    site = course.parent / "site"
    assert build(course, site) == 0
    before = contents(course.parent)

    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(building.Site, "_write_pages", fill_the_disk)
    assert build(course, site) != 0 and build(course, course.parent / "new") != 0
    assert contents(course.parent) == before and not (course.parent / "new").exists()


def test_a_rebuild_removes_only_what_the_last_one_wrote_and_follows_no_link(course, capsys):
    course.write_text(SMALL)
    site = course.parent / "site"
    assert build(course, site) == 0
    first = contents(site / "runs")
    assert all(path.stem == hashlib.sha256(content).hexdigest()[:20] for path, content in first.items())
    (private := course.parent / "private").mkdir()
    for path in (
        private / "marks.csv",
        site / "runs" / "notes.bin",
        site / "CNAME",
        site / "attributes.html",
    ):
        path.write_text("the teacher's")
    for path in (site / "linked", site / "runs" / "linked"):
        path.symlink_to(private)
    drafts = [folder / ".museviz-0123456789abcdef" for folder in (site, course.parent)]
    for draft in drafts:
        (draft / "runs").mkdir(parents=True)
        (draft / "runs" / "0.bin").write_text("half a run")

    course.write_text(SMALL.replace("xor", "disc"))
    assert build(course, site) == 0
    assert (site / "linked").is_symlink() and (site / "runs" / "linked").is_symlink()
    kept = {path.name for path, content in contents(course.parent).items() if content == b"the teacher's"}
    assert kept == {"marks.csv", "notes.bin", "CNAME", "attributes.html"}
    assert not any(draft.exists() for draft in drafts)
    left = b"".join(gzip.decompress(first[path]) for path in first if path.exists())
    assert b"xor-40" not in left

    # Where the build needs the name of something that it did not write, it stops.
    (site / "index.html").unlink()
    (site / "index.html").symlink_to(private / "marks.csv")
    assert build(course, site) == 2 and "index.html is not from the last build" in capsys.readouterr().err
    assert (private / "marks.csv").read_text() == "the teacher's"


def test_a_site_of_the_first_release_loses_only_its_own_files(course, monkeypatch, capsys):
    course.write_text(SMALL)
    ((site := course.parent / "site") / "runs").mkdir(parents=True)
    (site / "museviz-site.txt").write_text("museviz site made this folder.\n")
    lessons = {"lessons": [["a", {"runs": [{"file": "0"}]}]]}
    (site / "course.bin").write_bytes(gzip.compress(json.dumps(lessons).encode()))
    names = ["stream.js", "index.html", "runs/0.bin", "runs/0-5-9.bin", "runs/2024.bin"]
    for name in names:
        (site / name).write_text("old")
    monkeypatch.setattr(building, "PAGES_MEGABYTES", 0.5)
    assert build(course, site) == 0
    assert [path.name for path, content in contents(site).items() if content == b"old"] == ["2024.bin"]
    assert "GitHub Pages allows" in capsys.readouterr().err

    with running(preview_server(site, 0)) as address, urllib.request.urlopen(address) as reply:
        assert reply.headers.get_content_type() == "text/html"
        assert reply.read() == (site / "index.html").read_bytes()


PRIVATE = """
data.plant = { file = "plant.csv", publish_rows = PUBLISH }

[[lessons]]
name = "stream"
title = "Stream"
link = "data=plant&row=77&start=60&stop=100&x=0&y=1&preset=tuned&pin_data=plant"
steps = [{ text = "Look." }]

[[lessons]]
name = "table"
title = "Table"
lab = "attributes"
steps = [{ text = "Look.", link = { data = "plant", scaling = "none" } }]
"""


def everything_in(value):
    """Every list, table and value in some JSON, including JSON that is held as text."""
    if isinstance(value, str) and value.startswith("{"):
        value = json.loads(value)
    yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from everything_in(part)


@pytest.mark.parametrize("publish", [False, True])
def test_a_teachers_rows_are_in_the_site_only_if_asked(course, publish):
    table = noisy_table(200, "abc", labels=("low", "high"))
    # One row is at the cursor, and two are all that there is of their class.
    table.loc[77, ["a", "b", "c"]] = in_stream = [0.731942, -0.418273, 0.297461]
    table.loc[[120, 130]] = [*(in_table := [1.372915, 0.846217, -0.653829]), "rare"]
    table.to_csv(course.parent / "plant.csv", index=False)
    course.write_text(PRIVATE.replace("PUBLISH", str(publish).lower()))
    site = course.parent / "site"
    assert build(course, site) == 0

    texts = [gzip.decompress(one) if one[:2] == b"\x1f\x8b" else one for one in contents(site).values()]
    found = [part for text in texts if text.startswith(b"{") for part in everything_in(json.loads(text))]
    numbers = np.array([part for part in found if isinstance(part, float)])
    for planted in (in_stream, in_table):
        assert [np.abs(numbers - value).min() < 1e-5 for value in planted] == [publish] * 3
        assert publish or not any(str(value)[:7].encode() in text for value in planted for text in texts)
    dots = [part["points"][0] for part in found if isinstance(part, dict) and "ranges" in part]
    assert dots and any(dots) == publish
    moments = [part["moments"]["77"] for part in found if isinstance(part, dict) and part.get("moments")]
    assert moments and all(bool(one[name]) == publish for one in moments for name in ("answer", "label"))
