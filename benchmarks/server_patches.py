"""What each patch in `museviz.labs.server_patches` gains. Run from the checkout:

    python -m benchmarks.server_patches

One server has all the patches, and each of the others lacks one. They take turns at opening a page, so that a
change in the machine's speed falls on all alike. The cost is the server's own processor time.
"""

import asyncio
import contextlib
import statistics
import sys
import tempfile
from pathlib import Path

import psutil

from museviz.labs.server_patches import SPEED_PATCHES
from tests.labs.browsing import PANEL_SERVE, SERVE, serving
from tests.labs.wire import Guest

ROUNDS, PAGES_A_ROUND = 5, 4
WITHOUT = """
import sys
from museviz.cli import main
from museviz.labs.server_patches import SPEED_PATCHES
SPEED_PATCHES[:] = [patch for patch in SPEED_PATCHES if patch.__name__ != sys.argv[1]]
main(["serve", "--no-browser", *sys.argv[2:]])
"""


async def cost_of_pages(server, guests):
    """The visitors stay, in `guests`, so that no page is being cleared away while another is timed."""
    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:2])
    for _ in range(PAGES_A_ROUND):
        guest = await Guest.arrive(server.url, "stream?row=0")
        await guest.scene()
        guests.append(guest)
    return (sum(process.cpu_times()[:2]) - before) / PAGES_A_ROUND


async def main():
    commands = {"museviz serve": SERVE, "panel serve": PANEL_SERVE}
    for patch in SPEED_PATCHES:
        commands[f"without {patch.__name__}"] = (sys.executable, "-c", WITHOUT, patch.__name__)
    with contextlib.ExitStack() as stack:
        servers = {
            title: stack.enter_context(
                serving(Path(stack.enter_context(tempfile.TemporaryDirectory())), command=one)
            )
            for title, one in commands.items()
        }
        costs, guests = {title: [] for title in servers}, []
        for _ in range(1 + ROUNDS):
            for title, server in servers.items():
                costs[title].append(await cost_of_pages(server, guests))
    # The first round also loads the model and fills the caches.
    usual = statistics.mean(costs["museviz serve"][1:])
    for title, (_, *seconds) in costs.items():
        print(
            f"{title}: {statistics.mean(seconds):.3f} s a page, {statistics.mean(seconds) / usual:.2f} times"
        )


if __name__ == "__main__":
    asyncio.run(main())
