"""Which runs a course needs: those of its steps, all that its controls can reach, and its what-ifs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from museviz._errors import InputError
from museviz.datasets.wording import quoted
from museviz.labs.course import Course, naming
from museviz.labs.guide import links
from museviz.labs.guide.telling import Runs, result_in, tell_in
from museviz.labs.shared.address import as_text, write_query
from museviz.labs.shared.jobs import Unwatched
from museviz.labs.shared.lessons import Lesson
from museviz.labs.shared.own_data import OWN
from museviz.labs.site.recordings import TABS, Order
from museviz.labs.site.stream_recording import key_rows
from museviz.labs.stream.place import for_other_data
from museviz.labs.stream.recipe import MAX_FORKS, Fork
from museviz.runs.recording.forks import FORBIDDABLE

MAX_RUNS = 2000


@dataclass
class Plan:
    """`orders` has one for each run, and `lessons` is what the pages are told."""

    orders: dict[str, Order] = field(default_factory=dict)
    lessons: dict[str, dict[str, Any]] = field(default_factory=dict)

    @staticmethod
    def of(course: Course) -> Plan:
        plan = Plan()
        for number, lesson in enumerate(course.lessons.values(), 1):
            if not lesson.lacks:
                where = f"Lesson {number} ({lesson.name})"
                _check_static(lesson, where)
                with naming(where):
                    plan.lessons[lesson.name] = _Lesson(lesson, plan.orders).for_the_page()
        if not plan.lessons:
            raise InputError("No lesson of this course can be built here.")
        return plan


def _check_static(lesson: Lesson, where: str) -> None:
    """Refuse what only the full labs can show."""
    tabs, serve = TABS[lesson.lab], "Take it out, or show this course with museviz serve --course."
    for number, step in enumerate(lesson.steps, 1):
        if (tab := step.fields.get("tab", tabs[0])) not in tabs:
            held = ", ".join(tabs)
            raise InputError(
                f"{where}, step {number}: static pages have {held}, but no tab {quoted(tab)}. {serve}"
            )
        if "seeds" in step.fields:
            raise InputError(f"{where}, step {number}: seeds is for a tab that static pages lack. {serve}")
    for name, given in (lesson.controls or {}).items():
        if not _offered(lesson, name, given):
            raise InputError(
                f"{where}: static pages need the values of the control {name}, as {name} = [...]."
            )


def _offered(lesson: Lesson, name: str, given: list[Any]) -> list[Any]:
    """A control that lists no values offers both, if it has two."""
    setting = links.controls_of(lesson)[name]
    both = [True, False] if isinstance(setting.default, bool) else list(setting.choices or ())
    given = given or (both if len(both) == 2 else [])
    return [value if value == OWN else setting.parse(as_text(value)) for value in given]


class _Lesson:
    def __init__(self, lesson: Lesson, orders: dict[str, Order]) -> None:
        self._lesson, self._orders = lesson, orders
        self._recipes: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._own = [links.recipe_for(lesson, step.fields) for step in lesson.steps]
        self._own_links = [links.link_of(recipe) for recipe in self._own]
        self._told = [
            tell_in(lesson, page, link, Unwatched()) for page, link in enumerate(self._own_links, 1)
        ]

    def for_the_page(self) -> dict[str, Any]:
        lesson, starts = self._lesson, [self._number(recipe) for recipe in self._own]
        controls = {name: _offered(lesson, name, given) for name, given in (lesson.controls or {}).items()}
        forks = dict(self._forks())
        # The list grows as it is read, until the controls reach nothing new.
        runs = [self._run(recipe, controls) for recipe in self._recipes]
        for (parent, event), fork in forks.items():
            runs[parent]["forks"][event], runs[fork]["parent"] = fork, parent
        steps = [
            {
                "run": run,
                "told": told,
                "named": bool(step.named),
                "play": step.play,
                "card": lesson.card(page),
            }
            for page, (step, run, told) in enumerate(zip(lesson.steps, starts, self._told, strict=True), 1)
        ]
        return {
            **{"title": lesson.title, "lab": lesson.lab, "dark": lesson.dark, "steps": steps, "runs": runs},
            "tabs": TABS[lesson.lab],
            "controls": [self._control(name, values, runs) for name, values in controls.items()],
        }

    def _number(self, recipe: Any) -> int:
        if recipe not in self._numbers:
            if len(self._recipes) == MAX_RUNS:
                raise InputError(f"its controls reach more than {MAX_RUNS:,} runs. Give them fewer values.")
            self._numbers[recipe] = len(self._recipes)
            self._recipes.append(recipe)
        return self._numbers[recipe]

    def _control(self, name: str, values: list[Any], runs: list[dict[str, Any]]) -> dict[str, Any]:
        setting = links.controls_of(self._lesson)[name]
        shown = {*values, *(run["values"].get(name, values[0]) for run in runs)}
        texts = {one: links.value_title(self._lesson, name, one) for one in shown if isinstance(one, str)}
        return {"name": name, "label": setting.label, "help": setting.help, "values": values, "texts": texts}

    def _run(self, recipe: Any, controls: dict[str, list[Any]]) -> dict[str, Any]:
        lesson, values, order = self._lesson, links.values_of(recipe), self._order(recipe)
        link, away = order.fields, []
        steps = zip(lesson.steps, self._own, self._own_links, self._told, strict=True)
        for page, (step, own, own_link, told) in enumerate(steps, 1):
            away.append("" if own_link == link else links.way_back(lesson, own, link))
            if own_link != link and links.follows(step, own_link, link):
                order.followers[f"{lesson.name} {page}"] = step, links.place_for(lesson, step.fields)
            place = told.place if own_link["data"] == link["data"] else for_other_data(told.place)
            if lesson.lab == "stream" and place not in order.places:
                order.places.append(place)
        return {
            **{"order": order.number, "fields": link, "away": away, "forks": {}},
            "values": {name: values[name] for name in controls if name in values},
            "moves": {
                name: [self._number(links.moved(lesson, recipe, name, value)) for value in offered]
                for name, offered in controls.items()
                if name in values
            },
        }

    def _order(self, recipe: Any) -> Order:
        lesson, fields = self._lesson, links.link_of(recipe)
        data = lesson.data if OWN in (fields["data"], fields.get("pin_data")) else None
        # Lessons share a run, unless it is of one's own data or model.
        key = f"{lesson.lab}{write_query(fields)} {lesson.name * bool(data is not None or lesson.model)}"
        model, with_rows = lesson.model and lesson.model.template, data is None or lesson.publish_rows
        return self._orders.setdefault(
            key, Order(len(self._orders), lesson.lab, fields, data, model, with_rows)
        )

    def _forks(self) -> Iterator[tuple[tuple[int, str], int]]:
        """The run without each event at which a step stands or stops."""
        for lineup, told in zip(self._own, self._told, strict=True):
            result = result_in(self._lesson, lineup, Unwatched())
            if (
                not (isinstance(result, Runs) and result.run.replay.end.scores)
                or len(lineup.main.forks) == MAX_FORKS
            ):
                continue
            events = result.run.events
            events = events[
                events["row"].isin(key_rows(result.run, told.place)) & events["kind"].isin(FORBIDDABLE)
            ]
            for row, kind in events[["row", "kind"]].itertuples(index=False):
                fork = replace(lineup, main=lineup.main.forked(Fork(row, (("forbid", kind),))))
                yield (self._number(lineup), f"{row} {kind}"), self._number(fork)
