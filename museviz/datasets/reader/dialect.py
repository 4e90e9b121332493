"""How a text table is laid out, judged from its first lines: delimiter, title, header, decimal mark."""

from __future__ import annotations

import csv
import dataclasses
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.options import Options
from museviz.datasets.wording import counted

SAMPLE_LINES = 200
COMMENT = "# "
_SAMPLE_BYTES = 2**17
_DELIMITERS = "\t;|, "  # In order of preference; a space stands for any run of spaces and tabs.
_TARGET_NAMES = {"label", "labels", "class", "target", "y", "outcome", "category"}

Record = tuple[int, list[str]]  # The line on which a row begins, and its cells.


class NoRows(InputError):
    """The file has no data, or none yet."""


@dataclasses.dataclass(frozen=True)
class Dialect:
    delimiter: str
    width: int
    names: list[str] | None
    first_line: int  # Of the data, counted from 1.
    sample: list[list[str]]  # The first rows of data.
    notes: list[str]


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


def first_lines(content: bytes, skip: int = 0) -> list[str]:
    lines: list[str] = []
    size = count = 0
    for line in itertools.islice(io.BytesIO(content), skip, skip + 100 * SAMPLE_LINES):
        if len(line) > limits.MAX_LINE_BYTES:
            raise InputError(f"Line {skip + len(lines) + 1:,} is longer than a row can be. Is it a table?")
        lines.append(line.decode())
        size, count = size + len(line), count + bool(line.strip(b" \t\n,;"))
        if count == SAMPLE_LINES or (size > _SAMPLE_BYTES and count >= 12):
            break
    return lines


def sniff(content: bytes, options: Options) -> Dialect:
    skip, delimiter = options.skip_lines or 0, options.delimiter
    lines = first_lines(content, skip)
    if lines and (hint := re.fullmatch(r'"?sep=([ -~\t])"?\n', lines[0], re.IGNORECASE)):
        delimiter, lines[0] = delimiter or hint[1], "\n"
    if re.match(r"\s*(<[?!]?(xml|html|doctype)|\[?\s*\{\s*\"|%PDF)", "".join(lines[:3]), re.IGNORECASE):
        raise InputError("It looks like HTML, XML, PDF or JSON, not a table. Save it as CSV.")
    comments = {skip + at + 1: line for at, line in enumerate(lines) if line.startswith(COMMENT)}
    lines = ["\n" if line.startswith(COMMENT) else line for line in lines]
    delimiter = delimiter or best_delimiter(lines, _DELIMITERS)
    rows = _rows(lines, delimiter, skip + 1)
    width = _width(rows)
    if width < 2:
        raise (NoRows if len(rows) < 5 else InputError)(
            "It has one column, but needs features and a label. If it has more, name the mark between "
            'them, as in delimiter=":".'
            if rows
            else "It is empty."
        )
    limits.check_shape(1, width - 1)
    start, names = _find_header(rows, width, options)
    if start == len(rows):
        raise NoRows("It has a header but no rows. If that line is a row, say header=False.")
    above = [line for line, _ in rows[: start - (names is not None)]]
    if names is None and options.header is None and (comment := comments.get(rows[start][0] - 1)):
        # NumPy writes the header as a comment.
        cells = [cell for _, row in _rows([comment.removeprefix(COMMENT)], delimiter, 1) for cell in row]
        names = cells if len(cells) == width and not any(map(values.is_number, cells)) else None
    notes = [f"Skipped {counted(len(above), 'line')} above the table."] if above else []
    if names is None and options.header is None:
        notes.append("It has no header, so the columns are called x1, x2 and so on.")
    sample = [cells[:width] for _, cells in rows[start:] if len(cells) >= width]
    return Dialect(delimiter, width, names, rows[start][0], sample, notes)


def _rows(lines: list[str], delimiter: str, first_line: int) -> list[Record]:
    rows = ((line, list(map(values.tidy, cells))) for line, cells in records(lines, delimiter, first_line))
    return [row for row in rows if any(row[1])]


