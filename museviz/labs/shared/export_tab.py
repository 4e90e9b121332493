"""The Export tab: files to download, beside the Python code that gives the same view."""

from __future__ import annotations

import asyncio
import io
import re
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import panel as pn
import panel_material_ui as pmui

from museviz.labs.shared.controls import WIDE, code_block, text

T = TypeVar("T")


class Download(NamedTuple, Generic[T]):
    """A file that a lab offers. `write` makes its content from what is on show, when someone asks for it."""

    file_name: str
    label: str
    description: str
    write: Callable[[T], str | bytes]
    option: pn.viewable.Viewable | None = None  # a control that goes under the button


class ExportTab(Generic[T]):
    """Offers the `downloads`, and the code as a file called `script_name`. A `hint` goes under the code."""

    def __init__(self, downloads: Sequence[Download[T]], script_name: str, hint: str = "") -> None:
        self._shown: T
        self._code = code_block()
        script: Download[T] = Download(
            script_name, "Python script", "The code shown here.", lambda _: self._code.object + "\n"
        )
        files = [*downloads, script]
        self._buttons = {file.file_name: self._button(file) for file in files}
        offers = [
            one for file in files for one in (self._buttons[file.file_name], file.option) if one is not None
        ]
        self.layout = pn.Row(
            pn.Column(*offers, width=200, margin=(8, 0)),
            pn.Column(
                text("This view in Python", styles={"font-weight": "600"}, margin=(14, 10, 0, 10)),
                self._code,
                *([text(hint, styles={"opacity": "0.72"})] if hint else []),
                **WIDE,
            ),
            **WIDE,
        )

    def show(self, shown: T, code: str, data_name: str = "") -> None:
        """Offer the files of `shown`. Their names start with the `data_name`, if there is one."""
        self._shown, self._code.object = shown, code
        for name, button in self._buttons.items():
            button.param.update(filename=file_name_for(data_name, name), disabled=False)

    def disable(self) -> None:
        """Offer nothing until the next `show`, because what was on show is being replaced."""
        for button in self._buttons.values():
            button.disabled = True

    def _button(self, file: Download[T]) -> pmui.FileDownload:
        async def content() -> io.BytesIO:
            # The browser saves a file when the button's data changes, so the same content twice would not be.
            button.data = None
            made = await asyncio.to_thread(file.write, self._shown)
            return io.BytesIO(made.encode() if isinstance(made, str) else made)

        look = {"variant": "outlined", "size": "small", "margin": (5, 10), **WIDE}
        button = pmui.FileDownload(
            callback=content, filename=file.file_name, label=file.label, description=file.description, **look
        )
        return button


def file_name_for(data_name: str, file_name: str) -> str:
    """A download's name, such as `glass-steps.csv`, with only what every system allows in one."""
    stem = re.sub(r"\W+", "-", data_name).strip("-")[:40]
    return f"{stem}-{file_name}" if stem else file_name
