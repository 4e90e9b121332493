"""What the lessons say is so, and they can be followed in the labs."""

import re

from playwright.sync_api import expect

import museviz as mv
from museviz.labs.shared.lessons import LESSONS
from tests.labs.attribute_page import press
from tests.labs.stream_page import at_row, choose, link, ready


def says(name, *figures):
    text = " ".join(step.text for step in LESSONS[name].steps)
    assert [figure for figure in figures if figure not in text] == []


def run_on(data="lines", **settings):
    return mv.prequential(mv.MuseRNN(**settings), mv.datasets.load(data))


def test_the_stream_lessons_figures():
    run = run_on()
    first = run.events.groupby("kind")["row"].first()
    says("birth", f"At row {first['grow']} the bias", f"At row {first['prune']} the variance")
    rates = re.findall(r"[\d.]+%", run.explain(first["drift"]).events[0].sentence)
    says("drift", f"At row {first['layer']:,}", *rates[:2])
    says("recall", f"By row {first['recall']:,}")
    says("eta", f"{run.accuracy:.1%}", f"{run_on(eta=0.05, learning_rate=0.001).accuracy:.1%}")
    says("memory", *(f"{run_on('markov', learned_feedback=on).accuracy:.1%}" for on in (True, False)))


def test_the_attribute_lessons_figures():
    glass = mv.datasets.load("glass")
    result = mv.ial.train(glass)
    assert [result.feature_names[f] for f in result.ordering.order[:2]] == ["Mg", "Ba"]
    assert result.notation.endswith("(7-5-9)") and len(mv.ial.importance(glass).keep) == 7


def test_a_lesson_asks_answers_survives_a_reload_and_leaves_with_its_data(visit):
    page = ready(visit("stream"))
    page.get_by_text("Lessons", exact=True).first.click()
    # Safari gives a clicked link no focus, so the menu hears that the focus went nowhere.
    page.locator("details.menu summary").evaluate("summary => summary.blur()")
    page.get_by_role("link", name="A drift").click()
    at_row(page, 3700)
    expect(page.locator(".sidebar").get_by_role("slider")).to_have_count(0)
    press(page, "Its error rises")
    press(page, "Next")
    expect(page.locator(".lesson")).to_contain_text("That was right")
    page.reload()
    at_row(page, 4999)
    expect(page.locator(".lesson")).to_contain_text("2 of 3")

    page = visit(LESSONS["units"].link())
    choose(page, "Data", "Markov")
    expect(page.locator(".lesson")).to_have_count(0)
    assert "lesson" not in link(page)
