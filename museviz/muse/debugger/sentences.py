"""Why the net changed at a row, in sentences, with the numbers that the compiled step used."""

from __future__ import annotations

import html
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from museviz.datasets.wording import counted
from museviz.muse.drift import STABLE, STATES
from museviz.muse.engine.tracer import Record
from museviz.muse.kernel.arrays import BIAS, KINDS, NEW_LAYER, REUSE, VARIANCE
from museviz.muse.kernel.constants import LEAD, SPARE, UNITS_PER_BEND
from museviz.runs.tables import CHECK_COLUMNS, FIT_COLUMNS, GAUGE_COLUMNS

if TYPE_CHECKING:
    from museviz.runs.run import Run

GAUGE_RULES = {BIAS: "μ + σ ≥ μ_min + π · σ_min", VARIANCE: "μ + σ ≥ μ_min + 2χ · σ_min"}
FIT_RULES = {
    BIAS: f"base + {UNITS_PER_BEND:g} · bend ≥ units + 1",
    VARIANCE: f"units ≥ {SPARE:g} · (base + {UNITS_PER_BEND:g} · bend)",
}
REUSE_RULE = "error before + Hoeffding bound ≥ the layer's error after"
DRIFT_RULE = "error after − error before > Hoeffding bound"


@dataclass(frozen=True)
class Reason:
    """An event, or a test that did not fire."""

    kind: str
    sentence: str
    rule: str = ""  # the inequality that decides
    inequality: str = ""  # the same, with this moment's numbers
    numbers: dict[str, float] = field(default_factory=dict)
    nearness: float | None = None  # the left side as a share of the right; the test fires at 1

    @property
    def is_drift_test(self) -> bool:
        return self.kind in ("drift", "warning") and bool(self.rule)


