"""The growth debugger in a browser."""

import csv
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import museviz as mv
from museviz.cli import main
from museviz.labs.stream.report import report_html
from tests.labs.browsing import Visitor, serving
from tests.labs.stream_page import (
    at_row,
    chart_data,
    choose,
    download,
    link,
    open_tab,
    ready,
    shows_run,
    upload,
)

presets = pytest.mark.parametrize("preset", ["paper", "tuned"])


def run_of(preset="paper", data="lines"):
    make = mv.MuseRNN.tuned if preset == "tuned" else mv.MuseRNN
    return mv.prequential(make(), mv.datasets.load(data))


def row_of(run, kind):
    return int(run.events.query("kind == @kind")["row"].iloc[-1])


@presets
def test_why_at_events_and_at_a_mistake_then_one_row_end_to_end_and_one_unit(visit, preset):
    run = run_of(preset)
    page, why = ready(visit(f"stream?preset={preset}&row=0")), ".why-body"
    mistake = int(run.mistakes(start=9000)["row"].iloc[0])
    winner = int(run.signals(8000, 8200).winners.index[1]) - 1
    for row in (row_of(run, "grow"), row_of(run, "drift"), winner, mistake):
        page.get_by_label("Current row").fill(str(row))
        at_row(page, row)
        explanation = run.explain(row)
        expect(page.locator(f"{why} > *").first).to_have_text(explanation.answer.verdict)
        expect(page.locator(".cause")).to_have_text(explanation.answer.causes)
        for reason in explanation.events + explanation.tests:
            expect(page.locator(why)).to_contain_text(reason.sentence)
            expect(page.locator(why)).to_contain_text(reason.inequality)
        drifted = any(reason.kind == "drift" for reason in explanation.events)
        expect(page.locator(".reason .sketch")).to_have_count(int(drifted))
        expect(page.locator(".data-note")).to_have_text([explanation.shifts] * drifted)
    expect(page.locator(".near-misses .test").first).to_be_hidden()
    page.locator(".near-misses > summary").click()
    page.get_by_label("Current row").fill(str(mistake + 1))
    at_row(page, mistake + 1)
    expect(page.locator(".near-misses .test").first).to_be_visible()

    page.get_by_label("Current row").fill(str(mistake))
    at_row(page, mistake)
    open_tab(page, "This row")
    seen = run.inspect(mistake)
    expect(page.locator(".verdict").first).to_contain_text(
        f"Row {mistake:,}: predicted {seen.prediction}, label {seen.label}"
    )
    expect(page.locator(".pushes.part .usual")).to_be_attached()
    bold = page.locator(".pushes.part .deciding td:first-child").all_text_contents()
    assert set(bold) == set(explanation.answer.parts)
    unit = seen.units[seen.units["layer"] == seen.layers["winner"].idxmax()].iloc[0]
    for value in (unit["distance"], unit["activation"]):
        expect(page.locator(".row-view")).to_contain_text(f"{abs(value):.4f}"[:4])

    page.locator(".row-view button").first.click()
    layer = run.model_at(mistake + 1).layers[int(unit["layer"]) - 1]
    card = page.locator(".unit-card")
    expect(card).to_contain_text(f"Layer {layer.number}, unit {layer.units[0]}")
    expect(card).to_contain_text(f"{layer.ages[0] - 1:,} rows old")
    expect(card).to_contain_text(f"{abs(layer.weights.U[0, 1]):.2f}")
    page.keyboard.press("Escape")
    expect(card).to_be_hidden()


def test_a_remedy_is_offered_by_the_headline_applied_with_a_pin_and_taken_back(visit):
    data = mv.datasets.compose("xor-3000")
    run, tuned = (mv.prequential(make(), data) for make in (mv.MuseRNN, mv.MuseRNN.tuned))
    page = visit("stream?data=xor-3000&row=100", width=1280, height=800)
    at_row(page, 100)
    cards = page.locator(".cards").bounding_box()
    line = page.locator(".remedy-line")
    expect(line).to_contain_text(
        f"The tuned model would gain {100 * (tuned.accuracy - run.accuracy):.0f} points"
    )
    assert page.locator(".cards").bounding_box() == cards
    line.get_by_text("would gain").click()
    expect(page.locator(".offer")).to_have_count(int(run.remedies()["offered"].sum()))
    expect(page.locator(".offer").first).to_contain_text(f"from {run.accuracy:.1%} to {tuned.accuracy:.1%}")
    line.get_by_text("Apply").click()
    shows_run(page, tuned)
    expect(page.locator("b.pinned")).to_have_text(f"{run.accuracy:.1%}")
    expect(line).to_be_hidden()
    page.go_back()
    shows_run(page, run)
    expect(line).to_contain_text("The tuned model")


