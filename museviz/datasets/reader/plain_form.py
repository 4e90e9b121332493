"""Rewrites the habits of some programs as plain CSV. Every line keeps its number."""

from __future__ import annotations

import re

from museviz.datasets.reader.comments import MARK
from museviz.datasets.reader.dialect import DELIMITERS, best_delimiter, first_lines
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import filled, tidy_rows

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
    if delimiter == "\t" and _aligned_with_tabs([cells for _, cells in tidy_rows(lines, delimiter)]):
        return re.sub(rb"\t[\t ]+", b"\t", content)
    return content


def _table_lines(content: bytes, options: Options) -> list[str]:
    """The first lines that cannot be comments."""
    lines = first_lines(content, options.skip_lines or 0)
    return [line for line in lines if line.strip() and not MARK.match(line)]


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
