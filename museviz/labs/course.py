"""A course: a teacher's TOML file of lessons, with their own data and models. See docs/lessons.md."""

from __future__ import annotations

import inspect
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.reader import read_table
from museviz.datasets.reader.options import Options
from museviz.datasets.wording import choices, quoted
from museviz.labs.attributes import recipe as attributes
from museviz.labs.attributes.viewer import PLACE
from museviz.labs.shared.address import IGNORED, as_text, read_query
from museviz.labs.shared.lessons import OURS, Lesson, checked, lesson_of
from museviz.labs.shared.own_data import OWN
from museviz.labs.stream import recipe as stream
from museviz.labs.stream.models import OwnModel
from museviz.labs.stream.place import PLACE_FIELDS

_READING = {*inspect.signature(read_table).parameters, *inspect.signature(Options).parameters}


@dataclass(frozen=True)
class Course:
    title: str
    lessons: dict[str, Lesson]


def read_course(path: Path | None, load_model: Callable[[str], Any]) -> Course:
    """The course in a file, or ours. Any mistake in it is an InputError that names its place."""
    path = path or OURS
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path.name} is not TOML in UTF-8: {error}.") from None
    checked(tables, path.name, {"lessons": list}, {"title": str, "data": dict})
    own = {name: _read(path, name, table) for name, table in tables.get("data", {}).items()}
    lessons: dict[str, Lesson] = {}
    for number, table in enumerate(tables["lessons"], 1):
        lesson = lesson_of(table, f"{path.name}, lesson {number}")
        where = f"{path.name}, lesson {number} ({lesson.name})"
        if lesson.name in lessons:
            raise InputError(f"{where}: an earlier lesson has that name.")
        try:
            if "model" in table and lesson.lab != "stream":
                raise InputError("only a lesson in the stream lab can have a model.")
            model = OwnModel.of(load_model(table["model"])) if "model" in table else None
            lessons[lesson.name] = lesson = _with_own_data(replace(lesson, model=model), own)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        _check_links(lesson, where)
    return Course(tables.get("title", path.stem), lessons)


def _read(path: Path, name: str, table: Any) -> Dataset:
    where = f"{path.name}, data.{name}"
    options = dict(
        checked(table, where, {"file": str}, dict.fromkeys(_READING - {"source", "options"}, object))
    )
    if "labels" in options:
        options["labels"] = path.parent / str(options["labels"])
    try:
        data = read_table(path.parent / options.pop("file"), **options)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    data.name = name
    return data


def _with_own_data(lesson: Lesson, own: Mapping[str, Dataset]) -> Lesson:
    """A link cannot name a teacher's file, so it says "own", and the lesson holds the rows."""
    listed = map(as_text, (lesson.controls or {}).get("data", ()))
    names = sorted({*(step.fields["data"] for step in lesson.steps), *listed} & own.keys())
    if len(names) > 1:
        raise InputError(f"a lesson can use one file of your own, and this uses {' and '.join(names)}.")
    if not names:
        return lesson

    def renamed(name: str) -> str:
        return OWN if name in own else name

    steps = (
        replace(step, fields={**step.fields, "data": renamed(step.fields["data"])}) for step in lesson.steps
    )
    controls = lesson.controls and {
        name: [*map(renamed, values)] if name == "data" else values
        for name, values in lesson.controls.items()
    }
    return replace(lesson, steps=tuple(steps), controls=controls, data=own[names[0]])


def recipe_for(lesson: Lesson, fields: Mapping[str, str]) -> Any:
    """The recipe of a link in that lesson. A field that is unknown or bad is an InputError."""
    recipe: Any
    if lesson.lab == "stream":
        recipe, complaints = stream.Recipe.from_query(fields, lesson.model)
        known, place = [*stream.LINK_FIELDS, *recipe.model_settings], PLACE_FIELDS
    else:
        (recipe, complaints), known, place = (
            attributes.Recipe.from_query(fields),
            [*attributes.LINK_FIELDS],
            PLACE,
        )
    for name in sorted(fields.keys() - {*known, *place}):
        raise InputError(
            f"The {lesson.lab} lab has no field {quoted(name)}. {choices(name, [*known, *place])}"
        )
    for complaint in complaints + read_query(place.values(), fields)[1]:
        raise InputError(complaint.removeprefix(IGNORED))
    if recipe.data == OWN and lesson.data is None:
        raise InputError("To use a file of your own, give it a name in a [data.NAME] table.")
    return recipe


def _check_links(lesson: Lesson, where: str) -> None:
    links = [(f"step {number}", step.fields) for number, step in enumerate(lesson.steps, 1)]
    first = {name: text for name, text in lesson.steps[0].fields.items() if name != "forks"}
    settings = {**(stream.LINK_FIELDS if lesson.lab == "stream" else attributes.LINK_FIELDS)}
    settings |= lesson.model.settings if lesson.model else {}
    for name, values in (lesson.controls or {}).items():
        if name not in settings:
            raise InputError(f"{where}: there is no control {quoted(name)}. {choices(name, list(settings))}")
        links += [(f"control {name}", {**first, name: as_text(value)}) for value in values]
    for place, fields in links:
        try:
            recipe_for(lesson, fields)
        except InputError as error:
            raise InputError(f"{where}, {place}: {error}") from None
