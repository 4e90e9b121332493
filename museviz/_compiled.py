"""Numba decorators for the hot loops."""

from __future__ import annotations

import contextlib
import hashlib
import inspect
import pickle
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be reordered so that they vectorise, but NaN keeps its meaning: it marks a missing value.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    # The loops allocate nothing, and counting references to their arrays would cost more than their work.
    "_nrt": False,
}
# Wrappers for Python would take a third of the time to compile. Without them, Python must not call these.
_INNER: dict[str, Any] = {**_OPTIONS, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}


def inlined(function: F) -> F:
    """Compile a small function that only other compiled functions call."""
    return cast(F, numba.njit(forceinline=True, **_INNER)(function))


def outlined(function: F) -> F:
    """As `inlined`, for a function that is too big, and called too seldom, to be copied into its callers."""
    return cast(F, numba.njit(**_INNER)(function))


def compiled(function: F, constants: ModuleType | None = None) -> F:
    """Compile a function that Python calls, and keep the machine code on disk.

    `constants` is a module outside the function's folder whose values are compiled in.
    """
    # Numba's cache notices edits to the function's own file only, so its folder goes into the cache key.
    sources = sorted(Path(inspect.getfile(function)).parent.glob("*.py"))
    if constants:
        sources.append(Path(inspect.getfile(constants)))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    function.__qualname__ += "_" + digest[:10]
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile at each start.
        dispatcher._cache = _ForgivingCache(function)
    return cast(F, dispatcher)


def on_compile(callback: Callable[[], None]) -> contextlib.AbstractContextManager[object]:
    """Within this block, call back whenever Numba starts to compile, as it does when nothing is cached."""

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            callback()

        def on_end(self, _: event.Event) -> None:
            pass

    return event.install_listener("numba:compile", Listener())


class _ForgivingCache(caching.FunctionCache):
    """Numba's own cache fails if its files are damaged or cannot be written. This one goes without."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # Damaged bytes can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(*entry)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Damaged machine code would crash the process, or give wrong answers, so it is kept with its hash."""

    def _save_data(self, name: str, data: Any) -> None:
        content = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(content + hashlib.sha256(content).digest())

    def _load_data(self, name: str) -> Any:
        kept = Path(self._data_path(name)).read_bytes()
        content, digest = kept[:-32], kept[-32:]
        return pickle.loads(content) if hashlib.sha256(content).digest() == digest else None