def test_the_replay_tells_a_drifts_shifts_with_its_own_time(browser, tmp_path):
    X = np.random.default_rng(0).normal(size=(3000, 2))
    time = pd.date_range("2024-03-01", periods=3000, freq="h")
    run = mv.prequential(
        mv.MuseRNN.tuned(), mv.Dataset(X, (X[:, 0] > 0) ^ (np.arange(3000) > 1800), time=time)
    )
    row, path = row_of(run, "drift"), tmp_path / "replay.html"
    path.write_text(report_html(run), encoding="utf-8")
    visitor = Visitor(browser, "file:")
    visitor.page.goto(path.as_uri())
    page = ready(visitor.page)
    page.get_by_role("button", name="Pause").click()
    page.get_by_label("Current row").fill(str(row))
    assert "'x1'" in run.explain(row).shifts
    expect(page.locator(".data-note")).to_have_text(run.explain(row).shifts)
    expect(page.locator(".when")).to_have_text(run.time_at(row))
    assert run.shifts()["row"][0] in chart_data(page, "Accuracy", "marks")["x"]
    visitor.context.close()
    assert visitor.faults == []


def test_pointing_at_a_unit_of_an_image_stream_shows_its_weights_as_a_picture(visit, data_folder):
    page = visit("stream?data=permuted-mnist&row=3000")
    at_row(page, 3000)
    box = page.get_by_label("The network's layers").bounding_box()
    for step in range(20):
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - 30 + 4 * step)
        page.wait_for_timeout(50)
        if page.locator(".unit-card").is_visible():
            break
    expect(page.get_by_label("The unit's input weights")).to_have_attribute("width", "28")


def test_zooming_to_single_rows_then_lives_the_event_table_and_stopping_at_events(visit):
    page, run = visit("stream?row=8005"), run_of()
    at_row(page, 8005)
    marks = chart_data(page, "Accuracy", "marks")["x"]
    assert all(np.abs(np.array(marks) - drift).min() < 100 for drift in run.drifts)
    charts = page.locator(".panel.tracks").bounding_box()
    page.mouse.move(charts["x"] + 350, charts["y"] + 50)
    page.mouse.down()
    page.mouse.move(charts["x"] + 480, charts["y"] + 50, steps=5)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"start=6\d{3}&stop=9\d{3}"))
    for _ in range(3):
        page.get_by_label("Zoom in").click()
    notes = chart_data(page, "Layer scores", "notes", "data => data.text.length < 60")["text"]
    first, second = (layer.score for layer in run.model_at(8006).layers)
    assert any(re.match(rf"row 8,005\nlayer 1: {first:.3f}.*\nlayer 2: {second:.3f}", note) for note in notes)
    page.get_by_label("Show all rows").click()
    expect(page).not_to_have_url(re.compile("start="))

    open_tab(page, "Lives and events")
    assert sorted(chart_data(page, "Lives", "bands")["left"]) == sorted(run.lives["born"])
    page.locator(".chips").get_by_label("grow").uncheck()
    page.locator(".chips").get_by_label("recall").uncheck()
    pruned = run.events.query("kind not in ('grow', 'recall')")["row"].tolist()
    expect(page.locator(".events tbody tr")).to_have_count(len(pruned))
    page.locator(".events tbody tr").nth(2).click()
    at_row(page, pruned[2])

    page.get_by_text("Stop at").click()
    page.locator(".halts").get_by_label("drift").check()
    page.get_by_label("Speed").select_option("4")
    page.get_by_role("button", name="Play").click()
    at_row(page, row_of(run, "drift"))
    assert link(page)["halt"] == "drift"


def test_forbidding_the_event_at_hand_forks_the_run_and_the_link_repeats_it(visit):
    run = run_of()
    row = row_of(run, "layer")
    page, fork = visit(f"stream?row={row}"), run.fork(row, forbid="layer")
    page.locator(".reason[data-kind=layer]").get_by_text("What if not?").click()
    expect(page.locator(".why")).to_contain_text("You forbade the layer event")
    for shown in (page, visit("stream?" + page.url.split("?")[1])):
        shows_run(shown, fork)
        expect(shown.locator(".pinned")).to_have_text(f"{run.accuracy:.1%}")
        chart_data(shown, "Accuracy", "lines", "data => data.colour.length === 4")
    open_tab(page, "What if?")
    page.get_by_text("Undo the last fork").click()
    shows_run(page, run)
    expect(page.locator(".pinned")).to_have_count(0)


