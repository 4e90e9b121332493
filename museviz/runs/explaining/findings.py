"""What a careful reader would notice in a run. Each function looks for one trouble, and words it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from museviz.datasets.wording import counted, listed, quoted
from museviz.runs.explaining.finding import Finding
from museviz.runs.explaining.plasticity import dormant_layers, unused_units, watcher_notes
from museviz.runs.measuring import metrics
from museviz.runs.recording.record import GROW, LAYER_CAP, NEW_LAYER, UNIT_CAP

if TYPE_CHECKING:
    from museviz.runs.run import Run

MIN_ROWS = 100  # A run with fewer scored rows is not judged.
MIN_CASES = 20  # rows of a class, or changes of label, before anything is said of them
DOMINANT = 0.8  # the share of rows from which one class makes accuracy flatter
CHANGE_GAP = 0.25  # in accuracy, between repeated and changed labels
# How many times too large a feature's deviation must be: through one value, and through a long tail.
FLATTENING, TAIL_FLATTENING = 3.0, 15.0
NO_GAIN = 0.001
CHANCE_KAPPA = 0.05  # Up to this kappa, a model counts as guessing.
# A model is near a baseline if it leads by less than this, or avoids less than this share of its mistakes.
NEAR_POINTS, NEAR_SHARE = 0.02, 0.15
OFTEN, MISS_GAP = 0.3, 0.15  # the share of a class that is missed, and how far above the other rows' that is
SAMPLE_ROWS = 5000
MAX_RERUN_VALUES = 5_000_000  # A run on more data is not made again just for a finding.
_BASELINES = {"no_change": "repeating the last label", "majority": "always giving the commonest label"}


def findings_of(run: Run) -> list[Finding]:
    if (count := len(metrics.Tally.of(run.record.rows).labels)) < MIN_ROWS:
        sentence = (
            f"With {counted(count, 'scored row')}, this run is too short to judge. That takes {MIN_ROWS}."
        )
        return [Finding("few rows", sentence, run.rows.start), *watcher_notes(run)]
    searches = (
        *(chance, imbalance, no_change, near_baseline, label_changes, never_predicted, often_missed),
        *(outliers, caps, idle_layers, run.replay.explainer.findings),
        *(dormant_layers, unused_units, watcher_notes),
    )
    return [finding for search in searches for finding in search(run)]


def without_findings(run: Run) -> str:
    """What can be said of a run that has no findings. It is then well clear of both baselines."""
    rule, baseline = _best_baseline(run)
    return (
        f"None of the usual troubles shows. The model is right {run.accuracy:.1%} of the time, and {rule} "
        f"{baseline:.1%}."
    )


def dominant_class(run: Run) -> tuple[Any, float] | None:
    """The class that has most of the rows, and its share, if there is one."""
    counts = metrics.Tally.of(run.record.rows).counts[0]
    share = counts.max() / max(counts.sum(), 1)
    return (run.classes[counts.argmax()], share) if share >= DOMINANT else None


def chance(run: Run) -> Iterator[Finding]:
    if (guessing := _chance_level(run)) is not None:
        how = "hardly" if round(run.accuracy - guessing, 3) > NO_GAIN else "no"
        sentence = (
            f"The model is {how} better than chance: it is right {run.accuracy:.1%} of the time, and its own "
            f"answers in a random order would be right {guessing:.1%}."
        )
        yield _about_mistakes(run, "chance", sentence)


def _chance_level(run: Run) -> float | None:
    """The accuracy of the model's answers if they were shuffled, unless the model is clearly above that."""
    tally = metrics.Tally.of(run.record.rows)
    (true, said, _), count = tally.counts, len(tally.labels)
    guessing = float(true @ said) / count**2
    # A shuffle moves the number of right answers about as a draw without replacement would.
    noise = np.sqrt(np.sum(true * said * (1 - true / count) * (1 - said / count))) / count**1.5
    lead = run.accuracy - guessing
    return guessing if lead <= max(CHANCE_KAPPA * (1 - guessing), 3 * noise) and guessing < 1 else None


def imbalance(run: Run) -> Iterator[Finding]:
    if dominant := dominant_class(run):
        (label, share), scores = dominant, run.quick_scores
        counts = metrics.Tally.of(run.record.rows).counts[0]
        rarest = run.classes[np.where(counts > 0, counts, np.inf).argmin()]
        ranking = run.metrics()["auc"] if run.record.probabilities is not None else np.nan
        sentence = (
            f"Accuracy flatters here: always answering {quoted(label)} would be right {share:.1%} of the "
            f"time, and the model is right {run.accuracy:.1%}. Its balanced accuracy is "
            f"{scores['balanced_accuracy']:.1%}, where chance gives {1 / np.count_nonzero(counts):.0%}"
        )
        sentence += "." if np.isnan(ranking) else f", and its AUC is {ranking:.2f}, where chance gives 0.50."
        yield _about_mistakes(run, "imbalance", sentence, label=rarest)


