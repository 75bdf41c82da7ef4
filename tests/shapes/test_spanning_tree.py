import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from scipy.spatial.distance import squareform
from shapes.cases import AWKWARD, awkward, blobs, reachability

from zentroid.algorithms.spaces import space_of
from zentroid.algorithms.spanning_tree import spanning_tree, through_kd_tree


def assert_minimal(edges, distances):
    expected = linkage(squareform(distances, checks=False))[:, 2]
    np.testing.assert_allclose(edges.lengths, expected, rtol=1e-9)
    np.testing.assert_allclose(distances[edges.starts, edges.ends], edges.lengths, rtol=1e-9)
    assert is_valid_linkage(edges.merges())


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(("n", "d", "min_samples"), [(2, 1, 2), (33, 2, 1), (700, 2, 1), (650, 3, 5), (500, 20, 40)])
def test_both_ways_give_a_minimal_tree(kind, n, d, min_samples):
    X = awkward(kind, n, d)
    distances = reachability(X, min_samples)
    assert_minimal(spanning_tree(X, min_samples), distances)
    assert_minimal(through_kd_tree(space_of(X), min_samples).sorted(), distances)


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "cosine", "canberra"])
@pytest.mark.parametrize("n", [200, 1100])
def test_other_metrics(metric, n):
    X = blobs(n, 4)
    assert_minimal(spanning_tree(X, 4, metric), reachability(X, 4, metric))


def test_identical_rows():
    edges = spanning_tree(np.ones((1500, 2)), 5)
    assert not edges.lengths.any()
    assert edges.merges()[-1, 3] == 1500


def test_edges_face_away_from_the_first_row():
    np.testing.assert_array_equal(np.sort(spanning_tree(blobs(1500, 2)).ends), np.arange(1, 1500))


@pytest.mark.parametrize("min_samples", [1, 20])
def test_ties_fall_alike_on_any_number_of_threads(monkeypatch, min_samples):
    X, trees = blobs(20_000, 3).round(1), []
    for threads in "1255":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        trees.append(np.array(spanning_tree(X, min_samples)))
    assert all(np.array_equal(trees[0], tree) for tree in trees)


@pytest.mark.parametrize("gap", [1e3, 1e4, 1e5, 1e6])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_links_across_wide_gaps_are_exact(gap, metric):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(1200, 2)) + gap * rng.normal(size=(30, 2)).repeat(40, axis=0)
    np.testing.assert_allclose(spanning_tree(X, 1, metric).lengths, linkage(X, metric=metric)[:, 2], rtol=1e-13)
