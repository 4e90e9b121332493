"""Text for a terminal or file whose encoding lacks our Greek letters and signs, as Windows's often does."""

from __future__ import annotations

import codecs
import sys
import unicodedata

SPELLED_OUT = "museviz.spelled_out"  # the name of an error handler for `str.encode`
_SIGNS = {"≤": "<=", "≥": ">=", "−": "-", "×": "x", "·": "*", "±": "+-", "²": "^2", "√": "sqrt", "→": "->"}


def printable(text: str) -> str:
    """The text, with what standard output cannot encode spelled out: `mu >= 2`."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, SPELLED_OUT).decode(encoding)


def printable_repr(thing: object) -> str:
    """A `__str__` for a result that is meant to be printed."""
    return printable(repr(thing))


def _spelling(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if (name := unicodedata.name(character, "")).startswith("GREEK"):
        letter = name.partition(" WITH ")[0].split()[-1]
        return letter.lower() if character.islower() else letter.title()
    plain = unicodedata.normalize("NFKD", character).replace("−", "-").encode("ascii", "ignore")
    return (plain or character.encode("ascii", "backslashreplace")).decode()


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_spelling, error.object[error.start : error.end])), error.end


codecs.register_error(SPELLED_OUT, _spell_out)
