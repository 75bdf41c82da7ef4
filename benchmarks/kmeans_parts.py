"""KMeans' other jobs and the silhouette, from small tables to large: how many times as long scikit-learn takes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import cluster, metrics

import zentroid
from benchmarks.frame import Job, best_time, blobs, compare, looped, print_table

K = 8


def run() -> None:
    shapes = [(n, d) for n in (300, 30_000) for d in (2, 20, 200)] + [(3_000_000, 2), (3_000_000, 20), (300_000, 200)]
    print_table(f"KMeans, k = {K}, beside scikit-learn (float64 / float32)", [estimator(*shape) for shape in shapes])
    print_table(
        "25 starts on 300 x 4, 20 fits", [many_starts(k, algorithm) for k in (3, 8) for algorithm in ("lloyd", "auto")]
    )
    print_table(
        "Exact silhouette", [silhouette(*shape) for shape in [(15_000, 2), (15_000, 8), (10_000, 32), (5000, 200)]]
    )


def estimator(n: int, d: int) -> dict[str, str]:
    rows = blobs(n, d, K, 5)[0]
    ratios: dict[str, list[str]] = {}
    for X in rows, rows.astype(np.float32):
        ours, theirs = jobs(zentroid.KMeans, X), jobs(cluster.KMeans, X)
        for name in ours:
            times, repeats = (10, 2) if n <= 30_000 and (n <= 300 or name != "default fit") else (1, 1)
            seconds = [best_time(looped(job[name], times), repeats)[0] for job in (ours, theirs)]
            ratios.setdefault(name, []).append(f"{seconds[1] / seconds[0]:.1f}x")
    return {"rows x columns": f"{n:,} x {d}"} | {name: " / ".join(pair) for name, pair in ratios.items()}


def jobs(make: Callable[..., Any], X: np.ndarray) -> dict[str, Job]:
    fitted = make(K, random_state=0, max_iter=300 if make is zentroid.KMeans else 1).fit(X[:20_000])
    fitted.predict(X[:9]), fitted.transform(X[:9])  # may compile
    return {
        "default fit": partial(make(K, random_state=0).fit, X),
        "seeding and one iteration": partial(make(K, random_state=0, algorithm="lloyd", max_iter=1).fit, X),
        "predict": partial(fitted.predict, X),
        "transform": partial(fitted.transform, X),
    }


def many_starts(k: int, algorithm: str) -> dict[str, object]:
    X = blobs(300, 4, k, 5)[0]
    ours = zentroid.KMeans(k, n_init=25, algorithm=algorithm, random_state=0)
    theirs = cluster.KMeans(k, n_init=25, random_state=0)
    peers = {"scikit-learn": looped(partial(theirs.fit, X), 20)}
    return {"k": k, "algorithm": algorithm} | compare(looped(partial(ours.fit, X), 20), peers)


def silhouette(n: int, d: int) -> dict[str, str]:
    X, labels = blobs(n, d, K, 5)
    peers = {"scikit-learn": partial(metrics.silhouette_samples, X, labels)}
    return {"rows x columns": f"{n:,} x {d}"} | compare(partial(zentroid.silhouette_samples, X, labels), peers, 1)
