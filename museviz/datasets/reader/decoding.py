"""From a file's bytes to UTF-8 with plain line endings."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Iterator

import charset_normalizer

from museviz._errors import InputError
from museviz.datasets import limits

GZIP = b"\x1f\x8b"
# How each packed file begins, and the module that opens it.
_PACKINGS = {"gzip": (GZIP, gzip), "bzip2": (rb"BZh[1-9]1AY&SY", bz2), "xz": (rb"\xfd7zXZ\0", lzma)}
_NOT_TEXT = "It is not a table that museviz reads. Save it as CSV, TSV, ARFF, Parquet or xlsx."
NAME_THE_ENCODING = 'Save the file as UTF-8, or name its encoding, as in encoding="cp1251".'


def check_size(size: int, limit: int, verb: str = "is") -> None:
    if size > limit:
        raise InputError(f"It {verb} more than {limit / 1e6:,.0f} MB, which is the limit. Use a part of it.")


def unpacked(content: bytes) -> bytes:
    """The content of a gzip, bzip2 or xz file. Any other comes back as it is."""
    unpacked_size(content)
    return b"".join(_unpacked_blocks(content))


def unpacked_size(content: bytes) -> int:
    """It is counted with nothing kept, so that a file past the limit is refused before it takes memory."""
    size = 0
    for block in _unpacked_blocks(content):
        check_size(size := size + len(block), limits.MAX_FILE_BYTES, "unpacks to")
    return size


def _unpacked_blocks(content: bytes) -> Iterator[bytes]:
    if not (kind := next((kind for kind, (start, _) in _PACKINGS.items() if re.match(start, content)), None)):
        yield content
        return
    try:
        with _PACKINGS[kind][1].open(io.BytesIO(content)) as file:
            yield from iter(lambda: file.read(2**20), b"")
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        raise InputError(f"It is packed with {kind}, and is damaged or cut short. Get it again.") from None


def as_text(content: bytes) -> charset_normalizer.CharsetMatch | None:
    """The text and its encoding: the form of Unicode that its first bytes show, or else Windows-1252."""
    # No sample is judged for looking like prose (chunk_size=0): that takes a short UTF-8 table with a £ in
    # it for Windows-1252. An encoding is right if it decodes every byte.
    return charset_normalizer.from_bytes(
        content,
        cp_isolation=[json.detect_encoding(content).removesuffix("-sig"), "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()


def to_utf8(content: bytes, encoding: str | None, notes: list[str]) -> bytes:
    if encoding:
        try:
            content = content.decode(encoding).encode()
        except UnicodeError as error:
            line = line_at(content, getattr(error, "start", 0))
            raise InputError(f"The text in line {line:,} is not {encoding}. {NAME_THE_ENCODING}") from None
    elif text := as_text(content):
        content = str(text).encode()
        if text.encoding == "cp1252":
            notes.append('It is not UTF-8, so it was read as Windows-1252; encoding="…" names another.')
    else:
        raise InputError(f"It is not a table in UTF-8, UTF-16 or Windows-1252. {NAME_THE_ENCODING}")
    content = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\0")
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (zero := content.find(0)) >= 0:
        if zero < 4096 and re.search(rb"[\1-\7]", content[:4096]):
            raise InputError(_NOT_TEXT)
        raise InputError(f"Line {line_at(content, zero):,} holds a zero byte. Remove it, or save it as CSV.")
    return content


def line_at(content: bytes, offset: int) -> int:
    return content.count(b"\n", 0, offset) + 1
