"""The events for classes that turn up while a stream is under way."""

from __future__ import annotations

import numpy as np

from museviz.runs.recording.learner import Learner
from museviz.runs.recording.protocol import Protocol
from museviz.runs.recording.record import NEW_CLASS
from museviz.runs.recording.tracer import Tracer

# Every class is new at a stream's start. One is news after this many labels for each class that is known.
_LABELS_A_CLASS = 10


class NewClasses:
    """Finds the first label of each class. Rows are counted as the learner counts them."""

    def __init__(self, first_row: int, protocol: Protocol) -> None:
        self._first_row, self._protocol = first_row, protocol
        self._labels, self._known = first_row, set[int]()
        self._waiting: list[tuple[int, int, int]] = []  # the row, the class, and how many were known

    def record(self, told: np.ndarray, declared: int, learner: Learner, tracer: Tracer) -> None:
        """Look at the labels of the rows just fed. An event is added once its label has reached the model.

        The first `declared` classes were known before the stream began.
        """
        self._known.update(range(declared))
        labelled = np.flatnonzero(told >= 0)
        for at in np.sort(np.unique(told[labelled], return_index=True)[1]).tolist():
            if (code := int(told[labelled[at]])) not in self._known:
                if self._labels + at >= _LABELS_A_CLASS * len(self._known) > 0:
                    self._waiting.append(
                        (learner.row - len(told) + int(labelled[at]), code, len(self._known))
                    )
                self._known.add(code)
        self._labels += len(labelled)
        while self._waiting and self._waiting[0][0] < learner.learned:
            row, code, known = self._waiting.pop(0)
            chunk_size = self._protocol.chunk_size
            arrival = row - (row - self._first_row) % chunk_size + chunk_size + self._protocol.delay
            effective = min(arrival, learner.row)
            tracer.add_event(row=row, effective=effective, kind=NEW_CLASS, source=code, candidates=known)
