"""The Export tab: files to download, beside the Python code that gives the same view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import panel as pn

from museviz.labs.shared.controls import WIDE, code_block, download, text

T = TypeVar("T")


class Download(NamedTuple, Generic[T]):
    """A file that a lab offers. `write` makes its content from what is on show, when someone asks for it."""

    file_name: str
    label: str
    description: str
    write: Callable[[T], str | bytes]


class ExportTab(Generic[T]):
    """Offers the `downloads`, and the code as a file called `script_name`. A `hint` goes under the code."""

    def __init__(self, downloads: Sequence[Download[T]], script_name: str, hint: str = "") -> None:
        self._shown: T
        self._code = code_block()
        script: Download[T] = Download(
            script_name, "Python script", "The code shown here.", lambda _: self._code.object + "\n"
        )
        self.layout = pn.Row(
            pn.Column(*map(self._button, (*downloads, script)), width=200, margin=(8, 0)),
            pn.Column(
                text("This view in Python", styles={"font-weight": "600"}, margin=(14, 10, 0, 10)),
                self._code,
                *([text(hint, styles={"opacity": "0.72"})] if hint else []),
                **WIDE,
            ),
            **WIDE,
        )

    def show(self, shown: T, code: str) -> None:
        self._shown, self._code.object = shown, code

    def _button(self, file: Download[T]) -> pn.viewable.Viewable:
        return download(file.file_name, file.label, file.description, lambda: file.write(self._shown))
