"""Weka's and MOA's ARFF, and KEEL's form of it. Its data is rewritten as CSV, line for line."""

from __future__ import annotations

import dataclasses
import io
import re

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells, Declared
from museviz.datasets.reader.decoding import line_at
from museviz.datasets.reader.delimited import read_delimited
from museviz.datasets.reader.dialect import Dialect, best_delimiter, first_lines
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import records
from museviz.datasets.times import from_java_pattern
from museviz.datasets.wording import counted, quoted

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_NOMINAL = re.compile(rf"\s*({_QUOTED}|[^,]+)")
_SPARSE = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^,]+?)\s*(?:,|$)")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}
_WEIGHT = re.compile(r"(?m)(?:,|(?<=\}))[ \t]*\{[ \t]*[\d.eE+-]+[ \t]*\}[ \t]*$")


def is_arff(content: bytes) -> bool:
    return bool(re.match(rb"(?:\s*+[%#][^\n]*+)*+\s*+@(relation|attribute)\s", content, re.IGNORECASE))


def read_arff(content: bytes, options: Options) -> Cells:
    if not (marker := re.search(rb"(?im)^[ \t]*@data\b", content)):
        raise InputError("It is an ARFF file without a @data line. Add one above the rows.")
    names, kinds, time_formats = _attributes(header := content[: marker.start()].decode())
    limits.check_shape(1, len(names) - 1)
    first_line, notes = line_at(content, marker.start()), list[str]()
    body = _as_delimited(content[marker.end() :].lstrip(b" \t"), kinds, first_line, notes)
    declared = dataclasses.replace(_declared(header, names, kinds), time_formats=time_formats)
    declared.quoted = {mark for mark in values.MISSING if mark and f'"{mark}"'.encode() in body}
    if "?" in declared.quoted:
        # Only a question mark without quotes is missing.
        body = re.sub(rb'("[^"]*")|(?<![^\s,])\?(?![^\s,])', lambda match: match[1] or b'""', body)
    lines = first_lines(body)
    commas = any("," in re.sub('"[^"]*"', "", line) for line in lines)
    delimiter = "," if commas else best_delimiter(lines, "\t ")
    rows = [list(map(values.tidy, cells)) for _, cells in records(lines, delimiter, first_line)]
    if not rows or len(names) < 2:
        raise InputError("It needs at least two @attribute lines, and a row after @data.")
    sample = [cells[: len(names)] for cells in rows if len(cells) >= len(names)]
    cells = read_delimited(
        b"\n" * (first_line - 1) + body,
        Dialect(delimiter, len(names), None, first_line, sample, notes, declared),
        dataclasses.replace(options, decimal=options.decimal or "."),
    )
    return dataclasses.replace(cells, names=names)


def _as_delimited(body: bytes, kinds: list[str | list[str]], first_line: int, notes: list[str]) -> bytes:
    if not any(mark in body for mark in (b"'", b"\\", b"%", b"{")):
        return body
    text = body.decode()
    if "%" in text:
        # A % that touches a value may be part of it, as in 50%. It is not, where no value can hold one.
        in_values = any(kind == "text" or "%" in "".join(kind) for kind in kinds)
        comment = r"(?<![^\s,{}'\"])%.*" + ("" if in_values else r"|%[ \t]*[^\s,].*")
        text = re.sub(rf"(?<![^\s,{{])({_QUOTED})|{comment}", r"\1", text)
    text, weighted = _WEIGHT.subn("", text)
    if weighted:
        notes.append(f"The weights after {counted(weighted, 'row')} are ignored: each row counts once.")
    if re.search(r"(?m)^[ \t]*\{", text):
        text = _dense(text, kinds, first_line)
    return re.sub(rf"(?<![^\s,{{])(?:{_QUOTED})", _as_csv, text).encode()


def _declared(header: str, names: list[str], kinds: list[str | list[str]]) -> Declared:
    """KEEL lists its inputs and outputs. MEKA's "-C 3" says that the first three columns are labels."""

    def listed_after(keyword: str) -> list[int]:
        lines = re.findall(rf"(?im)^[ \t]*@{keyword}s?[ \t]+([^%\n]*)", header)
        wanted = [_unquoted(token) for token in _NOMINAL.findall(",".join(lines)) if token.strip()]
        positions = {key: at for spell in (str.casefold, str) for at, key in enumerate(map(spell, names))}
        if keyword == "output" and (unknown := [name for name in wanted if name.casefold() not in positions]):
            raise InputError(f"Its @outputs line names {quoted(unknown[0])}, which no @attribute line does.")
        found = [positions.get(name, positions.get(name.casefold())) for name in wanted]
        return [] if None in found else [at for at in found if at is not None]

    inputs, targets = listed_after("input"), listed_after("output")
    unused = set(range(len(names))) - {*inputs, *targets} if inputs else set()
    if len(unused) == 1 and not targets:
        targets = [unused.pop()]
    if meka := re.search(r"(?im)^[ \t]*@relation.*: *-C (-?\d+)", header):
        count, everything = int(meka[1]), list(range(len(names)))
        targets = everything[:count] if count >= 0 else everything[count:]
    left_out = dict.fromkeys(unused, "the @inputs line does not list it")
    return Declared(dict(enumerate(kinds)), targets, left_out)


def _unquoted(token: str) -> str:
    if re.fullmatch(_QUOTED, token := token.strip()):
        token = re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], token[1:-1])
    return values.tidy(token)


def _as_csv(match: re.Match[str]) -> str:
    return '"' + _unquoted(match[0]).replace('"', '""') + '"'


def _attributes(header: str) -> tuple[list[str], list[str | list[str]], dict[int, str]]:
    """Their names, their kinds, and the form of each date that declares one."""
    names, kinds, time_formats = list[str](), list[str | list[str]](), dict[int, str]()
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
            if pattern := re.match(rf"(?i)date\s*({_QUOTED}|[^\s%]+)", kind):
                time_formats[len(kinds)] = from_java_pattern(_unquoted(pattern[1]))
            kinds.append(_KINDS[word])
        else:
            raise InputError(
                f"Line {number:,} declares {quoted(names[-1])} as {quoted(kind)}. "
                "museviz reads numeric, string, date and {nominal} attributes."
            )
    return names, kinds, time_formats


def _dense(body: str, kinds: list[str | list[str]], first_line: int) -> str:
    """A sparse row leaves out zeros, and the first value of a nominal attribute."""
    limits.check_shape(body.count("{"), len(kinds) - 1)
    limits.check_growth(body.count("{"), len(kinds), body.count(",") + body.count("{"), limits.SPARSE)
    firsts = [kind[0] if isinstance(kind, list) and kind else "0" for kind in kinds]
    blank = [first if first.isalnum() else "'" + re.sub(r"(['\\])", r"\\\1", first) + "'" for first in firsts]
    dense = io.StringIO()
    for number, line in enumerate(body.split("\n"), first_line):
        if (line := line.strip()).startswith("{"):
            row, inside = blank.copy(), line[1:-1].strip()
            pairs = _SPARSE.findall(inside)
            beyond = any(int(at) >= len(row) for at, _ in pairs)
            if beyond or not line.endswith("}") or _SPARSE.sub("", inside):
                example = f"{{0 1.5, {len(row) - 1} yes}}"
                raise InputError(f"Line {number:,} is not a sparse row such as {example}.")
            for at, value in pairs:
                row[int(at)] = value
            line = ",".join(row)
        dense.write(line + "\n")
    return dense.getvalue()
