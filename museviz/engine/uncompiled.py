"""Running the kernel as plain Python under `NUMBA_DISABLE_JIT=1`, so that a debugger can step through it.

Compiled code reads a record's fields as attributes, as in `gauge.mean`. NumPy's records cannot do that: there
`mean` is a method. These wrappers stand in for the arrays of records.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


class Records:
    """An array of records, or one record, whose fields are attributes."""

    records: Any

    def __init__(self, records: np.ndarray | np.void) -> None:
        vars(self)["records"] = records

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, at: Any) -> Any:
        value = self.records[at]
        if value.dtype.names:
            return Records(value)
        # Compiled code widens a small integer before it computes with it.
        return np.int64(value) if value.dtype.kind == "i" else value

    def __setitem__(self, at: Any, value: Any) -> None:
        self.records[at] = value.records if isinstance(value, Records) else value

    __getattr__ = __getitem__
    __setattr__ = __setitem__

    def __repr__(self) -> str:
        return repr(self.records)


def uncompiled(function: Callable[..., None]) -> Callable[..., None]:
    def call(*arguments: Any) -> None:
        with np.errstate(all="ignore"):  # The random generator overflows on purpose.
            function(*map(_wrapped, arguments))

    return call


def _wrapped(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return type(argument)(*map(_wrapped, argument))
    return Records(argument) if isinstance(argument, np.ndarray) and argument.dtype.names else argument
