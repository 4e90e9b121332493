"""Which moments of a run are pictured."""

from __future__ import annotations

import numpy as np

from museviz.runs.run import Run

# Rows × (features + 10) that the compiled model replays in about half a second.
REPLAY_BUDGET = 2_500_000
# A model that is written in Python is far slower, so its first pictures and its long stretches are taken from
# its checkpoints, and it gets fewer of them.
SLOW_ROWS, SLOW_KEYFRAMES, FEW_KEYFRAMES = 20_000, 60, 16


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
