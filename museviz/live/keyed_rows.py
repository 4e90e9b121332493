"""Rows as dicts, in which the order of the keys means nothing."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from museviz._errors import InputError
from museviz.live.encoder import RowEncoder


class KeyedEncoder(RowEncoder):
    """Features that first appear together take their columns in order of name, with x2 before x10."""

    def __init__(self, features: Iterable[Any] | None = None, classes: Iterable[Any] | None = None) -> None:
        names = [str(name) for name in _listed(features, "features")]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"features names {repeated[0]!r} more than once. Give each once.")
        super().__init__()
        self.row(dict.fromkeys(names, math.nan))
        self.features = {name: column for column, name in enumerate(names)}
        for code, label in enumerate(_listed(classes, "classes")):
            if self.code(label) != code:
                raise InputError(f"classes must name each class once, and no missing value: see {label!r}.")
        self._keys: list[Any] = []  # The key of each column, which need not be text as its name is.
        self._blank: dict[Any, float] = {}  # A row with every value missing.
        self._zeros: dict[Any, dict[str, float]] = {}  # For the key of a text feature, a 0 for each value.

    def admit(self, x: Any, y: Any) -> tuple[Sequence[float], int]:
        """The row and the label's code, with any new feature or class taken in. Bad input changes nothing."""
        known = len(self.classes)
        code = self.classes[y] if type(y) in (bool, int, str) and y in self.classes else self.code(y)
        if values := self._plain(x):
            return values, code
        try:
            values = self.row(x).tolist()
        except InputError:
            if len(self.classes) > known:
                self.classes.popitem()
            raise
        if len(self._keys) < len(self.features):
            self._index(x if isinstance(x, dict) else {})
        return values, code

    def known(self, x: Any) -> Sequence[float]:
        """The row, less any feature that has not been taken in."""
        if values := self._plain(x):
            return values
        found = super()._values(x)
        return [found.get(name, math.nan) for name in self.features]

    def _index(self, x: dict[Any, Any]) -> None:
        keys = {str(key): key for key in (*self._keys, *x)}
        self._keys = [keys.get(name, name) for name in self.features]
        self._blank = dict.fromkeys(self._keys, math.nan)
        for key in (*self._zeros, *(key for key, value in x.items() if isinstance(value, str))):
            self._zeros[key] = {name: 0.0 for name in self.features if name.startswith(f"{key}=")}

    def _plain(self, x: Any) -> list[float] | None:
        """The common case, quickly: known keys, each with a known text or a number that is not infinite."""
        if not isinstance(x, dict):
            return None
        row = self._blank | x
        for key, zeros in self._zeros.items():
            if isinstance(row.get(key), str) and key not in self._blank:
                row |= zeros
                row[f"{key}={row.pop(key)}"] = 1.0
        values = list(row.values())
        if not len(values) == len(self._blank) == len(self.features):
            return None
        try:
            return None if math.hypot(*values) == math.inf else values
        except (TypeError, ValueError, OverflowError):
            return None

    def _values(self, x: Any) -> dict[str, float]:
        values = super()._values(x)
        fresh = sorted(values.keys() - self.features.keys(), key=_natural)
        return {**dict.fromkeys(fresh, math.nan), **values} if fresh else values


def _natural(name: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def _listed(values: Any, name: str) -> list[Any]:
    if values is not None and (isinstance(values, str | set | frozenset) or not isinstance(values, Iterable)):
        raise InputError(f"{name} must be a list or None, not {repr(values)[:40]}.")
    return [] if values is None else list(values)
