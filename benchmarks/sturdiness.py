"""The tuned model under bad values: `python benchmarks/sturdiness.py`.

Each figure stands beside that of the same model with the change switched off. Exits with status 1 if a target
is missed.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from targets import check

import museviz as mv

SEEDS = range(3)
FAULT_ROW, GRACE = 5000, 10_000


def spoiled(rows: int | slice, change: Callable[[np.ndarray], np.ndarray | float]) -> Callable:
    def spoil(column: np.ndarray) -> None:
        column[rows] = change(column[rows])

    return spoil


SINGLE = {
    "a cell of -999": spoiled(FAULT_ROW, lambda _: -999),
    "a cell of 1e9 in row 10": spoiled(10, lambda _: 1e9),
}
FAULTS = SINGLE | {
    "a spike every 500 rows": spoiled(slice(FAULT_ROW, None, 500), lambda _: 1e4),
    "the level jumps by 100": spoiled(slice(FAULT_ROW, None), lambda values: values + 100),
    "the unit grows 1000 times": spoiled(slice(FAULT_ROW, None), lambda values: values * 1000),
    "the unit shrinks 1000 times": spoiled(slice(FAULT_ROW, None), lambda values: values / 1000),
}


def plane(rows: int = 20_000) -> mv.Dataset:
    X = np.random.default_rng(0).normal(size=(rows, 4))
    return mv.Dataset(X, X @ [2, 1, 1, 0] > 0)


def accuracy(data: mv.Dataset, skip: int, **settings: bool) -> float:
    runs = (mv.prequential(mv.MuseRNN.tuned(seed=seed, **settings), data) for seed in SEEDS)
    return 100 * float(np.mean([run.metrics(skip)["accuracy"] for run in runs]))


def faults() -> bool:
    """A single cell is judged on the whole stream, and the rest from 10,000 rows after they begin."""
    streams = {
        "Electricity": (mv.datasets.load("electricity"), 3),
        "Weather": (mv.datasets.load("weather"), 2),
        "a plane": (plane(), 0),
    }
    lost: dict[tuple[str, str], dict[str, float]] = {}
    for name, (data, feature) in streams.items():
        for fault, spoil in FAULTS.items():
            X, skip = data.X.copy(), 1000 if fault in SINGLE else FAULT_ROW + GRACE
            spoil(X[:, feature])
            for scaler, on in (("sturdy", True), ("plain", False)):
                clean, bad = (accuracy(one, skip, sturdy_scaler=on) for one in (data, mv.Dataset(X, data.y)))
                lost.setdefault((scaler, name), {})[fault] = clean - bad
    table = pd.DataFrame(lost).sort_index(axis=1)
    print(f"Points of accuracy lost\n{table.round(1).to_string()}")
    tails = mv.Dataset(np.exp(2 * plane().X), plane().y)
    sturdy, plain = (accuracy(tails, 1000, sturdy_scaler=on) for on in (True, False))
    print(f"The plane with log-normal features: sturdy {sturdy:.1f}, plain {plain:.1f}")
    return (
        check("most lost to one cell", table["sturdy"].loc[list(SINGLE)].max(axis=None), 0.5)
        & check("most lost to any fault", table["sturdy"].max(axis=None), 3)
        & check("gain on heavy tails", sturdy - plain, 0, at_least=True)
    )


if __name__ == "__main__":
    sys.exit(0 if faults() else 1)
