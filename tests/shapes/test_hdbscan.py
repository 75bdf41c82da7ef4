import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from shapes.cases import blobs, reachability, rings, same_groups
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from zentroid import HDBSCAN, InputError


def naive_hdbscan(X, min_cluster_size, min_samples, metric="euclidean", method="eom"):
    """Campello, Moulavi and Sander's definition: the connected parts of the whole graph at each radius."""
    graph = reachability(X, min_samples, metric)

    def best_within(rows, birth):
        """The greatest stability under a cluster, and the clusters that have it."""
        own, parts, left = 0.0, [rows], rows
        for radius in np.unique(graph[np.ix_(rows, rows)])[::-1]:
            count, part = connected_components(graph[np.ix_(left, left)] < radius, directed=False)
            parts = [left[part == at] for at in range(count) if (part == at).sum() >= min_cluster_size]
            kept, density = parts[0] if len(parts) == 1 else [], 1 / radius if radius else np.inf
            own, left = own + ((len(left) - len(kept)) * (density - birth) if len(left) > len(kept) else 0), kept
            if len(parts) != 1:
                break
        children = [best_within(part, density) for part in parts]
        below = sum(stability for stability, _ in children)
        if len(rows) < len(X) and (not children or (method == "eom" and own >= below * (1 - 1e-12))):
            return own, [rows]
        return below, [group for _, groups in children for group in groups]

    labels = np.full(len(X), -1)
    for number, rows in enumerate(best_within(np.arange(len(X)), 0.0)[1]):
        labels[rows] = number
    return labels


def assert_same_labels(ours, theirs):
    np.testing.assert_array_equal(ours < 0, theirs < 0)
    assert same_groups(ours, theirs)


def assert_as_scikit_learn(X, **options):
    """With one sample as a row's neighbourhood, no distances tie."""
    ours, theirs = (kind(min_samples=1, copy=True, **options).fit(X) for kind in (HDBSCAN, cluster.HDBSCAN))
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.probabilities_, theirs.probabilities_)
    return ours, theirs


OPTIONS = [
    {},
    {"min_cluster_size": 20},
    {"cluster_selection_method": "leaf"},
    {"max_cluster_size": 40},
    {"allow_single_cluster": True, "min_cluster_size": 200},
    {"alpha": 1.5},
    {"metric": "manhattan"},
    {"metric": "minkowski", "metric_params": {"p": 3}},
]


@pytest.mark.parametrize("n", [700, 1200])
@pytest.mark.parametrize("options", OPTIONS)
def test_without_ties_the_labels_are_scikit_learns(n, options):
    assert_as_scikit_learn(blobs(n, 3), **options)


@given(
    st.integers(12, 120),
    st.integers(1, 3),
    st.integers(2, 9),
    st.integers(1, 7),
    st.sampled_from(["euclidean", "cityblock"]),
    st.sampled_from(["eom", "leaf"]),
)
@settings(max_examples=80)
def test_tied_rows_get_the_labels_of_the_definition(n, d, size, samples, metric, method):
    X = (blobs(n, d, seed=n) * 1.5).round()
    labels = HDBSCAN(size, samples, metric=metric, cluster_selection_method=method).fit_predict(X)
    assert_same_labels(labels, naive_hdbscan(X, size, samples, metric, method))


@pytest.mark.parametrize("options", [*OPTIONS, {"cluster_selection_epsilon": 0.5}, {"metric": "cosine"}])
def test_ties_depend_on_neither_row_order_nor_rounding_nor_the_search(monkeypatch, options):
    X, order = (blobs(600, 2) * 3).round() + 50, np.random.default_rng(0).permutation(600)
    expected = HDBSCAN(**options).fit(X)
    monkeypatch.setattr("zentroid.algorithms.spanning_tree.SMALL_ROWS", 0)
    shuffled = HDBSCAN(**options).fit(X[order])
    assert_same_labels(shuffled.labels_, expected.labels_[order])
    np.testing.assert_allclose(shuffled.probabilities_, expected.probabilities_[order])
    assert len(np.unique(np.c_[X, expected.labels_], axis=0)) == len(np.unique(X, axis=0))
    if not {"cluster_selection_epsilon", "metric"} & set(options):
        assert_same_labels(HDBSCAN(**options).fit_predict(X * 0.1), expected.labels_)


def test_a_row_midway_between_groups_is_noise():
    X = np.c_[[0, 1, 2, 4, 6, 7, 8]]
    assert HDBSCAN(3, 1).fit_predict(X).tolist() in ([0, 0, 0, -1, 1, 1, 1], [1, 1, 1, -1, 0, 0, 0])


@pytest.mark.parametrize("epsilon", [0.0, 99.0])
def test_groups_that_part_at_once_stay_apart(epsilon):
    X = np.c_[np.add.outer([0, 10, 20, 30], [0, 1, 2]).ravel()]
    assert same_groups(HDBSCAN(3, 1, epsilon).fit_predict(X), np.arange(12) // 3)


@pytest.mark.parametrize(
    "X", [blobs(500, 3), blobs(500, 2).round(1), blobs(1200, 2).round()], ids=["blobs", "ties", "copies"]
)
@pytest.mark.parametrize("options", [*OPTIONS, {"cluster_selection_epsilon": 0.5}, {"metric": "canberra"}])
def test_fitted_rows_are_predicted_as_fitted(X, options):
    fitted = HDBSCAN(**options).fit(X)
    labels, strengths = fitted.approximate_predict(X)
    np.testing.assert_array_equal(labels, fitted.labels_)
    np.testing.assert_allclose(strengths, fitted.probabilities_)


def test_new_rows_join_their_ring_or_are_noise():
    X, (new, ring) = rings(1500)[0], rings(300, seed=1)
    fitted = HDBSCAN(30).fit(X)
    labels = fitted.predict(new)
    assert (labels == fitted.labels_[ring]).mean() > 0.99
    assert fitted.predict([[0, 9], [np.nan, 0], [np.inf, 0]]).tolist() == [-1, -3, -2]
    assert fitted.predict([[np.nan, 0]]).tolist() == [-3]
    np.testing.assert_array_equal(fitted.predict(sparse.csr_array(new)), labels)
    assert_same_labels(HDBSCAN(30, metric="precomputed").fit(cdist(X, X)).predict(cdist(new, X)), labels)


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


def test_precomputed_and_sparse_input_stay_unchanged():
    X = blobs(300, 3)
    distances = cdist(X, X)
    assert_as_scikit_learn(distances, metric="precomputed")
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
