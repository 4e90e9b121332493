"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# What people type and no spreadsheet can run: -4,25 or -5% or -$3, and a sign that stands alone.
_TYPED_NUMBER = re.compile(r"[+-]|[+-]? ?[$€£¥]?[.,]?[0-9][0-9.,' \xa0\u202f]*([eE][+-]?[0-9]+)? ?[%$€£¥]?")
# A spreadsheet set up for another delimiter starts a new cell after that one, or after a line break.
_FORMULA_START = {
    delimiter: re.compile(
        rf"""(^|[{others}\t\r\n])(?=[ \xa0"]*[=+\-@＝＋－＠])|^(?=\s)(?=[\t\r]|\s*[=+\-@])"""
    )
    for delimiter, others in ((",", ";"), (";", ",;"))
}


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index. Text that could be taken for a formula gets an apostrophe before it."""
    inert = _disarming(_NUMBER, ",")
    safe = _with_inert_text(frame, inert).set_axis([inert(str(name)) for name in frame.columns], axis=1)
    # With this line ending the writer quotes cells that hold either kind of line break.
    return safe.to_csv(index=False, lineterminator="\r\n")


def own_cells_to_csv(cells: pd.DataFrame, delimiter: str) -> str:
    """Rows of a user's own cells, with no header. Only what could be taken for a formula is changed."""
    safe = _with_inert_text(cells, _disarming(_TYPED_NUMBER, delimiter))
    return safe.to_csv(sep=delimiter, index=False, header=False, lineterminator="\r\n")


def _with_inert_text(frame: pd.DataFrame, inert: Callable[[Any], Any]) -> pd.DataFrame:
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufM":
            safe.isetitem(position, pd.array(list(map(inert, frame.iloc[:, position])), dtype=object))
    return safe


def _disarming(harmless: re.Pattern[str], delimiter: str) -> Callable[[Any], Any]:
    def inert(cell: Any) -> Any:
        if (not isinstance(cell, str) and pd.isna(cell) is True) or harmless.fullmatch(text := str(cell)):
            return cell
        return _FORMULA_START[delimiter].sub(r"\1'", text)

    return inert
