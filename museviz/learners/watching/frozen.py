"""A PyTorch model as it was at one moment, which can be run without leaving a trace on the real one."""

from __future__ import annotations

import contextlib
import copy
import random
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from museviz._errors import InputError

DRAWN = (nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d)
_EVERY_MODULE_HAS = frozenset(vars(nn.Module()))
_PLAIN = frozenset([bool, int, float, str, tuple, type(None)])
_OUR_HOOK = -1  # PyTorch numbers hooks from 0.
_SHORT = 64  # A list this short may hold running statistics. A longer one is a history, which only grows.


class Call(NamedTuple):
    """A layer that took part in a forward pass, with the weights that it used, after any mask."""

    module: nn.Module
    weight: Tensor
    bias: Tensor | None
    mask: Tensor | None


class UserHooks:
    """Tells the hooks that are part of a model's answer from those that only take notes.

    Methods that reset units gather their statistics in forward hooks, which must not see our passes. So a
    new hook is left out until the user's own pass shows that it changes something.
    """

    def __init__(self) -> None:
        self._changes_values: dict[int, bool] = {}
        self._seen: set[int] = set()

    def needed(self, hooks: dict[int, Any]) -> dict[int, Any]:
        for key, hook in list(hooks.items()):
            if key not in self._changes_values:
                self._changes_values[key] = any(
                    one.__module__.startswith("torch.") for one in type(hook).__mro__
                )
                if not self._changes_values[key]:
                    hooks[key] = self._tried_once(hooks, key)
        self._seen.update(hooks)
        return {key: hook for key, hook in hooks.items() if self._changes_values[key]}

    def forget_removed(self) -> None:
        self._changes_values = {key: self._changes_values[key] for key in self._seen}
        self._seen = set()

    def _tried_once(self, hooks: dict[int, Any], key: int) -> Callable[..., Any]:
        hook = hooks[key]

        def stand_in(*arguments: Any) -> Any:
            hooks[key], output = hook, arguments[-1]
            version = output._version if isinstance(output, Tensor) and not output.is_inference() else None
            result = hook(*arguments)
            self._changes_values[key] = result is not None or (
                version is not None and version != output._version
            )
            return result

        return stand_in


