"""Findings on whether a net still uses its units, and what the watcher of a net could not see."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from museviz.datasets.wording import counted
from museviz.runs.explaining.finding import Finding
from museviz.runs.measuring.health import checkup_of

if TYPE_CHECKING:
    from museviz.runs.run import Run

# A layer has gone dormant if this share of its units is so at the end, and that is this much above its least.
GONE_DORMANT, RISE, FEWEST_DORMANT = 0.3, 0.2, 3
FEWEST_LOOKS = 3  # A unit is called unused only if it was seen at this many keyframes.
MOST_NAMED, MOST_NOTES = 5, 3


def dormant_layers(run: Run) -> Iterator[Finding]:
    """The worst layer is described. A layer that is frozen on purpose does not count."""
    records, model = checkup_of(run).records, run.replay.end
    found = []
    for layer in np.flatnonzero(model.sizes).tolist() if len(records) else ():
        own = records[(records["layer"] == layer) & np.isfinite(records["dormant"])]
        if not len(own) or not (model.stacked or layer == model.winner):
            continue
        best, last = own[own["dormant"].argmin()], own[-1]
        high = max(GONE_DORMANT, best["dormant"] + RISE)
        if last["dormant"] >= high and round(last["dormant"] * last["units"]) >= FEWEST_DORMANT:
            since = own["row"][np.flatnonzero(own["dormant"] < high)[-1] + 1]
            found.append((last["dormant"], layer, best, last, since))
    if not found:
        return
    _, layer, best, last, since = max(found, key=lambda one: one[:2])
    when = "at the start" if best["row"] <= run.rows.start else f"after {best['row']:,} rows"
    sentence = (
        f"{model.part_name} {layer + 1} has gone dormant: {round(last['dormant'] * last['units']):,} of its "
        f"{last['units']:,} units hardly respond at the end ({last['dormant']:.0%}), against "
        f"{best['dormant']:.0%} {when}. "
        f"Its effective rank went from {best['rank']:.1f} to {last['rank']:.1f}."
    )
    if others := sorted(one[1] + 1 for one in found if one[1] != layer):
        name = model.part_name + "s" * (len(others) > 1)
        sentence += f" {name} {_named(others)} {'have' if others[1:] else 'has'} gone dormant too."
    yield Finding("dormant", sentence, int(since) - 1)


def unused_units(run: Run) -> Iterator[Finding]:
    """Units that were born during the run, and were dormant at every keyframe of their lives."""
    censuses = checkup_of(run).censuses
    seen, asleep = (
        Counter((one.layer + 1, unit) for one in censuses for unit in getattr(one, name).tolist())
        for name in ("units", "dormant")
    )
    born = run.lives[run.lives["born"] > run.rows.start]
    keys = list(zip(born["layer"].tolist(), born["unit"].tolist(), strict=True))
    unused = born[np.array([FEWEST_LOOKS <= seen[key] == asleep[key] for key in keys], bool)]
    if not len(unused):
        return
    part, layers = run.replay.end.part_name.lower(), unused.groupby("layer")["unit"].apply(list)
    named = [
        f"{'units' if units[1:] else 'unit'} {_named(units)} of {part} {layer}"
        for layer, units in layers.iloc[:MOST_NAMED].items()
    ]
    one = len(unused) == 1
    sentence = (
        f"Of the {counted(len(born), 'unit')} born in this run, {len(unused):,} {'was' if one else 'were'} "
        f"never used: {'; '.join(named)}{', and more' * (len(layers) > MOST_NAMED)}. "
        f"{'It' if one else 'Each'} was dormant at every keyframe of its life."
    )
    yield Finding("unused units", sentence, int(unused["born"].min()))


def watcher_notes(run: Run) -> Iterator[Finding]:
    """The modules that are not drawn, and the latest notes of the recorder."""
    model = run.replay.end
    if model.not_drawn:
        sentence = (
            f"These modules count in the parameters, but are not drawn: {_named(list(model.not_drawn))}."
        )
        yield Finding("not drawn", sentence, run.rows.stop - 1)
    for row, sentence in model.notes[-MOST_NOTES:]:
        yield Finding("note", sentence, max(row - run.replay.rows_before, run.rows.start))


def _named(things: list[int] | list[str]) -> str:
    names = [str(one) for one in things[:MOST_NAMED]]
    names += [f"{len(things) - MOST_NAMED:,} more"] * (len(things) > MOST_NAMED)
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
