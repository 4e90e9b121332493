"""`museviz.watch`: the three lines that record a PyTorch network while its own loop trains it."""

from __future__ import annotations

import contextlib
import importlib.util
import threading
import time
import warnings
import weakref
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from museviz._errors import InputError
from museviz.runs.run import Run

if TYPE_CHECKING:
    from museviz.learners.watching.observer import Observer

SAVE_SECONDS, SAVING_SHARE = 60, 0.02
GLANCED_KEYFRAMES = 10


def watch(model: Any, data: Any, *, path: str | PathLike[str] | None = None) -> Watch:
    """Watch a PyTorch classifier grow, from inside your own training loop.

    Call `Watch.step` before each batch is learned, and `Watch.run` for the run so far. Units that are born,
    pruned or reset, and layers that are added, are found from the weights. Training is not changed at all.

    Parameters
    ----------
    model : torch.nn.Module
        It takes a batch and gives a score for each class. Its `Linear` and `Conv` layers are drawn.
    data : (X, y), museviz.Dataset or torch.utils.data.Dataset
        Held-out rows, prepared as the training rows are. They give the held-out accuracy, the health of
        each layer and the pictures. About a thousand are enough.
    path : str or path, optional
        A file to which the run is saved about once a minute and when Python ends, even by a crash or Ctrl-C.

    Returns
    -------
    Watch

    Examples
    --------
    >>> import museviz as mv
    >>> import torch
    >>> X = torch.randn(400, 2)
    >>> y = (X[:, 0] > 0).long()
    >>> model = torch.nn.Sequential(torch.nn.Linear(2, 8), torch.nn.ReLU(), torch.nn.Linear(8, 2))
    >>> watch = mv.watch(model, (X[300:], y[300:]))
    >>> for batch, labels in zip(X[:300].split(100), y[:300].split(100)):
    ...     watch.step(batch, labels)  # Your own training follows this line.
    >>> run = watch.run()
    >>> len(run.rows), run.units, run.parameters
    (300, 8, 42)
    """
    if importlib.util.find_spec("torch") is None:
        raise InputError("museviz.watch needs PyTorch. Install it with: pip install 'museviz[torch]'")
    from museviz.learners.watching.observer import Observer

    if path is not None and not Path(path).expanduser().parent.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: its folder does not exist.")
    return Watch(Observer(model, data), None if path is None else Path(path).expanduser().absolute())


class Watch:
    """The record of a PyTorch network in training. `museviz.watch` makes it.

    Attributes
    ----------
    error : Exception or None
        What stopped the recording, if anything did.
    """

    def __init__(self, observer: Observer, path: Path | None) -> None:
        self.error: Exception | None = None
        self._observer, self._path = observer, path
        self._trainer = threading.current_thread()
        self._save_at = time.monotonic() + SAVE_SECONDS
        self._latest: tuple[int, Run | None] = (0, None)
        if path:
            weakref.finalize(self, _save_at_the_end, observer, path)

    @property
    def model(self) -> Any:
        """The model that is watched. Set it if your loop goes on with a new object, such as a wider copy."""
        return self._observer.model

    @model.setter
    def model(self, model: Any) -> None:
        self._observer.replace_model(model)

    def step(self, x: Any, y: Any, /, **numbers: Any) -> None:
        """Predict a batch that the model is about to learn from, and note what has changed since the last.

        Parameters
        ----------
        x, y : tensors
            The batch as the model takes it, and its class numbers.
        **numbers : float, tensor of one value, museviz.Check or None
            Each becomes a track, and a `Check` has its threshold drawn too. None is left out.

        Raises
        ------
        museviz.InputError
            If the first batch does not fit. A later error gives one warning, and ends only the record.
        """
        self._trainer = threading.current_thread()
        if not self._observer.book.row:
            self._observer.step(x, y, numbers)
        elif not self.error:
            saves = self._path is not None and time.monotonic() > self._save_at
            self._observer.wants_keyframe |= saves
            with self._guarded():
                self._observer.step(x, y, numbers)
            if saves and self._path:
                self._save_so_far(self._path)

    def because(self, text: str) -> None:
        """Give the reason for the changes that the next step finds. Why? shows it.

        Parameters
        ----------
        text : str
            A sentence. If the next step finds no change, it is dropped.
        """
        if not self.error and (sentence := str(text).strip()) and sentence not in self._observer.reasons:
            self._observer.reasons.append(sentence)

    def hold_out(self, data: Any) -> None:
        """Use other held-out rows from here on, as when a new task begins.

        Parameters
        ----------
        data : (X, y), museviz.Dataset or torch.utils.data.Dataset
        """
        if not self._observer.book.row:
            self._observer.hold_out(data)
        elif not self.error:
            with self._guarded():
                self._observer.hold_out(data)

    def run(self) -> Run:
        """The run so far. Its rows are the examples in the order seen, each predicted before it was learned.

        It holds keyframes of the net, but neither the model nor any row, so it cannot replay or fork.
        While another thread is training, it ends at the latest keyframe.
        """
        if not self.error and (self._trainer is threading.current_thread() or not self._trainer.is_alive()):
            with self._guarded():
                self._observer.catch_up()
        if (run := self._observer.run()) is None:
            raise InputError("Nothing has been recorded yet. Call watch.step(x, y) before each batch.")
        return run

    def glance(self) -> Run | None:
        """The run up to the latest keyframe, with only a few keyframes; or None if nothing is recorded yet.

        It is quick and never touches the model, so it suits a page that follows from another thread. If it
        has nothing new to give, it asks the next step for a keyframe.
        """
        if self._latest[0] == (version := self._observer.book.version):
            self._observer.wants_keyframe = True
        else:
            self._latest = version, self._observer.run(GLANCED_KEYFRAMES)
        return self._latest[1]

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            book = self._observer.book
            self.error, what = (
                error,
                f"after {book.row:,} rows, because of this {type(error).__name__}: {error}",
            )
            book.note(f"The record ends here, because the watcher met a {type(error).__name__}.")
            book.version += 1
            with contextlib.suppress(Exception):  # The record then ends at the keyframe before.
                self._observer.take_keyframe()
            message = (
                f"museviz stopped watching {what} Training goes on, and watch.run() has what was recorded."
            )
            warnings.warn(message, RuntimeWarning, stacklevel=4)

    def _save_so_far(self, path: Path) -> None:
        began = time.monotonic()
        try:
            if run := self._observer.run():
                run.save(path)
        except Exception as error:
            self._path = None
            warnings.warn(f"museviz could not save the run. {error}", RuntimeWarning, stacklevel=3)
        self._save_at = time.monotonic() + max(SAVE_SECONDS, (time.monotonic() - began) / SAVING_SHARE)


def _save_at_the_end(observer: Observer, path: Path) -> None:
    # A crash may have left the model half changed. Then the record ends with the model of the last step.
    try:
        observer.catch_up()
    except Exception:
        with contextlib.suppress(Exception):
            observer.take_keyframe()
    if run := observer.run():
        run.save(path)
