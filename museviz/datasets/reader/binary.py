"""Parquet and xlsx, through the libraries of the `files` extra."""

from __future__ import annotations

import contextlib
import csv
import importlib
import io
import warnings
import zipfile
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader.decoding import check_size
from museviz.datasets.wording import choices, listed, quoted


@contextlib.contextmanager
def _library(module: str, kind: str) -> Iterator[ModuleType]:
    try:
        library = importlib.import_module(module)
    except ImportError:
        raise InputError(f'Reading {kind} needs an extra: pip install "museviz[files]".') from None
    try:
        yield library
    except (InputError, MemoryError):
        raise
    except Exception as error:  # On a damaged file these libraries raise almost anything.
        raise InputError(f"It is damaged, or is not {kind}. Save it again, or as CSV.") from error


def parquet_frame(content: bytes) -> pd.DataFrame:
    with _library("pyarrow.parquet", "Parquet") as parquet:
        file = parquet.ParquetFile(io.BytesIO(content))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns - 1)
        size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        check_size(size, limits.MAX_FILE_BYTES, "unpacks to")
        return file.read().to_pandas(integer_object_nulls=True)


def sheet_as_csv(content: bytes, wanted: str | None, notes: list[str]) -> bytes:
    """One sheet, a line for each of its rows, so that titles and headers are found as in any CSV."""
    with _library("openpyxl", "xlsx") as openpyxl, warnings.catch_warnings(action="ignore"):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_size(sum(member.file_size for member in members), limits.MAX_FILE_BYTES, "unpacks to")
        if not any(member.filename.startswith("xl/") for member in members):
            raise InputError("It is a zip archive, but not xlsx. Unpack it, or save it as xlsx or CSV.")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if wanted is not None and wanted not in sheets:
            raise InputError(f"It has no sheet called {quoted(wanted)}. {choices(wanted, sheets)}")
        for title in [wanted] if wanted else sorted(sheets, key=lambda t: sheets[t].sheet_state != "visible"):
            rows = _rows(sheets[title])
            if (width := max(map(len, rows), default=0)) > 1:
                break
    if wanted is None and len(sheets) > 1:
        notes.append(f'Read the sheet {quoted(title)} of {listed(list(sheets))}; sheet="…" chooses another.')
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(row and row + [""] * (width - len(row)) for row in rows)
    return text.getvalue().encode()


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # The size that a sheet states is often wrong.
    rows, width = [], 0
    for cells in sheet.iter_rows(values_only=True):
        row = ["" if cell is None else " ".join(str(cell).splitlines()) for cell in cells]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        width = max(width, len(row))
        limits.check_shape(len(rows), width - 1)
    return rows
