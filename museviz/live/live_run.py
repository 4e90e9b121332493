"""A model that learns from an iterator in the background."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from museviz._errors import InputError
from museviz.live.tape import HORIZON, Tape
from museviz.muse.model import MuseRNN
from museviz.runs.run import Run


class LiveRun:
    """Trains a copy of `model` on any iterable of `(x, y)`, in a thread that starts at once.

    `x` is a dict or a sequence; `y` may be None. Memory is bounded: time travel reaches back `horizon` rows,
    and older rows leave only a summary. `rate` holds it to that many rows a second, to be watched.
    """

    def __init__(
        self,
        stream: Iterable[tuple[Any, Any]],
        model: MuseRNN | None = None,
        *,
        chunk_size: int = 1,
        horizon: int = HORIZON.default,
        rate: float | None = None,
        name: str = "live",
    ) -> None:
        if not isinstance(stream, Iterable) or isinstance(stream, str):
            raise InputError(f"stream must be an iterable of (x, y), not {type(stream).__name__}.")
        if rate is not None and not rate > 0:
            raise InputError(f"rate must be a number of rows a second above 0, not {rate!r}.")
        self.error: Exception | None = None  # what ended the stream early, if anything did
        self._tape = Tape(model or MuseRNN(), chunk_size, horizon, name)
        self._latest: tuple[int, Run | None] = (0, None)
        self._lock = threading.Lock()
        self._flowing, self._stopped = threading.Event(), threading.Event()
        self._flowing.set()
        self._thread = threading.Thread(target=self._consume, args=(iter(stream), rate), daemon=True)
        self._thread.start()

    @property
    def horizon(self) -> int:
        return self._tape.horizon

    @property
    def paused(self) -> bool:
        return not self._flowing.is_set()

    @property
    def ended(self) -> bool:
        return not self._thread.is_alive()

    @property
    def windows(self) -> pd.DataFrame:
        """Accuracies and sizes over the whole stream, coarser for its distant past."""
        with self._lock:
            return self._tape.windows()

    def run(self) -> Run | None:
        """The rows inside the horizon as a finished Run, or None before the first label."""
        with self._lock:
            self._tape.learn()
            if self._latest[0] != self._tape.rows:
                self._latest = (self._tape.rows, self._tape.run())
            return self._latest[1]

    def pause(self) -> None:
        """Stop taking rows. None is lost."""
        self._flowing.clear()

    def resume(self) -> None:
        self._flowing.set()

    def stop(self) -> None:
        self._stopped.set()
        self._flowing.set()

    def wait(self, timeout: float | None = None) -> Run | None:
        """Wait for the stream to end, and return `run()`. Raises what the stream raised."""
        self._thread.join(timeout)
        if self.error:
            raise self.error
        return self.run()

    def _consume(self, stream: Iterator[Any], rate: float | None) -> None:
        # Sleeping once a row would cap the rate at a few thousand.
        burst = max(1, round((rate or 0) / 20))
        try:
            for count, pair in enumerate(stream):
                self._flowing.wait()
                if not isinstance(pair, tuple | list) or len(pair) != 2:
                    raise InputError(f"Row {count:,} of the stream is not a pair (x, y).")
                with self._lock:
                    self._tape.add(*pair)
                if rate and count % burst == 0:
                    self._stopped.wait(burst / rate)
                if self._stopped.is_set():
                    break
        except Exception as error:
            self.error = error
        with self._lock:
            self._tape.learn(last=True)
