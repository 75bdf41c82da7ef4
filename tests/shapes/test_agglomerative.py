import numpy as np
import pytest
from shapes.cases import blobs
from sklearn import cluster
from sklearn.datasets import load_iris
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph

from zentroid import AgglomerativeClustering


def assert_as_scikit_learn(X, **options):
    ours = AgglomerativeClustering(**options).fit(X)
    theirs = cluster.AgglomerativeClustering(**options, compute_distances=True).fit(X)
    for name in ("labels_", "children_", "n_clusters_", "n_leaves_", "n_connected_components_"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name), name)
    return ours, theirs


@pytest.mark.parametrize("linkage", ["ward", "single", "complete", "average"])
@pytest.mark.parametrize("X", [load_iris().data, blobs(1200, 3)], ids=["iris", "blobs"])
@pytest.mark.parametrize("cut", [{"n_clusters": 7}, {"n_clusters": None, "distance_threshold": 0.9}])
def test_attributes_are_scikit_learns(linkage, X, cut):
    ours, theirs = assert_as_scikit_learn(X, linkage=linkage, **cut)
    np.testing.assert_allclose(ours.distances_, theirs.distances_)


@pytest.mark.parametrize("linkage", ["single", "average"])
@pytest.mark.parametrize("metric", ["l1", "manhattan", "l2", "cosine", "precomputed", pairwise_distances])
def test_metrics(linkage, metric):
    X = blobs(120, 3)
    assert_as_scikit_learn(pairwise_distances(X) if metric == "precomputed" else X, linkage=linkage, metric=metric)


def test_connectivity_and_memory(tmp_path):
    X = np.random.default_rng(0).normal(size=(100, 2))
    assert_as_scikit_learn(X, connectivity=kneighbors_graph(X, 10))
    assert_as_scikit_learn(X, memory=str(tmp_path))


def test_another_cut_needs_no_fit():
    X = blobs(200, 2)
    fitted = AgglomerativeClustering().fit(X)
    np.testing.assert_array_equal(fitted.cut(5), AgglomerativeClustering(5).fit_predict(X))
    np.testing.assert_array_equal(fitted.cut(distance_threshold=fitted.distances_[-4]), fitted.cut(5))
    with pytest.raises(ValueError, match="201 clusters"):
        fitted.cut(201)
    with pytest.raises(ValueError, match="Exactly one"):
        fitted.cut()
