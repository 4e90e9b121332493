"""The last file that each browser uploaded, kept in memory for its next page.

A browser holds a random ticket in a cookie. No link holds it, so a shared link gives nobody else the data.
"""

from __future__ import annotations

import secrets
import threading
from typing import Any, NamedTuple

from cachetools import TTLCache

COOKIE = "museviz-upload"
HOURS = 2
BUDGET_BYTES = 1_000_000_000
# One visitor cannot push out more than this share of the others' files.
LARGEST_BYTES = BUDGET_BYTES // 4


class Kept(NamedTuple):
    thing: Any  # a Dataset, or a saved result
    code: str  # the Python that reads it
    size: int


_kept: TTLCache = TTLCache(BUDGET_BYTES, HOURS * 3600, getsizeof=lambda kept: kept.size)
_lock = threading.Lock()


def keep(upload: Kept) -> str | None:
    """The ticket for an upload, or None if it is too large. Those unused for longest make room for it."""
    if upload.size > LARGEST_BYTES:
        return None
    ticket = secrets.token_urlsafe()
    with _lock:
        _kept[ticket] = upload
    return ticket


def find(ticket: str | None) -> Kept | None:
    """The upload for a ticket. Its time starts again."""
    with _lock:
        if upload := _kept.get(ticket):
            _kept[ticket] = upload
        return upload


def forget(ticket: str | None) -> None:
    with _lock:
        _kept.pop(ticket, None)


def drop_expired() -> None:
    with _lock:
        _kept.expire()
