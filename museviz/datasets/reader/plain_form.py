"""Rewrites the habits of some programs as plain CSV. Every line keeps its number."""

from __future__ import annotations

import re

from museviz.datasets.reader import values
from museviz.datasets.reader.dialect import (
    COMMENT,
    DELIMITERS,
    best_delimiter,
    first_lines,
    tidy_rows,
    width_of,
)
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import filled

_MARK = r"(?:#|%|//)"
_RULE = re.compile(rb"(?m)^(?=.*(?:---|===))[-=+|:,; \t]+$")
_SINGLE_QUOTED = r"'((?:[^'\\\n]|\\.|'')*+)'"


def plain_form(content: bytes, options: Options) -> bytes:
    head = content[: 2**14].rpartition(b"\n")[0]
    if _RULE.search(head := b"\n".join(head.split(b"\n")[:6])):
        content = _RULE.sub(b"", head) + content[len(head) :]
    lines = _table_lines(content, options)
    if options.delimiter != ";" and _end_with_semicolons(lines):
        content = re.sub(rb"(?m),?;[; \t]*$", b"", content)
        lines = _table_lines(content, options)
    unquoted = [re.sub(rf"(?<![^,;|\s]){_SINGLE_QUOTED}(?![^,;|\s])", "q", line) for line in lines]
    delimiter = options.delimiter or best_delimiter(unquoted, DELIMITERS)
    if unquoted != lines:
        content = _with_double_quotes(content, delimiter)
        lines = _table_lines(content, options)
    rows = [cells for _, cells in tidy_rows(lines, delimiter, 1)]
    if delimiter == "\t" and _aligned_with_tabs(rows):
        return re.sub(rb"\t[\t ]+", b"\t", content)
    return _with_plain_comments(content, rows, delimiter) if rows and not options.skip_lines else content


def _table_lines(content: bytes, options: Options) -> list[str]:
    """The first lines that cannot be comments."""
    lines = first_lines(content, options.skip_lines or 0)
    return [line for line in lines if line.strip() and not re.match(_MARK, line)]


def _end_with_semicolons(lines: list[str]) -> bool:
    ending = sum(line.rstrip().endswith(";") and ";" not in line.rstrip("; \t\n") for line in lines)
    return ending > len(lines) / 2


def _with_double_quotes(content: bytes, delimiter: str) -> bytes:
    def requoted(match: re.Match[str]) -> str:
        if match[2] is None:
            return match[0]
        return match[1] + '"' + re.sub(r"['\\]'", "'", match[2]).replace('"', '""') + '"'

    edge, gap = (r"\s", "") if delimiter == " " else (rf"\n{re.escape(delimiter)}", " *")
    cell = rf'(?<![^{edge}])({gap})(?:"(?:[^"]|"")*+"|{_SINGLE_QUOTED}(?={gap}(?![^{edge}])))'
    return re.sub(cell, requoted, content.decode()).encode()


def _aligned_with_tabs(rows: list[list[str]]) -> bool:
    """The rows differ in their number of tabs, but not in their number of values."""
    inner = {len("\t".join(cells).strip("\t").split("\t")) for cells in rows}
    return len({len(cells) for cells in rows}) > 1 < len(inner) and len(set(map(filled, rows))) == 1


def _with_plain_comments(content: bytes, rows: list[list[str]], delimiter: str) -> bytes:
    """Makes "# …" of a comment such as "#…", "% …" or "// …". A header or row may also begin with "#"."""
    marked = re.compile(rf"(?m)^{_MARK}.*".encode())
    if not re.match(_MARK.encode(), content) and not re.search(rf"\n{_MARK}".encode(), content):
        return content
    width = width_of(list(enumerate(rows)))
    numbers_first = all(values.is_number(cells[0]) or values.is_date(cells[0]) for cells in rows[-3:])
    parts: list[bytes] = []
    done, quotes, rows_above = 0, 0, False
    for match in marked.finditer(content):
        before, line, done = content[done : match.start()], match[0].decode(), match.end()
        quotes, rows_above = quotes + before.count(b'"'), rows_above or bool(before.strip())
        cells = next((cells for _, cells in tidy_rows([line.replace('"', "'")], delimiter, 1)), [])
        quoted_cells = next((cells for _, cells in tidy_rows([line], delimiter, 1)), cells)
        fits = len(quoted_cells) >= width and not any(quoted_cells[width:]) and filled(cells) > 1
        # NumPy writes the header as the last of its comments.
        header_or_row = fits and not (
            numbers_first and rows_above and not values.is_missing(cells[0], None, among_numbers=True)
        )
        if fits and not rows_above and parts and line.startswith("#"):
            header_or_row = False
        if quotes % 2 or (header_or_row and not line.startswith(COMMENT)):
            quotes, rows_above = quotes + line.count('"'), True
        else:
            line = COMMENT + line.lstrip("#%/ ")
        parts += [before, line.encode()]
    return b"".join([*parts, content[done:]])
