"""Labels of any kind, and their positions in a list of classes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.wording import listed, quoted

# Short labels whose case means nothing. Among others it may, as with the letters A and a, or AA and Aa.
_SHORT_WORDS = {"y", "n", "t", "f", "m", "no", "ok", "ng", "on", "up", "ja"}


def label_array(y: Any) -> np.ndarray:
    """One label a row, none of them converted: NumPy alone would turn [1, "a"] into text."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(y, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        if isinstance(y.dtype, np.dtype):
            return np.array(y)
        y = pd.Series(y).astype(object).to_numpy(na_value=None)
    if isinstance(y, np.ndarray | pd.DataFrame):
        labels = np.array(y)
        if labels.ndim == 2 and labels.shape[1] == 1:
            labels = labels[:, 0]
        if labels.ndim != 1:
            raise InputError(
                f"y has shape {labels.shape}, but needs one label a row. If one-hot, use y.argmax(1)."
            )
    elif isinstance(y, Iterable) and not isinstance(y, str | bytes | Mapping | Set):
        labels = np.fromiter(y, dtype=object)
    else:
        raise InputError(f"y must hold one label a row, not {quoted(y)}.")
    if labels.dtype == object and pd.api.types.infer_dtype(labels, skipna=False) in ("integer", "boolean"):
        return pd.Series(labels).infer_objects().to_numpy()
    return labels


def code_labels(labels: np.ndarray, classes: Sequence[Any] | None) -> tuple[np.ndarray, list[Any]]:
    """Each label's position among the classes (-1 for none), and the classes: those given, else sorted."""
    try:
        positions, uniques = pd.factorize(labels)
        kind = object if labels.dtype.kind in "OU" else None  # pandas' own text type refuses some strings.
        found = [_plain(label) for label in pd.Index(uniques, dtype=kind, tupleize_cols=False)]
        declared = _in_order(found) if classes is None else [_plain(label) for label in classes]
        code_of = {label: code for code, label in enumerate(declared)}
    except TypeError:
        raise InputError("Each label must be a single value, such as text, a number or a boolean.") from None
    if len(declared) > limits.MAX_CLASSES:
        raise InputError(
            f"There are {len(declared):,} different labels, and the limit is {limits.MAX_CLASSES} classes. "
            "museviz predicts classes: put a continuous target into bins first."
        )
    if len(code_of) < len(declared) or any(pd.isna(label) is True for label in declared):
        raise InputError(f"classes must name each class once, and no missing value: {listed(declared)}.")
    for position, label in enumerate(found):
        if label not in code_of:
            raise InputError(
                f"The label {quoted(label)} in row {np.argmax(positions == position)} is not among the "
                f"classes {listed(declared)}. Add it, or leave classes out."
            )
    return np.array([*(code_of[label] for label in found), -1], dtype=np.int32)[positions], declared


def spelling_keys(labels: Sequence[Any]) -> list[Any]:
    """A key for each label, equal for those that differ only in case, width, spaces, quotes or a stop."""
    bare = {
        label: re.sub(r"""^["']+|["'.,; ]+$""", "", " ".join(unicodedata.normalize("NFKC", label).split()))
        or label
        for label in labels
        if isinstance(label, str)
    }
    worded = any(len(text) > 2 for text in bare.values())
    if worded or _SHORT_WORDS.issuperset(text.casefold() for text in bare.values()):
        for label, text in bare.items():
            if text in (text.lower(), text.upper(), text.capitalize(), text.title()):
                bare[label] = text.casefold()
    return [bare.get(label, label) for label in labels]


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label


def _in_order(labels: list[Any]) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=lambda label: (type(label).__name__, str(label)))
