"""The figures of a training in the attribute lab that a step can name. docs/lessons.md lists them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from museviz._errors import InputError
from museviz.ial import IALResult
from museviz.ial.explanations import runner_up
from museviz.labs.attributes.picture import PreparedResult
from museviz.labs.guide.words import Figures, Share, fixed
from museviz.plots.attributes.steps import criterion_of, steps_of

_ERRORS = ("training_error", "validation_error", "test_error")


def attribute_figures(
    picture: PreparedResult, ranking: Callable[[], Any], place: Mapping[str, Any]
) -> Figures:
    """`ranking` gives what the tab "Which columns?" shows, which takes many more trainings."""
    result = picture.result
    names, steps = result.feature_names, _steps(result, place.get("final", False))
    kinds = {
        "join": [step for step in steps if step["joins"]],
        "drop": [step for step in steps if not step["kept"]],
    }

    def one(at: int, kind: str) -> Figures:
        if not kinds[kind]:
            raise InputError(f"No step of this pass is a {kind}.")
        return Figures(fixed(kinds[kind][at]))

    def step(number: int) -> Figures:
        if number not in range(1, len(steps) + 1):
            raise InputError(f"There is no step {number}: this pass has {len(steps)}.")
        return Figures(fixed(steps[number - 1]))

    known = {
        **_errors(result),
        "all_columns": Figures(fixed(_errors(picture.whole or result))),
        "features": len(names),
        "classes": len(result.classes),
        "order": [names[feature] for feature in result.ordering.order],
        "groups": [[names[feature] for feature in group] for group in result.groups],
        "notation": result.notation,
        "dropped": [step["name"] for step in kinds["drop"]],
        "training_rows": len(result.rows.training),
        "validation_rows": len(result.rows.validation),
        "test_rows": len(result.rows.test),
        "steps": len(steps),
        "step": step,
        "first": Figures({kind: functools.partial(one, 0, kind) for kind in kinds}),
        "last": Figures({kind: functools.partial(one, -1, kind) for kind in kinds}),
        "count": Figures(fixed({kind: len(found) for kind, found in kinds.items()})),
        "settings": Figures(fixed(result.settings.as_dict())),
    }
    return Figures({**fixed(known), "enough": lambda: list(ranking().keep)})


def _steps(result: IALResult, final: bool) -> list[dict[str, Any]]:
    steps, criterion = steps_of(result, final), criterion_of(result)[1]
    lines = []
    for number, step in enumerate(steps, 1):
        rival = runner_up(result, step.part.imports.start) if step.features else None
        lines.append(
            {
                **_errors(step.part),
                **({} if rival is None else {"runner_up": result.feature_names[rival]}),
                "number": number,
                "name": step.name,
                "group": step.group,
                "criterion": float(criterion[min(step.x, len(criterion)) - 1]),
                "units": len(step.part.units),
                "kept": bool(step.part.kept),
                "joins": number > 1 and step.group == steps[number - 2].group,
            }
        )
    return lines


def _errors(of: Any) -> dict[str, Share]:
    return {name: Share(getattr(of, name) / 100) for name in _ERRORS}
