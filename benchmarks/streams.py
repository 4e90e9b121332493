"""MUSE-RNN's accuracy beside River's adaptive random forest: `python benchmarks/streams.py`.

Name parts to run only those: size, paper, panel, held-out, late, recall, changes, departures. Exits with
status 1 if a target is missed. The forest takes minutes; `--cache FILE` keeps its figures for the next time.
"""

import argparse
import functools
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from river import forest, linear_model, multiclass, preprocessing
from stream_panel import HELD_OUT, MNIST, OUTSIDE, PANEL, PAPER, catalogued, warm_up
from targets import check

import museviz as mv
from museviz.muse.settings import TUNED, MuseSettings

LOADERS = PAPER | MNIST | PANEL | HELD_OUT | OUTSIDE | catalogued("lines", "markov")
TABLE_III = dict(zip(PAPER | MNIST, (78.10, 76.96, 92.37, 92.64, 76.27, 83.87), strict=True))
PRESETS = {"paper": MuseSettings(), "tuned": TUNED}
CHANGES = [name for name in TUNED.differences(MuseSettings()) if not getattr(MuseSettings(), name)]
FOREST: dict[str, float] = {}


@functools.cache
def load(name: str) -> mv.Dataset:
    return LOADERS[name]()


def runs(name: str, settings: MuseSettings, chunk_size: int, seeds: int = 5) -> Iterator[mv.Run]:
    for seed in range(seeds):
        yield mv.prequential(mv.MuseRNN(**settings.changed(seed=seed).as_dict()), load(name), chunk_size)


@functools.cache
def measure(name: str, settings: MuseSettings, chunk_size: int, seeds: int = 5) -> dict[str, Any]:
    """The mean accuracy in %, and the most layers, and units in a layer, that any seed had."""
    found = [
        (
            run.metrics(warm_up(load(name)))["accuracy"],
            run.layers,
            run.events["units"].fillna(1).to_numpy(int).max(initial=1),
        )
        for run in runs(name, settings, chunk_size, seeds)
    ]
    accuracies, layers, units = zip(*found, strict=True)
    return {"accuracy": 100 * np.mean(accuracies), "layers": max(layers), "units": max(units)}


def forest_accuracy(name: str) -> float:
    if name not in FOREST:
        data, model, hits = load(name), forest.ARFClassifier(seed=0), []
        for row, label in zip(data.X.tolist(), data.codes.tolist(), strict=True):
            x = dict(enumerate(row))
            hits.append(model.predict_one(x) == label)
            model.learn_one(x, label)
        FOREST[name] = 100 * float(np.mean(hits[warm_up(data) :]))
    return FOREST[name]


