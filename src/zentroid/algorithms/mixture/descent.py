"""Gaussian mixtures of many sizes from one start, by merging components and running EM again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from zentroid.algorithms.kmeans import search
from zentroid.algorithms.mixture.data import Data
from zentroid.algorithms.mixture.em import em, from_labels
from zentroid.algorithms.mixture.records import CovarianceType, Fit, Mixture, Prior

_STEPS = 10  # of EM after each merge
_SINGLY = 32  # from here on several pairs are merged at once


def icl(fit: Fit) -> float:
    """The integrated completed likelihood (Biernacki et al. 2000): BIC plus twice the entropy. Lower is better."""
    return fit.bic + 2 * fit.entropy


def prior_for(data: Data) -> Prior:
    """Enough shrinkage that a component of few rows, or on a line, has a usable covariance."""
    return Prior(pooled_rows=data.numbers.shape[1] + 1, ridge=1e-4 * float(data.numbers.var(axis=0).mean() or 1))


def started(data: Data, labels: np.ndarray, covariance_type: CovarianceType = "tied") -> Mixture:
    """A component for each label that occurs."""
    kinds, labels = np.unique(labels, return_inverse=True)
    return from_labels(data, labels, len(kinds), covariance_type, prior_for(data))


def cells(data: Data, count: int, rng: np.random.Generator, whitened: bool = False) -> Mixture:
    """A start from k-means cells. Whitening principal components finds groups that differ in a minor one."""
    points = data.numbers / (data.numbers.std(axis=0) + 1e-12) if whitened else data.numbers
    return started(data, search(points, min(count, len(points)), starts=1, seed=rng, effort=0).best.labels)


def with_own_covariances(tied: Mixture) -> Mixture:
    return replace(tied, covariance_type="full", covariances=np.repeat(tied.covariances[None], tied.k, axis=0))


def descend(data: Data, start: Mixture, fewest: int = 1) -> Iterator[Fit]:
    """Fits of falling size, from the start's down to `fewest` components. Covariances are tied or full as at the start.

    Each merge is the one that costs least classification likelihood, as in Fraley (1998).
    """
    mixture, prior = start, prior_for(data)
    while True:
        fit = em(data, mixture, prior, max_iter=_STEPS)
        yield fit
        if mixture.k <= fewest:
            return
        mixture = fit.mixture
        for _ in range(min(max(1, 2 * mixture.k // _SINGLY), mixture.k - fewest)):
            mixture = _merged(mixture)


def best_of_each_size(fits: Iterable[Fit]) -> list[Fit]:
    """One fit for each covariance type and size, best ICL first."""
    ranked = sorted(fits, key=icl)
    best = {(fit.mixture.covariance_type, fit.mixture.k): fit for fit in reversed(ranked)}
    return sorted(best.values(), key=icl)


def _merged(mixture: Mixture) -> Mixture:
    shares, means, covariances = mixture.proportions, mixture.means, mixture.covariances
    a, b = np.triu_indices(mixture.k, 1)
    both, steps = shares[a] + shares[b], means[a] - means[b]
    between = shares[a] * shares[b] / both  # times the step's outer product, the scatter that a merge adds
    if is_tied := mixture.covariance_type == "tied":
        spread = np.log1p(between * ((steps @ np.linalg.inv(covariances)) * steps).sum(axis=1))
    else:
        scatters = shares[:, None, None] * covariances
        joint = scatters[a] + scatters[b] + between[:, None, None] * steps[:, :, None] * steps[:, None]
        joint, own = joint / both[:, None, None], shares * np.linalg.slogdet(covariances)[1]
        spread = both * np.linalg.slogdet(joint)[1] - own[a] - own[b]
    naming = shares * np.log(shares)
    best = (spread / 2 + naming[a] + naming[b] - both * np.log(both)).argmin()
    kept = ~np.isin(np.arange(mixture.k), [a[best], b[best]])
    return replace(
        mixture,
        proportions=np.append(shares[kept], both[best]),
        means=np.vstack([means[kept], means[b[best]] + steps[best] * shares[a[best]] / both[best]]),
        covariances=covariances + between[best] * np.outer(steps[best], steps[best])
        if is_tied
        else np.concatenate([covariances[kept], joint[[best]]]),
    )
