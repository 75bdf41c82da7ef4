"""After `zentroid compile`, nothing is left to compile."""

from kernels.processes import python

# A kernel lists the argument types that this process has called it with, whether it compiled them or loaded them.
PROGRAM = """
import contextlib, importlib, io, pkgutil, warnings
import numpy as np, pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist
import zentroid, zentroid.kernels
from zentroid.cli import main
from zentroid.kernels.cache import KernelCache

modules = pkgutil.walk_packages(zentroid.kernels.__path__, "zentroid.kernels.")
values = [value for module in modules for value in vars(importlib.import_module(module.name)).values()]
kernels = {value for value in values if isinstance(getattr(value, "_cache", None), KernelCache)}
with contextlib.redirect_stdout(io.StringIO()):
    assert main(["compile"]) == 0
before = {kernel: len(kernel.signatures) for kernel in kernels}

rng = np.random.default_rng(1)
tables = [
    rng.normal(size=(60, 2)).tolist(),
    rng.integers(1, 9, (1300, 2)),
    rng.normal(size=(1200, 2)) + 1e9 * rng.normal(size=(40, 2)).repeat(30, axis=0),
    pd.DataFrame(rng.lognormal(0, 3, (1500, 20))),
    np.asfortranarray(rng.normal(size=(3000, 5)), np.float32),
]
estimators = [getattr(zentroid, name) for name in zentroid.__all__ if hasattr(getattr(zentroid, name), "fit")]
warnings.simplefilter("ignore")
for X in tables:
    for kind in estimators:
        fitted = kind().fit(X)
        for method in "predict", "transform", "score":
            getattr(fitted, method, len)(X)
    for metric in "cosine", "chebyshev", "canberra":
        zentroid.silhouette_score(X, zentroid.KMedoids(3, metric=metric).fit_predict(X), metric=metric)
        zentroid.linkage(X, "average", metric), zentroid.DBSCAN(metric=metric).fit(X)
    zentroid.KMeans(4, size_min=14).fit(X), zentroid.KMeans(50).fit(sparse.csr_matrix(np.asarray(X)))
    zentroid.HDBSCAN(metric="precomputed").fit(cdist(X, X))
zentroid.analyse(tables[2])
print(*[f"unreached:{kernel.__name__}" for kernel in kernels if not before[kernel]])
print(*[f"late:{kernel.__name__}" for kernel in kernels if len(kernel.signatures) > before[kernel]])
"""


def test_every_kernel_is_reached_and_other_tables_need_no_more():
    assert python(PROGRAM) == [], "add a job to api/compilation.py"
