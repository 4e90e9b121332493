"""Many runs at once: sweeps, baselines, and both papers' experiments."""

from museviz.experiments.models import MODELS, ablations
from museviz.experiments.papers.reproduction import Reproduction, reproduce
from museviz.experiments.ranking import Ranking, rank
from museviz.experiments.sweeps import sweep
from museviz.learners.networks import DEN, HAT, PNN

__all__ = [
    "DEN",
    "HAT",
    "MODELS",
    "PNN",
    "Ranking",
    "Reproduction",
    "ablations",
    "rank",
    "reproduce",
    "sweep",
]
