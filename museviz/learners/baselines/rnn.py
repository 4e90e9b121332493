"""A fixed tanh RNN with one layer, trained by truncated backpropagation through time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.learners.baselines.answers import Answers
from museviz.runs.recording.protocol import Protocol

if TYPE_CHECKING:
    from museviz.learners.baselines.kernel.bptt import Elman

UNITS = 32
DEPTH = 8  # The gradient goes back through this many rows.
RATE = 0.01  # Adam's step, before it is divided by the root of a layer's inputs.
_STRETCH = 4096


def new_net(features: int, classes: int, seed: int, units: int = UNITS, depth: int = DEPTH) -> Elman:
    from museviz.learners.baselines.kernel.bptt import VALUE, Elman  # Numba is slow to import.

    rng, width = np.random.default_rng(seed), features + units + 1
    net = Elman(
        W=np.zeros((4, units, width)),
        V=np.zeros((4, classes, units + 1)),
        inputs=np.zeros((depth, width)),
        hidden=np.zeros((depth, units + 1)),
        errors=np.zeros((depth, classes)),
        deltas=np.zeros((depth, units)),
        live_input=np.zeros(width),
        live_hidden=np.zeros(units + 1),
        live_output=np.zeros(classes),
        scaler=np.zeros((4, features)),
    )
    for planes in (net.W, net.V):
        planes[VALUE] = rng.uniform(-1, 1, planes.shape[1:]) / np.sqrt(planes.shape[2])
    for with_bias in (net.inputs, net.hidden, net.live_input, net.live_hidden):
        with_bias[..., -1] = 1
    return net


def parameters(layers: list[int], features: int, classes: int) -> int:
    """The weights of a fully connected RNN whose stacked layers have these numbers of units."""
    below = [features, *layers]
    hidden = sum(units * (inputs + units + 1) for inputs, units in zip(below, layers, strict=False))
    return hidden + classes * (layers[-1] + 1)


def tanh_rnn(data: Dataset, protocol: Protocol, seed: int, progress: Progress) -> Answers:
    from museviz.learners.baselines.kernel.bptt import predict_and_learn

    net, said = new_net(data.X.shape[1], len(data.classes), seed), np.empty(len(data), np.int32)
    shares, weights = np.empty((len(data), len(data.classes))), protocol.weights(data.codes, data.classes)
    rows = data.X, data.codes, np.ones(len(data)) if weights is None else weights
    for start in range(0, len(data), _STRETCH):
        progress(start, len(data))
        part = slice(start, start + _STRETCH)
        predict_and_learn(
            net, *rows, said[part], shares[part], start, protocol.chunk_size, protocol.delay, RATE
        )
    return Answers(said, shares)