def test_forking_with_a_switch_and_the_python_for_it(visit, tmp_path):
    page, run = visit("stream?row=3000&tab=whatif"), run_of()
    for label in ("Mechanisms", "Add layers"):
        page.locator(".panel.whatif").get_by_text(label).click()
    page.get_by_text("Fork at row 3,000").click()
    fork = run.fork(3000, grow_layers=False)
    shows_run(page, fork)
    open_tab(page, "Export")
    script = download(page, page.get_by_text("Python script")).read_text() + "print(run.accuracy)"
    # A script opens its figure in the browser, for which a program that copies the page stands in.
    (tmp_path / "browse.py").write_text(
        "import shutil, sys\nshutil.copy(sys.argv[1].removeprefix('file://'), '.')"
    )
    browser = {**os.environ, "BROWSER": f"{sys.executable} browse.py %s"}
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, env=browser, cwd=tmp_path
    )
    assert done.stdout == f"{fork.explain(3000)}\n{fork.accuracy}\n"
    figure = Visitor(page.context.browser, "file:")
    figure.page.goto((tmp_path / "figures.html").as_uri())
    assert 2999.5 in chart_data(figure.page, "Accuracy", "rules")["x"]
    figure.context.close()
    assert figure.faults == []


def test_making_your_own_drift_and_comparing_it_with_the_next_stream(visit):
    page = ready(visit("stream?data=xor-2000_disc-1000&row=0"))
    page.get_by_text("Compose", exact=True).click()
    page.get_by_text("Add a segment").click()
    expect(page.get_by_text("Remove", exact=True)).to_have_count(3)
    page.get_by_text("Remove", exact=True).first.click()
    expect(page.get_by_text("Remove", exact=True)).to_have_count(2)
    transition = page.locator(".MuiFormControl-root", has_text="Transition").last.locator("input")
    transition.fill("500")
    transition.press("Enter")
    page.get_by_text("Run this stream").click()
    expect(page).to_have_url(re.compile("data=disc-1000_disc-4000-t500"))
    composed = mv.prequential(mv.MuseRNN(), mv.datasets.compose("disc-1000_disc-4000-t500"))
    shows_run(page, composed)

    open_tab(page, "What if?")
    page.get_by_text("Pin this run").click()
    choose(page, "Data", "Lines")
    shows_run(page, run_of())
    expect(page.locator(".pinned")).to_have_text(f"{composed.accuracy:.1%}")


def test_on_sea_the_third_feature_stays_dark(visit):
    bands = pd.DataFrame(chart_data(visit("stream?data=sea&tab=features"), "Discriminability", "bands"))
    brightness = bands["colour"].map(lambda colour: int(colour[1:3], 16)).groupby(-bands["top"].astype(int))
    assert brightness.max()[2] < 110 < min(brightness.min()[0], brightness.min()[1])


def test_taking_it_away(visit, browser):
    page, run = visit("stream?row=5000&tab=export"), run_of()
    at_row(page, 5000)
    windows = pd.read_csv(download(page, page.get_by_text("Windows as CSV")))
    assert windows["accuracy"].tolist() == pytest.approx(run.windows["accuracy"].tolist())
    assert (
        pd.read_csv(download(page, page.get_by_text("Events as CSV")))["row"].tolist()
        == run.events["row"].tolist()
    )
    saved = download(page, page.get_by_text("Saved run"))
    assert np.array_equal(mv.load(saved).predictions, run.predictions)
    report = download(page, page.get_by_text("Replay as HTML"))
    replays(browser, report.rename(report.with_suffix(".html")), run)
    open_tab(page, "Tracks")
    for figure in ("network", "surface", "charts"):
        for kind, start in (("PNG", b"\x89PNG"), ("SVG", b"<?xml")):
            page.get_by_label(f"Save the {figure} as an image").click()
            image = download(page, page.get_by_role("button", name=kind, exact=True)).read_bytes()
            assert image.startswith(start) and len(image) > 8000


def replays(browser, path, run):
    visitor = Visitor(browser, "file:")
    visitor.page.goto(path.as_uri())
    page = ready(visitor.page)
    shows_run(page, run)
    page.keyboard.press("End")
    expect(page.locator(".figure b").nth(4)).to_have_text(str(run.units))
    for tab in page.get_by_role("tab").all():
        tab.click()
    assert page.locator("img").count() == 0
    visitor.context.close()
    assert visitor.faults == []


HOSTILE = "<img src=x onerror=alert(1)></script>"


