import numpy as np
import pytest
from kmeans import naive
from scipy import sparse
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import normalize

from zentroid import KMeans

X = naive.blobs(600, 6, 4, 4)
LENGTHS = np.random.default_rng(0).lognormal(0, 3, (len(X), 1))


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("weights", [None, np.arange(len(X)) % 4.0])
def test_plain_lloyd_is_spherical_k_means(weights, convert):
    model = KMeans(5, init=X[:5], algorithm="lloyd", tol=0, metric="cosine").fit(convert(X), sample_weight=weights)
    np.testing.assert_allclose(model.cluster_centers_, naive.spherical_lloyd(X, X[:5], weights), atol=1e-12)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_all_figures_are_cosine_distances(convert):
    model = KMeans(4, metric="cosine", random_state=0).fit(convert(X * LENGTHS))
    expected = cosine_distances(X, model.cluster_centers_)
    np.testing.assert_allclose(model.cluster_centers_, normalize(naive.means(normalize(X), model.labels_)))
    np.testing.assert_allclose(model.transform(convert(X)), expected, atol=1e-12)
    np.testing.assert_array_equal(model.predict(convert(X)), expected.argmin(axis=1))
    np.testing.assert_array_equal(model.labels_, expected.argmin(axis=1))
    np.testing.assert_allclose([model.inertia_, -model.score(convert(X))], expected.min(axis=1).sum())
    assert model.totss_ == pytest.approx(cosine_distances(X, [normalize(X).mean(axis=0)]).sum())


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_rows_of_zeros_take_no_part(convert):
    padded = convert(np.vstack([X, np.zeros((200, 6))]))
    model, expected = (KMeans(4, metric="cosine", random_state=0).fit(rows) for rows in (padded, X))
    np.testing.assert_allclose(model.cluster_centers_, expected.cluster_centers_)
    assert model.inertia_ == pytest.approx(expected.inertia_)
    assert model.transform(padded)[-1].tolist() == [1] * 4


def test_limits_hold_on_the_sphere():
    model = KMeans(5, metric="cosine", size_max=120, random_state=0).fit(X * LENGTHS)
    assert np.bincount(model.labels_).tolist() == [120] * 5
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    np.testing.assert_allclose(model.cluster_centers_, normalize(naive.means(normalize(X), model.labels_)))
