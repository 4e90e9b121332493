"""A lab for a network in training, served from a thread of the process that trains it."""

from __future__ import annotations

import asyncio
import contextlib
import sys
import threading
import time
import traceback
import webbrowser
from concurrent.futures import Future
from typing import Any, Self

from panel.io.server import get_server
from tornado.ioloop import IOLoop

from museviz._errors import InputError
from museviz.labs.stream.lab import StreamLab
from museviz.labs.stream.watching import FINISHED
from museviz.learners.watching.watch import Watch

FRAME_HEIGHT = 900


def follow(watch: Watch, *, port: int = 0, show: bool = True) -> Following:
    """Show a PyTorch network in the stream lab while it trains.

    Put the training loop in `with mv.labs.follow(watch):`. In a notebook the lab appears under the cell, and
    stays when the loop has ended. A script opens a browser, and at the end of the block it waits for Ctrl-C,
    so that you can look back through the run, even after a crash. Only this computer can reach the page.

    Parameters
    ----------
    watch : Watch
        What `museviz.watch` returned.
    port : int, default 0
        0 takes any free port. Give one if it must be forwarded from a remote machine.
    show : bool, default True
        If False, nothing is opened or displayed, and a script does not wait. The address is in `url`.

    Returns
    -------
    Following
        It has the page's `url`, and `close()` stops its server.

    Examples
    --------
    >>> import museviz as mv
    >>> with mv.labs.follow(watch):  # doctest: +SKIP
    ...     for x, y in loader:
    ...         watch.step(x, y)
    """
    if not isinstance(watch, Watch):
        raise InputError(f"follow takes what museviz.watch returns, not {type(watch).__name__}.")
    following = Following(watch, port, waits=show and not _in_notebook())
    if show and _in_notebook():
        from IPython.display import IFrame, display

        display(IFrame(following.url, "100%", FRAME_HEIGHT))
    elif show:
        print(f"museviz is at {following.url}", flush=True)
        threading.Thread(target=webbrowser.open, args=(following.url,), daemon=True).start()
    return following


class Following:
    """The server of `follow`. A notebook's own channel is no use here: it is silent while a cell runs."""

    def __init__(self, watch: Watch, port: int, waits: bool) -> None:
        self._watch, self._waits = watch, waits
        FINISHED.discard(watch)
        started: Future[Any] = Future()
        self._thread = threading.Thread(target=self._serve, args=(port, started), daemon=True)
        self._thread.start()
        try:
            self._server = started.result()
        except OSError as error:
            raise InputError(f"Cannot serve on port {port}: {error.strerror}. Choose another.") from None
        self.url = f"http://localhost:{self._server.port}/stream"

    def _serve(self, port: int, started: Future[Any]) -> None:
        asyncio.set_event_loop(asyncio.new_event_loop())
        try:
            pages = {"/stream": lambda: StreamLab.page(self._watch)}
            server = get_server(pages, port, "127.0.0.1", loop=IOLoop.current(), title="museviz")
            server.start()
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(server)
        server.io_loop.start()

    def close(self) -> None:
        """Stop the server."""
        if self._thread.is_alive():
            self._server.io_loop.add_callback(self._server.stop)
            self._server.io_loop.add_callback(self._server.io_loop.stop)
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        with contextlib.suppress(InputError):  # There may have been no batch.
            self._watch.run()
        FINISHED.add(self._watch)
        if not self._waits:
            return
        if isinstance(error, Exception):
            traceback.print_exception(error)
        with contextlib.suppress(KeyboardInterrupt):
            print(f"The training has ended. The lab stays at {self.url} until you press Ctrl-C.", flush=True)
            while True:
                time.sleep(1)
        self.close()


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")
