import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from shapes.cases import AWKWARD, awkward, blobs
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import haversine_distances
from sklearn.utils.estimator_checks import check_estimator

from zentroid import InputError, KMedoids
from zentroid.algorithms.medoids import k_medoids


def loss_after_the_best_swap(distances, medoids, weights):
    """PAM's step, by trying every swap."""
    rests = [distances[:, np.delete(medoids, at)].min(axis=1, initial=np.inf) for at in range(len(medoids))]
    return min((weights @ np.minimum(distances, rest[:, None])).min() for rest in rests)


def assert_no_swap_helps(found, distances, weights=None):
    weights = np.ones(len(distances)) if weights is None else weights
    nearest = distances[:, found.indices].min(axis=1)
    np.testing.assert_allclose(found.distances, nearest, rtol=1e-9, atol=1e-12 * np.median(distances))
    np.testing.assert_allclose(distances[np.arange(len(nearest)), found.indices[found.labels]], nearest, rtol=1e-9)
    assert found.loss == pytest.approx(weights @ nearest, rel=1e-9, abs=0)
    assert loss_after_the_best_swap(distances, found.indices, weights) >= found.loss * (1 - 1e-8)


@given(st.sampled_from(list(AWKWARD)), st.sampled_from([9, 33, 200, 1300]), st.integers(1, 9), st.integers(1, 9))
def test_no_swap_helps(kind, n, d, k):
    X, weights = awkward(kind, n, d), np.random.default_rng(n).choice([0.5, 1, 30], n)
    assert_no_swap_helps(k_medoids(X, k, weights=weights), cdist(X, X), weights)


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "cosine", "sqeuclidean", "canberra", "mahalanobis"])
def test_other_metrics(metric):
    X = blobs(1100, 4)
    distances = cdist(X, X, metric, **{"VI": np.linalg.inv(np.cov(X.T))} if metric == "mahalanobis" else {})
    assert_no_swap_helps(k_medoids(X, 5, metric), distances)
    fitted = KMedoids(5, metric=metric, random_state=0).fit(X)
    np.testing.assert_allclose(fitted.transform(X[:9]), distances[:9, fitted.medoid_indices_], atol=1e-12)
    np.testing.assert_array_equal(fitted.predict(X), fitted.labels_)
    assert fitted.score(X) == pytest.approx(-fitted.inertia_)


def test_places_on_the_globe_and_a_function():
    X = np.random.default_rng(0).uniform(-1, 1, (150, 2)) * [1.5, 3.1]
    assert_no_swap_helps(k_medoids(X, 6, "haversine"), haversine_distances(X))
    assert_no_swap_helps(k_medoids(X, 3, lambda a, b: abs(a - b).sum() ** 0.5), cdist(X, X, "cityblock") ** 0.5)


@pytest.mark.parametrize("n", [80, 3100])
def test_precomputed_distances_need_not_be_symmetric(n):
    X = blobs(n, 2)
    distances = cdist(X, X) + np.maximum(X[:, :1] - X[:, 0], 0)  # uphill is further
    assert_no_swap_helps(k_medoids(distances, 3, "precomputed"), distances)
    fitted = KMedoids(3, metric="precomputed").fit(distances)
    np.testing.assert_array_equal(fitted.predict(distances[:20]), fitted.labels_[:20])
    assert fitted.cluster_centers_ is None


def test_the_optimum_of_the_irises():
    X = load_iris().data
    distances = cdist(X, X)
    optimum = min(np.minimum(np.minimum(a, distances)[:, None], distances).sum(axis=2).min() for a in distances)
    assert [KMedoids(3, random_state=seed).fit(X).inertia_ for seed in range(5)] == pytest.approx([optimum] * 5)


def test_a_sampled_search_is_as_good_and_finds_a_small_distant_group(monkeypatch):
    X = np.r_[blobs(8000, 6), blobs(3, 6) + 1e4]
    exhaustive = k_medoids(X, 5)
    monkeypatch.setattr("zentroid.algorithms.medoids.MOST_SEARCHED", 0)
    for seed in range(3):
        assert k_medoids(X, 5, seed=seed).loss <= 1.002 * exhaustive.loss


def test_wide_rows_come_close_without_trying_every_swap(monkeypatch):
    X = blobs(2500, 30)
    exhaustive = k_medoids(X, 12)
    monkeypatch.setattr("zentroid.algorithms.medoids.EXHAUSTIVE_WORK", 0)
    assert k_medoids(X, 12).loss <= 1.002 * exhaustive.loss


def test_too_many_medoids_for_the_memory_are_refused(monkeypatch):
    monkeypatch.setattr("zentroid.algorithms.medoids.available_memory", lambda: 10**9)
    with pytest.raises(InputError, match=r"9000 medoids needs .* GB"):
        k_medoids(blobs(12_000, 2), 9000)


def test_memory_is_linear():
    X = blobs(100_000, 3)
    k_medoids(X[:2000], 4)
    tracemalloc.start()
    k_medoids(X, 4, restarts=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1500 * len(X)


@pytest.mark.parametrize("n", [300, 3000, 25_000])
def test_neither_threads_nor_row_order_nor_repeating_for_weights_matter(monkeypatch, n):
    X, rng = blobs(n, 3).round(1), np.random.default_rng(0)
    weights = rng.integers(0, 3, n) + (np.arange(n) % 9 > 0)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    expected = KMedoids(7, random_state=0).fit(X, sample_weight=weights).cluster_centers_
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    repeated = rng.permutation(X.repeat(weights, axis=0))
    np.testing.assert_array_equal(KMedoids(7, random_state=0).fit(repeated).cluster_centers_, expected)


def test_too_few_rows():
    with pytest.warns(ConvergenceWarning, match="Only 2 distinct"):
        fitted = KMedoids(3).fit([[0], [0], [1], [1]])
    assert fitted.inertia_ == 0 and fitted.transform([[5]]).shape == (1, 2)
    with pytest.raises(InputError, match="4 rows cannot form 5"):
        k_medoids(np.eye(4), 5)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(metric):
    results = check_estimator(KMedoids(3, metric=metric), on_fail=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    assert failed <= ({"check_clustering"} if metric == "precomputed" else set())  # it passes rows, whatever the tags


def test_a_pickle_predicts():
    X = blobs(100, 3)
    fitted = KMedoids(3, metric="seuclidean").fit(X)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(X), fitted.labels_)
