"""Small seeded tables."""

import numpy as np
import pandas as pd

import museviz as mv


def blobs(rows=120, features=5, classes=3, seed=0):
    """Overlapping classes; the first features separate them best."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    centres = rng.normal(size=(classes, features)) * np.linspace(2, 0, features)
    return centres[y] + rng.normal(size=(rows, features)), y


def blob_data(**shape):
    return mv.Dataset(*blobs(**shape))


def planted(rows=800, seed=0, leak=False):
    """Three columns decide the label. The others repeat them, or are constant, rare or noise."""
    rng = np.random.default_rng(seed)
    strong, weak, noise, more_noise = rng.normal(size=(4, rows))
    region = rng.choice(["north", "south", "east", "west"], rows)
    score = 2.5 * strong + 1.5 * weak + 3 * (region == "north") - 3 * (region == "east")
    label = np.where(score + 0.7 * rng.logistic(size=rows) > 0, "yes", "no")
    columns = {
        "noise": noise,
        "constant": 7.0,
        "rare": rng.choice(["usual", "odd", "odder"], rows, p=[0.98, 0.01, 0.01]),
        "weak": weak,
        "region": region,
        "strong": strong,
        "copy": 1000 * strong + 5,
        "more noise": more_noise,
        "region again": np.char.upper(region),
        **({"leak": np.where(label == "yes", rng.uniform(1, 9, rows), np.nan)} if leak else {}),
    }
    return pd.DataFrame(columns).assign(label=label)
