"""What is worth trying on a run of MUSE-RNN, and the troubles that only it can have."""

from __future__ import annotations

from collections.abc import Iterator

from museviz.engine.model import MuseRNN
from museviz.muse.constants import LEAST_BEFORE, STRETCHES, TALLY
from museviz.muse.settings import MuseSettings
from museviz.runs.explaining.changes import Change, declared_changes, scaled
from museviz.runs.explaining.finding import Finding
from museviz.runs.recording.record import NEW_LAYER, PRUNE
from museviz.runs.run import Run

MOST_OWN = 6  # tries of a user's own settings, so that the method's still get their turn
LEAST_WINDOW = 100
FIRST_QUICK_TEST = TALLY * (LEAST_BEFORE + STRETCHES[0])  # labels
_PRESET_TITLES = {"paper": "the paper's model", "tuned": "the tuned model"}


def changes(run: Run) -> Iterator[Change]:
    """The likeliest cures come first, since only the first dozen are tried."""
    settings: MuseSettings = run.replay.start.settings
    declared = MuseSettings.declared()

    def times(name: str, *factors: float) -> list[Change]:
        return [Change.of(name, one) for one in scaled(declared[name], getattr(settings, name), *factors)]

    yield from declared_changes(settings, skip=declared)[:MOST_OWN]
    if isinstance(run.replay.start.model(), MuseRNN):
        yield _other_preset(settings)
    # Under the Kalman read-out the learning rate moves only the hyperplanes, and forgetting sets the pace.
    yield from times("forgetting", 30) if settings.kalman else times("learning_rate", 30, 3)
    yield from times("learning_rate", 5 if settings.kalman else 10)
    yield from times("eta", 0.5 if settings.ridge_units else 4)
    if not settings.quick_test and settings.window > LEAST_WINDOW:
        yield Change.of("window", max(settings.window // 4, LEAST_WINDOW))
    yield from _mechanisms_off(run, settings)
    yield from times("learning_rate", 0.3)
    yield from times("eta", 2 if settings.ridge_units else 0.4)


def _other_preset(settings: MuseSettings) -> Change:
    presets = {"paper": MuseRNN(seed=settings.seed), "tuned": MuseRNN.tuned(seed=settings.seed)}
    name = max(presets, key=lambda name: len(presets[name].settings.differences(settings)))
    return Change(_PRESET_TITLES[name], presets[name].settings.differences(settings), preset=name)


def _mechanisms_off(run: Run, settings: MuseSettings) -> Iterator[Change]:
    """Only those that acted in this run."""
    kinds = run.record.events["kind"]
    if settings.grow_layers and NEW_LAYER in kinds:
        yield Change.of("grow_layers", False)
    if settings.learned_feedback:
        yield Change.of("learned_feedback", False)
    if settings.input_memory:
        yield Change.of("input_memory", 0)
    if settings.near_rows:
        yield Change.of("near_rows", 0)
    if settings.prune_units and PRUNE in kinds:
        yield Change.of("prune_units", False)


def untested_for_drift(run: Run) -> Iterator[Finding]:
    settings: MuseSettings = run.settings
    if run.replay.end.detector or len(run.record.checks) or run.replay.rows_before or run.rows.start:
        return
    arrived = max(len(run.rows) - run.protocol.delay, 0)
    if settings.quick_test:
        told = (run.record.rows["label"][:arrived] >= 0) & ~run.protocol.withheld(0, arrived)
        had, needed = int(told.sum()), FIRST_QUICK_TEST
        why = f"The first needs {needed} labels, and the model was given {had}."
    else:
        had, needed = arrived, 2 * settings.window
        late = f", whose labels come {run.protocol.delay:,} rows late" if run.protocol.delay else ""
        why = (
            f"The first needs two windows, or {needed:,} rows, and this run has {len(run.rows):,}{late}. "
            "A shorter window would test sooner."
        )
    if had < needed:
        sentence = f"The stream is too short for any drift test to have run. {why}"
        yield Finding("no drift test", sentence, run.rows.stop - 1)
