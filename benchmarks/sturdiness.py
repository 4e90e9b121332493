"""The tuned model under bad values, and how soon it notices a drift: `python benchmarks/sturdiness.py`.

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
CONCEPTS = tuple(mv.datasets.CONCEPTS)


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


def composed(seed: int, segments: int, rows: tuple[int, int]) -> mv.Dataset:
    """Abrupt drifts between different concepts, with 5% of the labels wrong."""
    rng = np.random.default_rng(seed)
    concepts = [CONCEPTS[at] for at in np.cumsum(rng.integers(1, len(CONCEPTS), segments)) % len(CONCEPTS)]
    return mv.datasets.compose("_".join(f"{c}-{rng.integers(*rows)}-n0.05" for c in concepts), seed=seed)


def alarms_on(streams: list[mv.Dataset], **settings: bool) -> dict[str, float]:
    found = [mv.prequential(mv.MuseRNN.tuned(**settings), data).detections(within=1500) for data in streams]
    table = pd.concat(found)
    delays = table["delay"].dropna()
    return {
        "drifts": sum(len(data.drifts) for data in streams),
        "found": len(delays),
        "median delay": float(delays.median()) if len(delays) else np.nan,
        "false alarms": int(table["drift"].isna().sum()),
    }


def alarms() -> bool:
    # The test's numbers were chosen on seeds below 100.
    long = [composed(seed, 6, (3000, 6000)) for seed in range(100, 300)]
    short = [composed(seed, 2, (700, 800)) for seed in range(100, 140)]
    tests: dict[str, dict] = {
        "quick": {},
        "at a window's end": {"quick_test": False},
        "four changes off": {
            "quick_test": False,
            "sturdy_scaler": False,
            "same_again": False,
            "near_rows": 0,
        },
    }
    table, few = (
        pd.DataFrame({test: alarms_on(streams, **off) for test, off in tests.items()})
        for streams in (long, short)
    )
    print(f"\n200 composed streams\n{table.to_string()}\n40 of about 1,500 rows\n{few.to_string()}")
    electricity = mv.datasets.load("electricity")
    for protocol in ({"chunk_size": 1}, {"chunk_size": 1000}, {"delay": 1000}):
        for test, off in tests.items():
            models = [mv.MuseRNN.tuned(seed=seed, **off) for seed in SEEDS]
            runs = [mv.prequential(model, electricity, **protocol) for model in models]
            count = np.mean([(run.events["kind"] == "drift").sum() for run in runs])
            print(f"Electricity, {protocol}, {test}: {count:.1f} alarms")
    quick, slow = table["quick"], table["four changes off"]
    return (
        check("drifts found", quick["found"], slow["found"], at_least=True)
        & check("median delay", quick["median delay"], 100)
        & check("false alarms", quick["false alarms"], slow["false alarms"])
    )


if __name__ == "__main__":
    sys.exit(0 if faults() & alarms() else 1)
