"""Gaussian mixtures of every size, made by merging small cells, and scored by how probable each partition is.

The score is the marginal likelihood of the rows together with their labels. Naming a row's group costs as much as
halving a flat stretch gains, so a split pays only where the data thins out or changes its spread or direction.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

_RIDGE = 1e-5  # of the total variance: keeps a group on a line or a point from having infinite density
_LIKENESS = np.array(
    [1, 4, 16, 64, 256, 4096]
)  # prior rows that say "all groups share one covariance"; the best is taken
_STEPS = 2  # reassignments after a merge
_PARTNERS = 4  # nearest components that are tried for a merge


@dataclass(frozen=True)
class Mixture:
    labels: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    score: float

    @cached_property
    def heights(self) -> np.ndarray:
        """The log density at each component's centre, up to a constant."""
        return np.log(self.counts) - np.linalg.slogdet(self.covariances)[1] / 2

    def assign(self, features: np.ndarray) -> np.ndarray:
        """The most probable component of each row, given its `quadratic` features."""
        precisions = np.linalg.inv(self.covariances)
        linear = (precisions @ self.means[:, :, None])[:, :, 0]
        constant = self.heights - (linear * self.means).sum(axis=1) / 2
        i, j = np.triu_indices(self.means.shape[1])
        square = precisions[:, i, j] * np.where(i == j, -0.5, -1.0)
        return (features @ np.column_stack([constant, linear, square]).T).argmax(axis=1)


def quadratic(Z: np.ndarray) -> np.ndarray:
    """1, the columns and their products: a Gaussian's log density is linear in them."""
    i, j = np.triu_indices(Z.shape[1])
    return np.column_stack([np.ones(len(Z)), Z, Z[:, i] * Z[:, j]])


def mixtures(Z: np.ndarray, cells: np.ndarray) -> Iterator[Mixture]:
    """From a component per cell down to a single one. Z is centred, with its variance of about 1."""
    fitter = _Fitter(Z)
    labels = cells
    while True:
        mixture = fitter.describe(labels)
        for _ in range(_STEPS if len(mixture.counts) > 12 else 4 * _STEPS):
            moved = mixture.assign(fitter.features)
            if np.array_equal(moved, mixture.labels):
                break
            mixture = fitter.describe(moved)
        yield mixture
        if len(mixture.counts) == 1:
            return
        labels = fitter.merged(mixture)


class _Fitter:
    def __init__(self, Z: np.ndarray) -> None:
        self.n, self.p = Z.shape
        self.features = quadratic(Z)
        self.columns = np.ascontiguousarray(self.features.T)
        self.variances = Z.var(axis=0)
        self.ridge = _RIDGE * self.variances.sum() * np.eye(self.p)
        # log Gamma(a / 2) for whole a, summed up so that the multivariate Gamma function is a difference
        halves = np.arange(1, self.n + _LIKENESS[-1] + 2 * self.p + 4) / 2
        log_gamma = np.zeros(len(halves) + 3)
        log_gamma[1] = np.log(np.pi) / 2
        log_gamma[3::2] = log_gamma[1] + np.cumsum(np.log(halves[0::2]))
        log_gamma[4::2] = np.cumsum(np.log(halves[1::2]))
        self.summed_log_gamma = np.cumsum(log_gamma)

    def describe(self, labels: np.ndarray) -> Mixture:
        labels = (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
        sums = np.column_stack([np.bincount(labels, column) for column in self.columns])
        counts = sums[:, 0].astype(np.intp)
        means = sums[:, 1 : self.p + 1] / counts[:, None]
        scatters = np.empty((len(counts), self.p, self.p))
        i, j = np.triu_indices(self.p)
        scatters[:, i, j] = scatters[:, j, i] = sums[:, self.p + 1 :]
        scatters += counts[:, None, None] * (self.ridge - means[:, :, None] * means[:, None, :])
        pooled = scatters.sum(axis=0) / (self.n - len(counts))
        self.scatters, self.whiten = scatters, np.linalg.inv(np.linalg.cholesky(pooled))
        scores = self._evidence(counts, means, scatters, _LIKENESS[:, None]).sum(axis=1)
        self.likeness = _LIKENESS[scores.argmax()]
        covariances = (scatters + self.likeness * pooled) / (counts - 1 + self.likeness)[:, None, None]
        return Mixture(labels, counts, means, covariances, scores.max() + np.log(np.arange(len(counts)) + 1).sum())

    def merged(self, mixture: Mixture) -> np.ndarray:
        """The labels after the merge that costs least, for the mixture that was described last."""
        counts, means = mixture.counts, mixture.means
        a, b = near_pairs(means @ self.whiten.T, _PARTNERS)
        both, step = counts[a] + counts[b], means[a] - means[b]
        between = (counts[a] * counts[b] / both)[:, None, None] * step[:, :, None] * step[:, None, :]
        joint_means = means[b] + step * (counts[a] / both)[:, None]
        alone = self._evidence(counts, means, self.scatters, self.likeness)
        joint = self._evidence(both, joint_means, self.scatters[a] + self.scatters[b] + between, self.likeness)
        best = (joint - alone[a] - alone[b]).argmax()
        return np.where(mixture.labels == b[best], a[best], mixture.labels)

    def _evidence(
        self, counts: np.ndarray, means: np.ndarray, scatters: np.ndarray, likeness: np.ndarray
    ) -> np.ndarray:
        """Each component's log marginal likelihood under an inverse Wishart prior round the pooled covariance."""
        p, free, prior = self.p, counts - 1, likeness + self.p + 1
        spreads = np.linalg.eigvalsh(self.whiten @ scatters @ self.whiten.T)
        gamma = self.summed_log_gamma
        shape = (
            gamma[prior + free] - gamma[prior + free - p] - gamma[prior] + gamma[prior - p]
            - (prior + free) / 2 * np.log1p(spreads / np.asarray(likeness)[..., None]).sum(axis=-1)
            - free * (p / 2 * np.log(np.pi * likeness) - np.log(self.whiten.diagonal()).sum())
        )  # fmt: skip
        place = (means**2 / self.variances + np.log(2 * np.pi * self.variances)).sum(axis=1) + p * np.log(counts)
        return shape - place / 2 + counts * np.log(counts / self.n) - np.log(self.n) / 2


def near_pairs(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each point with its nearest others, every pair once."""
    k = len(points)
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    np.fill_diagonal(squares, np.inf)
    others = np.argsort(squares, axis=1)[:, : min(count, k - 1)]
    own = np.arange(k)[:, None]
    return np.divmod(np.unique(np.minimum(own, others) * k + np.maximum(own, others)), k)
