"""A figure as an SVG file for the browser to save."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from museviz.plots.saving import save


def svg_of(figure: Any, title: str = "", size: tuple[float, float] | None = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        save(figure, path := Path(folder, "figure.svg"), size, title=title)
        return path.read_text(encoding="utf-8")
