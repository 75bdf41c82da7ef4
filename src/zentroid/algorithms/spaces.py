"""A table with a metric, in one of two forms: points that a k-d tree can search, or blocks of pairwise distances."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from zentroid.errors import InputError
from zentroid.kernels.spatial.norms import CHEBYSHEV, EUCLIDEAN, MANHATTAN, Norm

Metric = str | Callable[..., float]
Measure = Callable[[Any, int], np.ndarray]  # the distances from some rows to all rows from a first one on

LARGEST_VALUE = 1e140  # sums of squares stay finite, and above its reciprocal they do not vanish
BLOCK_CELLS = 2**21

_SYNONYMS = {"l2": "euclidean", "l1": "cityblock", "manhattan": "cityblock", "infinity": "chebyshev", "p": "minkowski"}
_POWERS = {1: "cityblock", 2: "euclidean", np.inf: "chebyshev"}
_NORMS = {"euclidean": EUCLIDEAN, "sqeuclidean": EUCLIDEAN, "cityblock": MANHATTAN, "chebyshev": CHEBYSHEV}
_ON_A_SPHERE = ("cosine", "correlation", "haversine")


@dataclass(frozen=True)
class Points:
    """Rows whose distances under `norm`, reduced, rise and fall with the metric's."""

    rows: np.ndarray
    norm: Norm
    metric: str

    def __len__(self) -> int:
        return len(self.rows)

    def reduce(self, distances: Any) -> Any:
        match self.metric:
            case "euclidean":
                return distances * distances
            case "cosine" | "correlation":
                return 2 * distances
            case "haversine":
                return np.where(distances < np.pi, (2 * np.sin(distances / 2)) ** 2, 5.0)
        return distances

    def restore(self, reduced: np.ndarray) -> np.ndarray:
        match self.metric:
            case "euclidean":
                return np.sqrt(reduced)
            case "cosine" | "correlation":
                return reduced / 2
            case "haversine":
                return 2 * np.arcsin(np.minimum(np.sqrt(reduced) / 2, 1))
        return reduced


@dataclass(frozen=True)
class Pairwise:
    """Any metric, at the price of measuring every pair."""

    size: int
    measure: Measure

    def __len__(self) -> int:
        return self.size

    def blocks(self, count: int | None = None) -> Iterator[tuple[slice, np.ndarray]]:
        step = max(1, BLOCK_CELLS // self.size)
        for start in range(0, count or self.size, step):
            rows = slice(start, min(start + step, count or self.size))
            yield rows, self.measure(rows, 0)


Space = Points | Pairwise


def space_of(X: np.ndarray | Space, metric: Metric = "euclidean", **options: Any) -> Space:
    """The fastest form of a table under one of SciPy's metrics, a function of two rows, or "precomputed"."""
    if isinstance(X, Space):
        return X
    X = np.asarray(X, np.float64)
    if metric != "precomputed":
        return points_of(X, metric, **options) or Pairwise(len(X), measure_between(X, X, metric, **options))
    if X.ndim != 2 or X.shape[0] != X.shape[1]:
        raise InputError(
            "Precomputed distances must form a square table, but this one has shape {shape}. "
            "Give one row and one column for each item, or choose another --metric.",
            shape=X.shape,
        )
    require_moderate(X)
    return Pairwise(len(X), lambda rows, first: X[rows, first:])


def points_of(X: np.ndarray, metric: Metric, **options: Any) -> Points | None:
    """The table as points, if the metric has that form."""
    name = _plain_name(metric, options)
    if not suits_tree(metric, **options) or (name == "haversine" and X.shape[1] != 2):
        return None
    rows = np.ascontiguousarray(X, np.float64)
    require_moderate(rows)
    if name in _NORMS:
        return Points(rows, _NORMS[name], name)
    if name == "haversine":
        latitude, longitude = rows.T
        rows = np.c_[np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    elif name == "correlation":
        rows = rows - rows.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return Points(rows / lengths, EUCLIDEAN, name) if lengths.all() else None


def require_moderate(values: np.ndarray) -> None:
    size = max(-values.min(), values.max())
    if size and not 1 / LARGEST_VALUE < size < LARGEST_VALUE:
        raise InputError(
            "Distances need finite values, the largest of them between {smallest} and {largest} in size. "
            "Remove or rescale the others.",
            smallest=1 / LARGEST_VALUE,
            largest=LARGEST_VALUE,
        )


def suits_tree(metric: Metric, **options: Any) -> bool:
    return _plain_name(metric, options) in (*_NORMS, *_ON_A_SPHERE)


def measure_between(queries: np.ndarray, X: np.ndarray, metric: Metric, **options: Any) -> Measure:
    """SciPy's distances from some of the queries to all of X."""
    from scipy.spatial.distance import cdist

    metric = _SYNONYMS.get(metric, metric) if isinstance(metric, str) else metric
    options = fitted_options(X, metric, options)

    def measure(rows: slice, first: int) -> np.ndarray:
        try:
            distances = cdist(queries[rows], X[first:], metric, **options)
        except ValueError as error:
            if callable(metric):
                raise
            raise InputError(
                "The distance {metric} is unknown or does not suit these columns. "
                "Choose another --metric, such as euclidean, manhattan or cosine.",
                metric=metric,
            ) from error
        if not np.abs(distances).max() < LARGEST_VALUE**2:
            raise InputError(
                "The distance {metric} is undefined for some rows, such as rows whose values are all zero or all "
                "equal. Remove them or choose another --metric.",
                metric=getattr(metric, "__name__", metric),
            )
        return distances

    return measure


def fitted_options(X: np.ndarray, metric: Metric, options: dict[str, Any]) -> dict[str, Any]:
    """Adds what SciPy would otherwise estimate anew, and differently, for each block."""
    if metric in ("seuclidean", "se", "s") and "V" not in options:
        return {**options, "V": X.var(axis=0, ddof=1)}
    if metric in ("mahalanobis", "mahal", "mah") and "VI" not in options:
        return {**options, "VI": np.linalg.pinv(np.atleast_2d(np.cov(X.T)), hermitian=True)}
    return options


def _plain_name(metric: Metric, options: dict[str, Any]) -> str:
    """SciPy's name for the metric; empty for a function, or where options change its meaning."""
    name = _SYNONYMS.get(metric, metric) if isinstance(metric, str) else ""
    given = {key for key, value in options.items() if value is not None}
    if name == "minkowski" and given <= {"p"}:
        return _POWERS.get(options.get("p") or 2, "")
    return "" if given else name
