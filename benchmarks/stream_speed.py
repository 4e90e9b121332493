"""MUSE-RNN's speed and memory, beside River's models in one process: `python benchmarks/stream_speed.py`.

Name parts to run only those: rivals, readable, own, mnist, long, wide, compile. Times are CPU seconds; set
OMP_NUM_THREADS=1 so that they count one core. Every run is traced. Exits with 1 if a target is missed.
"""

import argparse
import functools
import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
from river import forest, linear_model, preprocessing, tree
from stream_panel import blobs
from targets import check, timed

import museviz as mv
from museviz.datasets.generators import stationary
from museviz.muse.algorithm import Algorithm

PRESETS = {"paper": mv.MuseRNN, "tuned": mv.MuseRNN.tuned}
SLICES = 9


def fastest(work: Callable[..., Any], *args: Any, repeats: int = 3) -> float:
    return min(timed(work, *args)[1] for _ in range(repeats))


def train(make: Callable[[], mv.MuseRNN], data: mv.Dataset) -> mv.Run:
    return mv.prequential(make(), data)


def follow(model: Any, rows: list[tuple[dict[int, float], bool]]) -> int:
    hits = 0
    for x, y in rows:
        hits += model.predict_one(x) == y
        model.learn_one(x, y)
    return hits


def as_dicts(data: mv.Dataset) -> list[tuple[dict[int, float], bool]]:
    return [(dict(enumerate(x)), bool(y)) for x, y in zip(data.X.tolist(), data.codes, strict=True)]


def slowest_look(run: mv.Run, look: str) -> float:
    """Milliseconds, at the worst of 20 rows."""
    rows = np.random.default_rng(0).integers(len(run.rows), size=20)
    return 1000 * max(timed(getattr(run, look), row)[1] for row in rows)


