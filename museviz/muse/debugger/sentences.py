"""Why the net changed at a row, in sentences, with the numbers that the model used."""

from __future__ import annotations

from typing import Any

import numpy as np

from museviz.datasets.wording import counted
from museviz.muse.debugger.inspection import Inspection, inspect
from museviz.muse.kernel.constants import LEAD, SPARE, UNITS_PER_BEND
from museviz.runs.explanation import Explainer, Explanation, Reason
from museviz.runs.record import GROWTH, KINDS, NEW_LAYER, PRUNING, REUSE, STABLE, STATES, Record
from museviz.runs.run import Run
from museviz.runs.tables import CHECK_COLUMNS, FIT_COLUMNS, GAUGE_COLUMNS

GAUGE_RULES = {GROWTH: "μ + σ ≥ μ_min + π · σ_min", PRUNING: "μ + σ ≥ μ_min + 2χ · σ_min"}
FIT_RULES = {
    GROWTH: f"base + {UNITS_PER_BEND:g} · bend ≥ units + 1",
    PRUNING: f"units ≥ {SPARE:g} · (base + {UNITS_PER_BEND:g} · bend)",
}
REUSE_RULE = "error before + Hoeffding bound ≥ the layer's error after"
DRIFT_RULE = "error after − error before > Hoeffding bound"


class MuseExplainer(Explainer):
    def reason(self, run: Run, event: np.void) -> Reason:
        return event_reason(run, event)

    def explain(self, run: Run, row: int) -> Explanation:
        return explain(run, row)

    def inspect(self, run: Run, row: int) -> Inspection:
        return inspect(run, row)


def explain(run: Run, row: int) -> Explanation:
    happened = run.record.events[run.record.events["row"] == row]
    events = [event_reason(run, event) for event in happened]
    tests = []
    if run.data is not None:
        detail = run.replay.detail(row, row + 1, 1)
        events += _winner_reasons(run, detail)
        tests += [
            _gauge_test(run, which, gauge) for which, gauge in enumerate(detail.gauges[0]) if gauge["read"]
        ]
    tests.append(_drift_test(run, row))
    fired = {reason.kind for reason in events} | (
        {"drift"} if any(r.kind == "warning" for r in events) else set()
    )
    return Explanation(row, events, [test for test in tests if test.kind not in fired], run)


def event_reason(run: Run, event: np.void) -> Reason:
    kind, layer, unit = KINDS[event["kind"]], event["layer"] + 1, event["unit"] + 1
    cause = KINDS[event["source"]] if kind == "veto" else kind
    check = run.record.latest_check(event["row"])
    if event["gauge"]["read"]:
        numbers = _gauge_numbers(PRUNING if cause == "prune" else GROWTH, event["gauge"])
    else:
        numbers = {} if event["forced"] or check is None else _check_numbers(check, cause == "warning")

    match kind:
        case "grow":
            why = _cause(event, GROWTH)
            sentence = f"Layer {layer} grew unit {unit}, because {why}."
        case "prune":
            which = (
                f"its least active (mean {event['activation']:.2f})"
                if np.isnan(event["saliency"])
                else f"the one that the others could best make up for (saliency {event['saliency']:.2g})"
            )
            sentence = f"Layer {layer} pruned unit {unit}, {which}, because {_cause(event, PRUNING)}."
        case "unit cap":
            sentence = f"Layer {layer} would have grown, but it is at the cap of {event['units']} units."
        case "warning":
            sentence = f"Warning: {_rise(check)}, not yet enough for a drift, so this window is buffered."
        case "drift":
            sentence = f"Drift: {_rise(check)}, more than chance explains."
        case "layer":
            why = "because you forced it" if event["forced"] else "for the drift"
            then = "as it was" if event["candidates"] else "at its best"
            origin = f"a copy of layer {event['source'] + 1} {then} ({event['score']:.1%} right)"
            if event["candidates"] and not event["forced"]:
                why = "to keep the old concept, since no layer fitted the new one"
            sentence = f"Layer {layer} was added {why}, as {origin}."
        case "reuse":
            assert check is not None
            numbers = _reuse_numbers(check, 1 - float(event["score"]))
            was = "as it stood before, it would have been" if event["source"] == event["layer"] else "it was"
            fit = f"{was} {event['score']:.1%} right since the drift began"
            sentence = f"Layer {layer} was reused, and none added, because {fit}."
        case "layer cap":
            sentence = f"No layer was added: the net is at the cap of {run.settings.max_layers}."
        case _:
            sentence = f"You forbade the {cause} event that would have happened here."
    if event["effective"] > event["row"] + 1:
        sentence += f" It took effect at row {event['effective']:,}, once the labels had arrived."
    return Reason(kind, sentence, **numbers)


def _cause(event: np.void, which: int) -> str:
    gauge = event["gauge"]
    if event["forced"]:
        return "you forced it"
    if not gauge["fit"]:
        signal, fault = ("bias", "underfitting") if which == GROWTH else ("variance", "overfitting")
        return f"its {signal} rose above its best: it was {fault}"
    numbers = _fit_numbers(which, gauge)["numbers"]
    size = f"it needs {int(numbers['need'])} units and had {numbers['size']:.0f}"
    bend = f"a straight border would answer otherwise on {numbers['value']:.0%} of recent rows"
    return f"it got this row wrong, and {size}: {bend}" if which == GROWTH else f"{size}: {bend}"


def _rise(check: Any) -> str:
    return (
        f"the error went from {check['error_before']:.1%} to {check['error_after']:.1%} "
        f"around row {check['cut_row']:,}"
    )


def _digits(left: float, right: float) -> int:
    """Enough decimals for the two sides to read differently."""
    return next((n for n in range(3, 8) if f"{left:.{n}f}" != f"{right:.{n}f}"), 3)


