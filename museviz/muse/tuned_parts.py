"""The parts of the tuned model that keep a state of their own. `tuned.Tuned` puts them together."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from museviz.muse import constants as k
from museviz.muse import drift, tuned_equations
from museviz.muse.equations import Moments, Weights, softmax
from museviz.muse.layout import Layout
from museviz.muse.settings import MuseSettings


class KalmanFilter:
    """How sure a layer is of its output weights: their covariance P, which all classes share."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.P = np.diag(layout.priors()[: layout.links + 2])  # the links, the bias and one unit
        self.fast_error = self.slow_error = 0.0

    def step(self, weights: Weights, phi: np.ndarray, p: np.ndarray, y: np.ndarray, times: float) -> Weights:
        """The weights after a row that counts that many `times`."""
        W, P = tuned_equations.kalman_step(tuned_equations.output_weights(weights), self.P, phi, p, y, times)
        # Where links are many, each keeps only its variance. The compiled step's cost then stays linear.
        solo, variances = self.layout.solo, P.diagonal().copy()
        P[:solo] = P[:, :solo] = 0
        np.fill_diagonal(P, variances)
        self.P = P
        return self._with_output(weights, W)

    def forget(self, error: np.ndarray, rows: int, forgetting: float) -> None:
        """Grow less sure with each row, and much faster while the error is well above its usual level."""
        self.fast_error += max(k.FAST_RATE, 1 / rows) * (error @ error - self.fast_error)
        self.slow_error += max(k.SLOW_RATE, 1 / rows) * (error @ error - self.slow_error)
        share = forgetting * tuned_equations.surprise(self.fast_error, self.slow_error)
        self.P = tuned_equations.forget(self.P, self.layout.priors()[: len(self.P)], share)

    def add_unit(self) -> None:
        self.P = np.pad(self.P, (0, 1))
        self.P[-1, -1] = self.layout.priors()[-1]

    def saliencies(self, weights: Weights) -> np.ndarray:
        """How much each unit would be missed."""
        return tuned_equations.saliencies(tuned_equations.output_weights(weights), self.P)[-len(weights.b) :]

    def hand_over(self, weights: Weights, unit: int) -> Weights:
        """The weights with that unit's output at 0. The last unit takes its place in the covariance."""
        at = self.layout.links + 1 + unit
        W, P = tuned_equations.hand_over(tuned_equations.output_weights(weights), self.P, at)
        kept = np.arange(len(P))
        kept[at] = kept[-1]
        self.P = P[np.ix_(kept[:-1], kept[:-1])]
        return self._with_output(weights, W)

    def _with_output(self, weights: Weights, W: np.ndarray) -> Weights:
        links = self.layout.links
        V = W[:, links + 1 :]
        return replace(self.layout.with_links(weights, W), V=V, c=W[:, links] - k.CENTRE * V.sum(axis=1))


@dataclass
class StraightBorder:
    """A linear stand-in for a layer's units. `bend` is how often, of late, it has answered otherwise."""

    weights: np.ndarray  # (S, 1 + D)
    bend: float = 0.0

    def follow(self, answer: int, x: np.ndarray, linked: np.ndarray | float, rows: int) -> None:
        """Take a perceptron's step towards the layer's `answer`. `linked` is what its direct links add."""
        inputs = np.append(1.0, x)
        logits = linked + self.weights @ inputs
        other = int(logits.argmax())
        if other != answer:
            step = k.FOLLOW * (logits[other] - logits[answer] + k.MARGIN) / (inputs @ inputs)
            self.weights[answer] += step * inputs
            self.weights[other] -= step * inputs
        self.bend += max(k.SLOW_RATE, 1 / (rows + 20)) * ((other != answer) - self.bend)


class SturdyScaler(Moments):
    """A running mean and deviation that can start again from the recent rows."""

    def __init__(self, features: int) -> None:
        super().__init__(features)
        self.flat_checks = np.zeros(features, int)

    def refit(self, rows: np.ndarray, patient: bool) -> np.ndarray:
        """Give a new scale to each feature whose old one does not fit these rows, and return those."""
        inverse_sd = 1 / np.where(self.sd > 0, self.sd, np.inf)
        found, mean, sd, self.flat_checks = tuned_equations.misfits(
            rows, self.mean, inverse_sd, self.flat_checks, patient
        )
        self.count[found], self.squares[found] = len(rows), len(rows) * sd**2
        self.mean[found], self.sd[found] = mean, sd
        return found


