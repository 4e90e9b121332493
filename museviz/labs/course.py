"""A course: a teacher's TOML file of lessons, with their own data and models. See docs/lessons.md."""

from __future__ import annotations

import contextlib
import inspect
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.reader import read_table
from museviz.datasets.reader.options import Options
from museviz.datasets.wording import choices, quoted
from museviz.labs.guide import links
from museviz.labs.guide.telling import tell_in
from museviz.labs.guide.words import parts_of
from museviz.labs.shared.address import as_text
from museviz.labs.shared.jobs import Unwatched
from museviz.labs.shared.lessons import OURS, Lesson, checked, lesson_of
from museviz.labs.shared.own_data import OWN
from museviz.labs.stream.lineup import PIN
from museviz.labs.stream.models import OwnModel

_DATA_FIELDS = ("data", f"{PIN}data")
_READING = {*inspect.signature(read_table).parameters, *inspect.signature(Options).parameters}


@dataclass(frozen=True)
class Course:
    title: str
    lessons: dict[str, Lesson]


@contextlib.contextmanager
def naming(where: str) -> Iterator[None]:
    """Put a place in the course's file before any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def read_course(path: Path | None, load_model: Callable[[str], Any]) -> Course:
    """The course in a file, or ours. Any mistake in it is an InputError that names its place.

    Each step's run is computed, since only that shows whether the step's rows and claims are in it.
    """
    path = path or OURS
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path.name} is not TOML in UTF-8: {error}.") from None
    checked(tables, path.name, {"lessons": list}, {"title": str, "data": dict})
    own = {name: _read(path, name, table) for name, table in tables.get("data", {}).items()}
    published = {name for name, table in tables.get("data", {}).items() if table.get("publish_rows")}
    lessons: dict[str, Lesson] = {}
    places = {}
    for number, table in enumerate(tables["lessons"], 1):
        lesson = lesson_of(table, f"{path.name}, lesson {number}")
        where = f"{path.name}, lesson {number} ({lesson.name})"
        with naming(where):
            if lesson.name in lessons:
                raise InputError("an earlier lesson has that name.")
            if "model" in table and lesson.lab != "stream":
                raise InputError("only a lesson in the stream lab can have a model.")
            model = OwnModel.of(load_model(table["model"])) if "model" in table and not lesson.lacks else None
            lessons[lesson.name] = lesson = _with_own_data(replace(lesson, model=model), own, published)
        if not lesson.lacks:
            places[where] = lesson
            _check_links(lesson, where)
    # The slow check comes last, so that a slip of the pen is told at once.
    for where, lesson in places.items():
        for page, step in enumerate(lesson.steps, 1):
            with naming(f"{where}, step {page}"):
                tell_in(lesson, page, step.fields, Unwatched())
    return Course(tables.get("title", path.stem), lessons)


def _read(path: Path, name: str, table: Any) -> Dataset:
    where = f"{path.name}, data.{name}"
    optional = {"publish_rows": bool, **dict.fromkeys(_READING - {"source", "options"}, object)}
    options = dict(checked(table, where, {"file": str}, optional))
    options.pop("publish_rows", None)
    if "labels" in options:
        options["labels"] = path.parent / str(options["labels"])
    with naming(where):
        data = read_table(path.parent / options.pop("file"), **options)
    data.name = name
    # Students can download their table, but not a column that the teacher dropped.
    data.original = data.original and data.original.without_left_out()
    return data


def _with_own_data(lesson: Lesson, own: Mapping[str, Dataset], published: set[str]) -> Lesson:
    """A link cannot name a teacher's file, so it says "own", and the lesson holds the rows."""
    listed = map(as_text, (lesson.controls or {}).get("data", ()))
    linked = (step.fields.get(name) for step in lesson.steps for name in _DATA_FIELDS)
    names = sorted(own.keys() & {*linked, *listed})
    if len(names) > 1:
        raise InputError(f"a lesson can use one file of your own, and this uses {' and '.join(names)}.")
    if not names:
        return lesson

    def renamed(name: str) -> str:
        return OWN if name in own else name

    steps = (
        replace(step, fields={k: renamed(v) if k in _DATA_FIELDS else v for k, v in step.fields.items()})
        for step in lesson.steps
    )
    controls = lesson.controls and {
        name: [*map(renamed, values)] if name == "data" else values
        for name, values in lesson.controls.items()
    }
    data, publish = own[names[0]], names[0] in published
    return replace(lesson, steps=tuple(steps), controls=controls, data=data, publish_rows=publish)


def _check_links(lesson: Lesson, where: str) -> None:
    settings = links.controls_of(lesson)

    def check_control(name: str) -> None:
        if name not in settings:
            raise InputError(f"there is no control {quoted(name)}. {choices(name, list(settings))}")

    for number, step in enumerate(lesson.steps, 1):
        with naming(f"{where}, step {number}"):
            links.recipe_for(lesson, step.fields)
            links.place_for(lesson, step.fields)
            parts_of(f"{step.text}\n{step.question}", None)
            for name in step.follows:
                check_control(name)
    first = {name: text for name, text in lesson.steps[0].fields.items() if name != "forks"}
    for name, values in (lesson.controls or {}).items():
        with naming(where):
            check_control(name)
        for value in values:
            with naming(f"{where}, control {name}"):
                links.recipe_for(lesson, {**first, name: as_text(value)})
