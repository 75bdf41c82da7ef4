"""Inputs on which a default fit could lose to one plain start."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kmeans import naive
from sklearn import cluster, datasets

from zentroid import KMeans
from zentroid.algorithms.kmeans import exchange, search
from zentroid.algorithms.kmeans.grouping import Grouping
from zentroid.algorithms.kmeans.sample import Sample


def test_a_warm_centre_that_attracts_no_row_goes_to_the_furthest():
    model = KMeans(3, init=[[0], [10], [100]]).fit([[0], [0.1], [10], [10.1], [13]])
    np.testing.assert_allclose(model.cluster_centers_.ravel(), [0.05, 10.05, 13])


@given(st.integers(0, 1000), st.integers(1, 3))
def test_a_warm_start_never_ends_above_scikit_learns(seed, stale):
    X, _, centers = datasets.make_blobs(300, centers=6, center_box=(-30, 30), return_centers=True, random_state=seed)
    centers[-stale:] += 500
    ours, theirs = (make(6, init=centers).fit(X) for make in (KMeans, cluster.KMeans))
    # Which of several empty groups gets which far row is open, and may lead elsewhere.
    assert ours.inertia_ <= (theirs if stale == 1 else KMeans(6, init=centers, algorithm="lloyd").fit(X)).inertia_ * (
        1 + 1e-9
    )


@pytest.mark.parametrize("d", [1, 3])
@pytest.mark.parametrize("tail", ["lognormal", "pareto"])
def test_heavy_tails_with_many_groups_beat_one_start(tail, d):
    rng = np.random.default_rng(d)
    X = rng.lognormal(0, 2, (60_000, d)) if tail == "lognormal" else rng.pareto(1.2, (60_000, d))
    assert KMeans(128, random_state=0).fit(X).inertia_ < cluster.KMeans(128, random_state=0).fit(X).inertia_


@given(st.integers(20, 70), st.integers(2, 19), st.sampled_from([0, -1e9]))
def test_one_column_is_solved_exactly(n, k, outlier):
    values = np.append(np.random.default_rng([n, k]).lognormal(0, 1.5, n).round(1), outlier)
    found = search(values[:, None], k, starts=1, seed=0).best.inertia
    assert found == pytest.approx(naive.optimum_in_one_column(values, k), rel=1e-6, abs=1e-9)


def test_exchanges_find_each_of_many_groups():
    truth = np.arange(6000) % 200
    X = np.random.default_rng(0).normal(naive.blobs(200, 40, 1)[truth] * 2)
    assert exchange.is_dear(Sample.of(X, None), 200)
    assert KMeans(200, random_state=0).fit(X).inertia_ == pytest.approx(naive.inertia(X, truth))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.integers(5, 150), st.integers(1, 45), st.integers(1, 30), st.booleans())
def test_exchanges_end_on_a_fixed_point_no_worse_than_a_warm_start(n, d, k, ties):
    X, k = naive.blobs(n, d, 3, seed=k), min(k, n)
    X, weights = X.round() if ties else X, np.random.default_rng(n).integers(1, 4, n).astype(float)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exchange, "_DEAR", 0)
        fit = search(X, k, weights, starts=1, seed=0, warm=X[:k]).best
    assert fit.converged and np.count_nonzero(fit.sizes) == min(k, len(np.unique(X + 0.0, axis=0)))
    assert fit.inertia <= naive.squares(X, X[:k]).min(axis=1) @ weights + 1e-9


@given(st.integers(30, 300), st.integers(1, 70), st.integers(2, 4))
def test_with_all_groups_on_the_lists_no_single_row_gains_by_moving(n, d, k):
    sample = Sample.of(naive.blobs(n, d, 3, seed=k), None)
    grouping = Grouping.seeded(sample, k, np.random.default_rng(0))
    grouping.relist(np.arange(k))
    grouping.descend(1000, 0)
    rows, labels = sample.rows.astype(float), grouping.lists.labels
    assert naive.best_single_move(rows, labels) < 1e-4
    assert grouping.inertia == pytest.approx(naive.inertia(rows, labels), rel=1e-4)
    np.testing.assert_allclose(grouping.means, naive.means(rows, labels), atol=1e-5)


def test_on_pixels_plain_lloyd_parts_from_scikit_learn_only_at_ties():
    X = datasets.load_sample_image("china.jpg").reshape(-1, 3)[::7] / 255
    start = np.unique(X, axis=0)[::800]
    for centers, tied in (start, True), (start + np.random.default_rng(0).normal(0, 1e-6, start.shape), False):
        two_least = np.sort(naive.squares(X, centers))[:, :2]
        assert (np.diff(two_least) < 1e-14).any() == tied
    ours, theirs = (make(len(start), init=centers, algorithm="lloyd").fit(X) for make in (KMeans, cluster.KMeans))
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
