"""A column as its distinct values, in which a row of weight two is the same as two rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


def as_frequencies(weights: np.ndarray | None) -> np.ndarray | None:
    """Whole weights count rows as they are; others are scaled so that they count as many rows as there are."""
    if weights is None or np.array_equal(weights, np.round(weights)):
        return weights
    return weights / weights.mean()


@dataclass(frozen=True)
class Distribution:
    values: np.ndarray  # ascending
    counts: np.ndarray

    @classmethod
    def of(cls, column: np.ndarray, frequencies: np.ndarray | None = None) -> "Distribution":
        present = ~np.isnan(column)
        if frequencies is None:
            return cls(*np.unique(column[present], return_counts=True))
        present &= frequencies > 0
        values, positions = np.unique(column[present], return_inverse=True)
        return cls(values, np.bincount(positions, frequencies[present], len(values)))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | np.ndarray) -> "Distribution":
        return Distribution(self.values[which], self.counts[which])

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    @property
    def span(self) -> float:
        return float(self.values[-1] - self.values[0])

    @cached_property
    def is_whole(self) -> bool:
        return all(np.array_equal(part, np.round(part)) for part in (self.values[:20], self.values))

    def quantile(self, share: float) -> float:
        return float(self.quantiles(np.array(share)))

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        """Interpolated, as NumPy and R do by default."""
        ranks, fractions = divmod(shares * max(self.total - 1, 0), 1)
        return self._ranked(ranks) * (1 - fractions) + self._ranked(ranks + 1) * fractions

    def inner_range(self, tail: float) -> tuple[float, float]:
        """The ends that remain without this share, rounded up, of the lowest and of the highest rows."""
        last = max(self.total - 1, 0)
        cut = min(np.ceil(tail * last), last // 2)
        return float(self._ranked(cut)), float(self._ranked(last - cut))

    def robust_scale(self) -> float:
        """The interquartile range; where the quartiles coincide, what that range is for a normal."""
        return self.quantile(0.75) - self.quantile(0.25) or 1.349 * self.mean_and_sd()[1]

    def mean_and_sd(self) -> tuple[float, float]:
        unit = float(np.abs(self.values[[0, -1]]).max()) or 1.0  # squares of 1e300 overflow
        values, shares = self.values / unit, self.counts / self.total
        mean = (shares * values).sum()
        return float(mean * unit), float(np.sqrt((shares * (values - mean) ** 2).sum()) * unit)

    def _ranked(self, ranks: np.ndarray | float) -> np.ndarray:
        return self.values[self._cumulative[:-1].searchsorted(ranks, side="right")]

    @cached_property
    def _cumulative(self) -> np.ndarray:
        return np.cumsum(self.counts)