def no_change(run: Run) -> Iterator[Finding]:
    if run.accuracy <= (baseline := run.quick_scores["no_change"]) + NO_GAIN:
        sentence = (
            f"The model is no better than repeating the last label: it is right {run.accuracy:.1%} of the "
            f"time, and that rule {baseline:.1%}."
        )
        yield _about_mistakes(run, "no change", sentence, changed=False)


def near_baseline(run: Run) -> Iterator[Finding]:
    """It fills the gap between the findings above and a run that is well clear of both baselines."""
    if any(chance(run)) or any(no_change(run)):
        return
    rule, baseline = _best_baseline(run)
    lead = run.accuracy - baseline
    if lead < max(NEAR_POINTS, NEAR_SHARE * (1 - baseline)):
        how = "little" if lead > NO_GAIN else "no"
        sentence = (
            f"The model is {how} better than {rule}: it is right {run.accuracy:.1%} of the time, and that "
            f"rule {baseline:.1%}."
        )
        yield _about_mistakes(run, "near baseline", sentence)


def _best_baseline(run: Run) -> tuple[str, float]:
    name = max(_BASELINES, key=run.quick_scores.__getitem__)
    return _BASELINES[name], run.quick_scores[name]


def label_changes(run: Run) -> Iterator[Finding]:
    table, counts = run.by_change(), metrics.Tally.of(run.record.rows).counts[0]
    (changes, repeats), (on_change, on_repeat) = table["rows"], table["accuracy"]
    # With one common class, labels repeat by chance alone, and that is the finding about imbalance.
    in_runs = changes / (changes + repeats) < (1 - counts @ counts / counts.sum() ** 2) / 2
    if in_runs and changes >= MIN_CASES and on_repeat - on_change >= CHANGE_GAP:
        sentence = (
            f"The model stumbles when the label changes: it is right on {on_change:.0%} of those "
            f"{changes:,} rows, and on {on_repeat:.0%} of the rows that repeat the label."
        )
        yield _about_mistakes(run, "label changes", sentence, changed=True)


