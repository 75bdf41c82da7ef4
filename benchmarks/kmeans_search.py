"""The default fit: how good its answer is, and how long it takes, beside each peer's own way."""

from functools import partial

import numpy as np
from sklearn import cluster, datasets

import zentroid
from benchmarks.frame import best_time, blobs, duration, installed, print_table

SEEDS = 3


def run() -> None:
    cases = [
        ("iris", datasets.load_iris().data, 8),
        ("digits", datasets.load_digits().data, 50),
        ("blobs", blobs(10_000, 2, 100, 60)[0], 100),
        ("blobs", blobs(100_000, 4, 10, 6)[0], 10),
        ("blobs", blobs(100_000, 16, 20, 8)[0], 20),
    ]
    print_table(
        f"Default fit: time, and inertia above the best seen (means of {SEEDS} seeds)",
        [measure(*case) for case in cases],
    )


def measure(name: str, X: np.ndarray, k: int) -> dict[str, object]:
    makers = {
        "zentroid": zentroid.KMeans,
        "scikit-learn": cluster.KMeans,
        "scikit-learn, 25 starts": partial(cluster.KMeans, n_init=25),
    }
    if installed("bkmeans"):
        from bkmeans import BKMeans

        makers["bkmeans"] = BKMeans
    zentroid.KMeans(k).fit(X)  # may compile
    seconds, inertias = {}, {}
    for who, make in makers.items():
        runs = [best_time(partial(make(n_clusters=k, random_state=seed).fit, X), 1) for seed in range(SEEDS)]
        seconds[who], inertias[who] = np.mean([run[0] for run in runs]), np.array([run[1].inertia_ for run in runs])
    best = np.min(list(inertias.values()))
    cells = {who: f"{duration(seconds[who])}, +{np.mean(inertias[who] / best - 1):.2%}" for who in makers}
    return {"data": f"{name} {len(X):,} x {X.shape[1]}", "k": k, **cells}
