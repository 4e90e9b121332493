"""How a text table is laid out, judged from its first lines: its delimiter, width and header."""

from __future__ import annotations

import dataclasses
import io
import itertools
import re
from collections import Counter

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Declared
from museviz.datasets.reader.comments import MARK, Comments
from museviz.datasets.reader.header import counts_rows, find_header
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import Record, tidy_rows
from museviz.datasets.wording import counted

SAMPLE_LINES = 200
_SAMPLE_BYTES = 2**17
DELIMITERS = "\t;|, "  # In order of preference; a space stands for any run of spaces and tabs.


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
    declared: Declared = dataclasses.field(default_factory=Declared)
    comments: Comments | None = None  # None where the format says what is a row, so that nothing is guessed.


def first_lines(content: bytes, skip: int = 0) -> list[str]:
    lines: list[str] = []
    size = count = marked = 0
    for line in itertools.islice(io.BytesIO(content), skip, skip + 100 * SAMPLE_LINES):
        if len(line) > limits.MAX_LINE_BYTES:
            raise InputError(f"Line {skip + len(lines) + 1:,} is longer than a row can be. Is it a table?")
        lines.append(line.decode())
        size, count = size + len(line), count + bool(line.strip(b" \t\n,;"))
        marked += line.startswith((b"#", b"%", b"//"))
        # Comments do not count, unless there are so many that they may be rows.
        if count - min(marked, 5 * SAMPLE_LINES) == SAMPLE_LINES or (size > _SAMPLE_BYTES and count >= 12):
            break
    return lines


def sniff(content: bytes, options: Options) -> Dialect:
    skip, delimiter = options.skip_lines or 0, options.delimiter
    lines = first_lines(content, skip)
    if lines and (hint := re.fullmatch(r'"?sep=([ -~\t])"?\n', lines[0], re.IGNORECASE)):
        delimiter, lines[0] = delimiter or hint[1], "\n"
    if re.match(r"\s*(<[?!]?(xml|html|doctype)|%PDF)", "".join(lines[:3]), re.IGNORECASE):
        raise InputError("It looks like HTML, XML or PDF, not a table. Save it as CSV.")
    delimiter, comments = _comments_in(lines, delimiter)
    remarks = {number: line for number, line in enumerate(lines, skip + 1) if comments.include(line)}
    # The first name of a header may begin with a mark, as "#" and "%fat" do.
    top = next((at for at, line in enumerate(lines) if comments.cells(line)), 0)
    if remarks and skip + top not in remarks and not MARK.fullmatch(lines[top].partition(" ")[0]):
        remarks.pop(skip + top + 1, None)
    lines = ["\n" if number in remarks else line for number, line in enumerate(lines, skip + 1)]
    rows = tidy_rows(lines, delimiter, skip + 1)
    width = width_of(rows)
    if width < 2:
        raise (NoRows if len(rows) < 5 else InputError)(
            "It has one column, but needs features and a label. If it has more, name the mark between "
            'them, as in delimiter=":".'
            if rows
            else "It is empty."
        )
    limits.check_shape(1, width - 1)
    if delimiter == " ":
        rows[:10] = [(line, _spaced_names(lines[line - skip - 1], cells, width)) for line, cells in rows[:10]]
    notes = []
    if options.header is None and counts_rows(rows, width, content):
        notes.append(f"Skipped line {rows.pop(0)[0]:,}, which only states the table's size.")
    in_quotes = all(lines[line - skip - 1].startswith('"') for line, _ in rows[:2])
    header = find_header(rows, width, options, in_quotes)
    start, names = header.start, header.names
    if start == len(rows):
        raise NoRows("It has a header but no rows. If that line is a row, say header=False.")
    if names is None and options.header is None:
        # NumPy writes the header as a comment.
        cells = comments.cells(remarks.get(rows[start][0] - 1, "").lstrip("#%/ "))
        names = cells if cells and not any(map(values.is_number, cells)) else None
    if above := start - header.lines:
        notes.append(f"Skipped {counted(above, 'line')} above the table.")
    if names is None and options.header is None:
        notes.append("It has no header, so the columns are called x1, x2 and so on.")
    sample = [cells[:width] for _, cells in rows[start:] if len(cells) >= width]
    notes += header.notes
    return Dialect(delimiter, width, names, rows[start][0], sample, notes, header.declared, comments)


def _comments_in(lines: list[str], delimiter: str | None) -> tuple[str, Comments]:
    """The delimiter, which comments have no say in, and how to tell those from rows."""
    unmarked = [line for line in lines if line.strip() and not MARK.match(line)] or lines
    delimiter = delimiter or best_delimiter(unmarked, DELIMITERS)
    rows = tidy_rows(unmarked, delimiter)
    return delimiter, Comments(delimiter, width_of(rows), [cells for _, cells in rows])


def _spaced_names(line: str, cells: list[str], width: int) -> list[str]:
    """Where runs of spaces part the columns, a single space may be part of a name."""
    names = re.split(r"\s{2,}|\t", values.tidy(line))
    return names if len(cells) > len(names) == width and not any(map(values.is_number, names)) else cells


def best_delimiter(lines: list[str], candidates: str) -> str:
    """The one that cuts the most lines into equally many cells; then the one that leaves whole numbers."""

    def merit(delimiter: str) -> tuple[int, float]:
        try:
            rows = tidy_rows(lines, delimiter)
        except InputError:
            return -1, 0
        if (width := width_of(rows)) < 2:
            return 0, 0
        fitting = [cells for _, cells in rows if len(cells) >= width and not any(cells[width:])]
        cells = [cell for row in fitting[-10:] for cell in row[:50] if cell]
        # Spaces are no delimiter where they leave other ones stuck to the cells.
        stuck = sum(bool(re.search(r"[;|]|,(\D|$)", cell)) for cell in cells)
        if delimiter == " " and 2 * stuck >= len(fitting[-10:]):
            return 0, 0
        return len(fitting), sum(map(values.is_number, cells)) / max(1, len(cells))

    return max(candidates, key=merit)


def width_of(rows: list[Record]) -> int:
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
