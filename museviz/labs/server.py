"""The labs' web server."""

from __future__ import annotations

import contextlib
import errno
import webbrowser
from typing import Any

import panel as pn
from panel.io.server import get_server
from tornado.web import RedirectHandler

from museviz._errors import InputError
from museviz.labs import AttributeLab, CompareLab, StreamLab, server_patches
from museviz.labs.course import Course
from museviz.labs.login import Login
from museviz.labs.shared.lessons import LESSONS
from museviz.labs.stream.models import OwnModel
from museviz.live.live_run import LiveRun

# A closed tab's work stops, and its memory goes, this many milliseconds later at most.
_CLEAN_UP = {"check_unused_sessions_milliseconds": 2000, "unused_session_lifetime_milliseconds": 15_000}


def serve(
    port: int,
    address: str,
    show: bool,
    live: LiveRun | None = None,
    model: Any = None,
    course: Course | None = None,
    **options: Any,
) -> None:
    """Serve every lab until interrupted. The stream lab follows `live`, if given; `options` are Panel's.

    A user's own `model` is on offer in the stream lab and the race. A `course` replaces our lessons.
    """
    own = None if model is None else OwnModel.of(model)
    if course:
        LESSONS.clear()
        LESSONS.update(course.lessons)
    if secret := options.pop("basic_auth", None):
        options["auth_provider"] = Login(secret)
    server_patches.apply()

    def stream_page() -> Any:
        # A link that names its data, as a Compare cell or a lesson does, is not of the followed stream.
        follows = live is not None and not {"data", "lesson"} & pn.state.session_args.keys()
        return StreamLab.page(live) if follows else StreamLab.page(model=own)

    pages: dict[str, Any] = {
        "/stream": stream_page,
        "/attributes": AttributeLab.page,
        "/compare": lambda: CompareLab.page(models=model),
    }
    home = ("/", RedirectHandler, {"url": "/stream", "permanent": False})
    try:
        server = get_server(
            pages, port, address, title="museviz", extra_patterns=[home], **_CLEAN_UP, **options
        )
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise InputError(f"Port {port} is in use. Choose another with --port.") from None
    url = f"http://{'localhost' if address in ('127.0.0.1', '0.0.0.0') else address}:{server.port}/stream"
    print(f"museviz is at {url} (Ctrl+C stops it)", flush=True)
    server.start()
    if show:
        server.io_loop.run_in_executor(None, webbrowser.open, url)
    with contextlib.suppress(KeyboardInterrupt):
        server.io_loop.start()
