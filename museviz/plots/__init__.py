"""Figures: a result in, a figure out."""

import importlib
from typing import Any

# Each figure and its module, which is imported on first use because HoloViews is slow to load.
_HOMES = {
    **dict.fromkeys(("tracks", "lives", "feature_drift", "drift_test"), "stream.figures"),
    **dict.fromkeys(("network", "surface"), "stream.net"),
    **dict.fromkeys(("spreads", "column_errors"), "attributes.figures"),
    "animate": "stream.animation",
    "save": "saving",
    "curves": "charts.plain_chart",
    **dict.fromkeys(
        ("step_errors", "step_ad", "candidates", "epochs", "order_image", "subnetworks", "approaches"),
        "attributes.figures",
    ),
    "bands": "comparison",
    "heat_map": "comparison",
    "side_by_side": "comparison",
    "speed": "comparison",
    "retention": "comparison",
    "critical_difference": "ranks",
    "show": "showing",
    "reproduction_report": "reproduction.report",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from museviz.plots.notebook import shown_offline

    return shown_offline(getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