def best_delimiter(lines: list[str], candidates: str) -> str:
    """The one that cuts the most lines into equally many cells; then the one that leaves whole numbers."""

    def merit(delimiter: str) -> tuple[int, float]:
        try:
            rows = _rows(lines, delimiter, 1)
        except InputError:
            return -1, 0
        if (width := _width(rows)) < 2:
            return 0, 0
        fitting = [cells for _, cells in rows if len(cells) >= width and not any(cells[width:])]
        cells = [cell for row in fitting[-10:] for cell in row[:50] if cell]
        if delimiter == " " and 2 * sum(bool(re.search(r"[;|]|,(\D|$)", cell)) for cell in cells) >= len(
            fitting[-10:]
        ):
            return 0, 0
        return len(fitting), sum(map(values.is_number, cells)) / max(1, len(cells))

    return max(candidates, key=merit)


def _width(rows: list[Record]) -> int:
    """The usual number of cells, less the empty ones that a trailing delimiter makes."""
    counts = Counter(len(cells) for _, cells in rows)
    # Lines of one cell may be a title longer than the table.
    usual = max(counts, key=lambda n: (counts[n] / (4 if n == 1 else 1), n), default=0)
    ends = [
        len(cells) - next(back for back, cell in enumerate(reversed(cells)) if cell)
        for _, cells in rows
        if len(cells) <= usual
    ]
    return max(ends, default=0)


def _is_word(cell: str) -> bool:
    return cell.lower() not in values.NO_NUMBER and not (values.is_number(cell) or values.is_date(cell))


def _find_header(rows: list[Record], width: int, options: Options) -> tuple[int, list[str] | None]:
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
    first, body = (
        table[top],
        [cells for cells, fit in zip(table[top + 1 :], fits[top + 1 :], strict=True) if fit],
    )
    if (
        top
        and options.header is not False
        and not _is_header(rows[top][0], first, body, numeric, doubt=False)
    ):
        line, above = rows[top - 1]
        if len(above) == width - 1 > 1 and all(map(_is_word, above)):
            if len({cells[0] for cells in table[top:]}) == len(table) - top:
                return top, ["", *above]  # R writes no name above its row names.
        if filled(above) > 1:
            raise InputError(
                f"Line {line:,} has {counted(filled(above), 'cell')}, but the rows below it have {width}. "
                f"Make them agree or, if it is a title, say skip_lines={line}."
            )
    header = _is_header(rows[top][0], first, body, numeric) if options.header is None else options.header
    if header and any(rows[top][1][width:]):
        check_width(*rows[top], width)
    return (top + 1, first) if header else (top, None)


def _below_title(rows: list[Record], table: list[list[str]], fits: list[bool], numeric: list[int]) -> int:
    """The first row that belongs to the table: its header, if it has one."""
    width, best = len(table[0]), None
    for at, cells in enumerate(table):
        if not fits[at]:
            continue
        sparse = filled(cells) <= max(1, width // 2) and _is_word(cells[0])
        if not (
            sparse
            and (0 in numeric or filled(cells) == 1 or (rows[-1][0] > rows[at][0] and _gap_after(rows, at)))
        ):
            if not numeric or not any(_is_word(cells[column]) for column in numeric):
                return (
                    at if best is None or (not numeric or filled(table[best]) < max(2, width - 1)) else best
                )
            if best is not None and any(values.is_number(cells[column]) for column in numeric):
                return best if filled(table[best]) >= filled(cells) else at
        # Of the lines of words above the numbers the fullest is the header; of two, the one after a gap.
        if best is None or filled(cells) + (rows[at][0] > rows[at - 1][0] + 1) / 2 > filled(table[best]):
            best = at
    return best or 0


def _gap_after(rows: list[Record], at: int) -> bool:
    """Whether a blank line soon follows, as one does a block of titles."""
    return any(b[0] > a[0] + 1 for a, b in itertools.pairwise(rows[at : at + 6]))


def _is_header(
    line: int, first: list[str], body: list[list[str]], numeric: list[int], doubt: bool = True
) -> bool:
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
    named = any(cell.lower() in _TARGET_NAMES for cell in first if len(body) > 1) and (words or new)
    counting = numbers in ([str(n + start) for n in range(len(numbers))] for start in (0, 1))
    fractions = any(not cell.isdigit() and values.is_number(cell) for at in numeric for cell in columns[at])
    if named or words > len(numbers) or (counting and len(numbers) > 1 and (fractions or len(numbers) > 4)):
        return True
    # A word that its column never repeats, although the column has few values, may be a name.
    lone = any(min(Counter(columns[at]).values()) > 2 for at in new)
    if doubt and (words or lone):
        raise InputError(
            f"Line {line:,} mixes numbers and names, so it could be the header or a row. "
            "Say header=True or header=False, or give every column a name that is not a number."
        )
    return False
