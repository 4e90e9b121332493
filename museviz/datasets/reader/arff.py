"""Weka's and MOA's ARFF. Its data is rewritten as CSV, line for line, and read as such."""

from __future__ import annotations

import dataclasses
import io
import re

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells
from museviz.datasets.reader.decoding import line_at
from museviz.datasets.reader.delimited import read_delimited
from museviz.datasets.reader.dialect import Dialect, best_delimiter, first_lines
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import records
from museviz.datasets.wording import quoted

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_NOMINAL = re.compile(rf"\s*({_QUOTED}|[^,]+)")
_SPARSE = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^,]+?)\s*(?:,|$)")
_QUOTE_OR_COMMENT = re.compile(rf"(?<![^\s,{{])(?:{_QUOTED}|%.*)")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}


def is_arff(content: bytes) -> bool:
    return bool(re.match(rb"(?:\s*+%[^\n]*+)*+\s*+@(relation|attribute)\s", content, re.IGNORECASE))


def read_arff(content: bytes, options: Options) -> Cells:
    if not (marker := re.search(rb"(?im)^[ \t]*@data\b[^\n]*\n?", content)):
        raise InputError("It is an ARFF file without a @data line. Add one above the rows.")
    names, kinds = _attributes(content[: marker.start()].decode())
    limits.check_shape(1, len(names) - 1)
    first_line, body = line_at(content, marker.start()) + 1, content[marker.end() :]
    if re.search(rb"(?m)^[ \t]*\{", body):
        body = _dense(body.decode(), kinds, first_line).encode()
    if any(mark in body for mark in (b"'", b"\\", b"%")):
        body = _QUOTE_OR_COMMENT.sub(_as_csv, body.decode()).encode()
    lines = first_lines(body)
    delimiter = "," if any("," in line for line in lines) else best_delimiter(lines, "\t ")
    rows = [list(map(values.tidy, cells)) for _, cells in records(lines, delimiter, first_line)]
    if not rows or len(names) < 2:
        raise InputError("It needs at least two @attribute lines, and a row after @data.")
    sample = [cells[: len(names)] for cells in rows if len(cells) >= len(names)]
    cells = read_delimited(
        b"\n" * (first_line - 1) + body,
        Dialect(delimiter, len(names), None, first_line, sample, []),
        dataclasses.replace(options, decimal=options.decimal or "."),
        text=[at for at, kind in enumerate(kinds) if kind != "number"],
    )
    return dataclasses.replace(cells, names=names, declared=dict(enumerate(kinds)))


def _unquoted(token: str) -> str:
    if re.fullmatch(_QUOTED, token := token.strip()):
        token = re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], token[1:-1])
    return values.tidy(token)


def _as_csv(match: re.Match[str]) -> str:
    return "" if match[0].startswith("%") else '"' + _unquoted(match[0]).replace('"', '""') + '"'


def _attributes(header: str) -> tuple[list[str], list[str | list[str]]]:
    names: list[str] = []
    kinds: list[str | list[str]] = []
    lines = enumerate(header.split("\n"), 1)
    for number, line in lines:
        if not (match := _ATTRIBUTE.match(line.strip())):
            continue
        kind = match[2]
        while kind.startswith("{") and "}" not in kind:  # A long list may go on over several lines.
            kind += next(lines, (0, "}"))[1]
        names.append(_unquoted(match[1]))
        if nominal := re.match(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}", kind):
            kinds.append([_unquoted(token) for token in _NOMINAL.findall(nominal[1])])
        elif (word := re.split(r"\W", kind)[0].lower()) in _KINDS:
            kinds.append(_KINDS[word])
        else:
            raise InputError(
                f"Line {number:,} declares {quoted(names[-1])} as {quoted(kind)}. "
                "museviz reads numeric, string, date and {nominal} attributes."
            )
    return names, kinds


def _dense(body: str, kinds: list[str | list[str]], first_line: int) -> str:
    """A sparse row leaves out zeros, and the first value of a nominal attribute."""
    limits.check_shape(body.count("{"), len(kinds) - 1)
    firsts = [kind[0] if isinstance(kind, list) and kind else "0" for kind in kinds]
    blank = [first if first.isalnum() else "'" + re.sub(r"(['\\])", r"\\\1", first) + "'" for first in firsts]
    dense = io.StringIO()
    for number, line in enumerate(body.split("\n"), first_line):
        if (line := line.strip()).startswith("{"):
            row, inside = blank.copy(), line[1:-1].strip()
            pairs = _SPARSE.findall(inside)
            if (
                not line.endswith("}")
                or _SPARSE.sub("", inside)
                or any(int(at) >= len(row) for at, _ in pairs)
            ):
                raise InputError(
                    f"Line {number:,} is not a sparse row such as {{0 1.5, {len(row) - 1} yes}}."
                )
            for at, value in pairs:
                row[int(at)] = value
            line = ",".join(row)
        dense.write(line + "\n")
    return dense.getvalue()
