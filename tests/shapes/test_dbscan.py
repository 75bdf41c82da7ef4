import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from shapes.cases import AWKWARD, awkward, blobs, rings, same_groups
from sklearn import cluster
from sklearn.neighbors import radius_neighbors_graph

from zentroid import DBSCAN
from zentroid.algorithms.dbscan import dbscan
from zentroid.algorithms.k_distance import choose_eps


def assert_as_scikit_learn(X, weights=None, **options):
    ours, theirs = (kind(**options).fit(X, sample_weight=weights) for kind in (DBSCAN, cluster.DBSCAN))
    core = theirs.core_sample_indices_
    assert 0 < len(core) < X.shape[0]
    np.testing.assert_array_equal(ours.core_sample_indices_, core)
    np.testing.assert_array_equal(ours.labels_[core], theirs.labels_[core])
    np.testing.assert_array_equal(ours.labels_ == -1, theirs.labels_ == -1)
    assert abs(ours.components_ - theirs.components_).max() == 0


@pytest.mark.parametrize("kind", AWKWARD)
@given(n=st.integers(2, 300), d=st.sampled_from([1, 2, 5, 20]), min_samples=st.integers(1, 12), share=st.floats(0, 1))
def test_the_definition_holds(kind, n, d, min_samples, share):
    X = awkward(kind, n, d)
    distances = cdist(X, X)
    eps = np.quantile(distances, share**4) * (1 + 1e-9)
    near, found = distances <= eps, dbscan(X, eps, min_samples)
    core = near.sum(axis=1) >= min_samples
    np.testing.assert_array_equal(found.roles, near[:, core].any(axis=1) * 1 + core)
    np.testing.assert_array_equal(found.labels[core], connected_components(near[core][:, core])[1])
    for row in np.flatnonzero(found.roles == 1):
        own = core & (found.labels == found.labels[row])
        assert distances[row, own].min() == pytest.approx(distances[row, core].min(), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "options",
    [
        {"eps": 0.3},
        {"eps": 0.4, "metric": "manhattan"},
        {"eps": 0.2, "metric": "chebyshev"},
        {"eps": 1e-6, "metric": "cosine"},
        {"eps": 0.1, "metric": "haversine"},
        {"eps": 0.3, "metric": "minkowski", "p": 1},
        {"eps": 0.3, "metric": "minkowski", "p": 3},
        {"eps": 0.3, "metric": "minkowski", "p": 2, "metric_params": {"w": np.array([1.0, 4.0])}},
        {"eps": 0.05, "metric": "canberra"},
    ],
)
def test_as_scikit_learn(options):
    assert_as_scikit_learn(blobs(2500, 2), **options)


@pytest.mark.parametrize("form", ["precomputed", "graph", "sparse"])
def test_lists_of_neighbours_give_the_trees_labels(form):
    X = blobs(2500, 2)
    graph = radius_neighbors_graph(X, 0.5, mode="distance")
    table = {"precomputed": cdist(X, X), "graph": graph, "sparse": sparse.csr_array(X)}[form]
    labels = DBSCAN(0.2, min_samples=9, metric="euclidean" if form == "sparse" else "precomputed").fit_predict(table)
    np.testing.assert_array_equal(labels, DBSCAN(0.2, min_samples=9).fit_predict(X))


def test_many_rows_on_several_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert_as_scikit_learn(blobs(40_000, 2), eps=0.05)


def test_a_row_at_exactly_eps_is_a_neighbour():
    assert_as_scikit_learn(awkward("lattice", 300, 2), eps=1, min_samples=4)


@pytest.mark.parametrize("lowest", [0, -1])
def test_weights(lowest):
    assert_as_scikit_learn(awkward("copies", 600, 2), np.random.default_rng(0).integers(lowest, 4, 600), eps=0.2)


def test_precomputed_and_sparse_input():
    X = blobs(400, 2)
    assert_as_scikit_learn(cdist(X, X), metric="precomputed")
    assert_as_scikit_learn(radius_neighbors_graph(X, 0.8, mode="distance"), metric="precomputed")
    assert_as_scikit_learn(sparse.csr_array(X))


@pytest.mark.parametrize("middle", [0.0, 0.05])
@pytest.mark.parametrize("form", ["euclidean", "precomputed", "sparse"])
def test_a_border_row_between_two_groups_ignores_the_row_order(middle, form):
    X = np.array([middle, -1, -1.5, -1.6, -1.7, 1, 1.4, 1.5, 1.8])[:, None]
    sides = set()
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(len(X))
        table = {
            "euclidean": X[order],
            "precomputed": cdist(X, X)[order][:, order],
            "sparse": sparse.csr_array(X[order]),
        }
        fitted = DBSCAN(1.1, min_samples=4, metric=form.replace("sparse", "euclidean")).fit(table[form])
        labels = fitted.labels_[np.argsort(order)]
        assert labels[1] != labels[5]
        assert fitted.roles_[order == 0] == "border"
        sides.add(labels[0] == labels[5])
    assert sides == {True} if middle else len(sides) == 1


@pytest.mark.parametrize("n", [300, 1000, 5000])
@pytest.mark.parametrize("seed", range(5))
def test_its_own_eps_recovers_two_rings(n, seed):
    X, ring = rings(n, seed)
    labels = DBSCAN("auto").fit_predict(X)
    assert (labels < 0).mean() < 0.05
    assert same_groups(labels[labels >= 0], ring[labels >= 0])


def test_its_own_eps_leaves_scattered_rows_out():
    rng = np.random.default_rng(0)
    X = np.r_[rng.normal(0, 1, (500, 2)), rng.normal(12, 1, (500, 2)), rng.uniform(-20, 30, (50, 2))]
    labels = DBSCAN("auto").fit_predict(X)
    assert labels.max() == 1
    assert (labels[1000:] < 0).mean() > 0.8 > 0.05 > (labels[:1000] < 0).mean()


@pytest.mark.parametrize("X", [np.ones((1, 2)), np.ones((50, 2)), np.eye(3).repeat(20, axis=0) * 1e-20])
def test_its_own_eps_keeps_heaps_of_copies_apart(X):
    eps = choose_eps(X).eps
    assert eps > 0
    assert dbscan(X, eps, 1).labels.max() + 1 == len(np.unique(X, axis=0))


def test_memory_does_not_grow_with_eps():
    X = blobs(20_000, 2)
    DBSCAN().fit(X[:99])
    tracemalloc.start()
    labels = DBSCAN(eps=50).fit_predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not labels.any()
    assert peak < 500 * len(X)
