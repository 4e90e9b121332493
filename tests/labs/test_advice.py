"""The lab's search for remedies, without a browser."""

import json
import queue
from dataclasses import replace

import numpy as np
import pytest

import museviz as mv
from museviz.labs.shared.jobs import Unwatched, Worker
from museviz.labs.shared.own_data import OWN, Own
from museviz.labs.shared.state import State
from museviz.labs.shared.status import Status
from museviz.labs.stream import advice
from museviz.labs.stream.lineup import DisplayedRuns, Lineup
from museviz.labs.stream.recipe import Recipe
from museviz.labs.stream.work import Runner
from museviz.runs.explaining.remedies import Trials

X = np.random.default_rng(0).normal(size=(1500, 2))
# It has a rare class and a column whose level does not stay, so that every kind of change is tried.
DATA = mv.Dataset(np.column_stack([X, np.arange(1500)]), X[:, 0] * X[:, 1] > 0.4)


def shown_for(recipe):
    state = State(Lineup(recipe), own=Own(DATA))
    return DisplayedRuns(state, Runner(state.own, Unwatched(), {}).run(recipe)[1])


@pytest.mark.parametrize("preset", ["paper", "tuned"])
def test_every_change_can_be_applied_and_gives_the_accuracy_that_was_measured(preset):
    shown = shown_for(Recipe(OWN).changed("preset", preset).changed("seed", 3).changed("delay", 10))
    outcomes = Trials(shown.run).outcomes("accuracy")
    assert all(
        any(getattr(one.change, kind) for one in outcomes) for kind in ("preset", "protocol", "without")
    )
    for outcome in outcomes:
        recipe = advice._recipe_with(outcome.change, shown)
        linked, complaints = Recipe.from_query({name: str(value) for name, value in recipe.fields().items()})
        assert (linked, complaints) == (recipe, [])
        assert shown_for(recipe).run.accuracy == pytest.approx(outcome.score)


def test_a_cancelled_search_stays_cancelled_until_it_is_asked_for():
    sent, applied, shown = queue.Queue(), [], shown_for(Recipe(OWN))
    advisor = advice.Advisor(
        Worker(Status(), quiet=True), lambda _, text: sent.put(json.loads(text)), applied.append
    )

    def states_after(action, **more):
        advisor.answer({"action": action, "count": 1, **more})
        return [sent.get_nowait()["state"] for _ in range(sent.qsize())]

    advisor.attend_to(replace(shown, state=replace(shown.state, lesson="units")))
    assert states_after("open") == ["idle"]
    advisor.attend_to(shown)
    with advice._SEARCHING:
        assert states_after("open") == ["working"]
        assert states_after("cancel") == states_after("open") == ["idle"]
        assert states_after("apply", offer=0) == [] and not applied
        assert states_after("start") == ["working"]
    while (message := sent.get(timeout=120))["state"] == "working":
        pass
    assert message["offers"][0]["applies"]
    for offer in (-1, 99, "0", None, 0):
        states_after("apply", offer=offer)
    assert [recipe.preset for recipe in applied] == ["tuned"]
