"""A visitor's own files, in a browser."""

import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

import museviz as mv
from tests.labs.attribute_page import noisy_table, press, shows
from tests.labs.stream_page import choose, download, link, open_tab, ready, shows_run, upload

CASES = Path(__file__).parents[1] / "datasets" / "cases"


def type_into(page, label, text):
    page.get_by_role("dialog").get_by_label(label).and_(page.locator("input")).fill(text)
    page.keyboard.press("Enter")


def target_is(page, *names):
    expect(page.locator("[data-use=target] th")).to_have_text(list(names))


def test_one_upload_serves_every_lab_and_a_reload_in_that_browser_alone(visit, server, tmp_path):
    table = noisy_table(300, "abc")[["label", "a", "b", "c"]].astype(object)
    table.loc[::7, "b"] = -999
    (path := tmp_path / "mine.csv").write_text("Plant 7\n" + table.to_csv(index=False), "cp1251")
    page = ready(visit("stream?row=0"))
    upload(page, path)
    choose(page, "Target", "label")
    for label, text in {"Missing marks": "-999", "Encoding": "cp1251", "Lines to skip": "1"}.items():
        type_into(page, label, text)
    expect(page.locator(".column-table tbody tr").nth(2)).to_contain_text("43")
    target_is(page, "label")
    page.get_by_text("Use this table").click()
    data = mv.read_table(path, "label", missing=["-999"], skip_lines=1)
    shows_run(page, run := mv.prequential(mv.MuseRNN(), data))
    page.reload()
    shows_run(page, run)

    page.goto(f"{server.url}/attributes?data=own&seed=3")
    shows(page, mv.ial.train(data, seed=3))
    page.goto(f"{server.url}/compare?data=own&size=3")
    expect(page.locator(".cell.usual")).to_have_text(f"{100 * run.accuracy:.1f}")

    stranger = visit("attributes?data=own&seed=3")
    expect(stranger.get_by_role("alert")).to_contain_text("Upload that file")
    assert link(stranger) == {"data": "own", "seed": "3"}


def test_the_dialog_takes_a_declared_target_one_hot_labels_and_a_second_file(visit):
    page = ready(visit("stream?row=0"))
    upload(page, CASES / "keel_outputs_first.dat")
    expect(page.locator(".column-table tbody tr").first).to_have_attribute("data-use", "target")
    chooser = page.get_by_label("Choose a file", exact=True)
    chooser.set_input_files(CASES / "one_hot_labels.data")
    expect(page.locator("[data-use=target]")).to_have_count(
        len(mv.read_table(CASES / "one_hot_labels.data").classes)
    )
    chooser.set_input_files(CASES / "two_files.data")
    expect(page.locator("[data-use=target]")).to_have_count(1)
    page.get_by_label("Choose a file of labels").set_input_files(CASES / "two_files.labels")
    data = mv.read_table(CASES / "two_files.data", labels=CASES / "two_files.labels")
    expect(page.locator(".column-table tbody tr")).to_have_count(data.X.shape[1] + 1)
    page.get_by_text("Use this table").click()
    shows_run(page, mv.prequential(mv.MuseRNN(), data))
    open_tab(page, "Export")
    expect(page.get_by_text("labels='two_files.labels'")).to_be_visible()


def test_the_attribute_lab_finds_a_leak_and_trains_on_the_columns_that_are_enough(visit, tmp_path):
    table = noisy_table(600, ["a", "b", "c", "noise"])
    table.insert(0, "paid", table["label"].map({0: "no", 1: "yes"}))
    table.to_csv(path := tmp_path / "loans.csv", index=False)
    page = ready(visit("attributes?tab=columns&step=1"))
    upload(page, path)
    page.get_by_text("Use this table").click()
    page.locator(".column-list tr", has_text="paid").get_by_text("Leave out").click()
    data = mv.read_table(path)
    found = mv.ial.importance(data, columns=["a", "b", "c", "noise"])
    expect(page.locator(".enough")).to_have_text(found.verdict)
    chosen = pd.read_csv(download(page, page.get_by_text("Download their table")))
    assert set(chosen) == {*found.keep, "label"} and len(chosen) == 600
    page.get_by_role("button", name=re.compile("Train on th")).click()
    shows(page, mv.ial.train(data, columns=found.keep))
    expect(page.locator(".models tbody tr")).to_have_count(2)
    press(page, "Use all again")
    shows(page, mv.ial.train(data, columns=["a", "b", "c", "noise"]))