class Blend:
    """Four opinions of a row, and the weights with which they are summed.

    They are the winner's own logits, the last label, the vote of the nearest earlier rows, and a slow
    logistic regression. That backup is for late labels, when a quick learner has fitted rows that are stale.
    """

    def __init__(self, settings: MuseSettings, features: int, classes: int) -> None:
        self.weights, self.P = np.array(k.BLEND_START), np.diag(k.BLEND_PRIORS)
        self.last_label, self.labelled_row = -1, 0
        self.class_counts = np.zeros(classes)
        is_narrow = features <= k.NEAR_FEATURES
        self.room = settings.near_rows * is_narrow
        self.rows = np.zeros((0, features), np.float32)  # the newest first
        self.labels = np.zeros(0, int)
        self.backup = np.zeros((classes, 1 + features)) if settings.linear_backup and is_narrow else None

    def opinions(self, own: np.ndarray, x: np.ndarray, row: int, settings: MuseSettings) -> np.ndarray:
        """(S, OPINIONS). As the last label grows old, its say passes to the backup."""
        opinions = np.zeros((len(own), k.OPINIONS))
        opinions[:, k.OWN] = own
        if self.last_label >= 0:
            freshness = 1 / np.sqrt(row - self.labelled_row)
            opinions[self.last_label, k.SAME] = freshness * (
                settings.same_again and settings.learned_feedback
            )
            if self.backup is not None:
                backup = tuned_equations.backup_logits(self.backup, self.class_counts, x)
                opinions[:, k.BACKUP] = (1 - freshness) * backup
        if len(self.labels) and self.vote_matters(opinions @ self.weights, settings.lazy_vote):
            opinions[:, k.NEAR] = tuned_equations.near_vote(self.rows, self.labels, x, len(own))
        return opinions

    def vote_matters(self, logits: np.ndarray, lazy: bool) -> bool:
        """The search for near rows costs as much as all the rest, so it is made only when it may pay."""
        if len(self.labels) < self.room:
            return True
        weight = self.weights[k.NEAR]
        most_weight = weight + np.sqrt(self.P[k.NEAR, k.NEAR])
        is_close = np.count_nonzero(logits.max() - logits < most_weight) > 1
        return bool(most_weight > k.NEAR_WORTH and (not lazy or weight > k.NEAR_WORTH or is_close))

    def note_label(self, label: int, row: int) -> None:
        self.last_label, self.labelled_row = label, row
        self.class_counts[label] += 1

    def learn(self, opinions: np.ndarray, y: np.ndarray, times: float) -> None:
        self.weights, self.P = tuned_equations.blend_step(self.weights, self.P, opinions, y, times)

    def keep_row(self, x: np.ndarray, label: int) -> None:
        self.rows = np.vstack([x.astype(np.float32), self.rows])[: self.room]
        self.labels = np.append(label, self.labels)[: self.room]

    def train_backup(self, x: np.ndarray, y: np.ndarray, weight: float) -> None:
        if self.backup is not None:
            error = softmax(tuned_equations.backup_logits(self.backup, self.class_counts, x)) - y
            rate = k.BACKUP_RATE / (1 + len(x) / k.BACKUP_HALVING_FEATURES)
            self.backup -= rate * weight * np.outer(error, np.append(1.0, x))


class Reading(NamedTuple):
    """One quick test: its last and first rows, the row of its cut, and what it found."""

    row: int
    first: int
    cut_row: int
    check: drift.DriftCheck


class QuickTest:
    """After every ten labels, compare the errors of the latest few stretches with those before them."""

    def __init__(self) -> None:
        self.tallies = np.zeros(0, tuned_equations.TALLY)  # the latest ones
        self.reading: Reading | None = None  # the test that has come nearest to firing in this window
        self.nearness = 0.0
        self.labels = 0
        self.last_wrong = False

    @property
    def has_fired(self) -> bool:
        return self.reading is not None and self.reading.check.state == drift.DRIFT

    def take_reading(self, before: int) -> Reading | None:
        """The reading, if it is of an earlier row. The next window then starts without one."""
        reading = self.reading
        if reading is None or reading.row >= before:
            return None
        self.reading = None
        return reading

    def add(self, row: int, wrong: bool, weight: float, settings: MuseSettings) -> None:
        if self.has_fired:
            return
        if self.labels % k.TALLY == 0:
            self.tallies = np.append(self.tallies[-k.TALLIES :], np.zeros(1, self.tallies.dtype))
            self.tallies["first"][-1] = row
        tally = self.tallies[-1]
        tally["mistakes"] += wrong
        tally["repeats"] += wrong and self.last_wrong
        tally["weights"] += weight
        tally["weight_squares"] += weight**2
        self.labels, self.last_wrong = self.labels + 1, wrong
        if self.labels % k.TALLY == 0:
            for length in k.STRETCHES:
                self.compare(row, length, settings)

    def compare(self, row: int, length: int, settings: MuseSettings) -> None:
        # The first half of the rows since the last drift is left out, as the net was still learning then.
        cut = self.labels // k.TALLY - length
        earlier = min(max(cut - cut // 2, k.LEAST_BEFORE), k.MOST_BEFORE, cut)
        if earlier < max(k.LEAST_BEFORE, length):
            return
        before, after = self.tallies[-length - earlier : -length], self.tallies[-length:]
        if self.reading and after["mistakes"].sum() * earlier <= before["mistakes"].sum() * length:
            return
        check, nearness = tuned_equations.quick_test(before, after, settings)
        if self.reading is None or nearness > self.nearness:
            self.reading = Reading(row, int(before["first"][0]), int(after["first"][0]), check)
            self.nearness = nearness
