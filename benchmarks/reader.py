"""Time and memory of `read_table`, beside `pandas.read_csv` on the same file.

python benchmarks/reader.py [--megabytes 200]
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import museviz as mv

STYLES = {"commas": {}, "semicolons, decimal commas": {"sep": ";", "decimal": ","}}


def write(path: Path, megabytes: float, style: dict[str, str]) -> None:
    """18 numbers with some gaps, a text feature and a text label."""
    data, rng = mv.datasets.stationary(10_000), np.random.default_rng(0)
    frame = pd.DataFrame(data.X.astype(float).round(6), columns=data.feature_names)
    frame = frame.mask(rng.random(frame.shape) < 0.01)
    frame["colour"] = rng.choice(["red", "green", "blue"], len(frame))
    frame["label"] = np.where(data.y, "yes", "no")
    header, _, rows = frame.to_csv(index=False, **style).partition("\n")
    path.write_text(header + "\n" + rows * max(1, round(megabytes * 1e6 / len(rows))))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200)
    largest = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, style in STYLES.items():
            for megabytes in (largest / 10, largest):
                write(path, megabytes, style)
                size, read = path.stat().st_size, partial(mv.read_table, path)
                ours, theirs = seconds(read), seconds(partial(pd.read_csv, path, **style))
                memory = f", peak memory {peak_bytes(read) / size:.1f} × the file" * (megabytes < largest)
                print(f"{name}, {size / 1e6:.0f} MB: {ours:.1f} s, {ours / theirs:.1f} × read_csv{memory}")


if __name__ == "__main__":
    main()
