"""What stands below a table: a row of totals, a source, a legend."""

from __future__ import annotations

import re

from museviz.datasets.reader import values
from museviz.datasets.reader.dialect import COMMENT, Dialect
from museviz.datasets.reader.records import filled, records
from museviz.datasets.wording import counted, quoted

_MOST_LINES = 100
_TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?|gesamt", re.IGNORECASE)
_HEADING = re.compile(r"(legende?|key|notes?|codes?|sources?)\b.*|.*:", re.IGNORECASE)


def without_footer(body: bytes, dialect: Dialect, notes: list[str]) -> bytes:
    """A footer begins at a line that no row resembles. A row that was cut short is left, to be refused."""
    lines = (
        body.rsplit(b"\n", _MOST_LINES)[1:]
        if len(body) < 2**20
        else body[-(2**20) :].split(b"\n")[1:][-_MOST_LINES:]
    )
    texts = [line.decode() for line in lines]
    rows = [
        [values.tidy(cell) for _, row in records([text], dialect.delimiter) for cell in row] for text in texts
    ]
    numeric = [at for at in range(dialect.width) if any(_is_value(row[at]) for row in dialect.sample[:3])]
    start, passed_a_row = None, False
    for at in reversed(range(len(rows))):
        if not any(cells := rows[at]) or texts[at].startswith(COMMENT):
            continue
        if texts[at].count('"') % 2:
            break
        after_gap = at > 0 and not any(rows[at - 1])
        if passed_a_row:
            # In a table of two columns, a legend's "0,healthy" looks like a row. Its heading tells.
            if after_gap and filled(cells) == 1 and _HEADING.fullmatch(cells[0]):
                start = at
            if after_gap:
                break
        elif _begins_footer(cells, dialect, after_gap and not _is_row(cells, dialect.width, numeric)):
            start = at
        elif _is_row(cells, dialect.width, numeric):
            if after_gap or dialect.width > 2:
                break
            passed_a_row = True
    if start is None:
        return body
    skipped = [text for text, cells in zip(texts[start:], rows[start:], strict=True) if any(cells)]
    notes.append(f"Skipped {counted(len(skipped), 'line')} below the table, from {quoted(skipped[0])} on.")
    return body[: len(body) - sum(len(line) + 1 for line in lines[start:])]


def _is_value(cell: str) -> bool:
    return values.is_number(cell) or values.is_date(cell)


def _is_row(cells: list[str], width: int, numeric: list[int]) -> bool:
    if len(cells) < width or any(cells[width:]):
        return False
    if filled(cells) == width:
        return not numeric or any(not values.is_word(cells[at]) for at in numeric)
    return not any(values.is_word(cells[at]) for at in numeric) and (
        filled(cells) > 1 or not values.is_word(cells[0])
    )


def _begins_footer(cells: list[str], dialect: Dialect, set_apart: bool) -> bool:
    first = cells[0]
    if set_apart and any(map(values.is_word, cells[1:])) and re.search(r"\w\s*[=:]\s", " ".join(cells)):
        return True
    if not values.is_word(first):
        return False
    if sum(row[0] == first for row in dialect.sample) > (cells[: dialect.width] in dialect.sample):
        return False
    if _TOTAL.fullmatch(first) or cells == ["```"] or (set_apart and not any(map(_is_value, cells))):
        return True
    if dialect.delimiter == " " and len(cells) != dialect.width and _HEADING.fullmatch(first):
        return True
    # A sentence, not a row that was cut short or that holds only a name.
    numbers_first = all(values.is_number(row[0]) for row in dialect.sample[:3])
    return filled(cells) == 1 and (" " in first or first.endswith(":") or numbers_first)
