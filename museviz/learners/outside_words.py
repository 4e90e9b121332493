"""Why? and This row for other people's models: only what the model itself has told."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from museviz.datasets.wording import counted
from museviz.runs.explaining.attribution import RecentRows, Split
from museviz.runs.explaining.explanation import Explainer, Explanation, Reason
from museviz.runs.explaining.inspection import Inspection
from museviz.runs.explaining.new_class import new_class_reason
from museviz.runs.recording.record import GROW, KINDS, NEW_LAYER, PRUNE, RESET, UNSURE
from museviz.runs.recording.wiring import INPUTS
from museviz.runs.run import Run

MOST_NAMED = 3  # When more parts than this change at once, they are summed up.


class OutsideExplainer(Explainer):
    def reason(self, run: Run, event: np.void) -> Reason:
        model: Any = run.replay.end
        kind, count, title = KINDS[event["kind"]], int(event["candidates"]), model.title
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
                return _told(model, np.array([event]))
        return Reason(kind, sentence)

    def split(self, model: Any, raw: np.ndarray, recent: RecentRows) -> Split | None:
        """By the units that the classes read, in the winning part or in all of a stack."""
        if not model.has_parts or not (p := model.answers(raw[None])[0]).all():
            return None
        now, usually = model.activations(raw[None]), model.activations(recent.X)
        pushes: dict[str, np.ndarray] = {}
        indices = range(len(model.sizes)) if model.stacked else [model.winner]
        for index in indices:
            part, beyond_usual = model.part(index), now[index][0] - usually[index].mean(axis=0)
            if part.outgoing.shape == (len(p), len(beyond_usual)):
                where = f"{model.part_name.lower()} {index + 1} " * model.stacked
                names = (f"{where}unit {number}" for number in part.units)
                pushes |= dict(zip(names, (part.outgoing * beyond_usual).T, strict=True))
        return Split(pushes, np.log(p) - sum(pushes.values()), np.zeros(len(p)), {}) if pushes else None

    def remade(self, model: Any, **settings: Any) -> Any:
        from museviz.learners.kinds import remade  # It imports this module.

        return remade(model, **settings)

    def seed_of(self, model: Any) -> int | None:
        from museviz.learners.kinds import keywords_of

        if "seed" not in (keywords := keywords_of(model)):
            return None
        return keywords["seed"] if isinstance(keywords["seed"], int) else 0

    def explain(self, run: Run, row: int) -> Explanation:
        model: Any = run.replay.end
        happened = run.record.events[run.record.events["row"] == row]
        of_units = np.isin(happened["kind"], (GROW, PRUNE, RESET))
        of_units &= of_units.sum() > 2
        reasons = [self.reason(run, event) for event in happened[~of_units]]
        for layer in np.unique(happened["layer"][of_units]):
            reasons.append(_told(model, happened[of_units & (happened["layer"] == layer)]))
        return Explanation(row, reasons, doubts_at(run, row, [one.sentence for one in reasons]), run)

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
                direct = part.reads == (INPUTS,) and part.incoming.shape[1] == len(scaled)
                sums = part.incoming @ scaled + part.bias if direct else np.nan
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


def _told(model: Any, events: np.ndarray) -> Reason:
    """What happened on one row, and then the model's own reason."""
    sentence = f"{changes_sentence(model.part_name, events)} {model.reasons[events['candidates'][0] - 1]}"
    return Reason(KINDS[events["kind"][0]], sentence.strip())


def changes_sentence(part_name: str, events: np.ndarray) -> str:
    """What some events of one row did to the net's parts."""
    layers = list(dict.fromkeys(events["layer"].tolist()))
    if len(layers) > MOST_NAMED:
        return f"{len(layers)} {part_name.lower()}s changed: together they {_deeds(events)}."
    return " ".join(
        f"{part_name} {layer + 1} {_deeds(events[events['layer'] == layer])}." for layer in layers
    )


def _deeds(events: np.ndarray) -> str:
    deeds = []
    if len(added := events[events["kind"] == NEW_LAYER]):
        units = counted(int(added["units"].sum()), "unit")
        alone = len(set(events["layer"])) == 1
        deeds.append(f"was added, with {units}" if alone else f"gained {units} in {len(added)} new ones")
    for kind, words in ((GROW, "grew {}"), (PRUNE, "lost {}"), (RESET, "had {} reset")):
        own = events[events["kind"] == kind]
        if len(own) == 1 and own["source"][0] != UNSURE and len(set(events["layer"])) == 1:
            deeds.append(words.format(f"unit {own['unit'][0] + 1}"))
        elif len(own):
            deeds.append(words.format(counted(len(own), "unit")))
    return " and ".join(deeds)


def doubt_sentence(part_name: str, index: int, row: int) -> str:
    return (
        f"After row {row:,} the weights of {part_name.lower()} {index + 1} leave it in doubt which unit is "
        "which, so only what is certain is recorded as an event."
    )


def doubts_at(run: Run, row: int, said: Iterable[str]) -> list[Reason]:
    """The recorder's notes on a row, unless one of the sentences that were `said` holds them already."""
    notes = [note for at, note in run.replay.end.notes if at - run.replay.rows_before == row]
    return [Reason("note", note) for note in notes if not any(note in sentence for sentence in said)]


_UNIT_COLUMNS = ["layer", "unit", "age", "distance", "activation"]
