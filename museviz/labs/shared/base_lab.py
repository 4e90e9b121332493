"""The base class of every lab, which looks after its page, its address and its lifetime."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui
import param
from panel.viewable import Viewer

from museviz._errors import InputError
from museviz.labs.guide.guide import Guide
from museviz.labs.shared import kept_uploads
from museviz.labs.shared.address import IGNORED, Address
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.connection import NEEDS_PYTHON, Connection
from museviz.labs.shared.jobs import Worker
from museviz.labs.shared.lessons import LESSONS
from museviz.labs.shared.notebook_output import Embedded, widgets_script
from museviz.labs.shared.own_data import TABLE, Own, names_own_data
from museviz.labs.shared.page import SIDEBAR_WIDTH, THEME, frame
from museviz.labs.shared.page_uploads import PageUploads
from museviz.labs.shared.state import State, Store
from museviz.labs.shared.status import Status
from museviz.labs.shared.upload import Upload
from museviz.plots import panel_patches

_OPEN_PAGES: set[Lab] = set()
_TOO_LARGE = "This is too large for the server to keep, so a reload or another lab needs it again."
_ANOTHER_TABLE = "This is not the table that the link was made with, or it was read with other choices."


def log_out(ticket: str | None) -> None:
    """Drop a browser's uploads and empty its open pages, so that the next person there finds nothing."""
    kept_uploads.forget(ticket)
    for lab in list(_OPEN_PAGES):
        if lab._uploads.visitor and lab._uploads.visitor.ticket == ticket:
            lab._uploader.on_page(lab._empty)


def _is_served() -> bool:
    return pn.state.curdoc is not None and pn.state.curdoc.session_context is not None


def _page_in(query: Mapping[str, str]) -> int:
    lesson = LESSONS.get(query.get("lesson", ""))
    pages = [str(page) for page in range(1, len(lesson.steps) + 1)] if lesson else []
    return int(query["page"]) if query.get("page") in pages else 1


