"""The base class of every lab, which looks after its page, its address and its lifetime."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui
import param
from panel.custom import JSComponent
from panel.viewable import Viewer

from museviz._errors import InputError
from museviz.drawings.palette import ACCENT
from museviz.labs.shared import assets
from museviz.labs.shared.address import IGNORED, Address
from museviz.labs.shared.jobs import Worker
from museviz.labs.shared.lessons import LESSONS
from museviz.labs.shared.notebook_output import Embedded
from museviz.labs.shared.state import State, Store
from museviz.labs.shared.status import Status
from museviz.plots import panel_patches

SIDEBAR_WIDTH = 264
ROUTES = {"stream": "Stream", "attributes": "Attributes", "compare": "Compare"}
_COMMON = {"typography": {"fontSize": 13, "button": {"textTransform": "none"}}, "shape": {"borderRadius": 8}}
THEME = {
    "light": {**_COMMON, "palette": {"primary": {"main": ACCENT}}},
    "dark": {**_COMMON, "palette": {"primary": {"main": "#9b9bf5"}}},
}
PAGE_STYLE = {
    "& .header": {
        "backgroundColor": "#23234a",
        "backgroundImage": "none",
        "boxShadow": "none",
        "color": "white",
    },
    "& .MuiToolbar-root": {"minHeight": "52px"},
    "& .title": {"fontSize": "1.3rem", "fontWeight": 600},
}


class Navigation(JSComponent):
    """Links to the labs and the lessons, and the share button."""

    current = param.String()
    routes = param.Dict(ROUTES)
    lessons = param.List([[lesson.title, f"{lesson.link}&lesson={name}"] for name, lesson in LESSONS.items()])

    _esm = assets.script("shared/web/navigation.js")
    _stylesheets: ClassVar = assets.styles("shared/web/navigation.css")


class Lab(Viewer):
    """A subclass has a `_route`, `_read` and `_draw`. It fills `_sidebar` and `_body`, and calls `_begin`.

    Its constructor takes `query`, the fields of a link as text. All changes then go through `_store`.
    """

    _route: ClassVar[str]
    _store: Store[Any]

    def __init__(self, *, query: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._status = Status()
        self._sidebar = pn.Column(sizing_mode="stretch_width", margin=(8, 0))
        self._body = pn.Column(sizing_mode="stretch_width", margin=0)
        self._workers: list[Worker] = []
        self._fields: Mapping[str, Any] = {}
        self._query, self._address = query, Address(self._travel)
        self._dark = (query or {}).get("theme") == "dark"

    @classmethod
    def page(cls, *arguments: Any) -> pmui.Page:
        """The lab as a page for the current visitor, in the state that their link gives."""
        given = pn.state.session_args or {}
        query = {name: values[-1].decode(errors="replace") for name, values in given.items() if values}
        return cls(*arguments, query=query)._framed(query)

    def close(self) -> None:
        """Stop all of this lab's work."""
        for worker in self._workers:
            worker.cancel()

    def __panel__(self) -> Embedded:
        # In a narrow notebook the controls move above the lab.
        return Embedded(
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

    def _read(self, query: Mapping[str, str]) -> tuple[State[Any], list[str]]:
        """The recipe and the place that a link gives, and a sentence for each bad value in it."""
        raise NotImplementedError

    def _draw(self, before: State[Any] | None) -> None:
        """Bring the lab up to `_store.state`, and start its work unless that is the `same_work` as before."""
        raise NotImplementedError

    def _begin(self, state: State[Any], complaints: list[str]) -> None:
        """Open in a state. A complaint about a link is a note, and one about a keyword is an error."""
        if complaints and self._query is None:
            raise InputError(complaints[0].removeprefix(IGNORED))
        self._store = Store(replace(state, lesson=self._lesson_in(self._query or {}, state)), self._changed)
        self._status.param.watch(self._drop_dismissed_lesson, "lesson")
        self._changed(None, new_entry=False)
        self._complain(complaints)

    def _changed(self, before: State[Any] | None, new_entry: bool) -> None:
        lesson = LESSONS.get(self._store.state.lesson)
        self._status.lesson = [lesson.title, lesson.text] if lesson else []
        self._publish(self._store.state.fields(), new_entry)
        self._draw(before)

    def _travel(self, query: Mapping[str, str]) -> None:
        """Back or Forward has brought the browser to another link."""
        state, complaints = self._read(query)
        self._store.amend(recipe=state.recipe, place=state.place, lesson=self._lesson_in(query, state))
        self._complain(complaints)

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

    def _framed(self, query: Mapping[str, str]) -> pmui.Page:
        if not hasattr(self, "_store") and (lesson := LESSONS.get(query.get("lesson", ""))):
            self._status.lesson = [lesson.title, lesson.text]
        page = pmui.Page(
            title="museviz",
            header=[Navigation(current=self._route, sizing_mode="stretch_width", margin=0)],
            sidebar=[self._sidebar],
            sidebar_width=SIDEBAR_WIDTH,
            sidebar_resizable=False,
            main=[self._status, self._body, self._address],
            busy_indicator=None,
            dark_theme=self._dark,
            theme_config=THEME,
            sx=PAGE_STYLE,
        )
        panel_patches.unlink_busy(page)
        page.param.watch(self._keep_theme, "dark_theme")
        if pn.state.curdoc is not None and pn.state.curdoc.session_context is not None:
            panel_patches.silence_closed_sockets()
            pn.state.on_session_destroyed(lambda _: self.close())
        return page

    def _keep_theme(self, event: param.parameterized.Event) -> None:
        self._dark = event.new
        self._publish(self._fields)
