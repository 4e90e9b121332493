"""What the lessons say is so, and they can be followed in the labs.

Most statements about a run are the `claims` of their step. Those about the data, about the model's
workings or about two runs at once are tested here.
"""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import museviz as mv
from museviz.labs.guide import links
from museviz.labs.guide.telling import result_in, tell_in
from museviz.labs.shared.jobs import Unwatched
from museviz.labs.shared.lessons import LESSONS
from museviz.muse import equations
from tests.labs.attribute_page import at_step, press
from tests.labs.stream_page import at_row, choose, link, ready

# Under the paper's test these runs have no alarm, and the step's words are about one.
LEFT_BEHIND = {("detectors", 3, "hoeffding"), ("detectors", 4, "hoeffding")}


def step_of(name, page, **changes):
    """A step's place and its result, after the student has set some controls."""
    lesson = LESSONS[name]
    recipe = links.recipe_for(lesson, lesson.steps[page - 1].fields)
    for control, value in changes.items():
        recipe = links.moved(lesson, recipe, control, value)
    told = tell_in(lesson, page, links.link_of(recipe), Unwatched())
    return told.place, result_in(lesson, recipe, Unwatched())


def run_of(name, page, **changes):
    return step_of(name, page, **changes)[1].run


def first(run, kind):
    return run.events.query("kind == @kind").iloc[0]


@pytest.mark.parametrize("name", LESSONS)
def test_each_steps_claims_hold_of_its_run_and_of_those_that_it_follows(name):
    lesson = LESSONS[name]
    if lesson.lacks:
        pytest.skip(lesson.lacks)
    for page, step in enumerate(lesson.steps, 1):
        step_of(name, page)
        assert bool(step.question) == bool(step.answer)
        for control, value in ((one, value) for one in step.follows for value in lesson.controls[one]):
            if (name, page, value) in LEFT_BEHIND:
                with pytest.raises(mv.InputError, match="no drift"):
                    step_of(name, page, **{control: value})
            else:
                step_of(name, page, **{control: value})


def activations(model, x):
    layer = model.layers[0]
    return equations.hidden(layer.weights, x, np.array([1.0, 0.0]), model.settings)


def test_what_the_lessons_and_the_glossary_say_of_a_unit():
    x, run = np.random.default_rng(0).uniform(-2, 2, (2000, 2)), run_of("units", 1)
    d, H = activations(run.model_at(step_of("units", 1)[0]["row"] + 1), x)
    assert np.allclose(H, np.exp(-0.5 * np.sign(d))) and len(np.unique(np.sign(d))) == 2

    # The printed equations, written out.
    weights = (model := run.model_at(1000)).layers[0].weights
    d, H = activations(model, x)
    printed = (weights.R[:, 0] - 2 * (weights.b + x @ weights.U.T)) / np.sqrt(1 + (weights.U**2).sum(axis=1))
    assert np.allclose(H, np.exp(-0.5 * printed / np.abs(printed).max(axis=1, keepdims=True)), atol=1e-5)
    assert (H[d < 0] > 1).all() and (H[d > 0] < 1).all()

    d, H = activations(run_of("units", 4).model_at(3000), x)
    assert (H.argmax(axis=1) == np.abs(d).argmin(axis=1)).all()
    shapes = mv.datasets.load("shapes")[:3000]
    sides = (np.linspace(-1, 1, 500) < shapes.X @ x[:500].T) == shapes.y[:, None]
    assert np.abs(sides.mean(axis=0) - 0.5).max() < 0.25


def test_what_the_lessons_say_of_births_and_prunings():
    run = run_of("birth", 1)
    pruned = first(run, "prune")
    before = run.model_at(pruned["row"]).layers[0]
    assert pruned["activation"] == pytest.approx(min(before.mean_activations))
    assert len({tuple(run_of("birth", 1, seed=seed).events["row"]) for seed in range(3)}) == 3
    without = run.fork(born := first(run, "grow")["row"], forbid="grow")
    assert born < first(without, "grow")["row"] < born + 100 and without.accuracy > 0.9


def test_units_come_and_go_by_the_factors_and_the_thresholds_that_the_glossary_gives():
    run = run_of("birth", 1)
    for kind, signal, times in (("grow", "bias", 1), ("prune", "variance", 2)):
        before, event = (run.events[run.events["kind"] == kind].iloc[at] for at in (1, 2))
        since = getattr(run.signals(0, 2000, 2000), signal).loc[before["row"] + 1 : event["row"]]
        assert event["factor"] == pytest.approx(times * (1.3 * np.exp(-event["mean"]) + 0.7))
        assert (since["level"] >= since["limit"]).tolist() == [False] * (len(since) - 1) + [True]


def test_what_the_lessons_say_of_a_drift():
    run, lines = run_of("drift", 3), mv.datasets.load("lines")
    assert np.abs(lines.X[:4000].mean(axis=0) - lines.X[4000:8000].mean(axis=0)).max() < 0.05
    alarm = first(run, "drift")
    n, m = alarm["cut_row"] - (alarm["row"] - 1999), alarm["row"] + 1 - alarm["cut_row"]
    assert 1 <= alarm["drift_bound"] / np.sqrt((1 / n + 1 / m) * np.log(1e4) / 2) < 1.5
    assert (alarm["row"] + 1) % 1000 == 0 and (
        first(run_of("drift", 2, preset="tuned"), "drift")["row"] + 1
    ) % 10 == 0

    def knows(layer, rows):
        x = (rows.X - lines.X.mean(axis=0)) / lines.X.std(axis=0)
        p = equations.forward(layer.weights, x, np.full(2, 0.5), run.settings).p
        return np.mean(p.argmax(axis=1) == rows.y) > 0.8

    (one, two), (_, later) = (run.model_at(row).layers for row in (alarm["row"] + 1, 7961))
    assert knows(one, lines[4000:8000]) and knows(two, lines[:4000]) and knows(later, lines[:4000])

    gradual = run_of("drift", 6)
    assert gradual.drifts == [4000] and gradual.measure("accuracy", 11_000) > 0.9
    assert gradual.retention().forgetting > 0.2


