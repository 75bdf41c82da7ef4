"""The columns as centred coordinates, for the two jobs that need a geometry: redundancy weights and starts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from zentroid.algorithms.mixture.data import Data

_RIDGE = 0.05  # keeps the inverse finite where columns are collinear, as indicators always are
_RARE_ROWS = 5  # a level's indicator is scaled as if so many more rows had it
_LEAST_DEPENDENCE = 0.3  # classes alone mostly leave partial correlations below this
_RARE_SHARE = 0.1  # the same for the starts, where rare ticks must not stand out


@dataclass(frozen=True, eq=False)
class Coordinates:
    """A z-score for each number and rating, and an indicator for each other level. A missing value lies at 0."""

    values: np.ndarray  # (n, coordinates) in float32
    shares: np.ndarray  # of each indicator's level, and NaN for a z-score
    widths: np.ndarray  # the coordinates of each column, the numbers first
    weights: np.ndarray  # of the rows

    @classmethod
    def of(cls, data: Data) -> Self:
        blocks, shares = [], []
        columns = [(values, 0) for values in data.numbers.T]
        for column, (codes, count) in enumerate(zip(data.codes.T, data.levels, strict=True)):
            columns.append((np.where(codes < 0, np.nan, codes), 0 if column in data.ratings and count > 2 else count))
        for values, count in columns:
            known = ~np.isnan(values)
            weights = data.weights * known / (data.weights @ known or 1.0)
            block = values == np.arange(count)[:, None] if count else np.where(known, values, 0)[None]
            means = block @ weights
            block = (block - means[:, None]) * known
            blocks.append((block if count else block / (np.sqrt(block[0] ** 2 @ weights) or 1.0)).astype(np.float32))
            shares.append(means if count else [np.nan])
        return cls(np.vstack(blocks).T, np.concatenate(shares), np.array([len(b) for b in blocks]), data.weights)

    def redundancy_weights(self) -> np.ndarray:
        """For each column, 1 / (1 + the sum of its notable partial canonical correlations with the others).

        Two copies of a column thus count about as one. Columns that depend on each other only through the classes
        have small partial correlations, because the remaining columns tell the class as well.
        """
        n, freedom = self.weights.sum(), np.maximum(self.widths - 1, 1)
        if n <= freedom.sum():
            return np.ones(len(freedom))
        covariance = self._covariance(self._scales(_RARE_ROWS / n))
        precision = np.linalg.inv(covariance + _RIDGE * np.eye(len(covariance)))
        firsts = self.widths.cumsum() - self.widths
        columns = [slice(first, first + width) for first, width in zip(firsts, self.widths, strict=True)]
        for column in columns:
            whitener = np.linalg.inv(np.linalg.cholesky(precision[column, column]))
            precision[column] = whitener @ precision[column]
            precision[:, column] = precision[:, column] @ whitener.T
        # The largest singular value of a random matrix, with a margin.
        chance = (np.sqrt(freedom)[:, None] + np.sqrt(freedom) + 1) / np.sqrt(n - freedom.sum())
        least = np.maximum(chance, _LEAST_DEPENDENCE)
        bounds = np.sqrt(np.add.reduceat(np.add.reduceat(precision**2, firsts, 0), firsts, 1))
        totals = np.ones(len(columns))
        for a, b in np.argwhere(np.triu(bounds > least, 1)):
            correlation = np.linalg.norm(precision[columns[a], columns[b]], 2)
            totals[[a, b]] += correlation if correlation > least[a, b] else 0
        return 1 / totals

    def principal_scores(self, column_weights: np.ndarray, count: int) -> np.ndarray:
        """The rows on the leading principal axes, as in a factor analysis of mixed data (Pagès 2004)."""
        scales = self._scales(_RARE_SHARE) * np.sqrt(column_weights.repeat(self.widths))
        if len(scales) <= len(self.weights):
            axes = np.linalg.eigh(self._covariance(scales))[1][:, ::-1][:, :count]
        else:
            rows = self._weighted_rows() * scales.astype(np.float32)
            axes = rows.T @ np.linalg.eigh((rows @ rows.T).astype(np.float64))[1][:, ::-1][:, :count]
            axes /= np.linalg.norm(axes, axis=0) + 1e-6
        return self.values @ (axes * scales[:, None]).astype(np.float32)

    def _scales(self, added_share: float) -> np.ndarray:
        return np.nan_to_num(1 / np.sqrt(self.shares + added_share), nan=1.0)

    def _weighted_rows(self) -> np.ndarray:
        return self.values * np.sqrt(self.weights / self.weights.sum()).astype(np.float32)[:, None]

    def _covariance(self, scales: np.ndarray) -> np.ndarray:
        rows = self._weighted_rows()
        return rows.T @ rows * scales * scales[:, None]
