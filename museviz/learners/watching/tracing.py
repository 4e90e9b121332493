"""Following one forward pass, to learn what each layer reads and what its units' values are."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from museviz.learners.watching.frozen import Call, FrozenNet

# After one of these operations, a column no longer stands for one unit of an earlier layer.
_MIXES = re.compile(
    "linear|conv|mm$|matmul|einsum|lstm|gru|rnn|attention|embedding|permute|transpose|flip|roll|shuffle|gather"
)
_JOINS = ("cat", "concat", "concatenate", "hstack")
# These may come before a unit's nonlinearity. After it, they would hide that the unit is silent.
_SMOOTHS = re.compile("norm|pool")
_PASSES_ON = re.compile("dropout|contiguous|clone|detach|^to$|^float$|^view|^reshape|^flatten")


class Lineage(NamedTuple):
    """Where a tensor's values come from. None stands for the model's input."""

    blocks: tuple[frozenset[nn.Module | None], ...]  # They lie end to end, and each is a sum of layers.
    mixed: bool = False
    is_probability: bool = False

    @property
    def sources(self) -> frozenset[nn.Module | None]:
        return frozenset().union(*self.blocks)


@dataclass
class Activation:
    """The values of a layer's units, as far as they have been followed. A channel's are averaged."""

    means: Tensor  # (rows, units)
    sizes: Tensor  # the same, of the absolute values
    positions: int  # how many values each unit has for one row
    is_nonlinear: bool = False
    is_final: bool = False


class Trace(NamedTuple):
    scores: Tensor
    calls: list[Call]
    reads: dict[nn.Module, Lineage]  # for each layer that can be drawn
    activations: dict[nn.Module, Activation]
    output: Lineage


def trace(net: FrozenNet, x: Tensor) -> Trace:
    x = net.own_input(x)
    with _Follower(x) as follower:
        scores, calls = net.run(x, follower.layer_ran)
    output = follower.lineages.get(scores, Lineage(()))
    return Trace(scores.detach(), calls, follower.reads, follower.activations, output)


class _Follower(TorchFunctionMode):
    """Sees every operation on a tensor, and hands the lineage of its inputs on to its results."""

    def __init__(self, x: Tensor) -> None:
        super().__init__()
        self.reads: dict[nn.Module, Lineage] = {}
        self.activations: dict[nn.Module, Activation] = {}
        self.lineages = WeakIdKeyDictionary({x: Lineage((frozenset([None]),))})
        self._owners = WeakIdKeyDictionary()  # the layer whose activation a tensor is, so far
        self._rows, self._is_ours = len(x), False

    def layer_ran(self, layer: nn.Module, inputs: Any, output: Tensor) -> None:
        read = self.lineages.get(inputs[0]) if inputs else None
        if read is None:
            return
        self._is_ours = True
        for source in read.sources & self.activations.keys():
            self.activations[source].is_final = True
        if layer not in self.reads and (activation := self._activation(layer, output)):
            self.reads[layer], self.activations[layer], self._owners[output] = read, activation, layer
        if layer in self.reads:
            self.lineages[output] = Lineage((frozenset([layer]),))
        self._is_ours = False

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        if self._is_ours:
            return result
        name = getattr(function, "__name__", "")
        given = [one for one in _tensors_in([*args, *(kwargs or {}).values()]) if one in self.lineages]
        if given:
            lineage = _combined(name, [self.lineages[one] for one in given])
            for made in _tensors_in([args[0] if name == "__setitem__" else result]):
                self._follow_activation(name, given, made, lineage)
                self.lineages[made] = lineage
        return result

    def _follow_activation(self, name: str, given: list[Tensor], made: Tensor, lineage: Lineage) -> None:
        """A unit's value is the last one that comes from its layer alone, and has that layer's shape."""
        layer = next((self._owners[one] for one in given if one in self._owners), None)
        if layer is None or (so_far := self.activations[layer]).is_final or not made.is_floating_point():
            return
        smooths = bool(_SMOOTHS.search(name))
        if lineage.sources != {layer} or lineage.mixed or (smooths and so_far.is_nonlinear):
            so_far.is_final = True
        elif _PASSES_ON.search(name):
            self._owners[made] = layer
        elif activation := self._activation(layer, made):
            activation.is_nonlinear, activation.positions = not smooths, so_far.positions
            self.activations[layer], self._owners[made] = activation, layer

    def _activation(self, layer: Any, values: Tensor) -> Activation | None:
        units, is_linear = len(layer.weight), isinstance(layer, nn.Linear)
        if values.ndim < 2 or values.shape[-1 if is_linear else 1] != units:
            return None
        if not units or values.numel() % (self._rows * units):
            return None
        table = values.detach().movedim(-1 if is_linear else 1, -1).reshape(self._rows, -1, units).float()
        if table.shape[1] == 1:
            return Activation(table[:, 0].clone(), table[:, 0].abs(), 1)
        return Activation(table.mean(dim=1), table.abs().mean(dim=1), table.shape[1])


def _tensors_in(values: Any) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, torch.Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors_in(value)


def _combined(name: str, lineages: list[Lineage]) -> Lineage:
    mixed = bool(_MIXES.search(name)) or any(one.mixed for one in lineages)
    if name in _JOINS:
        return Lineage(tuple(block for one in lineages for block in one.blocks), mixed)
    if len({len(one.blocks) for one in lineages}) > 1:
        return Lineage((frozenset().union(*(one.sources for one in lineages)),), True)
    blocks = tuple(frozenset().union(*same) for same in zip(*(one.blocks for one in lineages), strict=True))
    reshapes = bool(_PASSES_ON.search(name)) or name in ("squeeze", "__getitem__")
    return Lineage(blocks, mixed, name in ("softmax", "sigmoid") or (reshapes and lineages[0].is_probability))
