"""Many runs at once: sweeps, baselines, and both papers' experiments."""

from museviz.experiments.models import MODELS, ablations
from museviz.experiments.papers.reproduction import Reproduction, reproduce
from museviz.experiments.sweeps import sweep
from museviz.learners.networks import DEN, HAT, PNN

__all__ = ["DEN", "HAT", "MODELS", "PNN", "Reproduction", "ablations", "reproduce", "sweep"]
