"""Speed of the Compare lab and of sweeps: `python benchmarks/compare.py [--quick-reproduction]`.

Needs Electricity in the data folder. Times are wall-clock seconds on all cores, so use an idle computer.
Exits with status 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import holoviews as hv

import museviz as mv
from museviz import plots
from museviz.experiments.running import run_cells
from museviz.experiments.sweeps import windows_table
from museviz.labs import CompareLab
from museviz.labs.compare.pictures import Cards
from museviz.labs.compare.question import Question


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def fill(**fields: Any) -> None:
    lab = CompareLab(**fields)
    while lab.table is None:
        time.sleep(0.01)


def check(what: str, work: Callable[[], Any], limit: float) -> bool:
    before, took = sum(os.times()[:4]), seconds(work)
    cpu, met = sum(os.times()[:4]) - before, took <= limit
    print(f"{what}: {took:.2f} s ({cpu:.1f} CPU s), at most {limit}: {'met' if met else 'MISSED'}")
    return met


def drawing_cost(data: mv.Dataset) -> None:
    """Why the lab's cards are drawn in the browser."""
    question = Question({"view": "ablations", "seeds": 2})
    cells = question.cells(data)
    results = run_cells(cells, threads=True)
    windows = windows_table(results)
    rendered = min(seconds(lambda: hv.render(plots.bands(windows))) for _ in range(3))
    sent = min(seconds(lambda: Cards(question, cells, results, len(data)).json()) for _ in range(3))
    print(
        f"One update of the ablations: {sent:.3f} s for all four cards, {rendered:.3f} s to render one figure"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick-reproduction", action="store_true", help="also time `museviz reproduce --quick`"
    )
    arguments = parser.parse_args()
    if not mv.datasets.catalogue().set_index("name")["ready"]["electricity"]:
        sys.exit("Electricity is not in the data folder. `museviz run electricity` fetches it.")
    data = mv.datasets.load("electricity")
    met = []
    for preset in ("paper", "tuned"):
        fill(size=3, preset=preset)  # Compiles.
        for visitor in ("first", "second"):
            grid = partial(fill, data="electricity", preset=preset)
            met.append(check(f"7 × 7 grid on Electricity, {preset}, {visitor} visitor", grid, 5))
    one, every = (seconds(lambda jobs=jobs: mv.sweep(data, seeds=24, jobs=jobs)) for jobs in (1, -1))
    print(f"A sweep on every core is {one / every:.2f} times as fast as on one")
    drawing_cost(data)
    if arguments.quick_reproduction:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "museviz", "reproduce", "--quick", "--out", folder]
            quick = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
            met.append(check("museviz reproduce --quick", quick, 180))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
