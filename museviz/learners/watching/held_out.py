"""The held-out rows of a watch, and the checks on what the user gives."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.learners.watching.frozen import Call, FrozenNet, random_state_kept
from museviz.runs.explaining.plane import Plane
from museviz.runs.explaining.planes import SAMPLE, plane_of

VALUES_AT_ONCE = 2**20  # of the inputs, in one forward pass


class HeldOut:
    """Rows that the model does not learn from. They stay on the device where they were given."""

    def __init__(self, data: Any, net: FrozenNet) -> None:
        named = data if isinstance(data, Dataset) else None
        X, y = (named.X, named.codes) if named else _pair(data)
        self.X = as_tensor(X, "The held-out X").detach()
        if self.X.ndim < 2 or not len(self.X):
            raise InputError(
                f"The held-out X must have a row for each example, not the shape {_shape(self.X)}."
            )
        if not self.X.isfinite().all():
            raise InputError(
                "The held-out X has missing or infinite values. Fill them in as you do for training."
            )
        sides = [side for side in self.X.shape[1:] if side > 1]
        is_image = len(sides) == 2 and self.X.shape[-2:] == tuple(sides) and min(sides) >= 8
        self.image_shape = named.image_shape if named else (sides[0], sides[1]) if is_image else None
        convolves = any(isinstance(module, torch.nn.Conv2d) for module in net.model.modules())
        if named and named.image_shape and convolves and not _takes(net, self.X[:2]):
            self.X = self.X.reshape(-1, 1, *named.image_shape)

        outputs = checked_pass(net, self.X[:3], "the held-out rows")[0][0].numel()
        self.labels, self._class_names = labels_of(as_tensor(y, "The held-out y"), len(self.X)), []
        if named and set(named.classes) <= set(range(max(outputs, 2))):
            self.labels = np.array([*named.classes, -1], int)[named.codes]
        elif named:
            self._class_names = list(named.classes)
        check_classes(self.labels, outputs)
        if not (self.labels >= 0).any():
            raise InputError("The held-out rows have no labels.")
        self.name = named.name if named else ""
        columns = named.feature_names if named else getattr(X, "columns", None)
        count = math.prod(self.X.shape[1:])
        self.features = (
            tuple(f"x{at + 1}" for at in range(count)) if columns is None else tuple(map(str, columns))
        )
        self._grids: dict[int, Tensor] = {}

    def classes(self, count: int) -> tuple[Any, ...]:
        return tuple(self._class_names) if len(self._class_names) == count else tuple(range(count))

    @property
    def rows_at_once(self) -> int:
        return max(VALUES_AT_ONCE // len(self.features), 16)

    def grid(self, size: int) -> Tensor:
        """The rows that the cells of the plane stand for."""
        assert self.plane is not None
        if size not in self._grids:
            rows = self.plane.rows(Plane.grid(size), len(self.features))
            self._grids[size] = torch.as_tensor(rows, dtype=torch.float32).reshape(-1, *self.X.shape[1:])
        return self._grids[size]

    @cached_property
    def plane(self) -> Plane | None:
        """None for rows of whole numbers, such as tokens, since nothing lies between two of those."""
        if not self.X.is_floating_point():
            return None
        step = -(-len(self.X) // SAMPLE)
        X, labels = self.X[::step].flatten(1).float().cpu().numpy(), self.labels[::step].tolist()
        names = self._class_names or range(max(labels) + 1)
        y = [names[label] if label >= 0 else None for label in labels]
        return plane_of(Dataset(X, y, feature_names=self.features, image_shape=self.image_shape))


def _pair(data: Any) -> tuple[Any, Any]:
    if isinstance(data, torch.utils.data.TensorDataset):
        data = data.tensors
    elif isinstance(data, torch.utils.data.Dataset) and hasattr(data, "__len__"):
        with random_state_kept(torch.device("cpu")):
            data = torch.utils.data.default_collate([data[at] for at in range(len(data))])
    if not isinstance(data, tuple | list) or len(data) != 2:
        hint = " For a DataLoader, give its .dataset." * isinstance(data, torch.utils.data.DataLoader)
        raise InputError(
            f"data must be held-out rows, as (X, y) or a Dataset, not {type(data).__name__}.{hint}"
        )
    return data[0], data[1]


def as_tensor(values: Any, name: str) -> Tensor:
    if isinstance(values, Tensor):
        return values
    try:
        return torch.from_numpy(np.array(values))
    except (TypeError, ValueError, RuntimeError):
        raise InputError(f"{name} must be a tensor or an array of numbers.") from None


def _shape(tensor: Tensor) -> tuple[int, ...]:
    return tuple(tensor.shape)


def _takes(net: FrozenNet, x: Tensor) -> bool:
    try:
        net.run(net.own_input(x))
    except RuntimeError:
        return False
    return True


def checked_pass(net: FrozenNet, x: Tensor, what: str) -> tuple[Tensor, list[Call]]:
    """The class scores for some rows and the layers that made them, or an InputError."""
    title = type(net.model).__name__
    try:
        scores, calls = net.run(net.own_input(x))
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{title} cannot take {what}, each of shape {_shape(x)[1:]}: {error}") from error
    if scores.ndim not in (1, 2) or len(scores) != len(x) or not scores.is_floating_point():
        raise InputError(
            f"{title} is no classifier: for {len(x):,} rows it gives the shape {_shape(scores)}, and not "
            "a score for each row and class."
        )
    return scores, calls


def labels_of(y: Tensor, rows: int) -> np.ndarray:
    """Class numbers, with -1 for none. Soft or one-hot labels count as their likeliest class."""
    if y.ndim not in (1, 2) or len(y) != rows:
        raise InputError(
            f"There are {rows:,} rows, so y must have {rows:,} labels, not the shape {_shape(y)}."
        )
    if y.ndim == 1 and y.dtype == torch.int64:
        return np.maximum(y.cpu().numpy(), -1)
    values = y.detach().cpu().double().numpy().reshape(rows, -1)
    if values.shape[1] > 1 and values.min() >= 0 and np.allclose(values.sum(axis=1), 1, atol=0.01):
        return np.asarray(values.argmax(axis=1))
    if values.shape[1] > 1 or (values != values.round()).any():
        raise InputError("y must hold one class number for each row. museviz watches classifiers only.")
    return np.maximum(values[:, 0].astype(int), -1)


def check_classes(labels: np.ndarray, outputs: int) -> None:
    if labels.max() >= max(outputs, 2):
        raise InputError(
            f"There is a label {labels.max()}, but the model scores only {max(outputs, 2)} classes. It must "
            "be a classifier with one output for each class, and the classes must be numbered from 0."
        )
