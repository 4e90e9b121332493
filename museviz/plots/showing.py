"""Putting figures on the screen, from a notebook or from a script."""

from __future__ import annotations

import tempfile
import webbrowser
from pathlib import Path
from typing import Any

import panel as pn

from museviz.plots import notebook_patches
from museviz.plots.notebook import shell


def show(*figures: Any) -> None:
    """Show figures from `museviz.plots`, one below the other.

    A notebook displays them. A script writes them to a temporary page that needs no network, and opens that
    in the browser.

    Parameters
    ----------
    *figures
        What the other functions of `museviz.plots` return.

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines", rows=500))
    >>> tracks = mv.plots.tracks(run)
    >>> mv.plots.show(tracks)  # doctest: +SKIP
    """
    page = pn.Column(*figures, sizing_mode="stretch_width")
    if shell() is not None:
        from IPython.display import display

        display(page)
        return
    path = Path(tempfile.mkdtemp(prefix="museviz-")) / "figures.html"
    notebook_patches.inline_styles()
    page.save(path, resources="inline", title="museviz")
    if not webbrowser.open(path.as_uri()):
        print(f"Open {path} in a browser to see the figures.")
