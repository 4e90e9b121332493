"""A visitor's own files, in a browser."""

import re
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

import museviz as mv
from tests.labs.attribute_page import noisy_table, press, shows
from tests.labs.browsing import PANEL_SERVE, SERVE, serving
from tests.labs.stream_page import at_row, choose, download, link, open_tab, ready, shows_run, upload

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
    shows_run(page, run := mv.prequential(mv.MuseRNN.tuned(), data))
    page.reload()
    shows_run(page, run)

    page.get_by_role("link", name="Attributes").click()
    shows(page, mv.ial.train(data))
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".cell.usual")).to_have_text(f"{100 * run.accuracy:.1f}")
    page.locator(".cell.usual").click()
    shows_run(page, run)

    # The replay has the table's rows only when asked, and a button gives its file each time.
    open_tab(page, "Export")
    replays = [download(page, page.get_by_text("Replay as HTML")).read_bytes() for _ in range(2)]
    page.get_by_label("With my rows").check()
    dotted = download(page, page.get_by_text("Replay as HTML")).read_bytes()
    assert [b'"with_rows":true' in one for one in (*replays, dotted)] == [False, False, True]


def bring(page, path):
    upload(page, path)
    page.get_by_text("Use this table").click()


def two_tables(folder):
    """Two files, and the tuned model's run on each."""
    paths = [folder / "first.csv", folder / "second.csv"]
    for path, rows in zip(paths, (300, 170), strict=True):
        noisy_table(rows, "abc").to_csv(path, index=False)
    runs = [mv.prequential(mv.MuseRNN.tuned(), mv.read_table(path)) for path in paths]
    assert f"{runs[0].accuracy:.1%}" != f"{runs[1].accuracy:.1%}"
    return paths, runs


def test_a_link_is_of_one_table_and_an_upload_restores_its_view(visit, server, tmp_path):
    (first, second), (of_first, of_second) = two_tables(tmp_path)
    page = ready(visit("stream?row=0"))
    bring(page, first)
    shows_run(page, of_first)
    table = link(page)["table"]
    bring(page, second)
    shows_run(page, of_second)
    page.go_back()
    shows_run(page, of_first)
    page.reload()
    shows_run(page, of_first)

    view = {"data": "own", "preset": "tuned", "table": table, "forks": "40~force:layer", "row": "120"}
    view |= {"start": "100", "stop": "200"}
    colleague = ready(visit("stream?row=0", width=390, height=844))
    colleague.get_by_label("Open drawer").click()
    bring(colleague, second)
    shows_run(colleague, of_second)
    expect(colleague.locator(".sidebar")).not_to_be_in_viewport()
    colleague.set_viewport_size({"width": 1280, "height": 800})
    for fields in ({"data": "own"}, view):
        colleague.goto(f"{server.url}/stream?{urlencode(fields)}")
        expect(colleague.get_by_role("alert")).to_contain_text("Upload that file")
        assert link(colleague) == fields
    bring(colleague, first)
    shows_run(colleague, of_first.fork(40, force="layer"))
    at_row(colleague, 120)
    assert link(colleague) == view


@pytest.mark.parametrize("command", [SERVE, PANEL_SERVE], ids=["museviz", "panel"])
def test_an_upload_belongs_to_one_login(visit, tmp_path, command):
    (first, _), (of_first, _) = two_tables(tmp_path)
    secret = ("--cookie-secret", "s" * 32) if command is PANEL_SERVE else ()

    def log_in(page):
        # Panel's own login page asks other hosts for its pictures, so the form is posted without it.
        page.request.post(
            f"{server.url}/login", form={"username": "guest", "password": "chalk"}, max_redirects=0
        )

    with serving(tmp_path, "--basic-auth", "chalk", *secret, command=command) as server:
        page = visit(None, url=server.url)
        page.context.route(f"{server.url}/stream", lambda route: route.fulfill(body="a fresh start"))
        log_in(page)
        for leave in (log_in, lambda page: page.request.get(f"{server.url}/logout", max_redirects=0)):
            page.goto(f"{server.url}/stream?row=0")
            bring(ready(page), first)
            shows_run(page, of_first)
            address = page.url
            leave(page)
            expect(page.get_by_text("a fresh start")).to_be_visible()
            log_in(page)
            page.goto(address)
            expect(page.get_by_role("alert")).to_contain_text("Upload that file")
        assert "Traceback" not in server.log()


def test_a_compare_cell_opens_its_own_data_while_a_file_is_followed(visit, tmp_path):
    (first, second), (of_first, _) = two_tables(tmp_path)
    with serving(tmp_path, "--follow", second) as server:
        page = visit("compare?size=3&rows=5000", url=server.url)
        bring(page, first)
        expect(page.locator(".cell.usual")).to_have_text(f"{100 * of_first.accuracy:.1f}")
        page.locator(".cell.usual").click()
        shows_run(page, of_first)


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
    shows_run(page, mv.prequential(mv.MuseRNN.tuned(), data))
    open_tab(page, "Export")
    expect(page.get_by_text("labels='two_files.labels'")).to_be_visible()


def test_the_attribute_lab_finds_a_leak_and_trains_on_the_columns_that_are_enough(visit, tmp_path):
    table = noisy_table(600, ["a", "b", "c", "noise"])
    table.insert(0, "paid", table["label"].map({0: "no", 1: "yes"}))
    table.to_csv(path := tmp_path / "loans.csv", index=False)
    page = ready(visit("attributes?tab=columns&step=1"))
    upload(page, path)
    page.get_by_text("Use this table").click()
    page.get_by_role("button", name="Leave out paid").click()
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
