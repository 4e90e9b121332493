"""Small seeded tables."""

import numpy as np

import museviz as mv


def blobs(rows=120, features=5, classes=3, seed=0):
    """Overlapping classes; the first features separate them best."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    centres = rng.normal(size=(classes, features)) * np.linspace(2, 0, features)
    return centres[y] + rng.normal(size=(rows, features)), y


def blob_data(**shape):
    return mv.Dataset(*blobs(**shape))
