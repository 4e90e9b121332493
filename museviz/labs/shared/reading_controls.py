"""The reader's options as the upload dialog offers them, and its messages in the dialog's words."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets.wording import reworded

GUESS = "Work it out"
NO_TIME = "No column"


def _setting(name: str, label: str, help: str) -> Setting:
    return Setting(name, "", label, help)


def _marks(text: str) -> list[str]:
    return [] if text.lower() == "none" else [mark.strip() for mark in text.split(",")]


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,7}", text):
        raise InputError(f"A number of lines must be a whole number, not {text[:40]!r}.")
    return int(text)


# Options with a few answers, and what each answer means.
CHOSEN: dict[Setting, dict[str, Any]] = {
    _setting("header", "Header", "Whether the first line names the columns."): {"Yes": True, "No": False},
    _setting("decimal", "Decimal mark", "The mark before decimals."): {"Point": ".", "Comma": ","},
    _setting("delimiter", "Delimiter", "The mark between cells."): {
        "Comma": ",",
        "Semicolon": ";",
        "Tab": "\t",
        "Spaces": " ",
        **{mark: mark for mark in "|:~^"},
    },
}
# Options that are typed, and how to read each. An empty box leaves it to the reader.
TYPED: dict[Setting, Callable[[str], Any]] = {
    _setting("skip_lines", "Lines to skip", "How many lines stand above the table."): _count,
    _setting(
        "missing",
        "Missing marks",
        "What stands for a missing value, such as “NA, -999”. With “none”, only empty cells are missing.",
    ): _marks,
    _setting("encoding", "Encoding", "How the text is stored, such as utf-8, cp1251 or shift_jis."): str,
    _setting("sheet", "Sheet", "The name of the sheet to read, in a workbook."): str,
    _setting(
        "member", "Member", "The file to read in a zip, or the arrays in an npz or mat file, such as “X, y”."
    ): lambda text: [name.strip() for name in text.split(",")],
    _setting("header_lines", "Header lines", "How many lines the header has."): _count,
    _setting("time_format", "Time format", "How times are written, such as %d/%m/%Y, or s for seconds."): str,
}
TARGET = _setting("target", "Target", "The column that holds the labels.")
TIME = _setting("time", "Time", "The column that says when each row happened.")
LISTS = (
    _setting("one_hot", "One-hot target", "Several columns of 0 and 1 that together hold the labels."),
    _setting("drop", "Leave out", "Columns that the net should not see."),
    _setting("keep", "Keep", "Columns to use although they look like dates or ids."),
    _setting("as_text", "Read as text", "Columns whose values are categories, whatever they look like."),
)

_SETTINGS = {setting.name: setting for setting in (*CHOSEN, *TYPED, TARGET, TIME, *LISTS)}


def option(name: str, answer: str) -> Any:
    """The reader's value for what a control says. None leaves it to the reader."""
    setting = _SETTINGS[name]
    if setting in CHOSEN:
        return CHOSEN[setting].get(answer)
    return TYPED[setting](answer.strip()) if answer.strip() else None


def in_dialog_words(message: str) -> str:
    """A message of the reader's, with the dialog's controls in place of Python's keywords."""

    def control(name: str, given: list[str], is_list: bool) -> str:
        if name not in _SETTINGS:
            return "a file of labels"
        setting = _SETTINGS["one_hot" if name == "target" and is_list else name]
        answers = {str(meaning): answer for answer, meaning in CHOSEN.get(setting, {}).items()}
        value = ", ".join(answers.get(value, value) for value in given if value != "…") if given else "none"
        return f"“{setting.label}: {value}”" if value else f"“{setting.label}”"

    return reworded(message, control)
