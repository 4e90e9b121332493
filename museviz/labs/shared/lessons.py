"""Lessons: each is a few steps in one lab, and each step is a link with some words. They are kept as TOML."""

from __future__ import annotations

import importlib.util
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.wording import choices, quoted
from museviz.labs.shared import assets
from museviz.labs.shared.address import as_text, write_query

LABS = ("stream", "attributes")
# A link may give these by name, as `row = "first.drift.row"`.
_NAMED = {"stream": ("row", "start", "stop"), "attributes": ("step",)}
_THEMES = ("default", "light", "dark")
_KINDS = {str: "text in quotes", bool: "true or false", list: "a list in [ ]", dict: "a table in { }"}
_STEP_KEYS = {
    **{"link": dict | str, "play": bool, "claims": list, "follows": list},
    **{"question": str, "choices": list, "answer": str},
}


@dataclass(frozen=True)
class Step:
    text: str
    fields: Mapping[str, str]  # of its link, but for those that are `named`
    question: str = ""
    choices: tuple[str, ...] = ()
    answer: str = ""  # the right choice, which the next step tells; the last step tells its own
    play: bool = False  # whether it starts playing, although its link names a row
    named: Mapping[str, str] = field(default_factory=dict)  # fields whose values come from the run
    claims: tuple[str, ...] = ()  # comparisons that hold of any run that its words are true of
    follows: tuple[str, ...] = ()  # the controls that its words follow; any other leaves its run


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
    publish_rows: bool = False  # whether a static site may hold single rows of `data`
    dark: bool = False
    needs: str = ""  # an optional package

    @property
    def lacks(self) -> str:
        """A sentence, if the lesson cannot run here."""
        if not self.needs or importlib.util.find_spec(self.needs):
            return ""
        return f"This lesson needs the Python package {self.needs}, which is not installed."

    def link(self, page: int = 1) -> str:
        rest = {"lesson": self.name, **({"page": page} if page > 1 else {})}
        theme = {"theme": "dark"} if self.dark else {}
        return self.lab + write_query({**self.steps[page - 1].fields, **rest, **theme})

    def is_about(self, route: str, data: object) -> bool:
        offered = map(as_text, (self.controls or {}).get("data", ()))
        return self.lab == route and data in {*(step.fields["data"] for step in self.steps), *offered}

    def card(self, page: int, following: Lesson | None = None) -> dict[str, Any]:
        """What `lesson.js` shows of a step, counted from 1, but for the words, which depend on the run."""
        step, before = self.steps[page - 1], self.steps[page - 2] if page > 1 else None
        return {
            **{
                "name": self.name,
                "lab": self.lab,
                "title": self.title,
                "page": page,
                "pages": len(self.steps),
            },
            **{"choices": list(step.choices), "answer": step.answer},
            "earlier_answer": before and before.answer,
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
    """Only the shape is checked here. `labs/course.py` checks each step against its lab and its run."""
    optional = {"lab": str, "link": dict | str, "controls": list | dict, "model": str, "needs": str}
    checked(given, where, {"name": str, "title": str, "steps": list}, optional)
    if not (given["name"].isascii() and given["name"].replace("-", "").replace("_", "").isalnum()):
        raise InputError(f"{where}: name goes in links, so it takes only letters, digits, - and _.")
    where = f"{where} ({given['name']})"
    if (lab := given.get("lab", LABS[0])) not in LABS:
        raise InputError(f"{where}: lab must be {' or '.join(LABS)}, not {quoted(lab)}.")
    if (needs := given.get("needs", "")) and not needs.isidentifier():
        raise InputError(f"{where}: needs takes the name of one package, not {quoted(needs)}.")
    controls = given.get("controls")
    controls = {str(name): [] for name in controls} if isinstance(controls, list) else controls
    checked(controls or {}, f"{where}, controls", {}, dict.fromkeys(controls or (), list))
    steps: list[Step] = []
    themes: list[Any] = []
    for number, one in enumerate(given["steps"], 1):
        here = f"{where}, step {number}"
        checked(one, here, {"text": str}, _STEP_KEYS)
        link = _link(given.get("link", {})) | _link(one.get("link", {}))
        themes.append(theme := link.pop("theme", themes[0] if themes else "light"))
        if theme not in _THEMES:
            raise InputError(f"{here}: theme must be light or dark, not {quoted(theme)}.")
        if (theme == "dark") != (themes[0] == "dark"):
            raise InputError(f"{here}: a lesson has one theme, which its first step sets.")
        steps.append(_step(one, link, lab, here))
    return Lesson(
        given["name"], given["title"], lab, tuple(steps), controls, dark=themes[0] == "dark", needs=needs
    )


def _link(given: dict[str, Any] | str) -> dict[str, Any]:
    """A table of fields, or a lab's address as it was copied. That may name a lesson or an upload too."""
    fields = dict(parse_qsl(urlsplit(given).query or given)) if isinstance(given, str) else given
    return {name: value for name, value in fields.items() if name not in ("lesson", "page", "table")}


def _step(given: dict[str, Any], link: dict[str, Any], lab: str, where: str) -> Step:
    named = {
        name: value
        for name, value in link.items()
        if name in _NAMED[lab] and isinstance(value, str) and not value.isdigit()
    }
    fields = {name: as_text(value) for name, value in link.items() if name not in named}
    question, answer = given.get("question", ""), given.get("answer", "")
    offered, claims, follows = (
        tuple(map(str, given.get(key, ()))) for key in ("choices", "claims", "follows")
    )
    # A blank line parts paragraphs. Other line breaks only keep the file readable.
    text = "\n".join(" ".join(part.split()) for part in given["text"].strip().split("\n\n"))
    if "data" not in fields:
        raise InputError(f'{where} names no data. Give it, or its lesson, link = {{ data = "lines" }}.')
    if answer and answer not in offered:
        raise InputError(f"{where}: the answer {quoted(answer)} is not one of its choices.")
    if question and (len(offered) < 2 or len(set(offered)) < len(offered)):
        raise InputError(f"{where}: a question needs two or more choices, all different.")
    if offered and not question:
        raise InputError(f"{where} has choices, but no question.")
    if given.get("play") and lab != "stream":
        raise InputError(f"{where}: only the stream lab has play. Here a link with no step plays.")
    return Step(text, fields, question, offered, answer, given.get("play", False), named, claims, follows)


def following(lesson: Lesson) -> Lesson | None:
    later = list(LESSONS.values())[list(LESSONS).index(lesson.name) + 1 :]
    return later[0] if later else None


OURS = assets.LABS / "lessons.toml"
# `museviz serve --course` puts a teacher's lessons here.
LESSONS = {
    table["name"]: lesson_of(table, OURS.name) for table in tomllib.loads(assets.read(OURS.name))["lessons"]
}
