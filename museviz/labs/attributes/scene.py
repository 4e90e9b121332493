"""A result as the plain numbers and sentences that the browser plays."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from museviz.drawings.palette import LAYERS, class_colour
from museviz.ial import IALResult
from museviz.ial.explanations import explain_part
from museviz.ial.published import PublishedTable
from museviz.plots.attributes.details import output_strengths
from museviz.plots.attributes.steps import Step, network_of, steps_of

# Every step's candidates grow with the square of the features. Beyond this many, they come step by step.
MOST_FEATURES_AHEAD = 300


def scene(result: IALResult, before: IALResult | None, title: str, paper: PublishedTable | None) -> dict:
    """`before` is the result that the visitor's own order or groups are compared with."""
    places = range(len(result.feature_names))
    finals = [True] if result.first_pass is None else [False, True]
    return {
        "name": title,
        "features": result.feature_names,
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
        "passes": [_pass(result, final) for final in finals],
        "results": [_summary(shown) for shown in (result, before) if shown],
        "paper": paper and {"table": paper.number, "groups": paper.orderings["grouped"]},
    }


def candidates(result: IALResult, place: int) -> list[float | str | None]:
    """The AD with each feature from `place` of the order on, so that the chosen one is first."""
    return [number(ad) for ad in result.ordering.candidates(place)[result.ordering.order[place:]].tolist()]


def number(value: float) -> float | str | None:
    """JSON has neither NaN nor infinity."""
    if math.isfinite(value):
        return float(f"{value:.6g}")
    return None if math.isnan(value) else "Infinity"


def _pass(result: IALResult, final: bool) -> list[dict[str, Any]]:
    network, ad, strengths = network_of(result, final), result.ordering.ad, output_strengths(result, final)
    return [
        {
            **_step(step),
            "ad": number(ad[min(step.x, len(ad)) - 1]),
            "strengths": strengths[index].round(2),
            "growth": explain_part(network, index),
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
