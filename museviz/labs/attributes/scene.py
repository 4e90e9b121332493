"""A result as the plain numbers and sentences that the browser plays."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from museviz.drawings.palette import LAYERS, class_colour
from museviz.ial import IALResult
from museviz.ial.explanations import error_change, explain_part
from museviz.ial.published import PublishedTable
from museviz.plots.attributes.choosing import MOST_CLASSES, contenders
from museviz.plots.attributes.details import output_strengths
from museviz.plots.attributes.steps import Step, criterion_of, network_of, steps_beside, steps_of

# Every step's candidates grow with the square of the features. Beyond this many, they come step by step.
MOST_FEATURES_AHEAD = 300


def scene(result: IALResult, before: IALResult | None, title: str, paper: PublishedTable | None) -> dict:
    """`before` is the result that the visitor's own order or groups are compared with."""
    places = range(len(result.feature_names))
    finals = [True] if result.first_pass is None else [False, True]
    return {
        "name": title,
        "features": result.feature_names,
        "numbers": result.feature_numbers,
        "order": result.ordering.order,
        "groups": result.groups,
        "classes": [[str(result.classes[code]), class_colour(code)] for code in result.learned],
        "colours": LAYERS,
        "image": result.image_shape,
        "ownGroup": result.settings.own_group,
        "networks": len(result.networks),
        "notes": result.notes,
        "reasons": [result.explain(place) for place in places],
        "candidates": [candidates(result, p) for p in places] if len(places) <= MOST_FEATURES_AHEAD else None,
        "wilks": result.wilks is not None,
        # Lambda before each place, which its candidates are measured from.
        "lambdas": result.wilks and [1, *map(number, np.fmin.accumulate(result.wilks.lambdas))],
        "contests": [_contest(result, place) for place in places],
        "byCriterion": not result.given and result.settings.approach in ("grouped", "ad"),
        "unitRange": result.settings.scaling == "minmax",
        # Each pass's axis also has room for the result behind it.
        "ends": [
            max(step.x for steps in steps_beside(result, before, final) for step in steps) for final in finals
        ],
        "passes": [_pass(result, final) for final in finals],
        "results": [_summary(shown) for shown in (result, before) if shown],
        "paper": paper and {"table": paper.number, "groups": paper.orderings["grouped"]},
    }


def candidates(result: IALResult, place: int) -> list[float | str | None]:
    """The criterion with each feature from `place` of the order on, so that the chosen one is first."""
    values = (result.wilks or result.ordering).candidates(place)
    return [number(value) for value in values[result.ordering.order[place:]].tolist()]


def number(value: float) -> float | str | None:
    """JSON has neither NaN nor infinity."""
    if math.isfinite(value):
        return float(f"{value:.6g}")
    return None if math.isnan(value) else "Infinity"


def _contest(result: IALResult, place: int) -> list[dict[str, Any]]:
    return [
        {
            "feature": each.feature,
            "classes": [list(map(number, pair)) for pair in zip(each.centres, each.spreads, strict=True)][
                :MOST_CLASSES
            ],
            "effect": each.effect,
        }
        for each in contenders(result, place)
    ]


def _pass(result: IALResult, final: bool) -> list[dict[str, Any]]:
    network, ad, strengths = (
        network_of(result, final),
        criterion_of(result)[1],
        output_strengths(result, final),
    )
    return [
        {
            **_step(step),
            "ad": number(ad[min(step.x, len(ad)) - 1]),
            "strengths": strengths[index].round(2),
            "growth": explain_part(network, index, result.feature_numbers),
            # The reasons quote the first pass, so the second says what happened in it.
            "change": f"In this second pass, {error_change(network, index)}."
            if final and result.first_pass
            else "",
        }
        for index, step in enumerate(steps_of(result, final))
    ]


def _step(step: Step) -> dict[str, Any]:
    part = step.part
    sizes = np.array([np.abs(unit.output_weights).mean() for unit in part.units], float)
    return {
        "x": step.x,
        "features": step.features,
        "name": step.name,
        "group": step.group,
        "colour": step.colour,
        "errors": _errors(part),
        "kept": part.kept,
        "units": (sizes / (sizes.max(initial=0) or 1)).round(2),
        "tried": len(part.phases) - 1,
        "epochs": sum(phase.epochs for phase in part.phases),
        "stop": part.stop,
    }


def _summary(result: IALResult) -> dict[str, Any]:
    return {
        "title": result.title,
        "notation": result.notation,
        "errors": _errors(result),
        "groups": len(result.groups),
        "units": sum(len(part.units) for part in result.network.parts),
    }


def _errors(of: Any) -> list[float | str | None]:
    return [number(error) for error in (of.training_error, of.validation_error, of.test_error)]
