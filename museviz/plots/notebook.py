"""Showing figures in a notebook with no set-up line and no network.

Panel and HoloViews would fetch their scripts and style sheets from a CDN. The kernel sends its own.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import bokeh
import panel as pn
from bokeh.models import UIElement
from bokeh.settings import settings
from panel.io.notebook import patch_inline_stylesheets
from panel.io.resources import Resources, bundle_resources, set_resource_mode
from pyviz_comms import PYVIZ_PROXY, JupyterCommManager

T = TypeVar("T")

# For each script, the page that has it, and the cell and execution that carried it there.
_sent: dict[Callable[[], str], tuple[Any, Any, int]] = {}


def shell() -> Any:
    """IPython's shell if this is a notebook's kernel, or else None."""
    found = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return found if hasattr(found, "kernel") else None


def without_output() -> contextlib.AbstractContextManager[Any]:
    """Drops what an extension displays as it starts, which is its links to the CDN."""
    if shell() is None:
        return contextlib.nullcontext()
    from IPython.utils.capture import capture_output

    return capture_output(stdout=False, stderr=False)


@contextlib.contextmanager
def keeping_design() -> Iterator[None]:
    """Importing the labs' widgets would restyle a notebook's later figures, and tie them to a CDN."""
    design = pn.config.design
    yield
    if shell() is not None:
        pn.config.design = design


def shown_offline(figure: Callable[..., T]) -> Callable[..., T]:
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
    page, cell = _asker(ipython)
    now = (page, cell, ipython.execution_count)
    for script in (_libraries, *scripts):
        before = _sent.get(script)
        # A reloaded page is a new session. A cell that runs again loses what the saved file needs.
        if before is None or before[0] != page or (cell and before[1] == cell and before != now):
            _sent[script] = now
            ipython.display_pub.publish({"application/javascript": script()})


def on_rerun(callback: Callable[[], None]) -> None:
    """Call back once, when the cell that is running now is about to run again."""
    if (ipython := shell()) is None or (cell := _asker(ipython)[1]) is None:
        return

    def before_cell(info: Any) -> None:
        if info.cell_id == cell:
            ipython.events.unregister("pre_run_cell", before_cell)
            callback()

    ipython.events.register("pre_run_cell", before_cell)


def _asker(ipython: Any) -> tuple[str | None, str | None]:
    """The page and the cell that the running code came from."""
    request = ipython.get_parent()
    return request.get("header", {}).get("session"), request.get("metadata", {}).get("cellId")


@functools.cache
def _start_panel() -> None:
    with without_output():
        pn.extension()
    # Ids that count from 1 would clash with those of another kernel's figures on the page.
    settings.simple_ids.set_value(False)
    add_hook(_inline_styles)


def add_hook(hook: Callable[[Any, Any], None]) -> None:
    """Have Panel call `hook(view, root)` on all that it is about to show, at first and as it changes."""
    if hook not in (hooks := pn.viewable.Viewable._preprocessing_hooks):
        hooks.append(hook)


def _inline_styles(_: Any, root: Any) -> None:
    for model in root.select({"type": UIElement}):
        patch_inline_stylesheets(model)


def _libraries() -> str:
    with set_resource_mode("inline"):
        sources = bundle_resources(None, Resources(mode="inline"), enable_mathjax=False).js_raw
    calls = "".join(
        f"(function (Bokeh) {{\n{source}\n}}).call(window, window.Bokeh);\n" for source in sources
    )
    return (
        f"if (window.Bokeh?.version !== '{bokeh.__version__}' || !window.Bokeh.Panel) {{\n"
        f"window.Bokeh = undefined;\nwindow.esmsInitOptions = {{ shimMode: true }};\n{calls}}}\n"
        f"{PYVIZ_PROXY}\n{JupyterCommManager.js_manager}"
    )
