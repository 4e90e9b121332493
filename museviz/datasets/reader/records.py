"""Lines as rows of cells, one at a time."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator

from museviz._errors import InputError
from museviz.datasets.reader import values
from museviz.datasets.wording import counted

Record = tuple[int, list[str]]  # The line on which a row begins, and its cells.


def records(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Record]:
    """The rows that are not blank lines, with their cells as written."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            if len(cells) > 1 or (cells and cells[0].strip()):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error:
        raise InputError(f"Line {line:,} has an endless cell. Look for a quote that is not closed.") from None


def tidy_rows(lines: list[str], delimiter: str, first_line: int = 1) -> list[Record]:
    rows = ((line, list(map(values.tidy, cells))) for line, cells in records(lines, delimiter, first_line))
    return [row for row in rows if any(row[1])]


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def check_width(line: int, cells: list[str], width: int) -> None:
    if len(cells) != width and any(cell.strip() for cell in (cells if len(cells) < width else cells[width:])):
        advice = (
            "Complete it, with an empty cell for a missing value, or remove it."
            if len(cells) < width
            else "Put quotes around a cell that holds the delimiter, and close every quote."
        )
        raise InputError(
            f"Line {line:,} has {counted(len(cells), 'cell')}, but the table has {width}. {advice}"
        )
