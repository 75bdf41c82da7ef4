import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kmeans import naive

from zentroid.algorithms.kmeans import nearest
from zentroid.algorithms.kmeans.assignment import Block, in_blocks, mean_variance
from zentroid.algorithms.kmeans.prediction import classify, distances

DTYPES = [np.float64, np.float32]
shapes = st.tuples(st.integers(1, 200), st.integers(1, 40), st.integers(1, 70))


@given(shapes, st.sampled_from(DTYPES), st.sampled_from([0, 1e5]), st.sampled_from([1e-20, 1, 1e18]))
def test_nearest_is_that_of_plain_arithmetic(shape, dtype, offset, scale):
    n, d, k = shape
    rng = np.random.default_rng(shape)
    X, centers = ((offset + rng.normal(size=(n, d))) * scale).astype(dtype), (offset + rng.normal(size=(k, d))) * scale
    labels, squares = nearest(X, centers)
    expected = naive.squares(X, centers)
    np.testing.assert_array_equal(labels, expected.argmin(axis=1))
    np.testing.assert_array_equal(classify(X, centers), labels)
    np.testing.assert_allclose(squares, expected.min(axis=1), rtol=1e-12)


@given(shapes, st.sampled_from([0.1, 10, 1e9]))
def test_offsets_are_added_to_the_squared_distances(shape, scale):
    n, d, k = shape
    rng = np.random.default_rng(shape)
    X, centers, offsets = rng.normal(size=(n, d)), rng.normal(size=(k, d)), rng.normal(size=k) * scale
    labels, squares = nearest(X, centers, offsets)
    expected = naive.squares(X, centers)
    np.testing.assert_array_equal(labels, (expected + offsets).argmin(axis=1))
    np.testing.assert_allclose(squares, expected[np.arange(n), labels], rtol=1e-12)


@given(shapes)
def test_distances_hold_far_from_zero(shape):
    n, d, k = shape
    X, centers = np.split(1.7e9 + np.random.default_rng(shape).normal(size=(n + k, d)), [n])
    np.testing.assert_allclose(distances(X, centers), np.sqrt(naive.squares(X, centers)), rtol=1e-12)


@pytest.mark.parametrize("extreme", [np.nan, np.inf, -np.inf, 1e300])
@pytest.mark.parametrize("rows", [slice(5, 6), slice(None, None, 2), slice(99, None)])
def test_rows_that_cannot_be_squared_get_a_label_and_spoil_no_others(extreme, rows):
    X, centers = naive.blobs(100, 3, 3), naive.blobs(5, 3, 3)
    expected, ordinary = naive.squares(X, centers).argmin(axis=1), np.ones(100, bool)
    X[rows, 1], ordinary[rows] = extreme, False
    labels, squares = nearest(X, centers)
    assert set(labels) <= set(range(5))
    np.testing.assert_array_equal(np.isfinite(squares), ordinary)
    np.testing.assert_array_equal(labels[ordinary], expected[ordinary])
    with pytest.raises(ValueError, match="NaN, infinity or numbers too large"):
        classify(X, centers)


def test_no_rows_have_no_labels():
    assert [part.shape for part in nearest(np.empty((0, 3)), np.ones((2, 3)))] == [(0,), (0,)]


def test_shapes_that_do_not_fit_never_reach_a_kernel():
    with pytest.raises(ValueError, match="do not fit"):
        nearest(np.ones((4, 3)), np.ones((2, 5)))
    with pytest.raises(ValueError, match="no centre"):
        nearest(np.ones((4, 3)), np.ones((0, 3)))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("d", "k"), [(1, 3), (2, 7), (3, 40), (9, 70)])
def test_bounds_never_change_a_label_on_a_grid_full_of_ties(dtype, d, k):
    rng = np.random.default_rng(k)
    X = rng.integers(0, 6, (700, d)).astype(dtype)
    centers = rng.integers(0, 6, (1, k, d)).astype(float)
    block = Block.of((X, None), centers.shape)
    for _ in range(200):
        centers[0, rng.integers(k, size=2), rng.integers(d)] += rng.choice([-1, -0.5, -0.125, 0.125, 0.5, 1])
        totals = block.assign(centers)[0]
        labels = naive.squares(X, centers[0]).argmin(axis=1)
        np.testing.assert_array_equal(block.labels(0), labels)
        np.testing.assert_array_equal(totals[:, -2], np.bincount(labels, minlength=k))
        np.testing.assert_array_equal(totals[:, 0], np.bincount(labels, X[:, 0], k))


@pytest.mark.parametrize(("d", "k", "offset"), [(2, 5, 0), (4, 9, 1.7e9), (3, 100, 0), (20, 64, 1e6)])
def test_bounds_never_change_a_label_over_hundreds_of_small_steps(d, k, offset):
    rng = np.random.default_rng(k)
    X = offset + naive.blobs(2100, d, k, 10)
    centers, heading = X[None, :k].copy(), rng.normal(size=(k, d))
    block = Block.of((X, None), centers.shape)
    for iteration in range(300):
        centers += heading * 10 ** rng.uniform(-7, -3) * np.where(rng.random((k, 1)) < 0.05, 200, 1)
        block.assign(centers)
        if iteration % 5 == 4:
            np.testing.assert_array_equal(block.labels(0), naive.squares(X, centers[0]).argmin(axis=1))


def test_mean_variance_over_blocks():
    X = 1e9 + naive.blobs(300_000, 2, 3)
    assert mean_variance(in_blocks(X, None, 3)) == pytest.approx((X - 1e9).var(axis=0).mean(), rel=1e-9)
