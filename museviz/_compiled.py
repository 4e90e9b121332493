"""Numba decorators for the hot loops."""

from __future__ import annotations

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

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


def compiled(function: F) -> F:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # Numba's cache notices edits to the function's own file only, so its folder goes into the cache key.
    sources = sorted(Path(inspect.getfile(function)).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    function.__qualname__ += "_" + digest[:10]
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder is writable: compile at each start.
        return cast(F, numba.njit(**_OPTIONS)(function))
