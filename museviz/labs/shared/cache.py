"""Results shared by all visitors: computed once, and kept within a budget."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cachetools import LRUCache

from museviz.labs.shared import budget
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
    def __init__(self, limit: int, entries: int = MAX_ENTRIES) -> None:
        self._kept: LRUCache = LRUCache(limit, getsizeof=lambda entry: max(entry[1], limit // entries))
        # A large result that some page still shows is shared, even if there is no room to keep it.
        self._in_use: weakref.WeakValueDictionary = weakref.WeakValueDictionary()
        self._flights: dict[Hashable, _Flight] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable | None, job: Job, compute: Callable[[], T], size: Callable[[T], int]) -> T:
        """The result for `key`. If another visitor is computing it, wait; if they give up, take over.

        A key of None is private, as an upload is: it is computed and not kept.
        """
        if key is None:
            result = compute()
            _count_if_large(result, size(result))
            return result
        while True:
            with self._lock:
                if key in self._kept:
                    return self._kept[key][0]
                if (shown := self._in_use.get(key)) is not None:
                    return shown
                ours = key not in self._flights
                flight = self._flights.setdefault(key, _Flight(job))
            if ours:
                return self._compute(key, flight, compute, size)
            # The other visitor may be waiting for the turn that this one holds.
            job.give_way()
            while not flight.landed.wait(0.05):
                job.say(*flight.job.state)
            if flight.results:
                return flight.results[0]

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self._in_use.clear()

    def drop_large(self) -> None:
        with self._lock:
            for key in [key for key, (_, cost) in self._kept.items() if cost >= budget.HEAVY_BYTES]:
                del self._kept[key]

    def _compute(
        self, key: Hashable, flight: _Flight, compute: Callable[[], T], size: Callable[[T], int]
    ) -> T:
        try:
            result = compute()
            flight.results.append(result)
            cost = size(result)
            with self._lock:
                if _count_if_large(result, cost):
                    self._in_use[key] = result
                if cost <= self._kept.maxsize:
                    self._kept[key] = (result, cost)
            return result
        finally:
            with self._lock:
                del self._flights[key]
            flight.landed.set()


def _count_if_large(result: Any, size: int) -> bool:
    # Text and tuples cannot be watched for their end, and none that the labs make is large.
    large = size >= budget.HEAVY_BYTES and hasattr(result, "__weakref__")
    if large:
        budget.count(result, size)
    return large


CACHE = Cache(BUDGET_BYTES)
