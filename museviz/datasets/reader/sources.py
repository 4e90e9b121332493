"""The reader's front doors: paths, uploads, DataFrames and arrays."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.dataset import Dataset
from museviz.datasets.features import as_grid, column_names
from museviz.datasets.reader import arff, binary, decoding, values
from museviz.datasets.reader.cells import Cells
from museviz.datasets.reader.delimited import read_delimited
from museviz.datasets.reader.dialect import sniff
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.table import Table, naming
from museviz.datasets.wording import quoted


def read_table(
    source: Any,
    target: str | int | None = None,
    *,
    drop: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    as_text: Sequence[str | int] = (),
    time: str | int | Sequence[str | int] | None = None,
    **options: Any,
) -> Dataset:
    """Read a CSV, TSV, ARFF (each plain or gzipped), Parquet or xlsx file, a DataFrame or an array.

    The labels are the last column unless `target` names another, or gives its position from 0. Text is
    encoded; ids are left out; the result's `notes` say what was done. `drop` leaves columns out,
    `keep` keeps ones that look like ids, and `as_text` reads columns as categories whatever they hold.

    A column of dates becomes the result's `time`, not a feature. `time` names that column, or a date column
    and a time-of-day column together; False keeps no time. The rows always keep their order.

    The layout is worked out from the file. Where that cannot be done, an InputError names one of these:

    - `header`: True or False;
    - `skip_lines`: how many lines stand above the table;
    - `delimiter`: the mark between cells; " " for runs of spaces;
    - `decimal`: "." or ",";
    - `encoding`: such as "cp1251";
    - `missing`: the marks for a missing value, in place of the usual ones; an empty cell always is one;
    - `sheet`: the name of an xlsx sheet;
    - `time_format`: such as "%d/%m/%Y %H:%M", or "s" or "ms" for numbers counted from 1970.
    """
    chosen = Options.of(options)
    if isinstance(source, str | os.PathLike):
        path = existing_file(source)
        with naming(path.name):
            decoding.check_size(path.stat().st_size, limits.MAX_FILE_BYTES)
            table = _parse(path.name, path.read_bytes(), chosen)
    elif hasattr(source, "read"):
        content = source.read(limits.MAX_FILE_BYTES + 1)
        decoding.check_size(len(content), limits.MAX_FILE_BYTES)
        table = _parse(None, content.encode() if isinstance(content, str) else content, chosen)
    elif source is None or isinstance(source, bytes | int | float):
        raise InputError(
            f"read_table takes a path, an open file, a DataFrame or an array, not {quoted(source)}."
        )
    else:
        table = Table(_frame_cells(as_grid(source)), chosen, None)
    return table.to_dataset(target, drop=drop, keep=keep, as_text=as_text, time=time)


def parse_upload(file_name: str, content: bytes, **options: Any) -> Table:
    """The first stage of an upload; `options` are those of `read_table`. The name is never opened."""
    file_name = re.split(r"[/\\]", file_name)[-1][-200:] or "upload"
    with naming(file_name):
        decoding.check_size(len(content), limits.MAX_UPLOAD_BYTES)
        return _parse(file_name, bytes(content), Options.of(options))


def existing_file(source: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path's own raises for ~name
    try:
        if path.is_file():
            path.open("rb").close()
            return path
        cause = "is not a file" if path.exists() else "does not exist"
    except (OSError, ValueError) as error:
        cause = f"cannot be read ({getattr(error, 'strerror', error)})"
    raise InputError(
        f"{' '.join(str(source).split())[:300]} {cause}. Give the path of a table on this computer."
    )


def _parse(file_name: str | None, content: bytes, options: Options) -> Table:
    """The format is told from the content, since names often lie."""
    notes: list[str] = []
    if content.startswith(decoding.GZIP):
        content = decoding.gunzip(content)
    if content.startswith(b"PAR1") and b"\0" in content[:4096]:
        return Table(_frame_cells(binary.parquet_frame(content)), options, file_name)
    if content.startswith(b"PK\3\4"):
        content = binary.sheet_as_csv(content, options.sheet, notes)
        options = dataclasses.replace(options, delimiter=",")
    else:
        content = decoding.to_utf8(content, options.encoding, notes)
    if arff.is_arff(content):
        cells, semicolons = arff.read_arff(content, options), False
    else:
        dialect = sniff(content, options)
        cells, semicolons = read_delimited(content, dialect, options), dialect.delimiter == ";"
    cells.notes[:0] = notes
    return Table(cells, options, file_name, semicolons)


def _frame_cells(grid: np.ndarray | pd.DataFrame) -> Cells:
    if isinstance(grid, pd.DataFrame) and isinstance(grid.index, pd.DatetimeIndex | pd.PeriodIndex):
        grid = grid.reset_index(names=grid.index.name or "time", allow_duplicates=True)
    names = column_names(grid)
    return Cells(pd.DataFrame(grid, copy=False), names and list(map(values.tidy, names)))
