"""MUSE-RNN at one moment, as pictures need it. It serves the compiled model and `Algorithm` alike."""

from __future__ import annotations

import dataclasses
from abc import abstractmethod

import numpy as np

from museviz.muse import equations
from museviz.muse.detectors import title_of
from museviz.muse.model import Layer, count_parameters
from museviz.muse.settings import MuseSettings
from museviz.runs.snapshot import Part, Plane, Snapshot

_LINKS = {"direct_x": "direct links", "direct_recent": "memory", "direct_y": "previous label"}


class NetSnapshot(Snapshot):
    title = "MUSE-RNN"
    settings: MuseSettings

    @abstractmethod
    def layer(self, index: int) -> Layer: ...

    @property
    @abstractmethod
    def scaling(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's running mean, and 1 / its deviation, or 0 for a constant."""

    @property
    @abstractmethod
    def y_prev(self) -> np.ndarray:
        """The feedback that the next row will get."""

    @property
    @abstractmethod
    def class_counts(self) -> np.ndarray: ...

    @property
    def detector(self) -> str:  # type: ignore[override]
        return title_of(self.settings.detector)

    @property
    def means(self) -> np.ndarray:
        return self.scaling[0]

    @property
    def deviations(self) -> np.ndarray:
        inverse_sd = self.scaling[1]
        return np.divide(1, inverse_sd, out=np.zeros(len(inverse_sd)), where=inverse_sd > 0)

    def answers(self, X: np.ndarray) -> np.ndarray:
        x = equations.standardise(X, self.means, self.deviations)
        return equations.forward(self.layer(self.winner).weights, x, self.y_prev, self.settings).p

    def pushes(self, raw: np.ndarray) -> dict[str, np.ndarray]:
        layer, x = self.layer(self.winner), equations.standardise(raw, self.means, self.deviations)
        weights = layer.weights
        _, H = equations.hidden(weights, x, self.y_prev, self.settings)
        links = equations.links(weights, x, self.y_prev)
        return {
            **{f"unit {layer.units[i]}": weights.V[:, i] * H[i] for i in np.argsort(layer.units)},
            **{
                title: getattr(weights, name) @ links[name] for name, title in _LINKS.items() if name in links
            },
            "bias": weights.c,
        }

    def part(self, index: int) -> Part:
        layer = self.layer(index)
        weights = layer.weights
        links = [a.ravel() for name, a in equations.learned(weights).items() if name.startswith("direct")]
        return Part(
            units=layer.units,
            ages=layer.ages,
            mean_activations=layer.mean_activations,
            incoming=weights.U,
            bias=weights.b,
            outgoing=weights.V,
            feedback=weights.R,
            recurs=self.settings.hyperplane and self.settings.learned_feedback,
            direct=np.concatenate(links) if links else None,
        )

    def parameters(self, parts: np.ndarray, units: np.ndarray) -> np.ndarray:
        return count_parameters(self.layer(0).weights, self.settings, parts, units)

    def surface(self, plane: Plane, size: int) -> np.ndarray:
        weights, cells = self.layer(self.winner).weights, (np.arange(size) + 0.5) / size
        x = self._inputs(plane, np.tile(cells, size), np.repeat(cells, size))
        # Single precision halves the time, and is plenty for colours.
        arrays = {
            name: a.astype(np.float32) for name, a in vars(weights).items() if isinstance(a, np.ndarray)
        }
        layer = dataclasses.replace(weights, **arrays)  # type: ignore[arg-type]
        y_prev = np.broadcast_to(self._neutral_feedback(), (len(x), len(weights.c)))
        with np.errstate(all="ignore"):
            p = equations.forward(layer, x.clip(-equations.CLIP, equations.CLIP), y_prev, self.settings).p
        return np.nan_to_num(p).reshape(size, size, len(weights.c))

    def unit_lines(self, index: int, plane: Plane) -> np.ndarray:
        weights, y_prev = self.layer(index).weights, self._neutral_feedback()
        corners = self._inputs(plane, np.array([1.0, 0, 0]), np.array([0.0, 1, 0]))
        if self.settings.hyperplane:
            d = equations.distance(weights, corners, y_prev, self.settings.learned_feedback)
        else:
            d = equations.forward(weights, corners, y_prev, self.settings).d
        return Plane.lines(d)

    def _inputs(self, plane: Plane, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Standardised rows for points of the plane, whose corners are (0, 0) and (1, 1)."""
        mean, inverse_sd = self.scaling
        x = np.zeros((len(u), len(mean)), np.float32)
        for feature, (low, high), share in ((plane.y, plane.y_range, v), (plane.x, plane.x_range, u)):
            if feature < x.shape[1]:
                x[:, feature] = (low + share * (high - low) - mean[feature]) * inverse_sd[feature]
        return x

    def _neutral_feedback(self) -> np.ndarray:
        """The class shares, so that the picture does not flip with every label."""
        counts = self.class_counts + 1
        return (counts / counts.sum()).astype(np.float32)
