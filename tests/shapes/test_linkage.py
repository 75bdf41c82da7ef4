import tracemalloc

import numpy as np
import pytest
from scipy.cluster import hierarchy as scipy
from scipy.spatial.distance import pdist, squareform
from shapes.cases import AWKWARD, awkward, blobs, rings, same_groups

from zentroid import InputError, linkage
from zentroid.algorithms.hierarchy import METHODS, cut


def assert_same_tree(Z, expected):
    np.testing.assert_array_equal(Z[:, [0, 1, 3]], expected[:, [0, 1, 3]])
    np.testing.assert_allclose(Z[:, 2], expected[:, 2], rtol=1e-7)


@pytest.mark.parametrize("method", [*METHODS, "centroid", "median"])
@pytest.mark.parametrize(("n", "d"), [(2, 1), (3, 2), (65, 3), (1300, 2), (1100, 40)])
def test_the_tree_is_scipys(method, n, d):
    X = blobs(n, d)
    expected = scipy.linkage(X, method)
    assert_same_tree(linkage(X, method), expected)
    assert_same_tree(linkage(pdist(X), method), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_ties_fall_as_in_scipy_on_small_tables(method, kind):
    X = awkward(kind, 300, 4)
    assert_same_tree(linkage(X, method), scipy.linkage(X, method))


@pytest.mark.parametrize("method", ["single", "complete", "average"])
@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "cosine", "correlation", "mahalanobis", "seuclidean"])
def test_other_metrics(method, metric):
    X = blobs(150, 5)
    expected = scipy.linkage(X, method, metric)
    assert_same_tree(linkage(X, method, metric), expected)
    assert_same_tree(linkage(squareform(pdist(X, metric)), method, "precomputed"), expected)


def test_a_function_as_metric_and_optimal_ordering():
    X, options = blobs(70, 2), {"method": "average", "metric": lambda a, b: abs(a - b).sum() ** 0.5}
    assert_same_tree(linkage(X, **options), scipy.linkage(X, **options))
    assert_same_tree(linkage(X, optimal_ordering=True), scipy.linkage(X, optimal_ordering=True))


@pytest.mark.parametrize("metric", ["precomputed", "manhattan"])
def test_optimal_ordering_under_metrics_that_scipy_lacks(metric):
    X = blobs(70, 2)
    condensed = pdist(X, "cityblock")
    Z = linkage(squareform(condensed) if metric == "precomputed" else X, "average", metric, optimal_ordering=True)
    assert_same_tree(Z, scipy.linkage(condensed, "average", optimal_ordering=True))


@pytest.mark.parametrize("kind", AWKWARD)
def test_wards_rounds_merge_mutually_nearest_clusters(kind):
    """Ties allow several trees, so this replays the merges: none may have a cheaper alternative."""
    X = awkward(kind, 1100, 2)
    n, Z = len(X), linkage(X, "ward")
    centres, sizes, alive = np.r_[X - X[0], np.zeros((n - 1, 2))], np.r_[np.ones(n), Z[:, 3]], np.arange(2 * n - 1) < n
    for node, (a, b, height, _) in enumerate(Z, n):
        a, b = int(a), int(b)
        alive[a] = False
        costs = np.linalg.norm(centres - centres[a], axis=1) * np.sqrt(2 / (1 / sizes + 1 / sizes[a]))
        assert costs[b] == pytest.approx(height, rel=1e-4, abs=0) == costs[alive].min()
        centres[node] = centres[a] + sizes[b] / sizes[node] * (centres[b] - centres[a])
        alive[b], alive[node] = False, True


def test_ward_along_a_smooth_curve():
    angle = np.linspace(1, 20, 2000)
    X = angle[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    assert_same_tree(linkage(X, "ward"), scipy.linkage(X, "ward"))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("X", [np.eye(90) * 0.1, np.arange(1200.0)[:, None], np.ones((1200, 2))])
def test_tied_heights_still_give_k_groups(method, X):
    Z = linkage(np.c_[X, np.ones(len(X))], method)
    assert scipy.is_valid_linkage(Z)
    assert [len(set(cut(Z, k))) for k in (1, 2, 7, len(X))] == [1, 2, 7, len(X)]


def test_a_cut_at_a_height_is_scipys():
    Z = linkage(blobs(200, 2), "average")
    for height in (0, 0.5, Z[-3, 2], 99):
        assert same_groups(cut(Z, height=height), scipy.fcluster(Z, height, "distance"))


@pytest.mark.parametrize("n", [600, 3000])
def test_single_linkage_recovers_two_rings(n):
    X, ring = rings(n)
    assert same_groups(cut(linkage(X), 2), ring)


@pytest.mark.parametrize("method", ["ward", "single", "average"])
@pytest.mark.filterwarnings("error")
def test_thousands_of_identical_rows_can_be_drawn(method):
    X = np.r_[np.zeros((3000, 2)), blobs(20, 2)]
    Z = linkage(X, method)
    assert len(set(cut(Z, 21)[:3000])) == 1
    assert len(scipy.dendrogram(Z, no_plot=True)["leaves"]) == len(X)


@pytest.mark.parametrize("method", ["ward", "single"])
def test_memory_is_linear(method):
    X = blobs(20_000, 3)
    linkage(X[:2000], method)
    tracemalloc.start()
    linkage(X, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(X)


@pytest.mark.parametrize("options", [("average",), ("centroid",), ("single", "canberra"), ("ward", "euclidean", True)])
def test_too_many_pairs_are_refused(options):
    with pytest.raises(InputError, match=r"2000000 rows.* GB.*sample"):
        linkage(np.ones((2_000_000, 1)), *options)


def test_hours_of_work_are_refused(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with pytest.raises(InputError, match=r"1600000 rows in 13 columns.*sample"):
        linkage(np.arange(1_600_000.0).repeat(13).reshape(-1, 13))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones((1, 3)),), "two rows"),
        ((np.ones(4),), "all pairs"),
        ((np.ones((2, 2, 2)),), "table of rows"),
        (([1, np.nan, 2], "average"), "finite"),
        (([[1, np.inf], [2, 3]],), "finite"),
        ((np.ones((4, 2)), "best"), "Invalid method"),
        ((np.ones((4, 2)), "ward", "cosine"), "Euclidean"),
        ((np.ones((4, 4)), "centroid", "precomputed"), "Euclidean"),
        ((np.ones((4, 2)), "single", "unheard of"), "unknown"),
        ((np.zeros((4, 2)), "single", "cosine"), "undefined"),
        ((np.ones((4, 2)), "single", "precomputed"), "square"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message) as raised:
        linkage(*arguments)
    assert "--" not in str(raised.value), "a caller in Python has no flags"


def test_a_square_table_of_distances_is_noticed():
    with pytest.warns(scipy.ClusterWarning, match="precomputed"):
        linkage(squareform(pdist(blobs(9, 2))))