def never_predicted(run: Run) -> Iterator[Finding]:
    """An untrained model says anything, so answers in the first tenth of the run do not count."""
    rows = run.record.rows
    true, said, _ = metrics.Tally.of(rows[len(rows) // 10 :]).counts
    if len(codes := np.flatnonzero((true >= MIN_CASES) & (said == 0))):
        labels, early = (
            [run.classes[code] for code in codes],
            np.flatnonzero(np.isin(rows["predicted"], codes)),
        )
        since = int(early[-1]) + 1 if len(early) else 0
        one, after = len(codes) == 1, f" from {run.where(run.rows.start + since)} on" if since else ""
        sentence = (
            f"The {'class' if one else 'classes'} {listed(labels)} {'is' if one else 'are'} never "
            f"predicted{after}, though {np.isin(rows['label'][since:], codes).sum():,} rows have "
            f"{'it' if one else 'them'}. Class weights can make a rare class count."
        )
        yield _about_mistakes(run, "never predicted", sentence, label=labels[0])


def often_missed(run: Run) -> Iterator[Finding]:
    """The class that is missed most often, if that is far more often than the other rows are."""
    tally = metrics.Tally.of(run.record.rows)
    true, _, right = tally.counts
    others = true.sum() - true
    judged = (true >= MIN_CASES) & (others >= MIN_CASES)
    if not judged.any() or any(chance(run)) or any(never_predicted(run)):
        return
    missed = 1 - right / np.maximum(true, 1)
    others_missed = 1 - (right.sum() - right) / np.maximum(others, 1)
    # The worst of many classes looks bad by chance alone, so the gap must be several standard errors.
    noise = np.sqrt(run.accuracy * (1 - run.accuracy) * (1 / np.maximum(true, 1) + 1 / np.maximum(others, 1)))
    often = judged & (missed >= OFTEN) & (missed - others_missed >= np.maximum(MISS_GAP, 4 * noise))
    if not often.any():
        return
    code = int(np.where(often, missed, 0).argmax())
    sentence = (
        f"The class {quoted(run.classes[code])} is often missed: the model is wrong on {missed[code]:.0%} of "
        f"its {true[code]:,.0f} rows, and on {others_missed[code]:.0%} of the others."
    )
    instead = tally.guesses[(tally.labels == code) & ~tally.right & (tally.guesses >= 0)]
    if len(instead) and np.count_nonzero(true) > 2:
        sentence += (
            f" Its commonest wrong answer there is {quoted(run.classes[np.bincount(instead).argmax()])}."
        )
    yield _about_mistakes(run, "often missed", sentence, label=run.classes[code])


class Flattened(NamedTuple):
    """A feature whose deviation, as the model holds it, is many `times` that of its usual values."""

    times: float
    name: str
    at: int  # the place of its wildest value among the run's rows
    value: float
    low: float
    high: float


def flattened_features(run: Run) -> list[Flattened]:
    """The worst comes first."""
    if run.data is None:
        return []
    source, deviations = run.replay.source, run.replay.end.deviations
    sample = run.data.X[:: max(len(run.data) // SAMPLE_ROWS, 1)]
    found = []
    for column, name in enumerate(run.data.feature_names):
        values = np.sort(sample[:, column][~np.isnan(sample[:, column])]).astype(float)
        usual = values[len(values) // 50 + 1 : -(len(values) // 50) - 1]
        # A feature that is nearly always the same, such as a rare category, has no outliers.
        if len(usual) < MIN_CASES or usual[len(usual) // 4] == usual[-len(usual) // 4]:
            continue
        feature = source.features.index(name) if name in source.features else column
        whole = run.data.X[:, column]
        known = deviations is not None and feature < len(deviations)
        deviation = deviations[feature] if deviations is not None and known else np.nanstd(whole, dtype=float)
        if (times := deviation / usual.std()) < FLATTENING:
            continue
        reach = np.nan_to_num(np.abs(whole - usual.mean()))
        at = int(reach.argmax())
        if times >= TAIL_FLATTENING or reach[reach < reach[at]].max() < reach[at] / 5:
            found.append(Flattened(times, name, at, float(whole[at]), usual[0], usual[-1]))
    return sorted(found, reverse=True)


def outliers(run: Run) -> Iterator[Finding]:
    if found := flattened_features(run):
        times, name, at, value, low, high = found[0]
        standardises = run.replay.end.deviations is not None
        effect = "flattens it" if standardises else "flattens it in a model that standardises"
        others = f" So it is with {counted(len(found) - 1, 'other feature')}." if found[1:] else ""
        place = f"At {run.where(run.rows.start + at)}, {quoted(name)}"
        harm = f"This outlier {effect}: its usual values are scaled {times:,.0f} times too small.{others}"
        sentence = f"{place} is {value:.4g}, where it is usually from {low:.3g} to {high:.3g}. {harm}"
        general = f"{place} is far from its usual values. {harm}"
        yield Finding("outlier", sentence, run.rows.start + at, general=general)


def caps(run: Run) -> Iterator[Finding]:
    events, end = run.record.events_by_row(), run.replay.end
    if refused := np.count_nonzero(events["kind"] == LAYER_CAP):
        row = _last(run, events, NEW_LAYER)
        sentence = (
            f"The net has been at its cap of {counted(run.layers, 'layer')} since {run.where(row)}, so "
            f"{counted(int(refused), 'drift')} got no new layer. The setting max_layers raises it."
        )
        yield Finding("cap", sentence, row)
    own = events[events["layer"] == end.winner]
    if end.has_parts and end.sizes[end.winner] == getattr(end.settings, "max_units", None):
        row = _last(run, own, GROW, NEW_LAYER)
        asked = ", and has asked for more" * int(UNIT_CAP in own["kind"][own["row"] >= row])
        units = counted(end.sizes[end.winner], "unit")
        sentence = (
            f"{end.part_name} {end.winner + 1} has been at its cap of {units} "
            f"since {run.where(row)}{asked}. The setting max_units raises it."
        )
        yield Finding("cap", sentence, row)


def idle_layers(run: Run) -> Iterator[Finding]:
    """The run is made again without the new layers if that is cheap. Else before is set against after."""
    events, end = run.record.events_by_row(), run.replay.recording.end
    added = events["row"][(events["kind"] == NEW_LAYER) & ~events["forced"]].clip(run.rows.start)
    if len(added) < 2 or end.stacked:
        return
    row, rows = int(added[0]), run.record.rows
    since = metrics.score(rows[row - run.rows.start :])["accuracy"]
    cheap = run.data is not None and run.data.X.size <= MAX_RERUN_VALUES and not end.slow_to_copy
    if cheap:
        other = run.fork(max(row - 1, run.rows.start), grow_layers=False).record.rows[row - run.rows.start :]
    else:
        other = rows[: row - run.rows.start][-end.window :]
    if since <= (without := metrics.score(other)["accuracy"]) + NO_GAIN:
        against = "with no new layers it would have been" if cheap else "just before it was"
        sentence = (
            f"{counted(len(added), end.part_name.lower())} were added with no gain: since {run.where(row)} "
            f"the model has been right {since:.1%} of the time, and {against} {without:.1%}."
        )
        yield Finding("idle layers", sentence, row)


def _last(run: Run, events: np.ndarray, *kinds: int) -> int:
    return int(events["row"][np.isin(events["kind"], kinds)].max(initial=run.rows.start))


def _about_mistakes(run: Run, kind: str, sentence: str, **which: Any) -> Finding:
    """It points to the middle one of those mistakes, since the first ones only show a model that is new."""
    rows: pd.Series = run.mistakes(**which)["row"]
    return Finding(kind, sentence, int(rows.iloc[len(rows) // 2]) if len(rows) else run.rows.start, which)
