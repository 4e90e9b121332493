"""A PyTorch model read as parts: which layers hold units, what they read, and their weights as arrays."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from museviz.learners.unit_tracker import LayerWeights, sample_of
from museviz.learners.watching.frozen import Call, FrozenNet, as_array
from museviz.learners.watching.tracing import Lineage, trace
from museviz.runs.recording.wiring import INPUTS, Feed

# These have parameters but no units of their own. They belong to the layer before them.
_ACCESSORIES = re.compile("Norm|PReLU|ParametrizationList")
SAME_LAYER = 0.5  # the cosine above which a new module has an old one's weights


class Wiring:
    """How a model's layers are joined. It holds for as long as the same layers have the same shapes.

    A layer that gives the class scores is a *head*. Any other is a part, and keeps its index for life.
    """

    def __init__(self, net: FrozenNet, x: Tensor, earlier: Reading | None) -> None:
        found = trace(net, x[:2])
        calls = {call.module: call for call in found.calls if call.module in found.reads}
        self.shapes = {layer: call.weight.shape for layer, call in calls.items()}
        self.outputs, self.gives_probabilities = found.scores[0].numel(), found.output.is_probability
        self._reads, self._row_shape = found.reads, x.shape[1:]
        read = frozenset().union(*(lineage.sources for lineage in found.reads.values()))
        places = self._places(found.output, self.outputs, is_linear=True)
        self.heads = {layer: first for layer, first, _, repeat in places if layer in calls and repeat == 1}
        self.heads = {layer: first for layer, first in self.heads.items() if layer not in read}
        hidden = [call for layer, call in calls.items() if layer not in self.heads]
        self.parts, self.part_count = _indices(hidden, earlier)
        self.feeds = {layer: self._feeds(call) for layer, call in calls.items()}
        last = found.output.sources.union(*(found.reads[head].sources for head in self.heads))
        self.answering = last & self.parts.keys()
        # Multiplications for one row, as a measure of what a forward pass costs.
        drawn = sum(call.weight.numel() * found.activations[layer].positions for layer, call in calls.items())
        self.work = max(drawn, net.parameters)
        self.not_drawn = tuple(
            f"{name or 'the model itself'} ({type(module).__name__})"
            for name, module in net.model.named_modules()
            if module._parameters and module not in calls and not _ACCESSORIES.search(type(module).__name__)
        )

    def sources(self, layer: nn.Module) -> list[int]:
        """The parts that a layer reads, in the order in which they are computed."""
        read = self._reads[layer].sources
        return [INPUTS] * (None in read) + [index for part, index in self.parts.items() if part in read]

    def reads_features(self, layer: nn.Module) -> bool:
        """Whether the layer has one weight for each feature, in their order."""
        return self.feeds[layer] == [Feed(INPUTS, 0, math.prod(self._row_shape))] and isinstance(
            layer, nn.Linear
        )

    def _feeds(self, call: Call) -> list[Feed]:
        kernel, indices = math.prod(call.weight.shape[2:]), {None: INPUTS, **self.parts}
        places = self._places(
            self._reads[call.module], call.weight.shape[1], isinstance(call.module, nn.Linear)
        )
        return [
            Feed(indices[source], first * kernel, width, repeat * kernel)
            for source, first, width, repeat in places
            if source in indices
        ]

    def _places(self, read: Lineage, columns: int, is_linear: bool) -> list[tuple[Any, int, int, int]]:
        """Each source with its first column, its width and its columns a unit; nothing if they do not fit."""
        of_input = math.prod(self._row_shape) if is_linear else self._row_shape[0]
        widths = {None: of_input, **{layer: shape[0] for layer, shape in self.shapes.items()}}
        blocks = [{widths[source] for source in block} for block in read.blocks]
        if read.mixed or not blocks or any(len(block) > 1 for block in blocks):
            return []
        sizes = [block.pop() for block in blocks]
        repeat, left = divmod(columns, sum(sizes))
        is_flattened = is_linear and not any(isinstance(one, nn.Linear | None) for one in read.sources)
        if left or not (repeat == 1 or (repeat and is_flattened)):
            return []
        return [
            (source, repeat * sum(sizes[:at]), sizes[at], repeat)
            for source in widths
            for at, block in enumerate(read.blocks)
            if source in block
        ]


def _indices(calls: list[Call], earlier: Reading | None) -> tuple[dict[nn.Module, int], int]:
    """Each layer's index, and how many there have been. A module that replaces another takes its index."""
    known, count = (earlier.wiring.parts, earlier.wiring.part_count) if earlier else ({}, 0)
    found = {call.module: known[call.module] for call in calls if call.module in known}
    new = [call for call in calls if call.module not in known]
    old = [call for call in earlier.calls if call.module in known.keys() - found.keys()] if earlier else []
    likeness = np.array([[_likeness(one.weight, other.weight) for other in old] for one in new])
    while likeness.size and likeness.max() > SAME_LAYER:
        at, was = np.unravel_index(likeness.argmax(), likeness.shape)
        found[new.pop(at).module] = known[old.pop(was).module]
        likeness = np.delete(np.delete(likeness, at, 0), was, 1)
    # The weights of the rest have changed places, or are new. They are paired in their order.
    for call in new:
        same_kind = [other for other in old if other.weight.ndim == call.weight.ndim]
        if same_kind:
            found[call.module] = known[same_kind[0].module]
            old = [other for other in old if other is not same_kind[0]]
        else:
            found[call.module], count = count, count + 1
    return {call.module: found[call.module] for call in calls}, count


