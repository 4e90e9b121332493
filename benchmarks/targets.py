"""Timing, and holding a figure to its target."""

import time
from collections.abc import Callable
from typing import Any


def timed(work: Callable[..., Any], *args: Any, **keywords: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*args, **keywords), time.process_time() - start


def check(what: str, figure: float, limit: float, *, at_least: bool = False) -> bool:
    met = figure >= limit if at_least else figure <= limit
    print(
        f"  {what}: {figure:.2f}, at {'least' if at_least else 'most'} {limit}: {'met' if met else 'MISSED'}"
    )
    return met
