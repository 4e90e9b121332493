"""Layer scores, the choice of the winner, and the two baselines."""

from typing import Any

import numpy as np

from museviz._compiled import inlined
from museviz.engine.kernel.arrays import Net
from museviz.muse.constants import LEAD, TIE


@inlined
def rescore(net: Net, config: Any, votes: np.ndarray, label: int) -> None:
    for layer in range(len(net.layers)):
        if layer and votes[layer] < 0:  # The layer was born while this row waited for its label.
            break
        state = net.layers[layer]
        step = config.epsilon if votes[layer] == label else -config.epsilon
        state.score = min(1.0, max(0.0, state.score + step))


@inlined
def choose_winner(net: Net, config: Any) -> None:
    """The highest score wins; the incumbent keeps a tie, and, when layers are reused, a lag of one step."""
    clock = net.clock[0]
    to_beat = net.layers[clock.winner].score + LEAD * config.epsilon * config.reuse_layers
    for layer in range(len(net.layers)):
        if net.layers[layer].score > to_beat + TIE:
            clock.winner, to_beat = layer, net.layers[layer].score


@inlined
def update_baselines(net: Net, row: int, label: int) -> None:
    clock = net.clock[0]
    clock.last_label, clock.labelled_row = label, row
    net.class_counts[label] += 1
    if clock.majority < 0 or net.class_counts[label] > net.class_counts[clock.majority]:
        clock.majority = label
