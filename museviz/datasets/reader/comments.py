"""Which lines are comments. One that begins with #, % or // is still a row if it can be one."""

from __future__ import annotations

import re

from museviz.datasets.reader import values
from museviz.datasets.reader.records import filled, tidy_rows

MARK = re.compile(r"#|%|//")
_MARKED_LINE = re.compile(rf"(?m)^(?:{MARK.pattern}).*".encode())


class Comments:
    """Judges a line against some of the table's rows that begin with no such mark."""

    def __init__(self, delimiter: str, width: int, rows: list[list[str]]) -> None:
        self._delimiter, self._width = delimiter, width
        self._columns = [{cells[at] for cells in rows if len(cells) >= width} for at in range(width)]
        self._numeric = values.numeric_columns([cells[:width] for cells in rows if len(cells) >= width])

    def cells(self, line: str) -> list[str] | None:
        """The line's cells, if it is as wide as the table."""
        cells = [cell for _, row in tidy_rows([line], self._delimiter) for cell in row]
        fits = len(cells) >= self._width and not any(cells[self._width :]) and filled(cells) > 1
        return cells[: self._width] if fits else None

    def include(self, line: str) -> bool:
        if not MARK.match(line):
            return False
        if not (cells := self.cells(line)) or any(values.is_word(cells[at]) for at in self._numeric):
            return True
        mark, space, rest = cells[0].partition(" ")
        if not (space and MARK.fullmatch(mark)):
            return False
        commented_out = values.is_word(rest) and rest in self._columns[0]
        pairs = zip(cells[1:], self._columns[1:], strict=True)
        return commented_out or not any(values.is_number(cell) or cell in known for cell, known in pairs)

    def blanked(self, content: bytes) -> tuple[bytes, int]:
        """The text with an empty line for each comment, and the number of those."""
        if not any(b"\n" + mark in content or content.startswith(mark) for mark in (b"#", b"%", b"//")):
            return content, 0
        kept, start, counted_to, quotes, count = bytearray(), 0, 0, 0, 0
        for line in _MARKED_LINE.finditer(content):
            quotes, counted_to = quotes + content.count(b'"', counted_to, line.start()), line.start()
            # After an odd number of quotes, the line is the middle of a quoted cell.
            if not quotes % 2 and self.include(line[0].decode()):
                kept += content[start : line.start()]
                start, counted_to, count = line.end(), line.end(), count + 1
        return (bytes(kept) + content[start:] if count else content), count
