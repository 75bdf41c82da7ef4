import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from shapes.cases import blobs
from sklearn.utils.estimator_checks import check_estimator

from zentroid import DBSCAN, HDBSCAN, AgglomerativeClustering, silhouette_score

ESTIMATORS = [AgglomerativeClustering, DBSCAN, HDBSCAN]


@pytest.mark.parametrize("kind", ESTIMATORS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks(kind):
    assert {result["status"] for result in check_estimator(kind())} <= {"passed", "skipped"}


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_every_form_of_table_gives_the_same_labels(kind):
    X = blobs(1200, 2).astype(np.float32).astype(float)
    X.flags.writeable = False
    expected = kind().fit_predict(X)
    strided = X.repeat(2, axis=1)[:, ::2]
    for table in (X.astype(np.float32), np.asfortranarray(X), strided, X.tolist(), pd.DataFrame(X), pl.DataFrame(X)):
        np.testing.assert_array_equal(kind().fit_predict(table), expected)


def test_the_algorithms_load_no_heavy_library():
    program = """
import sys, numpy
from zentroid.algorithms import dbscan, gower, hdbscan, hierarchy, k_distance, medoids, spanning_tree
from zentroid.metrics.silhouette import silhouettes
X = numpy.random.default_rng(0).normal(size=(1100, 2))
metric = gower.Gower.of(X, X[:, :0])
silhouettes(X, [medoids.k_medoids(X, 3, metric).labels], metric=metric)
hdbscan.condense(spanning_tree.spanning_tree(X, 5).merges(), 5), hierarchy.linkage(X), hierarchy.linkage(X, "average")
dbscan.dbscan(X, k_distance.choose_eps(X).eps)
print([name for name in ("sklearn", "scipy.spatial", "scipy.cluster", "scipy.sparse") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize(
    "job",
    [
        lambda X: DBSCAN(n_jobs=1).fit(X),
        lambda X: HDBSCAN(n_jobs=1).fit(X).predict(X),
        lambda X: silhouette_score(X, X[:, 0] > 0, n_jobs=1),
    ],
    ids=["DBSCAN", "HDBSCAN", "silhouette"],
)
def test_one_job_starts_no_thread(monkeypatch, job):
    helpers = []
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setattr("zentroid.blocks.threads._pool.share", lambda work, count: (helpers.append(count), work()))
    job(blobs(6000, 4))
    assert not helpers
    DBSCAN().fit(blobs(6000, 4))
    assert helpers