def test_what_the_lessons_say_of_their_data():
    shift, streaks, markov = (mv.datasets.load(name) for name in ("shift", "streaks", "markov"))
    obeys = [(data.X[:, 1] > data.X[:, 0]) == data.y for data in (shift, streaks)]
    assert (shift.X[6000:].mean(axis=0) - shift.X[:6000].mean(axis=0) > shift.X[:6000].std(axis=0)).all()
    assert min(obeys[0][:6000].mean(), obeys[0][6000:].mean()) > 0.97
    assert (
        np.ptp(obeys[1].reshape(4, -1).mean(axis=1)) < 0.1
        and np.corrcoef(obeys[1][1:], obeys[1][:-1])[0, 1] > 0.8
    )
    assert 0.9 < np.mean(markov.y[1:] == (markov.y[:-1] + 1) % 3) < 0.95
    assert np.mean(markov.X.argmax(axis=1) == markov.y) < 0.7
    assert (run_of("alarms", 2).shifts()["row"] - 6000).abs().max() < 500
    echoes = mv.datasets.load("ionosphere")
    assert not echoes.X[:, echoes.feature_names.index("pulse1_imag")].any()


def test_ddm_rings_where_the_lessons_formula_says():
    pytest.importorskip("river")
    run = run_of("detectors", 2)
    rows = np.arange(1, len(run.rows) + 1)
    p = np.cumsum(run.predictions != run.data.y) / rows
    s = np.sqrt(p * (1 - p) / rows)
    lowest = 30 + (p + s)[30:4000].argmin()
    for kind, deviations in (("warning", 2), ("drift", 3)):
        reached = 4000 + (p + s > p[lowest] + deviations * s[lowest])[4000:].argmax()
        assert run.events.query(f"kind == {kind!r} and row >= 4000")["row"].iloc[0] == reached


def test_what_the_lessons_say_of_features():
    glass, result = mv.datasets.load("glass"), step_of("order", 2)[1].picture.result
    rows = glass[result.rows.training]
    X = (rows.X - rows.X.min(axis=0)) / np.ptp(rows.X, axis=0)
    classes = [X[rows.codes == code][:, result.ordering.order[:3]] for code in np.unique(rows.codes)]
    between = np.var([one.mean(axis=0) for one in classes], axis=0, ddof=1).sum()
    within = sum(np.sqrt(one.var(axis=0, ddof=1).sum()) for one in classes)
    assert result.ordering.ad[2] == pytest.approx(np.sqrt(between) / within)
    assert glass.feature_names[glass.X.std(axis=0).argmin()] == "refractive_index"

    xor = mv.datasets.compose("xor-4000")
    assert mv.ial.ad_ordering(xor).ad[-1] < 0.03 and mv.ial.wilks_ordering(xor).lambdas[-1] > 0.99

    trained = [step_of("interference", 4, seed=seed)[1].picture.result for seed in range(3)]
    assert len({one.notation for one in trained}) == len({one.test_error for one in trained}) == 3

    found = step_of("columns", 3)[1].ranking()
    curve, best = found.curve, found.curve["error"].idxmin()
    assert len(found.keep) == curve.index[curve["error"] <= curve["error"][best] + curve["se"][best]][0]


def test_a_lesson_follows_its_controls_or_says_that_they_left_it(visit):
    paper, tuned = (first(run_of("drift", 2, preset=name), "drift")["row"] for name in ("paper", "tuned"))
    page = ready(visit("stream"))
    lesson = page.locator(".lesson")
    page.get_by_text("Lessons", exact=True).first.click()
    # Safari gives a clicked link no focus, so the menu hears that the focus went nowhere.
    page.locator("details.menu summary").evaluate("summary => summary.blur()")
    page.get_by_role("link", name="A drift", exact=True).click()
    at_row(page, 3700)
    expect(page.locator(".sidebar").get_by_role("slider")).to_have_count(0)
    press(page, "Its error rises")
    press(page, "Next")
    expect(lesson).to_contain_text("That was right")
    at_row(page, paper)
    page.get_by_role("button", name="Tuned", exact=True).click()
    at_row(page, tuned)
    expect(lesson).to_contain_text(f"At row {tuned:,} the drift test")
    page.go_back()
    at_row(page, paper)
    expect(lesson).to_contain_text(f"At row {paper:,} the drift test")

    press(page, "Next")
    expect(lesson.locator("msqrt")).to_be_visible()
    page.get_by_role("button", name="Tuned", exact=True).click()
    page.wait_for_url(re.compile("preset=tuned"))
    page.reload()
    expect(lesson).to_contain_text("another run, in which “Model” is Paper")
    expect(lesson).to_contain_text("3 of 6")
    press(page, "Show that run")
    expect(page.locator(".left-run")).to_have_count(0)
    at_row(page, paper)
    assert "preset" not in link(page)

    page = visit(LESSONS["explore"].link())
    choose(page, "Data", "Markov")
    expect(page.locator(".lesson")).to_have_count(0)
    assert "lesson" not in link(page)

    page = visit(LESSONS["order"].link(3))
    at_step(page, 9)
    choose(page, "Data", "Ionosphere")
    at_step(page, 34)
    expect(page.locator(".lesson")).to_contain_text("with all 34")
    expect(page.locator(".left-run")).to_have_count(0)
