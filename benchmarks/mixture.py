"""GaussianMixture beside scikit-learn's, and LatentClass beside StepMix."""

import warnings

import numpy as np
import polars as pl
from sklearn import datasets, mixture
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

import zentroid
from benchmarks.frame import Job, blobs, compare, installed, print_table

GAUSSIANS = [
    (300, 4, 3, "full"),
    (3000, 4, 4, "tied"),
    (200_000, 2, 6, "full"),
    (200_000, 8, 8, "full"),
    (200_000, 16, 8, "diag"),
    (50_000, 32, 10, "full"),
    (20_000, 64, 30, "tied"),
    (10_000, 256, 5, "full"),
    (20_000, 384, 20, "spherical"),
]


def run() -> None:
    tables = [("blobs", blobs(n, d, k, 4)[0], k, kind) for n, d, k, kind in GAUSSIANS]
    pixels = datasets.load_sample_image("china.jpg").reshape(-1, 3) / 255
    tables += [("pixels", pixels, 16, "full"), ("digits", datasets.load_digits().data, 10, "diag")]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        print_table("GaussianMixture, 20 iterations from the same start", [same_start(*table) for table in tables])
    print_table("GaussianMixture, the default fit", [default_fit(*tables[at]) for at in (0, 3, -2, -1)])
    print_table("LatentClass on ten categories and ten numbers", [latent_classes(n) for n in (1000, 10_000, 100_000)])


def case(name: str, X: np.ndarray, k: int, kind: str) -> dict[str, object]:
    return {"data": name, "rows x columns": f"{len(X):,} x {X.shape[1]}", "k": k, "covariance": kind}


def same_start(name: str, X: np.ndarray, k: int, kind: str) -> dict[str, object]:
    options = {"covariance_type": kind, "max_iter": 20, "tol": 0, "init_params": "random_from_data", "random_state": 0}
    ours, theirs = zentroid.GaussianMixture(k, **options), mixture.GaussianMixture(k, **options)
    cells = compare(lambda: ours.fit(X), {"scikit-learn": lambda: theirs.fit(X)}, 3 if len(X) < 5000 else 1)
    np.testing.assert_allclose(ours.lower_bound_, theirs.lower_bound_, rtol=1e-5)
    return case(name, X, k, kind) | cells


def default_fit(name: str, X: np.ndarray, k: int, kind: str) -> dict[str, object]:
    ours, theirs = (home.GaussianMixture(k, covariance_type=kind, random_state=0) for home in (zentroid, mixture))
    cells = compare(lambda: ours.fit(X), {"scikit-learn": lambda: theirs.fit(X)}, 3 if len(X) < 5000 else 1)
    return case(name, X, k, kind) | cells | {"log-likelihood per row": f"{ours.score(X) - theirs.score(X):+.3f}"}


def latent_classes(n: int, k: int = 5) -> dict[str, object]:
    rng = np.random.default_rng(0)
    numbers, truth = blobs(n, 10, k, 2)
    steps = rng.dirichlet(np.ones(4), (k, 10)).cumsum(axis=2)[truth, :, :-1]
    codes = (rng.random((n, 10, 1)) > steps).sum(axis=2)
    table = pl.DataFrame({f"q{j}": codes[:, j].astype(str) for j in range(10)}).hstack(pl.DataFrame(numbers))
    ours, X = zentroid.LatentClass(k, random_state=0), np.hstack([codes, numbers])
    peers: dict[str, Job] = {}
    if installed("stepmix"):
        from stepmix import StepMix

        parts = {model: {"model": model, "n_columns": 10} for model in ("categorical", "gaussian_diag")}
        theirs = StepMix(k, measurement=parts, random_state=0, progress_bar=0)
        peers["StepMix, one start"] = lambda: theirs.fit(X).predict(X)
    cells = compare(lambda: ours.fit(table), peers, repeats=2)
    found = [ours.labels_, *(job() for job in peers.values())]
    agreement = " and ".join(f"{adjusted_rand_score(truth, labels):.3f}" for labels in found)
    return {"rows": f"{n:,}", "k": k} | cells | {"adjusted Rand index": agreement}