@pytest.fixture
def hostile_file(tmp_path):
    path, rng = tmp_path / "<img src=x onerror=alert(2)>.csv", np.random.default_rng(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([HOSTILE, "$$x$$", "=1+1", "noise", "label"])
        writer.writerows([*x.round(3), HOSTILE if x[0] > 0 else "=cmd()"] for x in rng.normal(size=(1500, 4)))
    return path


def test_an_upload_is_previewed_and_its_names_stay_text(visit, browser, hostile_file):
    page = ready(visit("stream?row=0"))
    upload(page, hostile_file)
    expect(page.locator(".column-table tbody tr")).to_have_count(5)
    expect(page.locator("[data-use=target]")).to_contain_text("=cmd()")
    choose(page, "Leave out", "noise")
    expect(page.locator("[data-use='left out']")).to_contain_text("noise")
    page.get_by_text("Bring your own data").click(force=True)  # Closes the open list.
    page.get_by_text("Use this table").click()
    run = mv.prequential(mv.MuseRNN.tuned(), mv.read_table(hostile_file, drop=["noise"]))
    shows_run(page, run)

    open_tab(page, "This row")
    expect(page.locator(".verdict")).to_have_count(2)
    page.locator(".row-view button").first.click()
    expect(page.locator(".unit-card")).to_contain_text("<img src=x")
    open_tab(page, "Features")
    chart_data(page, "Discriminability", "bands")
    charts = page.locator(".panel.features").bounding_box()
    page.mouse.move(charts["x"] + 400, charts["y"] + 70, steps=4)
    expect(page.get_by_text(HOSTILE + "\nrows").first).to_be_visible()
    open_tab(page, "Export")
    report = download(page, page.get_by_text("Replay as HTML"))
    replays(browser, report.rename(report.with_suffix(".html")), run)
    for table in ("Windows as CSV", "Events as CSV"):
        cells = [cell for line in csv.reader(download(page, page.get_by_text(table)).open()) for cell in line]
        assert cells and not any(cell.startswith(("=", "@", "+")) for cell in cells)
    assert page.locator("img[src=x]").count() == 0

    stranger = visit("stream?" + page.url.split("?")[1])
    expect(stranger.get_by_role("alert")).to_contain_text("Upload that file")


def test_a_bad_upload_names_its_cause(visit, tmp_path):
    path = tmp_path / "bad.csv"
    path.write_text(
        "a,b,label\n" + "".join(f"{i / 7},{'oops' if i == 40 else i / 3},{i % 2}\n" for i in range(99))
    )
    page = ready(visit("stream?row=0"))
    upload(page, path)
    page.get_by_text("Use this table").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("42.*oops|oops.*42"))


@pytest.mark.parametrize("with_data", [True, False])
def test_a_saved_run_opens_in_the_lab_and_as_a_report(visit, browser, tmp_path, with_data):
    run, path = (
        mv.prequential(mv.MuseRNN(eta=1.2), mv.datasets.load("lines")[:9000], 10),
        tmp_path / "a.museviz",
    )
    run.save(path, data=with_data)
    page = ready(visit("stream?row=0"))
    upload(page, path)
    shows_run(page, run)
    page.get_by_label("Current row").fill(str(row_of(run, "drift")))
    expect(page.locator(".why")).to_contain_text(run.explain(row_of(run, "drift")).events[0].sentence)
    assert main(["report", str(path), "-o", str(tmp_path / "a.html")]) == 0
    replays(browser, tmp_path / "a.html", run)


def test_following_a_growing_file(visit, tmp_path):
    path, rng = tmp_path / "feed.csv", np.random.default_rng(0)

    def append(rows, tail=""):
        with path.open("a") as file:
            file.writelines(f"{a:.3f},{b:.3f},{int(a > b)}\n" for a, b in rng.normal(size=(rows, 2)))
            file.write(tail)

    path.write_text("a,b,label\n")
    append(300, "0.5,0.")
    with serving(tmp_path, "--follow", str(path), "--horizon", "1000") as server:
        page = ready(visit("stream", server.url))
        sidebar = page.locator(".sidebar")
        expect(sidebar).to_contain_text("300 rows so far")
        append(0, "25,1\n")
        expect(page.locator(".readout")).to_have_text("row 300")

        page.get_by_text("Pause the stream").click()
        expect(page.get_by_text("Resume the stream")).to_be_visible()
        append(2699)
        other = visit("stream", server.url)
        expect(other.locator(".sidebar")).to_contain_text("3,000 rows so far")
        expect(sidebar).to_contain_text("301 rows so far")
        page.get_by_text("Resume the stream").click()
        expect(page.locator(".readout")).to_have_text("row 2,999")
        page.get_by_label("Current row").fill("2100")
        at_row(page, 2100)
        assert 1700 < int(page.get_by_label("Current row").get_attribute("min")) <= 2000
        assert "Traceback" not in server.log()
