"""Which runs a course needs: those of its steps, all that its controls can reach, and its what-ifs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import catalogue
from museviz.labs.attributes import recipe as attributes
from museviz.labs.attributes import viewer
from museviz.labs.course import Course, recipe_for
from museviz.labs.shared.address import as_text, write_query
from museviz.labs.shared.lessons import Lesson
from museviz.labs.shared.own_data import OWN
from museviz.labs.site.recordings import Order, key_rows, run_of
from museviz.labs.stream import place
from museviz.labs.stream import recipe as stream
from museviz.labs.stream.lineup import Lineup
from museviz.runs.recording.forks import FORBIDDABLE

MAX_RUNS = 2000
_TITLES = catalogue().set_index("name")["title"].to_dict() | {"ad": "AD", "wilks": "Wilks’ Λ"}


@dataclass
class Plan:
    """`orders` has one for each file of a run, and `lessons` is what the pages are told."""

    orders: dict[str, Order] = field(default_factory=dict)
    lessons: dict[str, dict[str, Any]] = field(default_factory=dict)

    @staticmethod
    def of(course: Course) -> Plan:
        plan, lessons = Plan(), list(course.lessons.values())
        for lesson, following in zip(lessons, [*lessons[1:], None], strict=True):
            try:
                plan.lessons[lesson.name] = _Lesson(lesson, plan.orders).told(following)
            except InputError as error:
                raise InputError(f"The lesson {lesson.name}: {error}") from None
        return plan


class _Lesson:
    def __init__(self, lesson: Lesson, orders: dict[str, Order]) -> None:
        self._lesson, self._orders, self._is_stream = lesson, orders, lesson.lab == "stream"
        known = stream.LINK_FIELDS if self._is_stream else attributes.LINK_FIELDS
        self._settings: Mapping[str, Setting] = {**known, **(lesson.model.settings if lesson.model else {})}
        self._recipes: list[Any] = []
        read_place = place.read_place if self._is_stream else viewer.read_place
        self._places = [dict(read_place(step.fields)[0]) for step in lesson.steps]
        self._starts = [self._number(recipe_for(lesson, step.fields)) for step in lesson.steps]

    def told(self, following: Lesson | None) -> dict[str, Any]:
        controls = {name: self._offered(name, given) for name, given in (self._lesson.controls or {}).items()}
        controls = {name: values for name, values in controls.items() if values}
        forks = dict(self._forks()) if self._is_stream else {}
        # The list grows as it is read, until the controls reach nothing new.
        runs = [self._run(recipe, controls) for recipe in self._recipes]
        for (parent, event), fork in forks.items():
            runs[parent]["forks"][event], runs[fork]["parent"] = fork, parent
        steps = zip(self._lesson.steps, self._starts, self._places, strict=True)
        return {
            "title": self._lesson.title,
            "lab": self._lesson.lab,
            "steps": [
                {"run": run, "place": at, "play": step.play, "card": self._lesson.card(page, following)}
                for page, (step, run, at) in enumerate(steps, 1)
            ],
            "controls": [self._control(name, values) for name, values in controls.items()],
            "runs": runs,
        }

    def _number(self, recipe: Any) -> int:
        if recipe not in self._recipes:
            self._recipes.append(recipe)
        if len(self._recipes) > MAX_RUNS:
            raise InputError(f"its controls reach more than {MAX_RUNS:,} runs. Give them fewer values.")
        return self._recipes.index(recipe)

    def _offered(self, name: str, given: list[Any]) -> list[Any]:
        """A control that lists no values offers both, if it has two."""
        setting = self._settings[name]
        both = [True, False] if isinstance(setting.default, bool) else list(setting.choices or ())
        given = given or (both if len(both) == 2 else [])
        return [value if value == OWN else setting.parse(as_text(value)) for value in given]

    def _control(self, name: str, values: list[Any]) -> dict[str, Any]:
        setting, lesson = self._settings[name], self._lesson
        own = lesson.data.name if name == "data" and lesson.data else lesson.model and lesson.model.title
        shown = {*values, *(self._values(recipe).get(name, values[0]) for recipe in self._recipes)}
        texts = {
            one: own if one == OWN else _TITLES.get(one, one.title()) for one in shown if isinstance(one, str)
        }
        return {"name": name, "label": setting.label, "help": setting.help, "values": values, "texts": texts}

    def _values(self, recipe: Any) -> dict[str, Any]:
        return recipe.values() if self._is_stream else {"data": recipe.data, **recipe.settings.as_dict()}

    def _moved(self, recipe: Any, name: str, value: Any) -> Any:
        is_own_model = (name, value) == ("preset", OWN)
        return recipe.of_model(self._lesson.model) if is_own_model else recipe.changed(name, value)

    def _run(self, recipe: Any, controls: dict[str, list[Any]]) -> dict[str, Any]:
        values, order = self._values(recipe), self._order(recipe)
        order.places += [at for at in self._places if at not in order.places]
        return {
            "file": order.name,
            "fields": order.fields,
            "values": {name: values[name] for name in controls if name in values},
            "moves": {
                name: [self._number(self._moved(recipe, name, value)) for value in offered]
                for name, offered in controls.items()
                if name in values
            },
            "forks": {},
        }

    def _order(self, recipe: Any) -> Order:
        lesson = self._lesson
        linked = Lineup(recipe, offered=lesson.model) if self._is_stream else recipe
        fields = {name: as_text(value) for name, value in linked.fields().items()}
        # Lessons share a run, unless it is of one's own data or model.
        key = f"{lesson.lab}{write_query(fields)} {lesson.name * bool(lesson.data or lesson.model)}"
        model = lesson.model.template if lesson.model else None
        return self._orders.setdefault(
            key, Order(f"{len(self._orders)}", lesson.lab, fields, lesson.data, model)
        )

    def _forks(self) -> Iterator[tuple[tuple[int, str], int]]:
        """The run without each event at which a step stands or stops."""
        for parent, at in zip(self._starts, self._places, strict=True):
            recipe = self._recipes[parent]
            run = run_of(self._order(recipe))[0]
            events = run.events[
                run.events["row"].isin(key_rows(run, at)) & run.events["kind"].isin(FORBIDDABLE)
            ]
            for row, kind in events[["row", "kind"]].itertuples(index=False) if run.replay.end.scores else ():
                fork = recipe.forked(stream.Fork(row, (("forbid", kind),)))
                yield (parent, f"{row} {kind}"), self._number(fork)
