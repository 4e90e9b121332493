"""Lessons: each is a few steps in one lab, and each step is a link with some words. They are kept as TOML."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.wording import choices, quoted
from museviz.labs.shared import assets
from museviz.labs.shared.address import as_text, write_query

LABS = ("stream", "attributes")
_KINDS = {str: "text in quotes", bool: "true or false", list: "a list in [ ]", dict: "a table in { }"}


@dataclass(frozen=True)
class Step:
    text: str
    fields: Mapping[str, str]  # of its link
    question: str = ""
    choices: tuple[str, ...] = ()
    answer: str = ""  # the right choice, which the next step tells
    play: bool = False  # whether it starts playing, although its link names a row


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    title: str
    lab: str
    steps: tuple[Step, ...]
    # The only controls on show, each with the values that a static site offers. None shows all.
    controls: Mapping[str, list[Any]] | None = None
    data: Dataset | None = field(default=None, repr=False)  # a teacher's own rows
    model: Any = None  # and their own model

    def link(self, page: int = 1) -> str:
        return self.lab + write_query({**self.steps[page - 1].fields, "lesson": self.name})

    def is_about(self, route: str, data: object) -> bool:
        offered = map(as_text, (self.controls or {}).get("data", ()))
        return self.lab == route and data in {*(step.fields["data"] for step in self.steps), *offered}

    def card(self, page: int, following: Lesson | None = None) -> dict[str, Any]:
        """What `lesson.js` shows of a step, counted from 1."""
        step, before = self.steps[page - 1], self.steps[page - 2] if page > 1 else None
        return {
            **{"title": self.title, "page": page, "pages": len(self.steps)},
            **{"text": step.text, "question": step.question, "choices": list(step.choices)},
            "asked": before and {"question": before.question, "answer": before.answer},
            "following": following and {"title": following.title, "link": following.link()},
        }


def checked(
    given: Any, where: str, required: Mapping[str, type], optional: Mapping[str, Any]
) -> dict[str, Any]:
    """A TOML table, if its keys and their kinds of value are right. `where` is its place in the file."""
    known = {**required, **optional}
    if not isinstance(given, dict):
        raise InputError(f"{where} must be a table.")
    for key, value in given.items():
        if key not in known:
            raise InputError(f"{where} has the unknown key {quoted(key)}. {choices(key, list(known))}")
        if not isinstance(value, known[key]):
            wanted = " or ".join(words for kind, words in _KINDS.items() if issubclass(kind, known[key]))
            raise InputError(f"{where}: {key} must be {wanted}, not {quoted(value)}.")
    for key in required:
        if not given.get(key):
            raise InputError(f"{where} needs its {key}.")
    return given


def lesson_of(given: Any, where: str) -> Lesson:
    """Only the shape is checked here. `labs/course.py` checks the links against their lab."""
    optional = {"lab": str, "link": dict, "controls": list | dict, "model": str}
    checked(given, where, {"name": str, "title": str, "steps": list}, optional)
    if not (given["name"].isascii() and given["name"].replace("-", "").replace("_", "").isalnum()):
        raise InputError(f"{where}: name goes in links, so it takes only letters, digits, - and _.")
    where = f"{where} ({given['name']})"
    if (lab := given.get("lab", LABS[0])) not in LABS:
        raise InputError(f"{where}: lab must be {' or '.join(LABS)}, not {quoted(lab)}.")
    steps = (
        _step(one, given.get("link", {}), f"{where}, step {n}") for n, one in enumerate(given["steps"], 1)
    )
    controls = given.get("controls")
    controls = {str(name): [] for name in controls} if isinstance(controls, list) else controls
    checked(controls or {}, f"{where}, controls", {}, dict.fromkeys(controls or (), list))
    return Lesson(given["name"], given["title"], lab, tuple(steps), controls)


def _step(given: Any, shared: dict[str, Any], where: str) -> Step:
    optional = {"link": dict, "question": str, "choices": list, "answer": str, "play": bool}
    checked(given, where, {"text": str}, optional)
    fields = {name: as_text(value) for name, value in (shared | given.get("link", {})).items()}
    offered, answer = tuple(map(str, given.get("choices", ()))), given.get("answer", "")
    # A blank line parts paragraphs. Other line breaks only keep the file readable.
    text = "\n".join(" ".join(part.split()) for part in given["text"].strip().split("\n\n"))
    if "data" not in fields:
        raise InputError(f'{where} names no data. Give it, or its lesson, link = {{ data = "lines" }}.')
    if answer and answer not in offered:
        raise InputError(f"{where}: the answer {quoted(answer)} is not one of its choices.")
    return Step(text, fields, given.get("question", ""), offered, answer, given.get("play", False))


def following(lesson: Lesson) -> Lesson | None:
    later = list(LESSONS.values())[list(LESSONS).index(lesson.name) + 1 :]
    return later[0] if later else None


OURS = assets.LABS / "lessons.toml"
# `museviz serve --course` puts a teacher's lessons here.
LESSONS = {
    table["name"]: lesson_of(table, OURS.name) for table in tomllib.loads(assets.read(OURS.name))["lessons"]
}
