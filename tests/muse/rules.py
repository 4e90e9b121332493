"""The rules of the paper's model: for each, a short stream that reaches it, and an edit that breaks it."""

import functools

import numpy as np

import museviz as mv
from museviz.muse.algorithm import Algorithm
from tests.muse.helpers import drifting

# The mistakes of `with_mistakes` come in one run a window, which a cautious test would put down to chance.
BUNCHED = {"window": 100, "cautious_alarms": False}


def with_mistakes(counts):
    """Labels that the model gets wrong on just the first so many rows of each window of 100."""
    X, model, labels = drifting(100 * len(counts)).X, Algorithm(**BUNCHED), []
    model.start(4, 2)
    for number, x in enumerate(X):
        row = model.test(x)
        row.label = row.prediction ^ (number % 100 < counts[number // 100])
        model.learn([row])
        labels.append(row.label)
    return mv.Dataset(X, labels, classes=[0, 1])


def messy():
    """Missing values and labels, a constant, and an outlier."""
    data, rng = drifting(600, every=200), np.random.default_rng(0)
    X = np.where(rng.random(data.X.shape) < 0.05, np.nan, data.X)
    X[:, 3], X[300, 0] = 7.0, 500.0
    return mv.Dataset(X, np.where(rng.random(600) < 0.2, None, data.y), classes=range(3))


def wandering():
    """No drift. At a high learning rate, though, the net's error jumps from chunk to chunk."""
    return drifting(800, classes=2, every=10**6)


# A rise of 29 in 100 is a warning. The first is followed by a stable window, and the next two are not.
WARNED = with_mistakes([0, 0, 29, 0, 50, 0, 29, 58, 95])
QUICK = {"window": 50, "learning_rate": 0.1}
RELEASED = {**QUICK, "steady_growth": False, "cautious_alarms": False}
# The data, the settings and the chunk size.
CASES = {
    "drifts": (drifting(600, every=200), QUICK, 1),
    "as released": (drifting(600, every=200), RELEASED, 1),
    "rehearsal as released": (WARNED, {**BUNCHED, "steady_growth": False}, 1),
    "eight classes": (drifting(150, classes=8), {"learning_rate": 0.3}, 1),
    "wandering": (wandering(), {"window": 100, "learning_rate": 1.0, "alpha": 0.1}, 100),
    "chunks": (drifting(600, every=200), QUICK, 7),
    "long chunks": (drifting(600, every=200), QUICK, 130),
    "messy": (messy(), QUICK, 5),
    "capped": (drifting(600, every=150), {**QUICK, "max_units": 3, "max_layers": 2}, 1),
    "sharp": (drifting(150), {"eta": 10.0, "learning_rate": 0.0, "seed": 8, "steady_growth": False}, 1),
    "wide": (drifting(150, features=40), {"learning_rate": 0.3, "seed": 0, "steady_growth": False}, 1),
    "two units": (
        drifting(300, every=60),
        {"max_units": 2, "learning_rate": 0.5, "seed": 17, "steady_growth": False},
        1,
    ),
    "warnings": (WARNED, BUNCHED, 1),
    "one layer": (WARNED, {**BUNCHED, "max_layers": 1}, 1),
    "no grow_layers": (WARNED, {**BUNCHED, "grow_layers": False}, 1),
    **{
        f"no {switch}": (drifting(400, every=200), {**QUICK, switch: False}, 1)
        for switch in ("grow_units", "prune_units", "hyperplane", "learned_feedback")
    },
}

# The case, a piece of algorithm.py, and what to put in its place.
RULES = {
    "scaling learns from the row in hand": (
        "drifts",
        "self.scaler.add(row.raw)",
        "self.scaler.add(row.raw + 1)",
    ),
    "a row without a label teaches nothing": (
        "messy",
        "teaches = row.label >= 0",
        "teaches = row.label >= -1",
    ),
    "a guess is fed back until the label comes": ("chunks", "self.y_prev = p[self.winner.index]", "pass"),
    "the label is fed back": ("drifts", "if row.label >= 0 and", "if False and"),
    "training is fed the true label": ("chunks", "if before >= 0", "if False"),
    "every layer is scored": (
        "drifts",
        "self.score(row.answers == row.label)",
        "self.score(row.answers >= 0)",
    ),
    "the winner keeps a tie": ("drifts", "self.winner.score + TIE", "self.winner.score - TIE"),
    "the first window is not tested": (
        "drifts",
        "watch_from = self.settings.window",
        "watch_from = 0",
    ),
    "rows before a drift are not tested": ("drifts", "self.watch_from = (row", "_ = (row"),
    "the best layer is the one copied": (
        "drifts",
        "self.best or (self.winner, 1.0)",
        "(self.winner, self.best[1])",
    ),
    "the latest of equal windows is the best": ("warnings", ">= (self.best[1]", "> (self.best[1]"),
    "a new layer starts with the best accuracy": (
        "drifts",
        "len(self.layers), score, row",
        "len(self.layers), 0.0, row",
    ),
    "a new layer learns from the warning buffer": ("warnings", "self.train(warned, again=True)", "pass"),
    "the warning buffer leaves the scaler alone": ("warnings", "teaches and not again", "teaches"),
    "the warning buffer holds two windows": ("warnings", "+ 1, BUFFERED_WINDOWS)", "+ 1, 1)"),
    "a stable window empties the warning buffer": (
        "warnings",
        "rise)\n        self.warned_windows = 0",
        "rise)",
    ),
    "the layer cap": (
        "one layer",
        'self.report("layer cap", row)',
        "pass",
    ),
    "the unit cap": ("capped", "== self.settings.max_units", "== self.settings.max_units + 1"),
    "growth waits for the third row": ("as released", "bias.count > 2", "bias.count > 0"),
    "the minima of bias start at the second row": (
        "as released",
        "layer.bias.count < 2",
        "layer.bias.count < 1",
    ),
    "growth restarts the minima of bias": ("drifts", "y_prev)\n            layer.bias.restart()", "y_prev)"),
    "the growth threshold": ("as released", "pi * bias.min_sd", "2 * bias.min_sd"),
    "a new unit must raise the Gini index": ("sharp", "for _ in range(CANDIDATES):", "for _ in range(1):"),
    "the pruning warm-up": ("as released", "variance.count > len(x) + 1", "variance.count > 0"),
    "the minima of variance start after the warm-up": (
        "wide",
        "variance.count < len(x) + 1",
        "variance.count < 2",
    ),
    "the least number of units": ("two units", "steady_growth else 2", "steady_growth else 1"),
    "the pruning threshold": ("as released", "2 * chi * variance.min_sd", "chi * variance.min_sd"),
    "pruning restarts the minima of variance": (
        "drifts",
        "(layer)\n            layer.variance.restart()",
        "(layer)",
    ),
    "the least active unit is pruned": ("drifts", "np.argmin(", "np.argmax("),
    "the bias makes up for a pruned unit": ("drifts", "at, gone.mean_activation)", "at, 0.0)"),
    "the gradient step": ("drifts", "* self.weight)", "* self.weight / 2)"),
    "π and χ follow the running means": ("drifts", "float(gauge.mean) if", "gauge.value if"),
    "as released, they follow this row": ("as released", "else gauge.value", "else float(gauge.mean)"),
    "a new layer keeps its size on older rows": ("long chunks", "again or row.number < layer.born", "again"),
    "a layer gets a unit for each class": ("eight classes", "pi = 0.0", "pass"),
    "a frozen layer must confirm a drift": ("wandering", "not self.confirms(rows, check)", "False"),
    "the switch for growth": ("no grow_units", "self.settings.grow_units", "True"),
    "the switch for pruning": ("no prune_units", "self.settings.prune_units", "True"),
    "the switch for layers": ("no grow_layers", "self.settings.grow_layers", "True"),
}


@functools.cache
def run_of(make, case):
    data, settings, chunk_size = CASES[case]
    return mv.prequential(make(**settings), data, chunk_size)
