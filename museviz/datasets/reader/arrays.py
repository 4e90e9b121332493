"""NumPy's and MATLAB's files. Nothing in them is ever unpickled."""

from __future__ import annotations

import io
import math
import re
import struct
import zipfile
import zlib
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader.binary import library
from museviz.datasets.reader.cells import Cells, Declared
from museviz.datasets.reader.decoding import check_size
from museviz.datasets.reader.options import Options
from museviz.datasets.wording import choices, listed, quoted

NPY = b"\x93NUMPY"
MAT = b"MATLAB "
_LABELS = re.compile(r"(?i)(.*[_. ])?(y|labels?|targets?|class(es)?|gnd)([_. ].*)?")


def read_npy(content: bytes) -> Cells:
    with library("numpy", "a NumPy file"):
        return _cells({"": _load(io.BytesIO(content))}, [])


def read_npz(archive: zipfile.ZipFile, options: Options) -> Cells:
    names = {name.removesuffix(".npy"): name for name in archive.namelist()}
    with library("numpy", "a NumPy file"):
        if {"indptr", "indices", "format"} <= names.keys():
            raise InputError("It is one of SciPy's sparse matrices. Save matrix.toarray(), or as libsvm.")
        arrays = {name: _load(archive.open(names[name])) for name in _wanted(list(names), options)}
        return _table_of(arrays, chosen=bool(options.member))


def read_mat(content: bytes, options: Options) -> Cells:
    if content.startswith(MAT + b"7.3"):
        raise InputError(
            "It is in MATLAB's format 7.3, which is HDF5. Save it with save(…, '-v7'), or as CSV."
        )
    with library("scipy.io", "a MATLAB file") as scipy_io:
        _check_unpacked_size(content)
        arrays: dict[str, Any] = {}
        for name, value in scipy_io.loadmat(io.BytesIO(content), simplify_cells=True).items():
            if isinstance(value, dict):
                arrays |= {f"{name}.{key}": _dense(field) for key, field in value.items()}
            elif not name.startswith("__"):
                arrays[name] = _dense(value)
        found = arrays.values()
        if not any(array.ndim for array in found) or any(array.dtype.names for array in found):
            raise InputError("It holds no plain matrix. Save a MATLAB table with table2array, or as CSV.")
        wanted = _wanted(list(arrays), options)
        return _table_of({name: arrays[name] for name in wanted}, chosen=bool(options.member))


def _wanted(names: list[str], options: Options) -> list[str]:
    for name in set(options.member or ()) - set(names):
        raise InputError(f"It has no array called {quoted(name)}. {choices(name, names)}")
    return list(options.member or names)


def _load(file: IO[bytes]) -> np.ndarray:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError(
            "It holds Python objects as a pickle, which could run code, so museviz does not open it. "
            "Save arrays of numbers or of text, as with astype(float) or astype(str)."
        )
    check_size(math.prod(shape) * dtype.itemsize, limits.MAX_FILE_BYTES, "unpacks to")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _check_unpacked_size(content: bytes) -> None:
    """A MATLAB file does not state what its compressed variables unpack to, so that is counted first."""
    order, at, total = "<II" if content[126:128] == b"IM" else ">II", 128, 0
    while at + 8 <= len(content):
        kind, size = struct.unpack_from(order, content, at)
        unpacker, at = zlib.decompressobj(), at + 8 + size
        for start in range(at - size, min(at, len(content)), 2**14) if kind == 15 else ():
            total += len(unpacker.decompress(content[start : min(at, start + 2**14)]))
            check_size(total, limits.MAX_FILE_BYTES, "unpacks to")


def _dense(value: Any) -> np.ndarray:
    if not hasattr(value, "toarray"):
        return np.asarray(value, dtype=object if isinstance(value, list) else None)
    limits.check_shape(value.shape[0], value.shape[1] - 1)
    limits.check_growth(value.shape[0], value.shape[1], value.nnz, limits.SPARSE)
    value.check_format()
    return value.toarray()


def _table_of(arrays: dict[str, np.ndarray], chosen: bool) -> Cells:
    """The arrays that have one entry a row, side by side, with the labels last."""
    arrays = {
        name: array[0] if array.ndim == 2 and len(array) == 1 else array for name, array in arrays.items()
    }
    sized = {name: array for name, array in arrays.items() if array.ndim and array.size > 1}
    if not sized:
        raise InputError("It holds no array with more than one value.")
    largest, notes = max(sized, key=lambda name: sized[name].size), []
    lengths = {len(array) for name, array in sized.items() if name != largest and _LABELS.fullmatch(name)}
    if sized[largest].ndim == 2 and lengths == {sized[largest].shape[1]} != {len(sized[largest])}:
        sized[largest] = sized[largest].T
        notes.append(f"{quoted(largest)} has a column for each label, so its columns are read as the rows.")
    used = {name: array for name, array in sized.items() if len(array) == len(sized[largest])}
    labels = [name for name in used if name != largest and _LABELS.fullmatch(name)]
    matrices = [name for name, array in sized.items() if array.size > len(array) and name not in labels]
    stray_labels = (
        any(_LABELS.fullmatch(name) and "name" not in name for name in sized.keys() - used.keys())
        and not labels
    )
    if (
        len(used) < len(arrays)
        if chosen
        else (len(labels) > 1 or stray_labels or (len(matrices) > 1 and list(used) != ["arr_0", "arr_1"]))
    ):
        shapes = ", ".join(
            f"{quoted(name)} {' × '.join(map(str, a.shape))}" for name, a in list(arrays.items())[:8]
        )
        raise InputError(
            f"It holds the arrays {shapes}. Name the features and then the labels, with as many rows each, "
            'as in member=["X", "y"].'
        )
    if not chosen:
        last = labels or (
            [] if len(used) != 2 or not matrices else [name for name in used if name != largest]
        )
        used = {name: used[name] for name in sorted(used, key=last.__contains__)}
    else:
        last = list(used)[-1:] if len(used) > 1 else []
    cells = _cells(used, last[-1:])
    headers = [
        name
        for name, a in sized.items()
        if name not in used and a.dtype.kind in "UO" and a.shape == used[largest].shape[1:]
    ]
    if headers and not _LABELS.fullmatch(headers[0]) and next(iter(used)) == largest:
        given = [str(name).strip() for name in sized[headers[0]]]
        cells.names, used[headers[0]] = [*given, *(cells.names or [])[len(given) :]], sized[headers[0]]
    if unused := [name for name in arrays if name not in used]:
        notes.append(f"{listed(unused)} of its arrays are not read: they do not have one entry a row.")
    cells.notes += notes
    return cells


def _cells(arrays: dict[str, np.ndarray], labels: list[str]) -> Cells:
    frames, names, declared = [], list[str](), Declared()
    for name, array in arrays.items():
        if not array.ndim or array.dtype.kind == "c":
            raise InputError("It holds a single value or complex numbers, not a table.")
        limits.check_shape(len(array), len(names) + math.prod(array.shape[1:]) - 1)
        array = array.astype(str if array.dtype.kind == "S" else array.dtype.newbyteorder("="), copy=False)
        frame = pd.DataFrame(array if array.dtype.names else array.reshape(len(array), -1), copy=False)
        width = frame.shape[1]
        if name in labels:
            declared.targets = list(range(len(names), len(names) + width))
        names += array.dtype.names or ([name] if width == 1 else [""] * width)
        frames.append(frame)
    frame = pd.concat(frames, axis=1, ignore_index=True)
    return Cells(frame, [name or None for name in names], typed=False, declared=declared)  # type: ignore[misc]
