"""Gaussian mixtures of every size, made by merging small cells, and scored by how probable each partition is.

The score is the marginal likelihood of the rows together with their labels. Naming a row's group costs as much as
halving a flat stretch gains, so a split pays only where the data thins out or changes its spread or direction.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.bells import Bells, Moments, quadratic
from zentroid.algorithms.kmeans import search
from zentroid.algorithms.views import FEW_DIRECTIONS
from zentroid.metrics.partition import closed_up

_LIKENESS = np.array([1, 4, 16, 64, 256, 4096])  # prior rows that say "all share one covariance"; the best is taken
_CELLS = (24, 64, 160)
_SECOND_CELLS = 12
_STEPS = 2  # reassignments after a merge
_PARTNERS = 4  # nearest bells that are tried for a merge


@dataclass(frozen=True)
class Mixture:
    labels: np.ndarray
    bells: Bells
    score: float

    @property
    def k(self) -> int:
        return len(self.bells.counts)


def mixtures(Z: np.ndarray, rng: np.random.Generator, hint: np.ndarray | None = None) -> list[Mixture]:
    """The best of each size, most probable first. `hint` holds the rows in a space that may part them better."""
    fitter, found = _Fitter(Z), dict[int, Mixture]()

    def descend(rows: np.ndarray, wanted: int) -> int:
        count = max(3, min(wanted, len(Z) // 6, round(2 * len(Z) ** 0.5)))
        for mixture in fitter.descend(search(rows, count, starts=2, seed=rng, effort=0).best.labels):
            if mixture.k not in found or mixture.score > found[mixture.k].score:
                found[mixture.k] = mixture
        return count

    for wanted in _CELLS[Z.shape[1] <= FEW_DIRECTIONS :]:
        count = descend(Z, wanted)
        best = max(found.values(), key=lambda mixture: mixture.score)
        if best.k < 0.65 * count or count < wanted or best.bells.likeness == 1:
            break  # there were cells to spare, or the bells are tiles and more would only be finer
    if best.k < _SECOND_CELLS:
        descend(Z if hint is None else hint, _SECOND_CELLS)
    return sorted(found.values(), key=lambda mixture: -mixture.score)


class _Fitter:
    def __init__(self, Z: np.ndarray) -> None:
        self.n, self.p = Z.shape
        self.features, self.variances = quadratic(Z), Z.var(axis=0)
        # log Gamma(a / 2) for whole a, summed up so that the multivariate Gamma function is a difference
        halves = np.arange(1, self.n + _LIKENESS[-1] + 2 * self.p + 4) / 2
        log_gamma = np.zeros(len(halves) + 3)
        log_gamma[1] = np.log(np.pi) / 2
        log_gamma[3::2] = log_gamma[1] + np.cumsum(np.log(halves[0::2]))
        log_gamma[4::2] = np.cumsum(np.log(halves[1::2]))
        self.summed_log_gamma = np.cumsum(log_gamma)

    def descend(self, labels: np.ndarray) -> Iterator[Mixture]:
        """From a bell per label down to a single one."""
        while True:
            mixture, moments = self._described(labels)
            for _ in range(_STEPS if mixture.k > 12 else 4 * _STEPS):
                moved = mixture.bells.labels(self.features)
                if np.array_equal(moved, mixture.labels):
                    break
                mixture, moments = self._described(moved)
            yield mixture
            if mixture.k == 1:
                return
            labels = self._merged(moments, mixture.bells.likeness)[mixture.labels]

    def _described(self, labels: np.ndarray) -> tuple[Mixture, Moments]:
        labels = closed_up(labels)
        moments = Moments.by_label(self.features, labels)
        scores = self._evidence(moments, moments.pooled, _LIKENESS[:, None]).sum(axis=1)
        orderings = np.log(np.arange(len(moments.counts)) + 1).sum()
        return Mixture(labels, Bells.of(moments, _LIKENESS[scores.argmax()]), scores.max() + orderings), moments

    def _merged(self, moments: Moments, likeness: float) -> np.ndarray:
        """Each bell's label after the merge that costs least."""
        counts, means, scatters = moments.counts, moments.means, moments.scatters
        a, b = _near_pairs(means @ np.linalg.inv(np.linalg.cholesky(moments.pooled)).T)
        both, step = counts[a] + counts[b], means[a] - means[b]
        between = (counts[a] * counts[b] / both)[:, None, None] * step[:, :, None] * step[:, None, :]
        joint = Moments(both, means[b] + step * (counts[a] / both)[:, None], scatters[a] + scatters[b] + between)
        alone, together = (self._evidence(each, moments.pooled, likeness) for each in (moments, joint))
        best = (together - alone[a] - alone[b]).argmax()
        return np.where(np.arange(len(counts)) == b[best], a[best], np.arange(len(counts)))

    def _evidence(self, moments: Moments, pooled: np.ndarray, likeness: np.ndarray | float) -> np.ndarray:
        """Each bell's log marginal likelihood under an inverse Wishart prior round the pooled covariance."""
        counts, likeness = moments.counts.astype(np.intp), np.asarray(likeness)
        p, free, prior = self.p, counts - 1, likeness + self.p + 1
        whiten, gamma = np.linalg.inv(np.linalg.cholesky(pooled)), self.summed_log_gamma
        spreads = np.linalg.eigvalsh(whiten @ moments.scatters @ whiten.T)
        shape = (
            gamma[prior + free] - gamma[prior + free - p] - gamma[prior] + gamma[prior - p]
            - (prior + free) / 2 * np.log1p(spreads / likeness[..., None]).sum(axis=-1)
            - free * (p / 2 * np.log(np.pi * likeness) - np.log(whiten.diagonal()).sum())
        )  # fmt: skip
        place = (moments.means**2 / self.variances + np.log(2 * np.pi * self.variances)).sum(axis=1)
        return shape - (place + p * np.log(counts) + np.log(self.n)) / 2 + counts * np.log(counts / self.n)


def _near_pairs(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point with its nearest others, every pair once."""
    k = len(points)
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    np.fill_diagonal(squares, np.inf)
    others, own = np.argsort(squares, axis=1)[:, : min(_PARTNERS, k - 1)], np.arange(k)[:, None]
    return np.divmod(np.unique(np.minimum(own, others) * k + np.maximum(own, others)), k)
