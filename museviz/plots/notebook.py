"""Showing figures in a notebook with no set-up line and no network.

Panel and HoloViews would fetch their scripts and style sheets from a CDN. The kernel sends its own.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import bokeh
import panel as pn
from bokeh.settings import settings

from museviz.plots import notebook_patches

T = TypeVar("T")

# For each script, the page that has it, and the cell and execution that carried it there.
_sent: dict[Callable[[], str], tuple[Any, Any, int]] = {}


def shell() -> Any:
    """IPython's shell if this is a notebook's kernel, or else None."""
    found = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return found if hasattr(found, "kernel") else None


def without_output() -> contextlib.AbstractContextManager[Any]:
    """Hide what an extension displays as it starts, because that output loads scripts from a CDN."""
    if shell() is None:
        return contextlib.nullcontext()
    from IPython.utils.capture import capture_output

    return capture_output(stdout=False, stderr=False)


def keeping_design() -> contextlib.AbstractContextManager[None]:
    """In a notebook, keep an import of the labs' widgets from restyling later figures."""
    return contextlib.nullcontext() if shell() is None else notebook_patches.keeping_design()


def shown_offline(figure: Callable[..., T]) -> Callable[..., T]:
    """Wrap a function that draws a figure, so that a notebook's page gets the scripts to show it."""

    @functools.wraps(figure)
    def prepare_and_draw(*arguments: Any, **keywords: Any) -> T:
        prepare_page()
        return figure(*arguments, **keywords)

    return prepare_and_draw


def prepare_page(*scripts: Callable[[], str]) -> None:
    """In a notebook, give the page Bokeh, Panel and any further `scripts` that it lacks."""
    if (ipython := shell()) is None:
        return
    _start_panel()
    page, cell = _page_and_cell(ipython)
    now = (page, cell, ipython.execution_count)
    for script in (_libraries, *scripts):
        before = _sent.get(script)
        # Send it again after a reload, and when the cell whose output held it runs again and clears it.
        if before is None or before[0] != page or (cell and before[1] == cell and before != now):
            _sent[script] = now
            ipython.display_pub.publish({"application/javascript": script()})


def on_rerun(callback: Callable[[], None]) -> None:
    """Call back once, when the cell that is running now is about to run again."""
    if (ipython := shell()) is None or (cell := _page_and_cell(ipython)[1]) is None:
        return

    def before_cell(info: Any) -> None:
        if info.cell_id == cell:
            ipython.events.unregister("pre_run_cell", before_cell)
            callback()

    ipython.events.register("pre_run_cell", before_cell)


def _page_and_cell(ipython: Any) -> tuple[str | None, str | None]:
    """The page and the cell that the running code came from."""
    request = ipython.get_parent()
    return request.get("header", {}).get("session"), request.get("metadata", {}).get("cellId")


@functools.cache
def _start_panel() -> None:
    with without_output():
        pn.extension()
    # Ids that count from 1 would clash with those of another kernel's figures on the page.
    settings.simple_ids.set_value(False)
    notebook_patches.inline_styles()


def _libraries() -> str:
    """JavaScript that loads Bokeh and Panel, unless the page already has this version."""
    sources, connection = notebook_patches.library_scripts()
    calls = "".join(
        f"(function (Bokeh) {{\n{source}\n}}).call(window, window.Bokeh);\n" for source in sources
    )
    return (
        f"if (window.Bokeh?.version !== '{bokeh.__version__}' || !window.Bokeh.Panel) {{\n"
        f"window.Bokeh = undefined;\nwindow.esmsInitOptions = {{ shimMode: true }};\n{calls}}}\n"
        f"{connection}"
    )
