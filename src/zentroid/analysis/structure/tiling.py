"""Whether the bells are the groups themselves, or only tiles that cover some other shape."""

import numpy as np

from zentroid.algorithms.bells import Bells, quadratic
from zentroid.algorithms.graph import LINKS, crossing_share
from zentroid.algorithms.neighbours import neighbours

_MOST_BELLS = 12
_MOST_DIRECTIONS = 4  # in more, the tests below would pass nearly anything
_DISTINCT = 0.88  # the mean probability of a row's own bell; the core and halo of one long-tailed group have less
_MISFIT = 0.012
_VERY_FLAT, _FLAT, _HEAVY = -0.5, -0.25, 0.3  # excess kurtosis; an even spread has -1.2
_SKEWED = 0.2


def mimics(Z: np.ndarray, bells: Bells, rng: np.random.Generator) -> bool:
    """Rows drawn from the bells mingle with the real ones: a row's neighbours are of either kind alike (Schilling)."""
    if len(bells.counts) > _MOST_BELLS or Z.shape[1] > _MOST_DIRECTIONS:
        return False
    shares = bells.shares(quadratic(Z))
    if shares.max(axis=1).mean() < _DISTINCT:
        return False
    labels = shares.argmax(axis=1)
    offsets = np.linalg.cholesky(bells.covariances)[labels] @ rng.normal(size=(*Z.shape, 1))
    both = np.concatenate([Z, bells.means[labels] + offsets[:, :, 0]])
    mingled = crossing_share(neighbours(both, LINKS), np.arange(len(both)) < len(Z), LINKS)
    return bool(0.5 - mingled < _MISFIT + 0.3 / np.sqrt(len(Z)))


def taper_off(Z: np.ndarray, bells: Bells, strictly: bool) -> bool:
    """Tiles of a band are flat along their longest axis, and those of a skewed group are lopsided."""
    shapes = []
    for shares, covariance in zip(bells.shares(quadratic(Z)).T, bells.covariances, strict=True):
        weights = shares / shares.sum()
        along = (Z - weights @ Z) @ np.linalg.eigh(covariance)[1]
        along /= np.sqrt(weights @ along**2) + 1e-9
        squares = along * along
        kurtosis = weights @ (squares * squares) - 3
        shapes.append((kurtosis[-1], kurtosis.mean(), np.sqrt(np.mean((weights @ (squares * along)) ** 2))))
    longest, overall, skew = np.average(shapes, axis=0, weights=bells.counts)
    noise = np.sqrt(6 * len(bells.counts) / len(Z))  # the standard error of a bell's skewness
    is_flat = min(longest, overall) < (_FLAT if strictly else _VERY_FLAT)
    return bool(not is_flat and overall < _HEAVY + noise and skew < _SKEWED + noise)
