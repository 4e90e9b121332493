"""Which of a table's first lines are a title, which are the header, and where the data begins."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections import Counter

from museviz._errors import InputError
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Declared, joined_name
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.orange import orange_header
from museviz.datasets.reader.records import Record, check_width, filled
from museviz.datasets.wording import WARNING, counted, quoted

TARGET_NAMES = {"label", "labels", "class", "target", "y", "outcome"}
_UNIT = re.compile(
    r"[\[(].*[\])]|[%°].?|[a-z]{1,2}/[a-z]\d?|[cmk]m|[km]g|ms|sec|min|k?Pa|hPa|k?Hz|kWh?|rpm|ppm|deg ?[CF]"
    r"|(float|int)\d*|double|integer|real|numeric|str(ing)?|nominal|categorical|bool(ean)?"
)
# Fewer rows than this do not show what is out of place in a column.
_ENOUGH_ROWS = 4


@dataclasses.dataclass
class Header:
    start: int  # The position of the first row of data.
    names: list[str] | None
    lines: int = 1  # How many of the rows above `start` are the header.
    notes: list[str] = dataclasses.field(default_factory=list)
    declared: Declared = dataclasses.field(default_factory=Declared)


def find_header(rows: list[Record], width: int, options: Options, in_quotes: bool = False) -> Header:
    """`in_quotes` says that the first lines begin with a quote, as those that R writes do."""
    given = True if options.header_lines else options.header
    if given is not False and not options.header_lines and (orange := orange_header(rows, width)):
        return Header(orange[0], orange[1], lines=orange[0], declared=orange[2])
    table = [(cells + [""] * width)[:width] for _, cells in rows]
    fits = [len(cells) >= width and not any(cells[width:]) for _, cells in rows]
    numeric = values.numeric_columns(list(itertools.compress(table, fits)))
    if options.skip_lines is not None:
        top = 0
    elif options.header_lines and any(fits):
        top = fits.index(True)
    else:
        top = _below_title(rows, table, fits, numeric)
    line, first = rows[top][0], table[top]
    body = list(itertools.compress(table[top + 1 :], fits[top + 1 :]))
    header = _is_header(first, body, numeric) if given is None else given
    if top and given is not False and _are_row_names(rows[top - 1][1], table[top:], numeric, in_quotes):
        return Header(
            top, ["", *rows[top - 1][1]], declared=Declared(left_out={0: "it holds the rows' names"})
        )
    if top and not header and given is None and filled(above := rows[top - 1][1]) > 1:
        line_above = rows[top - 1][0]
        raise InputError(
            f"Line {line_above:,} has {counted(filled(above), 'cell')}, but the rows below it have {width}. "
            f'Make them agree; or, if it is a title, say skip_lines={line_above}; or name the delimiter="…".'
        )
    if header is None:
        raise InputError(
            f"Line {line:,} could be the header or a row: it mixes numbers with names. "
            "Say header=True or header=False, or give every column a name that is not a number."
        )
    if not header:
        doubt = given is None and len(first) > 3 and first[:3] == ["0", "1", "2"] and _are_counted(first)
        advice = f"{WARNING}Line {line:,} was read as a row. If pandas wrote it as a header, say header=True."
        return Header(top, None, lines=0, notes=[advice] if doubt else [])
    if any(rows[top][1][width:]):
        check_width(*rows[top], width)
    found = _with_further_lines(rows[top:], table[top:], numeric, options.header_lines)
    if given is None and not any(map(values.is_word, first)):
        found.notes.append(f"Line {line:,} was read as a header of numbers; header=False makes it a row.")
    return dataclasses.replace(found, start=top + found.start)


def _with_further_lines(
    rows: list[Record], table: list[list[str]], numeric: list[int], lines: int | None
) -> Header:
    """Lines of units, of types or of second names may follow the first line of a header."""
    if lines is None:
        lines = 1
        while lines < 5 and len(table) > lines + _ENOUGH_ROWS and _continues_header(table, lines, numeric):
            lines += 1
    first, found = table[0], Header(min(lines, len(rows)), table[0], lines)
    if lines > 1:
        named = first[1:] if not first[0] else first
        if not all(named) or len(set(named)) < len(named):
            found.names = [joined_name(list(levels)) for levels in zip(*table[:lines], strict=True)]
            found.declared.levels = dict(enumerate(zip(*table[:lines], strict=True)))
        last_line, cells = rows[found.start - 1]
        found.notes.append(
            f"The header goes on to line {last_line:,}, {quoted(', '.join(cells))}; "
            "header_lines=1 makes that a row."
        )
    return found


def _continues_header(table: list[list[str]], at: int, numeric: list[int]) -> bool:
    cells, columns = table[at], list(zip(*table[at + 1 :], strict=True))
    if any(
        cells[column] and not values.is_word(cells[column]) and cells[column].lower() not in values.NO_NUMBER
        for column in numeric
    ):
        return False
    words = [column for column, cell in enumerate(cells) if values.is_word(cell) or _UNIT.fullmatch(cell)]
    # A word that recurs below is a value, unless the whole header recurs there.
    repeats = min(table[at + 1 :].count(line) for line in (table[0], cells))
    if any(columns[column].count(cells[column]) > repeats for column in words):
        return False
    if set(words) & set(numeric) or (words == [0] and filled(cells) == 1 and (at > 1 or not table[0][0])):
        return True
    repetitive = [column for column in words if len(set(columns[column])) <= len(columns[column]) / 2]
    return len(repetitive) > (not numeric) and len(words) - len(repetitive) <= 1


def counts_rows(rows: list[Record], width: int, content: bytes) -> bool:
    """Whether the first line only states the table's size, as in scikit-learn's "150,4,setosa,…"."""
    (line, cells), below = rows[0], [cells for _, cells in rows[1:] if len(cells) >= width]
    sizes = [int(cell) for cell in cells[:2] if re.fullmatch("[0-9]{1,9}", cell)]
    if len(sizes) < 2 or len(below) < _ENOUGH_ROWS or not 0 < min(sizes) <= width:
        return False
    at = sizes.index(count := max(sizes))
    if not count <= content.count(b"\n") - line + 1 <= 2 * count + 5:
        return False
    if len(re.findall(rb"(?m)^[ \t]*[^\s#]", content)) - count not in (1, 2):
        return False
    numbers = [values.readings(row[at])[0] for row in below[1:]]
    out_of_place = all(not row[at].isdigit() for row in below) or count > 2 * max(numbers)
    words = any(
        values.is_word(cell) and values.is_number(last) for cell, last in zip(cells, below[-1], strict=False)
    )
    return out_of_place or words or filled(cells) < width - 1 or len(cells) != width


def _are_row_names(above: list[str], table: list[list[str]], numeric: list[int], in_quotes: bool) -> bool:
    """R writes no name above its row names, so its header is one cell short."""
    names = [cells[0] for cells in table]
    if not len(above) == len(table[0]) - 1 > 1 or not all(map(values.is_word, above)):
        return False
    if _is_header(table[0], table[1:], numeric) or len(set(names)) < len(names):
        return False
    numbered = len(names) >= 10 and all(map(str.isdigit, names))
    return in_quotes or numbered or _counts(names) or all(map(values.is_word, names))


def _counts(cells: list[str]) -> bool:
    return any(cells == [str(start + n) for n in range(len(cells))] for start in (0, 1))


def _below_title(rows: list[Record], table: list[list[str]], fits: list[bool], numeric: list[int]) -> int:
    """The first row that belongs to the table: its header, if it has one."""
    fitting = list(itertools.compress(range(len(rows)), fits))
    for at, below in itertools.pairwise(fitting):
        # A title may have as many cells as the table by chance. Then a better header follows it.
        may_be_title = filled(table[below]) >= filled(table[at]) and TARGET_NAMES.isdisjoint(table[at])
        if not (_is_title(rows, at, len(table[at])) or (may_be_title and _only_names(rows, below, numeric))):
            return at
    return fitting[-1] if fitting else 0


def _only_names(rows: list[Record], at: int, numeric: list[int]) -> bool:
    """Whether the row holds only words that no later row has: too many to be slips in a row of data."""
    cells, later = rows[at][1], [cells for _, cells in rows[at + 1 :]]
    names = [(column, cell) for column, cell in enumerate(cells) if cell]
    if not all(
        values.is_word(cell) and all(row[column : column + 1] != [cell] for row in later)
        for column, cell in names
    ):
        return False
    if any(map(values.is_number, rows[at - 1][1][:1])) or not later:
        return False
    units = sum(bool(_UNIT.fullmatch(cell)) for _, cell in names)
    if units >= len(names) / 2 or len(set(cells)) < len(names):
        return False
    set_apart = _gap_after(rows[at - 1 : at + 1]) and not _gap_after(rows[at : at + 2])
    repetitive = len({row[-1] for row in later}) < len(later) / 4
    return len(numeric) > 1 or set_apart or (repetitive and len(cells) > 2)


def _is_title(rows: list[Record], at: int, width: int) -> bool:
    """A few words at the left of a line that a spreadsheet padded to the table's width."""
    cells = rows[at][1]
    if not values.is_word(cells[0]):
        return False
    return filled(cells) == 1 or (filled(cells) <= width / 2 and _gap_after(rows[at : at + 6]))