class Lab(Viewer):
    """A subclass has a `_route`, `_read`, `_draw` and `_open`.

    Its constructor takes `query`, the fields of a link as text. It fills `_sidebar` and `_body`, and calls
    `_begin`. All changes then go through `_store`.
    """

    _route: ClassVar[str]
    # The kind of saved result that the lab can show as it is.
    _saved_kind: ClassVar[type | None] = None
    _store: Store[Any]

    def __init__(self, *, query: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._status = Status(self._turn_to)
        self._sidebar = pn.Column(sizing_mode="stretch_width", margin=(8, 0), css_classes=[NEEDS_PYTHON])
        self._body = pn.Column(sizing_mode="stretch_width", margin=0, css_classes=[NEEDS_PYTHON])
        self._dialogs = pn.Column(margin=0)
        visitor = kept_uploads.Visitor.of(pn.state.cookies) if _is_served() else None
        self._connection = Connection(visitor)
        self._uploads = PageUploads(visitor, self._saved_kind, self._as_own)
        self._handed: Own[Any] | None = None  # what code gave the lab, which a link calls just "own"
        self._awaited_link: Mapping[str, str] = {}
        self._workers: list[Worker] = []
        self._uploader = self._new_worker()
        self._guide = Guide(self._status, self._new_worker(quiet=True), lambda: self._store)
        self._fields: Mapping[str, Any] = {}
        self._query, self._address = query, Address(self._travel)
        self._dark = (query or {}).get("theme") == "dark"

    @classmethod
    def page(cls, *arguments: Any, **keywords: Any) -> pmui.Page:
        """The lab as a page for the current visitor, in the state that their link gives."""
        panel_patches.link_styles_locally()
        panel_patches.share_page_between_processes(widgets_script)
        given = pn.state.session_args or {}
        query = {name: values[-1].decode(errors="replace") for name, values in given.items() if values}
        if (lesson := LESSONS.get(query.get("lesson", ""))) and lesson.lab == cls._route:
            if "data" not in query:
                query |= lesson.steps[_page_in(query) - 1].fields
            query = {"theme": "dark", **query} if lesson.dark else query
            arguments = arguments if lesson.data is None else (lesson.data,)
            keywords |= {} if lesson.model is None else {"model": lesson.model}
        return cls(*arguments, query=query, **keywords)._framed()

    def close(self) -> None:
        """Stop all of this lab's work."""
        for worker in self._workers:
            worker.cancel()

    def __panel__(self) -> Embedded:
        # In a narrow notebook the controls move above the lab.
        return Embedded(
            pn.Column(self._connection, styles={"flex": "1 0 100%"}, margin=0),
            pn.Column(self._sidebar, styles={"flex": f"1 0 {SIDEBAR_WIDTH}px"}, margin=0),
            pn.Column(self._status, self._body, styles={"flex": "999 1 480px", "min-width": "0"}, margin=0),
            on_removed=self._unwatched,
            sizing_mode="stretch_width",
            # Panel's own text colour would not follow Jupyter's theme.
            sx={"flexWrap": "wrap", "--design-background-text-color": "var(--mui-palette-text-primary)"},
            theme_config=THEME,
        )

    def _unwatched(self) -> None:
        """The notebook's output that showed the lab is gone. The lab may yet be shown again."""

    def _new_worker(self, quiet: bool = False) -> Worker:
        self._workers.append(Worker(self._status, quiet))
        return self._workers[-1]

    def _read(self, query: Mapping[str, str], own: Own[Any] | None) -> tuple[State[Any], list[str]]:
        """The recipe and the place that a link gives, and a sentence for each bad value in it."""
        raise NotImplementedError

    def _draw(self, before: State[Any] | None) -> None:
        """Bring the lab up to `_store.state`, and start its work unless that is the `same_work` as before."""
        raise NotImplementedError

    def _as_own(self, brought: Any, code: str) -> Own[Any]:
        """`brought` is a Dataset or a result of the `_saved_kind`, which the Python `code` reads."""
        return Own(brought, code)

    def _open(self, own: Own[Any]) -> None:
        """Show a new upload."""
        raise NotImplementedError

    def _state_of(self, query: Mapping[str, str]) -> tuple[State[Any], list[str]]:
        """All that a link gives. It finds only the table that it names, never another of the visitor's."""
        table = query.get(TABLE, "") if re.fullmatch(r"[0-9a-f]{16}", query.get(TABLE, "")) else ""
        if not names_own_data(query):
            own = self._store.state.own if hasattr(self, "_store") else self._uploads.latest()
        else:
            own = self._uploads.find(table) if table else self._handed
        self._awaited_link = query if own is None and table else {}
        state, complaints = self._read(query, own)
        return replace(state, own=own, awaited="" if own else table), complaints

    def _upload(self) -> None:
        """Open the upload dialog."""
        self._uploader.cancel()
        self._dialogs[:] = [Upload(self._uploader, self._saved_kind, self._take).dialog]

    def _take(self, upload: kept_uploads.Kept) -> None:
        """Show an upload. If it is the table that a link was waiting for, show that link's whole view."""
        link, self._awaited_link = self._awaited_link, {}
        own, is_kept = self._uploads.add(upload)
        self._connection.uploads += 1
        if link.get(TABLE) == upload.table:
            state, complaints = self._state_of(link)
            self._store.change(recipe=state.recipe, place=state.place, own=own)
        else:
            complaints = [_ANOTHER_TABLE] if link and self._store.state.own is None else []
            self._open(own)
        self._complain(complaints if is_kept else [*complaints, _TOO_LARGE])

    def _begin(self, state: State[Any], complaints: list[str]) -> None:
        """Open in a state. A complaint about a link is a note, and one about a keyword is an error."""
        if complaints and self._query is None:
            raise InputError("\n".join(one.removeprefix(IGNORED) for one in complaints))
        query = self._query or {}
        state = replace(state, lesson=self._lesson_in(query, state), page=_page_in(query))
        self._store = Store(state, self._changed)
        self._handed = state.own if state.own and not state.own.table else None
        self._status.param.watch(self._drop_dismissed_lesson, "lesson")
        self._changed(None, new_entry=False)
        self._complain(complaints)

    def _changed(self, before: State[Any] | None, new_entry: bool) -> None:
        if before is not None and _is_served() and not pn.state.loaded:
            # The visitor was quicker than the page, and Panel would drop what is drawn before it has loaded.
            self._uploader.on_page(lambda: self._changed(before, new_entry))
            return
        self._guide.follow(before)
        self._publish(self._store.state.fields(), new_entry)
        self._draw(before)

    def _travel(self, query: Mapping[str, str]) -> None:
        """Back or Forward has brought the browser to another link."""
        state, complaints = self._state_of(query)
        link = {name: getattr(state, name) for name in ("recipe", "place", "own", "awaited")}
        self._store.amend(**link, lesson=self._lesson_in(query, state), page=_page_in(query))
        self._complain(complaints)

    def _turn_to(self, page: int) -> None:
        if (lesson := LESSONS.get(self._store.state.lesson)) and 1 <= page <= len(lesson.steps):
            state, _ = self._state_of({**lesson.steps[page - 1].fields, "lesson": lesson.name})
            self._store.change(recipe=state.recipe, place=state.place, page=page)

    def _complain(self, complaints: list[str]) -> None:
        self._status.note = "\n".join(filter(None, [self._status.note, *complaints]))

    def _lesson_in(self, query: Mapping[str, str], state: State[Any]) -> str:
        name = query.get("lesson", "")
        fits = name in LESSONS and LESSONS[name].is_about(self._route, state.recipe.fields().get("data"))
        return name if fits else ""

    def _drop_dismissed_lesson(self, event: param.parameterized.Event) -> None:
        if not event.new and self._store.state.lesson:
            self._store.amend(lesson="")

    def _publish(self, fields: Mapping[str, Any], new_entry: bool = False) -> None:
        """Put these fields, and no others, in the page's address."""
        self._fields = fields
        self._address.write({**fields, **({"theme": "dark"} if self._dark else {})}, new_entry)

    def _framed(self) -> pmui.Page:
        main = [self._connection, self._status, self._body, self._address]
        page = frame(self._route, self._sidebar, main, self._dark)
        page.param.watch(self._keep_theme, "dark_theme")
        if _is_served():
            panel_patches.silence_closed_sockets()
            _OPEN_PAGES.add(self)
            panel_patches.on_leave(page, self._leave)
        return page

    def _leave(self) -> None:
        """The visitor has gone. When the last has, large results give their memory back."""
        self.close()
        _OPEN_PAGES.discard(self)
        if not _OPEN_PAGES:
            CACHE.drop_large()

    def _empty(self) -> None:
        self._leave()
        self._uploads.clear()
        self._body[:] = self._sidebar[:] = self._dialogs[:] = []

    def _keep_theme(self, event: param.parameterized.Event) -> None:
        self._dark = event.new
        self._publish(self._fields)
