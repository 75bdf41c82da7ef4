"""scikit-learn's GaussianMixture on zentroid's EM loop."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn import mixture
from sklearn.cluster import kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from zentroid.algorithms.mixture import (
    Data,
    Fit,
    Mixture,
    Prior,
    covariance_shape,
    em,
    from_labels,
    from_responsibilities,
    log_density,
    most_probable,
    responsibilities,
)
from zentroid.algorithms.mixture.expectation import Densities
from zentroid.estimators.kmeans import KMeans
from zentroid.estimators.validation import dense_rows

_SINGULAR = (
    "Fitting the mixture model failed because some components have ill-defined empirical covariance (for instance "
    "caused by singleton or collapsed samples). Try to decrease the number of components, increase reg_covar, or scale "
    "the input data."
)
_ROWS_PER_COLUMN = 16  # with fewer new rows, preparing full matrices for the kernels takes longer than it saves


class GaussianMixture(mixture.GaussianMixture):
    """A Gaussian mixture with the parameters, attributes and methods of `sklearn.mixture.GaussianMixture`.

    From the same start it gives the same result. With `init_params="kmeans"` the first start is the optimum that
    `zentroid.KMeans` finds, and further ones are single runs of Lloyd's iteration. It computes in float64 whatever
    the input, and gives the same bits on any number of threads.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Estimate the parameters by EM, and keep the best of `n_init` starts."""
        self._fit(X)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return each row's most probable component."""
        data = self._fit(X)
        return most_probable(self._mixture(), data)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable component."""
        return self._by_row(X, most_probable, super().predict)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability that each row comes from each component."""
        return self._by_row(X, responsibilities, super().predict_proba)

    def score_samples(self, X: Any) -> np.ndarray:
        """The logarithm of the mixture's density at each row."""
        return self._by_row(X, log_density, super().score_samples)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.array_api_support = False
        return tags

    def _fit(self, X: Any) -> Data:
        self._validate_params()
        X = dense_rows(self, X, order=None)
        if len(X) < 2:
            raise ValueError("Found array with 1 sample(s) while a minimum of 2 is required by GaussianMixture.")
        if len(X) < self.n_components:
            sizes = f"n_components = {self.n_components}, n_samples = {len(X)}"
            raise ValueError(f"Expected n_samples >= n_components but got {sizes}")
        self._require_valid_start(X.shape[1])
        data, random_state = Data.of(X), check_random_state(self.random_state)
        try:
            if self.warm_start and hasattr(self, "converged_"):
                best = self._run(data, 0, self._mixture(), self.lower_bound_)
            else:
                fits = (self._run(data, run, self._start(data, run, random_state)) for run in range(self.n_init))
                best = max(fits, key=_lower_bound)
        except np.linalg.LinAlgError:
            raise ValueError(_SINGULAR) from None
        self._keep(best, X.dtype)
        if self.max_iter and not best.converged:
            message = (
                "Best performing initialization did not converge. Try different init parameters, or increase "
                "max_iter, tol, or check for degenerate data."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return data

    def _require_valid_start(self, d: int) -> None:
        """scikit-learn's own check is private, and takes as long as a small fit."""
        k = self.n_components
        of_precisions = covariance_shape(self.covariance_type, k, d)
        for name, shape in {"weights": (k,), "means": (k, d), "precisions": of_precisions}.items():
            if (given := getattr(self, f"{name}_init")) is None:
                continue
            values = np.asarray(given, np.float64)
            if values.shape != shape:
                raise ValueError(f"The parameter '{name}' should have the shape of {shape}, but got {values.shape}")
            if not np.isfinite(values).all():
                raise ValueError(f"The parameter '{name}' contains NaN or infinity.")
            if name == "weights" and (values.min() < 0 or abs(values.sum() - 1) > 1e-6):
                raise ValueError("The parameter 'weights' should be in the range [0, 1] and normalized to a sum of 1.")
            if name == "precisions" and not self._are_precisions(values):
                quality = "symmetric, positive-definite" if self._correlated else "positive"
                raise ValueError(f"'{self.covariance_type} precision' should be {quality}")

    def _are_precisions(self, values: np.ndarray) -> bool:
        if not self._correlated:
            return bool(values.min() > 0)
        mirrored = values.swapaxes(-1, -2)
        is_symmetric = np.array_equal(values, mirrored) or np.allclose(values, mirrored)
        return is_symmetric and bool(np.linalg.eigvalsh(values).min() > 0)

    def _start(self, data: Data, run: int, random_state: np.random.RandomState) -> Mixture:
        given = {
            "proportions": self.weights_init,
            "means": self.means_init,
            "covariances": None if self.precisions_init is None else self._inverted(self.precisions_init),
        }
        given = {name: np.asarray(value, np.float64) for name, value in given.items() if value is not None}
        if len(given) == 3:
            return Mixture(self.covariance_type, **given)
        return replace(self._drawn_start(data, run, random_state), **given)

    def _drawn_start(self, data: Data, run: int, random_state: np.random.RandomState) -> Mixture:
        X, k, kind, prior = data.numbers, self.n_components, self.covariance_type, Prior(ridge=self.reg_covar)
        if self.init_params == "kmeans":
            kmeans = KMeans(k, algorithm="lloyd" if run else "auto", random_state=random_state)
            return from_labels(data, kmeans.fit(X).labels_, k, kind, prior)
        if self.init_params == "random":
            shares = random_state.uniform(size=(len(X), k))
            return from_responsibilities(data, shares / shares.sum(axis=1, keepdims=True), kind, prior)
        if self.init_params == "random_from_data":
            rows = np.asarray(random_state.choice(len(X), size=k, replace=False))
        else:
            rows = kmeans_plusplus(X, k, random_state=random_state)[1]
        start = replace(from_labels(data.take(rows), np.arange(k), k, kind, prior), proportions=np.full(k, 1 / len(X)))
        if kind != "tied":
            return start
        # scikit-learn's formula for a tied covariance takes in all rows, even those that belong to no component.
        others = np.delete(X, rows, axis=0).astype(np.float64)
        return replace(start, covariances=start.covariances + others.T @ others / k)

    def _run(self, data: Data, run: int, start: Mixture, before: float = -np.inf) -> Fit:
        bounds = [before]

        def report(iteration: int, bound: float) -> None:
            self._print_verbose_msg_iter_end(iteration, bound - bounds[-1])
            bounds.append(bound)

        self._print_verbose_msg_init_beg(run)
        prior, progress = Prior(ridge=self.reg_covar), report if self.verbose else None
        fit = em(data, start, prior, self.max_iter, self.tol, progress, before)
        self._print_verbose_msg_init_end(_lower_bound(fit), fit.converged)
        return fit

    def _keep(self, fit: Fit, dtype: np.dtype) -> None:
        found = fit.mixture
        if found.correlated:
            roots = Densities(found).inverse_factors().transpose(0, 2, 1)
            roots = roots if self.covariance_type == "full" else roots[0]
        else:
            roots = 1 / np.sqrt(found.covariances)
        parameters = found.proportions, found.means, found.covariances, roots
        self._set_parameters([values.astype(dtype, order="C") for values in parameters])
        self.converged_, self.n_iter_ = fit.converged, fit.iterations
        self.lower_bound_, self.lower_bounds_ = _lower_bound(fit), fit.history

    def _mixture(self) -> Mixture:
        """From the attributes that scikit-learn predicts with, because programs set them by hand."""
        roots = self._inverted(self.precisions_cholesky_)
        covariances = roots.swapaxes(-1, -2) @ roots if self._correlated else roots**2
        return Mixture(self.covariance_type, np.asarray(self.weights_), np.asarray(self.means_), covariances)

    @property
    def _correlated(self) -> bool:
        return self.covariance_type in ("full", "tied")

    def _inverted(self, values: Any) -> np.ndarray:
        values = np.asarray(values, np.float64)
        return np.linalg.inv(values) if self._correlated else 1 / values

    def _by_row(self, X: Any, ours: Callable[[Mixture, Data], np.ndarray], theirs: Callable[[Any], Any]) -> np.ndarray:
        check_is_fitted(self)
        rows = dense_rows(self, X, reset=False, order=None)
        if self._correlated and len(rows) < _ROWS_PER_COLUMN * (rows.shape[1] - _ROWS_PER_COLUMN):
            return theirs(X)
        values = ours(self._mixture(), Data.of(rows))
        return values.astype(rows.dtype, copy=False) if values.dtype.kind == "f" else values


def _lower_bound(fit: Fit) -> float:
    return fit.history[-1] if fit.history else -np.inf
