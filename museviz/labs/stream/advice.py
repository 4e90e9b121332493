"""Remedies in the lab: they are tried in the background, and one press applies one."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import REPORT_SECONDS, Job, Worker
from museviz.labs.shared.own_data import cache_key
from museviz.labs.stream.film import Json, finite
from museviz.labs.stream.lineup import DisplayedRuns
from museviz.labs.stream.models import link_name
from museviz.labs.stream.recipe import Recipe
from museviz.runs.explaining.changes import Change
from museviz.runs.explaining.remedies import Outcome, Trials, is_quick, obstacle

MUCH = 0.03  # the gain from which the headline speaks of a remedy
# One search at a time for the whole server, so that most of it is always free for runs that are waited for.
_SEARCHING = threading.Lock()


@dataclass(frozen=True)
class Advice:
    """What the page is sent, and the change behind each offer in it."""

    message: Json
    changes: list[Change]


class Advisor:
    """Answers the page's messages about remedies. `apply` shows another recipe, with this run pinned."""

    def __init__(
        self, worker: Worker, send: Callable[[str, str], None], apply: Callable[[Recipe], None]
    ) -> None:
        self._worker, self._send, self._apply = worker, send, apply
        self._shown: DisplayedRuns | None = None
        self._advice: Advice | None = None
        self._declined = False  # whether the visitor has cancelled the search for this run
        self._count: int | None = None  # the page's number for the scene that it asked about

    def attend_to(self, shown: DisplayedRuns | None) -> None:
        """Take up the runs that are now on show. What was found holds as long as the main one is the same."""
        if not (shown and self._shown and shown.run is self._shown.run):
            self._worker.cancel()
            self._advice, self._declined = None, False
        self._shown = shown

    def pause(self) -> None:
        """Give up any search. The page offers to start it again."""
        if self._worker.busy:
            self._worker.cancel()
            self._tell(state="idle")

    def answer(self, message: dict[str, Any]) -> None:
        """The page may send anything, so only what is known is acted on."""
        if (shown := self._shown) is None or shown.partial:
            return
        action, count = message.get("action"), message.get("count")
        self._count = count if isinstance(count, int) and 0 <= count < 2**53 else None
        if action == "cancel":
            self._declined = True
            self.pause()
        elif action == "apply":
            self._apply_offer(shown, message.get("offer"))
        elif action in ("open", "start"):
            self._search(shown, asked=action == "start")

    def _search(self, shown: DisplayedRuns, asked: bool) -> None:
        run, main = shown.run, shown.state.recipe.main
        if self._advice:
            self._tell(**self._advice.message)
        elif reason := obstacle(run):
            self._tell(state="impossible", note=reason)
        elif self._worker.busy:
            self._tell(state="working", done=None)
        elif not asked and (self._declined or shown.state.lesson or not is_quick(run)):
            self._tell(state="idle")
        else:
            self._tell(state="working", done=None)
            key = cache_key(main.in_row_order(), "remedies")
            self._worker.submit(
                lambda job: CACHE.get(key, job, lambda: self._find(shown, job), lambda _: 0),
                self._found,
                lambda: self._tell(state="idle"),
            )

    def _find(self, shown: DisplayedRuns, job: Job) -> Advice:
        told = time.monotonic()

        def progress(done: int, total: int | None) -> None:
            nonlocal told
            job.check()
            if total and time.monotonic() - told > REPORT_SECONDS:
                told = time.monotonic()
                job.show(lambda: self._tell(state="working", done=done / total))

        while not _SEARCHING.acquire(timeout=0.1):
            job.check()
        try:
            return advice_from(Trials(shown.run, progress=progress), shown)
        finally:
            _SEARCHING.release()

    def _found(self, advice: Advice) -> None:
        self._advice = advice
        self._tell(**advice.message)

    def _apply_offer(self, shown: DisplayedRuns, offer: Any) -> None:
        changes = self._advice.changes if self._advice else []
        if (
            isinstance(offer, int)
            and 0 <= offer < len(changes)
            and (recipe := _recipe_with(changes[offer], shown))
        ):
            self._apply(recipe)

    def _tell(self, **message: Any) -> None:
        self._send("remedies", to_json(message | {"count": self._count}))


def advice_from(trials: Trials, shown: DisplayedRuns) -> Advice:
    main, offers = shown.state.recipe.main, trials.offers()
    changes = [one.change for one in offers]
    message = {
        "state": "done",
        "note": trials.note,
        "headline": _headline(offers[0], main) if offers and offers[0].gain >= MUCH else "",
        "offers": [
            {
                "sentence": trials.sentence(one, _title(one.change, main)),
                "applies": _recipe_with(one.change, shown) is not None,
            }
            for one in offers
        ],
        "others": [
            [_title(one.change, main), finite(one.gain), one.verdict]
            for one in trials.outcomes("accuracy")
            if one.change not in changes
        ],
    }
    return Advice(message, changes)


def _headline(best: Outcome, main: Recipe) -> str:
    title = _title(best.change, main)
    measure = "" if best.measure == "accuracy" else " of balanced accuracy"
    return f"{title[0].upper()}{title[1:]} would gain {100 * best.gain:.0f} points{measure}."


def _title(change: Change, main: Recipe) -> str:
    """A setting is called what its control is called."""
    if change.preset or len(change.settings) != 1:
        return change.title
    ((name, value),) = change.settings.items()
    if (setting := main.model_settings.get(link_name(name))) is None:
        return change.title
    if isinstance(value, bool):
        return f"“{setting.label}” {'on' if value else 'off'}"
    return f"“{setting.label}” at {value if isinstance(value, str) else format(value, 'g')}"


def _recipe_with(change: Change, shown: DisplayedRuns) -> Recipe | None:
    """The recipe of the run that was measured, or None if the lab's controls cannot make that run."""
    main = shown.state.recipe.main.unforked()
    if shown.state.recipe.followed or (change.protocol and isinstance(shown.run.protocol.class_weight, dict)):
        return None
    if change.preset:
        settings = main.settings.changed(**change.settings)
        return replace(main, preset=change.preset, settings=settings, model=None)
    for name, value in change.settings.items():
        if link_name(name) not in main.model_settings:
            return None
        main = main.changed(link_name(name), value)
    for name, value in change.protocol.items():
        main = main.changed(name, value)
    return replace(main, without=(*main.without, *change.without)) if change.without else main
