"""The container: a zip of one JSON tree, and a .npy file for each array in that tree."""

from __future__ import annotations

import json
import math
import os
import zipfile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.lib.recfunctions import repack_fields

from museviz._errors import InputError
from museviz.storage.checks import Refusal, newer, refusing, require, whole

VERSION = 3
HEADER = "museviz.json"
MAX_HEADER_BYTES = 32 * 2**20
# Larger contents are written uncompressed, so only a zip bomb unpacks to more than this and its own size.
MAX_INFLATED_BYTES = 512 * 2**20

_FOREIGN = (
    "This is not a museviz file. Open one made by .save(); for a table of data, use museviz.read_table."
)
_NAME_OFFSET = 30  # of the first member's name, in any zip


def write(file: IO[bytes], tree: dict[str, Any]) -> None:
    arrays: dict[str, np.ndarray] = {}
    header = json.dumps({"version": VERSION, **_without_arrays(tree, "", arrays)}, allow_nan=False, indent=1)
    if len(header) > MAX_HEADER_BYTES:
        raise InputError(f"The names and labels pass the limit of {MAX_HEADER_BYTES:,} bytes. Shorten them.")
    small = sum(array.nbytes for array in arrays.values()) < MAX_INFLATED_BYTES - 2 * MAX_HEADER_BYTES
    method = zipfile.ZIP_DEFLATED if small else zipfile.ZIP_STORED
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        with archive.open(HEADER, "w") as member:
            member.write(header.encode())
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=not small) as member:
                # The padding between a record's fields is stray memory, and differs between machines.
                packed = repack_fields(array, recurse=True) if array.dtype.names else array
                npy.write_array(member, np.ascontiguousarray(packed), (1, 0), allow_pickle=False)


def read(file: IO[bytes]) -> dict[str, Any]:
    opening = file.read(_NAME_OFFSET + len(HEADER))
    size = file.seek(0, os.SEEK_END)
    if not size:
        raise Refusal("This file is empty. Save it, or copy it, again.")
    if not b"PK\3\4".startswith(opening[:4]):
        raise Refusal(_FOREIGN)
    if not zipfile.is_zipfile(file):
        if HEADER.encode().startswith(opening[_NAME_OFFSET:]):
            raise Refusal("This saved file is truncated: its end is missing. Save it, or copy it, again.")
        raise Refusal(_FOREIGN)
    with refusing("it cannot be unpacked"), zipfile.ZipFile(file) as archive:
        if HEADER not in archive.namelist():
            raise Refusal(_FOREIGN)
        _check_sizes(archive, size)
        with archive.open(HEADER) as member:
            tree = json.loads(member.read(MAX_HEADER_BYTES))
        if whole(tree["version"], "version", 1) > VERSION:
            raise newer(f"it is in format {tree['version']}, and this one reads up to format {VERSION}")
        return _with_arrays(tree, archive, set())


def _check_sizes(archive: zipfile.ZipFile, size: int) -> None:
    members = archive.infolist()
    # zipfile keeps to the sizes that are declared with these two methods only.
    require({m.compress_type for m in members} <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}, "compression")
    unpacked = sum(member.file_size for member in members)
    if unpacked > max(size, MAX_INFLATED_BYTES) or archive.getinfo(HEADER).file_size > MAX_HEADER_BYTES:
        raise Refusal(
            f"This file of {size:,} bytes would unpack to {unpacked:,}, more than museviz ever packs. "
            "Open the file as it was saved."
        )


def _without_arrays(node: Any, path: str, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(node, np.ndarray):
        name = f"{path[1:]}.npy"
        arrays[name] = node
        return {"$array": name}
    if isinstance(node, dict):
        return {key: _without_arrays(value, f"{path}/{key}", arrays) for key, value in node.items()}
    return node


def _with_arrays(node: Any, archive: zipfile.ZipFile, taken: set[str]) -> Any:
    if not isinstance(node, dict):
        return node
    if "$array" not in node:
        return {key: _with_arrays(value, archive, taken) for key, value in node.items()}
    name = node["$array"]
    require(name not in taken, "$array")
    taken.add(name)
    with archive.open(name) as member:
        require(npy.read_magic(member) == (1, 0), "$array")
        shape, _, dtype = npy.read_array_header_1_0(member)
        # Before NumPy sets memory aside for whatever the header claims.
        require(
            math.prod(shape) * dtype.itemsize == archive.getinfo(name).file_size - member.tell(), "$array"
        )
        require(dtype.itemsize, "$array")
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)
