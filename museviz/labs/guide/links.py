"""A lesson's links: what each one computes, and how two of them differ."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import catalogue
from museviz.datasets.wording import choices, quoted
from museviz.labs.attributes import recipe as attributes
from museviz.labs.attributes.viewer import PLACE
from museviz.labs.shared.address import IGNORED, as_text, read_query
from museviz.labs.shared.lessons import Lesson, Step
from museviz.labs.shared.own_data import OWN
from museviz.labs.stream import recipe as stream
from museviz.labs.stream.lineup import PIN, Lineup, lineup_fields
from museviz.labs.stream.place import PLACE_FIELDS
from museviz.runs.recording.record import KINDS

_TITLES = catalogue().set_index("name")["title"].to_dict()
_TITLES |= {"ad": "AD", "wilks": "Wilks’ Λ", "adwin": "ADWIN", "ddm": "DDM", "eddm": "EDDM"}


def recipe_for(lesson: Lesson, fields: Mapping[str, str]) -> Any:
    """What a link computes: a Lineup, or the attribute lab's Recipe. It refuses a bad field."""
    recipe: Any
    if lesson.lab == "stream":
        recipe, complaints = Lineup.from_query(fields, lesson.model)
        known = lineup_fields(lesson.model)
    else:
        (recipe, complaints), known = attributes.Recipe.from_query(fields), {*attributes.LINK_FIELDS}
    known |= place_fields(lesson).keys()
    for name in sorted(fields.keys() - known):
        offered = sorted(one for one in known if name.startswith(PIN) or not one.startswith(PIN))
        raise InputError(f"The {lesson.lab} lab has no field {quoted(name)}. {choices(name, offered)}")
    for complaint in complaints:
        raise InputError(complaint.removeprefix(IGNORED))
    if OWN in (fields.get("data"), fields.get(f"{PIN}data")) and lesson.data is None:
        raise InputError("To use a file of your own, give it a name in a [data.NAME] table.")
    return recipe


def place_fields(lesson: Lesson) -> Mapping[str, Setting]:
    return PLACE_FIELDS if lesson.lab == "stream" else PLACE


def place_for(lesson: Lesson, fields: Mapping[str, str]) -> dict[str, Any]:
    """Where a link looks. It refuses a bad field."""
    place, complaints = read_query(place_fields(lesson).values(), fields)
    for complaint in complaints:
        raise InputError(complaint.removeprefix(IGNORED))
    for kind in filter(None, place.get("halt", "").split(",")):
        if kind not in KINDS:
            raise InputError(f"halt takes kinds of event, and {quoted(kind)} is none. {choices(kind, KINDS)}")
    return place


def link_of(recipe: Any) -> dict[str, str]:
    return {name: as_text(value) for name, value in recipe.fields().items()}


def controls_of(lesson: Lesson) -> dict[str, Setting]:
    """The fields that a control can change."""
    if lesson.lab != "stream":
        return {"data": attributes.DATA, **attributes.SETTINGS}
    fields = {**stream.LINK_FIELDS, **(lesson.model.settings if lesson.model else {})}
    return {name: setting for name, setting in fields.items() if name not in ("forks", "without")}


def values_of(recipe: Any) -> dict[str, Any]:
    """What each control shows."""
    if isinstance(recipe, Lineup):
        return recipe.main.values()
    return {"data": recipe.data, **recipe.settings.as_dict()}


def moved(lesson: Lesson, recipe: Any, name: str, value: Any) -> Any:
    """The recipe after a control has been set."""
    if not isinstance(recipe, Lineup):
        return recipe.changed(name, value)
    is_own_model = (name, value) == ("preset", OWN)
    main = recipe.main.of_model(lesson.model) if is_own_model else recipe.main.changed(name, value)
    return replace(recipe, main=main)


def value_title(lesson: Lesson, name: str, value: Any) -> str:
    """A control's value as the page writes it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if not isinstance(value, str):
        return f"{value:,}"
    if value == OWN:
        return lesson.data.name if name == "data" and lesson.data else lesson.model.title
    return _TITLES.get(value, value if name == "data" else value.title())


def differences(own: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    """The fields in which two links differ."""
    return [name for name in {**own, **other} if own.get(name) != other.get(name)]


def follows(step: Step, own: Mapping[str, str], other: Mapping[str, str]) -> bool:
    """Whether a step, whose `own` link is given, means to speak of the `other` link's run too."""
    return set(differences(own, other)) <= set(step.follows)


def way_back(lesson: Lesson, own: Any, other: Mapping[str, str]) -> str:
    """The sentence that says which run a step is about, to a student who has left it for the `other` link."""
    controls, values = controls_of(lesson), values_of(own)
    names = differences(link_of(own), other)
    settings = [
        f"“{controls[name].label}” is {value_title(lesson, name, values[name])}"
        for name in names
        if name in controls and name in values
    ]
    if settings:
        return f"These words are about another run, in which {' and '.join(settings)}."
    if "forks" in names and "forks" not in link_of(own):
        return "These words are about the run before your what-if."
    return "These words are about another run than the one on show."
