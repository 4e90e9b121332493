"""What the player is sent, as JSON: a whole run, a zoomed stretch, one moment, or one unit."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from museviz.drawings import palette
from museviz.labs.stream import why
from museviz.labs.stream.film import MAX_POINTS, Json, film, finite, rounded
from museviz.plots.stream import layout
from museviz.runs.explaining.findings import dominant_class
from museviz.runs.explaining.keyframes import keyframe_rows
from museviz.runs.explaining.planes import Planes
from museviz.runs.explaining.rivals import Rival, title_of_run
from museviz.runs.measuring.metrics import MEASURES
from museviz.runs.recording.forks import FORBIDDABLE
from museviz.runs.recording.record import GROW, KINDS, PRUNE
from museviz.runs.recording.replay import DIFFERS
from museviz.runs.run import Run

KEYFRAMES = 160
# A server sends a film in pieces, each with this many keyframes and at most this many reasons.
PIECE_KEYFRAMES, PIECE_REASONS = 12, 60
MAX_REASONS = 400
REASONS_A_ROW = 3  # Why? shows no more while the run plays
MAX_LISTED = 40
Check = Callable[[], None]


@dataclass(frozen=True)
class StagedRun:
    """A run, the planes that it is drawn over, and the runs whose surfaces stand `beside` its own.

    Without `with_rows`, nothing that is made from it holds a single row of the data.
    """

    run: Run
    planes: Planes | None
    beside: Sequence[Rival] = ()
    with_rows: bool = True

    @property
    def dots(self) -> int:
        return MAX_POINTS if self.with_rows else 0

    def films_beside(self, rows_of: Callable[[Run], list[int]], check: Check) -> list[Json | None]:
        """The surfaces of each run beside this one, or None where `rows_of` gives no rows."""
        planes = [
            self.planes if one.run.data is not None else one.run.replay.end.planes for one in self.beside
        ]
        return [
            {"film": film(one.run, own, rows, 32, check, parts=False, dots=self.dots)}
            if (rows := rows_of(one.run))
            else None
            for one, own in zip(self.beside, planes, strict=True)
        ]


def scene(staged: StagedRun, keyframes: int, check: Check = lambda: None, reasons: int = MAX_REASONS) -> Json:
    """What holds for a whole run, and its film. With no `keyframes` that is only the net at the start."""
    run, data = staged.run, staged.run.data
    events, lives, model = run.record.events_by_row(), run.lives, run.replay.end
    by_layer = lives.assign(place=layout.places(lives)).groupby("layer")
    whole = stretch(staged, run.rows.start, run.rows.stop, check, keyframes, reasons)
    dominant = dominant_class(run)
    return {
        **whole,
        **_names(Rival(title_of_run(run), run, palette.ACCENT), staged),
        "others": [
            _names(one, staged) | films for one, films in zip(staged.beside, whole["others"], strict=True)
        ],
        "name": run.name,
        "model": model.title,
        "part_name": model.part_name,
        "first": run.rows.start,
        "last": run.rows.stop - 1,
        "accuracy": finite(run.accuracy),
        "measures": {name: measure.title for name, measure in MEASURES.items()},
        "dominant": dominant and [str(dominant[0]), float(dominant[1])],
        "inputs": layout.node_names(run.feature_names, "inputs"),
        "outputs": layout.node_names([str(label) for label in run.classes], "classes"),
        "image": data and data.image_shape,
        "shuffles": [] if data is None or data._shuffles is None else data._shuffles.tolist(),
        "drifts": list(run.drifts),
        "colours": {"classes": palette.CLASSES, "layers": palette.LAYERS},
        "axes": staged.planes and staged.planes.planes[0].features,
        "limits": "" if data is not None else model.without_data,
        "units": [
            {name: units[name].tolist() for name in ("unit", "place", "born")} for _, units in by_layer
        ],
        "events": {
            "row": events["row"].tolist(),
            "kind": [KINDS[kind] for kind in events["kind"].tolist()],
            "time": [] if run.time is None else list(map(run.time_at, events["row"].tolist())),
            # These count from 1, and 0 stands for none.
            **{name: (events[name] + 1).clip(0).tolist() for name in ("layer", "unit")},
        },
        "kinds": KINDS,
        "forbiddable": FORBIDDABLE if model.scores else (),
    }


def _names(one: Rival, staged: StagedRun) -> Json:
    return {
        "title": one.title,
        "colour": one.colour,
        "with_rows": staged.with_rows,
        "replays": one.run.data is not None,
        "unit_name": one.run.replay.end.unit_name,
        "features": one.run.feature_names,
        "classes": [str(label) for label in one.run.classes],
    }


def stretch(
    staged: StagedRun,
    start: int,
    stop: int,
    check: Check,
    keyframes: int = KEYFRAMES,
    reasons: int = MAX_REASONS,
) -> Json:
    """The film of some rows, and the reasons for their events."""

    def rows_of(run: Run) -> list[int]:
        # A run without its data cannot be filmed later, so all that it has goes now.
        return keyframe_rows(run, start, stop, keyframes) if keyframes or run.data is None else [start]

    run = staged.run
    return {
        "view": [start, stop],
        "film": film(run, staged.planes, rows_of(run), 32, check, dots=staged.dots),
        "others": staged.films_beside(rows_of, check),
        "reasons": _reasons(run, start, stop, reasons, with_shifts=True)
        if keyframes or run.data is None
        else {},
    }


def piece_at(run: Run, start: int, stop: int, row: int) -> list[int]:
    """The keyframes of the piece that plays at `row`, when the rows from `start` up to `stop` are in view."""
    rows = keyframe_rows(run, start, stop, KEYFRAMES)
    # The net that predicted a row is shown at the row before.
    latest = min(bisect.bisect_right(rows, row + 1) - 1, len(rows) - 2)
    first = max(latest, 0) // PIECE_KEYFRAMES * PIECE_KEYFRAMES
    return rows[first : first + PIECE_KEYFRAMES + 1]


def piece(staged: StagedRun, view: tuple[int, int], rows: list[int], check: Check) -> Json:
    """A part of `stretch`, with the keyframes that `piece_at` gives. It `covers` some of the view's rows."""
    run, start, stop = staged.run, rows[0], rows[-1]
    dots = -(-staged.dots * (stop - start) // (view[1] - view[0]))

    def rows_of(other: Run) -> list[int]:
        return [] if other.data is None else keyframe_rows(other, start, stop, PIECE_KEYFRAMES)

    return {
        "view": view,
        "covers": [start - 1, stop if stop == view[1] else stop - 1],
        "film": film(run, staged.planes, rows, 32, check, dots=dots),
        "others": staged.films_beside(rows_of, check),
        "reasons": _reasons(run, start, stop, PIECE_REASONS),
    }


def glimpse(staged: StagedRun, row: int, brief: bool = False) -> Json:
    """The exact picture at a row. A `brief` one is coarser, and lacks what only pointing would show."""
    rows = [staged.run.checked_row(row) + 1]
    return {
        "row": row,
        "film": film(
            staged.run, staged.planes, rows, 32 if brief else 64, lambda: None, dots=staged.dots, brief=brief
        ),
        "others": staged.films_beside(lambda other: [] if other.data is None else rows, lambda: None),
    }


def opening(staged: StagedRun, row: int) -> Json:
    """What the stage shows of a row until the film or the `moment` comes."""
    return glimpse(staged, row, brief=True) | {
        "reasons": _reasons(staged.run, row + 1, row + 1, REASONS_A_ROW)
    }


def moment(staged: StagedRun, row: int) -> Json:
    """All there is to say of a row."""
    run = staged.run
    seen = run.inspect(row)
    inputs = seen.inputs if len(seen.inputs) <= MAX_LISTED else seen.inputs.iloc[:0]
    said = {
        **glimpse(staged, row),
        **why.explained(run, row),
        "caveat": DIFFERS if run.replay.differs else "",
        "label": None if seen.label is None else str(seen.label),
        "prediction": None if seen.prediction is None else str(seen.prediction),
        "told": bool(run.replay.told(row)),
    }
    if not staged.with_rows:
        return said
    return {
        **said,
        "inputs": [
            [name, *map(finite, pair)] for name, pair in zip(inputs.index, inputs.to_numpy(), strict=True)
        ],
        "pixels": rounded(seen.inputs["value"]) if len(seen.inputs) > MAX_LISTED else None,
        "feedback": rounded(seen.feedback, 4),
        "units": {name: rounded(column, 4) for name, column in seen.units.items()},
        "probabilities": rounded(seen.probabilities, 4),
        "unblended": None if seen.unblended is None else rounded(seen.unblended, 4),
        "votes": seen.votes,
        "layers": [
            {
                "winner": bool(layer.winner),
                "answer": str(layer.answer),
                "scores": [finite(layer.score_before), finite(layer.score_after)],
            }
            for layer in seen.layers.itertuples()
        ],
    }


def behind(run: Run | None, title: str) -> Json | None:
    """What the headline says of the run that is drawn behind."""
    return None if run is None else {"title": title, "accuracy": finite(run.accuracy)}


def _reasons(run: Run, start: int, stop: int, most: int, with_shifts: bool = False) -> dict[int, Json]:
    """Why the events of some rows happened, and the latest before them. The rarer kinds are kept first."""
    events = run.record.events_by_row()
    since = events["row"][events["row"] < start].max(initial=-1)
    inside = np.flatnonzero((events["row"] >= since) & (events["row"] < stop))
    place_in_row = inside - np.searchsorted(events["row"], events["row"][inside])
    inside = inside[place_in_row < REASONS_A_ROW]
    chosen = inside[np.argsort(np.isin(events["kind"][inside], (GROW, PRUNE)), kind="stable")[:most]]
    return {
        int(at): why.reason(run, run.replay.explainer.reason(run, events[at]), events[at]["row"], with_shifts)
        for at in chosen
    }
