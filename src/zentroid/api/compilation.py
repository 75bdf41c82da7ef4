"""Fill the kernel cache ahead of time, by running every estimator on small tables.

A kernel is compiled once for each type of its arguments, so the jobs cover both widths of float, each kind of metric,
and both precisions of the k-d tree. A new estimator or kernel needs a job here; a test names any that none reaches.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

import zentroid
from zentroid.algorithms import mixture
from zentroid.algorithms.distance_table import SMALL_ROWS

Job = Callable[[], object]

_ROWS = 2 * SMALL_ROWS  # enough for the k-d tree and for the searches meant for large tables


def compile_kernels() -> None:
    """Compile all that the estimators and the analysis use. What the cache holds already is only loaded."""
    X = np.random.default_rng(0).normal(size=(_ROWS, 3))
    for jobs in _centres, _mixtures, _medoids_and_silhouettes, _hierarchies_and_densities, _analyses:
        for job in jobs(X):
            job()


def compile_analyses() -> None:
    """Compile or load just what an analysis with the default options needs."""
    for job in _analyses(np.random.default_rng(0).normal(size=(_ROWS, 3))):
        job()


def _far_apart(X: np.ndarray, distance: float = 1e8) -> np.ndarray:
    """Two clumps whose details single precision would lose."""
    return X + distance * (np.arange(len(X))[:, None] % 2)


def _centres(X: np.ndarray) -> Iterator[Job]:
    def use(rows: Any, k: int, **options: object) -> None:
        fitted = zentroid.KMeans(k, random_state=0, **options).fit(rows)
        fitted.predict(rows), fitted.transform(rows), fitted.score(rows)

    rng = np.random.default_rng(0)
    long, wide = rng.normal(size=(50_000, 3)), rng.normal(size=(5000, 128))
    yield partial(use, _far_apart(X), 5)
    yield partial(use, _far_apart(wide), 256)
    for dtype in np.float64, np.float32:
        for rows, k in (X, 5), (X[:, :1], 5), (long, 100), (wide, 256), (_far_apart(X, 1e6), 5):
            yield partial(use, rows.astype(dtype), k)
        for options in {"algorithm": "lloyd"}, {"metric": "cosine"}, {"size_max": len(X) // 5}:
            yield partial(use, X.astype(dtype), 5, **options)
        for index_type in np.int32, np.int64:
            rows = sparse.random_array((_ROWS, 5000), density=0.01, format="csr", dtype=dtype, rng=0)
            rows.indices, rows.indptr = rows.indices.astype(index_type), rows.indptr.astype(index_type)
            for k, options in (100, {}), (5, {"algorithm": "lloyd"}), (5, {"size_max": _ROWS // 5}):
                yield partial(use, rows, k, **options)


def _mixtures(X: np.ndarray) -> Iterator[Job]:
    for kind in "full", "tied", "diag", "spherical":
        yield partial(zentroid.GaussianMixture(3, covariance_type=kind, random_state=0).fit_predict, X)
    labels = np.arange(len(X)) % 3
    incomplete = mixture.Data.of(np.where(X > 2, np.nan, X), labels[:, None].astype(np.int32), [3], ratings=[0])
    yield partial(mixture.em, incomplete, mixture.from_labels(incomplete, labels, 3, "full"))


def _medoids_and_silhouettes(X: np.ndarray) -> Iterator[Job]:
    for metric in "euclidean", "manhattan", "gower":
        yield partial(zentroid.KMedoids(3, metric=metric, random_state=0).fit, X)
        for rows in X, X[:100]:
            yield partial(zentroid.silhouette_score, rows, np.arange(len(rows)) % 3, metric=metric)


def _hierarchies_and_densities(X: np.ndarray) -> Iterator[Job]:
    for rows, metric in product([X[:100], X, _far_apart(X)], ["euclidean", "manhattan"]):
        yield partial(zentroid.DBSCAN(metric=metric).fit, rows)
        yield partial(zentroid.HDBSCAN(metric=metric).fit, rows)
    yield partial(zentroid.DBSCAN(metric="canberra").fit, X[:100])
    growing_steps = 1.005 ** np.arange(len(X))[:, None]  # Ward's method finishes these by a chain
    for rows in X, _far_apart(X), growing_steps:
        yield partial(zentroid.linkage, rows, "ward")


def _analyses(X: np.ndarray) -> Iterator[Job]:
    yield partial(zentroid.analyse, zentroid.PENGUINS)
    yield partial(zentroid.analyse, zentroid.PENGUINS, columns=["species", "island", "sex", "body_mass_g"])
    yield partial(zentroid.analyse, X, method="mixture")
