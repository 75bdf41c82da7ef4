"""The options `min_size` and `max_size`: which k they allow, and how rows are moved to meet them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from zentroid.algorithms.kmeans import assign_within_limits
from zentroid.analysis.options import Options
from zentroid.errors import InputError

_TIE = 1e-10  # costs that differ by less are equal but for rounding


@dataclass(frozen=True)
class SizeLimits:
    """The fewest and the most rows of a group, among so many rows."""

    least: int
    most: int
    rows: int

    @classmethod
    def of(cls, options: Options, rows: int) -> Self | None:
        """A limit below 1 is a share of the rows."""
        if options.min_size is None and options.max_size is None:
            return None
        least, most = (size * rows if size < 1 else size for size in (options.min_size or 1, options.max_size or rows))
        limits = cls(math.ceil(least - 1e-9), max(math.floor(most + 1e-9), 1), rows)
        if not limits.ks:
            raise InputError(
                "No number of groups gives each of them from {least} to {most} of the {rows} rows. "
                "Lower --min-size, or raise --max-size.",
                least=limits.least,
                most=limits.most,
                rows=rows,
            )
        return limits

    @property
    def ks(self) -> range:
        """The numbers of groups that can meet the limits."""
        return range(-(-self.rows // self.most), self.rows // self.least + 1)

    def among(self, rows: int, k: int) -> "SizeLimits":
        """The same shares of another number of rows, widened where rounding would leave k groups no way."""
        least, most = math.ceil(self.least * rows / self.rows), self.most * rows // self.rows
        return SizeLimits(max(min(least, rows // k), 1), max(most, -(-rows // k)), rows)

    def hold(self, labels: np.ndarray, weights: np.ndarray | None = None) -> bool:
        """For the groups' shares of these rows. Noise is left out."""
        sizes = np.bincount(labels + 1, weights)[1:]
        sizes = sizes * (self.rows / sizes.sum())
        return bool(self.least - 1e-6 <= sizes.min() and sizes.max() <= self.most + 1e-6)

    def met(self, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cheapest labels within the limits, given each row's cost in each group, and their offsets.

        Equal rows that the limits part lie exactly on a border. The offsets give all of them the group that most have.
        """
        labels, offsets = assign_within_limits(costs, self.least, self.most)
        totals = costs + offsets
        is_tied = (totals <= totals.min(axis=1, keepdims=True) + _TIE).sum(axis=1) > 1
        tied = np.bincount(labels[is_tied], minlength=len(offsets))
        return labels, offsets - 10 * _TIE * np.unique(tied, return_inverse=True)[1]
