"""An IALResult as JSON values and a few plain arrays, for saved files. Nothing read back is trusted."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.ial.kernel.constants import STRIP
from museviz.ial.network import (
    GROWTH_STOPS,
    PHASE_STOPS,
    Network,
    Phase,
    SubNetwork,
    step_places,
    weight_count,
)
from museviz.ial.ordering import Ordering
from museviz.ial.result import IALResult
from museviz.ial.rows import Scaler, Split
from museviz.ial.settings import IALSettings
from museviz.ial.wilks import WilksOrdering

VERSION = 1


def to_state(result: IALResult) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Labels other than text, numbers and booleans, such as dates, are stored as their text."""
    networks = [result.first_pass, *result.networks] if result.first_pass else result.networks
    parts = [part for network in networks for part in network.parts]
    phases = [phase for part in parts for phase in part.phases]
    header = {
        "version": VERSION,
        "settings": result.settings.as_dict(),
        "given": result.given,
        "name": result.name,
        "feature_names": result.feature_names,
        "classes": [label if _is_plain(label) else str(label) for label in result.classes],
        "image_shape": result.image_shape and list(result.image_shape),
        "notes": result.notes,
        "first_pass": result.first_pass is not None,
        "top": result.network.top is not None,
    }
    arrays = {
        "learned": result.learned,
        **{f"{name}_rows": rows for name, rows in result.rows._asdict().items()},
        "scaler": np.array([result.scaler.low, result.scaler.span, result.scaler.fill]),
        "order": result.ordering.order,
        "variances": np.vstack([result.ordering.between, result.ordering.within]),
        "group_sizes": np.array([len(group) for group in result.groups]),
        "errors": np.array([result.training_error, result.validation_error, result.test_error]),
        "parts": np.array([(len(p.phases), len(p.weights), GROWTH_STOPS.index(p.stop)) for p in parts]),
        "part_errors": np.array([(p.training_error, p.validation_error, p.test_error) for p in parts]),
        "phases": np.array([(phase.epochs, PHASE_STOPS.index(phase.stop)) for phase in phases]),
        "training_curves": np.concatenate([phase.training_curve for phase in phases]),
        "validation_curves": np.concatenate([phase.validation_curve for phase in phases]),
        "weights": np.concatenate([flat for part in parts for flat in part.weights]),
    }
    optional = {
        "contributions": result.contributions,
        "stand_ins": result.scaler.stand_ins,
        "feature_numbers": np.array(result.feature_numbers, np.int64),
        "centres": result.ordering.centres,
        "wilks_ratios": result.wilks.ratios if result.wilks else None,
    }
    return header, arrays | {name: array for name, array in optional.items() if array is not None}


