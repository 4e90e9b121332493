"""The reader's front doors: paths, uploads, DataFrames and arrays."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.dataset import Dataset
from museviz.datasets.features import as_grid, check_same_order
from museviz.datasets.reader import decoding
from museviz.datasets.reader.cells import Cells, frame_cells
from museviz.datasets.reader.formats import read_cells
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.table import Table, naming
from museviz.datasets.wording import WARNING, quoted

_Source = tuple[str | None, bytes | Cells]  # The file's name if it has one, and its content.


def read_table(
    source: Any,
    target: str | int | Sequence[str | int] | None = None,
    *,
    labels: Any = None,
    drop: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    as_text: Sequence[str | int] = (),
    time: str | int | Sequence[str | int] | None = None,
    **options: Any,
) -> Dataset:
    """Read a table of your own. Its layout is worked out, text is encoded, and ids are left out.

    Parameters
    ----------
    source : path, open file, DataFrame or array
        CSV, TSV, ARFF, KEEL, Orange, libsvm, JSON Lines, Parquet, xlsx, npy, npz or mat; it may be packed.
    target : str, int or list, optional
        The labels' column, by name or by position from 0, or several one-hot columns. By default it is the
        one that the file declares, a first column called class, label, target or outcome, or else the last.
    labels : path or array, optional
        One label a row, if they are not in the table.
    drop, keep, as_text : list, optional
        Columns to leave out; to keep although they look like ids or dates; to read as categories.
    time : str, list or False, optional
        The column of the rows' times, or a date and a time of day. By default it is a column of dates.
    **options
        For a file that leaves a doubt: `header` (bool), `header_lines` and `skip_lines` (numbers of lines),
        `delimiter`, `decimal`, `encoding`, `missing` (the marks for a missing value), `sheet` (of xlsx),
        `member` (a file in a zip, or arrays with the labels last) and `time_format` (as "%d/%m/%Y" or "s").

    Returns
    -------
    Dataset
        Its `notes` say what was done. A doubt that could change the result is also a warning.

    Examples
    --------
    >>> import museviz as mv
    >>> import io
    >>> data = mv.read_table(io.StringIO("id;height;soil;kind\\n1;1,5;clay;fern\\n2;?;sand;moss\\n"))
    >>> data.feature_names, data.classes
    (['height', 'soil=clay', 'soil=sand'], ['fern', 'moss'])
    """
    chosen = Options.of(options)
    if isinstance(source, str | os.PathLike) and isinstance(labels, str | os.PathLike):
        beside = Path(source).parent / labels
        labels = beside if os.path.isfile(beside) and not os.path.isfile(labels) else labels  # noqa: PTH113
    check_same_order(source, labels, "labels")
    if not isinstance(labels, str | os.PathLike | pd.DataFrame) and np.ndim(labels) == 1:
        labels = pd.Series(labels).reset_index(drop=True).to_frame()
    table = _table(_opened(source), None if labels is None else _opened(labels), chosen)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        data = table.to_dataset(target, drop=drop, keep=keep, as_text=as_text, time=time)
    for note in data.notes:
        if note.startswith(WARNING):
            warnings.warn(note.removeprefix(WARNING), UserWarning, stacklevel=2)
    return data


def parse_upload(
    file_name: str, content: bytes, labels: tuple[str, bytes] | None = None, **options: Any
) -> Table:
    """The first stage of an upload; `options` are those of `read_table`. The name is never opened.

    `labels` is the name and the content of a second file.
    """
    files: list[_Source] = []
    for name, uploaded in [(file_name, content), *([labels] if labels else [])]:
        with naming(name := re.split(r"[/\\]", name)[-1][-200:] or "upload"):
            decoding.check_size(len(uploaded), limits.MAX_UPLOAD_BYTES)
            files.append((name, bytes(uploaded)))
            chosen = Options.of(options)
    return _table(files[0], files[1] if labels else None, chosen)


def memory_needed(content: bytes) -> int:
    """About the most bytes that reading an upload takes. Raises if it unpacks to more than the limit."""
    return limits.MEMORY_PER_BYTE * decoding.unpacked_size(content)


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


def _opened(source: Any) -> _Source:
    if isinstance(source, str | os.PathLike):
        path = existing_file(source)
        with naming(path.name):
            decoding.check_size(path.stat().st_size, limits.MAX_FILE_BYTES)
            return path.name, path.read_bytes()
    if hasattr(source, "read"):
        content = source.read(limits.MAX_FILE_BYTES + 1)
        decoding.check_size(len(content), limits.MAX_FILE_BYTES)
        return None, content.encode() if isinstance(content, str) else content
    if source is None or isinstance(source, bytes | int | float):
        raise InputError(
            f"read_table takes a path, an open file, a DataFrame or an array, not {quoted(source)}."
        )
    return None, frame_cells(pd.DataFrame(as_grid(source), copy=False))


def _table(source: _Source, labels: _Source | None, options: Options) -> Table:
    name, content = source
    with naming(name):
        cells = (
            content if isinstance(content, Cells) else read_cells(name, content, options, lone=bool(labels))
        )
    if labels and isinstance(labels[1], bytes):
        with naming(labels[0]):
            shared = Options(encoding=options.encoding, missing=options.missing)
            label_cells = read_cells(labels[0], labels[1], shared, lone=True, rows=len(cells.frame))
    else:
        label_cells = labels and labels[1]  # type: ignore[assignment]
    with naming(name):
        return Table(cells, options, name, label_cells)