def _likeness(new: Tensor, old: Tensor) -> float:
    """The cosine between the corners that two layers' weights share. A tiny corner says nothing."""
    if new.shape[2:] != old.shape[2:]:
        return 0.0
    corner = tuple(slice(min(sizes)) for sizes in zip(new.shape, old.shape, strict=True))
    a, b = as_array(new[corner]).ravel(), as_array(old[corner]).ravel()
    cosine = float(np.nan_to_num(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-30)))
    return cosine - len(a) ** -0.5


def _sampled(weight: Tensor) -> np.ndarray:
    if weight.is_cpu and weight.dtype == torch.float32:
        return np.ascontiguousarray(sample_of(weight.numpy(force=True).reshape(len(weight), -1)))
    return as_array(sample_of(weight.flatten(1)))


@dataclass(frozen=True, eq=False)
class Reading:
    """A model at one step."""

    net: FrozenNet
    calls: list[Call]
    wiring: Wiring
    shape: Hashable  # equal for two readings if nothing but the values of the weights has changed
    parameters: int

    @staticmethod
    def of(net: FrozenNet, calls: list[Call], x: Tensor, earlier: Reading | None) -> Reading:
        masked = [
            0 if call.mask is None else call.mask.numel() - int(call.mask.count_nonzero()) for call in calls
        ]
        shape = net.parameters, *masked, *((call.module, call.weight.shape) for call in calls)
        wiring = earlier.wiring if earlier and earlier.shape == shape else Wiring(net, x, earlier)
        return Reading(net, calls, wiring, shape, net.parameters - sum(masked))

    @cached_property
    def samples(self) -> dict[int, np.ndarray]:
        """A few weights of each unit. They are all that leaves the device on most steps."""
        parts = self.wiring.parts
        return {parts[call.module]: _sampled(call.weight) for call in self.calls if call.module in parts}

    @cached_property
    def last_weights(self) -> bytes:
        """A few weights of the last layer, which learns even where all the others are frozen."""
        return as_array(self.calls[-1].weight[0]).tobytes() if self.calls else b""

    @cached_property
    def layers(self) -> dict[int, LayerWeights]:
        wiring, calls = self.wiring, {call.module: call for call in self.calls}
        return {
            index: LayerWeights(
                incoming=as_array(calls[layer].weight.flatten(1)),
                bias=np.zeros(len(calls[layer].weight))
                if (bias := calls[layer].bias) is None
                else as_array(bias),
                feeds=wiring.feeds[layer],
                to_classes=self._to_classes(calls, layer),
                masked=self._masked(calls, layer),
            )
            for layer, index in wiring.parts.items()
        }

    def _to_classes(self, calls: dict[nn.Module, Call], layer: nn.Module) -> np.ndarray:
        """All 0 if the part reaches the classes by a way that is not drawn."""
        wiring = self.wiring
        weights = np.zeros(
            (wiring.outputs * (layer in wiring.answering), len(calls[layer].weight)), np.float32
        )
        for head, first in wiring.heads.items():
            for feed in wiring.feeds[head]:
                if feed.source == wiring.parts[layer]:
                    block = feed.weights(as_array(calls[head].weight.flatten(1)))
                    weights[first : first + len(block)] += block
        return np.vstack([-weights, weights]) / 2 if wiring.outputs == 1 else weights

    def _masked(self, calls: dict[nn.Module, Call], layer: nn.Module) -> np.ndarray:
        """The units whose incoming weights are all masked, or whose outgoing ones are."""
        wiring, index, own = self.wiring, self.wiring.parts[layer], calls[layer].mask
        masked: Any = (
            np.zeros(len(calls[layer].weight), bool) if own is None else ~as_array(own.flatten(1)).any(axis=1)
        )
        unread = []
        for reader in wiring.feeds:
            if index in wiring.sources(reader):
                mask, feeds = calls[reader].mask, [one for one in wiring.feeds[reader] if one.source == index]
                if mask is None or not feeds:
                    return np.asarray(masked)
                unread += [~feed.weights(as_array(mask.flatten(1))).any(axis=0) for feed in feeds]
        return np.asarray(masked | np.all(unread, axis=0) if unread else masked)
