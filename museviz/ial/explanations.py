"""Sentences, with the numbers, that say why each import step went as it did."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from museviz.datasets.wording import counted
from museviz.ial.itid import GOOD_ENOUGH, LEAST_GAIN
from museviz.ial.network import GROWTH_STOPS, Network, SubNetwork
from museviz.ial.notation import abridged, format_groups
from museviz.ial.wilks import WilksOrdering

if TYPE_CHECKING:
    from museviz.ial.result import IALResult


def explain_feature(result: IALResult, step: int) -> str:
    return f"{_why_here(result, step)} {_why_this_group(result, step)}"


def explain_part(network: Network, step: int, feature_numbers: list[int]) -> str:
    part = network.parts[step]
    if part is network.top:
        opening = "Last comes a network on top (ILIA2), which reads every feature and the outputs so far."
    else:
        group = network.order[part.imports.start : part.imports.stop].tolist()
        written = abridged(format_groups([group], feature_numbers=feature_numbers))
        opening = f"The net gained a sub-network for {'features' if len(group) > 1 else 'feature'} {written}."
    tried = counted(len(part.phases) - 1, "hidden unit")
    epochs = counted(sum(phase.epochs for phase in part.phases), "epoch")
    return (
        f"{opening} It first learned direct links to the classes, and then tried {tried}, in {epochs} "
        f"altogether. It stopped growing because {_why_growth_stopped(part)}. {_what_was_kept(network, step)}"
    )


def _named(result: IALResult, feature: int) -> str:
    return f"{result.feature_numbers[feature]} ({result.feature_names[feature]})"


def runner_up(result: IALResult, step: int) -> int | None:
    """The feature that the criterion likes best at place `step`, apart from the one that came there."""
    scores = result.wilks.candidates(step) if result.wilks else -result.ordering.candidates(step)
    scores[result.ordering.order[step]] = np.nan
    left = np.flatnonzero(~np.isnan(scores))
    return int(left[scores[left].argmin()]) if len(left) else None


def _why_here(result: IALResult, step: int) -> str:
    ordering = result.ordering
    feature = int(ordering.order[step])
    place = f"Feature {_named(result, feature)} is number {step + 1} of {len(ordering.order)}"
    if result.contributions is not None:
        return (
            f"{place}: a network on it alone had a validation error of {result.contributions[feature]:.2f}%."
        )
    candidates, rival = (result.wilks or ordering).candidates(step), runner_up(result, step)
    measure, best = ("Wilks’ lambda", "least") if result.wilks else ("AD", "largest")
    value = candidates[feature]
    # Lambda can become very small, and still gets three digits.
    decimals = max(4, 2 - int(np.floor(np.log10(value)))) if result.wilks and value else 4
    brings = f"brings {measure} to {value:.{decimals}f}"
    if result.given or result.settings.approach in ("original", "batch"):
        return f"{place} in {'your' if result.given else 'the file’s'} order, and {brings}."
    if rival is None:
        reason = f"{place}: it was the only one left, and {brings}."
    elif candidates[rival] == value:
        tie = f"it ties with feature {_named(result, rival)} for the {best} {measure}, {value:.{decimals}f}"
        reason = f"{place}: {tie}, and {'is earlier in the file' if feature < rival else 'is not constant'}."
    else:
        ours, theirs = _told_apart(value, candidates[rival], decimals)
        other = f"feature {_named(result, rival)}"
        reason = f"{place}: it gives the {best} {measure}, {ours}, against {theirs} for {other}."
    if result.wilks:
        return f"{reason} {_what_it_adds(result.wilks, step, ordering.constant[feature])}"
    if ordering.constant[feature]:
        reason += " It is constant in the training rows, so it leaves AD as it was while no other raises it."
    return reason


def _what_it_adds(wilks: WilksOrdering, step: int, constant: bool) -> str:
    if constant:
        return "It is constant in the training rows, so it tells nothing and comes after all that vary."
    line = min(step, len(wilks.ratios) - 1)
    alone, now = 1 - wilks.ratios[[0, line], wilks.order[step]]
    if step == 0:
        return f"The classes explain {alone:.1%} of its scatter."
    earlier = "the earlier features" if line == step else f"the first {line:,} features"
    return f"The classes explain {alone:.1%} of its scatter, and {now:.1%} of what {earlier} leave of it."


def _why_this_group(result: IALResult, step: int) -> str:
    parts = result.network.subnetworks
    group = next(i for i, part in enumerate(parts) if step in part.imports)
    if result.first_pass is not None:
        change = error_change(result.first_pass, step)
        if step == 0:
            return f"As the first, it begins group 1; in the first pass, {change}."
        if step == parts[group].imports.start:
            return f"With it in the first pass, {change}, so it begins group {group + 1}."
        return f"With it in the first pass, {change}; that is no gain, so it joins group {group + 1}."
    change = error_change(result.network, group)
    if result.given == "groups":
        return f"You put it in group {group + 1}, with which {change}."
    if len(parts[group].imports) > 1:
        return f"All features are imported at once, and {change}."
    return f"It is imported alone, and {change}."


def error_change(network: Network, step: int) -> str:
    after = network.parts[step].training_error
    if step == 0:
        return f"the training error is {after:.2f}%"
    before = network.subnetworks[step - 1].training_error
    if after == before:
        return f"the training error stayed at {after:.2f}%"
    old, new = _told_apart(before, after, 2)
    return f"the training error {'fell' if after < before else 'rose'} from {old}% to {new}%"


def _why_growth_stopped(part: SubNetwork) -> str:
    good_enough, no_gain, _ = GROWTH_STOPS
    if part.stop == good_enough:
        return f"the squared validation error was under {GOOD_ENOUGH}"
    if part.stop == no_gain:
        old, new = _told_apart(part.phases[-2].validation_loss, part.phases[-1].validation_loss, 3)
        return (
            f"the last unit did not cut the squared training error by {LEAST_GAIN:.2%}, "
            f"and raised the squared validation error from {old} to {new}"
        )
    return "it reached the limit on units"


def _what_was_kept(network: Network, step: int) -> str:
    part = network.parts[step]
    lowest = min(phase.validation_loss for phase in part.phases)
    if part.kept:
        kept = f"the links and {counted(len(part.units), 'unit')}"
        return f"Pruning kept {kept}, with the lowest squared validation error, {lowest:.3f}."
    last = next(earlier for earlier in reversed(network.subnetworks[:step]) if earlier.kept)
    ours, without = _told_apart(lowest, last.phases[len(last.weights) - 1].validation_loss, 3)
    return f"It was dropped: its lowest squared validation error, {ours}, did not beat {without} without it."


def _told_apart(a: float, b: float, decimals: int) -> tuple[str, str]:
    """Two numbers, with as many more decimals as it takes to see that they differ."""
    most = max(10, decimals + 6)
    while a != b and f"{a:.{decimals}f}" == f"{b:.{decimals}f}" and decimals < most:
        decimals += 1
    return f"{a:.{decimals}f}", f"{b:.{decimals}f}"
