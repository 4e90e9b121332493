"""SUSY: 900 MB of text, read as it arrives and only as far as needed."""

from __future__ import annotations

import contextlib
import io
import itertools
import struct
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from museviz._progress import Progress
from museviz.datasets import downloads
from museviz.datasets.dataset import Dataset

ROWS = 5_000_000
URLS = (f"{downloads.UCI}00279/SUSY.csv.gz", f"{downloads.UCI_ZIPS}279/susy.zip")
FEATURES = [
    *(f"lepton{number}_{quantity}" for number in (1, 2) for quantity in ("pt", "eta", "phi")),
    *("met", "met_phi", "met_rel", "axial_met", "M_R", "M_TR_2", "R", "MT2", "S_R", "M_Delta_R"),
    *("dPhi_r_b", "cos_theta_r1"),
]
_RAW_NAMES = ("SUSY.csv.gz", "susy.csv.gz", "susy.zip")
_CLASSES = ["background", "signal"]


def ready() -> bool:
    return bool(_kept(ROWS) or downloads.find(*_RAW_NAMES))


def load(rows: int, progress: Progress | None) -> Dataset:
    if path := _kept(rows):
        with downloads.reading(path):
            return _dataset(np.load(path, mmap_mode="r")[:rows].reshape(rows, len(FEATURES) + 1))
    if path := downloads.find(*_RAW_NAMES):
        try:
            table = _parse(_file_blocks(path, progress), rows)
        except (downloads.SourceFailed, PermissionError) as failure:
            raise downloads.damaged(path, str(failure)) from None
    else:
        table = downloads.from_mirrors(
            URLS, lambda url: _parse(downloads.transfer(url, progress), rows), f"SUSY.csv.gz from {URLS[0]}"
        )
    # The name holds the number of rows, so that a cut copy cannot pass for the whole.
    downloads.store(f"susy-{rows}-rows.npy", lambda file: np.save(file, table))
    return _dataset(table)


def _kept(rows: int) -> Path | None:
    """A copy from an earlier call with at least this many rows."""
    for folder in downloads.folders():
        for path in folder.glob("susy-*-rows.npy"):
            if (count := path.name.split("-")[1]).isdecimal() and int(count) >= rows:
                return path
    return None


def _dataset(table: np.ndarray) -> Dataset:
    labels = np.array(_CLASSES, dtype=object)[table[:, 0].astype(np.intp)]
    return Dataset(table[:, 1:], labels, feature_names=FEATURES, classes=_CLASSES)


def _file_blocks(path: Path, progress: Progress | None) -> Generator[bytes, None, None]:
    with path.open("rb") as file:
        while block := file.read(downloads.BLOCK_BYTES):
            if progress:
                progress(file.tell(), path.stat().st_size)
            yield block


def _parse(blocks: Generator[bytes, None, None], rows: int) -> np.ndarray:
    """The first rows, label first. No hash is published, so each row's form and gzip's checksum stand in."""
    table, done, rest, tidy = np.empty((rows, len(FEATURES) + 1), dtype=np.float32), 0, b"", False
    with contextlib.closing(blocks):
        for text in itertools.chain(_inflated(_unzipped(blocks), 31), [b"\n"]):
            lines, _, rest = (rest + text).rpartition(b"\n")
            if not done and lines[:1].isalpha():  # The tidy form has a header, and its label last.
                tidy, lines = True, lines.partition(b"\n")[2]
            if lines.strip():
                part = _numbers(lines, tidy)[: rows - done]
                table[done : done + len(part)] = part
                done += len(part)
            if done == rows < ROWS:
                break
    if done < rows:
        raise downloads.SourceFailed(f"it ends after {done:,} of {ROWS:,} rows")
    return table


def _numbers(lines: bytes, tidy: bool) -> np.ndarray:
    with contextlib.suppress(ValueError):
        part = pd.read_csv(io.BytesIO(lines), header=None, dtype=np.float32).to_numpy()
        part = np.roll(part, 1, axis=1) if tidy else part
        if (
            part.shape[1] == len(FEATURES) + 1
            and np.isfinite(part).all()
            and np.isin(part[:, 0], (0, 1)).all()
        ):
            return part
    raise downloads.SourceFailed("its rows are not a label and 18 numbers")


def _unzipped(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The stream, or its first member if it is a zip archive: zipfile would need all of it first."""
    first = next(blocks, b"")
    if not first.startswith(b"PK\3\4") or len(first) < 30:
        return itertools.chain([first], blocks)
    deflated, name_length, extra_length = struct.unpack_from("<8xH16xHH", first)
    member = itertools.chain([first[30 + name_length + extra_length :]], blocks)
    return _inflated(member, -15) if deflated else member


def _inflated(blocks: Iterator[bytes], window_bits: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(window_bits)
    for block in blocks:
        try:
            yield inflater.decompress(block)
        except zlib.error:
            raise downloads.SourceFailed("it does not unpack") from None
        if inflater.eof:
            return
    raise downloads.SourceFailed("it is cut short")
