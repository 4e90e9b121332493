"""How often `run.shifts()` misses a planted change, and how often it reports one that is not there.

    python -m benchmarks.shifts [--streams 20] [--first-seed 0]

A change counts as found if it is reported in the right column, with the right kind, within 200 rows.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable

import numpy as np
from scipy.signal import lfilter

import museviz as mv
from museviz.runs.explaining.column_changes import Shift, column_changes

ROWS, COLUMNS, WITHIN = 8000, 6, 200
Generator = np.random.Generator


def wandering(rng: Generator, memory: float) -> np.ndarray:
    noise = rng.normal(size=(ROWS + 3000, COLUMNS))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)[3000:]


def daily(rng: Generator) -> np.ndarray:
    phases = 2 * np.pi * (np.arange(ROWS)[:, None] / 1440 + rng.random(COLUMNS))
    return np.sin(phases) + 0.5 * wandering(rng, 0.9)


def with_clocks(rng: Generator) -> np.ndarray:
    rows = np.arange(ROWS)
    return np.column_stack([rng.normal(size=(ROWS, 3)), rows, rows % 1440, rows // 1000 % 7])


NOISES: dict[str, Callable[[Generator], np.ndarray]] = {
    "independent": lambda rng: rng.normal(size=(ROWS, COLUMNS)),
    "heavy tails": lambda rng: rng.standard_t(3, size=(ROWS, COLUMNS)),
    "wandering, 0.9": lambda rng: wandering(rng, 0.9),
    "wandering, 0.99": lambda rng: wandering(rng, 0.99),
    "daily cycle": daily,
    "random walk": lambda rng: rng.normal(size=(ROWS, COLUMNS)).cumsum(axis=0),
}
ONLY_STEADY: dict[str, Callable[[Generator], np.ndarray]] = {
    "100 columns": lambda rng: rng.normal(size=(ROWS, 100)),
    "slow wander under noise": lambda rng: wandering(rng, 0.999) + rng.normal(size=(ROWS, COLUMNS)),
    "skewed and rare values": lambda rng: np.column_stack(
        [rng.lognormal(0, 1.5, (ROWS, 3)), rng.random((ROWS, 3)) < 0.01]
    ),
    "counters and clocks": with_clocks,
}
# The column, the kind, and what becomes of its values, given its mean and deviation.
CHANGES: dict[str, tuple[int, str, Callable[[np.ndarray, float, float], np.ndarray]]] = {
    "level + 3 sd": (5, "level", lambda x, mean, sd: x + 3 * sd),
    "level + 1 sd": (5, "level", lambda x, mean, sd: x + sd),
    "spread × 2": (5, "spread", lambda x, mean, sd: mean + 2 * (x - mean)),
    "inverted": (0, "relation", lambda x, mean, sd: 2 * mean - x),
}


def labels_for(X: np.ndarray) -> np.ndarray:
    """The first two columns decide, so the last tells nothing."""
    score = X[:, 0] + X[:, 1]
    return (score > np.median(score)).astype(int)


def shifts_in(X: np.ndarray, y: np.ndarray) -> list[Shift]:
    return column_changes(mv.Dataset(X, y), lambda: None)


def planted(X: np.ndarray, change: str, rng: Generator) -> tuple[bool, int]:
    """Whether the change was missed, and how many reports were of another column or place."""
    (column, kind, changed), row = CHANGES[change], int(rng.integers(ROWS // 4, 3 * ROWS // 4))
    y, X = labels_for(X), X.copy()
    X[row:, column] = changed(X[row:, column], X[:, column].mean(), X[:, column].std())
    found = shifts_in(X, y)
    there = [one for one in found if one.feature == f"x{column + 1}" and abs(one.row - row) <= WITHIN]
    return all(one.kind != kind for one in there), len(found) - len(there)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.streams)
    print(
        f"| columns | steady streams with a report | {' | '.join(f'missed: {c}' for c in CHANGES)} | stray |"
    )
    print("|---|" + "--:|" * (len(CHANGES) + 2))
    for name, make in (NOISES | ONLY_STEADY).items():
        false, missed, stray = 0, dict.fromkeys(CHANGES, 0), 0
        for seed in seeds:
            X = make(rng := np.random.default_rng(seed))
            false += bool(shifts_in(X, labels_for(X)))
            for change in CHANGES if name in NOISES else ():
                miss, others = planted(X, change, rng)
                missed[change] += miss
                stray += others
        cells = [*missed.values(), stray] if name in NOISES else [""] * (len(CHANGES) + 1)
        print(f"| {name} | {false} of {len(seeds)} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
