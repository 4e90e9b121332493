"""A file server for looking at a built course on one's own machine."""

from __future__ import annotations

import functools
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from museviz._errors import InputError
from museviz.labs.site.folder import MARK


class _Handler(SimpleHTTPRequestHandler):
    # Python would take these from the system, and Windows' registry may have them wrong.
    extensions_map = {".html": "text/html; charset=utf-8", ".bin": "application/octet-stream"}  # noqa: RUF012

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # A reload then shows a rebuilt course.
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def preview_server(folder: Path, port: int) -> ThreadingHTTPServer:
    """It listens to this machine alone."""
    if not (folder / MARK).is_file():
        raise InputError(f"{folder} holds no course. Build one with: museviz site --output {folder}")
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), functools.partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        ) from None
