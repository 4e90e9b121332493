"""Which of a table's first lines are a title, which is the header, and where the data begins."""

from __future__ import annotations

import itertools
from collections import Counter

from museviz._errors import InputError
from museviz.datasets.reader import values
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import Record, check_width, filled
from museviz.datasets.wording import counted

TARGET_NAMES = {"label", "labels", "class", "target", "y", "outcome"}


def _is_word(cell: str) -> bool:
    return cell.lower() not in values.NO_NUMBER and not (values.is_number(cell) or values.is_date(cell))


def find_header(rows: list[Record], width: int, options: Options) -> tuple[int, list[str] | None]:
    """The position in `rows` of the first row of data, and the column names if there are any."""
    table = [(cells + [""] * width)[:width] for _, cells in rows]
    fits = [len(cells) >= width and not any(cells[width:]) for _, cells in rows]
    full = [cells for cells, fit in zip(table, fits, strict=True) if fit]
    late = full[len(full) // 2 :][-20:]
    numeric = [
        at
        for at, column in enumerate(zip(*late, strict=True))
        if sum(values.is_number(cell) or values.is_date(cell) for cell in column) > sum(map(_is_word, column))
    ]
    top = 0 if options.skip_lines is not None else _below_title(rows, table, fits, numeric)
    line, first = rows[top][0], table[top]
    body = list(itertools.compress(table[top + 1 :], fits[top + 1 :]))
    header = _is_header(first, body, numeric) if options.header is None else options.header
    if top and not header and options.header is None:
        line_above, above = rows[top - 1]
        named_rows = len({cells[0] for cells in table[top:]}) == len(table) - top
        if named_rows and len(above) == width - 1 > 1 and all(map(_is_word, above)):
            return top, ["", *above]  # R writes no name above its row names.
        if filled(above) > 1:
            raise InputError(
                f"Line {line_above:,} has {counted(filled(above), 'cell')}, but the rows below it have "
                f"{width}. Make them agree or, if it is a title, say skip_lines={line_above}."
            )
    if header is None:
        raise InputError(
            f"Line {line:,} could be the header or a row: it mixes numbers with names. "
            "Say header=True or header=False, or give every column a name that is not a number."
        )
    if header and any(rows[top][1][width:]):
        check_width(*rows[top], width)
    return (top + 1, first) if header else (top, None)


def _below_title(rows: list[Record], table: list[list[str]], fits: list[bool], numeric: list[int]) -> int:
    """The first row that belongs to the table: its header, if it has one."""
    header: int | None = None
    most = 0.0
    for at in itertools.compress(range(len(rows)), fits):
        cells = table[at]
        words = any(_is_word(cells[column]) for column in numeric)
        numbers = any(values.is_number(cells[column]) for column in numeric)
        if not _is_title(rows, at, len(cells)) and (not words or (numbers and header is not None)):
            return (
                header if header is not None and numeric and most >= max(2, (filled(cells) + 1) / 2) else at
            )
        # Of the lines of words above the numbers the fullest is the header; of two, the one after a gap.
        if (merit := filled(cells) + (at > 0 and _gap_after(rows[at - 1 : at + 1])) / 4) > most:
            header, most = at, merit
    return header or 0


def _is_title(rows: list[Record], at: int, width: int) -> bool:
    """A few words at the left of a line that a spreadsheet padded to the table's width."""
    cells = rows[at][1]
    return _is_word(cells[0]) and (
        filled(cells) == 1 or (filled(cells) <= width / 2 and _gap_after(rows[at : at + 6]))
    )


def _gap_after(rows: list[Record]) -> bool:
    return any(below > above + 1 for (above, _), (below, _) in itertools.pairwise(rows))


def _is_header(first: list[str], body: list[list[str]], numeric: list[int]) -> bool | None:
    """None if it cannot be told."""
    if not body:
        return not any(map(values.is_number, first))
    columns = list(zip(*body, strict=True))
    text = [at for at, cell in enumerate(first) if at not in numeric and _is_word(cell)]
    new = [at for at in text if first[at] not in columns[at]]
    words = sum(_is_word(first[at]) for at in numeric)
    numbers = [first[at] for at in numeric if values.is_number(first[at])]
    if words and not numbers:
        return True
    if not numeric:
        return 2 * len(new) > len(text)
    if text and not new:
        return False
    named = any(cell.lower() in TARGET_NAMES for cell in first if len(body) > 1) and (words or new)
    counting = numbers in ([str(n + start) for n in range(len(numbers))] for start in (0, 1))
    fractions = any(not cell.isdigit() and values.is_number(cell) for at in numeric for cell in columns[at])
    if named or words > len(numbers) or (counting and len(numbers) > 1 and (fractions or len(numbers) > 4)):
        return True
    # A word that its column never repeats, although the column has few values, may be a name.
    lone = any(min(Counter(columns[at]).values()) > 2 for at in new)
    return None if words or lone else False
