"""False alarms on streams that do not drift, and drifts found on some that do.

Run `python benchmarks/stream_alarms.py`. Each preset stands beside its settings in release 0.1.0. Exits with
status 1 if a target is missed.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from stream_panel import OUTSIDE, shuffled
from targets import check

import museviz as mv
from museviz.datasets.generators import stationary
from museviz.muse.settings import TUNED, MuseSettings

CONCEPTS = tuple(mv.datasets.CONCEPTS)
PRESETS = {"paper": MuseSettings(), "tuned": TUNED}
NEWER = ("steady_growth", "cautious_alarms", "linear_backup", "lazy_vote", "patient_scaler")
MODELS = PRESETS | {
    f"{name} 0.1.0": one.changed(**dict.fromkeys(NEWER, False)) for name, one in PRESETS.items()
}
# The tests' fixed numbers were chosen on seeds below this one.
FIRST_SEED = 100


def rare_class(seed: int) -> mv.Dataset:
    """3% of the rows are of the second class, which overlaps the first."""
    rng = np.random.default_rng(seed)
    y = rng.random(20_000) < 0.03
    return mv.Dataset(rng.normal(size=(len(y), 5)) + y[:, None], y)


def steady_streams(seed: int) -> Iterator[tuple[str, mv.Dataset]]:
    yield "markov", mv.datasets.load("markov")
    yield "streaks", mv.datasets.load("streaks")
    yield "18 features", stationary(20_000)
    yield "a rare class", rare_class(seed)
    for concept in ("line20", "xor"):
        yield concept, mv.datasets.compose(f"{concept}-20000-n0.05", seed=seed)
    tables = {"weather": lambda: mv.datasets.load("weather")}
    for name, load in (tables | {name: OUTSIDE[name] for name in ("mammography", "phoneme")}).items():
        try:
            data = load()
        except mv.InputError as error:
            print(f"{name}: not measured. {error}")
        else:
            yield f"{name}, shuffled", shuffled(data.X, data.y, seed)


PROTOCOLS: dict[str, Callable[[int], dict[str, Any]]] = {
    "at once": lambda rows: {},
    "500 rows late": lambda rows: {"delay": 500},
    "every 1,000 rows": lambda rows: {"chunk_size": 1000},
    "one in ten": lambda rows: {"label_share": 0.1},
    "balanced": lambda rows: {"class_weight": "balanced"},
    "random weights": lambda rows: {"sample_weight": np.random.default_rng(0).exponential(size=rows)},
    "stretches of weight 0": lambda rows: {"sample_weight": np.arange(rows) % 5000 < 3000},
}


def model(settings: MuseSettings, seed: int) -> mv.MuseRNN:
    return mv.MuseRNN(**settings.changed(seed=seed).as_dict())


def false_alarms(seeds: range) -> bool:
    counts = []
    for seed in seeds:
        for stream, data in steady_streams(seed):
            for labels, protocol in PROTOCOLS.items():
                found = {"stream": stream, "labels": labels, "rows": len(data)}
                for name, settings in MODELS.items():
                    run = mv.prequential(model(settings, seed), data, **protocol(len(data)))
                    found[name] = int((run.events["kind"] == "drift").sum())
                counts.append(found)
    table = pd.DataFrame(counts)
    print(f"Alarms per 100,000 rows, on {table['rows'].sum():,} rows that do not drift")
    worst = pd.Series(0.0, list(PRESETS))
    for by in ("stream", "labels"):
        sums = table.groupby(by, sort=False).sum(numeric_only=True)
        rates = 100_000 * sums[list(MODELS)].div(sums["rows"], axis=0)
        worst = np.maximum(worst, rates[list(PRESETS)].max())
        print(rates.round(2).to_string())
    print("In all:", (100_000 * table[list(MODELS)].sum() / table["rows"].sum()).round(2).to_dict())
    met = [check(f"{name}: the highest of these rates", worst[name], 1) for name in PRESETS]
    return all(met)


def composed(seed: int, segments: int, rows: tuple[int, int]) -> mv.Dataset:
    """Abrupt drifts between different concepts, with 5% of the labels wrong."""
    rng = np.random.default_rng(seed)
    concepts = [CONCEPTS[at] for at in np.cumsum(rng.integers(1, len(CONCEPTS), segments)) % len(CONCEPTS)]
    return mv.datasets.compose("_".join(f"{c}-{rng.integers(*rows)}-n0.05" for c in concepts), seed=seed)


def detections(streams: list[mv.Dataset], settings: MuseSettings, delay: int) -> dict[str, float]:
    runs = (mv.prequential(model(settings, 0), data, delay=delay) for data in streams)
    table = pd.concat([run.detections(within=1500 + delay) for run in runs])
    delays = table["delay"].dropna()
    return {
        "drifts": sum(len(data.drifts) for data in streams),
        "found": len(delays),
        "median delay": float(delays.median()),
        "other alarms": int(table["drift"].isna().sum()),
    }


def drifts_found(seeds: range) -> bool:
    streams, met = [composed(seed, 6, (3000, 6000)) for seed in seeds], []
    for delay in (0, 500):
        table = pd.DataFrame({name: detections(streams, one, delay) for name, one in MODELS.items()})
        print(f"\n{len(streams)} composed streams, labels {delay} rows late\n{table.to_string()}")
        for name in PRESETS:
            ratio = table[name] / table[f"{name} 0.1.0"]
            met.append(check(f"{name}: drifts found ÷ those of 0.1.0", ratio["found"], 0.9, at_least=True))
            met.append(check(f"{name}: median delay ÷ that of 0.1.0", ratio["median delay"], 1.1))
    return all(met)


if __name__ == "__main__":
    quiet = false_alarms(range(FIRST_SEED, FIRST_SEED + 2))
    sys.exit(0 if drifts_found(range(FIRST_SEED, FIRST_SEED + 30)) and quiet else 1)
