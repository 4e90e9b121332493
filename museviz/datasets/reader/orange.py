"""The header of Orange's files, which says what each column holds and which one is the class."""

from __future__ import annotations

import re

from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Declared
from museviz.datasets.reader.records import Record

_TYPES = {"c": "c", "continuous": "c", "d": "d", "discrete": "d", "s": "s", "string": "s", "text": "s"}
_TYPES |= {"t": "t", "time": "t"}
_FLAGS = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}
_ONE_LINE_NAME = re.compile(r"(?=[^#])([cmi]?)([CDST]?)#(.+)")


def orange_header(rows: list[Record], width: int) -> tuple[int, list[str], Declared] | None:
    """The position in `rows` of the first row of data, the names, and what is declared; or None."""
    top, padded = rows[0][0], {line: (cells + [""] * width)[:width] for line, cells in rows[:4]}
    names, types, flags = (padded.get(top + below, [""] * width) for below in range(3))
    start = sum(line < top + 3 for line in padded)
    if start < len(rows) and _are_types_and_flags(types, flags, padded[rows[start][0]]):
        return start, names, _declared(types, flags)
    marked = [_ONE_LINE_NAME.fullmatch(name) for name in names]
    if not any(match and (match[2] or match[1] == "c") for match in marked) or 2 * marked.count(None) > width:
        return None
    parts = [match.groups() if match else ("", "", name) for match, name in zip(marked, names, strict=True)]
    flags, types, names = (list(part) for part in zip(*parts, strict=True))
    return 1, names, _declared([kind.lower() for kind in types], flags)


def _are_types_and_flags(types: list[str], flags: list[str], first_row: list[str]) -> bool:
    words = [word for cell in flags for word in cell.split() if "=" not in word]
    # A discrete column may list its values in place of a type.
    if not all(kind in _TYPES or not kind or " " in kind for kind in types) or not _FLAGS.issuperset(words):
        return False
    # Single letters could be data, unless the numbers that they promise follow.
    promised = any(
        kind == "c" and values.is_number(cell) for kind, cell in zip(types, first_row, strict=True)
    )
    spelled = {"continuous", "discrete"}.intersection(types) or {"class", "meta"}.intersection(words)
    return promised or bool(spelled)


def _declared(types: list[str], flags: list[str]) -> Declared:
    declared = Declared()
    for at, (kind, cell) in enumerate(zip(types, flags, strict=True)):
        roles = {word[0] for word in cell.split() if word in _FLAGS}
        if _TYPES.get(kind) in ("d", "s") or " " in kind:
            declared.kinds[at] = "text"
        if "c" in roles:
            declared.targets.append(at)
        elif roles or _TYPES.get(kind) == "s":
            declared.left_out[at] = "the file's header says that it is no feature"
    return declared