def rivals() -> list[bool]:
    data = mv.datasets.load("electricity")
    rows = as_dicts(data)
    models = {
        "ARF": forest.ARFClassifier(seed=0),
        "Hoeffding adaptive tree": tree.HoeffdingAdaptiveTreeClassifier(seed=0),
        "logistic regression": preprocessing.StandardScaler() | linear_model.LogisticRegression(),
    }
    # Each of River's models takes the stream in slices, with whole runs of ours between them. Then all meet
    # the same load on the machine.
    totals, size = {name: np.zeros(2) for name in models | PRESETS}, -(-len(rows) // SLICES)
    for start in range(0, len(rows), size):
        for name, model in models.items():
            totals[name] += timed(follow, model, rows[start : start + size])
        for name, make in PRESETS.items():
            run, seconds = timed(train, make, data)
            totals[name] += np.array([run.accuracy * len(rows), seconds]) / SLICES
    print(f"{'Electricity, all rows':<26}accuracy     rows/s   times", *models, sep=" ")
    for name, (hits, seconds) in totals.items():
        ratios = "  ".join(f"{totals[rival][1] / seconds:7.1f}" for rival in models)
        print(f"  {name:<24}{hits / len(rows):8.1%} {len(rows) / seconds:11,.0f}  {ratios}")
    met = []
    for (name, make), target in zip(PRESETS.items(), (110, 100), strict=True):
        run = train(make, data)
        met += [
            check(
                f"{name}: times the forest's speed", totals["ARF"][1] / totals[name][1], target, at_least=True
            ),
            check(f"{name}: model_at, ms", slowest_look(run, "model_at"), 100),
            check(f"{name}: explain, ms", slowest_look(run, "explain"), 200),
        ]
    return met


def readable() -> list[bool]:
    data = mv.datasets.load("lines")
    ours, theirs = (
        timed(train, Algorithm, data)[1],
        timed(follow, forest.ARFClassifier(seed=0), as_dicts(data))[1],
    )
    print(f"Lines, rows/s: Algorithm {len(data) / ours:,.0f}, ARF {len(data) / theirs:,.0f}")
    return [check("Algorithm: times the forest's speed", theirs / ours, 0.25, at_least=True)]


def own() -> list[bool]:
    data = mv.datasets.load("electricity")
    rows = [
        (dict(zip(data.feature_names, x, strict=True)), y)
        for x, y in zip(data.X.tolist(), data.y, strict=True)
    ]
    twin, slices = forest.ARFClassifier(seed=0), {0: 0.0}

    def keep_pace(done: int, _: int) -> None:
        """The plain loop takes each slice just after the recorded one, so both meet the same load."""
        slices[done] = timed(follow, twin, rows[max(slices) : done])[1]

    both = timed(mv.prequential, forest.ARFClassifier(seed=0), data, progress=keep_pace)[1]
    plain = sum(slices.values())
    recorded = both - plain
    print(f"Electricity, rows/s: ARF in a plain loop {len(data) / plain:,.0f}")
    met = [check("ARF: time with recording ÷ without", recorded / plain, 1.3)]
    for name, make in PRESETS.items():
        seconds = fastest(train, functools.partial(make, detector="adwin"), data)
        met.append(check(f"{name} with ADWIN: times the forest's speed", plain / seconds, 10, at_least=True))
    return met


def mnist() -> list[bool]:
    print("Permuted MNIST, 70,000 rows")
    data = mv.datasets.load("permuted-mnist")
    return [check(f"{name}: seconds", fastest(train, make, data), 3) for name, make in PRESETS.items()]


def long() -> list[bool]:
    print("5,000,000 rows of 18 features")
    data, met = stationary(5_000_000), []
    for name, make in PRESETS.items():
        tenth = timed(train, make, data[:500_000])[1]
        run, seconds = timed(train, make, data)
        early, late = (run.windows["accuracy"][rows].mean() for rows in (slice(100, 500), slice(-400, None)))
        net = run.replay.end.state.net
        print(
            f"  {name}: {late:.1%} right, {run.layers} layers, {run.units} units, {len(run.events):,} events"
        )
        met += [
            check("seconds", seconds, 30),
            check("times the cost of a tenth of the rows", seconds / tenth, 12),
            check("points of accuracy lost since the first tenth", 100 * (early - late), 0.5),
            check(
                "weights that are not finite",
                sum((~np.isfinite(w)).sum() for w in (net.U, net.V, net.direct)),
                0,
            ),
            check("model_at, ms", slowest_look(run, "model_at"), 1000),
        ]
        print(f"  explain, ms: {slowest_look(run, 'explain'):.0f}")
        if net.covariance.size:
            unsound = [not np.array_equal(P, P.T) or np.linalg.eigvalsh(P).min() <= 0 for P in net.covariance]
            met.append(check("covariances that are not symmetric and positive", sum(unsound), 0))
        met.append(check("MB beyond the data", peak_megabytes(train, make, data), 500))
    return met


def peak_megabytes(work: Callable[..., Any], *args: Any) -> float:
    tracemalloc.start()
    work(*args)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def wide() -> list[bool]:
    print("3,000 rows of 5,000 features and 200 classes")
    data = blobs(3000, 5000, 200, 10.0)
    for name, make in PRESETS.items():
        run, seconds = timed(train, make, data)
        memory = peak_megabytes(train, make, data)
        print(f"  {name}: {run.metrics(1000)['accuracy']:.1%} right, {seconds:.1f} s, {memory:.0f} MB")
    return []


def compile_() -> list[bool]:
    print("The first run ever, with its imports")
    code = "import museviz as mv; mv.prequential(mv.MuseRNN(), mv.Dataset([[0]], [0]))"
    code += "; import time; print(time.process_time())"
    with tempfile.TemporaryDirectory() as empty:
        said = subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": empty}
        )
    return [check("seconds", float(said), 40)]


def main() -> int:
    parts = {part.__name__.rstrip("_"): part for part in (rivals, readable, own, mnist, long, wide, compile_)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part called {unknown.pop()}")
    train(mv.MuseRNN, stationary(100))
    met = []
    for name in chosen:
        try:
            met += parts[name]()
        except mv.InputError as error:
            print(f"{name}: not measured. {error}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