def _fit_numbers(which: int, gauge: np.void) -> dict[str, Any]:
    numbers = {name: float(gauge[name]) for name in FIT_COLUMNS}
    bend, level, limit = numbers.values()
    need, units = (level, limit - 1) if which == GROWTH else (limit / SPARE, level)
    base, n = round(need - UNITS_PER_BEND * bend), _digits(level, limit)
    formula, sign = f"{base} + {UNITS_PER_BEND:g} × {bend:.{n + 1}f}", "≥" if level >= limit else "<"
    inequality = (
        f"{formula} = {level:.{n}f} {sign} {limit:.0f} = {units:.0f} + 1"
        if which == GROWTH
        else f"{level:.0f} {sign} {limit:.{n}f} = {SPARE:g} × ({formula})"
    )
    numbers |= {"base": base, "need": need, "size": units}
    return {"rule": FIT_RULES[which], "inequality": inequality, "numbers": numbers, "nearness": level / limit}


def _reuse_numbers(check: np.void, error: float) -> dict[str, Any]:
    before, bound = float(check["error_before"]), float(check["drift_bound"])
    n = _digits(error, before + bound)
    return {
        "rule": REUSE_RULE,
        "inequality": f"{before:.{n}f} + {bound:.{n}f} = {before + bound:.{n}f} ≥ {error:.{n}f}",
        "numbers": {"error_before": before, "drift_bound": bound, "layer_error": error},
        "nearness": (before + bound) / max(error, 1e-3),
    }


def _gauge_numbers(which: int, gauge: np.void) -> dict[str, Any]:
    if gauge["fit"]:
        return _fit_numbers(which, gauge)
    numbers = {name: float(gauge[name]) for name in GAUGE_COLUMNS}
    level, limit = numbers["level"], numbers["limit"]
    text = {name: f"{value:.{_digits(level, limit)}f}" for name, value in numbers.items()}
    sign = "≥" if level >= limit else "<"
    inequality = "{mean} + {sd} = {level} {sign} {limit} = {min_mean} + {factor} × {min_sd}".format(
        sign=sign, **text
    )
    nearness = level / limit if limit > 0 else 1.0
    return {"rule": GAUGE_RULES[which], "inequality": inequality, "numbers": numbers, "nearness": nearness}


def _check_numbers(check: np.void, warning: bool) -> dict[str, Any]:
    numbers = {name: float(check[name]) for name in (*CHECK_COLUMNS, "rows", "cut")}
    # This can be more than `rows`, since a burst test ends with its worst stretch.
    numbers["rows_since"] = float(check["row"] + 1 - check["first"])
    gap, bound = numbers["gap"], numbers["warning_bound" if warning else "drift_bound"]
    n = _digits(gap, bound)
    inequality = (
        f"{numbers['error_after']:.{n}f} − {numbers['error_before']:.{n}f} = {gap:.{n}f} "
        f"{'>' if gap > bound else '≤'} {bound:.{n}f}"
    )
    return {"rule": DRIFT_RULE, "inequality": inequality, "numbers": numbers, "nearness": max(gap, 0) / bound}


def _gauge_test(run: Run, which: int, gauge: np.void) -> Reason:
    kind, signal, change = ("grow", "bias", "growth") if which == GROWTH else ("prune", "variance", "pruning")
    numbers = _gauge_numbers(which, gauge)
    if gauge["fit"]:
        signal = "need for units" if which == GROWTH else "size"
    subject = f"Layer {gauge['layer'] + 1}'s {signal}"
    if not gauge["armed"]:
        why = f"{change} is off or paused, or the layer is too young or small"
        return Reason(kind, f"{subject} does not count now: {why}.", numbers=numbers["numbers"])
    if gauge["level"] >= gauge["limit"] and gauge["waiting"]:
        sentence = f"{subject} is over the threshold for {change}, but it got this row right."
    elif gauge["level"] >= gauge["limit"]:
        sentence = f"{subject} is over the threshold for {change}, but a cap or another change came first."
    else:
        sentence = f"{subject} is at {min(numbers['nearness'], 0.999):.1%} of the threshold for {change}."
    return Reason(kind, sentence, **numbers)


def _drift_test(run: Run, row: int) -> Reason:
    window, check = run.settings.window, run.record.latest_check(row)
    if check is None:
        return Reason(
            "drift", f"Drift is tested every {window:,} rows, from the second window on; none has run yet."
        )
    verdict = f"{STATES[check['state']]}: {_rise(check)}"
    if check["state"] == STABLE:
        # A cut near the end leaves a handful of rows, whose error says little: so the count is given.
        later = f"{check['error_after']:.1%} on the {counted(check['rows'] - check['cut'], 'row')} after"
        verdict = f"stable: the error was {check['error_before']:.1%} before its cut, and {later}"
    sentence = f"The last drift test, at row {check['row']:,}, said {verdict}."
    return Reason("drift", sentence, **_check_numbers(check, False))


def _winner_reasons(run: Run, detail: Record) -> list[Reason]:
    at = detail.first - run.record.first
    winners = [*run.record.rows["winner"][at : at + 2], run.replay.end.winner]
    old, new = int(winners[0]), int(winners[1])
    if old == new:
        return []
    # A drift hands over whatever the scores are, and its own event says so.
    events = run.record.events
    handing = np.isin(events["kind"], (NEW_LAYER, REUSE)) & (events["layer"] == new)
    if (handing & (events["effective"] == detail.first + 1)).any():
        return [Reason("winner", f"Layer {new + 1} takes over from layer {old + 1}, because of the drift.")]
    ahead, behind = float(detail.scores[0, new]), float(detail.scores[0, old])
    n = _digits(ahead, behind)
    settings = run.replay.at(detail.first).settings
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
