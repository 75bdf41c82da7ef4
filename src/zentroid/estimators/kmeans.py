"""scikit-learn's KMeans on zentroid's engine."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from zentroid.algorithms.kmeans import Fit, finish, lloyd
from zentroid.algorithms.kmeans.assignment import Rows, in_blocks, mean_variance
from zentroid.algorithms.kmeans.coreset import random_rows, representatives
from zentroid.algorithms.kmeans.optimum import plus_plus, propose, settle
from zentroid.algorithms.kmeans.prediction import classify, distances, inertia
from zentroid.blocks.source import Blocks
from zentroid.estimators.lazy import is_lazy, lazy_blocks, lazy_columns, lazy_labels, lazy_rows
from zentroid.estimators.validation import dense_rows, row_weights

_STARTS = 10
_WHOLE = (int, np.integer)


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means with scikit-learn's interface, for arrays and for pandas, Polars and Dask frames.

    Parameters
    ----------
    n_clusters : int
    init : "k-means++", "random", array of shape (n_clusters, n_features), or callable(X, n_clusters, random_state)
        An array is a warm start: no centres are swapped, and the labels keep its order. With Dask input a callable
        is given a sample of the rows.
    n_init : int or "auto"
        Independent starts. "auto" is 10, but from k-means++ it is 1 for plain Lloyd and 2 to 10 for the search.
    max_iter : int
        The most iterations of one descent.
    tol : float
        Plain Lloyd stops once the centres' squared steps add up to this share of the columns' mean variance.
        `algorithm="auto"` goes on until no row moves.
    verbose : int
    random_state : int, RandomState or None
        The same seed gives the same bits on any number of threads.
    copy_x : bool
        Has no effect: the input is never changed.
    algorithm : "auto", "lloyd" or "elkan"
        "auto" adds moves of single rows and swaps of centres; on large data it searches a weighted sample and
        finishes on all rows. The other two are plain Lloyd, which ends where scikit-learn ends from the same start.

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, n_iter_, n_features_in_, feature_names_in_
        As in scikit-learn. For Dask input `labels_` is a lazy Dask array, which pickling leaves out.
    withinss_, betweenss_, totss_, sizes_
        As in R. With `sample_weight`, sizes are summed weights.
    converged_ : bool
        False if `max_iter` ended the fit.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres. Integer weights equal repeated rows."""
        self._check_parameters()
        X = self._rows(X, reset=True)
        if is_lazy(X):
            blocks, count = lazy_blocks(X, sample_weight)
        else:
            weights = row_weights(sample_weight, X)
            blocks, count = in_blocks(X, weights, self.n_clusters), len(X)
        if count < self.n_clusters:
            raise ValueError(f"n_samples={count} should be >= n_clusters={self.n_clusters}.")

        starts, passes = self._starts(X, blocks, count)
        tol = self.tol * mean_variance(blocks) if self.tol and self.algorithm != "auto" else 0.0
        hasten = self.algorithm == "auto" and not self._is_warm()
        fit: Fit
        if is_lazy(X):
            fit = finish(blocks, starts.astype(X.dtype), self.max_iter, tol=tol, hasten=hasten)
            self.labels_ = lazy_labels(partial(classify, centers=fit.centers), X)
        else:
            fit = lloyd(X, starts, weights, self.max_iter, tol=tol, hasten=hasten)
            self.labels_ = fit.labels
        self._keep(fit.after(passes, self.max_iter), X.dtype, weighted=sample_weight is not None)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fit, and return the distances from the centres."""
        return self.fit(X, sample_weight=sample_weight)._distances(X)

    def predict(self, X: Any) -> Any:
        """Each row's nearest centre; a lazy Dask array for Dask input."""
        X, function = self._rows(X), partial(classify, centers=self.cluster_centers_)
        return lazy_labels(function, X) if is_lazy(X) else function(X)

    def transform(self, X: Any) -> Any:
        """Each row's distance from each centre; a lazy Dask array for Dask input."""
        return self._distances(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the rows' sum of squared distances from their nearest centres."""
        X, centers = self._rows(X), self.cluster_centers_
        blocks = (
            lazy_blocks(X, sample_weight)[0]
            if is_lazy(X)
            else in_blocks(X, row_weights(sample_weight, X), len(centers))
        )
        return -inertia(blocks, centers)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if not is_lazy(value)}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _check_parameters(self) -> None:
        """scikit-learn's own validation would take longer than a small fit."""
        init, seed = self.init, self.random_state
        counts = "an int of 1 or more"
        for name, valid, expected in (
            ("n_clusters", _is_count(self.n_clusters), counts),
            ("max_iter", _is_count(self.max_iter), counts),
            ("n_init", _is_count(self.n_init) or _is_word(self.n_init, "auto"), f"'auto' or {counts}"),
            (
                "init",
                _is_word(init, "k-means++", "random")
                or callable(init)
                or (hasattr(init, "__len__") and not isinstance(init, str)),
                "'k-means++', 'random', an array or a callable",
            ),
            (
                "tol",
                isinstance(self.tol, (float, np.floating, *_WHOLE)) and 0 <= self.tol < np.inf,
                "a number of 0 or more",
            ),
            ("verbose", isinstance(self.verbose, (np.bool_, *_WHOLE)) and self.verbose >= 0, "an int of 0 or more"),
            (
                "random_state",
                0 <= seed < 2**32
                if isinstance(seed, _WHOLE)
                else seed is None or isinstance(seed, np.random.RandomState),
                "an int from 0 to 2**32 - 1, a RandomState or None",
            ),
            ("copy_x", isinstance(self.copy_x, (bool, np.bool_)), "True or False"),
            ("algorithm", _is_word(self.algorithm, "auto", "lloyd", "elkan"), "'auto', 'lloyd' or 'elkan'"),
        ):
            if not valid:
                raise ValueError(
                    f"The {name!r} parameter of KMeans must be {expected}. Got {getattr(self, name)!r} instead."
                )

    def _rows(self, X: Any, reset: bool = False) -> Any:
        if not reset and not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        # The engine notices NaN and infinity in its sums, and lays the rows out block by block.
        return lazy_rows(self, X, reset) if is_lazy(X) else dense_rows(self, X, reset, finite=False, order=None)

    def _distances(self, X: Any) -> Any:
        X, function = self._rows(X), partial(distances, centers=self.cluster_centers_)
        return lazy_columns(function, X, len(self.cluster_centers_)) if is_lazy(X) else function(X)

    def _starts(self, X: Any, blocks: Blocks[Rows], count: int) -> tuple[np.ndarray, int]:
        """The centres that Lloyd's iteration starts from on all rows, and the iterations that went into them."""
        k, searching = self.n_clusters, self.algorithm == "auto"
        if self._is_warm():
            if self.n_init not in ("auto", 1):
                message = (
                    f"Explicit initial center position passed: performing only one init, not n_init={self.n_init}."
                )
                warnings.warn(message, RuntimeWarning, stacklevel=3)
            centers = self._checked_centers(self.init)
            return settle(blocks, count, centers, self.max_iter)[:2] if searching else (centers, 0)

        rng = self._generator()
        asked = None if self.n_init == "auto" else int(self.n_init)
        if self.init == "k-means++":
            if searching:
                return propose(blocks, count, k, asked, rng, self.max_iter)[:2]
            return plus_plus(blocks, k, asked or 1, rng), 0
        starts = asked or _STARTS
        if self.init == "random":
            given = random_rows(blocks, k, starts, rng)
        else:
            rows, state = representatives(blocks, k, rng)[0] if is_lazy(X) else X, check_random_state(self.random_state)
            given = np.array([self._checked_centers(self.init(rows, k, random_state=state)) for _ in range(starts)])
        return propose(blocks, count, k, 0, rng, self.max_iter, warm=given)[:2] if searching else (given, 0)

    def _is_warm(self) -> bool:
        return not isinstance(self.init, str) and not callable(self.init)

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, _WHOLE):
            return np.random.default_rng(int(self.random_state))
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def _checked_centers(self, centers: Any) -> np.ndarray:
        centers, shape = dense_rows(None, centers), (self.n_clusters, self.n_features_in_)
        for size, expected, what in zip(centers.shape, shape, ("clusters", "features of the data"), strict=True):
            if size != expected:
                raise ValueError(
                    f"The shape of the initial centers {centers.shape} does not match the number of {what} {expected}."
                )
        return centers

    def _keep(self, fit: Fit, dtype: np.dtype, weighted: bool) -> None:
        self.cluster_centers_ = fit.centers.astype(dtype)
        self.inertia_, self.withinss_, self.totss_ = fit.inertia, fit.withinss, fit.totss
        self.betweenss_ = fit.totss - fit.inertia
        self.sizes_ = fit.sizes if weighted else fit.sizes.astype(np.int64)
        self.n_iter_, self.converged_ = fit.iterations, fit.converged
        self._n_features_out = self.n_clusters
        if self.verbose:
            print(
                f"{'Converged' if fit.converged else 'Stopped'} at iteration {fit.iterations}, inertia {fit.inertia}."
            )
        if self.algorithm == "auto" and not fit.converged:
            message = f"Rows were still moving after max_iter={self.max_iter} iterations. Raise it to let them settle."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        if (found := np.count_nonzero(fit.sizes)) < self.n_clusters:
            warnings.warn(
                f"Number of distinct clusters ({found}) found smaller than n_clusters ({self.n_clusters}). "
                "Possibly due to duplicate points in X.",
                ConvergenceWarning,
                stacklevel=3,
            )


def _is_count(value: Any) -> bool:
    return isinstance(value, _WHOLE) and bool(value >= 1)


def _is_word(value: Any, *words: str) -> bool:
    return isinstance(value, str) and value in words
