"""The parts of a link that are well formed and still cannot be followed. Each gets a sentence."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Mapping

from museviz.labs.shared.address import IGNORED
from museviz.labs.stream.place import Place
from museviz.runs.recording.record import KINDS
from museviz.runs.run import Run

# Every lab's page has these fields.
_OF_THE_PAGE = ("theme", "lesson", "page", "table")
# Servers, logins and the sites that pass links on add fields that start like this.
_OF_OTHERS = ("bokeh-", "utm_", "fbclid", "gclid", "token", "code", "state", "next", "_")
_MOST_NAMED = 5


def unknown_fields(query: Mapping[str, str], known: Collection[str]) -> list[str]:
    names = [*known, *_OF_THE_PAGE]
    unknown = [name[:40] for name in query if name not in names and not name.startswith(_OF_OTHERS)]
    complaints = []
    for name in unknown[:_MOST_NAMED]:
        near = difflib.get_close_matches(name, names, n=1, cutoff=0.8)
        hint = f" Did you mean {near[0]}?" if near else ""
        complaints.append(f"{IGNORED}there is no field called {name!r}.{hint}")
    complaints += [
        f"{IGNORED}there is no kind of event called {kind[:40]!r} to stop at."
        for kind in query.get("halt", "").split(",")[:_MOST_NAMED]
        if kind and kind not in KINDS
    ]
    return complaints


def beyond(place: Place, run: Run) -> list[str]:
    """A sentence for each row or feature that the link names and the run lacks."""
    rows, last_feature = run.rows, len(run.feature_names) - 1
    limits = dict.fromkeys(("row", "start"), (rows.start, rows.stop - 1))
    limits |= dict.fromkeys(("x", "y"), (0, last_feature))
    complaints = [
        f"{IGNORED}{name} must be from {low:,} to {high:,} in this run, not {place[name]:,}."
        for name, (low, high) in limits.items()
        if name in place and not low <= place[name] <= high
    ]
    if "stop" in place and place["stop"] <= place.get("start", 0):
        complaints.append(f"{IGNORED}stop must come after start.")
    return complaints
