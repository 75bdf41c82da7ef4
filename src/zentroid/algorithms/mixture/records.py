"""A mixture's parameters, its prior, and what a fit returns."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

CovarianceType = Literal["full", "tied", "diag", "spherical"]


def covariance_shape(covariance_type: CovarianceType, k: int, d: int) -> tuple[int, ...]:
    """Of the array that holds the covariances, or the precisions, of k components over d numbers."""
    return {"full": (k, d, d), "tied": (d, d), "diag": (k, d), "spherical": (k,)}[covariance_type]


@dataclass(frozen=True, eq=False)
class Mixture:
    """k components, each a Gaussian over d numbers times an independent distribution for each category.

    The arrays hold float64. A column weight multiplies that column's log-likelihood. Full and tied covariances
    describe how the numbers depend on each other, so under them the numbers' weights count as 1.
    """

    covariance_type: CovarianceType
    proportions: np.ndarray  # (k,)
    means: np.ndarray  # (k, d)
    covariances: np.ndarray  # as in scikit-learn: (k, d, d), (d, d), (k, d) or (k,)
    levels: tuple[int, ...] = ()  # how many each category has
    probabilities: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # (k, all levels in turn)
    column_weights: np.ndarray | None = None  # the numbers, then the categories
    ratings: tuple[int, ...] = ()  # the categories whose levels are in order; see `levels.py`

    @property
    def k(self) -> int:
        return len(self.proportions)

    def only(self, kept: np.ndarray) -> "Mixture":
        """With these components alone, in this order."""
        return replace(
            self,
            proportions=self.proportions[kept] / self.proportions[kept].sum(),
            means=self.means[kept],
            covariances=self.covariances if self.covariance_type == "tied" else self.covariances[kept],
            probabilities=self.probabilities[kept] if self.levels else self.probabilities,
        )

    @property
    def correlated(self) -> bool:
        return self.covariance_type in ("full", "tied")

    @property
    def number_weights(self) -> np.ndarray:
        d = self.means.shape[1]
        return np.ones(d) if self.column_weights is None or self.correlated else self.column_weights[:d]

    @property
    def category_weights(self) -> np.ndarray:
        return np.ones(len(self.levels)) if self.column_weights is None else self.column_weights[self.means.shape[1] :]

    @property
    def parameter_count(self) -> float:
        """The free parameters, each counted with the weight of its column."""
        k, d = self.k, float(self.number_weights.sum())
        spreads = {"full": k * d * (d + 1) / 2, "tied": d * (d + 1) / 2, "diag": k * d, "spherical": k * (d > 0)}
        shares = np.array(self.levels) - 1 + (k - 1) * level_freedom(self.levels, self.ratings)
        return k - 1 + k * d + spreads[self.covariance_type] + float((self.category_weights * shares).sum())


def level_freedom(levels: tuple[int, ...], ratings: tuple[int, ...]) -> np.ndarray:
    """For each category, the parameters that one more component needs."""
    freedom = np.array(levels, np.intp) - 1
    freedom[list(ratings)] = np.minimum(freedom[list(ratings)], 1)
    return freedom


@dataclass(frozen=True)
class Prior:
    """What the M step adds to the data. Rows are counted in units of the row weights."""

    pooled_rows: float = 0.0  # each covariance is shrunk as if by so many rows with the pooled covariance
    ridge: float = 1e-6  # then added to each variance: scikit-learn's reg_covar
    floor: float = 0.0  # and no variance is lower than this
    level_rows: float = 0.0  # level probabilities are shrunk as if by so many rows with the overall shares
    james_stein: bool = False  # and further in each category, the less its components differ beyond chance


@dataclass(frozen=True, eq=False)
class Fit:
    """A mixture and how well it describes the rows that it was fitted to."""

    mixture: Mixture
    log_likelihood: float
    entropy: float  # of the responsibilities, summed over the rows
    rows: float  # the sum of their weights
    history: list[float]  # the log-likelihood per row at the start of each iteration
    converged: bool

    @property
    def iterations(self) -> int:
        return len(self.history)

    @property
    def bic(self) -> float:
        """Schwarz's criterion; lower is better."""
        return -2 * self.log_likelihood + self.mixture.parameter_count * math.log(self.rows)
