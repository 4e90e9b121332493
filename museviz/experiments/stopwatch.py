"""How long a piece of work takes on this thread."""

from __future__ import annotations

import time

_LONGEST_TICK = 0.05


class Stopwatch:
    """CPU time leaves out the waiting for other work, but on Windows it moves in ticks of 15.6 ms.

    The true time is at most one tick more than that clock shows, and never more than the wall clock's.
    """

    def __init__(self) -> None:
        before, deadline = time.thread_time(), time.perf_counter() + _LONGEST_TICK
        while (now := time.thread_time()) == before and time.perf_counter() < deadline:
            pass
        self._tick, self._cpu, self._wall = now - before or _LONGEST_TICK, now, time.perf_counter()

    def seconds(self) -> float:
        return min(time.thread_time() - self._cpu + self._tick, time.perf_counter() - self._wall)