class _Listener:
    """It is apart from the FrozenNet, so that no cycle of references keeps old weights in memory."""

    def __init__(self) -> None:
        self.calls: dict[nn.Module, Call] = {}
        self.tell: Callable[[nn.Module, Any, Tensor], None] | None = None

    def __call__(self, module: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        if module not in self.calls:
            self.calls[module] = Call(module, module.weight, module.bias, module._buffers.get("weight_mask"))
        if self.tell:
            self.tell(module, inputs, output)


class FrozenNet:
    """Copies of every module's attributes, with the tensors left on their device, and training switched off.

    For a forward pass the copies take the place of the modules' own attributes. Whatever the pass changes
    is then changed in the copies. They also outlast any surgery, so the net before a change can still be run.
    """

    def __init__(self, model: nn.Module, hooks: UserHooks, spare: FrozenNet | None = None) -> None:
        """The weights of a `spare` net, which is no longer needed, are overwritten to save new memory."""
        self.model, self._listener = model, _Listener()
        self._needs_gradients: bool = False
        self._spare: dict[int, Tensor] = spare._weights if spare and not spare._needs_gradients else {}
        self._weights: dict[int, Tensor] = {}  # by the id of the original, since layers may share one
        self._has_own_code = False
        self._states = {module: self._state_of(module, hooks) for module in model.modules()}
        self._spare = {}
        hooks.forget_removed()
        if not self._weights:
            raise InputError(f"{type(model).__name__} has no parameters, so there is nothing to watch.")
        first = next(iter(self._weights.values()))
        self.device, self.dtype = first.device, first.dtype
        self.parameters = sum(weight.numel() for weight in self._weights.values())

    def _state_of(self, module: nn.Module, hooks: UserHooks) -> dict[str, Any]:
        state = vars(module).copy()
        for name in state.keys() - _EVERY_MODULE_HAS:
            if type(state[name]) not in _PLAIN:
                state[name] = _copied(state[name])
        state["training"], state["_compiled_call_impl"] = False, None
        state["_modules"] = state["_modules"].copy()
        state["_buffers"] = {name: _copied(buffer) for name, buffer in state["_buffers"].items()}
        state["_parameters"] = {name: self._weight(one) for name, one in state["_parameters"].items()}
        for name in ("_forward_pre_hooks", "_forward_hooks"):
            state[name] = hooks.needed(state[name]) if state[name] else {}
        is_changed = "forward" in state or state["_forward_hooks"] or state["_forward_pre_hooks"]
        self._has_own_code |= bool(is_changed) or not type(module).__module__.startswith("torch.nn.modules.")
        if isinstance(module, DRAWN):
            state["_forward_hooks"][_OUR_HOOK] = self._listener
        return state

    def _weight(self, parameter: Tensor | None) -> Tensor | None:
        if parameter is None:
            return None
        if type(parameter) is nn.parameter.UninitializedParameter:
            raise InputError("The model has lazy layers with no weights yet. Call it on one batch first.")
        if (key := id(parameter)) not in self._weights:
            values, old = parameter.detach(), self._spare.get(key)
            fits = old is not None and _form(old) == _form(values)
            self._weights[key] = old.copy_(values) if old is not None and fits else values.clone()
        return self._weights[key]

    def own_input(self, x: Tensor) -> Tensor:
        """A copy that the model may change in place."""
        return x.detach().to(self.device, self.dtype if x.is_floating_point() else x.dtype, copy=True)

    def run(
        self, x: Tensor, tell: Callable[[nn.Module, Any, Tensor], None] | None = None
    ) -> tuple[Tensor, list[Call]]:
        """The outputs for an `own_input`, and the layers in the order of their use. `tell` hears each one."""
        self._listener.calls, self._listener.tell = {}, tell
        originals = [(module, vars(module)) for module in self._states]
        try:
            for module, state in self._states.items():
                object.__setattr__(module, "__dict__", state)
            with random_state_kept(self.device, self._has_own_code), _full_precision(self.device):
                output = self._forward(x)
        finally:
            for module, state in originals:
                object.__setattr__(module, "__dict__", state)
            self._listener.tell = None
        return _scores_in(output), list(self._listener.calls.values())

    def _forward(self, x: Tensor) -> Any:
        if not self._needs_gradients:
            try:
                with torch.no_grad():
                    return self.model(x)
            except RuntimeError as error:
                # Growing methods ask for the gradients of their activations as they go, with `retain_grad`.
                if "grad" not in str(error):
                    raise
        self._needs_gradients = True
        for weight in self._weights.values():
            weight.requires_grad_(weight.is_floating_point())
        with torch.enable_grad():
            return self.model(x)


def _form(tensor: Tensor) -> tuple[Any, ...]:
    return tensor.shape, tensor.dtype, tensor.device, tensor.is_inference()


def _copied(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Tensor):
        return value.detach().clone()
    if isinstance(value, torch.Generator):
        return value.clone_state()
    if isinstance(value, np.ndarray | np.random.Generator | np.random.RandomState | random.Random):
        return copy.deepcopy(value)
    if not isinstance(value, list | dict | set | deque):
        return value
    twin = copy.copy(value)
    if isinstance(twin, list | dict) and len(twin) <= _SHORT:
        for key in list(twin) if isinstance(twin, dict) else range(len(twin)):
            twin[key] = _copied(twin[key])
    return twin


def _scores_in(output: Any) -> Tensor:
    scores = output.get("logits") if isinstance(output, Mapping) else getattr(output, "logits", output)
    scores = scores[0] if isinstance(scores, tuple | list) and scores else scores
    if not isinstance(scores, Tensor):
        raise InputError(f"The model must return a tensor of class scores, not {type(output).__name__}.")
    return scores


@contextlib.contextmanager
def random_state_kept(device: torch.device, of_python: bool = True) -> Iterator[None]:
    """Some models draw random numbers even when they are not training.

    Only the user's own code could draw from Python or NumPy, whose states are slow to keep.
    """
    module = None if device.type == "cpu" else torch.get_device_module(device)
    of_torch, of_device = torch.default_generator.get_state(), module and module.get_rng_state(device)
    others = (random.getstate(), np.random.get_state()) if of_python else None
    try:
        yield
    finally:
        torch.default_generator.set_state(of_torch)
        if module:
            module.set_rng_state(of_device, device)
        if others:
            random.setstate(others[0])
            np.random.set_state(others[1])


def _full_precision(device: torch.device) -> contextlib.AbstractContextManager[Any]:
    if torch.is_autocast_enabled(device.type):
        return torch.autocast(device.type, enabled=False)
    return contextlib.nullcontext()


def as_array(tensor: Tensor) -> np.ndarray:
    return (tensor if tensor.dtype == torch.float32 else tensor.float()).numpy(force=True)
