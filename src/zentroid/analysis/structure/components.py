"""Gaussian mixtures of every size, and whether the best one's components are groups in their own right."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from zentroid.algorithms.mixture import Data, Fit, Mixture
from zentroid.algorithms.mixture.descent import best_of_each_size, cells, descend, icl, with_own_covariances
from zentroid.blocks.threads import map_threads
from zentroid.methods.data import FEW_DIMENSIONS

_SIZES = (16, 36, 80)  # from which descents start; the next is tried if the best mixture has few components to spare
_MOST_WITH_OWN = 20  # components that each have a covariance
_SPARE = 0.3
_ROWS_PER_COMPONENT = 6
_CANDIDATES = 5
_BEND = 2.5
_VERY_STRONG = 10  # a difference in BIC, after Kass and Raftery (1995)
_BY_CHANCE = 2.0  # log-likelihood that a needless parameter can gain
_NEGLIGIBLE = 0.01  # log-likelihood per row


@dataclass(frozen=True)
class Mixtures:
    fits: list[Fit]  # one for each covariance type and size, best ICL first

    @classmethod
    def of(cls, points: np.ndarray, rng: np.random.Generator) -> Self:
        """With one covariance for all components, and in few dimensions also with one for each."""
        data = Data.of(points)
        first, *larger = sorted({max(2, min(size, len(data) // _ROWS_PER_COMPONENT)) for size in _SIZES})
        starts = [cells(data, first, rng), cells(data, first, rng, whitened=True)]
        fits = [fit for run in map_threads(lambda start: [*descend(data, start)], starts) for fit in run]
        for tried, size in zip([first, *larger], larger, strict=False):
            if min(fits, key=icl).mixture.k < (1 - _SPARE) * tried:
                break
            fits += descend(data, cells(data, size, rng), tried // 2)
        if points.shape[1] <= FEW_DIMENSIONS:
            start = max((fit for fit in fits if fit.mixture.k <= _MOST_WITH_OWN), key=lambda fit: fit.log_likelihood)
            fits += descend(data, with_own_covariances(start.mixture), 2)
        return cls(best_of_each_size(fits))

    @property
    def best(self) -> Fit:
        return self.fits[0]

    @property
    def candidates(self) -> list[Mixture]:
        """The best few of several components. There are none if a single Gaussian is best."""
        several = [fit.mixture for fit in self.fits if fit.mixture.k > 1]
        return several[:_CANDIDATES] if self.best.mixture.k > 1 else []

    @property
    def gain(self) -> float:
        """By how much the best mixture beats a single Gaussian: half the difference in ICL, per row."""
        single = next(fit for fit in self.fits if fit.mixture.k == 1)
        return (icl(single) - icl(self.best)) / (2 * single.rows)

    @property
    def elongation(self) -> float:
        """Of the best mixture's own covariances relative to their pooled one: the typical ratio of their variances."""
        shares, covariances = self.best.mixture.proportions, self.best.mixture.covariances
        variances = np.linalg.eigvals(np.linalg.solve(np.tensordot(shares, covariances, 1), covariances)).real
        return float(np.exp(shares @ np.log(variances.max(axis=1) / variances.min(axis=1))))

    @property
    def is_gaussian(self) -> bool:
        """Whether the rows are what the best mixture says, rather than some other shape that its components tile.

        Then no smaller model comes close, the likelihood bends sharply, and no larger one gains more than by chance.
        """
        best = self.best

        def gain(other: Fit) -> float:
            return other.log_likelihood - best.log_likelihood

        alike = [
            fit
            for fit in self.fits
            if fit.mixture.covariance_type == best.mixture.covariance_type or fit.mixture.k == 1
        ]
        per_component = {step: gain(fit) / step for fit in alike if (step := fit.mixture.k - best.mixture.k)}
        smaller, larger = (
            [step for step in per_component if step < 0],
            sorted(step for step in per_component if step > 0),
        )
        if not smaller or not larger:
            return False
        bends = per_component[max(smaller)] > _BEND * max(per_component[step] for step in larger[:3])
        is_clear = all(fit.bic > best.bic + _VERY_STRONG for fit in alike if fit.mixture.k < best.mixture.k)
        return (
            bends
            and is_clear
            and all(
                gain(fit) < _BY_CHANCE * more + _NEGLIGIBLE * best.rows
                for fit in self.fits
                if (more := fit.mixture.parameter_count - best.mixture.parameter_count) > 0
            )
        )
