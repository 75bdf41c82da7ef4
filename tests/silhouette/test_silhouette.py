import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn import metrics

from zentroid import silhouette_samples, silhouette_score
from zentroid.metrics.silhouette import silhouettes


def table(n, d, k):
    rng = np.random.default_rng([n, d, k])
    labels = rng.permutation(np.arange(n) % k)
    return rng.normal(rng.normal(0, 2, (k, d))[labels]), labels


def exact(X, labels, metric="euclidean"):
    return metrics.silhouette_samples(squareform(pdist(X, metric)), labels, metric="precomputed")


@given(st.sampled_from([41, 64, 300, 1100, 1537]), st.integers(1, 70), st.integers(2, 40), st.sampled_from([0, 1.7e9]))
def test_equals_the_definition_wherever_the_data_lies(n, d, k, offset):
    X, labels = table(n, d, k)
    np.testing.assert_allclose(silhouette_samples(X + offset, labels), exact(X + offset, labels), atol=1e-6)


@pytest.mark.parametrize("apart", [1e3, 1e9])
def test_fine_groups_within_distant_ones(apart):
    X, labels = table(1500, 3, 4)
    X[labels > 1] += apart
    np.testing.assert_allclose(silhouette_samples(X, labels), exact(X, labels), atol=1e-6)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_scale_does_not_matter(scale):
    X, labels = table(1200, 3, 4)
    np.testing.assert_allclose(silhouette_samples(X * scale, labels), exact(X, labels), atol=1e-6)


def test_lone_and_identical_rows_get_zero():
    assert silhouette_samples([[0], [0], [9]], [0, 0, 1]).tolist() == [1, 1, 0]
    assert not silhouette_samples(np.ones((1200, 2)), np.arange(1200) % 2).any()


def test_several_labelings_share_one_pass_and_noise_is_left_out():
    X, labels = table(1300, 4, 6)
    scores = silhouettes(X, [labels, labels % 2, labels - 1, labels * 0])
    np.testing.assert_allclose(scores[:2], [exact(X, labels), exact(X, labels % 2)], atol=1e-6)
    np.testing.assert_allclose(scores[2, labels > 0], exact(X[labels > 0], labels[labels > 0]), atol=1e-6)
    assert np.isnan(scores[2, labels == 0]).all() and not scores[3].any()


def test_integer_weights_equal_repeated_rows():
    X, labels = table(200, 2, 3)
    weights = np.arange(200) % 3 + 1
    expected = exact(X.repeat(weights, axis=0), labels.repeat(weights))
    np.testing.assert_allclose(silhouettes(X, [labels], weights)[0].repeat(weights), expected, atol=1e-9)


@pytest.mark.parametrize(
    "options", [{}, {"sample_size": 90, "random_state": 3}, {"metric": "manhattan"}, {"n_jobs": 2}]
)
@pytest.mark.parametrize("frame", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_the_score_is_scikit_learns(options, frame):
    X, labels = table(200, 3, 3)
    for names in labels - 1, np.array(list("abc"))[labels]:
        expected = metrics.silhouette_score(X, names, **options)
        assert silhouette_score(frame(X), names, **options) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (np.eye(3), [0, 0, 0], "Number of labels is 1"),
        (np.eye(3), [0, 1, 2], "Number of labels is 3"),
        (np.eye(3), [0, 1], "inconsistent numbers"),
        (np.full((3, 1), np.nan), [0, 1, 1], "NaN"),
    ],
)
def test_bad_input_gets_a_clear_error(X, labels, message):
    with pytest.raises(ValueError, match=message):
        silhouette_score(X, labels)


@pytest.mark.parametrize("metric", ["cosine", "correlation", "sqeuclidean", "cityblock", "chebyshev", "canberra"])
@pytest.mark.parametrize(("n", "d", "k"), [(70, 3, 40), (4200, 5, 3)])
def test_other_metrics(metric, n, d, k):
    X, labels = table(n, d, k)
    expected = metrics.silhouette_samples(X, labels, metric=metric)
    np.testing.assert_allclose(silhouettes(X, [labels], metric=metric)[0], expected, atol=1e-9)
    np.testing.assert_allclose(
        silhouette_samples(X[:70], labels[:70], metric=metric), exact(X[:70], labels[:70], metric)
    )


@pytest.mark.parametrize("metric", ["cosine", "cityblock"])
def test_weights_noise_and_several_labelings_under_other_metrics(metric):
    X, labels = table(200, 3, 4)
    weights = np.arange(200) % 3 + 1
    scores, X, labels = (
        silhouettes(X, [labels, labels - 1], weights, metric),
        X.repeat(weights, 0),
        labels.repeat(weights),
    )
    scores, kept = scores.repeat(weights, axis=1), labels > 0
    np.testing.assert_allclose(scores[0], exact(X, labels, metric))
    np.testing.assert_allclose(scores[1, kept], exact(X[kept], labels[kept], metric))
    assert np.isnan(scores[1, ~kept]).all()


def test_places_on_the_globe():
    X, labels = table(200, 2, 4)
    expected = metrics.silhouette_samples(X / 5, labels, metric="haversine")
    np.testing.assert_allclose(silhouette_samples(X / 5, labels, metric="haversine"), expected)


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "manhattan"])
@pytest.mark.parametrize("d", [20, 300])
def test_sparse_rows_some_of_them_zero(metric, d):
    X, labels = sparse.random_array((150, d), density=2 / d, rng=0, format="csr"), np.arange(150) % 4
    expected = metrics.silhouette_samples(X, labels, metric=metric)
    for rows in X, X.toarray():
        np.testing.assert_allclose(silhouette_samples(rows, labels, metric=metric), expected, atol=1e-7)


def test_a_sample_of_precomputed_distances():
    X, labels = table(100, 3, 3)
    options = {"metric": "precomputed", "sample_size": 40, "random_state": 1}
    assert silhouette_score(cdist(X, X), labels, **options) == metrics.silhouette_score(cdist(X, X), labels, **options)
