"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# A spreadsheet set up for semicolons or tabs starts a new cell after one of those, or after a line break.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[ \xa0"]*[=+\-@＝＋－＠])|^(?=\s)(?=[\t\r]|\s*[=+\-@])""")


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index. Text that could be taken for a formula gets an apostrophe before it."""
    safe = frame.set_axis([_inert(str(name)) for name in frame.columns], axis=1)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufM":
            safe.isetitem(
                position, pd.array([_inert(cell) for cell in frame.iloc[:, position]], dtype=object)
            )
    # With this line ending the writer quotes cells that hold either kind of line break.
    return safe.to_csv(index=False, lineterminator="\r\n")


def _inert(cell: Any) -> Any:
    if pd.isna(cell) is True or _NUMBER.fullmatch(text := str(cell)):
        return cell
    return _FORMULA_START.sub(r"\1'", text)
