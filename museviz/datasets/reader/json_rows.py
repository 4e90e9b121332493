"""JSON Lines, and a JSON list of rows."""

from __future__ import annotations

import array
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells

_ONE_A_ROW = 'Write one object for each row, as in {"heat": 1.5, "label": "on"}.'
_BETWEEN_ROWS = r"(?:[\s,]|(?:#|//|```).*)*+"  # Spaces, commas, comments and Markdown's fences.
_LIST_ON_EACH_LINE = r"\[.*,.*\][ \t]*\n\s*\["
_NESTED_OR_ESCAPED = re.compile(r"[\[{\\]")
# As Python objects, rows take twenty times their size in the file, so only this many are held at a time.
_ROWS_IN_A_BLOCK = 500


def is_json(content: bytes, file_name: str | None) -> bool:
    begins = rf'{_BETWEEN_ROWS}(\[?\s*\{{\s*"|\[\s*\[|\[[^\]\n]*,[^\]\n]*\][ \t]*\n\s*\[)'
    return bool(re.search(r"(?i)\.(jsonl|ndjson)\b", file_name or "") or re.match(begins.encode(), content))


def read_json(content: bytes) -> Cells:
    """A nested value becomes a column named like `sensor.heat`. The rows' last key comes last."""
    rows, lines, blocks = _rows(content.decode()), array.array("q"), list[pd.DataFrame]()
    names, count = dict[str, None](), 0
    while block := list(itertools.islice(rows, _ROWS_IN_A_BLOCK)):
        lines.extend(line for line, _ in block)
        flat = [row for _, row in block]
        names |= dict.fromkeys(name for row in flat for name in row)
        count += sum(map(len, flat))
        limits.check_shape(len(lines), len(names) - 1)
        limits.check_growth(len(lines), len(names), count, limits.SPARSE)
        if not any(flat):
            raise InputError(f"Its JSON rows are empty. {_ONE_A_ROW}")
        if not blocks:
            last = [*max(flat, key=len)][-1:]
        blocks.append(pd.DataFrame(flat, dtype=object).convert_dtypes())
    if len(lines) < 2:
        raise InputError(f"It is JSON, but not a list of rows. {_ONE_A_ROW}")
    order = sorted(names, key=last.__contains__)
    unnamed = order == [str(at + 1) for at in range(len(order))]
    cells = Cells(
        pd.concat(blocks, ignore_index=True)[order], None if unnamed else [*map(values.tidy, order)]
    )
    if lines[0] != lines[-1]:
        cells.place = lambda row: f"line {lines[row]:,}"
    return cells


def _rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row, with the line on which it begins."""
    decoder, gap = json.JSONDecoder(), re.compile(_BETWEEN_ROWS)
    outer_list = re.match(rf"{_BETWEEN_ROWS}(?!{_LIST_ON_EACH_LINE})\[", text)
    line, start, end = 1, 0, outer_list.end() if outer_list else 0
    while (at := gap.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, start = line + text.count("\n", start, at), at
        if outer_list and text[at] == "]":
            outer_list, end = None, at + 1
            continue
        try:
            value, end = decoder.raw_decode(text, at)
            row = value if isinstance(value, dict | list) else None
            if row is not None and (isinstance(row, list) or _NESTED_OR_ESCAPED.search(text, at + 1, end)):
                row = dict(_flat(row, ""))
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "a number is too long, or the nesting too deep")
            raise InputError(f"Line {line:,} begins a row that is not valid JSON ({cause}).") from None
        if row is None:
            raise InputError(f"Line {line:,} holds a single JSON value where a row should be. {_ONE_A_ROW}")
        yield line, row
    if outer_list:
        raise InputError("Its JSON list is never closed, so the file may be cut short. Get it again.")


def _flat(value: Any, name: str) -> list[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        # JSON can hold half of an emoji, which is no text that could be shown or saved.
        return [(name[1:], value.encode(errors="replace").decode() if isinstance(value, str) else value)]
    items = value.items() if isinstance(value, dict) else enumerate(value, 1)
    return [pair for key, inner in items for pair in _flat(inner, f"{name}.{key}")]
