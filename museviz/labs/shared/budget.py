"""What all visitors' heavy work may take together. `docs/serving.md` states these figures."""

from __future__ import annotations

import weakref
from typing import Any

from museviz.labs.shared.turns import Turns

# Work is heavy once it has used this much of a processor, or from its start if it needs this much memory.
HEAVY_SECONDS, HEAVY_BYTES = 2.0, 32 * 2**20
HEAVY_TURNS = Turns(2)
# While large results hold this much, work that would make another must wait.
MEMORY_BYTES = 2_000_000_000

_sizes: dict[int, int] = {}


def count(result: Any, size: int) -> None:
    """Count a large result against the budget, for as long as anything refers to it."""
    if id(result) not in _sizes:
        _sizes[id(result)] = size
        weakref.finalize(result, _sizes.pop, id(result))


def has_room() -> bool:
    return sum(_sizes.copy().values()) < MEMORY_BYTES
