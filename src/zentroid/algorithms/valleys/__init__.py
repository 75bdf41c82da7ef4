"""Density valleys: the test of a border, and the loop that merges groups until only valleys part them."""

from zentroid.algorithms.valleys.borders import AlongDiscriminant, AlongLinks
from zentroid.algorithms.valleys.graph import NEIGHBOURS, crossing_share, mode_basins
from zentroid.algorithms.valleys.merging import Merged, merge

__all__ = ["NEIGHBOURS", "AlongDiscriminant", "AlongLinks", "Merged", "crossing_share", "merge", "mode_basins"]
