"""What a user can tell the reader when a file leaves it in doubt."""

from __future__ import annotations

import dataclasses
import io
from collections.abc import Sequence
from typing import Any

from museviz._errors import InputError
from museviz.datasets.wording import choices, quoted


@dataclasses.dataclass(frozen=True)
class Options:
    """None means: work it out from the file. `read_table` describes each."""

    header: bool | None = None
    skip_lines: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: Sequence[str] | None = None
    sheet: str | None = None
    member: Sequence[str] | None = None
    header_lines: int | None = None
    time_format: str | None = None

    def __post_init__(self) -> None:
        if self.missing is not None:
            object.__setattr__(self, "missing", frozenset(["", *map(str, several(self.missing))]))
        if self.member is not None:
            object.__setattr__(self, "member", tuple(map(str, several(self.member))))
        skip, mark = self.skip_lines, self.delimiter
        for name, fits, allowed in (
            ("header", isinstance(self.header, bool), "True or False"),
            ("header_lines", isinstance(self.header_lines, int) and 1 <= self.header_lines <= 20, "1 to 20"),
            ("skip_lines", isinstance(skip, int) and 0 <= skip <= 10**6, "a number of lines"),
            ("delimiter", mark in list(",;\t| :~^"), "one of , ; | : ~ ^ or a tab or a space"),
            ("decimal", self.decimal in (".", ","), '"." or ","'),
            ("time_format", isinstance(self.time_format, str), 'a form such as "%d/%m/%Y", or "s"'),
            ("encoding", _is_encoding(self.encoding), 'the name of an encoding, such as "cp1251"'),
        ):
            if not fits and (value := getattr(self, name)) is not None:
                raise InputError(f"{name} must be {allowed}, not {quoted(value)}.")

    @classmethod
    def of(cls, given: dict[str, Any]) -> Options:
        known = [field.name for field in dataclasses.fields(cls)]
        for name in given.keys() - known:
            raise InputError(f"The reader has no option called {quoted(name)}. {choices(name, known)}")
        return cls(**given)


def several(value: Any) -> list[Any]:
    """One item, or many, as a list."""
    if value is None:
        return []
    return [value] if isinstance(value, str) or not hasattr(value, "__iter__") else list(value)


def _is_encoding(name: Any) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name or "ascii")
    except (LookupError, TypeError):
        return False
    return True
