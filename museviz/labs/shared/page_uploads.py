"""The uploads that one lab can show: those made in it, and those that the server keeps for its visitor."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import panel as pn
from cachetools import LRUCache

from museviz._errors import InputError
from museviz.labs.shared import kept_uploads
from museviz.labs.shared.kept_uploads import Kept, Visitor
from museviz.labs.shared.own_data import Own
from museviz.labs.shared.upload import for_lab


class PageUploads:
    """A lab in a notebook has no `visitor`. `as_own` wraps what `for_lab` makes of an upload."""

    def __init__(
        self, visitor: Visitor | None, saved_kind: type | None, as_own: Callable[[Any, str], Own[Any]]
    ) -> None:
        self.visitor, self._saved_kind, self._as_own = visitor, saved_kind, as_own
        # Back finds the very same object here, so the work done for it is not done again.
        self._shown: LRUCache = LRUCache(kept_uploads.VISITOR_TABLES)

    def add(self, upload: Kept) -> tuple[Own[Any], bool]:
        """The upload as the lab shows it, and whether it will be there for other pages too."""
        if self.visitor:
            pn.state.schedule_task("museviz-uploads", kept_uploads.drop_expired, period="1m")
        is_kept = self.visitor is None or kept_uploads.keep(self.visitor, upload)
        if not is_kept:
            # A page holds no more than one table that the server would not.
            self.clear()
        return self._wrapped(upload), is_kept

    def find(self, table: str) -> Own[Any] | None:
        return self._shown.get(table) or self._kept(table)

    def latest(self) -> Own[Any] | None:
        return self._kept(None)

    def clear(self) -> None:
        self._shown.clear()

    def _kept(self, table: str | None) -> Own[Any] | None:
        upload = self.visitor and kept_uploads.find(self.visitor, table)
        try:
            return self._wrapped(upload) if upload else None
        except InputError:  # It is another lab's saved result, with no rows for this one.
            return None

    def _wrapped(self, upload: Kept) -> Own[Any]:
        own = replace(self._as_own(*for_lab(upload, self._saved_kind)), table=upload.table)
        self._shown[upload.table] = own
        return own
