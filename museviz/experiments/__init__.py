"""Many runs at once: sweeps, baselines, and both papers' experiments."""

from museviz.experiments.models import MODELS, ablations
from museviz.experiments.papers.reproduction import Reproduction, reproduce
from museviz.experiments.sweeps import sweep

__all__ = ["MODELS", "Reproduction", "ablations", "reproduce", "sweep"]
