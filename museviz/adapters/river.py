"""MUSE-RNN as a River classifier."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.adapters._shared import MUSE_DEFAULTS, keep_settings, needing, new_model, with_keywords
from museviz.engine.model import MuseRNN
from museviz.live.encoder import RowEncoder
from museviz.live.late_labels import DelayedModel, LatenessWatch
from museviz.live.one_row_model import OneRowModel
from museviz.live.tape import HORIZON
from museviz.runs.recording.protocol import checked_weights
from museviz.runs.run import Run

with needing("River"):
    from river import base

__all__ = ["MuseRNNClassifier"]

_DELAYED = Setting("delayed", False, "Delayed", "Labels arrive after later rows have been predicted.")


class MuseRNNClassifier(base.Classifier):
    """A recurrent stream classifier that grows and prunes its units, and adds a layer on drift.

    It scales its own inputs. Features may be numbers or text, and may come and go; so may classes. Each
    prediction is fed the last label that was learned, and changes nothing, unless labels come late.

    Parameters
    ----------
    tuned
        Start from the settings of `museviz.MuseRNN.tuned`, not the paper's.
    delayed
        Whether labels arrive late, as under `progressive_val_score(delay=…)`. Each prediction is then taken
        for the stream's next row, and moves the model's memory, so predict the rows in order. By default
        the model finds this out, after 20 late labels. With False a prediction never changes anything.
    classes, features
        Those known in advance, in order. They decide the first weights: given a Dataset's, and no delay, the
        predictions are those of `museviz.prequential`. Other features are taken in order of name.
    record
        Keep the last `horizon` rows, for `to_run`.
    **settings
        The keywords of `museviz.MuseRNN`, such as `eta` and `seed`. None is the preset's value.

    Examples
    --------
    >>> from museviz.adapters.river import MuseRNNClassifier
    >>> model = MuseRNNClassifier()
    >>> model.learn_one({"wind": 3.5, "sky": "grey"}, "rain")
    >>> model.predict_proba_one({"wind": 1.0})
    {'rain': 1.0}
    """

    @with_keywords(MUSE_DEFAULTS)
    def __init__(
        self,
        *,
        tuned: bool = False,
        delayed: bool | None = None,
        classes: Sequence[Any] | None = None,
        features: Sequence[Any] | None = None,
        record: bool = False,
        horizon: int = HORIZON.default,
        **settings: Any,
    ) -> None:
        keep_settings(self, MUSE_DEFAULTS, settings)
        encoder = RowEncoder(features, classes)
        self.tuned, self.record, self.horizon = tuned, record, HORIZON.check(horizon)
        # Lists, because River's clone takes a tuple for a nested estimator.
        self.classes = None if classes is None else list(encoder.classes)
        self.features = None if features is None else list(encoder.features)
        self.delayed = None if delayed is None else _DELAYED.check(delayed)
        self._encoder, self._lateness = encoder, LatenessWatch() if delayed is None else None
        chosen = new_model(self).settings
        if self.delayed and record:
            raise InputError(
                "A delayed loop cannot be recorded. For a Run, use museviz.prequential(delay=…)."
            )
        self._learner: Any = (
            DelayedModel(chosen, encoder, self.horizon)
            if self.delayed
            else OneRowModel(chosen, encoder, self.horizon if record else None)
        )

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: dict[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learn from one row, which counts `w` times as much as usual: from 0 to 1,000."""
        if not (type(w) is float and w == 1):
            (w,) = checked_weights([w], "w").tolist()
        self._learner.learn(x, y, w)
        if lateness := self._lateness:
            lateness.learned(x, self._encoder)
            if lateness.is_sure:
                self._meet_late_labels(lateness)

    def _meet_late_labels(self, lateness: LatenessWatch) -> None:
        self._lateness = None
        if self.record:
            warnings.warn(
                "The labels arrive late, and a model that is recorded cannot keep up with the stream then. "
                "That can cost much accuracy. Leave out record=True, or use museviz.prequential(delay=…).",
                stacklevel=3,
            )
        else:
            self._learner = self._learner.delayed(lateness.waiting, self.horizon)

    def _predict(self, x: dict[Any, Any], question: str) -> tuple[Any, Sequence[Any], list[float]]:
        answer = self._learner.predict(x, question)
        if lateness := self._lateness:
            lateness.predicted(x, question)
        return answer

    def predict_one(self, x: dict[Any, Any], **kwargs: Any) -> Any:
        """The likeliest label, or None while no class is known."""
        return self._predict(x, "label")[0]

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """The probability of each class that is known."""
        _, classes, shares = self._predict(x, "shares")
        return dict(zip(classes, shares, strict=True))

    def to_model(self) -> MuseRNN:
        """A copy of the model as it is now, to look into or to save."""
        return self._learner.model()

    def to_run(self) -> Run:
        """The rows learned within the horizon, as a Run to explain, to save or to open in the lab.

        Its predictions are those made as each row was learned, so it does not show a delay in the labels.
        """
        if not self.record:
            raise InputError("Nothing was recorded. Make the classifier with record=True.")
        if tape := self._learner.tape:
            tape.learn()
            if run := tape.run():
                return run
        raise InputError("Nothing is recorded yet. Call learn_one with a label first.")
