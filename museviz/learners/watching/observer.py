"""One step of a watch: predict the batch, find what has changed, and now and then take a keyframe."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

from museviz._errors import InputError
from museviz.datasets.wording import counted
from museviz.learners.outside_words import changes_sentence, doubt_sentence
from museviz.learners.unit_tracker import Change, UnitTracker, record_changes
from museviz.learners.watching.frozen import FrozenNet, UserHooks, as_array
from museviz.learners.watching.held_out import HeldOut, as_tensor, check_classes, checked_pass, labels_of
from museviz.learners.watching.logbook import MAX_EVENTS, MAX_KEYFRAMES, Batch, Logbook
from museviz.learners.watching.pictures import Look, grid_size, look_at
from museviz.learners.watching.reading import Reading
from museviz.runs.explaining.explanation import Check, Reason
from museviz.runs.recording.record import KINDS, PRUNE, join_records
from museviz.runs.recording.tracer import Tracer
from museviz.runs.run import Run

# Work is counted in multiplications and not in seconds, so that the same training gives the same run.
STEP_OVERHEAD, LOOK_OVERHEAD = 1e7, 5e7
LOOKING_SHARE = 0.03  # of the training's work, in a long run
UNNOTICED_WORK = 1.5e6  # for each step. A tiny net may spend this much, though it is a larger share.
DEAR_LOOK = 6e8  # A look that costs a fifth of this is taken whenever a young run has grown by a fifth.
FREE_LOOKS = 60  # A change takes two looks. Once these are spent, it must wait for its share of the work.
MOST_CLASSES = 2**15 - 2  # that a record can number
STILL_STEPS = 200  # after which weights that do not move are worth a note


class Observer:
    def __init__(self, model: Any, data: Any) -> None:
        self.model, self.book, self.reasons = _unwrapped(model), Logbook(), list[str]()
        self.wants_keyframe = False  # set by whoever follows the run
        self._hooks, self._title = UserHooks(), type(self.model).__name__
        self._held_out = HeldOut(data, FrozenNet(self.model, self._hooks))
        self._reading: Reading | None = None
        self._spare: FrozenNet | None = None  # the net of two steps ago
        self._tracker = UnitTracker({})
        self._steps = self._read_at = self._looked_at = self._still = self._unpictured_events = 0
        self._free_looks, self._gap = float(FREE_LOOKS), 1.0

    def replace_model(self, model: Any) -> None:
        self.model = _unwrapped(model)

    def hold_out(self, data: Any) -> None:
        held_out = HeldOut(data, FrozenNet(self.model, self._hooks))
        if len(held_out.features) != len(self._held_out.features):
            raise InputError(f"The held-out rows must keep their {len(self._held_out.features):,} features.")
        self.catch_up()  # What has happened so far is measured on the old rows.
        self._held_out = held_out

    def step(self, x: Any, y: Any, numbers: Mapping[str, Any]) -> None:
        x = as_tensor(x, "x")
        if x.ndim < 2:
            raise InputError(f"x must be a batch with a row for each example, not of shape {tuple(x.shape)}.")
        if not len(x):
            return
        labels, readings = labels_of(as_tensor(y, "y"), len(x)), _readings(numbers)
        scores, reading = self._read(x, "this batch's rows")
        if self._reading is None:
            check_classes(labels, reading.wiring.outputs)
        elif labels.max() > MOST_CLASSES:
            raise InputError(f"There is a label {labels.max():,}, which is no class number.")
        self._move_to(reading)
        self.reasons.clear()
        self._free_looks = min(self._free_looks + 1 / self._gap, FREE_LOOKS)
        if self._is_due():
            self._look()
        if self._looked_at == self._steps:
            self._gap = self._steps_between_looks(reading, len(x))
        for name, value, threshold in readings:
            self.book.add_number(name, value, threshold)
        self.book.add_batch(Batch(as_array(scores), reading.wiring.gives_probabilities, labels))
        self._steps += 1

    def catch_up(self) -> None:
        """Take in what has happened since the last step."""
        if self._reading:
            self._move_to(self._read(self._held_out.X[:2], "the held-out rows")[1])
            self._look()

    def take_keyframe(self) -> None:
        """Bring the record up to the latest row, with the model as it was last read."""
        if self._reading and self.book.looks[-1].keyframe.row < self.book.row:
            self._look()

    def run(self, keyframes: int = MAX_KEYFRAMES) -> Run | None:
        held_out, reading = self._held_out, self._reading
        return self.book.run(
            held_out.name or self._title,
            held_out.classes,
            keyframes,
            title=self._title,
            call=self._title,
            features=held_out.features,
            image_shape=held_out.image_shape,
            not_drawn=reading.wiring.not_drawn if reading else (),
        )

    def _read(self, x: Tensor, what: str) -> tuple[Tensor, Reading]:
        net, self._spare = FrozenNet(self.model, self._hooks, self._spare), None
        scores, calls = checked_pass(net, x, what)
        return scores, Reading.of(net, calls, x, self._reading)

    def _move_to(self, reading: Reading) -> None:
        """Record the changes that lead to `reading`."""
        before, tracker = self._reading, self._tracker
        has_changed = before is None or not self._only_learned(before, reading)
        if before is None:
            tracker = UnitTracker(reading.layers)
        elif has_changed:
            # Nothing is kept until all is known, so that Ctrl-C cannot leave the record half changed.
            tracker = copy.deepcopy(tracker)
            changes, doubtful = tracker.follow(before.layers, reading.layers, self.book.row - 1)
            doubts = [doubt_sentence("Layer", index, self.book.row - 1) for index in doubtful]
            if changes:
                self._record(changes, doubts, self._looks_around(before, reading, tracker))
            for sentence in doubts:
                self.book.note(sentence)
        self._reading, self._tracker, self._read_at = reading, tracker, self.book.row
        self._spare = before.net if before else None
        if has_changed:
            sizes = tracker.sizes
            for layers in (len(sizes), len(sizes) - sizes.count(0)):
                self.book.parameter_counts[layers, sum(sizes)] = reading.parameters

    def _only_learned(self, before: Reading, after: Reading) -> bool:
        if before.shape != after.shape:
            return False
        samples = [(index, sample, after.samples[index]) for index, sample in before.samples.items()]
        is_still = all(old.tobytes() == new.tobytes() for _, old, new in samples)
        self._still = self._still + 1 if is_still and before.last_weights == after.last_weights else 0
        if self._still == STILL_STEPS and after.calls:
            self.book.note(
                f"The weights of {self._title} stood still for {STILL_STEPS} steps. If the loop has gone on "
                "with a new model, say so with watch.model = new_model."
            )
        return all(self._tracker.only_learned(*one) for one in samples)

    def _looks_around(self, before: Reading, after: Reading, tracker: UnitTracker) -> list[Look]:
        """The net before a change and after it, or nothing if changes come too often for that."""
        if self._free_looks < 2:
            return []
        self._free_looks -= 2
        return [
            look_at(before, self._tracker.rosters, self._held_out, self._read_at, True),
            look_at(after, tracker.rosters, self._held_out, self.book.row, True),
        ]

    def _record(self, changes: Sequence[Change], doubts: list[str], looks: list[Look]) -> None:
        row, tracer, numbers = self.book.row, Tracer(0, 0, 1, 1), {}
        record_changes(changes, tracer, row - 1, row, 0)
        events = join_records([tracer.arrays.events[: len(changes)]])
        effect = "Changes came too often here to measure each on the held-out rows."
        if looks:
            _note_activations(events, looks[0])
            was, now = (look.accuracy for look in looks)
            numbers = {"held_out_before": was, "held_out_after": now}
            rows = counted(int((self._held_out.labels >= 0).sum()), "held-out row")
            when = "one batch before" if self._read_at < row else "before"
            effect = f"On the {rows}, accuracy was {was:.1%} {when}, and {now:.1%} just after."
        sentence = " ".join([changes_sentence("Layer", events), *self.reasons, effect, *doubts])
        self.book.add_events(events, Reason(KINDS[changes[0].kind], sentence, numbers=numbers))
        self.reasons.clear()
        self._unpictured_events += len(changes)
        for look in looks:
            self._keep(look)

    def _is_due(self) -> bool:
        if not self.book.looks or self.wants_keyframe or self._steps - self._looked_at >= self._gap:
            return True
        return self.book.needs_keyframe or self._unpictured_events > MAX_EVENTS // 4

    def _look(self) -> None:
        assert self._reading is not None
        self._keep(look_at(self._reading, self._tracker.rosters, self._held_out, self.book.row, False))

    def _keep(self, look: Look) -> None:
        self.book.add_look(look)
        self._looked_at, self._unpictured_events, self.wants_keyframe = self._steps, 0, False

    def _steps_between_looks(self, reading: Reading, batch: int) -> float:
        """Looks come often at first, when most happens, and later take a small share of the work."""
        work, rows = reading.wiring.work, len(self._held_out.X) + grid_size(reading) ** 2
        look, step = 2 * rows * work + LOOK_OVERHEAD, 3 * batch * work + STEP_OVERHEAD
        early = self._steps * min(look / DEAR_LOOK, 2)
        late = look / max(LOOKING_SHARE * step, UNNOTICED_WORK)
        return max(min(early, late), self._steps / 100, 1)


def _note_activations(events: np.ndarray, before: Look) -> None:
    """Each pruning gets the unit's mean activation just before."""
    for index, part in enumerate(before.keyframe.parts):
        pruned = (events["kind"] == PRUNE) & (events["layer"] == index)
        activity = dict(zip(part.units.tolist(), part.mean_activations.tolist(), strict=True))
        events["activation"][pruned] = [activity[unit + 1] for unit in events["unit"][pruned].tolist()]


def _unwrapped(model: Any) -> nn.Module:
    """The model inside `torch.compile` or a parallel wrapper, whose passes would compile or communicate."""
    if not isinstance(model, nn.Module):
        raise InputError(f"model must be a torch.nn.Module, not {type(model).__name__}.")
    if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return _unwrapped(model.module)
    return _unwrapped(model._orig_mod) if "_orig_mod" in model._modules else model


def _readings(numbers: Mapping[str, Any]) -> list[tuple[str, float, float]]:
    """Each number's name, value and threshold. None is no reading, as a loss is before the first batch."""
    readings = []
    for name, given in numbers.items():
        if isinstance(given, Check):
            threshold = _number(name, given.threshold) if given.armed else math.nan
            readings.append((given.name, _number(name, given.value), threshold))
        elif given is not None:
            readings.append((name, _number(name, given), math.nan))
    return readings


def _number(name: str, value: Any) -> float:
    try:
        return float(value.detach() if isinstance(value, Tensor) else value)
    except (TypeError, ValueError, RuntimeError):
        raise InputError(f"{name} must be one number or a museviz.Check, not {repr(value)[:40]}.") from None
