"""Parquet and xlsx, through the libraries of the `files` extra."""

from __future__ import annotations

import contextlib
import csv
import dataclasses
import importlib
import io
import re
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader.decoding import check_size
from museviz.datasets.wording import choices, counted, listed, quoted

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# A formula whose result is an empty text has the type "str".
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


@contextlib.contextmanager
def library(module: str, kind: str) -> Iterator[ModuleType]:
    """The module that reads this kind of file. What it raises becomes an InputError."""
    try:
        imported = importlib.import_module(module)
    except ImportError:
        raise InputError(f'Reading {kind} needs an extra: pip install "museviz[files]".') from None
    try:
        yield imported
    except (InputError, MemoryError):
        raise
    except Exception as error:  # On a damaged file these libraries raise almost anything.
        raise InputError(f"It is damaged, or is not {kind}. Save it again, or as CSV.") from error


def parquet_frame(content: bytes) -> pd.DataFrame:
    with library("pyarrow.parquet", "Parquet") as parquet:
        file = parquet.ParquetFile(io.BytesIO(content))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns - 1)
        size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        check_size(size, limits.MAX_FILE_BYTES, "unpacks to")
        return file.read().to_pandas(integer_object_nulls=True)


@dataclasses.dataclass
class Sheet:
    csv: bytes  # A line for each row, so that titles and headers are found as in any CSV.
    notes: list[str]
    uncalculated: list[tuple[str, int]]  # The address and column of each formula with no stored value.


def read_sheet(content: bytes, wanted: str | None) -> Sheet:
    with library("openpyxl", "xlsx") as openpyxl, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if wanted is not None and wanted not in sheets:
            raise InputError(f"It has no sheet called {quoted(wanted)}. {choices(wanted, sheets)}")
        widths: dict[str, int] = {}
        for title in [wanted] if wanted else sorted(sheets, key=lambda t: sheets[t].sheet_state != "visible"):
            widths[title] = max(map(len, rows := _rows(sheets[title])), default=0)
            if widths[title] > 1:
                break
        else:
            rows = _rows(sheets[title := max(widths, key=widths.__getitem__)])
        # When it reads row by row, openpyxl reports neither merged cells nor formulas.
        with sheets[title]._get_source() as source:
            xml = source.read()
        bounds = openpyxl.utils.range_boundaries
        merged = _fill_merged(rows, [bounds(area.decode()) for area in _MERGED.findall(xml)])
        addresses = [address.decode() for address in _UNCALCULATED.findall(xml)] if b"f>" in xml else []
        uncalculated = [(address, bounds(address)[0] - 1) for address in addresses]
    notes = []
    if wanted is None and len(sheets) > 1:
        notes.append(f'Read the sheet {quoted(title)} of {listed(list(sheets))}; sheet="…" chooses another.')
    if merged:
        notes.append(f"Cells merged down a column give their value to {counted(merged, 'more cell')}.")
    text, width = io.StringIO(), max(map(len, rows), default=0)
    csv.writer(text, lineterminator="\n").writerows(row and row + [""] * (width - len(row)) for row in rows)
    return Sheet(text.getvalue().encode(), notes, uncalculated)


def _fill_merged(rows: list[list[str]], areas: list[tuple[int, int, int, int]]) -> int:
    """Give each row of a merged area the value that only its first row stores. Returns how many that was."""
    count = 0
    for left, top, _, bottom in areas:
        if top <= len(rows) and left <= len(rows[top - 1]) and (value := rows[top - 1][left - 1]):
            for row in filter(None, rows[top:bottom]):
                row += [""] * (left - len(row))
                row[left - 1], count = value, count + 1
    return count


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
