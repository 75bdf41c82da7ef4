import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from shapes.cases import awkward, blobs, rings, same_groups
from sklearn import cluster
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from zentroid import HDBSCAN, InputError


def assert_as_scikit_learn(X, **options):
    ours, theirs = HDBSCAN(**options).fit(X), cluster.HDBSCAN(**options, copy=True).fit(X)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.probabilities_, theirs.probabilities_)
    return ours, theirs


@pytest.mark.parametrize(
    "X", [load_iris().data, blobs(700, 2), awkward("copies", 400, 3)], ids=["iris", "blobs", "copies"]
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_cluster_size": 20, "min_samples": 3},
        {"min_samples": 1},
        {"cluster_selection_method": "leaf"},
        {"max_cluster_size": 40},
        {"allow_single_cluster": True, "min_cluster_size": 60},
        {"alpha": 1.5},
        {"metric": "manhattan"},
        {"metric": "minkowski", "metric_params": {"p": 3}},
    ],
)
def test_small_tables_give_scikit_learns_labels(X, options):
    assert_as_scikit_learn(X, **options)


@pytest.mark.parametrize("method", ["eom", "leaf"])
def test_epsilon_merges_what_splits_below_it(method):
    X = np.concatenate([np.linspace(start, start + 0.1, 10) for start in (0, 1, 10, 11)])[:, None]
    counts = [
        HDBSCAN(cluster_selection_epsilon=epsilon, cluster_selection_method=method).fit_predict(X).max() + 1
        for epsilon in (0.0, 0.5, 2.0, 50.0)
    ]
    assert counts == [4, 4, 2, 2]


@pytest.mark.parametrize("options", [{}, {"alpha": 2.0}, {"metric": "cosine"}])
def test_large_tables_differ_only_in_ties(options):
    X = blobs(2500, 4)
    ours, theirs = (kind(30, copy=True, **options).fit_predict(X) for kind in (HDBSCAN, cluster.HDBSCAN))
    assert adjusted_rand_score(ours, theirs) > 0.99


def test_without_ties_large_tables_give_scikit_learns_labels():
    assert_as_scikit_learn(blobs(2500, 4), min_samples=1)


def test_precomputed_and_sparse_input_stay_unchanged():
    X = blobs(300, 3)
    distances = cdist(X, X)
    assert_as_scikit_learn(distances, metric="precomputed", min_samples=1)
    np.testing.assert_array_equal(HDBSCAN(metric="precomputed").fit_predict(distances), HDBSCAN().fit_predict(X))
    assert_as_scikit_learn(sparse.csr_matrix(distances), metric="precomputed")
    assert_as_scikit_learn(sparse.csr_matrix(X), store_centers=None)
    np.testing.assert_array_equal(distances, cdist(X, X))
    with pytest.raises(ValueError, match="symmetric"):
        HDBSCAN(metric="precomputed").fit(np.triu(distances))


def test_rows_that_are_not_finite_are_marked():
    X = blobs(300, 2)
    X[3, 0], X[7, 1] = np.nan, np.inf
    ours, theirs = assert_as_scikit_learn(X)
    cut, expected = ours.dbscan_clustering(0.6), theirs.dbscan_clustering(0.6)
    assert cut[[3, 7]].tolist() == [-3, -2]
    assert same_groups(cut, expected)


def test_centres():
    ours, theirs = assert_as_scikit_learn(blobs(400, 3), store_centers="both")
    np.testing.assert_allclose(ours.centroids_, theirs.centroids_)
    np.testing.assert_allclose(ours.medoids_, theirs.medoids_)
    assert HDBSCAN(9, store_centers="both").fit(blobs(10, 3)).medoids_.shape == (0, 3)


@pytest.mark.parametrize("n", [600, 3000])
def test_two_rings(n):
    X, ring = rings(n)
    labels = HDBSCAN(n // 30).fit_predict(X)
    assert (labels < 0).mean() < 0.01
    assert same_groups(labels[labels >= 0], ring[labels >= 0])


@pytest.mark.filterwarnings("error")
def test_thousands_of_identical_rows_stay_together():
    fitted = HDBSCAN().fit(np.r_[np.zeros((3000, 2)), np.ones((3000, 2)), blobs(20, 2)])
    assert same_groups(fitted.labels_[:6000], np.arange(6000) // 3000)
    assert (fitted.probabilities_[:6000] == 1).all()


def test_too_many_pairs_are_refused():
    with pytest.raises(InputError, match=r"2000000 rows.*sample"):
        HDBSCAN(metric="canberra").fit(np.ones((2_000_000, 1)))
