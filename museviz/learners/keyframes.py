"""Which moments of a run are pictured, and over which plane."""

from __future__ import annotations

import numpy as np

from museviz.ial import discriminability
from museviz.runs.run import Run
from museviz.runs.snapshot import Plane

# Rows × (features + 10) that the compiled model replays in about half a second.
REPLAY_BUDGET = 2_500_000
# A model that is written in Python is far slower, so its first pictures and its long stretches are taken from
# its checkpoints, and it gets fewer of them.
SLOW_ROWS, SLOW_KEYFRAMES, FEW_KEYFRAMES = 20_000, 60, 16
SAMPLE = 2000


def keyframe_rows(run: Run, start: int, stop: int, count: int) -> list[int]:
    """Rows whose snapshots sum up a stretch: evenly spaced and after events, or else the checkpoints."""
    if run.data is None:
        return [*run.replay.checkpoint_rows, run.rows.stop]
    too_long = (stop - start) * (len(run.feature_names) + 10) > REPLAY_BUDGET or count <= 2
    if run.replay.recording.end.slow_to_copy:
        too_long |= stop - start > SLOW_ROWS or count <= FEW_KEYFRAMES
        count = min(count, SLOW_KEYFRAMES)
    if too_long:
        kept = [row for row in run.replay.checkpoint_rows if start < row < stop]
        return sorted({start, stop, *kept[:: -(-len(kept) // max(count, FEW_KEYFRAMES)) or 1]})
    effective = np.unique(run.record.events["effective"])
    effective = effective[(start < effective) & (effective < stop)]
    even = np.linspace(start, stop, count, dtype=int)
    return np.union1d(even, effective[:: -(-2 * len(effective) // count) or 1]).tolist()


def choose_plane(run: Run, x: int | None = None, y: int | None = None) -> Plane | None:
    """The features asked for, or else the two that tell the classes apart best."""
    if run.data is None:
        return run.replay.end.plane
    names, data = run.feature_names, run.data
    best, rows = [0, len(names) - 1], slice(0, len(data), -(-len(data) // SAMPLE))
    labelled = data.codes[rows] >= 0
    if len(names) > 2:
        X, codes = data.X[rows][labelled], data.codes[rows][labelled]
        ad = np.nan_to_num(discriminability(X, codes)) if len(np.unique(codes)) > 1 else np.zeros(X.shape[1])
        ranked = [data.feature_names[column] for column in np.argsort(-ad, kind="stable")[:2]]
        best = sorted(names.index(name) for name in ranked) if set(ranked) <= set(names) else best
    x, y = (
        asked if asked is not None and asked < len(names) else usual
        for asked, usual in zip((x, y), (best[0], best[-1]), strict=True)
    )
    source = run.replay.source
    starts = np.linspace(source.first, max(source.first, source.end - 100), 20, dtype=int)
    sample = np.concatenate([source.rows(start, start + 100)[0][:, [x, y]] for start in starts])
    return Plane(x, y, _usual_range(sample[:, 0]), _usual_range(sample[:, 1]))


def _usual_range(values: np.ndarray) -> tuple[float, float]:
    values = values[~np.isnan(values)]
    low, high = np.quantile(values, [0.005, 0.995]).tolist() if len(values) else (0.0, 0.0)
    margin = 0.03 * (high - low) or max(abs(low), 1.0)
    return low - margin, high + margin
