"""The same 30 iterations on one-thread Dask workers, and in memory on the same cores."""

import numpy as np
from sklearn import cluster

import zentroid
from benchmarks.frame import best_time, blobs, duration, installed, print_table
from zentroid.blocks.cluster import connect


def run() -> None:
    if not installed("distributed"):
        return
    import dask
    import dask.array as da

    def chunk(seed: int) -> np.ndarray:
        return blobs(500_000, 8, 8, 3)[0] + np.random.default_rng(seed).normal(0, 0.1, (500_000, 8))

    chunks = [da.from_delayed(dask.delayed(chunk)(seed), (500_000, 8), float) for seed in range(8)]
    with connect("local"):
        spread = da.concatenate(chunks).persist()
        X = spread.compute()
        options = {"n_clusters": 8, "init": X[:8].copy(), "n_init": 1, "max_iter": 30, "tol": 0, "algorithm": "lloyd"}
        runs = {
            "zentroid on Dask": best_time(lambda: zentroid.KMeans(**options).fit(spread)),
            "zentroid in memory": best_time(lambda: zentroid.KMeans(**options).fit(X)),
            "scikit-learn in memory": best_time(lambda: cluster.KMeans(**options).fit(X)),
        }
    for _, model in runs.values():
        np.testing.assert_allclose(
            model.cluster_centers_, runs["scikit-learn in memory"][1].cluster_centers_, atol=1e-8
        )
    print_table("4,000,000 x 8, k = 8, 30 iterations", [{who: duration(seconds) for who, (seconds, _) in runs.items()}])
