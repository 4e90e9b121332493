"""Seeded random visits. After each action, the page must agree with the library's answer for its address."""

import random
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import museviz as mv
from tests.labs.attribute_page import press, shows
from tests.labs.stream_page import choose, download, drag, link, open_tab, ready, result_of, shows_run, slider

ACTIONS = 12
PRESETS = {"paper": mv.MuseRNN, "tuned": mv.MuseRNN.tuned}


def wander(page, seed, actions, check, place=()):
    """Each action leads to another run. Between them the visitor plays, pauses, goes back and reloads."""
    chance, steps_back = random.Random(seed), 0

    def run_in(fields):
        return {name: value for name, value in fields.items() if name not in place}

    for action in chance.sample([*actions, page.go_back, page.reload] * 3, ACTIONS):
        if place and chance.random() < 0.6:
            page.get_by_role("button", name=re.compile("^(Play|Pause)$")).click()
        before = run_in(link(page))
        if action == page.reload:
            action()
        elif action != page.go_back or steps_back:
            steps_back += -1 if action == page.go_back else 1
            action()
            for _ in range(600):
                if run_in(link(page)) != before:
                    break
                page.wait_for_timeout(50)
        assert (run_in(link(page)) == before) == (action == page.reload) or action == page.go_back
        check(link(page))


def other(page, name, values):
    """The value after the link's, which has the first if it says nothing."""
    return values[(values.index(link(page).get(name, values[0])) + 1) % len(values)]


def move_slider(page, label):
    scope = page.locator(".sidebar")
    control = slider(scope, label)
    low, now, high = (float(control.get_attribute(f"aria-value{end}")) for end in ("min", "now", "max"))
    drag(scope, label, ((now - low) / (high - low) + 0.37) % 0.9 + 0.05)


def shows_controls(page, fields, **values):
    expect(page.get_by_role("combobox").first).to_have_text(fields["data"].title())
    for label, value in values.items():
        expect(slider(page.locator(".sidebar"), label)).to_have_attribute("aria-valuenow", f"{value:g}")


def exported(page, name):
    open_tab(page, "Export")
    return result_of(download(page, page.get_by_text("Python script")).read_text(), name)


def test_the_stream_lab(visit):
    page = ready(visit("stream?data=lines"))

    def fork():
        open_tab(page, "What if?")
        choose(page, "At the cursor", "Force a new unit")
        page.get_by_text("Fork at").click()

    def check(fields):
        settings = {name: float(fields[name]) for name in ("eta", "epsilon") if name in fields}
        model = PRESETS[preset := fields.get("preset", "paper")](**settings)
        run = mv.prequential(model, mv.datasets.load(fields["data"]))
        for row in sorted(map(int, re.findall(r"(\d+)~force:grow", fields.get("forks", "")))):
            run = run.fork(row, force="grow")
        shows_run(page, run)
        shows_controls(page, fields, η=model.settings.eta, ε=model.settings.epsilon)
        expect(page.get_by_role("button", name=preset.title())).to_have_attribute("aria-pressed", "true")
        expect(page.locator(".stage.stale")).to_have_count(0)
        assert (exported(page, "run").predictions == run.predictions).all()

    actions = [
        lambda: choose(page, "Data", other(page, "data", ["lines", "shapes"]).title()),
        lambda: press(page, other(page, "preset", list(PRESETS)).title()),
        lambda: move_slider(page, "η"),
        lambda: move_slider(page, "ε"),
        fork,
    ]
    wander(page, 0, actions, check, place=("row", "tab"))


def test_the_attribute_lab(visit):
    page = ready(visit("attributes?data=glass"))
    buttons = {"minmax": "0 to 1", "none": "As given", "ad": "AD", "wilks": "Wilks’ Λ"}

    def check(fields):
        settings = {"scaling": "minmax", "criterion": "ad"}
        settings |= {name: fields[name] for name in settings if name in fields}
        shows(page, result := mv.ial.train(mv.datasets.load(fields["data"]), **settings))
        shows_controls(page, fields)
        for value in settings.values():
            pressed = page.get_by_role("button", name=buttons[value], exact=True)
            expect(pressed).to_have_attribute("aria-pressed", "true")
        again = exported(page, "result")
        assert (again.notation, again.test_error) == (result.notation, result.test_error)

    actions = [
        lambda: choose(page, "Data", other(page, "data", ["glass", "ionosphere"]).title()),
        lambda: press(page, buttons[other(page, "scaling", ["minmax", "none"])]),
        lambda: press(page, buttons[other(page, "criterion", ["ad", "wilks"])]),
    ]
    wander(page, 1, actions, check, place=("step", "tab"))


def test_the_compare_lab(visit):
    page = visit("compare?data=lines&size=3")
    page.wait_for_selector(".cell")

    def check(fields):
        settings = {name: float(fields[name]) for name in ["learning_rate"] if name in fields}
        make, data = PRESETS[fields.get("preset", "paper")], mv.datasets.load(fields["data"])
        accuracy = mv.prequential(make(**settings), data).accuracy
        expect(page.locator(".cell.usual")).to_have_text(f"{100 * accuracy:.1f}")
        page.wait_for_selector('.answer[aria-busy="false"]:not(.stale)')
        shows_controls(page, fields, **{"Learning rate": make(**settings).settings.learning_rate})
        table = pd.read_csv(download(page, page.get_by_role("button", name="Download CSV")))
        assert set(table["data"]) == {data.name} and pytest.approx(accuracy) in list(table["accuracy"])

    actions = [
        lambda: choose(page, "Data", other(page, "data", ["lines", "shapes"]).title()),
        lambda: press(page, other(page, "preset", list(PRESETS)).title()),
        lambda: move_slider(page, "Learning rate"),
    ]
    wander(page, 2, actions, check)