def from_state(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> IALResult:
    """The result that `to_state` was given. Raises InputError if the pieces do not fit together."""
    _require(isinstance(header, Mapping), "header")
    if header.get("version") != VERSION:
        raise InputError(f"This saved result is not in version {VERSION} of the format. Try a newer museviz.")
    settings = IALSettings().changed(**_field(header, "settings", dict))
    names, classes = _texts(header, "feature_names"), _field(header, "classes", list)
    _require(all(_is_plain(label) for label in classes), "classes")
    _require(header.get("given") in (None, "order", "groups"), "given")
    features = len(names)

    learned = _array(arrays, "learned", np.int64, None)
    _require(len(learned) >= 2 and (np.diff(learned) > 0).all() and learned[-1] < len(classes), "learned")
    order = _array(arrays, "order", np.int64, features)
    _require(features > 0 and np.array_equal(np.sort(order), np.arange(features)), "order")
    sizes = _array(arrays, "group_sizes", np.int64, None).tolist()
    _require(all(sizes) and sum(sizes) == features, "group_sizes")
    variances = _array(arrays, "variances", np.float64, 1 + len(learned), features)
    _require((variances >= 0).all(), "variances")
    errors = _array(arrays, "errors", np.float64, 3, gaps=True).tolist()
    centres = wilks = None
    if "centres" in arrays:
        centres = _array(arrays, "centres", np.float64, len(learned), features, gaps=True)
    if settings.criterion == "wilks":
        ratios = _array(arrays, "wilks_ratios", np.float64, None, features)
        _require(0 < len(ratios) <= features and ((ratios >= 0) & (ratios <= 1)).all(), "wilks_ratios")
        wilks = WilksOrdering(order, ratios)

    reader = _NetworkReader(arrays, order, len(learned), settings.own_group)
    first_pass = reader.network([1] * features, top=False) if _field(header, "first_pass", bool) else None
    networks = tuple(reader.network(sizes, _field(header, "top", bool)) for _ in range(settings.networks))
    reader.finish()
    return IALResult(
        settings=settings,
        given=header.get("given"),
        name=_field(header, "name", str),
        feature_names=names,
        classes=classes,
        image_shape=_image_shape(header.get("image_shape"), features),
        learned=learned,
        rows=Split(*(_array(arrays, f"{name}_rows", np.int64, None) for name in Split._fields)),
        feature_numbers=_feature_numbers(arrays, features),
        scaler=_scaler(arrays, features),
        ordering=Ordering(order, variances[0], variances[1:], centres),
        wilks=wilks,
        contributions=_array(arrays, "contributions", np.float64, features)
        if "contributions" in arrays
        else None,
        first_pass=first_pass,
        networks=networks,
        training_error=errors[0],
        validation_error=errors[1],
        test_error=errors[2],
        notes=_texts(header, "notes"),
    )


class _NetworkReader:
    """Cuts the joined arrays back into networks, in the order in which they were written."""

    def __init__(
        self, arrays: Mapping[str, np.ndarray], order: np.ndarray, outputs: int, own_group: bool
    ) -> None:
        self.order, self.outputs, self.own_group = order, outputs, own_group
        self.unread = {
            "parts": _array(arrays, "parts", np.int64, None, 3),
            "part_errors": _array(arrays, "part_errors", np.float64, None, 3, gaps=True),
            "phases": _array(arrays, "phases", np.int64, None, 2),
            "training_curves": _array(arrays, "training_curves", np.float64, None),
            "validation_curves": _array(arrays, "validation_curves", np.float64, None),
            "weights": _array(arrays, "weights", np.float32, None),
        }

    def network(self, sizes: list[int], top: bool) -> Network:
        subnetworks = tuple(self._part(*places) for places in step_places(sizes, self.own_group))
        _require(subnetworks[0].kept, "parts")
        everything = range(len(self.order) + self.outputs)
        return Network(
            self.order, self.outputs, subnetworks, self._part(everything, everything) if top else None
        )

    def finish(self) -> None:
        for name, rest in self.unread.items():
            _require(len(rest) == 0, name)

    def _part(self, imports: range, reads: range) -> SubNetwork:
        tried, kept, stop = self._take("parts", 1)[0].tolist()
        _require(tried >= max(kept, 1) and stop < len(GROWTH_STOPS), "parts")
        _require(tried > 1 or GROWTH_STOPS[stop] != "no gain", "parts")
        counts = (weight_count(len(reads if i else imports), self.outputs, i > 0) for i in range(kept))
        phases = tuple(self._phase(*line) for line in self._take("phases", tried).tolist())
        weights = tuple(self._take("weights", count) for count in counts)
        errors = self._take("part_errors", 1)[0].tolist()
        return SubNetwork(imports, reads, phases, weights, GROWTH_STOPS[stop], *errors)

    def _phase(self, epochs: int, stop: int) -> Phase:
        _require(epochs >= STRIP and stop < len(PHASE_STOPS), "phases")
        curves = self._take("training_curves", epochs), self._take("validation_curves", epochs // STRIP)
        return Phase(*curves, PHASE_STOPS[stop])

    def _take(self, name: str, count: int) -> np.ndarray:
        _require(count <= len(self.unread[name]), name)
        taken, self.unread[name] = self.unread[name][:count], self.unread[name][count:]
        return taken


def _require(sound: Any, name: str) -> None:
    if not sound:
        raise InputError(
            f"This saved result is damaged: {name!r} is missing or does not fit. Train and save again."
        )


def _is_plain(label: Any) -> bool:
    return isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label))


def _field(header: Mapping[str, Any], name: str, kind: type) -> Any:
    _require(isinstance(header.get(name), kind), name)
    return header[name]


def _texts(header: Mapping[str, Any], name: str) -> list[str]:
    texts = _field(header, name, list)
    _require(all(isinstance(text, str) for text in texts), name)
    return texts


def _scaler(arrays: Mapping[str, np.ndarray], features: int) -> Scaler:
    low, span, fill = _array(arrays, "scaler", np.float64, 3, features)
    _require((span > 0).all(), "scaler")
    if "stand_ins" not in arrays:
        return Scaler(low, span, fill)
    stand_ins = _array(arrays, "stand_ins", np.float64, 3, features, gaps=True)
    _require(not np.isinf(stand_ins).any(), "stand_ins")
    return Scaler(low, span, fill, stand_ins)


def _feature_numbers(arrays: Mapping[str, np.ndarray], features: int) -> list[int]:
    """Formats 1 and 2 have none, and count their features from 1."""
    if "feature_numbers" not in arrays:
        return list(range(1, features + 1))
    numbers = _array(arrays, "feature_numbers", np.int64, features)
    _require((np.diff(numbers, prepend=0) > 0).all(), "feature_numbers")
    return numbers.tolist()


def _image_shape(shape: Any, features: int) -> tuple[int, int] | None:
    if shape is None:
        return None
    whole = isinstance(shape, list) and all(isinstance(side, int) and side > 0 for side in shape)
    _require(whole and len(shape) == 2 and math.prod(shape) == features, "image_shape")
    return shape[0], shape[1]


def _array(
    arrays: Mapping[str, np.ndarray], name: str, dtype: type, *shape: int | None, gaps: bool = False
) -> np.ndarray:
    """The array, checked. None in `shape` is any length; `gaps` allows NaN; integers are never negative."""
    _require(name in arrays, name)
    array = np.asarray(arrays[name])
    _require(array.dtype == dtype and array.ndim == len(shape), name)
    _require(all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)), name)
    _require((array >= 0).all() if dtype is np.int64 else gaps or np.isfinite(array).all(), name)
    return array
