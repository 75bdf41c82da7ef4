import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from shapes.cases import AWKWARD, awkward, blobs

from zentroid import InputError
from zentroid.algorithms.duplicates import distinct_rows
from zentroid.algorithms.neighbours import core_distances, nearest_among, neighbours


@pytest.fixture(autouse=True, params=[0, 1e9], ids=["tree", "table"])
def either_way(request, monkeypatch):
    monkeypatch.setattr("zentroid.algorithms.neighbours.ALL_PAIRS_WORK", request.param)
    monkeypatch.setattr("zentroid.algorithms.neighbours.FEW_ROWS", 0)


def assert_nearest(found, distances, k):
    np.testing.assert_allclose(found.distances, np.sort(distances, axis=1)[:, :k], rtol=1e-9)
    np.testing.assert_allclose(np.take_along_axis(distances, found.indices, axis=1), found.distances, rtol=1e-9)
    assert (np.diff(np.sort(found.indices, axis=1), axis=1) > 0).all()


@pytest.mark.parametrize("kind", AWKWARD)
@given(n=st.integers(2, 300), d=st.sampled_from([1, 2, 3, 7, 35]), k=st.integers(1, 70))
def test_neighbours_are_exact(kind, n, d, k):
    X = awkward(kind, n, d)
    distances = cdist(X, X) + np.diag(np.full(n, np.inf))
    assert_nearest(neighbours(X, k), distances, min(k, n - 1))


@pytest.mark.parametrize("kind", AWKWARD)
@given(n=st.integers(1, 200), d=st.sampled_from([1, 2, 20]), k=st.integers(1, 5), other=st.sampled_from(list(AWKWARD)))
def test_nearest_among_other_rows_are_exact(kind, n, d, k, other):
    rows, points = awkward(kind, n, d), awkward(other, 70, d, seed=1)
    assert_nearest(nearest_among(points, rows, k), cdist(points, rows), k)


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "cosine", "correlation", "sqeuclidean", "canberra"])
def test_other_metrics(metric):
    X = blobs(500, 5)
    assert_nearest(nearest_among(X[:100], X[100:], 4, metric), cdist(X[:100], X[100:], metric), 4)
    np.testing.assert_allclose(core_distances(X, 6, metric), np.sort(cdist(X, X, metric), axis=1)[:, 5])


@pytest.mark.parametrize("min_samples", [1, 2, 9, 150, 400])
def test_core_distances_count_copies(min_samples):
    X = awkward("copies", 400, 3)
    np.testing.assert_allclose(core_distances(X, min_samples), np.sort(cdist(X, X), axis=1)[:, min_samples - 1])


def test_a_tree_built_in_several_parts():
    X = blobs(70_000, 2)
    assert_nearest(nearest_among(X[:50] + 0.01, X, 3), cdist(X[:50] + 0.01, X), 3)


def test_no_points_have_no_neighbours():
    assert nearest_among(np.empty((0, 2)), blobs(9, 2), 3).indices.shape == (0, 3)


def test_copies_are_found():
    X = np.r_[awkward("lattice", 500, 8) % 2, np.zeros((1, 8)), -np.zeros((1, 8))]
    distinct = distinct_rows(X)
    assert len(distinct.rows) == len(np.unique(X + 0.0, axis=0))
    np.testing.assert_array_equal(distinct.rows[distinct.inverse], X)


@pytest.mark.parametrize("factor", [np.nan, np.inf, 1e300, 1e-300])
def test_values_whose_squares_are_lost_are_refused(factor):
    with pytest.raises(InputError, match="rescale"):
        neighbours(blobs(50, 2) * factor, 3)


@pytest.mark.parametrize("kind", ["blobs", "lattice", "copies", "heavy tails"])
@pytest.mark.parametrize(
    ("d", "k", "metric"), [(1, 50, "chebyshev"), (2, 9, "euclidean"), (3, 5, "cityblock"), (9, 150, "euclidean")]
)
def test_without_the_tree_ties_go_to_the_first_row(monkeypatch, kind, d, k, metric):
    monkeypatch.setattr("zentroid.algorithms.neighbours.ALL_PAIRS_WORK", np.inf)
    X, queries = awkward(kind, 1500, d), awkward(kind, 600, d, seed=1)
    expected = np.argsort(cdist(queries, X, metric), axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(nearest_among(queries, X, k, metric).indices, expected)
