"""Online multiclass boosting. Y. H. Jung, J. Goetz and A. Tewari, NIPS 2017: Algorithm 2, AdaBoost.OLM."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping
from typing import Any

from river import base, tree

from museviz._settings import Setting

MAX_SAY = 2.0
_TREES = Setting("trees", 10, "Trees", "", bounds=(1, 1000))


class AdaBoostOLM(base.Classifier):
    """AdaBoost.OLM, the adaptive online booster for many classes, as a River classifier on Hoeffding trees.

    Each of the `trees` votes with a learned say, and learns most from the rows that the trees before it get
    wrong. Expert i is the vote of the first i trees. The probability of a class is the chance of drawing an
    expert that answers it.

    Parameters
    ----------
    trees : int, default 10
    seed : int, default 0
        Decides how readily each tree splits, so that the trees differ.

    Examples
    --------
    >>> import museviz as mv
    >>> from museviz.learners.networks.olm import AdaBoostOLM
    >>> len(mv.prequential(AdaBoostOLM(trees=2), mv.datasets.compose("line20-100")).rows)
    100
    """

    def __init__(self, trees: int = 10, seed: int = 0) -> None:
        self.trees, self.seed = _TREES.check(trees), seed
        chance = random.Random(seed)
        self.models = [
            tree.HoeffdingTreeClassifier(
                grace_period=chance.randint(50, 200),
                delta=10 ** chance.uniform(-7, -1),
                tau=chance.uniform(0.05, 0.2),
            )
            for _ in range(trees)
        ]
        self.says = [0.0] * trees  # the paper's α
        self.mistakes = [0] * trees  # of each expert; the paper's v is exp(-mistakes)
        self.classes: list[Any] = []
        self.rows = 0

    @property
    def _multiclass(self) -> bool:
        return True

    def predict_proba_one(self, x: dict[Any, Any], **_: Any) -> dict[Any, float]:
        if not self.classes:
            return {}
        votes, shares = dict.fromkeys(self.classes, 0.0), dict.fromkeys(self.classes, 0.0)
        fewest = min(self.mistakes)
        for model, say, mistakes in zip(self.models, self.says, self.mistakes, strict=True):
            if (answer := model.predict_one(x)) is not None:
                votes[answer] += say
            shares[max(votes, key=votes.__getitem__)] += math.exp(fewest - mistakes)
        total = sum(shares.values())
        return {label: share / total for label, share in shares.items()}

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        if y not in self.classes:
            self.classes.append(y)
        self.rows += 1
        rivals = max(len(self.classes) - 1, 1)
        rate = 2 * math.sqrt(2) / (rivals * math.sqrt(self.rows))
        votes = dict.fromkeys(self.classes, 0.0)
        for i, model in enumerate(self.models):
            # The row's weight is what the trees before this one would gain by a vote for the right class.
            weight = -costs(votes, y)[y] / rivals
            if (answer := model.predict_one(x)) is not None:
                votes[answer] += self.says[i]
                self.says[i] = min(max(self.says[i] - rate * costs(votes, y)[answer], -MAX_SAY), MAX_SAY)
            self.mistakes[i] += max(votes, key=votes.__getitem__) != y
            if weight > 0:
                model.learn_one(x, y, w=weight)


def costs(votes: Mapping[Any, float], y: Any) -> dict[Any, float]:
    """The gradient of the logistic loss: the sum of log(1 + exp(vote - y's vote)) over y's rivals."""
    found = {label: (1 + math.tanh((vote - votes[y]) / 2)) / 2 for label, vote in votes.items() if label != y}
    return found | {y: -sum(found.values())}