def show(title: str, rows: dict[str, dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(f"\n{title}\n{table.round(1).to_string()}", flush=True)
    return table


def compare(
    title: str, names: Any, chunk_size: int, rival: str, figure: Callable[[str], float]
) -> pd.DataFrame:
    rows = {}
    for name in names:
        data, paper, tuned = load(name), *(measure(name, s, chunk_size) for s in PRESETS.values())
        rows[name] = {
            "shape": f"{len(data)} × {data.X.shape[1]}, {len(data.classes)}",
            rival: figure(name),
            "paper": paper["accuracy"],
            "tuned": tuned["accuracy"],
            "lead": tuned["accuracy"] - figure(name),
            "layers": tuned["layers"],
            "units": tuned["units"],
        }
    table = show(title, rows)
    print("  means:", table[[rival, *PRESETS]].mean().round(1).to_dict())
    return table


def size() -> list[bool]:
    floors = {"electricity": 74.5, "weather": 74.5, "sea": 92.4, "hyperplane": 92.6}
    rows, met = {}, []
    for name, floor in (floors | {"rotated-mnist": 76.3, "permuted-mnist": 81}).items():
        found = [
            (100 * run.metrics(1000)["accuracy"], run.layers, run.units / run.layers)
            for run in runs(name, MuseSettings(), 1000)
        ]
        row = rows[name] = dict(
            zip(("accuracy", "layers", "units a layer"), np.mean(found, axis=0), strict=True)
        )
        met.append(check(f"{name}: accuracy", row["accuracy"], floor, at_least=True))
        if name in floors:
            met += [check("layers", row["layers"], 6), check("units a layer", row["units a layer"], 10)]
    show("The paper's model, labels every 1000 rows", rows)
    return met


def late() -> list[bool]:
    """Rows count from 100 after the first label has arrived."""

    def accuracy(model: Any, data: mv.Dataset) -> float:
        return 100 * float(np.mean(mv.prequential(model, data, delay=500).predictions[600:] == data.y[600:]))

    rows = {}
    for name in ("electricity", "weather", *OUTSIDE):
        data, linear = load(name), linear_model.LogisticRegression()
        peer = linear if len(data.classes) == 2 else multiclass.OneVsRestClassifier(linear)
        row = rows[name] = {"logistic": accuracy(preprocessing.StandardScaler() | peer, data)}
        for title, changes in {
            "tuned": {},
            "no backup": {"linear_backup": False},
            "no patience": {"patient_scaler": False},
        }.items():
            row[title] = np.mean(
                [accuracy(mv.MuseRNN.tuned(seed=seed, **changes), data) for seed in range(3)]
            )
        row["lead"] = row["tuned"] - row["logistic"]
    lead = show("Labels 500 rows late; 3 seeds", rows)["lead"]
    return [check("least lead over logistic regression", lead.min(), -2, at_least=True)]


def paper() -> list[bool]:
    chunked = compare("Labels every 1000 rows", TABLE_III, 1000, "Table III (quoted)", TABLE_III.__getitem__)
    met = [
        check("least lead over Table III", chunked["lead"].min(), 0, at_least=True),
        check("layers on Electricity", chunked["layers"]["electricity"], 8),
    ]
    prompt = compare("Labels after each row", PAPER, 1, "ARF", forest_accuracy)
    return [
        *met,
        check("least lead over the forest", prompt["lead"].min(), 0, at_least=True),
        check("units in a layer on SEA", max(chunked["units"]["sea"], prompt["units"]["sea"]), 20),
    ]


def panel() -> list[bool]:
    lead = compare("The wider panel", PANEL, 1, "ARF", forest_accuracy)["lead"]
    return [
        check("mean lead", lead.mean(), 0, at_least=True),
        check("least lead", lead.min(), -3, at_least=True),
    ]


def held_out() -> list[bool]:
    lead = compare("Streams that no setting was chosen on", HELD_OUT, 1, "ARF", forest_accuracy)["lead"]
    return [check("mean lead", lead.mean(), 0, at_least=True)]


def recall() -> list[bool]:
    rows = {}
    for name in ("lines", "shapes"):
        data = load(name)
        returns = np.concatenate([np.arange(row, row + 500) for row in data.drifts[1:]])
        for preset, settings in PRESETS.items():
            layered, single = (list(runs(name, settings.changed(grow_layers=on), 1)) for on in (True, False))
            rows[f"{name}, {preset}"] = {
                "with layers": 100
                * np.mean([run.predictions[returns] == data.y[returns] for run in layered]),
                "without": 100 * np.mean([run.predictions[returns] == data.y[returns] for run in single]),
                "layers": max(run.layers for run in layered),
            }
    found = show("The first 500 rows after a concept returns", rows).loc["shapes, tuned"]
    return [
        check("recall on shapes", found["with layers"], 92, at_least=True),
        check("layers", found["layers"], 3),
    ]


def changes() -> list[bool]:
    groups = {
        "Electricity, 1000": (["electricity"], 1000),
        "other three, 1000": (list(PAPER)[1:], 1000),
        "panel": (PANEL, 1),
        "held out": (HELD_OUT, 1),
    }

    def means(settings: MuseSettings) -> pd.Series:
        return pd.Series(
            {
                group: np.mean([measure(name, settings, chunk_size, 3)["accuracy"] for name in names])
                for group, (names, chunk_size) in groups.items()
            }
        )

    for start, end, title in (
        ("tuned", "paper", "taken from the tuned model"),
        ("paper", "tuned", "added alone"),
    ):
        base = PRESETS[start]
        flipped = {name: base.changed(**{name: getattr(PRESETS[end], name)}) for name in CHANGES}
        rows = {start: means(base)} | {name: means(one) - means(base) for name, one in flipped.items()}
        show(f"Each change, {title}; 3 seeds", {name: row.to_dict() for name, row in rows.items()})
    return []


def departures() -> list[bool]:
    variants = {
        "MuseRNN()": {},
        "as printed: eta=0.05, learning_rate=0.001": {"eta": 0.05, "learning_rate": 0.001},
        "steady_growth=False": {"steady_growth": False},
        "cautious_alarms=False": {"cautious_alarms": False},
        "learned_feedback=False": {"learned_feedback": False},
        "grow_units=False": {"grow_units": False},
    }
    streams = {**dict.fromkeys(PAPER, 1000), "markov": 1}
    rows = {
        label: {name: measure(name, MuseSettings(**changed), n)["accuracy"] for name, n in streams.items()}
        for label, changed in variants.items()
    }
    rows["majority class"] = {
        name: 100 * next(runs(name, MuseSettings(), n)).metrics(1000)["majority"]
        for name, n in streams.items()
    }
    show("Departures from the printed paper; labels every 1000 rows, but at once on markov", rows)
    return []


def main() -> int:
    parts = {
        part.__name__.replace("_", "-"): part
        for part in (size, paper, panel, held_out, late, recall, changes, departures)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--cache", type=Path, help="a JSON file of the forest's accuracies")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part called {unknown.pop()}")
    if arguments.cache and arguments.cache.exists():
        FOREST.update(json.loads(arguments.cache.read_text()))
    met = []
    for name in arguments.parts or parts:
        try:
            met += parts[name]()
        except mv.InputError as error:
            print(f"{name}: not measured. {error}")
        if arguments.cache:
            arguments.cache.write_text(json.dumps(FOREST))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
