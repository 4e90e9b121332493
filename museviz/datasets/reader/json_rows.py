"""JSON Lines, and a JSON list of rows."""

from __future__ import annotations

import json
import re
from typing import Any

import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells

_ONE_A_ROW = 'Write one object for each row, as in {"heat": 1.5, "label": "on"}.'


def is_json(content: bytes) -> bool:
    return bool(re.match(rb'\s*(\[?\s*\{\s*"|\[\s*\[|\[[^\]\n]*,[^\]\n]*\][ \t]*\n\s*\[)', content))


def read_json(content: bytes) -> Cells:
    """A nested value becomes a column named like `sensor.heat`. The rows' last key comes last."""
    try:
        lines, rows = _rows(content)
        flat = [dict(_flat(row, "")) for row in rows]
    except RecursionError:
        raise InputError(f"Its JSON is nested too deeply. {_ONE_A_ROW}") from None
    if len(flat) < 2 or not flat[0]:
        raise InputError(f"It is JSON, but not a list of rows. {_ONE_A_ROW}")
    names = dict.fromkeys(name for row in flat for name in row)
    last = [*max(flat[:100], key=len)][-1]
    order = [*(name for name in names if name != last), last]
    limits.check_shape(len(flat), len(order) - 1)
    limits.check_growth(len(flat), len(order), sum(map(len, flat)), limits.SPARSE)
    frame = pd.DataFrame(flat, columns=order, dtype=object).convert_dtypes(convert_string=False)
    cells = Cells(frame, list(map(values.tidy, order)) if isinstance(rows[0], dict) else None)
    if lines:
        cells.place = lambda row: f"line {lines[row]:,}"
    return cells


def _rows(content: bytes) -> tuple[list[int], list[Any]]:
    """Each row's line, if they have one each, and the rows."""
    limits.check_shape(content.count(b"\n{"), 1)
    try:
        whole = json.loads(content)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise InputError(f"Line {error.lineno:,} is not valid JSON ({error.msg}). Correct it.") from None
    except ValueError:
        raise InputError("Its JSON holds a number that is too long. Correct it.") from None
    else:
        return [], whole if isinstance(whole, list) else [whole]
    lines, rows = [], []
    for number, line in enumerate(content.split(b"\n"), 1):
        if line.strip():
            try:
                rows.append(json.loads(line))
            except ValueError:
                raise InputError(
                    f"Line {number:,} is not a whole JSON value. Correct it, or remove it."
                ) from None
            lines.append(number)
    return lines, rows


def _flat(value: Any, name: str) -> list[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        if not name:
            raise InputError(f"Its JSON holds a single value where a row should be. {_ONE_A_ROW}")
        return [(name[1:], value)]
    items = value.items() if isinstance(value, dict) else enumerate(value, 1)
    return [pair for key, inner in items for pair in _flat(inner, f"{name}.{key}")]
