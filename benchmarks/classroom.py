"""Thirty visitors on one `museviz serve`, on loopback. Run from the checkout: python -m benchmarks.classroom

The visitors speak Bokeh's protocol without a browser, since thirty browsers would measure this machine's
graphics and not the server. A wait lasts from a visitor's action until its new run has arrived.
"""

import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.labs.browsing import serving
from tests.labs.wire import Guest

VISITORS, CHANGES, VISITS = 30, 5, 200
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
    await asyncio.sleep(30)


async def main():
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        process = psutil.Process(server.process.pid)
        await come_and_go(server.url, 8)
        before = process.memory_info().rss
        await come_and_go(server.url, VISITS)
        after = process.memory_info().rss
        print(f"memory: {before / 1e6:.0f} MB, and {after / before:.2f} times that after {VISITS} visits")

        await lesson(server.url, f"{VISITORS} visitors", 0)
        long_run = asyncio.create_task(hog(server.url))
        await lesson(server.url, f"{VISITORS} visitors beside a 5M-row run", VISITORS)
        long_run.cancel()
        await asyncio.sleep(25)
        print(f"25 s after the last tab closed: {process.cpu_percent(2):.0f}% of a core")
        print(f"errors in the server's log: {server.log().count('Traceback')}")


if __name__ == "__main__":
    asyncio.run(main())
