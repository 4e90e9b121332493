"""Checks on what a file holds, and the refusals that they lead to."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from museviz._errors import InputError
from museviz._settings import Settings

S = TypeVar("S", bound=Settings)

# Far above any real count of rows, and far enough below 2**63 that no sum overflows.
MAX_COUNT = 2**60


class Refusal(InputError):
    """Its message already speaks of the file."""


def damaged(cause: str) -> Refusal:
    return Refusal(f"This saved file is damaged: {cause}. Save it, or copy it, again.")


def newer(cause: str) -> Refusal:
    return Refusal(f"This file was saved by a newer museviz: {cause}. Upgrade museviz to open it.")


def require(sound: Any, name: str) -> None:
    if not sound:
        raise damaged(f"{name!r} does not fit the rest")


@contextlib.contextmanager
def refusing(cause: str) -> Iterator[None]:
    """A file can be wrong in more ways than can be listed; whatever it trips over, it is damaged."""
    try:
        yield
    except Refusal:
        raise
    except MemoryError:
        raise Refusal(
            "This saved file needs more memory than is free. Open it on a larger machine."
        ) from None
    except Exception as error:
        raise damaged(cause) from error


def whole(value: Any, name: str, low: int = 0, high: int = MAX_COUNT) -> int:
    require(type(value) is int and low <= value <= high, name)
    return value


def within(values: np.ndarray, name: str, low: int, high: int) -> None:
    require(not values.size or (low <= values.min() and values.max() <= high), name)


def texts(values: Any, name: str) -> list[str]:
    require(isinstance(values, list) and all(isinstance(value, str) for value in values), name)
    return values


def read_settings(values: dict[str, Any], kind: type[S]) -> S:
    """A setting that the file lacks takes the value under which the model learns as it did then."""
    for name in values.keys() - kind.declared().keys():
        raise newer(f"it has the setting {name[:40]!r}")
    return kind(**{**kind.in_older_files, **values})


def shaped(array: Any, name: str, dtype: Any, *shape: int | None) -> np.ndarray:
    """The array, with exactly this type. None in `shape` is any length.

    Records are matched field by field: one that the file lacks is zero, and one that we lack is passed over.
    """
    require(isinstance(array, np.ndarray) and array.ndim == len(shape), name)
    require(all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)), name)
    fields = np.dtype(dtype).names
    if fields is None:
        require(array.dtype.newbyteorder("=") == dtype, name)
        return np.require(array, dtype, ["C", "A", "W"])
    shared = [field for field in fields if field in (array.dtype.names or ())]
    require(3 * len(shared) >= len(fields), name)
    records = np.zeros(array.shape, dtype)
    for field in shared:
        into = records[field]
        into[...] = shaped(array[field], f"{name}.{field}", into.dtype, *into.shape)
    return records


def table(array: Any, name: str, rows: int | None, features: int | None) -> np.ndarray:
    """Rows of data, which come in either precision."""
    return shaped(array, name, np.float32 if array.itemsize == 4 else np.float64, rows, features)
