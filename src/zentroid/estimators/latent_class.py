"""Latent class analysis of a frame with categories, ratings and numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from zentroid.algorithms.distribution import Distribution, as_frequencies
from zentroid.algorithms.mixture import Data, log_density, most_probable, responsibilities
from zentroid.algorithms.mixture.latent import CLIP, bin_edges, binned, fit_classes
from zentroid.estimators.encoding import Encoding
from zentroid.estimators.validation import row_weights

_MOST_STEPS = 101  # of a rating; a finer one is put into bins


class LatentClass(ClusterMixin, BaseEstimator):
    """Classes within which the categories are independent and the numbers Gaussian.

    It takes a pandas or Polars frame, or an array. Text, booleans and categorical columns are categories. Missing
    values and levels that the fit has not seen drop out of the likelihood. The result depends on neither the order of
    rows and columns, the names of levels, nor the units of numbers. docs/latent-classes.md has the method.

    Parameters
    ----------
    n_components : int
    categorical : names of columns, or positions in an array
        Columns whose numbers are only codes.
    ratings : the same
        Numbers or Polars enums that are steps of a scale. pandas' ordered categories are ratings anyway, and so are
        numbers that have only two values, or one value in over half of the rows; the latter are put into five bins.
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_ : each row's most probable class; class 0 is the largest
    weights_ : the share of each class
    probabilities_ : {column: {level: its probability in each class}}; a bin is named by its lowest value
    means_, standard_deviations_ : {column: one value for each class}, in the column's unit
    covariance_type_ : "diag", or "tied" if the classes share one full covariance of the numbers
    n_features_in_, feature_names_in_
    """

    _parameter_constraints = {  # noqa: RUF012
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "categorical": ["array-like"],
        "ratings": ["array-like"],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        categorical: Sequence[Any] = (),
        ratings: Sequence[Any] = (),
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.categorical = categorical
        self.ratings = ratings
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the classes. Whole weights equal repeated rows, and others are scaled to a mean of 1."""
        self._validate_params()
        X = self._checked(X, reset=True)
        encoding, numbers, codes = Encoding.fit(X, self.categorical, self.ratings)
        if len(numbers) < self.n_components:
            raise ValueError(f"n_samples={len(numbers)} should be >= n_components={self.n_components}.")
        weights = as_frequencies(row_weights(sample_weight, numbers))
        self._columns = _Columns.of(encoding, numbers, weights, self.ratings)
        data = self._columns.data(numbers, codes, weights)
        self._mixture = fit_classes(data, self.n_components, check_random_state(self.random_state).randint(2**31 - 1))
        self.labels_ = most_probable(self._mixture, data)
        self._describe()
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable class."""
        data = self._data(X)
        return most_probable(self._mixture, data)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability that each row belongs to each class."""
        data = self._data(X)
        return responsibilities(self._mixture, data)

    def score_samples(self, X: Any) -> np.ndarray:
        """Each row's log-likelihood, with densities in the units of the numbers."""
        data = self._data(X)
        return log_density(self._mixture, data) - ~np.isnan(data.numbers) @ np.log(self._columns.scales)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows."""
        return float(self.score_samples(X).mean())

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion on these rows; lower is better."""
        scores = self.score_samples(X)
        return float(-2 * scores.sum() + self._mixture.parameter_count * math.log(len(scores)))

    def aic(self, X: Any) -> float:
        """Akaike's information criterion on these rows; lower is better."""
        return float(-2 * self.score_samples(X).sum() + 2 * self._mixture.parameter_count)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        if not hasattr(X, "columns"):
            X = np.asarray(X, object) if isinstance(X, list) else X
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _data(self, X: Any) -> Data:
        check_is_fitted(self)
        return self._columns.data(*self._columns.encoding.encode(self._checked(X, reset=False)))

    def _describe(self) -> None:
        mixture, columns, encoding = self._mixture, self._columns, self._columns.encoding
        names = [encoding.names[encoding.numbers[at]] for at in columns.numbers]
        variances = mixture.covariances.diagonal() if mixture.correlated else mixture.covariances
        deviations = np.broadcast_to(np.sqrt(variances), mixture.means.shape) * columns.scales
        self.weights_, self.covariance_type_ = mixture.proportions, mixture.covariance_type
        self.means_ = dict(zip(names, (mixture.means * columns.scales + columns.centers).T, strict=True))
        self.standard_deviations_ = dict(zip(names, deviations.T, strict=True))
        chances, firsts = mixture.probabilities.T, np.cumsum([0, *mixture.levels])
        self.probabilities_ = {
            name: dict(zip(levels, chances[first:], strict=False))
            for (name, levels), first in zip(columns.levels(), firsts, strict=False)
        }


@dataclass(frozen=True, eq=False)
class _Columns:
    """Which of the encoding's numbers stay numbers, and which are ratings. Both are given by their place among them."""

    encoding: Encoding
    numbers: list[int]
    centers: np.ndarray
    scales: np.ndarray
    ratings: dict[int, tuple[np.ndarray, np.ndarray]]  # the edges between the levels, and the lowest value of each

    @classmethod
    def of(cls, encoding: Encoding, numbers: np.ndarray, weights: np.ndarray | None, named: Sequence[Any]) -> Self:
        if unordered := [encoding.names[at] for at in encoding.categories if encoding.names[at] in named]:
            raise ValueError(
                f"The order of the rating {unordered[0]!r} is unknown. Give it as numbers, as an ordered pandas "
                "Categorical or as a Polars Enum."
            )
        kept, moments, ratings = [], [], {}
        for place, (at, values) in enumerate(zip(encoding.numbers, numbers.T, strict=True)):
            column = Distribution.of(values, weights)
            column = column[column.counts > 0]
            is_rating = encoding.names[at] in named or at in encoding.levels or len(column) <= 2
            if is_rating and len(column) <= _MOST_STEPS:
                ratings[place] = column.values[:-1] / 2 + column.values[1:] / 2, column.values
            elif is_rating or column.counts.max() > column.total / 2:
                edges = bin_edges(column)
                ratings[place] = edges, column.values[np.append(0, np.searchsorted(column.values, edges))]
            else:
                kept.append(place)
                moments.append(column.mean_and_sd())
        centers, scales = np.reshape(moments, (-1, 2)).T
        return cls(encoding, kept, centers, scales, ratings)

    def data(self, numbers: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None) -> Data:
        z_scores = np.clip((numbers[:, self.numbers] - self.centers) / self.scales, -CLIP, CLIP)
        steps = [binned(numbers[:, place], edges) for place, (edges, _) in self.ratings.items()]
        counts = [max(len(levels), 1) for _, levels in self.levels()]
        return Data.of(
            z_scores,
            np.array([*steps, *codes.T], np.int32, ndmin=2).T if counts else None,
            counts,
            weights,
            range(len(steps)),
        )

    def levels(self) -> list[tuple[Any, list[Any]]]:
        """The name and the levels of each rating, then of each category."""
        encoding, found = self.encoding, []
        for place, (_, values) in self.ratings.items():
            at = encoding.numbers[place]
            words = encoding.levels.get(at)
            found.append((encoding.names[at], [words[int(rank)] for rank in values] if words else values.tolist()))
        return found + [(encoding.names[at], encoding.levels[at]) for at in encoding.categories]
