"""Plain Lloyd: the same number of iterations over all rows, from the same start wherever a peer takes one."""

import numpy as np
from sklearn import cluster

import zentroid
from benchmarks.frame import Job, blobs, compare, installed, print_table

CASES = [
    (10_000, 8, 6, "float64"),
    (1_000_000, 2, 8, "float64"),
    (1_000_000, 8, 8, "float64"),
    (1_000_000, 8, 8, "float32"),
    (300_000, 16, 12, "float32"),
    (300_000, 32, 32, "float32"),
    (50_000, 128, 256, "float32"),
    (50_000, 384, 32, "float32"),
]


def run() -> None:
    print_table("Lloyd's iteration, at most 50 iterations", [measure(*case) for case in CASES])


def measure(n: int, d: int, k: int, dtype: str) -> dict[str, object]:
    X = blobs(n, d, k, 4)[0].astype(dtype)
    options = {"n_clusters": k, "init": X[:k].copy(), "n_init": 1, "max_iter": 50, "tol": 0, "algorithm": "lloyd"}
    ours = zentroid.KMeans(**options).fit(X)
    peers: dict[str, Job] = {"scikit-learn": lambda: same_end(cluster.KMeans(**options).fit(X), ours)}
    if installed("sklearnex"):
        from sklearnex.cluster import KMeans

        peers["scikit-learn-intelex"] = lambda: same_end(KMeans(**options).fit(X), ours)
    if installed("faiss") and dtype == "float32":
        import faiss

        model = faiss.Kmeans(d, k, niter=ours.n_iter_, max_points_per_centroid=n)
        peers["faiss"] = lambda: model.train(X, init_centroids=X[:k])
    if installed("superkmeans") and dtype == "float32":
        from superkmeans import SuperKMeans

        in_full = {
            "hierarchical": False,
            "sampling_fraction": 1.0,
            "max_points_per_cluster": n,
            "early_termination": False,
        }
        peers["SuperKMeans"] = lambda: SuperKMeans(k, d, iters=ours.n_iter_, **in_full).train(X)
    case = {"rows x columns": f"{n:,} x {d}", "k": k, "type": dtype, "iterations": ours.n_iter_}
    return case | compare(lambda: zentroid.KMeans(**options).fit(X), peers, repeats=2)


def same_end(theirs: cluster.KMeans, ours: cluster.KMeans) -> None:
    np.testing.assert_allclose(theirs.inertia_, ours.inertia_, rtol=0.02)
