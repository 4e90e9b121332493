"""A user's own model, and the search for a run's mistakes, in a browser."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect
from river import forest

import museviz as mv
from tests.labs.browsing import serving
from tests.labs.stream_page import at_row, chart_data, choose, cursor, drag, link, open_tab, ready, shows_run
from tests.learners.examples import Impatient

DATA = "line20-1500_line140-1500"


def serving_model(folder, name):
    return serving(folder, "--model", name, env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])})


def test_a_rule_gets_its_widget_track_sentence_and_forks(visit, tmp_path):
    data = mv.datasets.compose(DATA)
    run = mv.prequential(Impatient(surprise=0.8), data)
    row = int(run.events.query("kind == 'grow'")["row"].iloc[-1])
    with serving_model(tmp_path, "tests.learners.examples:Impatient") as server:
        page = visit(f"stream?data={DATA}&row={row}&surprise=0.8", server.url)
        shows_run(page, run)
        expect(page.locator(".why")).to_contain_text(run.explain(row).events[0].sentence)
        chart_data(page, "Your check", "lines")
        page.locator(".reason[data-kind=grow]").get_by_text("What if not?").click()
        shows_run(page, run.fork(row, forbid="grow"))
        value = drag(page.locator(".sidebar"), "Surprise", 0.2)
        page.wait_for_url(re.compile(f"surprise={value}"))
        shows_run(page, mv.prequential(Impatient(surprise=value), data))
        assert "examples" not in page.url and "Traceback" not in server.log()


def test_a_river_model_plays_beside_ours_and_enters_the_race(visit, tmp_path):
    (tmp_path / "mine.py").write_text("from river import forest\nmodel = forest.ARFClassifier(2, seed=1)\n")
    run = mv.prequential(forest.ARFClassifier(2, seed=1), mv.datasets.compose(DATA))
    with serving(tmp_path, "--model", "mine:model", cwd=tmp_path) as server:
        page = visit(f"stream?data={DATA}&row=2000&pin_data={DATA}&pin_preset=tuned", server.url)
        shows_run(page, run)
        at_row(page, 2000)
        expect(page.locator(".rivals")).to_contain_text("tuned")
        page.goto(f"{server.url}/compare?view=race&rows=1000")
        expect(page.locator("tbody")).to_contain_text("ARFClassifier")


def test_a_detector_from_the_list_is_named_and_kept_in_the_link(visit):
    page = ready(visit("stream?row=0"))
    page.get_by_text("Mechanisms").click()
    choose(page, "Drift detector", "adwin")
    run = mv.prequential(mv.MuseRNN(detector="adwin"), mv.datasets.load("lines"))
    shows_run(page, run)
    assert link(page)["detector"] == "adwin"
    page.get_by_label("Current row").fill(str(run.events.query("kind == 'drift'")["row"].iloc[0]))
    expect(page.locator(".why")).to_contain_text("ADWIN")


def test_the_mistakes_tab_filters_steps_and_measures(visit):
    page, run = (
        visit("stream?data=markov&row=0&tab=mistakes"),
        mv.prequential(mv.MuseRNN(), mv.datasets.load("markov")),
    )
    changed = run.by_change()["accuracy"]["changed"]
    expect(page.locator(".by-change tr").first).to_contain_text(f"{1 - changed:.1%}")
    page.get_by_role("button", name="label changed").click()
    first, second = run.mistakes(start=1, changed=True)["row"][:2]
    at_row(page, first)
    page.keyboard.press("m")
    at_row(page, second)
    page.get_by_label("Measure", exact=True).select_option("auc")
    expect(page.locator(".overall b").first).to_have_text(f"{run.metrics()['auc']:.3f}")
    open_tab(page, "This row")
    expect(page.locator(".pushes.part")).to_contain_text(f"{abs(run.attribution(second).iloc[-1]):.2f}")
    assert cursor(page) == second


def test_a_unit_can_be_switched_off_and_a_track_enlarged(visit):
    page = visit("stream?row=9000&tab=row")
    page.locator(".row-view button").first.click()
    page.locator(".unit-card input").check()
    expect(page.locator(".unit-card")).to_contain_text(
        re.compile(r"right [\d.]+% of the time, and [\d.]+% without")
    )
    open_tab(page, "Tracks")
    first, second = (page.locator(".enlargers button").nth(n) for n in range(2))
    first.click()
    assert second.bounding_box()["y"] - first.bounding_box()["y"] >= 220
