"""Getting a method's compiled code ready, and saying so when that means compiling it."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable

from museviz.labs.shared.jobs import Job

COMPILING = "Compiling the model for this computer. This happens once, and takes about half a minute."


@functools.cache
def start(rehearsal: Callable[[], object]) -> tuple[threading.Thread, threading.Event]:
    """Begin `rehearsal`, a tiny use of a method, once for the whole process. The event tells of a compile."""
    compiling = threading.Event()

    def rehearse() -> None:
        from museviz._compiled import on_compile  # Numba is slow to import, so this thread does it.

        with on_compile(compiling.set):
            rehearsal()

    thread = threading.Thread(target=rehearse, daemon=True, name="museviz-warmup")
    thread.start()
    return thread, compiling


def wait(rehearsal: Callable[[], object], job: Job) -> None:
    thread, compiling = start(rehearsal)
    while thread.is_alive():
        job.report(COMPILING if compiling.is_set() else "Starting")
        thread.join(0.1)
