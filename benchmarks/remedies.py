"""What `run.remedies()` costs, what it offers, and whether its offers hold.

    python -m benchmarks.remedies [STREAM_OR_FILE ...] [--random 20]

The cost is processor time, as a multiple of the run's own. Each offer is then tried with a seed that had no
part in choosing it. Exits with status 1 if random labels get an offer, or if the cost passes 20 on a
stream of 10,000 rows or more. A shorter run takes milliseconds, too few for a steady ratio.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import museviz as mv

T = TypeVar("T")
PRESETS = {"paper": mv.MuseRNN, "tuned": mv.MuseRNN.tuned}
MOST_COST, LONG = 20, 10_000
FRESH_SEED = 100


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def accuracy_afresh(run: mv.Run, data: mv.Dataset, offer: Any = None) -> float:
    settings = run.settings.as_dict() | (offer.settings if offer else {}) | {"seed": FRESH_SEED}
    data = data.without(*offer.without) if offer else data
    return mv.prequential(mv.MuseRNN(**settings), data, **(offer.protocol if offer else {})).accuracy


def measure(data: mv.Dataset, preset: str) -> float:
    """Print a line of the table, and return the cost."""
    runs = [timed(lambda: mv.prequential(PRESETS[preset](), data)) for _ in range(2)]
    run, seconds = min(runs, key=lambda one: one[1])
    table, spent = timed(run.remedies)
    offers, part = list(table[table["offered"]].itertuples()), data[: table.attrs["rows"]]
    unchanged = accuracy_afresh(run, part) if offers else 0
    held = sum(accuracy_afresh(run, part, offer) > unchanged for offer in offers)
    best = f"{offers[0].change}: {offers[0].accuracy:.1%}" if offers else "none"
    cells = [
        data.name,
        preset,
        f"{run.accuracy:.1%}",
        best,
        f"{held} of {len(offers)}",
        f"{spent / seconds:.0f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return spent / seconds


def offers_on_random_labels(streams: int) -> int:
    """The streams take turns at two presets, and at even, uneven and many classes."""
    count = 0
    for seed in range(streams):
        rng, shares = np.random.default_rng(seed), ([0.5, 0.5], [0.8, 0.2], [0.2] * 5)[seed % 3]
        data = mv.Dataset(rng.normal(size=(2000, 5)), rng.choice(len(shares), 2000, p=shares))
        count += mv.prequential(list(PRESETS.values())[seed % 2](), data).remedies()["offered"].any()
    return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", nargs="*", default=["lines", "electricity", "weather"])
    parser.add_argument("--random", type=int, default=20, help="streams of random labels")
    given = parser.parse_args()
    print("| stream | model | accuracy | best offer | offers that held with a new seed | cost in runs |")
    print("|---|---|--:|---|--:|--:|")
    streams = [mv.read_table(one) if Path(one).is_file() else mv.datasets.load(one) for one in given.streams]
    costs = [(measure(data, preset), len(data)) for data in streams for preset in PRESETS]
    false = offers_on_random_labels(given.random)
    print(f"Streams of random labels that got an offer: {false} of {given.random}")
    return int(false > 0 or any(cost > MOST_COST and rows >= LONG for cost, rows in costs))


if __name__ == "__main__":
    sys.exit(main())
