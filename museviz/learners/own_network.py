"""A user's `Network` as a Learner. Its events are found by comparing its parts before and after it learns."""

from __future__ import annotations

import contextlib
import dataclasses
import graphlib
from itertools import pairwise
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.learners.outside import OutsideLearner
from museviz.learners.outside_words import OutsideExplainer, doubt_sentence
from museviz.learners.unit_tracker import LayerWeights, UnitTracker, record_changes, sample_of
from museviz.muse.equations import Moments, standardise
from museviz.runs.explaining.plane import CORNERS, Plane
from museviz.runs.recording.network import Network
from museviz.runs.recording.recorder import Lesson
from museviz.runs.recording.snapshot import Part
from museviz.runs.recording.tracer import Tracer
from museviz.runs.recording.wiring import INPUTS, feeds_of

RECENT_ROWS = 50  # A unit's mean activation is taken over this many.
MOST_NOTES = 50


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
        self._layers = self._weights_of(self._parts())
        self._tracker, self._winner = UnitTracker(self._layers), net.winner
        self._parameter_counts = {(len(self.sizes), sum(self.sizes)): self._parameters()}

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
        return self._tracker.sizes

    @property
    def stacked(self) -> bool:
        return any(part.reads != (INPUTS,) for part in self._parts())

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
            before, self._layers = self._layers, self._weights_of(self._parts())
            if not self._only_learned(before):
                self._record_changes(before, tracer)

    def part(self, index: int) -> Part:
        roster, seen = self._tracker.rosters[index], self.activations(self._recent)[index]
        return dataclasses.replace(
            self._parts()[index],
            units=roster.numbers,
            ages=self.row - roster.born,
            mean_activations=np.abs(seen).sum(axis=0) / max(len(seen), 1),
        )

    @property
    def deviations(self) -> np.ndarray:
        return self.scaler.sd

    def activations(self, X: np.ndarray) -> list[np.ndarray]:
        return self.net.activations(self.scaled(X if len(X) else self.scaler.mean[None]))

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return standardise(X, self.scaler.mean, self.scaler.sd)

    def parameters(self, parts: np.ndarray, units: np.ndarray) -> np.ndarray:
        """Exact for every size that the net has had."""
        counts = self._parameter_counts | {(len(self.sizes), sum(self.sizes)): self._parameters()}
        return np.vectorize(lambda *size: counts.get(size, 0))(parts, units)

    def _parameters(self) -> int:
        """Unless the user counts them, weights between two parts count once, though both may list them."""
        is_ours = type(self.net).parameters is Network.parameters
        return sum(part.weight_count for part in self._parts()) if is_ours else self.net.parameters

    def unit_answers(self, index: int, plane: Plane, size: int) -> np.ndarray:
        return self.activations(plane.rows(Plane.grid(size), self.width[0]))[index].T.reshape(-1, size, size)

    def unit_lines(self, index: int, plane: Plane) -> np.ndarray:
        part, mean, sd = self._parts()[index], self.scaler.mean, self.scaler.sd
        if part.reads != (INPUTS,) or part.incoming.shape[1] != len(mean):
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

    def _parts(self) -> list[Part]:
        """The net's parts. One that plainly reads the part before it need not say so."""
        parts = list(self.net.parts())
        for index, (before, part) in enumerate(pairwise(list(parts)), 1):
            if part.reads != (INPUTS,) or part.incoming.shape[1] != len(before.bias):
                continue
            listed_twice = part.incoming.any() and np.array_equal(before.outgoing, part.incoming)
            if listed_twice or part.incoming.shape[1] != self.width[0]:
                parts[index] = dataclasses.replace(part, reads=[index - 1])
            if listed_twice:
                parts[index - 1] = dataclasses.replace(parts[index - 1], outgoing=np.zeros(0))
        return parts

    def _weights_of(self, parts: list[Part]) -> dict[int, LayerWeights]:
        """Copies of the parts' weights, each part after those that it reads."""
        widths = {INPUTS: self.width[0], **{index: len(part.bias) for index, part in enumerate(parts)}}
        layers = {}
        for index in self._in_order(parts):
            part = parts[index]
            if np.ndim(part.incoming) != 2 or not len(part.incoming) == len(part.bias) > 0:
                raise InputError(
                    f"Each part of {self.title} needs at least one unit, and for each unit a bias and a row "
                    "of incoming weights."
                )
            feeds = feeds_of({source: widths[source] for source in part.reads}, part.incoming.shape[1])
            numbers = np.array(part.units, int) if len(part.units) else None
            incoming = part.incoming.copy() if numbers is None else part.incoming[:, :0]
            to_classes = (
                part.outgoing.copy() if part.outgoing.shape[1] == len(incoming) else incoming[:, :0].T
            )
            feeds = feeds if numbers is None else []
            layers[index] = LayerWeights(incoming, np.array(part.bias), feeds, to_classes, numbers)
        return layers

    def _in_order(self, parts: list[Part]) -> list[int]:
        reads = {index: set(part.reads) - {INPUTS} for index, part in enumerate(parts)}
        if all(sources <= set(range(index)) for index, sources in reads.items()):
            return list(reads)
        with contextlib.suppress(graphlib.CycleError):
            if all(sources <= reads.keys() for sources in reads.values()):
                return list(graphlib.TopologicalSorter(reads).static_order())
        raise InputError(
            f'A part of {self.title} may read "inputs", or other parts by their places in parts(), from 0. '
            "They must not read each other in a circle."
        )

    def _only_learned(self, before: dict[int, LayerWeights]) -> bool:
        if before.keys() != self._layers.keys():
            return False
        for index, new in self._layers.items():
            old = before[index]
            if new.numbers is not None:
                if not np.array_equal(new.numbers, self._tracker.rosters[index].numbers):
                    return False
            elif new.incoming.shape != old.incoming.shape or not self._tracker.only_learned(
                index, sample_of(old.incoming), sample_of(new.incoming)
            ):
                return False
        return True

    def _record_changes(self, before: dict[int, LayerWeights], tracer: Tracer) -> None:
        if len(self._layers) < len(before):
            raise InputError(f"{self.title}.parts() must keep every part, each with at least one unit.")
        for index in self._layers.keys() - before.keys():
            numbers = self._layers[index].numbers
            if numbers is not None and numbers.tolist() != [*range(1, len(numbers) + 1)]:
                raise InputError(f"The units of a new part of {self.title} must be numbered from 1 up.")
        row = self.learned - 1
        changes, doubtful = self._tracker.follow(before, self._layers, row)
        doubts = [doubt_sentence(self.part_name, index, row) for index in doubtful]
        self.notes = (*self.notes, *((row, sentence) for sentence in doubts))[-MOST_NOTES:]
        if changes:
            self.reasons += (" ".join([str(self.net.reason), *doubts]).strip(),)
            self._parameter_counts[len(self.sizes), sum(self.sizes)] = self._parameters()
            record_changes(changes, tracer, row, self.row, len(self.reasons))
