"""The patches to Panel and the process that let a server take a class that arrives together.

`museviz serve` and the scripts in `apps` apply them. They change the whole process, which is safe only
because it serves nothing but the labs. `benchmarks/server_patches.py` measures what each gains. The other
patches are in `museviz.plots.panel_patches`.
"""

from __future__ import annotations

import asyncio
import contextlib
import ctypes
import functools
import gc
import platform
import sys
import time
from collections.abc import Callable
from typing import Any

import panel as pn
from bokeh.settings import settings
from cachetools import cached
from panel import auth
from panel.custom import ReactiveESM
from panel.io import handlers
from panel.io import server as panel_server
from panel.util import classproperty
from panel_material_ui.base import MaterialComponent

from museviz.labs.login import end_visit
from museviz.labs.shared import warmup
from museviz.labs.stream.work import rehearse

# The server counts as free once it has used under a tenth of its thread for this long.
_QUIET_SECONDS = 0.01
# However busy the others keep it, the next in line waits no longer than this.
_LONGEST_SECONDS = 0.25


@functools.cache
def apply() -> None:
    """Get this process ready to serve the labs. It does so once, however often it is called."""
    for patch in SPEED_PATCHES:
        patch()
    return_freed_memory()
    serve_in_order()
    end_visits_at_panels_login()
    # Panel lists all modules around each page, to reload code, and fails if a worker is importing one.
    if not pn.config.autoreload:
        handlers.record_modules = lambda **_: contextlib.nullcontext()
    # After each read or write, the server waits this long for a worker to give up the interpreter.
    sys.setswitchinterval(0.001)
    warmup.start(rehearse)


def skip_validation() -> None:
    """Bokeh's two checks of each page look for mistakes in our code, not in what visitors send."""
    settings.perform_error_diagnostics = False
    settings.perform_document_validation = False


def remember_widget_files() -> None:
    """For each widget on each page, Panel asks the disk where its class keeps its script and styles."""
    for kind in (ReactiveESM, MaterialComponent):
        for name in ("_bundle_path", "_bundle_css"):
            setattr(kind, name, classproperty(functools.cache(vars(kind)[name].f)))
    for name in ("_esm_path", "_component_resource_path", "_render_esm"):
        setattr(ReactiveESM, name, classmethod(_remembered(vars(ReactiveESM)[name].__func__)))


def remember_page_head() -> None:
    """The scripts and styles in a page's head are the same for every lab."""
    panel_server.bundle_resources = cached({}, key=lambda roots, resources: pn.state.rel_path)(
        panel_server.bundle_resources
    )


def search_less_for_garbage() -> None:
    """What is loaded by now lasts as long as the server, and a page's objects last as long as its visit.

    `panel serve` also searches all objects for each page that closes, and frozen ones are not among them.
    """
    gc.freeze()
    gc.set_threshold(50_000)


SPEED_PATCHES = [skip_validation, remember_widget_files, remember_page_head, search_less_for_garbage]


def _remembered(method: Callable[..., Any]) -> Callable[..., Any]:
    return cached({}, key=lambda *given, **named: (pn.state.rel_path, *given, *named.items()))(method)


def return_freed_memory() -> None:
    """Hand freed memory to the system after each full search for garbage. Panel makes one as visitors leave.

    Linux's C library would keep it for later, which after a few long runs is gigabytes.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    trim = ctypes.CDLL(None).malloc_trim

    def after_search(phase: str, search: dict[str, int]) -> None:
        if phase == "stop" and search["generation"] == 2:
            trim(0)

    gc.callbacks.append(after_search)


def serve_in_order() -> None:
    """Build one page at a time, and only when the visitors who came before are waiting for nothing.

    A page takes several exchanges to show its picture. Tornado would build the page of everyone who has
    knocked before it answered the first visitor again, so all would get their picture with the last.
    """
    line, get = asyncio.Lock(), panel_server.DocHandler.get

    async def get_in_turn(handler: Any, *arguments: Any, **keywords: Any) -> None:
        if not handler.current_user:
            get(handler, *arguments, **keywords)  # This sends them to the login, and builds nothing.
            return
        async with line:
            await _quiet_moment()
            # Someone who reloaded while waiting is in the line twice.
            if not handler.request.connection.stream.closed():
                await get(handler, *arguments, **keywords)

    panel_server.DocHandler.get = get_in_turn


async def _quiet_moment() -> None:
    deadline = time.monotonic() + _LONGEST_SECONDS
    while time.monotonic() < deadline:
        before = time.thread_time()
        await asyncio.sleep(_QUIET_SECONDS)
        if time.thread_time() - before < _QUIET_SECONDS / 10:
            return


def end_visits_at_panels_login() -> None:
    """Have the login and logout of `panel serve` drop a browser's uploads, as ours do."""

    def ending_visit(method: Callable[..., Any]) -> Callable[..., Any]:
        def wrapped(request: Any, *arguments: Any) -> Any:
            end_visit(request)
            return method(request, *arguments)

        return wrapped

    auth.LogoutHandler.get = ending_visit(auth.LogoutHandler.get)
    auth.BasicLoginHandler.set_current_user = ending_visit(auth.BasicLoginHandler.set_current_user)


def open_on_the_stream_lab() -> None:
    """Skip Panel's own front page, which has broken thumbnails and asks other hosts for fonts."""
    get = panel_server.RootHandler.get

    def redirect(handler: Any, *arguments: Any, **keywords: Any) -> Any:
        if handler.index == panel_server.INDEX_HTML and "/stream" in handler.applications:
            return handler.redirect(f"{handler.prefix}/stream")
        return get(handler, *arguments, **keywords)

    panel_server.RootHandler.get = redirect
