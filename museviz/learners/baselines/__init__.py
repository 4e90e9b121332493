"""The stream classifiers that MUSE-RNN is measured against, all under its own protocol."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.learners.baselines import naive, nse, peers, rnn
from museviz.learners.baselines.answers import Answers
from museviz.runs.recording.protocol import Protocol

INSTALL_PEERS = 'pip install "museviz[peers]"'


@dataclass(frozen=True)
class Baseline:
    title: str
    # From (data, protocol, seed, progress). The data holds only the labels that may be learned.
    predict: Callable[[Dataset, Protocol, int, Progress], Answers]
    sources: tuple[str, ...]  # The files of the package that decide its predictions.
    seeded: bool = True
    from_river: bool = False

    @property
    def available(self) -> bool:
        return not self.from_river or importlib.util.find_spec("river") is not None


def _here(*names: str) -> tuple[str, ...]:
    return tuple(f"learners/baselines/{name}.py" for name in names)


def _peer(name: str, title: str, seeded: bool = True) -> Baseline:
    return Baseline(title, partial(peers.river_peer, name), _here("peers"), seeded, from_river=True)


BASELINES = {
    "no-change": Baseline("No-change", naive.no_change, _here("naive"), seeded=False),
    "majority": Baseline("Majority", naive.majority, _here("naive"), seeded=False),
    "rnn": Baseline(
        "tanh RNN", rnn.tanh_rnn, (*_here("rnn", "kernel/*"), "engine/kernel/scaling.py", "_compiled.py")
    ),
    "nse": Baseline("Learn++.NSE", nse.learn_nse, _here("nse", "tree"), seeded=False),
    "logistic": _peer("logistic", "Logistic regression", seeded=False),
    "adaptive-tree": _peer("adaptive-tree", "Hoeffding adaptive tree"),
    "bagging": _peer("bagging", "Online bagging"),
    "boosting": _peer("boosting", "Online boosting"),
    "arf": _peer("arf", "Adaptive random forest"),
}
