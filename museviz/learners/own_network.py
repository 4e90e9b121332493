"""A user's `Network` as a Learner. Its events are found by comparing its parts before and after it learns."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.learners.outside import OutsideLearner
from museviz.learners.outside_words import OutsideExplainer
from museviz.muse.equations import Moments, standardise
from museviz.runs.explaining.plane import CORNERS, Plane
from museviz.runs.recording.network import Network
from museviz.runs.recording.record import GROW, NEW_LAYER, PRUNE
from museviz.runs.recording.recorder import Lesson
from museviz.runs.recording.snapshot import Part
from museviz.runs.recording.tracer import Tracer

RECENT_ROWS = 50  # A unit's mean activation is taken over this many.


class NetworkLearner(OutsideLearner):
    explainer = OutsideExplainer()
    net: Network

    def __init__(self, net: Network, features: tuple[str, ...], classes: tuple[Any, ...]) -> None:
        super().__init__(net, features, classes)
        self._refuse_unless(bool(classes))
        net.start(len(features), len(classes))
        self.part_name, self.reasons = net.part_name, tuple[str, ...]()
        self.scaler, self._recent = Moments(len(features)), np.zeros((0, len(features)))
        self._changes: list[tuple[int, Any]] = []  # a fork's settings, each from its row on
        # For each part, the number of each unit and the row of its birth.
        self._born = [dict.fromkeys(units, 0) for units in self._units()]
        self._winner = net.winner

    @property
    def settings(self) -> Any:  # type: ignore[override]
        return self.net.settings

    @property
    def call(self) -> str:
        return repr(self.net)

    @property
    def winner(self) -> int:
        return self._winner

    @property
    def sizes(self) -> list[int]:
        return [len(born) for born in self._born]

    def widen(self, features: int, classes: int) -> None:
        self._refuse_unless((features, classes) == self.width)

    def predict(self, x: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
        p = self.answers(x[None])[0]
        return int(p.argmax()), p, x

    def answers(self, X: np.ndarray) -> np.ndarray:
        p = np.asarray(self.net.probabilities(self.scaled(X)), float)
        if p.shape != (wanted := (len(X), self.width[1])):
            raise InputError(
                f"{self.title}.probabilities must give an array of shape {wanted}, not {p.shape}."
            )
        return p

    def learn(self, chunk: list[Lesson], tracer: Tracer) -> None:
        X, y = self.labelled(chunk)
        for x in X:
            self.scaler.add(x)
        if len(y):
            self._recent, self.net.reason = np.vstack([self._recent, X])[-RECENT_ROWS:], ""
            self.net.learn(self.scaled(X), y)
            self._winner = self.net.winner
            if (units := self._units()) != [list(born) for born in self._born]:
                self._record_changes(units, tracer)

    def part(self, index: int) -> Part:
        born, seen = self._born[index], self.activations(self._recent)[index]
        return dataclasses.replace(
            self.net.parts()[index],
            units=np.array(list(born)) + 1,
            ages=self.row - np.array(list(born.values())),
            mean_activations=np.abs(seen).sum(axis=0) / max(len(seen), 1),
        )

    @property
    def deviations(self) -> np.ndarray:
        return self.scaler.sd

    def pushes(self, raw: np.ndarray) -> dict[str, np.ndarray]:
        """The units of the part that is learning, through their outgoing weights, and whatever is left."""
        part, H = self.part(self.winner), self.activations(raw[None])[self.winner][0]
        if not (p := self.answers(raw[None])[0]).all() or part.outgoing.shape != (len(p), len(H)):
            return {}
        units = {f"unit {number}": part.outgoing[:, i] * H[i] for i, number in enumerate(part.units)}
        return {**units, "bias and the rest": np.log(p) - part.outgoing @ H}

    def activations(self, X: np.ndarray) -> list[np.ndarray]:
        return self.net.activations(self.scaled(X if len(X) else self.scaler.mean[None]))

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return standardise(X, self.scaler.mean, self.scaler.sd)

    def parameters(self, parts: np.ndarray, units: np.ndarray) -> np.ndarray:
        """Exact for the net as it is; for any other size, in proportion to the units."""
        return units * self.net.parameters // max(sum(self.sizes), 1)

    def unit_answers(self, index: int, plane: Plane, size: int) -> np.ndarray:
        return self.activations(plane.rows(Plane.grid(size), self.width[0]))[index].T.reshape(-1, size, size)

    def unit_lines(self, index: int, plane: Plane) -> np.ndarray:
        part, mean, sd = self.net.parts()[index], self.scaler.mean, self.scaler.sd
        if part.incoming.shape[1] != len(mean):
            return np.zeros((len(part.bias), 3))
        corners = np.nan_to_num(plane.rows(CORNERS, len(mean)) - mean) / np.where(sd > 0, sd, np.inf)
        return Plane.lines(corners @ part.incoming.T + part.bias)

    def plan(self) -> tuple[list[tuple[int, Any]], list[tuple[int, str, int]]]:
        return self._changes, []

    def schedule(self, row: int, settings: Any | None, orders: list[tuple[int, int]]) -> None:
        if orders:
            raise InputError(
                f"A fork of {self.title} can change its settings, but not force or forbid events."
            )
        if settings is not None:
            self._changes = [*(change for change in self._changes if change[0] < row), (row, settings)]

    def catch_up(self) -> None:
        while self._changes and self._changes[0][0] <= self.row:
            self.net.settings = self._changes.pop(0)[1]

    def _refuse_unless(self, fits: bool) -> None:
        if not fits:
            raise InputError(
                f"{self.title} must know all its features and classes at the start. "
                "For a live stream, name them in LiveRun's classes= and features=."
            )

    def _units(self) -> list[list[int]]:
        """The number of each unit in each part, counted from 0."""
        parts = self.net.parts()
        return [
            [int(n) - 1 for n in part.units] if len(part.units) else [*range(len(part.bias))]
            for part in parts
        ]

    def _record_changes(self, units: list[list[int]], tracer: Tracer) -> None:
        if len(units) < len(self._born) or not all(units):
            raise InputError(f"{self.title}.parts() must keep every part, each with at least one unit.")
        row = self.learned - 1
        self.reasons += (str(self.net.reason),)
        facts: dict[str, Any] = {
            "row": row,
            "effective": self.row,
            "source": -1,
            "candidates": len(self.reasons),
        }
        facts |= dict.fromkeys(("activation", "saliency", "gini_before", "gini_after"), np.nan)
        for layer, now in enumerate(units):
            if layer == len(self._born):
                if now != [*range(len(now))]:
                    raise InputError(f"The units of a new part of {self.title} must be numbered from 1 up.")
                self._born.append(dict.fromkeys(now, row))
                tracer.add_event(kind=NEW_LAYER, layer=layer, units=len(now), **facts)
            born, size = self._born[layer], len(self._born[layer])
            changes = [(GROW, n) for n in now if n not in born] + [(PRUNE, n) for n in born if n not in now]
            for kind, unit in changes:
                size += 1 if kind == GROW else -1
                tracer.add_event(kind=kind, layer=layer, unit=unit, units=size, **facts)
            self._born[layer] = {unit: born.get(unit, row) for unit in now}