def _gap_after(rows: list[Record]) -> bool:
    return any(below > above + 1 for (above, _), (below, _) in itertools.pairwise(rows))


def _is_header(first: list[str], body: list[list[str]], numeric: list[int]) -> bool | None:
    """None if it cannot be told."""
    if not body:
        return not any(map(values.is_number, first))
    others = [cells for cells in body if cells != first]
    # Where exports were joined the header comes again now and then, and its words are nowhere else.
    if len(others) >= 0.75 * len(body) and set(first).isdisjoint(itertools.chain(*others)):
        body = others
    columns = list(zip(*body, strict=True))
    text = [at for at, cell in enumerate(first) if at not in numeric and values.is_word(cell)]
    new = [at for at in text if first[at] not in columns[at]]
    words = sum(values.is_word(first[at]) for at in numeric)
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
        return _are_counted(first[1:]) and (
            _counts(list(columns[0])) or _numbered_by_pandas(first[1:], columns[1:])
        )
    if len(first) > 5 and _counts(first[:-1]):
        return len(columns[0]) > 5 or first[0] == "0"
    new_label = first[-1] not in columns[-1] and len(set(columns[-1])) < len(columns[-1]) / 2
    fractions = any(cell.strip("0123456789") for column in columns for cell in column)
    if first[0] == "0" and _counts(first) and (new_label or (fractions and len(first) > 2)):
        return True
    if len(first) < 3 or len(columns[0]) < _ENOUGH_ROWS or not (_are_counted(first) or _counts(first)):
        return False
    out_of_place = [
        name not in column and (not any(map(str.isdigit, column)) or 3 * len(set(column)) < len(column))
        for name, column in zip(first, columns, strict=True)
    ]
    return sum(out_of_place) >= 2 or (len(first) > 3 and any(out_of_place))


def _are_counted(names: list[str]) -> bool:
    """As pandas names the columns of frames that were joined: 0, 1, 2, 0, or with the label first 0, 0, 1."""
    if len(names) > 2 and values.is_word(names[-1]):
        names = names[:-1]
    if not all(re.fullmatch(r"[0-9]{1,5}(\.[1-9])?", name) for name in names):
        return False
    numbers = [int(float(name)) for name in names]
    restarts = numbers.count(0)
    steps = all(second in (0, first + 1) for first, second in itertools.pairwise(numbers))
    return steps and numbers[0] == 0 and restarts <= 3 and restarts < len(numbers)
