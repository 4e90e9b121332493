"""The baselines of the MUSE-RNN paper that learn task by task. AdaBoost.OLM, in `olm`, needs River."""

from museviz.learners.networks.den import DEN
from museviz.learners.networks.hat import HAT
from museviz.learners.networks.pnn import PNN

__all__ = ["DEN", "HAT", "PNN"]
