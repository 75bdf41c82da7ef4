"""scikit-learn's KMeans on zentroid's engine."""

import warnings
from functools import lru_cache, partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions, validate_parameter_constraints
from sklearn.utils.validation import check_is_fitted

from zentroid.algorithms.kmeans import Fit, LimitedPartition, finish, lloyd
from zentroid.algorithms.kmeans.assignment import Rows, in_blocks, mean_variance
from zentroid.algorithms.kmeans.coreset import random_rows, representatives
from zentroid.algorithms.kmeans.optimum import plus_plus, propose, settle
from zentroid.algorithms.kmeans.prediction import classify, distances, inertia
from zentroid.algorithms.kmeans.size_limits import limited_lloyd, propose_within_limits
from zentroid.algorithms.kmeans.sparse import dense
from zentroid.algorithms.kmeans.sphere import cosine_distances, in_cosine_units, on_sphere, unit_rows
from zentroid.algorithms.kmeans.transport import Limits
from zentroid.blocks.source import Blocks
from zentroid.estimators.lazy import is_lazy, lazy_blocks, lazy_columns, lazy_labels, lazy_rows
from zentroid.estimators.validation import dense_rows, row_weights, sparse_rows


class KMeans(cluster.KMeans):
    """k-means with scikit-learn's interface, for arrays, sparse matrices, and pandas, Polars and Dask frames.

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
        Print the inertia after each of Lloyd's iterations on all rows.
    random_state : int, RandomState or None
        The same seed gives the same bits on any number of threads.
    copy_x : bool
        Has no effect: the input is never changed.
    algorithm : "auto", "lloyd" or "elkan"
        "auto" adds moves of single rows and swaps of centres; on large data it searches a weighted sample and
        finishes on all rows. The other two are plain Lloyd, as in scikit-learn.
    metric : "euclidean" or "cosine"
        "cosine" is spherical k-means: only the rows' directions count, the centres have length 1, and distances and
        their sums are 1 - cosine. A row of zeros has no direction, and no weight in the fit.
    size_min, size_max : int or None
        The fewest and the most rows that a group may have. They exclude `sample_weight` and Dask input.

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, n_iter_, n_features_in_, feature_names_in_
        As in scikit-learn. For Dask input `labels_` is a lazy Dask array, which pickling leaves out.
    withinss_, betweenss_, totss_, sizes_
        As in R. With `sample_weight`, sizes are summed weights.
    converged_ : bool
        False if `max_iter` ended the fit.
    offsets_ : array of shape (n_clusters,), or None without limits on the sizes
        `predict` adds them to the squared distances, which gives the fitted rows their labels back.
    """

    _parameter_constraints = {  # noqa: RUF012
        **cluster.KMeans._parameter_constraints,
        "algorithm": [StrOptions({"auto", "lloyd", "elkan"})],
        "metric": [StrOptions({"euclidean", "cosine"})],
        "size_min": [None, Interval(Integral, 0, None, closed="left")],
        "size_max": [None, Interval(Integral, 1, None, closed="left")],
    }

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
        metric: str = "euclidean",
        size_min: int | None = None,
        size_max: int | None = None,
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
        self.metric = metric
        self.size_min = size_min
        self.size_max = size_max

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres. Integer weights equal repeated rows."""
        self._validate_params()
        X, k = self._rows(X, reset=True), self.n_clusters
        limited = self.size_min is not None or self.size_max is not None
        if limited and (is_lazy(X) or sample_weight is not None):
            raise ValueError(
                "size_min and size_max count rows in memory. Leave out sample_weight, and pass no Dask data."
            )
        rows, blocks, count = self._blocks(X, sample_weight, k)
        if count < k:
            raise ValueError(f"n_samples={count} should be >= n_clusters={k}.")
        limits = Limits.of(self.size_min, self.size_max, count, k) if limited else None

        starts, passes = self._starts(rows, blocks, count)
        rules = self._rules(blocks)
        fit: Fit
        self.offsets_ = None
        if rows is None:
            fit = finish(blocks, starts.astype(X.dtype), **rules)
            self.labels_ = lazy_labels(partial(_labels, fit.centers, None, self.metric), X)
        elif limits:
            fit = self._within_limits(rows[0], starts, limits, rules)
            self.labels_, self.offsets_ = fit.labels, fit.offsets
        else:
            fit = lloyd(rows[0], starts, rows[1], **rules)
            self.labels_ = fit.labels
        if self.verbose:
            print(_ending(fit, rules["tol"]))
        self._keep(fit.after(passes, self.max_iter), X.dtype, weighted=sample_weight is not None)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fit, and return the distances from the centres."""
        return self.fit(X, sample_weight=sample_weight)._distances(X)

    def predict(self, X: Any) -> Any:
        """Each row's nearest centre; a lazy Dask array for Dask input."""
        X, offsets = self._rows(X), getattr(self, "offsets_", None)
        function = partial(_labels, self.cluster_centers_, offsets, self.metric)
        return lazy_labels(function, X) if is_lazy(X) else function(X)

    def transform(self, X: Any) -> Any:
        """Each row's distance from each centre; a lazy Dask array for Dask input."""
        return self._distances(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of these rows in the groups that `predict` gives them."""
        blocks = self._blocks(self._rows(X), sample_weight, len(self.cluster_centers_))[1]
        return -inertia(blocks, self.cluster_centers_, getattr(self, "offsets_", None)) * self._per_square

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if not is_lazy(value)}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _validate_params(self) -> None:
        """A plain value is checked once only, since checking all each time would take a tenth of a small fit."""
        estimator: Any = type(self)
        for name in KMeans._parameter_constraints:
            value = getattr(self, name)
            check = _check_parameter if isinstance(value, str | int | float | None) else _check_parameter.__wrapped__
            check(estimator, name, value)

    @property
    def _per_square(self) -> float:
        return 0.5 if self.metric == "cosine" else 1.0

    @property
    def _is_warm(self) -> bool:
        return not isinstance(self.init, str) and not callable(self.init)

    def _rows(self, X: Any, reset: bool = False) -> Any:
        if not reset and not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if is_lazy(X):
            return lazy_rows(self, X, reset)
        # The engine notices NaN and infinity in its sums, and lays the rows out block by block.
        return sparse_rows(self, X, reset) if issparse(X) else dense_rows(self, X, reset, finite=False, order=None)

    def _blocks(self, X: Any, sample_weight: Any, k: int) -> tuple[Rows | None, Blocks[Rows], int]:
        """The rows as the metric sees them: whole unless they are lazy, in blocks, and their number."""
        if is_lazy(X):
            blocks, count = lazy_blocks(X, sample_weight)
            return None, blocks.derive(on_sphere) if self.metric == "cosine" else blocks, count
        rows: Rows = X, row_weights(sample_weight, X)
        if self.metric == "cosine":
            rows = on_sphere(rows)
        return rows, in_blocks(*rows, k), X.shape[0]

    def _distances(self, X: Any) -> Any:
        X = self._rows(X)
        function = partial(cosine_distances if self.metric == "cosine" else distances, centers=self.cluster_centers_)
        return lazy_columns(function, X, len(self.cluster_centers_)) if is_lazy(X) else function(X)

    def _starts(self, rows: Rows | None, blocks: Blocks[Rows], count: int) -> tuple[np.ndarray, int]:
        """The centres that Lloyd's iteration starts from on all rows, and the iterations that went into them."""
        k, searching, asked = self.n_clusters, self.algorithm == "auto", self._asked_starts
        self._n_init = asked or (1 if self._is_warm or self.init == "k-means++" else 10)
        if self._is_warm:
            if self._n_init > 1:
                message = f"Explicit initial center position passed: performing only one init, not n_init={asked}."
                warnings.warn(message, RuntimeWarning, stacklevel=3)
            centers = self._checked_centers(self.init)
            # Single rows' moves know neither limits nor the sphere, and would lead away from a start that does.
            plain = self.metric == "euclidean" and self.size_min is None and self.size_max is None
            return settle(blocks, centers, self.max_iter)[:2] if searching and plain else (centers, 0)
        rng = self._generator()
        if self.init == "k-means++":
            if searching:
                return propose(blocks, count, k, asked, rng, self.max_iter)[:2]
            return plus_plus(blocks, k, self._n_init, rng), 0
        if self.init == "random":
            given = random_rows(blocks, k, self._n_init, rng)
        else:
            X, state = (rows or representatives(blocks, k, rng))[0], check_random_state(self.random_state)
            given = np.array([self._checked_centers(self.init(X, k, random_state=state)) for _ in range(self._n_init)])
        return propose(blocks, count, k, 0, rng, self.max_iter, warm=given)[:2] if searching else (given, 0)

    @property
    def _asked_starts(self) -> int | None:
        return None if self.n_init == "auto" else int(self.n_init)

    def _rules(self, blocks: Blocks[Rows]) -> dict[str, Any]:
        """The options of Lloyd's iteration."""

        def report(iteration: int, squares: float) -> None:
            print(f"Iteration {iteration}, inertia {squares * self._per_square}.")

        if self.verbose:
            print("Initialization complete")
        searching = self.algorithm == "auto"
        return {
            "max_iter": self.max_iter,
            "tol": self.tol * mean_variance(blocks) if self.tol and not searching else 0.0,
            "hasten": searching and not self._is_warm,
            "spherical": self.metric == "cosine",
            "report": report if self.verbose else None,
        }

    def _within_limits(self, X: Any, starts: np.ndarray, limits: Limits, rules: dict[str, Any]) -> LimitedPartition:
        offsets = np.zeros(self.n_clusters)
        if self.algorithm == "auto" and not self._is_warm:
            rng = self._generator()
            starts, offsets = propose_within_limits(X, starts, limits, self._asked_starts, rng, self.max_iter)
        ends = (limited_lloyd(X, centers, limits, offsets, **rules) for centers in np.array(starts, ndmin=3))
        return min(ends, key=lambda end: end.inertia)

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, Integral):
            return np.random.default_rng(int(self.random_state))
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def _checked_centers(self, centers: Any) -> np.ndarray:
        centers, shape = dense_rows(None, dense(centers)), (self.n_clusters, self.n_features_in_)
        for size, expected, what in zip(centers.shape, shape, ("clusters", "features of the data"), strict=True):
            if size != expected:
                raise ValueError(
                    f"The shape of the initial centers {centers.shape} does not match the number of {what} {expected}."
                )
        return centers

    def _keep(self, fit: Fit, dtype: np.dtype, weighted: bool) -> None:
        fit = in_cosine_units(fit) if self.metric == "cosine" else fit
        self.cluster_centers_ = fit.centers.astype(dtype)
        self.inertia_, self.withinss_, self.totss_ = fit.inertia, fit.withinss, fit.totss
        self.betweenss_ = fit.totss - fit.inertia
        self.sizes_ = fit.sizes if weighted else fit.sizes.astype(np.int64)
        self.n_iter_, self.converged_ = fit.iterations, fit.converged
        self._n_features_out = self.n_clusters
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


def _labels(centers: np.ndarray, offsets: np.ndarray | None, metric: str, X: Any) -> np.ndarray:
    return classify(unit_rows(X) if metric == "cosine" else X, centers, offsets)


def _ending(fit: Fit, tol: float) -> str:
    """In scikit-learn's words, which count iterations from 0."""
    reason = f"center shift {fit.shift} within tolerance {tol}" if fit.shift else "strict convergence"
    return f"Converged at iteration {fit.iterations - 1}: {reason}." if fit.converged else "Stopped by max_iter."


@lru_cache(256, typed=True)
def _check_parameter(estimator: type[KMeans], name: str, value: object) -> None:
    validate_parameter_constraints(estimator._parameter_constraints, {name: value}, estimator.__name__)
