"""Each visitor's last few uploads, kept in memory for their next pages.

A link names a table by its content, but only the visitor who uploaded it can open it. A visitor is a browser,
known by a random ticket in a cookie, together with the login that it holds.
"""

from __future__ import annotations

import secrets
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

from cachetools import TTLCache

COOKIE = "museviz-upload"
# Panel's cookie, and ours. Its value is signed with the time, so each login has another, even of one name.
LOGIN_COOKIE = "user"
HOURS = 2
BUDGET_BYTES = 1_000_000_000
# One visitor cannot push out more than this share of the others' files.
VISITOR_BYTES, VISITOR_TABLES = BUDGET_BYTES // 4, 5


class Kept(NamedTuple):
    thing: Any  # a Dataset, or a saved result
    code: str  # the Python that reads it
    size: int
    table: str  # its name in links, which comes from its content


class Visitor(NamedTuple):
    ticket: str
    login: str

    @staticmethod
    def of(cookies: Mapping[str, str]) -> Visitor:
        return Visitor(cookies.get(COOKIE) or secrets.token_urlsafe(), cookies.get(LOGIN_COOKIE, ""))

    @property
    def is_logged_in(self) -> bool:
        return bool(self.login)


def _size_of(uploads: tuple[Kept, ...]) -> int:
    return sum(upload.size for upload in uploads)


# A visitor's uploads are listed from the one used last.
_kept: TTLCache = TTLCache(BUDGET_BYTES, HOURS * 3600, getsizeof=_size_of)
_lock = threading.Lock()


def keep(visitor: Visitor, upload: Kept) -> bool:
    """Whether the upload is small enough to keep. Those unused for longest make room for it."""
    if upload.size > VISITOR_BYTES:
        return False
    with _lock:
        others = (one for one in _kept.get(visitor, ()) if one.table != upload.table)
        uploads = (upload, *others)[:VISITOR_TABLES]
        while _size_of(uploads) > VISITOR_BYTES:
            uploads = uploads[:-1]
        _kept[visitor] = uploads
    return True


def find(visitor: Visitor, table: str | None = None) -> Kept | None:
    """The visitor's upload of that table, or else the one that they used last. Its time starts again."""
    with _lock:
        found = next((one for one in _kept.get(visitor, ()) if table in (None, one.table)), None)
    if found:
        keep(visitor, found)
    return found


def forget(ticket: str | None) -> None:
    """Drop all that a browser uploaded, under any login."""
    with _lock:
        for visitor in [visitor for visitor in _kept if visitor.ticket == ticket]:
            del _kept[visitor]


def drop_expired() -> None:
    with _lock:
        _kept.expire()
