"""What a step says of a run, and where in that run it stands."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.wording import counted, quoted
from museviz.ial import importance
from museviz.labs.attributes.picture import PreparedResult, picture_for
from museviz.labs.guide.attribute_figures import attribute_figures
from museviz.labs.guide.links import place_for, recipe_for
from museviz.labs.guide.stream_figures import stream_figures
from museviz.labs.guide.words import Figures, parts_of, value_of
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.lessons import Lesson, Step
from museviz.labs.shared.own_data import Own, cache_key
from museviz.labs.stream.lineup import Lineup
from museviz.labs.stream.work import FAILURES, Runner
from museviz.plots.attributes.steps import steps_of
from museviz.runs.run import Run

_TOLD_BYTES = 10_000


@dataclass(frozen=True)
class Told:
    """A step's whole `place` in one run, and its `text` and `question` as `parts_of` gives them."""

    place: dict[str, Any]
    text: list[Any]
    question: list[Any]


@dataclass(frozen=True)
class Runs:
    """What a link to the stream lab shows."""

    run: Run
    behind: Run | None

    def figures(self, place: Mapping[str, Any]) -> Figures:
        return stream_figures(self.run, self.behind, place)

    def check(self, place: Mapping[str, Any]) -> None:
        """Refuse a place that the lab would pass over, or move to the nearest that there is."""
        run, rows = self.run, self.run.rows
        for name, last in (("row", rows.stop - 1), ("start", rows.stop - 1), ("stop", rows.stop)):
            if not 0 <= place.get(name, 0) <= last:
                raise InputError(f"{name} is {place[name]:,}, and the run has {counted(len(rows), 'row')}.")
        start, stop = place.get("start", 0), place.get("stop", rows.stop)
        if start >= stop:
            raise InputError(f"start is {start:,}, which is not before its stop, {stop:,}.")
        if not start <= place.get("row", start) < stop:
            raise InputError(f"row is {place['row']:,}, outside the rows in view, {start:,} to {stop - 1:,}.")
        count = len(run.feature_names)
        for name in ("x", "y"):
            if place.get(name, 0) >= count:
                raise InputError(f"{name} is {place[name]:,}, and the features are 0 to {count - 1:,}.")
        shuffles = 0 if run.data is None or run.data._shuffles is None else len(run.data._shuffles)
        if place.get("unshuffle", 0) > shuffles:
            raise InputError(
                f"unshuffle is {place['unshuffle']}, and the data has {counted(shuffles, 'shuffle')}."
            )


@dataclass(frozen=True)
class Training:
    """What a link to the attribute lab shows."""

    picture: PreparedResult
    ranking: Callable[[], Any]

    def figures(self, place: Mapping[str, Any]) -> Figures:
        return attribute_figures(self.picture, self.ranking, place)

    def check(self, place: Mapping[str, Any]) -> None:
        count = len(steps_of(self.picture.result, place.get("final", False)))
        if not 1 <= place.get("step", 1) <= count:
            raise InputError(f"step is {place['step']:,}, and this pass has {counted(count, 'step')}.")


def computed(recipe: Any, data: Dataset | None, job: Job) -> Runs | Training:
    """A recipe's result, through the labs' cache. A part of it that cannot apply is an InputError."""
    if isinstance(recipe, Lineup):
        runner = Runner(Own(data), job, {})
        _, run, behind = runner.lineup(recipe, lambda _: None)
        if trouble := FAILURES.get(run) or " ".join(runner.complaints):
            raise InputError(trouble)
        return Runs(run, behind)
    picture, complaints = picture_for(recipe, Own(data), None, job, lambda _: None)
    if complaints:
        raise InputError(complaints[0].partition(": ")[2])
    return Training(picture, functools.cache(lambda: _ranking(picture, job)))


def _ranking(picture: PreparedResult, job: Job) -> Any:
    recipe, data = picture.recipe.for_ranking(), picture.data
    assert data is not None
    return CACHE.get(
        cache_key(recipe, "ranking"),
        job,
        lambda: importance(data, columns=recipe.in_use(data), trust=recipe.trust, **recipe.keywords()),
        lambda _: _TOLD_BYTES,
    )


def tell(step: Step, place: Mapping[str, Any], result: Runs | Training) -> Told:
    """`place` is the part of the step's place that its link gives in numbers.

    It is an InputError if the run lacks something that the step names, or if one of its claims is false.
    """
    place, unplaced = dict(place), result.figures(place)
    for name, expression in step.named.items():
        value = value_of(expression, unplaced)
        if not isinstance(value, numbers.Integral):
            raise InputError(f"{name} must be a whole number, and {quoted(expression)} is not one.")
        place[name] = int(value)
    result.check(place)
    figures = result.figures(place)
    for claim in step.claims:
        if (holds := value_of(claim, figures)) not in (True, False):
            raise InputError(f"the claim {quoted(claim)} is no comparison.")
        if not holds:
            raise InputError(f"the claim {quoted(claim)} is false.")
    return Told(place, parts_of(step.text, figures), parts_of(step.question, figures))


def tell_in(lesson: Lesson, page: int, link: Mapping[str, str], job: Job) -> Told:
    """`tell` for the run of a link. A lesson's data is the same for all its students, so they share this."""
    step, recipe = lesson.steps[page - 1], recipe_for(lesson, link)

    def compute() -> Told:
        return tell(step, place_for(lesson, step.fields), result_in(lesson, recipe, job))

    return CACHE.get((lesson, page, recipe), job, compute, lambda _: _TOLD_BYTES)


def result_in(lesson: Lesson, recipe: Any, job: Job) -> Runs | Training:
    """`computed`, kept for the lesson's other steps even if it is of the teacher's own data."""
    if lesson.data is None:
        return computed(recipe, None, job)
    size = lesson.data.X.nbytes
    return CACHE.get((lesson, recipe), job, lambda: computed(recipe, lesson.data, job), lambda _: size)
