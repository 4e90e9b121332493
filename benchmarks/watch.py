"""What `mv.watch` costs a PyTorch loop, in time and in memory: `python benchmarks/watch.py`.

A 784-256-256-10 net learns in batches of 64, with 1,000 held-out rows, on one thread. A plain loop and a
watched one take turns, 100 steps at a time, and the watched one's time includes making the watch and its run.
Batches are slices of one tensor, so no loading hides the cost. Exits with status 1 if a target is missed.
"""

import sys
import tracemalloc
from typing import Any

import torch
from targets import check, timed
from torch import nn

import museviz as mv
from museviz.learners.watching import logbook

TARGET, STEPS, TURN, BATCH = 1.5, 2000, 100, 64
OPTIMISERS = {"Adam": (torch.optim.Adam, 0.001), "SGD": (torch.optim.SGD, 0.05)}


def images(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Noisy copies of ten random patterns."""
    patterns = torch.rand(10, 784, generator=torch.Generator().manual_seed(0))
    y = torch.randint(10, (count,))
    return 0.15 * patterns[y] + torch.rand(count, 784) - 0.5, y


def new_net(*sizes: int) -> nn.Module:
    torch.manual_seed(0)
    a, b, c, d = sizes
    return nn.Sequential(nn.Linear(a, b), nn.ReLU(), nn.Linear(b, c), nn.ReLU(), nn.Linear(c, d))


def train(model: nn.Module, optimiser: Any, batches: list[Any], watch: Any = None) -> None:
    loss = None
    for x, y in batches:
        if watch:
            watch.step(x, y, loss=loss)
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimiser.step()


def cost_in_time(name: str) -> bool:
    kind, rate = OPTIMISERS[name]
    plain, watched = new_net(784, 256, 256, 10), new_net(784, 256, 256, 10)
    optimisers = kind(plain.parameters(), rate), kind(watched.parameters(), rate)
    (watch, with_watch), without = timed(mv.watch, watched, images(1000)), 0.0
    for _ in range(STEPS // TURN):
        batches = list(zip(*(one.split(BATCH) for one in images(TURN * BATCH)), strict=True))
        without += timed(train, plain, optimisers[0], batches)[1]
        with_watch += timed(train, watched, optimisers[1], batches, watch)[1]
    run, seconds = timed(watch.run)
    same = all(map(torch.equal, plain.parameters(), watched.parameters()))
    print(f"{name}: {1000 * without / STEPS:.2f} ms a plain step, {1000 * with_watch / STEPS:.2f} ms watched")
    print(f"  {len(run.events)} events, and the weights are {'the same' if same else 'DIFFERENT'}")
    return check("watched ÷ plain", (with_watch + seconds) / without, TARGET) and same


def cost_in_memory() -> bool:
    """A small net in large batches reaches the horizon soon."""
    model, X, y = new_net(4, 8, 8, 2), torch.randn(50_000, 4), torch.randint(2, (50_000,))
    watch, held = mv.watch(model, (X[:200], y[:200])), []
    tracemalloc.start()
    for horizons in (2, 4):
        most = 0
        for _ in range(2 * logbook.MAX_ROWS // len(X)):
            watch.step(X, y, loss=1.0)
            most = max(most, tracemalloc.get_traced_memory()[0])
        held.append(most)
        print(f"Up to {horizons * logbook.MAX_ROWS:,} rows, the record took at most {most / 2**20:.0f} MB")
    return check("the second ÷ the first", held[1] / held[0], 1.1)


def main() -> bool:
    torch.set_num_threads(1)
    warm = new_net(784, 8, 8, 10)
    train(warm, torch.optim.Adam(warm.parameters()), [images(9)], mv.watch(warm, images(20)))
    parts = sys.argv[1:] or [*OPTIMISERS, "memory"]
    return all([cost_in_memory() if part == "memory" else cost_in_time(part) for part in parts])  # noqa: C419


if __name__ == "__main__":
    sys.exit(not main())
