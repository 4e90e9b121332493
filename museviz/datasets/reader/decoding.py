"""From a file's bytes to UTF-8 with plain line endings."""

from __future__ import annotations

import codecs
import gzip
import io
import re
import zlib

from museviz._errors import InputError
from museviz.datasets import limits

GZIP = b"\x1f\x8b"
_NOT_TEXT = "It is not a table that museviz reads. Save it as CSV, TSV, ARFF, Parquet or xlsx."
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def check_size(size: int, limit: int, verb: str = "is") -> None:
    if size > limit:
        raise InputError(f"It {verb} more than {limit / 1e6:,.0f} MB, which is the limit. Use a part of it.")


def gunzip(content: bytes) -> bytes:
    # The last four bytes state the size, which allows a refusal at once. They can lie, so count as well.
    check_size(int.from_bytes(content[-4:], "little"), limits.MAX_FILE_BYTES, "is cut short, or unpacks to")
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(content)) as file:
            while block := file.read(2**22):
                check_size(unpacked.tell() + len(block), limits.MAX_FILE_BYTES, "unpacks to")
                unpacked.write(block)
    except (OSError, EOFError, zlib.error):
        raise InputError("It is a gzip file that is damaged or cut short. Get or pack it again.") from None
    return unpacked.getvalue()


def wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, if the first bytes show it by a mark or by their zeros."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[:4096:2].count(0), start[1:4096:2].count(0)
    if max(even, odd) > 10 * min(even, odd) + len(start[:4096]) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def to_utf8(content: bytes, encoding: str | None, notes: list[str]) -> bytes:
    encoding = encoding or wide_encoding(content)
    if encoding is None and re.search(rb"[\1-\7]", content[:4096]) and b"\0" in content[:4096]:
        raise InputError(_NOT_TEXT)
    if encoding is None and not content.isascii():
        try:
            content.decode()
        except UnicodeDecodeError as error:
            encoding = "cp1252"
            notes.append('It is not UTF-8, so it was read as Windows-1252; encoding="…" names another.')
            # Western words have an accent here and there; whole words of such bytes are another script.
            if re.search(rb"[\xa1-\xff]{4}|(?:[\x81-\x9f][\x40-\xfc]){3}|\xc3[\xa0-\xbf]", content):
                raise _undecodable(content, error, "neither UTF-8 nor Windows-1252") from None
    if encoding:
        try:
            content = content.decode(encoding).encode()
        except UnicodeError as error:
            raise _undecodable(content, error, f"not {encoding}") from None
    content = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\0")
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (zero := content.find(0)) >= 0:
        raise InputError(f"Line {line_at(content, zero):,} holds a zero byte. Remove it, or save it as CSV.")
    return content


def line_at(content: bytes, offset: int) -> int:
    return content.count(b"\n", 0, offset) + 1


def _undecodable(content: bytes, error: UnicodeError, what: str) -> InputError:
    return InputError(
        f"The text in line {line_at(content, getattr(error, 'start', 0)):,} is {what}. "
        'Save the file as UTF-8, or name its encoding, as in encoding="cp1251".'
    )
