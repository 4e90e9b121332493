"""Getting a file from the visitor, piece by piece.

Panel's FileInput drops the socket at about 15 MB, and its FileDropper holds whatever a page sends, unbounded.
"""

from __future__ import annotations

import base64
from collections.abc import Callable
from typing import Any, ClassVar

import param

from museviz.datasets.limits import MAX_UPLOAD_BYTES
from museviz.labs.shared import assets
from museviz.plots.panel_patches import PlainComponent


class FilePicker(PlainComponent):
    """Calls `on_file(name, content)`. The name is only ever a label."""

    limit = param.Integer(MAX_UPLOAD_BYTES)
    for_labels = param.Boolean(doc="It asks, in one line, for a second file that holds the labels.")
    generation = param.Integer(doc="When this changes, the page forgets the file that it names.")

    _esm = assets.script("shared/web/file_picker.js")
    _stylesheets: ClassVar = assets.styles("shared/web/upload.css")

    def __init__(self, on_file: Callable[[str, bytes], None], for_labels: bool = False) -> None:
        super().__init__(for_labels=for_labels, sizing_mode="stretch_width")
        self._on_file, self._received = on_file, bytearray()

    def _handle_msg(self, data: Any) -> None:
        try:
            if data["offset"] == 0:
                self._received = bytearray()
            piece = base64.b64decode(data["piece"])
            taken = data["offset"] == len(self._received) and len(self._received) + len(piece) <= self.limit
        except (KeyError, TypeError, ValueError):
            taken = False
        self._send_msg(taken)
        if not taken:
            self._received = bytearray()
            return
        self._received += piece
        if data.get("last"):
            content, self._received = bytes(self._received), bytearray()
            self._on_file(str(data.get("name")), content)
