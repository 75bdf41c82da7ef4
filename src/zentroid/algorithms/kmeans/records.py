"""What a k-means fit returns."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

MAX_ITER = 2000


@dataclass(frozen=True, eq=False)
class Fit:
    """Groups without their rows. When no row moved any more, the centres are their members' means."""

    centers: np.ndarray
    withinss: np.ndarray
    sizes: np.ndarray  # summed weights; 0 only where there are fewer distinct rows than groups
    totss: float  # around the mean of all rows
    iterations: int
    converged: bool
    shift: float = field(default=0.0, kw_only=True)  # the centres' last squared steps, added up

    @property
    def inertia(self) -> float:
        return float(self.withinss.sum())

    def after(self, passes: int, max_iter: int) -> Self:
        """Counting the passes of a descent that led up to this one; its last pass is this one's first."""
        return replace(self, iterations=min(max_iter, passes - 1 + self.iterations)) if passes > 1 else self


@dataclass(frozen=True, eq=False)
class Partition(Fit):
    labels: np.ndarray  # each row's nearest centre


@dataclass(frozen=True, eq=False)
class LimitedPartition(Partition):
    offsets: np.ndarray  # per centre; the labels are those of the least squared distance plus offset


@dataclass(frozen=True, eq=False)
class Search:
    best: Partition
    start_inertias: np.ndarray  # where the independent starts ended, before any swap
