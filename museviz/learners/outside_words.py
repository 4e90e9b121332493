"""Why? and This row for other people's models: only what the model itself has told."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from museviz.datasets.wording import counted
from museviz.runs.explaining.explanation import Explainer, Explanation, Reason
from museviz.runs.explaining.inspection import Inspection
from museviz.runs.explaining.new_class import new_class_reason
from museviz.runs.recording.record import GROW, KINDS, PRUNE
from museviz.runs.run import Run


class OutsideExplainer(Explainer):
    def reason(self, run: Run, event: np.void) -> Reason:
        model: Any = run.replay.end
        kind, count, title = KINDS[event["kind"]], int(event["candidates"]), model.title
        part, unit = f"{model.part_name} {event['layer'] + 1}", event["unit"] + 1
        nodes = counted(int(event["units"]), "node")
        match kind:
            case "new class":
                return new_class_reason(run, event)
            case "split" if event["source"] < 0:
                sentence = f"{title} grew by {counted(count, 'node')}, and now has {nodes}."
            case "split":
                feature = run.feature_names[event["source"]]
                sentence = f"{title} split a leaf on {feature}, and now has {nodes}."
            case "shrink":
                sentence = f"{title} dropped {counted(count, 'node')}, and now has {nodes}."
            case "warning":
                sentence = f"In {counted(count, 'member')} of {title}, the detector warned of a drift."
            case "drift":
                sentence = f"In {counted(count, 'member')} of {title}, the detector found a drift."
            case _:
                what = {"grow": f"grew unit {unit}", "prune": f"lost unit {unit}"}
                added = f"was added, with {counted(int(event['units']), 'unit')}"
                sentence = f"{part} {what.get(kind, added)}. {model.reasons[count - 1]}".strip()
        return Reason(kind, sentence)

    def explain(self, run: Run, row: int) -> Explanation:
        happened = run.record.events[run.record.events["row"] == row]
        of_units = np.isin(happened["kind"], (GROW, PRUNE))
        if of_units.sum() <= 2:
            return Explanation(row, [self.reason(run, event) for event in happened], [], run)
        reasons = [self.reason(run, event) for event in happened[~of_units]]
        for layer in np.unique(happened["layer"][of_units]):
            reasons.append(_many_units(run.replay.end, happened[of_units & (happened["layer"] == layer)]))
        return Explanation(row, reasons, [], run)

    def inspect(self, run: Run, row: int) -> Inspection:
        model: Any = run.replay.at(row)
        X = run.replay.source.rows(row, row + 1)[0][:, : model.width[0]]
        classes, said = list(model.classes[: model.width[1]]), run.record.rows[row - run.record.first]
        names, number = (*model.classes, None), pd.Index([model.winner + 1], name="layer")
        units, scaled = [], np.full(X.shape[1], np.nan)
        if model.has_parts:
            scaled = model.scaled(X)[0]
            for index, activations in enumerate(model.activations(X)):
                part = model.part(index)
                sums = part.incoming @ scaled + part.bias if part.incoming.shape[1] == len(scaled) else np.nan
                columns = {
                    "unit": part.units,
                    "age": part.ages,
                    "distance": sums,
                    "activation": activations[0],
                }
                units.append(pd.DataFrame({"layer": index + 1, **columns}))
        return Inspection(
            row=row,
            label=names[said["label"]],
            prediction=names[said["predicted"]],
            inputs=pd.DataFrame(
                {"value": X[0], "standardised": scaled}, index=list(model.features[: X.shape[1]])
            ),
            feedback=pd.Series([], dtype=float),
            units=pd.concat(units, ignore_index=True) if units else pd.DataFrame(columns=_UNIT_COLUMNS),
            probabilities=pd.DataFrame(model.answers(X), index=number, columns=classes),
            layers=pd.DataFrame(
                {
                    "winner": True,
                    "answer": [names[said["predicted"]]],
                    "score_before": np.nan,
                    "score_after": np.nan,
                },
                index=number,
            ),
        )


def _many_units(model: Any, events: np.ndarray) -> Reason:
    """One sentence for all the units that a part gained and lost on one row."""
    changes, first = [], events[0]
    for kind, verb in ((GROW, "grew"), (PRUNE, "lost")):
        units = events["unit"][events["kind"] == kind] + 1
        if len(units):
            changes.append(f"{verb} {len(units)} units" if len(units) > 1 else f"{verb} unit {units[0]}")
    sentence = f"{model.part_name} {first['layer'] + 1} {' and '.join(changes)}."
    return Reason(KINDS[first["kind"]], f"{sentence} {model.reasons[first['candidates'] - 1]}".strip())


_UNIT_COLUMNS = ["layer", "unit", "age", "distance", "activation"]
