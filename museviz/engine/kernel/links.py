"""Direct links: from the previous label, the inputs and their recent mean straight to the output."""

from typing import Any

import numpy as np

from museviz._compiled import inlined
from museviz.engine.kernel.arithmetic import copy_into, dot
from museviz.engine.kernel.arrays import Net, Work


@inlined
def gather_links(net: Net, work: Work, recent: np.ndarray) -> None:
    """Put the links' inputs at the head of `work.phi`."""
    clock = net.clock[0]
    copy_into(work.phi, work.y_prev, clock.y_links)
    copy_into(work.phi[clock.y_links :], work.x, clock.x_links)
    copy_into(work.phi[clock.y_links + clock.x_links :], recent, len(recent))


@inlined
def remember(config: Any, work: Work, recent: np.ndarray) -> None:
    for j in range(len(recent)):
        recent[j] += (work.x[j] - recent[j]) / config.input_memory


@inlined
def read_links(net: Net, work: Work, layer: int, logits: np.ndarray) -> None:
    """Add the links' share to the logits."""
    if net.direct.shape[2]:
        for k in range(len(logits)):
            work.linked[k] = dot(net.direct[layer, k], work.phi, net.direct.shape[2])
            logits[k] += work.linked[k]


@inlined
def move_links(net: Net, work: Work, layer: int, rate: float) -> None:
    """A plain gradient step on the error in `work.p`."""
    for k in range(len(work.p)):
        step, direct = rate * work.p[k], net.direct[layer, k]
        for j in range(len(direct)):
            direct[j] -= step * work.phi[j]
