"""MUSE-RNN at one moment, as pictures need it. It serves the compiled model and `Algorithm` alike."""

from __future__ import annotations

import dataclasses
from abc import abstractmethod

import numpy as np

from museviz.engine.model import Layer, count_parameters
from museviz.muse import equations
from museviz.muse.detectors import title_of
from museviz.muse.settings import MuseSettings
from museviz.runs.explaining.plane import CORNERS, Plane
from museviz.runs.recording.snapshot import Part, Snapshot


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
    def blend_weights(self) -> np.ndarray:
        """One for each opinion of `blended`. It is empty if there is no blend."""
        return np.zeros(0)

    def blended(self, raw: np.ndarray) -> np.ndarray | None:
        """(S, 4) what the winner, the last label, the near rows and the backup add to a row's logits."""
        return None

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

    def activations(self, X: np.ndarray) -> list[np.ndarray]:
        x = self._scaled(X).clip(-equations.CLIP, equations.CLIP)
        y_prev = np.broadcast_to(self._neutral_feedback(), (len(x), len(self.y_prev)))
        layers = (self._weights(index) for index in range(len(self.sizes)))
        return [equations.hidden(weights, x, y_prev, self.settings)[1] for weights in layers]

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
        return self.part_surface(self.winner, plane, size)

    def part_surface(self, index: int, plane: Plane, size: int, without: int | None = None) -> np.ndarray:
        p = self._over(plane, size, self._weights(index, without)).p
        return np.nan_to_num(p).reshape(size, size, p.shape[1])

    def part_answer(self, index: int, x: np.ndarray, without: int | None = None) -> int:
        scaled = self._scaled(x[None]).clip(-equations.CLIP, equations.CLIP)[0]
        return int(
            equations.forward(self._weights(index, without), scaled, self.y_prev, self.settings).p.argmax()
        )

    def unit_answers(self, index: int, plane: Plane, size: int) -> np.ndarray:
        return np.nan_to_num(self._over(plane, size, self._weights(index)).H).T.reshape(-1, size, size)

    def unit_lines(self, index: int, plane: Plane) -> np.ndarray:
        weights, y_prev = self._weights(index), self._neutral_feedback()
        corners = self._scaled(plane.rows(CORNERS, weights.U.shape[1]))
        return Plane.lines(equations.hidden(weights, corners, y_prev, self.settings)[0])

    def _weights(self, index: int, without: int | None = None) -> equations.Weights:
        """A unit that is switched off is held at its mean activation, as pruning it would be made up for."""
        layer = self.layer(index)
        if without is None or not (off := layer.units == without).any():
            return layer.weights
        V, c = layer.weights.V, layer.weights.c
        return dataclasses.replace(layer.weights, V=V * ~off, c=c + V[:, off] @ layer.mean_activations[off])

    def _over(self, plane: Plane, size: int, weights: equations.Weights) -> equations.Forward:
        # Single precision halves the time, and is plenty for colours.
        x = self._scaled(plane.rows(Plane.grid(size), weights.U.shape[1])).astype(np.float32)
        arrays = {
            name: a.astype(np.float32) for name, a in vars(weights).items() if isinstance(a, np.ndarray)
        }
        layer = dataclasses.replace(weights, **arrays)  # type: ignore[arg-type]
        y_prev = np.broadcast_to(self._neutral_feedback(), (len(x), len(weights.c)))
        with np.errstate(all="ignore"):
            return equations.forward(layer, x.clip(-equations.CLIP, equations.CLIP), y_prev, self.settings)

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        mean, inverse_sd = self.scaling
        return np.nan_to_num((X[:, : len(mean)] - mean) * inverse_sd)

    def _neutral_feedback(self) -> np.ndarray:
        """The class shares, so that the picture does not flip with every label."""
        counts = self.class_counts + 1
        return (counts / counts.sum()).astype(np.float32)
