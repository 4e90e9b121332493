"""What the Why? card and the last step of This row are sent."""

from __future__ import annotations

import pandas as pd

from museviz._errors import InputError
from museviz.drawings.sketch import sketch
from museviz.labs.stream.film import Json, finite
from museviz.runs.explaining.answer import answer_at
from museviz.runs.explaining.attribution import Contest
from museviz.runs.explaining.drift_drawing import draw_drift_test
from museviz.runs.explaining.explanation import Reason
from museviz.runs.explaining.shifts import shift_sentence
from museviz.runs.run import Run

MOST_PUSHES = 6  # beyond those that decided the answer, which are all listed


def reason(run: Run, told: Reason, row: int, with_shifts: bool = False) -> Json:
    """The first search for a stream's shifts is slow, so a message that is waited for goes without them."""
    sent = {name: getattr(told, name) for name in ("kind", "sentence", "rule", "inequality", "nearness")}
    if told.is_drift_test:
        sent["drawing"] = sketch(draw_drift_test(run.record, int(row)))
    if with_shifts and told.kind in ("drift", "warning"):
        sent["shifts"] = shift_sentence(run, int(row))
    return sent


def explained(run: Run, row: int) -> Json:
    """All that Why? says of a row at which the player is paused."""
    explanation = run.explain(row)
    answer = explanation.answer
    outcome = "" if answer.label is None else "right" if answer.said == answer.label else "wrong"
    return {
        "answer": {"verdict": answer.verdict, "causes": answer.causes, "outcome": outcome},
        "events": [reason(run, one, row, with_shifts=True) for one in explanation.events],
        "tests": [reason(run, one, row) for one in explanation.tests],
    }


def pushes(run: Run, row: int) -> Json:
    """What pushed a row's answer past the runner-up, by part and by feature."""
    try:
        contest = Contest.at(run, row)
    except InputError as error:
        return {"row": row, "refusal": str(error)}
    by_feature, answer = contest.by_feature(), answer_at(run, row, contest)
    splits = {"part": _lines(contest.by_part(), set(answer.parts))} if contest.split else {}
    # An image may hang on hundreds of its pixels, so only the features that matter most are sure of a line.
    splits["feature"] = _lines(by_feature, set(list(answer.features)[: 2 * MOST_PUSHES]))
    classes = {name: str(value) for name, value in by_feature.attrs.items()}
    return {"row": row, "lead": finite(by_feature.sum()), "splits": splits, **classes}


def _lines(split: pd.Series, deciding: set[str]) -> list[list[object]]:
    """A name, a push and a role for each line. The usual lead is the split's last entry, and stays last."""
    ranked = split.iloc[:-1].sort_values(key=abs, ascending=False)
    lines: list[list[object]] = []
    rest = []
    for place, (name, push) in enumerate(ranked.items()):
        if name in deciding or place < MOST_PUSHES or len(ranked) == MOST_PUSHES + 1:
            lines.append([str(name), finite(push), "deciding" if name in deciding else ""])
        else:
            rest.append((str(name), push))
    if rest:
        title = f"{len(rest)} others" if len(rest) > 1 else rest[0][0]
        lines.append([title, finite(sum(push for _, push in rest)), ""])
    return [*lines, [str(split.index[-1]), finite(split.iloc[-1]), "usual"]]
