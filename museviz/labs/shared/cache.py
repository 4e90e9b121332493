"""Results shared by all visitors: computed once, and kept within a budget."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cachetools import LRUCache

from museviz.labs.shared.jobs import Job

T = TypeVar("T")

BUDGET_BYTES = 512 * 2**20
MAX_ENTRIES = 256


@dataclass
class _Flight:
    job: Job
    landed: threading.Event = field(default_factory=threading.Event)
    results: list[Any] = field(default_factory=list)


class Cache:
    def __init__(self, budget: int, entries: int = MAX_ENTRIES) -> None:
        self._kept: LRUCache = LRUCache(budget, getsizeof=lambda entry: max(entry[1], budget // entries))
        self._flights: dict[Hashable, _Flight] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable | None, job: Job, compute: Callable[[], T], size: Callable[[T], int]) -> T:
        """The result for `key`. If another visitor is computing it, wait; if they give up, take over.

        A key of None is private, as an upload is: it is computed and not kept.
        """
        if key is None:
            return compute()
        while True:
            with self._lock:
                if key in self._kept:
                    return self._kept[key][0]
                ours = key not in self._flights
                flight = self._flights.setdefault(key, _Flight(job))
            if ours:
                return self._compute(key, flight, compute, size)
            while not flight.landed.wait(0.05):
                job.report(*flight.job.state)
            if flight.results:
                return flight.results[0]

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()

    def _compute(
        self, key: Hashable, flight: _Flight, compute: Callable[[], T], size: Callable[[T], int]
    ) -> T:
        try:
            result = compute()
            flight.results.append(result)
            if (cost := size(result)) <= self._kept.maxsize:
                with self._lock:
                    self._kept[key] = (result, cost)
            return result
        finally:
            with self._lock:
                del self._flights[key]
            flight.landed.set()


CACHE = Cache(BUDGET_BYTES)
