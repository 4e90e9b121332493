"""The sentence for a class that turns up in a live stream. It is the same for every kind of model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from museviz.datasets.wording import counted, quoted
from museviz.runs.explaining.explanation import Reason

if TYPE_CHECKING:
    from museviz.runs.run import Run


def new_class_reason(run: Run, event: np.void) -> Reason:
    """The event's `source` is the class's position, and `candidates` is how many were known before it."""
    label, known = run.classes[event["source"]], counted(int(event["candidates"]), "class")
    return Reason(
        "new class",
        f"This row brought a new class, {quoted(label)}, beside the {known} that the model knew. "
        f"The model can predict it from row {event['effective']:,} on.",
    )
