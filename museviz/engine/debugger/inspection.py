"""One row, end to end: the values of `equations` for the model that predicted it."""

from __future__ import annotations

from typing import cast

import numpy as np
import pandas as pd

from museviz.engine.debugger.snapshot import NetSnapshot
from museviz.muse import equations
from museviz.muse.constants import BACKUP, NEAR, SAME
from museviz.runs.explaining.inspection import Inspection
from museviz.runs.run import Run

_VOTES = {SAME: "the last label", NEAR: "the near rows", BACKUP: "the linear backup"}


def inspect(run: Run, row: int) -> Inspection:
    replay = run.replay
    net = cast(NetSnapshot, replay.at(row))
    raw = replay.source.rows(row, row + 1)[0][0]
    x, y_prev = equations.standardise(raw[: len(net.means)], net.means, net.deviations), net.y_prev
    classes = list(net.classes[: len(y_prev)])
    layers = [net.layer(index) for index in range(len(net.sizes))]
    passes = [equations.forward(layer.weights, x, y_prev, net.settings) for layer in layers]
    numbers = pd.Index([layer.number for layer in layers], name="layer")
    said = run.record.rows[row - run.record.first]
    names = (*net.classes, None)
    # Within a chunk the scores move row by row once the labels arrive, so they come from the trace.
    mid_chunk = net.waiting > 0 and row > run.rows.start
    scores = replay.detail(row - mid_chunk, row + 1, 1).scores[:, : len(layers)]
    added = net.blended(raw[: len(x)]) if classes else None
    shares = [one.p for one in passes]
    if added is not None:
        shares[net.winner] = equations.softmax(added.sum(axis=1))
    return Inspection(
        row=row,
        label=names[said["label"]],
        prediction=names[said["predicted"]],
        inputs=pd.DataFrame({"value": raw[: len(x)], "standardised": x}, index=list(net.features[: len(x)])),
        unblended=None if added is None else pd.Series(passes[net.winner].p, index=classes),
        votes=() if added is None else tuple(name for at, name in _VOTES.items() if added[:, at].any()),
        feedback=pd.Series(y_prev, index=classes),
        units=pd.DataFrame(
            {
                "layer": np.repeat(numbers, [len(layer.units) for layer in layers]),
                "unit": np.concatenate([layer.units for layer in layers]),
                "age": np.concatenate([layer.ages for layer in layers]),
                "distance": np.concatenate([one.d for one in passes]),
                "activation": np.concatenate([one.H for one in passes]),
            }
        ),
        probabilities=pd.DataFrame(shares, index=numbers, columns=classes),
        layers=pd.DataFrame(
            {
                "winner": [layer.is_winner for layer in layers],
                "answer": [classes[p.argmax()] if classes else None for p in shares],
                "score_before": scores[0] if mid_chunk else [layer.score for layer in layers],
                "score_after": scores[-1],
            },
            index=numbers,
        ),
    )
