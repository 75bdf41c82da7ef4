"""A mixture of Gaussians."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

_pairs = cache(np.triu_indices)

_RIDGE = 1e-6  # of the total variance: keeps a group on a line or a point from having infinite density


@dataclass(frozen=True)
class Bells:
    counts: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    likeness: float  # so many rows' worth of the covariance that all share went into each

    @classmethod
    def of(cls, moments: "Moments", likeness: float) -> "Bells":
        counts, means, scatters = moments.counts, moments.means, moments.scatters
        covariances = (scatters + likeness * moments.pooled) / (np.maximum(counts - 1, 0) + likeness)[:, None, None]
        return cls(counts, means, covariances, likeness)

    @cached_property
    def heights(self) -> np.ndarray:
        """The log density at each centre, up to a constant."""
        return np.log(self.counts) - np.linalg.slogdet(self.covariances)[1] / 2

    @cached_property
    def precisions(self) -> np.ndarray:
        return np.linalg.inv(self.covariances)

    def only(self, kept: np.ndarray) -> "Bells":
        return Bells(self.counts[kept], self.means[kept], self.covariances[kept], self.likeness)

    def of_at_least(self, rows: float) -> "Bells":
        return self.only(self.counts >= min(rows, self.counts.max()))

    def labels(self, features: np.ndarray) -> np.ndarray:
        return self.log_densities(features).argmax(axis=1)

    def log_densities(self, features: np.ndarray) -> np.ndarray:
        """Per row and bell, given the rows' `quadratic` features."""
        linear = (self.precisions @ self.means[:, :, None])[:, :, 0]
        constant = self.heights - (linear * self.means).sum(axis=1) / 2
        i, j = _pairs(self.means.shape[1])
        square = self.precisions[:, i, j] * np.where(i == j, -0.5, -1.0)
        return features @ np.column_stack([constant, linear, square]).T

    def shares(self, features: np.ndarray) -> np.ndarray:
        """Per row, the probability of each bell."""
        logs = self.log_densities(features)
        shares = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -30))
        return shares / shares.sum(axis=1, keepdims=True)

    def polished(self, features: np.ndarray, steps: int, weights: np.ndarray | float = 1.0) -> "Bells":
        """After so many steps of EM."""
        bells = self
        for _ in range(steps):
            bells = Bells.of(Moments.of((bells.shares(features).T * weights) @ features), self.likeness)
        return bells


@dataclass(frozen=True)
class Moments:
    counts: np.ndarray
    means: np.ndarray
    scatters: np.ndarray

    @classmethod
    def of(cls, sums: np.ndarray) -> "Moments":
        """From each group's sums of `quadratic` features."""
        p = int(np.sqrt(2 * sums.shape[1])) - 1
        counts, (i, j) = sums[:, 0], _pairs(p)
        means, scatters = sums[:, 1 : p + 1] / counts[:, None], np.empty((len(sums), p, p))
        scatters[:, i, j] = scatters[:, j, i] = sums[:, p + 1 :]
        ridge = _RIDGE * (np.trace(scatters.sum(axis=0)) / counts.sum() or 1) * np.eye(p)
        return cls(counts, means, scatters + counts[:, None, None] * (ridge - means[:, :, None] * means[:, None, :]))

    @classmethod
    def by_label(cls, features: np.ndarray, labels: np.ndarray) -> "Moments":
        """The labels have no holes."""
        order, counts = np.argsort(labels.astype(np.uint16), kind="stable"), np.bincount(labels)
        return cls.of(np.add.reduceat(features.take(order, axis=0), np.cumsum(counts) - counts))

    @cached_property
    def pooled(self) -> np.ndarray:
        return self.scatters.sum(axis=0) / max(self.counts.sum() - len(self.counts), 1)


def quadratic(Z: np.ndarray) -> np.ndarray:
    """1, the columns and their products: a Gaussian's log density is linear in them."""
    i, j = _pairs(Z.shape[1])
    return np.ascontiguousarray(np.column_stack([np.ones(len(Z)), Z, Z[:, i] * Z[:, j]]))
