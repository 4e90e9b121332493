"""One row, end to end: the values of `equations` for the model that predicted it."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from museviz.muse import equations
from museviz.muse.debugger.snapshot import NetSnapshot
from museviz.runs.run import Run


@dataclass(frozen=True)
class Inspection:
    row: int
    label: Any  # None if the row has none
    prediction: Any
    inputs: pd.DataFrame  # by feature: value, standardised
    feedback: pd.Series  # by class: the y_prev that the net was given
    units: pd.DataFrame  # layer, unit, age, distance, activation
    probabilities: pd.DataFrame  # by layer, a column a class
    layers: pd.DataFrame  # by layer: winner, answer, score_before, score_after

    def _title(self) -> str:
        return f"Row {self.row:,}: predicted {self.prediction}, label {self.label}"

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.layers.join(self.probabilities.add_prefix('p ')).round(3)}"

    def _repr_html_(self) -> str:
        table = self.layers.join(self.probabilities.add_prefix("p ")).round(3).to_html()
        return f"<b>{html.escape(self._title())}</b>{table}"


def inspect(run: Run, row: int) -> Inspection:
    replay = run.replay
    net = cast(NetSnapshot, replay.at(row))
    raw = replay.source.rows(row, row + 1)[0][0]
    mean, inverse_sd = net.scaling
    sd = np.divide(1, inverse_sd, out=np.zeros_like(mean), where=inverse_sd > 0)
    x, y_prev = equations.standardise(raw[: len(mean)], mean, sd), net.y_prev
    classes = list(net.classes[: len(y_prev)])
    layers = [net.layer(index) for index in range(len(net.sizes))]
    passes = [equations.forward(layer.weights, x, y_prev, net.settings) for layer in layers]
    numbers = pd.Index([layer.number for layer in layers], name="layer")
    said = run.record.rows[row - run.record.first]
    names = (*net.classes, None)
    # Within a chunk the scores move row by row once the labels arrive, so they come from the trace.
    mid_chunk = net.waiting > 0 and row > run.rows.start
    scores = replay.detail(row - mid_chunk, row + 1, 1).scores[:, : len(layers)]
    return Inspection(
        row=row,
        label=names[said["label"]],
        prediction=names[said["predicted"]],
        inputs=pd.DataFrame({"value": raw[: len(x)], "standardised": x}, index=list(net.features[: len(x)])),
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
        probabilities=pd.DataFrame([one.p for one in passes], index=numbers, columns=classes),
        layers=pd.DataFrame(
            {
                "winner": [layer.is_winner for layer in layers],
                "answer": [classes[one.p.argmax()] if classes else None for one in passes],
                "score_before": scores[0] if mid_chunk else [layer.score for layer in layers],
                "score_after": scores[-1],
            },
            index=numbers,
        ),
    )
