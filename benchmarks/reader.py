"""Time and memory of reading an upload, beside pandas on the same file.

python benchmarks/reader.py [--megabytes 100]

Memory is the rise in the process's peak, the file's own bytes included. Only Linux reports it so.
"""

import argparse
import gzip
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

import museviz as mv
from museviz.datasets import limits
from museviz.datasets.reader import parse_upload

Write = Callable[[pd.DataFrame], str]
# For each form: how a table is written, how many lines are its header, and how pandas reads it.
FORMS: dict[str, tuple[Write, int, Callable[[Path], object]]] = {
    "CSV": (lambda table: table.to_csv(index=False), 1, pd.read_csv),
    "CSV, semicolons and decimal commas": (
        lambda table: table.to_csv(index=False, sep=";", decimal=","),
        1,
        lambda path: pd.read_csv(path, sep=";", decimal=","),
    ),
    "JSON Lines": (
        lambda table: table.to_json(orient="records", lines=True),
        0,
        lambda path: pd.read_json(path, lines=True),
    ),
    "JSON Lines, four short columns": (
        lambda table: table.iloc[:, -4:].round(1).to_json(orient="records", lines=True),
        0,
        lambda path: pd.read_json(path, lines=True),
    ),
}


def sample() -> pd.DataFrame:
    """18 numbers with some gaps, a text feature and a text label."""
    data, rng = mv.datasets.stationary(10_000), np.random.default_rng(0)
    table = pd.DataFrame(data.X.astype(float).round(6), columns=data.feature_names)
    table = table.mask(rng.random(table.shape) < 0.01)
    table["colour"] = rng.choice(["red", "green", "blue"], len(table))
    table["label"] = np.where(data.y, "yes", "no")
    return table


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def upload(path: Path) -> tuple[float, int, int]:
    """The seconds and the memory that reading takes, and the memory once all columns are also given back."""
    parse_upload("first.csv", b"a,b\n1,u\n2,v\n").to_dataset()
    before, start = peak_bytes(), time.process_time()
    try:
        data = parse_upload(path.name, path.read_bytes()).to_dataset()
    except mv.InputError as refusal:
        if "limit" not in str(refusal):
            raise
        return time.process_time() - start, peak_bytes() - before, 0
    seconds, reading = time.process_time() - start, peak_bytes() - before
    data.original.to_csv(data.feature_names)
    return seconds, reading, peak_bytes() - before


def in_new_process(path: Path) -> tuple[float, int, int]:
    """A process's peak never falls, so each file needs a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(upload, path).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    wanted, table = parser.parse_args().megabytes * 1e6, sample()
    print(f"The upload budget allows {limits.MEMORY_PER_BYTE} × the unpacked file.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        for name, (write, header_lines, pandas_reads) in FORMS.items():
            lines = write(table).splitlines(keepends=True)
            header, rows = "".join(lines[:header_lines]), "".join(lines[header_lines:])
            size = path.write_text(header + rows * max(1, round(wanted / len(rows))))
            seconds, reading, with_download = in_new_process(path)
            start = time.process_time()
            pandas_reads(path)
            ratio = seconds / (time.process_time() - start)
            print(
                f"{name}, {size / 1e6:.0f} MB: {seconds:.1f} s, {ratio:.1f} × pandas; memory "
                f"{reading / size:.1f} × the file, and {with_download / size:.1f} × with its download"
            )
        # Many small members, so that the size at the file's end is no warning.
        path.write_bytes(gzip.compress(b"1,2\n" * 2_500_000) * (limits.MAX_FILE_BYTES // 10**7 + 1))
        seconds, reading, _ = in_new_process(path)
        print(f"gzip past the limit: refused in {seconds:.1f} s, with {reading / 1e6:.0f} MB of memory")


if __name__ == "__main__":
    main()
