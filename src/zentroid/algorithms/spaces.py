"""A table with a metric, in one of two forms: points that a k-d tree can search, or blocks of pairwise distances."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from zentroid.algorithms.gower import Gower
from zentroid.errors import InputError
from zentroid.kernels.jit import readonly
from zentroid.kernels.spatial.norms import CHEBYSHEV, EUCLIDEAN, MANHATTAN, Norm
from zentroid.kernels.spatial.table import empty_table, fill_table
from zentroid.kernels.tiles import as_tiles

Metric = str | Callable[..., float] | Gower
Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]  # the distance from each of some rows to each of some others
Rows = slice | np.ndarray  # a range, or numbers

LARGEST_VALUE = 1e140  # sums of squares stay finite, and above its reciprocal they do not vanish
BLOCK_CELLS = 2**21

_SYNONYMS = {"l2": "euclidean", "l1": "cityblock", "manhattan": "cityblock", "infinity": "chebyshev", "p": "minkowski"}
_POWERS = {1: "cityblock", 2: "euclidean", np.inf: "chebyshev"}
_NORMS = {"euclidean": EUCLIDEAN, "sqeuclidean": EUCLIDEAN, "cityblock": MANHATTAN, "chebyshev": CHEBYSHEV}
_ON_A_SPHERE = ("cosine", "correlation", "haversine")


@dataclass(frozen=True)
class _Table:
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Rows) -> Self:
        return replace(self, rows=self.rows[chosen] if isinstance(chosen, slice) else self.rows.take(chosen, axis=0))

    @property
    def columns(self) -> int:
        return self.rows[0].size


@dataclass(frozen=True)
class Points(_Table):
    """Rows whose distances under `norm` rise and fall with the metric's.

    Kernels work with *reduced* distances, which spare them a root or an arc sine; `reduce` and `restore` convert.
    """

    norm: Norm
    metric: str

    @cached_property
    def tiles(self) -> np.ndarray:
        return as_tiles(self.rows)

    def distances_to(self, others: Any, table: np.ndarray | None = None) -> np.ndarray:
        """A row of distances for each of these rows, padded with infinity. `table` is an `empty_table` to fill."""
        table, root = empty_table(len(self), len(others)) if table is None else table, self.metric == "euclidean"
        fill_table(others.tiles, readonly(self.rows), self.norm, root, table)
        if self.metric in _ON_A_SPHERE:
            self.restore(table, out=table)
        table[:, len(others) :] = np.inf
        return table

    def reduce(self, distances: Any) -> Any:
        match self.metric:
            case "euclidean":
                return distances * distances
            case "cosine" | "correlation":
                return 2 * distances
            case "haversine":
                return np.where(distances < np.pi, (2 * np.sin(distances / 2)) ** 2, 5.0)
        return distances

    def restore(self, reduced: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        match self.metric:
            case "euclidean":
                return np.sqrt(reduced, out=out)
            case "cosine" | "correlation":
                return np.multiply(reduced, 0.5, out=out)
            case "haversine":  # from the squared chord
                out = np.multiply(reduced, 0.25, out=out)
                np.sqrt(np.minimum(out, 1, out=out), out=out)
                return np.multiply(np.arcsin(out, out=out), 2, out=out)
        return reduced


@dataclass(frozen=True)
class Pairwise(_Table):
    """Any metric, at the price of measuring every pair. For precomputed distances, `rows` are row numbers."""

    measure: Measure

    def distances_to(self, others: Any, table: np.ndarray | None = None) -> np.ndarray:
        """As `Points.distances_to`."""
        table = empty_table(len(self), len(others)) if table is None else table
        table[:, : len(others)], table[:, len(others) :] = self.measure(self.rows, others.rows), np.inf
        return table


Space = Points | Pairwise


def space_of(X: np.ndarray | Space, metric: Metric = "euclidean", **options: Any) -> Space:
    """The fastest form of a table under a metric.

    That is a name from SciPy with its `options`, "haversine" (for latitude and longitude in radians), a function of two
    rows, a `Gower`, or "precomputed" for a square table of distances.
    """
    if isinstance(X, Space):
        return X
    X = np.asarray(X, np.float64)
    if metric != "precomputed":
        return points_of(X, metric, **options) or Pairwise(np.ascontiguousarray(X), _measure(X, metric, options))
    if X.ndim != 2 or X.shape[0] != X.shape[1]:
        raise InputError(
            "The precomputed distance matrix must be square, but has shape {shape}. "
            "Give one row and one column for each item, or choose another metric.",
            shape=X.shape,
        )
    require_moderate(X)
    return Pairwise(np.arange(len(X)), partial(_looked_up, X))


def spaces_of(queries: np.ndarray, reference: np.ndarray, metric: Metric, **options: Any) -> tuple[Space, Space]:
    """Two tables in the same form, so that the first can be measured against the second."""
    if queries.shape[1] != reference.shape[1]:
        raise ValueError(f"The queries have {queries.shape[1]} columns and the reference has {reference.shape[1]}.")
    asking, space = points_of(queries, metric, **options), points_of(reference, metric, **options)
    if asking and space:
        return asking, space
    queries, reference = (np.ascontiguousarray(X, np.float64) for X in (queries, reference))
    measure = _measure(reference, metric, options)
    return Pairwise(queries, measure), Pairwise(reference, measure)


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


def _looked_up(table: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A part of a precomputed table. Consecutive numbers become a slice, which is several times faster to read."""
    down, across = (slice(at[0], at[-1] + 1) if (np.diff(at) == 1).all() else at for at in (rows, columns))
    return table[down, across] if down is not rows or across is not columns else table[np.ix_(rows, columns)]


def _measure(X: np.ndarray, metric: Metric, options: dict[str, Any]) -> Measure:
    """Gower's distance or one of SciPy's, for rows like those of X."""
    if isinstance(metric, Gower):
        return metric.between
    from scipy.spatial.distance import cdist

    name = _SYNONYMS.get(metric, metric) if isinstance(metric, str) else metric
    options = fitted_options(X, name, options)

    def measure(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        try:
            distances = cdist(rows, others, name, **options)
        except ValueError as error:
            if callable(name):
                raise
            raise InputError(
                "The distance {metric} is unknown or does not suit these columns. "
                "Choose another metric, such as euclidean, manhattan or cosine.",
                metric=name,
            ) from error
        if not np.abs(distances).max() < LARGEST_VALUE**2:
            raise InputError(
                "The distance {metric} is undefined for some rows, such as rows whose values are all zero or all "
                "equal. Remove them or choose another metric.",
                metric=getattr(name, "__name__", name),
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
