"""The streams of the accuracy benchmark. Beyond the catalogue, all come with River or scikit-learn."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from river import datasets as shipped
from river.datasets import synth
from sklearn import datasets as toys

import museviz as mv

Loaders = dict[str, Callable[[], mv.Dataset]]


def from_river(*concepts: Iterable[Any], rows: int | None = None) -> mv.Dataset:
    """That many rows of each concept in turn."""
    pairs = [pair for concept in concepts for pair in itertools.islice(concept, rows)]
    return mv.Dataset(pd.DataFrame([x for x, _ in pairs]).to_numpy(float), [y for _, y in pairs])


def shuffled(X: np.ndarray, y: np.ndarray, seed: int = 0) -> mv.Dataset:
    order = np.random.default_rng(seed).permutation(len(y))
    return mv.Dataset(X[order], y[order])


def table(name: str) -> mv.Dataset:
    data = mv.datasets.load(name)
    return shuffled(data.X, data.y)


def concepts(generator: Any, functions: tuple[int, ...], rows: int) -> mv.Dataset:
    made = [generator(classification_function=f, seed=seed) for seed, f in enumerate(functions, 1)]
    return from_river(*made, rows=rows)


def blobs(rows: int, features: int, classes: int, spread: float) -> mv.Dataset:
    return mv.Dataset(*toys.make_blobs(rows, features, centers=classes, cluster_std=spread, random_state=0))


def catalogued(*names: str) -> Loaders:
    return {name: lambda name=name: mv.datasets.load(name) for name in names}


PAPER = catalogued("electricity", "weather", "sea", "hyperplane")
MNIST = catalogued("rotated-mnist", "permuted-mnist")
PANEL: Loaders = {
    **catalogued("shapes"),
    "phishing": lambda: from_river(shipped.Phishing()),
    "bananas": lambda: from_river(shipped.Bananas()),
    "segments": lambda: from_river(shipped.ImageSegments()),
    "agrawal": lambda: concepts(synth.Agrawal, (0, 2, 6), 5000),
    "rbf-drift": lambda: from_river(
        synth.RandomRBFDrift(
            1, 1, n_classes=4, n_features=10, n_centroids=20, change_speed=0.0001, n_drift_centroids=10
        ),
        rows=15_000,
    ),
    "led": lambda: from_river(synth.LED(1, noise_percentage=0.1, irrelevant_features=True), rows=15_000),
    "sine": lambda: concepts(synth.Sine, (0, 1, 2, 0), 4000),
}
# The first eight changes of the tuned model were chosen without these. The last four were checked on them.
HELD_OUT: Loaders = {
    "wine": lambda: shuffled(*toys.load_wine(return_X_y=True)),
    "breast-cancer": lambda: shuffled(*toys.load_breast_cancer(return_X_y=True)),
    **{
        name: lambda name=name: table(name) for name in ("glass", "ionosphere", "musk1", "semeion", "thyroid")
    },
    "waveform": lambda: from_river(synth.Waveform(1, has_noise=True), rows=8000),
    "random-tree": lambda: from_river(synth.RandomTree(1, 1, n_classes=3, n_cat_features=0), rows=10_000),
    "stagger": lambda: concepts(synth.STAGGER, (0, 1, 2, 0), 1500),
    "mixed": lambda: concepts(synth.Mixed, (0, 1, 0), 3300),
    "turning-plane": lambda: from_river(synth.Hyperplane(1, 10, 5, mag_change=0.01), rows=15_000),
    "moons": lambda: mv.Dataset(*toys.make_moons(3000, noise=0.2, random_state=0)),
    "100-classes": lambda: blobs(5000, 12, 100, 3.0),
}
# No setting was chosen or checked on these.
UNSEEN: Loaders = {
    "iris": lambda: shuffled(*toys.load_iris(return_X_y=True)),
    "digits": lambda: shuffled(*toys.load_digits(return_X_y=True)),
    "shells": lambda: mv.Dataset(*toys.make_gaussian_quantiles(n_samples=5000, n_features=4, random_state=7)),
    "clusters": lambda: mv.Dataset(
        *toys.make_classification(6000, 15, n_informative=6, n_classes=4, flip_y=0.05, random_state=7)
    ),
    "agrawal-2": lambda: concepts(synth.Agrawal, (3, 4, 8), 2500),
    "sea-2": lambda: from_river(*(synth.SEA(variant, 0.1, seed=7) for variant in (3, 2, 0)), rows=2500),
}


def warm_up(data: mv.Dataset) -> int:
    """The first rows, which accuracies leave out."""
    return 1000 if len(data) >= 10_000 else 100


def outside(*names: str) -> Loaders:
    """Public files that we cannot ship, from `$MUSEVIZ_DATA/streams`. Each has a last column `label`."""

    def load(name: str) -> mv.Dataset:
        path = Path(os.environ.get("MUSEVIZ_DATA", ""), "streams", f"{name}.csv.gz")
        if not path.exists():
            raise mv.InputError(f"There is no streams/{path.name} in the folder that MUSEVIZ_DATA names.")
        frame = pd.read_csv(path)
        return mv.Dataset(frame.drop(columns="label").to_numpy(float), frame["label"].to_numpy())

    return {name: functools.partial(load, name) for name in names}


OUTSIDE = outside(
    "chessboard",
    "interchanging-rbf",
    "keystroke",
    "mammography",
    "moving-squares",
    "occupancy",
    "outdoor",
    "ozone",
    "phoneme",
    "power-supply",
    "pump-valve",
    "usenet1",
)
