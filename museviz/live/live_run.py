"""A model that learns from an iterator in the background."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from museviz._errors import InputError
from museviz.datasets.follow import FollowedFile
from museviz.engine.model import MuseRNN
from museviz.live.row_times import RowTimes
from museviz.live.tape import HORIZON, Tape
from museviz.runs.recording.protocol import Protocol
from museviz.runs.run import Run


class LiveRun:
    """Trains a copy of a model on rows as they arrive, in a thread that starts at once.

    Memory is bounded: time travel reaches back `horizon` rows, and older rows leave only a summary. New
    features and classes may come at any time, and a class that comes late is an event of the run.

    Parameters
    ----------
    stream : iterable of (x, y)
        `x` is a dict or a sequence of values, and `y` is a label or None.
    model : optional
        Any that `museviz.prequential` takes; by default `MuseRNN()`. River's models get each dict as it came.
    chunk_size, delay, label_share, label_seed, class_weight
        As for `museviz.prequential`.
    horizon : int, default 100000
        How many of the latest rows are kept.
    rate : float, optional
        The most rows to take in a second, so that the stream can be watched.
    name : str, default "live"
        What figures and pages call the stream.
    classes, features : list, optional
        Those that are known in advance, in order. A `Network` needs all of them, and a scikit-learn
        classifier starts again whenever it meets one that was not named.
    time : str or False, optional
        The key of each row's clock time, which is shown beside the row and is no feature. By default it is a
        key that holds dates.
    time_format : str, optional
        As for `museviz.read_table`.

    Attributes
    ----------
    error : Exception or None
        What ended the stream early, if anything did.

    Examples
    --------
    >>> import museviz as mv
    >>> rows = (({"heat": row % 10}, "on" if row % 10 > 4 else "off") for row in range(300))
    >>> run = mv.LiveRun(rows).wait()
    >>> len(run.rows), run.classes
    (300, ['off', 'on'])
    """

    def __init__(
        self,
        stream: Iterable[tuple[Any, Any]],
        model: Any = None,
        *,
        chunk_size: int = 1,
        delay: int = 0,
        label_share: float = 1.0,
        label_seed: int = 0,
        class_weight: Any = None,
        horizon: int = HORIZON.default,
        rate: float | None = None,
        name: str = "live",
        classes: Sequence[Any] | None = None,
        features: Sequence[Any] | None = None,
        time: Any = None,
        time_format: str | None = None,
    ) -> None:
        if not isinstance(stream, Iterable) or isinstance(stream, str):
            raise InputError(f"stream must be an iterable of (x, y), not {type(stream).__name__}.")
        if rate is not None and not rate > 0:
            raise InputError(f"rate must be a number of rows a second above 0, not {rate!r}.")
        self.error: Exception | None = None  # what ended the stream early, if anything did
        model = MuseRNN() if model is None else model
        protocol = Protocol(chunk_size, delay, label_share, label_seed, class_weight)
        times = RowTimes(time, time_format)
        self._tape = Tape(model, protocol, horizon, name, features=features, classes=classes, times=times)
        self._file = stream if isinstance(stream, FollowedFile) else None
        self._latest: tuple[int, Run | None] = (0, None)
        self._lock = threading.Lock()
        self._flowing, self._stopped = threading.Event(), threading.Event()
        self._flowing.set()
        self._thread = threading.Thread(target=self._consume, args=(iter(stream), rate), daemon=True)
        self._thread.start()

    @property
    def horizon(self) -> int:
        """How many of the latest rows are kept for time travel."""
        return self._tape.horizon

    @property
    def paused(self) -> bool:
        """Whether it has stopped taking rows until `resume` is called."""
        return not self._flowing.is_set()

    @property
    def ended(self) -> bool:
        """Whether the stream has run out, failed or been stopped."""
        return not self._thread.is_alive()

    @property
    def notes(self) -> list[str]:
        """What was done to the rows so far, such as a column that was left out or a line that was skipped."""
        return [*(self._file.notes if self._file else []), *self._tape.encoder.notes, *self._tape.times.notes]

    @property
    def windows(self) -> pd.DataFrame:
        """Accuracies and sizes over the whole stream, coarser for its distant past.

        `scored` is how many rows of each line count towards its accuracies.
        """
        with self._lock:
            return self._tape.windows(self._run())

    def run(self) -> Run | None:
        """The rows inside the horizon as a finished Run, or None before the first label."""
        with self._lock:
            self._learn()
            return self._run()

    def _run(self) -> Run | None:
        if self._latest[0] != self._tape.rows:
            self._latest = (self._tape.rows, self._tape.run())
        return self._latest[1]

    def pause(self) -> None:
        """Stop taking rows. None is lost."""
        self._flowing.clear()

    def resume(self) -> None:
        """Take rows again, after `pause`."""
        self._flowing.set()

    def stop(self) -> None:
        """End the run. The rows so far are kept."""
        self._stopped.set()
        if self._file:
            self._file.close()
        self._flowing.set()

    def wait(self, timeout: float | None = None) -> Run | None:
        """Wait for the stream to end, and return `run()`. Raises what the stream or the model raised."""
        self._thread.join(timeout)
        ended, run = self.ended, self.run()
        if self.error:
            raise self.error
        if run is None and ended and not self._stopped.is_set():
            warnings.warn("The stream ended before its first label, so there is no run.", stacklevel=2)
        return run

    def _learn(self, last: bool = False) -> None:
        """Whoever asks for the run does the learning, but an error of the model's belongs to the stream."""
        try:
            self._tape.learn(last)
        except Exception as error:
            self.error = error
            self.stop()

    def _consume(self, stream: Iterator[Any], rate: float | None) -> None:
        # Sleeping once a row would cap the rate at a few thousand.
        burst = max(1, round((rate or 0) / 20))
        count = None
        try:
            for count, pair in enumerate(stream):
                self._flowing.wait()
                if not isinstance(pair, tuple | list) or len(pair) != 2:
                    raise InputError(f"Row {count:,} of the stream is not a pair (x, y).")
                with self._lock:
                    if self.error:
                        break
                    self._tape.add(*pair)
                if rate and count % burst == 0:
                    self._stopped.wait(burst / rate)
                if self._stopped.is_set():
                    break
            if count is None and not self._stopped.is_set():
                raise InputError(
                    "The stream is empty: it gave no rows. An iterator that was used before is spent, "
                    "so make a new one."
                )
        except Exception as error:
            self.error = error
        with self._lock:
            self._learn(last=True)
