"""Getting a method's compiled code ready, and saying so when that means compiling it."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable

from numba.core import event

from museviz.labs.shared.jobs import Job

COMPILING = "Compiling the model for this computer. This happens once, and takes about half a minute."


class _CompileListener(event.Listener):
    heard = False

    def on_start(self, _: event.Event) -> None:
        self.heard = True

    def on_end(self, _: event.Event) -> None:
        pass


@functools.cache
def start(rehearsal: Callable[[], object]) -> tuple[threading.Thread, _CompileListener]:
    """Begin `rehearsal`, a tiny use of a method, once for the whole process."""
    listener = _CompileListener()

    def rehearse() -> None:
        with event.install_listener("numba:compile", listener):
            rehearsal()

    thread = threading.Thread(target=rehearse, daemon=True, name="museviz-warmup")
    thread.start()
    return thread, listener


def wait(rehearsal: Callable[[], object], job: Job) -> None:
    thread, listener = start(rehearsal)
    while thread.is_alive():
        job.report(COMPILING if listener.heard else "Starting")
        thread.join(0.1)