@dataclass(frozen=True)
class Explanation:
    row: int
    events: list[Reason]  # what happened at this row; a change of winner is of kind "winner"
    tests: list[Reason]  # those of "grow", "prune" and "drift" that did not fire
    _run: Run = field(compare=False)

    def __repr__(self) -> str:
        lines = [f"Row {self.row:,}" + ("" if self.events else ": the net kept its shape.")]
        for reason in self.events + self.tests:
            lines.append(f"- {reason.sentence}")
            if reason.rule:
                lines.append(f"    {reason.rule}:  {reason.inequality}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from museviz.drawings.sketch import sketch
        from museviz.plots.stream.details import draw_drift_test

        items = []
        for reason in self.events + self.tests:
            formula = f"<br><code>{html.escape(f'{reason.rule}:  {reason.inequality}')}</code>"
            drawn = sketch(draw_drift_test(self._run, self.row)) if reason.is_drift_test else ""
            items.append(f"<li>{html.escape(reason.sentence)}{formula if reason.rule else ''}{drawn}</li>")
        shape = "" if self.events else ": the net kept its shape."
        return f"<b>Row {self.row:,}</b>{shape}<ul>{''.join(items)}</ul>"


def explain(run: Run, row: int) -> Explanation:
    happened = run._record.events[run._record.events["row"] == row]
    events = [event_reason(run, event) for event in happened]
    tests = []
    if run.data is not None:
        detail = run._replayer.detail(row, row + 1, 1)
        events += _winner_reasons(run, detail)
        tests += [
            _gauge_test(run, which, gauge) for which, gauge in enumerate(detail.gauges[0]) if gauge["read"]
        ]
    tests.append(_drift_test(run, row))
    fired = {reason.kind for reason in events} | (
        {"drift"} if any(r.kind == "warning" for r in events) else set()
    )
    return Explanation(row - run._shift, events, [test for test in tests if test.kind not in fired], run)


def event_reason(run: Run, event: np.void) -> Reason:
    """The reason for an EVENT record. It needs no replay."""
    kind, layer, unit = KINDS[event["kind"]], event["layer"] + 1, event["unit"] + 1
    cause = KINDS[event["source"]] if kind == "veto" else kind
    check = latest_check(run, event["row"])
    if event["gauge"]["read"]:
        numbers = _gauge_numbers(VARIANCE if cause == "prune" else BIAS, event["gauge"])
    else:
        numbers = {} if event["forced"] or check is None else _check_numbers(check, cause == "warning")

    match kind:
        case "grow":
            why = _cause(event, BIAS)
            sentence = f"Layer {layer} grew unit {unit}, because {why}."
        case "prune":
            which = (
                f"its least active (mean {event['activation']:.2f})"
                if np.isnan(event["saliency"])
                else f"the one that the others could best make up for (saliency {event['saliency']:.2g})"
            )
            sentence = f"Layer {layer} pruned unit {unit}, {which}, because {_cause(event, VARIANCE)}."
        case "unit cap":
            sentence = f"Layer {layer} would have grown, but it is at the cap of {event['units']} units."
        case "warning":
            sentence = (
                f"Warning: {_rise(run, check)}, not yet enough for a drift, so this window is buffered."
            )
        case "drift":
            sentence = f"Drift: {_rise(run, check)}, more than chance explains."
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
        sentence += (
            f" It took effect at row {event['effective'] - run._shift:,}, once the labels had arrived."
        )
    return Reason(kind, sentence, **numbers)


def _cause(event: np.void, which: int) -> str:
    gauge = event["gauge"]
    if event["forced"]:
        return "you forced it"
    if not gauge["fit"]:
        signal, fault = ("bias", "underfitting") if which == BIAS else ("variance", "overfitting")
        return f"its {signal} rose above its best: it was {fault}"
    numbers = _fit_numbers(which, gauge)["numbers"]
    size = f"it needs {int(numbers['need'])} units and had {numbers['size']:.0f}"
    bend = f"a straight border would answer otherwise on {numbers['value']:.0%} of recent rows"
    return f"it got this row wrong, and {size}: {bend}" if which == BIAS else f"{size}: {bend}"


def latest_check(run: Run, row: int) -> np.void | None:
    checks = run._record.checks
    at = int(np.searchsorted(checks["row"], row, side="right"))
    return checks[at - 1] if at else None


def _rise(run: Run, check: Any) -> str:
    return (
        f"the error went from {check['error_before']:.1%} to {check['error_after']:.1%} "
        f"around row {check['cut_row'] - run._shift:,}"
    )


def _digits(left: float, right: float) -> int:
    """Enough decimals for the two sides to read differently."""
    return next((n for n in range(3, 8) if f"{left:.{n}f}" != f"{right:.{n}f}"), 3)


def _fit_numbers(which: int, gauge: np.void) -> dict[str, Any]:
    numbers = {name: float(gauge[name]) for name in FIT_COLUMNS}
    bend, level, limit = numbers.values()
    need, units = (level, limit - 1) if which == BIAS else (limit / SPARE, level)
    base, n = round(need - UNITS_PER_BEND * bend), _digits(level, limit)
    formula, sign = f"{base} + {UNITS_PER_BEND:g} × {bend:.{n + 1}f}", "≥" if level >= limit else "<"
    inequality = (
        f"{formula} = {level:.{n}f} {sign} {limit:.0f} = {units:.0f} + 1"
        if which == BIAS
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
    kind, signal, change = ("grow", "bias", "growth") if which == BIAS else ("prune", "variance", "pruning")
    numbers = _gauge_numbers(which, gauge)
    if gauge["fit"]:
        signal = "need for units" if which == BIAS else "size"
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
    window, check = run.settings.window, latest_check(run, row)
    if check is None:
        return Reason(
            "drift", f"Drift is tested every {window:,} rows, from the second window on; none has run yet."
        )
    verdict = f"{STATES[check['state']]}: {_rise(run, check)}"
    if check["state"] == STABLE:
        # A cut near the end leaves a handful of rows, whose error says little: so the count is given.
        later = f"{check['error_after']:.1%} on the {counted(check['rows'] - check['cut'], 'row')} after"
        verdict = f"stable: the error was {check['error_before']:.1%} before its cut, and {later}"
    sentence = f"The last drift test, at row {check['row'] - run._shift:,}, said {verdict}."
    return Reason("drift", sentence, **_check_numbers(check, False))


def _winner_reasons(run: Run, detail: Record) -> list[Reason]:
    at = detail.first - run._record.first
    winners = [*run._record.rows["winner"][at : at + 2], run._end.winner]
    old, new = int(winners[0]), int(winners[1])
    if old == new:
        return []
    # A drift hands over whatever the scores are, and its own event says so.
    events = run._record.events
    handing = np.isin(events["kind"], (NEW_LAYER, REUSE)) & (events["layer"] == new)
    if (handing & (events["effective"] == detail.first + 1)).any():
        return [Reason("winner", f"Layer {new + 1} takes over from layer {old + 1}, because of the drift.")]
    ahead, behind = float(detail.scores[0, new]), float(detail.scores[0, old])
    n = _digits(ahead, behind)
    settings = run._replayer.state_at(detail.first).settings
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
