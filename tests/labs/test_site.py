"""A teacher's course as static pages, from a plain file server and under a sub-path."""

import functools
import http.server
import re
import threading

import pytest
from playwright.sync_api import expect

import museviz as mv
from museviz.cli import main
from museviz.labs.site import building
from tests.labs.attribute_page import at_step, noisy_table, press
from tests.labs.stream_page import at_row, chart_data, cursor, link, shows_run

DATA, MARKUP = "line20-1000_line140-1000", "<img src=x onerror=alert(1)>"
COURSE = f"""
title = "{MARKUP}"
data.plant = {{ file = "plant.csv" }}

[[lessons]]
name = "grow"
title = "Growth"
link = {{ data = "{DATA}" }}
controls = {{ eta = [0.5, 2.0] }}
steps = [{{ text = "{MARKUP}", link = {{ row = 500 }} }}, {{ text = "A birth.", link = {{ row = BIRTH }} }}]

[[lessons]]
name = "rule"
title = "My rule"
model = "tests.learners.examples:Impatient"
steps = [{{ text = "Mine.", link = {{ data = "plant" }} }}]

[[lessons]]
name = "table"
title = "Columns"
lab = "attributes"
steps = [{{ text = "Look.", link = {{ data = "plant", step = 2 }} }}]
"""


@pytest.fixture(scope="module")
def run():
    return mv.prequential(mv.MuseRNN(), mv.datasets.compose(DATA))


@pytest.fixture
def course(tmp_path, run):
    noisy_table(200, "abc").to_csv(tmp_path / "plant.csv", index=False)
    (path := tmp_path / "course.toml").write_text(COURSE.replace("BIRTH", str(run.events["row"][0])))
    return path


def build(course, folder):
    return main(["site", str(course), "--output", str(folder), "--jobs", "1"])


@pytest.fixture
def host(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_course_plays_with_no_server_of_ours(visit, host, course, run, capsys):
    assert build(course, course.parent / "under" / "here") == 0
    said = capsys.readouterr()
    assert re.search(r"makes \d+ runs, and about \d+ MB", said.out) and "rows of 'plant'" in said.err

    page = visit("under/here/", host)
    at_row(page, 500)
    shows_run(page, run)
    for place in ("h1", ".lesson"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert chart_data(page, "Accuracy", "rules")["x"] == [999.5]
    page.get_by_label("Activation strength").press("ArrowRight")
    shows_run(page, faster := mv.prequential(mv.MuseRNN(eta=2.0), run.data))
    assert (cursor(page), link(page)["eta"]) == (500, "2.0")
    page.reload()
    shows_run(page, faster)
    page.go_back()
    shows_run(page, run)

    press(page, "Next")
    page.get_by_text("What if not?").click()
    shows_run(page, run.fork(run.events["row"][0], forbid="grow"))
    page.goto(page.url + "&epsilon=0.77")
    expect(page.locator(".notice.note")).to_contain_text("museviz serve --course course.toml")

    page.get_by_label("Lesson", exact=True).select_option(label="2. My rule")
    chart_data(page, "Your check", "lines")
    page.get_by_role("link", name="Next: Columns").click()
    at_step(page, 2)
    result = mv.ial.train(mv.read_table(course.parent / "plant.csv"))
    expect(page.locator(".overall b").first).to_have_text(f"{result.test_error:.1f}%")
    chart_data(page, "Rows misclassified", "marks")


def test_a_failed_build_leaves_the_good_site_and_a_strangers_folder_is_refused(course, monkeypatch, capsys):
    course.write_text(COURSE[: COURSE.index("[[")] + COURSE[COURSE.rindex("[[") :])
    assert build(course, course.parent) == 2 and "something other" in capsys.readouterr().err
    assert build(course, site := course.parent / "site") == 0
    before = {path: path.read_bytes() for path in course.parent.rglob("*") if path.is_file()}

    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(building, "packed", fill_the_disk)
    assert build(course, site) != 0
    assert {path: path.read_bytes() for path in course.parent.rglob("*") if path.is_file()} == before
