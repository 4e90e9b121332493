"""Incremental attribute learning in groups (Liu, Wang, Guan and Man, 2015)."""

from museviz.ial.findings import Importance
from museviz.ial.notation import format_groups, parse_groups
from museviz.ial.ordering import Ordering, ad_ordering, discriminability
from museviz.ial.peers import beside_peers
from museviz.ial.ranking import importance
from museviz.ial.result import IALResult
from museviz.ial.settings import APPROACHES, IALSettings
from museviz.ial.training import train
from museviz.ial.wilks import WilksOrdering, wilks_ordering

__all__ = [
    "APPROACHES",
    "IALResult",
    "IALSettings",
    "Importance",
    "Ordering",
    "WilksOrdering",
    "ad_ordering",
    "beside_peers",
    "discriminability",
    "format_groups",
    "importance",
    "parse_groups",
    "train",
    "wilks_ordering",
]
