"""The detectors are in `museviz.muse.detectors`. This file goes once its importers have moved."""

from museviz.muse.detectors import HOEFFDING, NAMES, PACE, Given, Watch, adopt, available, title_of

__all__ = ["HOEFFDING", "NAMES", "PACE", "Given", "Watch", "adopt", "available", "title_of"]
