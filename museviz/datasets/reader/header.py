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
        if len(above) == width - 1 > 1 and all(map(_is_word, above)) and _are_row_names(table[top:]):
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


def _are_row_names(table: list[list[str]]) -> bool:
    names = [cells[0] for cells in table]
    return _counts(names) or (all(map(_is_word, names)) and len(set(names)) == len(names))


def _counts(cells: list[str]) -> bool:
    return any(cells == [str(start + n) for n in range(len(cells))] for start in (0, 1))


def _below_title(rows: list[Record], table: list[list[str]], fits: list[bool], numeric: list[int]) -> int:
    """The first row that belongs to the table: its header, if it has one."""
    fitting = list(itertools.compress(range(len(rows)), fits))
    for at, below in itertools.pairwise(fitting):
        # A title may have as many cells as the table by chance. Then a better header follows it.
        outdone = filled(table[below]) >= filled(table[at]) and not TARGET_NAMES.intersection(table[at])
        if not _is_title(rows, at, len(table[at])) and not (outdone and _only_names(rows, below, numeric)):
            return at
    return fitting[-1] if fitting else 0


def _only_names(rows: list[Record], at: int, numeric: list[int]) -> bool:
    """Whether the row holds only words that no later row has: too many to be slips in a row of data."""
    cells, later = rows[at][1], [cells for _, cells in rows[at + 1 :]]
    names = [(column, cell) for column, cell in enumerate(cells) if cell]
    if not all(
        _is_word(cell) and all(row[column : column + 1] != [cell] for row in later) for column, cell in names
    ):
        return False
    if any(map(values.is_number, rows[at - 1][1][:1])) or not later:
        return False
    set_apart = _gap_after(rows[at - 1 : at + 1]) and not _gap_after(rows[at : at + 2])
    repetitive = len({row[-1] for row in later}) < len(later) / 4
    return len(numeric) > 1 or set_apart or (repetitive and len(cells) > 2)


def _is_title(rows: list[Record], at: int, width: int) -> bool:
    """A few words at the left of a line that a spreadsheet padded to the table's width."""
    cells = rows[at][1]
    if not _is_word(cells[0]):
        return False
    return filled(cells) == 1 or (filled(cells) <= width / 2 and _gap_after(rows[at : at + 6]))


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
    named = any(first[at].lower() in TARGET_NAMES and (words or first[at] != "y") for at in new)
    if named or words > len(numbers) or (words and first[-1].lower() in TARGET_NAMES):
        return True
    if _numbered_by_pandas(first, columns):
        return True
    # A word that its column never repeats, although the column has few values, may be a name.
    lone = any(min(Counter(columns[at]).values()) > 2 for at in new)
    return None if words or lone else False


def _numbered_by_pandas(first: list[str], columns: list[tuple[str, ...]]) -> bool:
    """0, 1, 2 and so on, above columns in which those would be out of place."""
    if not first[0]:
        return first[1] == "0" and _counts(first[1:]) and _counts(list(columns[0]))
    if len(first) > 5 and _counts(first[:-1]):
        return len(columns[0]) > 5 or first[0] == "0"
    new_label = first[-1] not in columns[-1] and len(set(columns[-1])) < len(columns[-1]) / 2
    fractions = any(cell.strip("0123456789") for column in columns for cell in column)
    return first[0] == "0" and _counts(first) and (new_label or (fractions and len(first) > 2))
