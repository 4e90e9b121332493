"""Incremental attribute learning in groups (Liu, Wang, Guan and Man, 2015)."""

from museviz.ial.notation import format_groups, parse_groups
from museviz.ial.ordering import Ordering, ad_ordering, discriminability
from museviz.ial.result import IALResult
from museviz.ial.settings import APPROACHES, IALSettings
from museviz.ial.training import train

__all__ = [
    "APPROACHES",
    "IALResult",
    "IALSettings",
    "Ordering",
    "ad_ordering",
    "discriminability",
    "format_groups",
    "parse_groups",
    "train",
]
