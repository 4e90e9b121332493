"""Small streams, and the model variants that every general test runs over."""

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.muse.equations import learned
from museviz.muse.settings import TUNED

SWITCHES = ("grow_units", "prune_units", "grow_layers", "hyperplane", "learned_feedback")
CHANGES = (
    "kalman",
    "direct_links",
    "input_memory",
    "ridge_units",
    "normalised_step",
    "grow_to_fit",
    "burst_test",
    "reuse_layers",
    "sturdy_scaler",
    "same_again",
    "near_rows",
    "quick_test",
    "linear_backup",
    "lazy_vote",
    "patient_scaler",
)
VARIANTS = {
    "paper": lambda **more: mv.MuseRNN(**more),
    "tuned": lambda **more: mv.MuseRNN.tuned(**more),
    **{f"no-{name}": lambda name=name, **more: mv.MuseRNN(**{name: False}, **more) for name in SWITCHES},
    **{
        name: lambda name=name, **more: mv.MuseRNN(**{name: getattr(TUNED, name)}, **more)
        for name in CHANGES
        if name not in ("lazy_vote", "patient_scaler")  # These only refine another change.
    },
}
every_variant = pytest.mark.parametrize("make", VARIANTS.values(), ids=VARIANTS)
both_presets = pytest.mark.parametrize("make", [mv.MuseRNN, mv.MuseRNN.tuned], ids=["paper", "tuned"])


def drifting(rows=9000, features=4, classes=3, every=3000, seed=0):
    """Linear classes whose labels rotate by one at each drift."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    y = ((X @ rng.normal(size=(features, classes))).argmax(axis=1) + np.arange(rows) // every) % classes
    return mv.Dataset(X, y, classes=range(classes), drifts=range(every, rows, every))


def assert_same_run(one, other, atol=1e-7):
    assert one.predictions.tolist() == other.predictions.tolist()
    for table in ("events", "windows", "lives"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(other, table), atol=atol)


def same_weights(one, other):
    theirs = learned(other.weights)
    return all(np.array_equal(value, theirs[name]) for name, value in learned(one.weights).items())


def same_model(one, other):
    pairs = zip(one.layers, other.layers, strict=True)
    return all(same_weights(a, b) and a.score == b.score and a.is_winner == b.is_winner for a, b in pairs)


def winner(model):
    return next(layer for layer in model.layers if layer.is_winner)
