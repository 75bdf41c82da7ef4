"""Hierarchies, DBSCAN and HDBSCAN beside scikit-learn, SciPy and the specialists."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from sklearn import cluster

import zentroid
from benchmarks.frame import Job, blobs, compare, installed, looped, print_table
from zentroid.algorithms.neighbours import core_distances

SHAPES = [(300, 2), (300, 20), (300, 200), (30_000, 2), (20_000, 8), (10_000, 20), (5000, 200)]
LONG = [(200_000, 2), (200_000, 3), (3_000_000, 2)]
MIN_SAMPLES = 10
LOOPS = 20  # fits of a small table that are timed together

Row = dict[str, Any]


def run() -> None:
    print_table("DBSCAN", list(dbscan(SHAPES + LONG)))
    print_table("HDBSCAN", list(hdbscan(SHAPES + LONG)))
    print_table("Single linkage", list(linkage("single", SHAPES + LONG)))
    print_table("Ward's method", list(linkage("ward", SHAPES + LONG)))
    for method in ("average", "complete"):
        print_table(f"{method.title()} linkage", list(linkage(method, [(300, 2), (8000, 8), (3000, 200)])))


def dbscan(shapes: list[tuple[int, int]]) -> Iterator[Row]:
    for X in _tables(shapes):
        eps = float(np.quantile(core_distances(X, MIN_SAMPLES), 0.8))
        peers = _specialist("dbscan", "DBSCAN", X, eps, MIN_SAMPLES) if X.shape[1] <= 8 else {}
        if len(X) <= 200_000:
            peers["scikit-learn"] = partial(cluster.DBSCAN(eps, min_samples=MIN_SAMPLES, n_jobs=-1).fit, X)
        yield _row(X, partial(zentroid.DBSCAN(eps, min_samples=MIN_SAMPLES).fit, X), peers)


def hdbscan(shapes: list[tuple[int, int]]) -> Iterator[Row]:
    options = {"min_cluster_size": 50, "min_samples": MIN_SAMPLES}
    for X in _tables(shapes):
        suits_fast_hdbscan = X.shape[1] <= 20 and len(X) <= 200_000  # on wider tables it approximates
        peers = _specialist("fast_hdbscan", "fast_hdbscan", X, **options) if suits_fast_hdbscan else {}
        peers |= _specialist("quitefastmst", "mst_euclid", X, MIN_SAMPLES - 1)  # the spanning tree alone
        if len(X) <= 30_000:
            peers["scikit-learn"] = partial(cluster.HDBSCAN(**options, copy=True, n_jobs=-1).fit, X)
        yield _row(X, partial(zentroid.HDBSCAN(**options).fit, X), peers)


def linkage(method: str, shapes: list[tuple[int, int]]) -> Iterator[Row]:
    for X in _tables(shapes):
        peers = _specialist("quitefastmst", "mst_euclid", X) if method == "single" else {}
        if len(X) <= 30_000:
            peers |= _specialist(
                "fastcluster", "linkage_vector" if method in ("single", "ward") else "linkage", X, method
            )
        if len(X) <= 10_000:
            peers["SciPy"] = partial(hierarchy.linkage, X, method)
        yield _row(X, partial(zentroid.linkage, X, method), peers)


def _tables(shapes: list[tuple[int, int]]) -> Iterator[np.ndarray]:
    return (blobs(n, d, 6, 8, seed=n + d)[0] for n, d in shapes)


def _specialist(module: str, function: str, *arguments: Any, **options: Any) -> dict[str, Job]:
    if not installed(module):
        return {}
    return {module: partial(getattr(import_module(module), function), *arguments, **options)}


def _row(X: np.ndarray, ours: Job, peers: dict[str, Job]) -> Row:
    loops, repeats = LOOPS if len(X) <= 1000 else 1, 2 if len(X) <= 200_000 else 1
    cells = compare(looped(ours, loops), {name: looped(job, loops) for name, job in peers.items()}, repeats)
    return {"rows": f"{len(X):,}" + (f", {loops} fits" if loops > 1 else ""), "columns": X.shape[1], **cells}
