"""A class on one server, on loopback. Run from the checkout: python -m benchmarks.classroom

With --commands it instead sets `panel serve` beside `museviz serve`, for 40 visitors who arrive together.

The visitors speak Bokeh's protocol without a browser, since that many browsers would measure this machine's
graphics and not the server. A wait lasts from a visitor's action until its new run has arrived.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.labs.browsing import PANEL_SERVE, SERVE, serving
from tests.labs.wire import Guest

VISITORS, CHANGES = 30, 5
LONG_STREAM = "xor-2500000-n0.3_disc-2500000-n0.3"


async def student(url, number, waits):
    """Arrives within half a minute of the others, then moves a slider every ten seconds or so."""
    chance = random.Random(number)
    await asyncio.sleep(chance.uniform(0, 30))
    started = time.perf_counter()
    guest = await Guest.arrive(url, "stream")
    await guest.scene()
    waits["opening the page"].append(time.perf_counter() - started)
    for eta in chance.sample([round(0.05 * step, 2) for step in range(11, 61)], CHANGES):
        await asyncio.sleep(chance.uniform(5, 15))
        started = time.perf_counter()
        await guest.release_slider("Activation strength η", eta)
        await guest.scene()
        waits["changing a control"].append(time.perf_counter() - started)
    guest.leave()


async def lesson(url, title, seed):
    waits = {"opening the page": [], "changing a control": []}
    await asyncio.gather(*(student(url, seed + number, waits) for number in range(VISITORS)))
    for action, seconds in waits.items():
        print(f"{title}, {action}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


async def hog(url):
    """Keeps a 5M-row run going."""
    guest = await Guest.arrive(url, f"stream?data={LONG_STREAM}")
    try:
        for step in range(1, 60):
            await asyncio.sleep(5)
            await guest.release_slider("Activation strength η", step / 20)
    finally:
        guest.leave()


async def come_and_go(url, visits):
    for number in range(visits):
        guest = await Guest.arrive(url, ("stream", "attributes", "stream?data=shapes", "compare")[number % 4])
        await asyncio.sleep(0.2)
        guest.leave()
    await asyncio.sleep(20)


async def rush(url, process, visitors, seconds):
    """All open the same page, which is in the cache, at even steps over that many seconds."""

    async def visitor(number):
        await asyncio.sleep(number * seconds / visitors)
        started = time.perf_counter()
        guest = await Guest.arrive(url, "stream")
        await guest.scene()
        return time.perf_counter() - started, guest

    before = sum(process.cpu_times()[:2])
    waits, guests = zip(*await asyncio.gather(*map(visitor, range(visitors))), strict=True)
    each = (sum(process.cpu_times()[:2]) - before) / visitors
    print(
        f"{visitors} within {seconds} s: the first waited {waits[0]:.2f} s, median "
        f"{statistics.median(waits):.2f} s, worst {max(waits):.2f} s; {each:.2f} s of processor time each"
    )
    for guest in guests:
        guest.leave()


async def heavy_visits(url, process):
    forks = ",".join(f"{4_000_000 + 100_000 * number}~force:grow" for number in range(6))
    before = process.memory_info().rss
    guests = [await Guest.arrive(url, f"stream?data={LONG_STREAM}&seed={n}&forks={forks}") for n in range(4)]
    peak, until = before, time.monotonic() + 60
    while time.monotonic() < until:
        await asyncio.sleep(0.5)
        peak = max(peak, process.memory_info().rss)
    for guest in guests:
        guest.leave()
    await asyncio.sleep(30)
    sizes = (size / 1e6 for size in (before, peak, process.memory_info().rss))
    print("four 5M-row links with six forks: {:.0f} MB before, {:.0f} at most, {:.0f} after".format(*sizes))


async def main():
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        process = psutil.Process(server.process.pid)
        await come_and_go(server.url, 8)
        await heavy_visits(server.url, process)
        for visitors, seconds in ((30, 5), (100, 30)):
            await rush(server.url, process, visitors, seconds)

        long_run = asyncio.create_task(hog(server.url))
        await lesson(server.url, f"{VISITORS} visitors beside a 5M-row run", 0)
        long_run.cancel()
        await asyncio.sleep(25)
        print(f"25 s after the last tab closed: {process.cpu_percent(2):.0f}% of a core")
        print(f"errors in the server's log: {server.log().count('Traceback')}")


async def both_commands():
    for title, command in {"museviz serve": SERVE, "panel serve": PANEL_SERVE}.items():
        with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch), command=command) as server:
            process = psutil.Process(server.process.pid)
            first = await Guest.arrive(server.url, "stream")
            await first.scene()
            before = process.memory_info().rss / 1e6
            print(f"{title}: ", end="")
            await rush(server.url, process, 40, 1)
            await asyncio.sleep(45)
            after = process.memory_info().rss / 1e6
            print(f"  {before:.0f} MB before they came, {after:.0f} MB after they left")


if __name__ == "__main__":
    asyncio.run(both_commands() if "--commands" in sys.argv else main())
