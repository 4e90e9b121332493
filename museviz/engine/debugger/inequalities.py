"""The inequality behind each of MUSE-RNN's tests, with one moment's numbers, as the keywords of a Reason."""

from __future__ import annotations

from typing import Any

import numpy as np

from museviz.muse.constants import LEAST_MARGIN, SPARE, UNITS_PER_BEND
from museviz.runs.measuring.tables import CHECK_COLUMNS, FIT_COLUMNS, GAUGE_COLUMNS
from museviz.runs.recording.record import GROWTH, PRUNING
from museviz.runs.run import Run

GAUGE_RULES = {GROWTH: "μ + σ ≥ μ_min + π · σ_min", PRUNING: "μ + σ ≥ μ_min + 2χ · σ_min"}
FIT_RULES = {
    GROWTH: f"base + {UNITS_PER_BEND:g} · bend ≥ units + 1",
    PRUNING: f"units ≥ {SPARE:g} · (base + {UNITS_PER_BEND:g} · bend)",
}
REUSE_RULE = "error before + drift bound ≥ the layer's error after"
QUICK_REUSE_RULE = f"error before + max(half the rise, {LEAST_MARGIN:g}) ≥ the layer's error after"
DRIFT_RULE = "error after − error before > Hoeffding bound"
CAUTIOUS_DRIFT_RULE = f"{DRIFT_RULE}, widened for runs of errors"


def digits(left: float, right: float) -> int:
    """Enough decimals for the two sides to read differently."""
    return next((n for n in range(3, 8) if f"{left:.{n}f}" != f"{right:.{n}f}"), 3)


def fit_numbers(which: int, gauge: np.void) -> dict[str, Any]:
    numbers = {name: float(gauge[name]) for name in FIT_COLUMNS}
    bend, level, limit = numbers.values()
    need, units = (level, limit - 1) if which == GROWTH else (limit / SPARE, level)
    base, n = round(need - UNITS_PER_BEND * bend), digits(level, limit)
    formula, sign = f"{base} + {UNITS_PER_BEND:g} × {bend:.{n + 1}f}", "≥" if level >= limit else "<"
    inequality = (
        f"{formula} = {level:.{n}f} {sign} {limit:.0f} = {units:.0f} + 1"
        if which == GROWTH
        else f"{level:.0f} {sign} {limit:.{n}f} = {SPARE:g} × ({formula})"
    )
    numbers |= {"base": base, "need": need, "size": units}
    return {"rule": FIT_RULES[which], "inequality": inequality, "numbers": numbers, "nearness": level / limit}


def reuse_numbers(check: np.void, error: float, margin: float) -> dict[str, Any]:
    before, bound = float(check["error_before"]), margin or float(check["drift_bound"])
    n = digits(error, before + bound)
    return {
        "rule": REUSE_RULE if bound == check["drift_bound"] else QUICK_REUSE_RULE,
        "inequality": f"{before:.{n}f} + {bound:.{n}f} = {before + bound:.{n}f} ≥ {error:.{n}f}",
        "numbers": {"error_before": before, "drift_bound": float(check["drift_bound"])}
        | {"margin": bound, "layer_error": error},
        "nearness": (before + bound) / max(error, 1e-3),
    }


def _own_numbers(name: str, gauge: np.void) -> dict[str, Any]:
    """The numbers of a Check that a user's rule returned."""
    value, threshold = float(gauge["level"]), float(gauge["limit"])
    n = digits(value, threshold)
    return {
        "rule": f"{name} ≥ threshold",
        "inequality": f"{value:.{n}f} {'≥' if value >= threshold else '<'} {threshold:.{n}f}",
        "numbers": {"value": value, "threshold": threshold},
        "nearness": value / threshold if 0 < threshold < np.inf and 0 <= value < np.inf else None,
    }


def gauge_numbers(run: Run, which: int, gauge: np.void) -> dict[str, Any]:
    if gauge["rule"]:
        return _own_numbers(run.replay.end.check_names[gauge["rule"] - 1], gauge)
    if gauge["fit"]:
        return fit_numbers(which, gauge)
    numbers = {name: float(gauge[name]) for name in GAUGE_COLUMNS}
    level, limit = numbers["level"], numbers["limit"]
    text = {name: f"{value:.{digits(level, limit)}f}" for name, value in numbers.items()}
    sign = "≥" if level >= limit else "<"
    inequality = "{mean} + {sd} = {level} {sign} {limit} = {min_mean} + {factor} × {min_sd}".format(
        sign=sign, **text
    )
    nearness = level / limit if limit > 0 else 1.0
    return {"rule": GAUGE_RULES[which], "inequality": inequality, "numbers": numbers, "nearness": nearness}


def check_numbers(check: np.void, warning: bool, cautious: bool) -> dict[str, Any]:
    numbers = {name: float(check[name]) for name in (*CHECK_COLUMNS, "rows", "cut")}
    # This can be more than `rows`, since a burst test ends with its worst stretch.
    numbers["rows_since"] = float(check["row"] + 1 - check["first"])
    gap, bound = numbers["gap"], numbers["warning_bound" if warning else "drift_bound"]
    n = digits(gap, bound)
    inequality = (
        f"{numbers['error_after']:.{n}f} − {numbers['error_before']:.{n}f} = {gap:.{n}f} "
        f"{'>' if gap > bound else '≤'} {bound:.{n}f}"
    )
    rule = CAUTIOUS_DRIFT_RULE if cautious else DRIFT_RULE
    return {"rule": rule, "inequality": inequality, "numbers": numbers, "nearness": max(gap, 0) / bound}
