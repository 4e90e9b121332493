"""A lab's state in its URL."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

from museviz._errors import InputError
from museviz._settings import Setting

IGNORED = "Ignored in the link: "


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


def write_query(values: Mapping[str, Any]) -> str:
    fields = {
        name: str(value).lower() if isinstance(value, bool) else value for name, value in values.items()
    }
    return "?" + urlencode(fields, safe="~(),:")
