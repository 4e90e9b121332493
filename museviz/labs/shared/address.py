"""A lab's state in its URL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

import param

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.labs.shared import assets
from museviz.plots.panel_patches import PlainComponent

IGNORED = "Ignored in the link: "


class Address(PlainComponent):
    """The browser's address bar. It calls `on_travel(query)` when Back or Forward changes it."""

    link = param.Dict({"search": "", "entries": 0, "travels": 0})

    _esm = assets.script("shared/web/address.js")

    def __init__(self, on_travel: Callable[[dict[str, str]], None]) -> None:
        super().__init__(width=0, height=0, margin=0)
        self._on_travel, self._travels = on_travel, 0

    def write(self, fields: Mapping[str, Any], new_entry: bool = False) -> None:
        entries = self.link["entries"] + new_entry
        self.link = {"search": write_query(fields), "entries": entries, "travels": self._travels}

    def _handle_msg(self, data: Any) -> None:
        match data:
            case {"search": str(search), "travels": int(travels)}:
                self._travels = travels
                self._on_travel(dict(parse_qsl(search.removeprefix("?"))))


def read_query(settings: Iterable[Setting], query: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The good values in a query, and a sentence for each bad one. A bad value spoils no other."""
    values, complaints = {}, []
    for setting in settings:
        if setting.name in query:
            try:
                values[setting.name] = setting.parse(query[setting.name])
            except InputError as error:
                complaints.append(f"{IGNORED}{error}")
    return values, complaints


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def write_query(values: Mapping[str, Any]) -> str:
    return "?" + urlencode({name: as_text(value) for name, value in values.items()}, safe="~(),:")
