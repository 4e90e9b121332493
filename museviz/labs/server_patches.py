"""The patches to Panel and the process that let `museviz serve` take a class that arrives together.

They change the whole process, which is safe only because it serves nothing but the labs. The other patches
are in `museviz.plots.panel_patches`.
"""

from __future__ import annotations

import asyncio
import contextlib
import ctypes
import functools
import gc
import platform
import time
from collections.abc import Callable
from typing import Any

import panel as pn
from bokeh.settings import settings
from cachetools import cached
from panel.custom import ReactiveESM
from panel.io import handlers
from panel.io import server as panel_server
from panel.util import classproperty
from panel_material_ui.base import MaterialComponent
from param import Parameter

# The server counts as free once it has used under a tenth of its thread for this long.
_QUIET_SECONDS = 0.01
# However busy the others keep it, the next in line waits no longer than this.
_LONGEST_SECONDS = 0.25


def cheapen_pages() -> None:
    """Stop Panel and Bokeh from working out, for each page and each widget, what is the same every time."""
    # These two look for mistakes in our code, not in what visitors send.
    settings.perform_error_diagnostics = False
    settings.perform_document_validation = False

    # Panel asks the disk where each class of widget keeps its script and styles.
    for kind in (ReactiveESM, MaterialComponent):
        for name in ("_bundle_path", "_bundle_css"):
            setattr(kind, name, classproperty(functools.cache(vars(kind)[name].f)))
    for name in ("_esm_path", "_component_resource_path", "_render_esm"):
        setattr(ReactiveESM, name, classmethod(_remembered(vars(ReactiveESM)[name].__func__)))
    # The scripts and styles in a page's head are the same for every lab.
    panel_server.bundle_resources = cached({}, key=lambda roots, resources: pn.state.rel_path)(
        panel_server.bundle_resources
    )
    # Panel looks at each parameter of each widget, and Param gives the widget its own copy at the first look.
    Parameter.__copy__ = _copy_parameter  # type: ignore[method-assign, assignment]
    # Panel lists all modules around each page, for reloading code, and fails if a thread is importing one.
    handlers.record_modules = lambda **_: contextlib.nullcontext()
    # A page makes tens of thousands of objects that last, so frequent searches for garbage find nothing.
    gc.set_threshold(50_000)


def _copy_parameter(parameter: Parameter) -> Parameter:
    """What `copy.copy` does, without going through the hooks that watch a parameter's attributes."""
    twin = object.__new__(type(parameter))
    for slot in type(parameter)._all_slots_:
        object.__setattr__(twin, slot, object.__getattribute__(parameter, slot))
    return twin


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
