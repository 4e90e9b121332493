"""Why the net changed at a row, in sentences, with the numbers that the model used."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from museviz.datasets.wording import counted, quoted
from museviz.engine.debugger import advice, pushes
from museviz.engine.debugger.drift_sentences import drift_test, rise, why_no_drift
from museviz.engine.debugger.inequalities import (
    check_numbers,
    digits,
    fit_numbers,
    gauge_numbers,
    reuse_numbers,
)
from museviz.engine.debugger.inspection import inspect
from museviz.engine.model import MuseRNN
from museviz.muse.constants import LEAD, NARROW
from museviz.muse.detectors import PACE
from museviz.muse.settings import MuseSettings
from museviz.runs.explaining.attribution import RecentRows, Split
from museviz.runs.explaining.changes import Change
from museviz.runs.explaining.explanation import Explainer, Explanation, Reason
from museviz.runs.explaining.finding import Finding
from museviz.runs.explaining.inspection import Inspection
from museviz.runs.explaining.new_class import new_class_reason
from museviz.runs.recording.record import (
    DRIFTED,
    GROW,
    GROWTH,
    KINDS,
    NEW_LAYER,
    PRUNE,
    PRUNING,
    REUSE,
    VETO,
    Record,
)
from museviz.runs.run import Run


class MuseExplainer(Explainer):
    def reason(self, run: Run, event: np.void) -> Reason:
        return event_reason(run, event)

    def explain(self, run: Run, row: int) -> Explanation:
        return explain(run, row)

    def inspect(self, run: Run, row: int) -> Inspection:
        return inspect(run, row)

    def split(self, model: Any, raw: np.ndarray, recent: RecentRows) -> Split:
        return pushes.split(model, raw, recent)

    def findings(self, run: Run) -> Iterable[Finding]:
        return advice.untested_for_drift(run)

    def changes(self, run: Run) -> Iterable[Change]:
        return advice.changes(run)

    def seed_of(self, model: Any) -> int:
        return int(model.settings.seed)

    def remade(self, model: Any, **settings: Any) -> Any:
        if isinstance(model, MuseRNN):
            return MuseRNN(**model.settings.changed(**settings).as_dict())
        return super().remade(model, **settings)


def explain(run: Run, row: int) -> Explanation:
    happened = run.record.events[run.record.events["row"] == row]
    events = [event_reason(run, event) for event in happened]
    tests = []
    if run.data is not None:
        detail = run.replay.detail(row, row + 1, 1)
        events += _winner_reasons(run, detail)
        tests += [
            _gauge_test(run, row, which, gauge)
            for which, gauge in enumerate(detail.gauges[0])
            if gauge["read"]
        ]
    tests.append(drift_test(run, row, _settings_at(run, row)))
    fired = {reason.kind for reason in events} | (
        {"drift"} if any(r.kind == "warning" for r in events) else set()
    )
    return Explanation(row, events, [test for test in tests if test.kind not in fired], run)


def event_reason(run: Run, event: np.void) -> Reason:
    kind, layer, unit = KINDS[event["kind"]], event["layer"] + 1, event["unit"] + 1
    if kind == "new class":
        return new_class_reason(run, event)
    cause = KINDS[event["source"]] if kind == "veto" else kind
    model, check = run.replay.end, run.record.latest_check(event["row"])
    settings = _settings_at(run, event["row"])
    if event["gauge"]["read"]:
        numbers = gauge_numbers(run, PRUNING if cause == "prune" else GROWTH, event["gauge"])
    elif event["forced"] or check is None or check["row"] != event["row"] or _forced_drift(run, event["row"]):
        numbers = {}
    else:
        numbers = check_numbers(check, cause == "warning", settings.cautious_alarms)
        numbers = {"numbers": numbers["numbers"]} if model.detector else numbers

    match kind:
        case "grow":
            why = _cause(run, event, GROWTH)
            sentence = f"Layer {layer} grew unit {unit}, because {why}."
        case "prune":
            which = (
                f"its least active (mean {event['activation']:.2f})"
                if np.isnan(event["saliency"])
                else f"the one that the others could best make up for (saliency {event['saliency']:.2g})"
            )
            which = "" if model.overrides("prune") else f" {which},"
            sentence = f"Layer {layer} pruned unit {unit},{which} because {_cause(run, event, PRUNING)}."
        case "unit cap":
            sentence = f"Layer {layer} would have grown, but it is at the cap of {event['units']} units."
        case "drift" if event["forced"]:
            sentence = "Drift, because you forced it."
        case "warning" | "drift" if model.detector:
            verdict = "found a drift" if kind == "drift" else "warned of a drift"
            sentence = f"{model.detector} {verdict}: {rise(check)}."
        case "warning":
            sentence = f"Warning: {rise(check)}{why_no_drift(check)}."
            if settings.grow_layers and not settings.reuse_layers:
                sentence += " This window's rows are kept, for a new layer to learn from."
        case "drift":
            sentence = f"Drift: {rise(check)}, more than chance explains."
        case "layer":
            why = "because you forced it" if event["forced"] else "for the drift"
            then = "as it was" if event["candidates"] else "at its best"
            origin = f"a copy of layer {event['source'] + 1} {then} ({event['score']:.1%} right)"
            # Before a window has ended there is no best one.
            if event["row"] < model.settings.window - 1 or np.isnan(event["score"]):
                origin = f"a copy of layer {event['source'] + 1} as it stood"
            if event["candidates"] and _forced_drift(run, event["row"]):
                why = "to keep the old concept"
            elif event["candidates"] and not event["forced"]:
                why = "to keep the old concept, since no layer fitted the new one"
            sentence = f"Layer {layer} was added {why}, as {origin}."
        case "reuse":
            assert check is not None
            numbers = reuse_numbers(check, 1 - float(event["score"]), float(event["margin"]))
            was = "as it stood before, it would have been" if event["source"] == event["layer"] else "it was"
            fit = f"{was} {event['score']:.1%} right since the drift began"
            sentence = f"Layer {layer} was reused, and none added, because {fit}."
        case "recall":
            numbers = {}
            sentence = (
                f"Layer {layer} was frozen, and now takes over from layer {event['source'] + 1}: what it "
                f"learned earlier fits the rows again. It answers {event['score']:.0%} of the next "
                f"{event['candidates']} rows."
            )
        case "rescale":
            sentence, numbers = _rescale_reason(run, event)
        case "layer cap":
            sentence = f"No layer was added: the net is at the cap of {run.settings.max_layers}."
        case _:
            sentence = f"You forbade the {cause} event that would have happened here."
    if event["effective"] > event["row"] + 1:
        late = model.detector and not event["gauge"]["read"] and event["effective"] <= event["row"] + PACE
        why = f"since the net hears its detector every {PACE} rows" if late else "once the labels had arrived"
        sentence += f" It took effect at row {event['effective']:,}, {why}."
    return Reason(kind, sentence, **numbers)


def _settings_at(run: Run, row: int) -> MuseSettings:
    """Those in force at a row, which a fork may have changed. It needs no replay."""
    settings: MuseSettings = run.replay.start.settings
    for fork_row, changes in run.replay.forks:
        if fork_row <= row and not changes.keys() & {"force", "forbid"}:
            settings = settings.changed(**changes)
    return settings


def _forced_drift(run: Run, row: int) -> bool:
    events = run.record.events
    return bool(((events["row"] == row) & (events["kind"] == DRIFTED) & events["forced"]).any())


def _cause(run: Run, event: np.void, which: int) -> str:
    gauge = event["gauge"]
    if event["forced"]:
        return "you forced it"
    if gauge["rule"]:
        name = run.replay.end.check_names[gauge["rule"] - 1]
        return f"{name} was {gauge['level']:.4g}, which reached its threshold of {gauge['limit']:.4g}"
    if which == GROWTH and not gauge["fit"] and gauge["factor"] == 0:
        return "it had fewer units than there are classes. Until it has as many, π is 0"
    if not gauge["fit"]:
        signal, fault = ("bias", "underfitting") if which == GROWTH else ("variance", "overfitting")
        return f"its {signal} rose above its best, which the paper takes for {fault}"
    numbers = fit_numbers(which, gauge)["numbers"]
    size = f"it needs {int(numbers['need'])} units and had {numbers['size']:.0f}"
    bend = f"a straight border would answer otherwise on {numbers['value']:.0%} of recent rows"
    return f"it got this row wrong, and {size}: {bend}" if which == GROWTH else f"{size}: {bend}"


def _rescale_reason(run: Run, event: np.void) -> tuple[str, dict[str, Any]]:
    (old_mean, old_sd), (mean, sd) = event["old_scale"].tolist(), event["new_scale"].tolist()
    name, others = run.replay.end.features[event["source"]], int(event["candidates"]) - 1
    harm = "flattened them" if sd < NARROW * old_sd else "cut them off"
    sentence = (
        f"{quoted(name)} got a new scale. Its recent values lie around {mean:.4g} ± {sd:.3g}, and the old "
        f"scale of {old_mean:.4g} ± {old_sd:.3g} {harm}."
    )
    sentence += f" So did {counted(others, 'other feature')}." if others else ""
    return sentence, {"numbers": {"old_mean": old_mean, "old_sd": old_sd, "new_mean": mean, "new_sd": sd}}


def _gauge_test(run: Run, row: int, which: int, gauge: np.void) -> Reason:
    kind, signal, change = ("grow", "bias", "growth") if which == GROWTH else ("prune", "variance", "pruning")
    numbers = gauge_numbers(run, which, gauge)
    if gauge["rule"]:
        signal = run.replay.end.check_names[gauge["rule"] - 1]
    elif gauge["fit"]:
        signal = "need for units" if which == GROWTH else "size"
    subject = f"Layer {gauge['layer'] + 1}'s {signal}"
    if not gauge["armed"]:
        why = _why_unarmed(run, row, which, gauge)
        return Reason(kind, f"{subject} does not count now: {why}.", numbers=numbers["numbers"])
    if gauge["level"] >= gauge["limit"]:
        sentence = f"{subject} is over the threshold for {change}, but {_obstacle(run, row, which, gauge)}."
    elif gauge["rule"]:
        sentence = (
            f"{subject} is {gauge['level']:.4g}, and the threshold for {change} is {gauge['limit']:.4g}."
        )
    else:
        sentence = f"{subject} is at {min(numbers['nearness'], 0.999):.1%} of the threshold for {change}."
    return Reason(kind, sentence, **numbers)


def _why_unarmed(run: Run, row: int, which: int, gauge: np.void) -> str:
    settings = _settings_at(run, row)
    if not (settings.grow_units if which == GROWTH else settings.prune_units):
        return f"{'growth' if which == GROWTH else 'pruning'} is switched off"
    if gauge["rule"]:
        return "the check is not armed"
    units, classes = int(run.sizes[gauge["layer"] + 1].asof(row)), len(run.classes)
    fewest = max(classes, 2) if settings.steady_growth else 2
    if which == PRUNING and units <= fewest:
        return f"the layer has only {counted(units, 'unit')}, and none is pruned until it has more"
    return "the layer is too young"


def _obstacle(run: Run, row: int, which: int, gauge: np.void) -> str:
    """Why a test that was over its threshold changed nothing."""
    events = run.record.events[run.record.events["row"] == row]
    if (events["source"][events["kind"] == VETO] == (GROW if which == GROWTH else PRUNE)).any():
        return "you forbade it"
    if which == PRUNING:
        return (
            "growth came first" if np.isin(events["kind"], (GROW, VETO)).any() else "it cannot spare a unit"
        )
    if run.sizes[gauge["layer"] + 1].asof(row) == run.settings.max_units:
        return f"it is at the cap of {run.settings.max_units} units"
    return "it got this row right" if gauge["waiting"] else "another change came first"


def _winner_reasons(run: Run, detail: Record) -> list[Reason]:
    at = detail.first - run.record.first
    winners = [*run.record.rows["winner"][at : at + 2], run.replay.end.winner]
    old, new = int(winners[0]), int(winners[1])
    if old == new:
        return []
    # A drift hands over whatever the scores are, and its own event says so.
    events = run.record.events
    handing = np.isin(events["kind"], (NEW_LAYER, REUSE)) & (events["layer"] == new)
    if len(handed := events[handing & (events["effective"] == detail.first + 1)]):
        why = "you forced a new layer" if handed["forced"][-1] else "of the drift"
        return [Reason("winner", f"Layer {new + 1} takes over from layer {old + 1}, because {why}.")]
    if run.replay.end.overrides("choose_winner"):
        return [
            Reason("winner", f"Layer {new + 1} takes over from layer {old + 1}, as choose_winner decided.")
        ]
    ahead, behind = float(detail.scores[0, new]), float(detail.scores[0, old])
    n = digits(ahead, behind)
    settings = _settings_at(run, detail.first)
    lead = LEAD * settings.epsilon * settings.reuse_layers
    return [
        Reason(
            "winner",
            f"Layer {new + 1} takes over from layer {old + 1}, because its score is now the highest.",
            "ψ_new > ψ_old" + (f" + {LEAD:g} ε" if lead else ""),
            f"{ahead:.{n}f} > {behind:.{n}f}" + (f" + {lead:.{n}f}" if lead else ""),
            {"new": new + 1, "old": old + 1, "new_score": ahead, "old_score": behind},
        )
    ]
