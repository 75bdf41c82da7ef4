"""The groups that the data itself holds, if it holds any."""

from dataclasses import dataclass

import numpy as np

from zentroid.methods.base import Guide
from zentroid.metrics.agreement import cross_table
from zentroid.model.assigners import Assigner

_STRAYS = 0.75  # times the root of the number of rows
_PER_CROSSING_LINK = 4
_NEARLY_ALL = 0.88


@dataclass(frozen=True)
class Natural:
    """Arrays hold a value for each row of `Data.sample`."""

    labels: np.ndarray  # all 0 where there are no groups
    regions: np.ndarray  # the sets of groups that density valleys part
    score: float  # of the clearest valley
    threshold: float
    method: str = "kmeans"  # that draws these groups
    assigner: Assigner | None = None
    crossing: float = 0.0  # the share of links between neighbours that cross a border
    is_gaussian: bool = False  # each group is one Gaussian, and no finer mixture describes the rows better
    dissolves: bool = False  # refits on resamples give other groups
    component_counts: tuple[int, ...] = (1,)  # of the best mixtures, best first

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def parts(self) -> int:
        """The number of regions."""
        return int(self.regions.max()) + 1

    @property
    def is_separated(self) -> bool:
        return self.parts > 1

    @property
    def respects_regions(self) -> bool:
        """Latent classes need not, where only the numbers beside the categories have valleys."""
        table = cross_table(self.labels, self.regions)
        homes = table.argmax(axis=1)
        return len(set(homes)) == self.parts and bool(table.max(axis=1).sum() > _NEARLY_ALL * table.sum())

    @property
    def guide(self) -> Guide:
        return Guide(self.labels, self.is_separated, self.assigner)

    @property
    def leeway(self) -> float:
        """The share of rows that other groups may place otherwise and still be the same groups.

        Where groups touch, their borders are a matter of opinion. Where they lie clear of each other, they are not.
        """
        return _STRAYS / len(self.labels) ** 0.5 + _PER_CROSSING_LINK * self.crossing

    def is_divided_by(self, labels: np.ndarray) -> bool:
        """Whether these are more groups, and nearly all their rows respect the borders."""
        table = cross_table(labels, self.labels)
        return len(table) > self.k and bool(table.max(axis=1).sum() > _NEARLY_ALL * table.sum())

    def nests_with(self, labels: np.ndarray) -> bool:
        """Whether these are the same groups or parts of them, but for rows within the leeway."""
        table = cross_table(self.labels, labels)
        misplaced = 1 - table.max(axis=0).sum() / table.sum()
        return len(set(table.argmax(axis=0))) == len(table) and bool(misplaced <= self.leeway)
