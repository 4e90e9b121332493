"""Work in the background, so that no visitor waits for another."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import panel as pn
from panel.io.state import set_curdoc

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.labs.shared import budget
from museviz.labs.shared.status import Status
from museviz.plots.panel_patches import mend_write_queue

T = TypeVar("T")

# Quicker work than this shows no progress bar, and longer work moves it this often.
REPORT_SECONDS = 0.3
IN_LINE = "Waiting for other long runs to end. Yours is number {} in line. A shorter one would start at once."
NO_ROOM = "Waiting for memory, which the long runs on open pages have used up. Close one, or use fewer rows."


class Cancelled(BaseException):
    """Unwinds stale work. It is no Exception, so that no handler on the way takes it for a failure."""


class Job:
    """One piece of work, as the function doing it sees it."""

    def __init__(self, worker: Worker, undo: Callable[[], None] = lambda: None) -> None:
        self.cancelled, self.undo = False, undo
        self.state: tuple[str, float | None] = ("Working", None)
        self._worker, self._reported = worker, time.monotonic()
        self._heavy_from = math.inf

    def check(self) -> None:
        """Stop here if the work has been cancelled."""
        if self.cancelled:
            raise Cancelled

    def report(self, text: str, fraction: float | None = None) -> None:
        """Say how far the work is, and `check`. Work that has turned out to be heavy waits its turn here."""
        if time.thread_time() > self._heavy_from:
            self._take_turn()
        self.say(text, fraction)

    def reserve(self, size: int) -> None:
        """Wait until work that needs about `size` bytes fits in the budget that all visitors share."""
        if size < budget.HEAVY_BYTES:
            return
        self._take_turn()
        while not budget.has_room():
            self.give_way()
            self.say(NO_ROOM)
            time.sleep(0.2)
            if budget.has_room():
                self._take_turn()

    def give_way(self) -> None:
        """Give up any turn, and count as light work from now."""
        budget.HEAVY_TURNS.give_back(self)
        self._heavy_from = math.inf if self._worker.quiet else time.thread_time() + budget.HEAVY_SECONDS

    def _take_turn(self) -> None:
        self._heavy_from = math.inf
        budget.HEAVY_TURNS.take(self, lambda place: self.say(IN_LINE.format(place)))

    def say(self, text: str, fraction: float | None = None) -> None:
        """As `report`, for work that is only waiting."""
        self.check()
        self.state = (text, fraction)
        if time.monotonic() - self._reported > REPORT_SECONDS and not self._worker.quiet:
            self._reported = time.monotonic()
            self.show(lambda: self._worker.status.working(text, fraction, self._worker.give_up))

    def announce(self, text: str) -> None:
        """Report at once, before a step that cannot report as it goes."""
        self._reported = -REPORT_SECONDS
        self.report(text)

    def progress(self, text: str) -> Progress:
        return lambda done, total: self.report(text, done / total if total else None)

    def show(self, update: Callable[[], None]) -> None:
        """Change the page, unless the work has gone stale by then."""
        self._worker.on_page(lambda: None if self.cancelled else update())


class Unwatched(Job):
    """Work for no page, which never waits its turn and reports to nobody."""

    def __init__(self) -> None:
        self.cancelled, self.state = False, ("", None)

    def _ignore(self, *_: Any) -> None:
        pass

    report = reserve = give_way = say = announce = show = _ignore  # type: ignore[assignment]


class Worker:
    """Does one job at a time for one visitor. A new job cancels the one before it.

    A `quiet` worker shows no progress. A failure is always a sentence in `status`.
    """

    def __init__(self, status: Status, quiet: bool = False) -> None:
        self.status, self.quiet = status, quiet
        self.on_page = _page_caller(status)
        self._job: Job | None = None
        self._next: Callable[[], None] | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        return self._job is not None

    def submit(
        self, work: Callable[[Job], T], done: Callable[[T], Any], undo: Callable[[], None] = lambda: None
    ) -> None:
        """Call `work` in a thread, then `done` with its result where the page may be changed.

        `undo` is called instead if the work fails, or if the visitor presses Cancel.
        """
        if self._job:
            self._job.cancelled = True
        job = self._job = Job(self, undo)
        with self._lock:
            self._next = lambda: self._do(job, work, done)
            if self._thread is None:
                self._thread = threading.Thread(target=self._drain, daemon=True, name="museviz-worker")
                self._thread.start()

    def cancel(self) -> None:
        if self._job:
            self._job.cancelled = True
            self._finish()

    def give_up(self) -> None:
        """Cancel because the visitor said so."""
        if job := self._job:
            self.cancel()
            job.undo()

    def _finish(self) -> None:
        self._job = None
        if not self.quiet:
            self.status.idle()

    def _drain(self) -> None:
        while True:
            with self._lock:
                task, self._next = self._next, None
                if task is None:
                    self._thread = None
                    return
            task()

    def _do(self, job: Job, work: Callable[[Job], T], done: Callable[[T], Any]) -> None:
        job.give_way()
        try:
            result, failure = work(job), ""
        except Cancelled:
            return
        except InputError as error:
            failure = str(error)
        except Exception as error:
            logging.getLogger("museviz").exception("A lab's work failed")
            failure = f"That did not work ({type(error).__name__}). The server's log has the details."
        finally:
            job.give_way()

        def deliver() -> None:
            self._finish()
            if failure:
                job.undo()
                self.status.fail(failure)
            else:
                done(result)

        job.show(deliver)


def _page_caller(status: Status) -> Callable[[Callable[[], None]], None]:
    """A function by which any thread has a callback run where the current page may be changed."""
    document = pn.state.curdoc
    if document is not None and document.session_context is not None:
        mend_write_queue()
        # Panel drops changes made between sending a page and hearing that it is ready, so they wait.
        # They wait in a list because Bokeh keeps a new page's callbacks in no order.
        waiting: list[Callable[[], None]] = []
        is_ready = threading.Event()

        def catch_up() -> None:
            with set_curdoc(document):
                while waiting and pn.state.loaded:
                    with pn.io.hold(document):
                        waiting.pop(0)()

        def on_next_tick(callback: Callable[[], None] = lambda: None) -> None:
            waiting.append(callback)
            # A callback that another thread adds while Bokeh sets up the session makes the page fail.
            if is_ready.is_set():
                # Bokeh takes a closed session's document apart.
                with contextlib.suppress(AttributeError):
                    document.add_next_tick_callback(catch_up)

        def on_load() -> None:
            is_ready.set()
            on_next_tick()

        pn.state.onload(on_load)
        return on_next_tick
    try:
        loop = asyncio.get_running_loop()  # A notebook's.
    except RuntimeError:
        return lambda callback: callback()

    def on_loop(callback: Callable[[], None]) -> None:
        loop.call_soon_threadsafe(callback)
        # A notebook sends changes to plain Bokeh charts only when asked.
        loop.call_soon_threadsafe(pn.io.push_notebook, status)

    return on_loop
