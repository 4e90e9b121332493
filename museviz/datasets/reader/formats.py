"""From a file's bytes to its cells. The format is mostly told from the content, since names often lie."""

from __future__ import annotations

import dataclasses
import io
import re
import zipfile
from pathlib import PurePosixPath

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import arff, arrays, binary, decoding, json_rows, libsvm
from museviz.datasets.reader.cells import Cells, frame_cells
from museviz.datasets.reader.delimited import read_delimited
from museviz.datasets.reader.dialect import sniff
from museviz.datasets.reader.label_file import lone_column
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.plain_form import plain_form
from museviz.datasets.reader.target import RECALCULATE
from museviz.datasets.wording import WARNING, choices, counted, listed, quoted

_ZIP = (b"PK\3\4", b"PK\5\6")
# What comes along in an archive and is no table.
_PAPERS = re.compile(
    r"(?i)(.*/)?(__MACOSX/.*|\..*|(readme|licen[cs]e|copying|citation|index$|thumbs\.db).*"
    r"|.*\.(names|info|md|pdf|docx?|html?|png|jpe?g|py|r|m|ipynb))"
)


def read_cells(
    name: str | None, content: bytes, options: Options, *, lone: bool = False, rows: int | None = None
) -> Cells:
    """`lone` allows a single column; `rows` is then the number of labels that it should hold, if any."""
    notes: list[str] = []
    content = decoding.unpacked(content)
    if content.startswith(_ZIP) and _kind_of_zip(archive := _open_zip(content)) == "archive":
        name, content, options = _table_in(archive, options, notes)
    if content.startswith(_ZIP):
        cells = _read_zipped(content, options, lone, rows)
    elif content.startswith(b"PAR1") and b"\0" in content[:4096]:
        cells = frame_cells(binary.parquet_frame(content), index_is_data=True)
    elif content.startswith(arrays.NPY):
        cells = arrays.read_npy(content)
    elif content.startswith(arrays.MAT) and content[126:128] in (b"IM", b"MI"):
        cells = arrays.read_mat(content, options)
    elif re.match(rb"\x80[\2-\5]", content):
        raise InputError("It is a pickle, which could run code, so museviz does not open it. Save it as CSV.")
    else:
        cells = _read_text(name, decoding.to_utf8(content, options.encoding, notes), options, lone, rows)
    cells.notes[:0] = notes
    return cells


def _read_text(name: str | None, content: bytes, options: Options, lone: bool, rows: int | None) -> Cells:
    if arff.is_arff(content):
        return arff.read_arff(content, options)
    if json_rows.is_json(content, name):
        return json_rows.read_json(content)
    if options.delimiter is None and libsvm.is_libsvm(content):
        return libsvm.read_libsvm(content)
    content = plain_form(content, options)
    if lone and options.delimiter is None and (cells := lone_column(content, rows)):
        return cells
    return read_delimited(content, sniff(content, options), options)


def _open_zip(content: bytes) -> zipfile.ZipFile:
    with binary.library("zipfile", "a zip archive or xlsx"):
        archive = zipfile.ZipFile(io.BytesIO(content))
    unpacked = sum(member.file_size for member in archive.infolist())
    decoding.check_size(unpacked, limits.MAX_FILE_BYTES, "unpacks to")
    # zipfile keeps to the sizes that are declared with these two methods only.
    usual = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(member.compress_type not in usual or member.flag_bits & 1 for member in archive.infolist()):
        raise InputError("It is a zip archive with a password or an unusual compression. Unpack it first.")
    return archive


def _kind_of_zip(archive: zipfile.ZipFile) -> str:
    names = archive.namelist()
    if "museviz.json" in names:
        raise InputError("It is a saved model or run, not a table. Open it with museviz.load.")
    if any(name.startswith("xl/") for name in names):
        return "xlsx"
    if "mimetype" in names or "[Content_Types].xml" in names:
        raise InputError("It is an office document, but not xlsx. Save it as xlsx or CSV.")
    return "npz" if names and all(name.endswith(".npy") for name in names) else "archive"


def _table_in(archive: zipfile.ZipFile, options: Options, notes: list[str]) -> tuple[str, bytes, Options]:
    files = [member.filename for member in archive.infolist() if not member.is_dir()]
    if options.member:
        wanted = options.member[0]
        tables = [name for name in files if wanted in (name, PurePosixPath(name).name)]
        if not tables:
            raise InputError(f"It has no file called {quoted(wanted)}. {choices(wanted, files)}")
    else:
        tables = [name for name in files if not _PAPERS.fullmatch(name)]
    if not tables:
        raise InputError("It is a zip archive with no table in it.")
    if len(tables) > 1:
        raise InputError(
            f"It is a zip archive of {listed(tables)}. Name the table, "
            f"as in member={quoted(tables[0])}, or unpack it."
        )
    notes.append(f"Read {quoted(tables[0])} from the zip archive.")
    with binary.library("zipfile", "a zip archive"):
        content = archive.read(tables[0])
    further = dataclasses.replace(options, member=(options.member or ())[1:] or None)
    return tables[0], decoding.unpacked(content), further


def _read_zipped(content: bytes, options: Options, lone: bool, rows: int | None) -> Cells:
    if (kind := _kind_of_zip(archive := _open_zip(content))) == "archive":
        raise InputError("It is a zip archive inside another. Unpack it first.")
    if kind == "npz":
        return arrays.read_npz(archive, options)
    sheet = binary.read_sheet(content, options.sheet)
    options = dataclasses.replace(options, delimiter=",")
    cells = (lone and lone_column(sheet.csv, rows)) or read_delimited(
        sheet.csv, sniff(sheet.csv, options), options
    )
    cells.notes[:0] = sheet.notes
    if sheet.uncalculated:
        cells.declared.uncalculated = {column for _, column in sheet.uncalculated}
        cells.notes.append(
            f"{WARNING}Formulas with no stored value are read as missing, in "
            f"{counted(len(sheet.uncalculated), 'cell')} from {sheet.uncalculated[0][0]} on. {RECALCULATE}"
        )
    return cells
