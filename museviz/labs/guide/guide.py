"""Keeps a lab's lesson card true of the run on show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from museviz._errors import InputError
from museviz.labs.shared.address import as_text
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.shared.lessons import LESSONS, Lesson, following
from museviz.labs.shared.own_data import OWN
from museviz.labs.shared.state import State, Store
from museviz.labs.shared.status import Status

if TYPE_CHECKING:
    from museviz.labs.guide.telling import Told

_POSITION = ("row", "start", "stop", "step")


@dataclass(frozen=True)
class _Reading:
    told: Told
    away: str = ""  # If the student has left the run that the step is true of, this says so.


class Guide:
    """A lab calls `follow` at each change of its state. The rows that a step names come back as a jump."""

    def __init__(self, status: Status, worker: Worker, store: Callable[[], Store[Any]]) -> None:
        self._status, self._worker, self._store = status, worker, store
        self._placing = False

    def follow(self, before: State[Any] | None) -> None:
        state = self._store().state
        lesson = LESSONS.get(state.lesson)
        if lesson is None:
            self._worker.cancel()
            self._status.lesson = {}
            return
        same_step = before is not None and (before.lesson, before.page) == (state.lesson, state.page)
        jumped = before is None or before.jumps != state.jumps
        if self._placing or (same_step and state.same_work(before) and not jumped):
            return
        step = lesson.steps[state.page - 1]
        # A link or Back that gives a cursor of its own keeps it. Only a change of data jumps with no cursor.
        has_cursor = jumped and bool((state.place.keys() - step.fields.keys()) & {*_POSITION})
        other_data = before is not None and before.recipe.fields()["data"] != state.recipe.fields()["data"]
        to_place = not has_cursor and (bool(step.named) or (same_step and other_data))
        card = lesson.card(state.page, following(lesson))
        if lesson.lacks:
            self._status.lesson = card | {"text": [lesson.lacks], "question": [], "choices": []}
            return
        if not same_step:
            self._status.lesson = card | _awaited(lesson, state.page)

        def done(reading: _Reading) -> None:
            told = reading.told
            self._status.lesson = card | {"text": told.text, "question": told.question, "away": reading.away}
            if to_place and not reading.away:
                self._go(told)

        self._worker.submit(lambda job: _read(lesson, state, job), done)

    def _go(self, told: Told) -> None:
        store = self._store()
        position = {name: told.place[name] for name in _POSITION if name in told.place}
        if position.items() <= store.state.place.items():
            return
        rest = {name: value for name, value in store.state.place.items() if name not in _POSITION}
        self._placing = True
        try:
            store.amend(place=rest | position)
        finally:
            self._placing = False


# The modules that these two import load both labs, which a page with no lesson can do without.
def _awaited(lesson: Lesson, page: int) -> dict[str, Any]:
    from museviz.labs.guide.words import parts_of

    step = lesson.steps[page - 1]
    return {"text": parts_of(step.text, None), "question": parts_of(step.question, None)}


def _read(lesson: Lesson, state: State[Any], job: Job) -> _Reading:
    from museviz.labs.guide import links
    from museviz.labs.guide.telling import Training, result_in, tell_in

    step = lesson.steps[state.page - 1]
    own = links.recipe_for(lesson, step.fields)
    if lesson.lab == "attributes" and isinstance(trained := result_in(lesson, own, job), Training):
        own = trained.picture.recipe  # with its columns and groups written as the lab writes them
    own_link, shown = links.link_of(own), {k: as_text(v) for k, v in state.recipe.fields().items()}
    is_upload = shown["data"] == OWN and not (state.own and state.own.data is lesson.data)
    try:
        # Written as the lesson would write it, since a server's own model changes what a link leaves out.
        shown = links.link_of(links.recipe_for(lesson, shown))
        if shown != own_link and links.follows(step, own_link, shown) and not is_upload:
            return _Reading(tell_in(lesson, state.page, shown, job))
    except InputError:
        pass  # The step does not fit the run on show, which is what the card then says.
    away = links.way_back(lesson, own, shown) if shown != own_link or is_upload else ""
    return _Reading(tell_in(lesson, state.page, own_link, job), away)
