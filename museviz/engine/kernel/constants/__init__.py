from museviz.muse.constants import *  # noqa: F403
