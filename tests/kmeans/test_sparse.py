import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kmeans import naive
from scipy import sparse
from sklearn import cluster, metrics

from zentroid import KMeans
from zentroid.algorithms.kmeans import nearest
from zentroid.algorithms.kmeans.prediction import distances
from zentroid.algorithms.kmeans.whole_block import tracked


def documents(n, words, k, seed=0):
    """Word counts of texts on k topics, and each text's topic."""
    rng = np.random.default_rng(seed)
    topics, vocabularies = np.arange(n) % k, rng.integers(words, size=(k, 40))
    drawn = np.hstack([vocabularies[topics[:, None], rng.integers(40, size=(n, 12))], rng.integers(words, size=(n, 8))])
    cells = rng.uniform(0.5, 1.5, drawn.size), (np.arange(n, dtype=np.int32).repeat(20), drawn.ravel().astype(np.int32))
    return sparse.csr_array(cells, (n, words)), topics


@given(
    st.tuples(st.integers(1, 60), st.integers(1, 400), st.integers(1, 70)),
    st.sampled_from([0, 0.002, 0.1, 1]),
    st.sampled_from([(1e-30, 0), (1, 0), (1, 1e3), (1e40, 0)]),
)
def test_distances_and_labels_are_those_of_plain_arithmetic(shape, density, placing):
    (n, d, k), (scale, offset), rng = shape, placing, np.random.default_rng(shape)
    rows = (offset + rng.normal(size=(n, d))) * (rng.random((n, d)) < density) * scale
    centers, offsets = (offset + rng.normal(size=(k, d))) * scale, rng.normal(size=k) * scale**2
    X, expected = sparse.csr_array(rows), naive.squares(rows, centers)
    labels, squares = nearest(X, centers, offsets)
    np.testing.assert_array_equal(labels, (expected + offsets).argmin(axis=1))
    rounding = 1e-13 * d * ((offset + 3) * scale) ** 2
    np.testing.assert_allclose(squares, expected[np.arange(n), labels], atol=rounding)
    np.testing.assert_allclose(distances(X, centers) ** 2, expected, atol=rounding)


def test_bounds_never_change_a_label():
    X, rng = documents(400, 150, 5)[0], np.random.default_rng(0)
    centers, heading = X[:7].toarray()[None] / 3, rng.normal(size=(7, 150))
    block = tracked((X, None), centers.shape)
    for _ in range(100):
        centers += heading * 10 ** rng.uniform(-9, -2.5) * (rng.random((7, 1)) < 0.5)
        totals, labels = block.assign(centers)[0], naive.squares(X.toarray(), centers[0]).argmin(axis=1)
        np.testing.assert_array_equal(block.labels(0), labels)
        np.testing.assert_allclose(totals[:, :150], np.eye(7)[labels].T @ X, atol=1e-10)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("options", [{}, {"tol": 0}, {"max_iter": 2}])
def test_plain_lloyd_ends_where_scikit_learn_ends(options, weighted):
    X = documents(5000, 2000, 6)[0]
    weights = np.random.default_rng(0).integers(0, 4, 5000) if weighted else None
    options = {"init": X[:9].toarray(), "algorithm": "lloyd", **options}
    ours, theirs = (make(9, **options).fit(X, sample_weight=weights) for make in (KMeans, cluster.KMeans))
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    assert (ours.n_iter_, ours.inertia_) == (theirs.n_iter_, pytest.approx(theirs.inertia_))
    assert ours.score(X, sample_weight=weights) == pytest.approx(-theirs.inertia_)
    np.testing.assert_allclose(ours.transform(X[:50]), theirs.transform(X[:50]))
    np.testing.assert_array_equal(ours.predict(X[:1]), ours.labels_[:1])


@pytest.mark.parametrize(
    "options",
    [{}, {"metric": "cosine"}, {"init": "random"}, {"size_min": 200}, {"algorithm": "lloyd", "n_init": 10}],
)
def test_finds_the_topics_of_texts(options):
    X, topics = documents(1200, 3000, 6)
    assert metrics.adjusted_rand_score(topics, KMeans(6, random_state=0, **options).fit_predict(X)) > 0.99


def test_a_sample_finds_many_topics_on_any_number_of_threads(monkeypatch):
    X, topics = documents(51_000, 3000, 30)
    fits = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        fits.append(KMeans(30, random_state=0).fit(X))
    assert metrics.adjusted_rand_score(topics, fits[0].labels_) > 0.99
    np.testing.assert_array_equal(*(fit.cluster_centers_ for fit in fits))


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix])
def test_a_narrow_table_gets_the_groups_of_its_dense_form(convert):
    X = documents(300, 60, 4)[0].toarray()
    ours, expected = KMeans(7, random_state=0).fit(convert(X)), KMeans(7, random_state=0).fit(X)
    np.testing.assert_array_equal(ours.labels_, expected.labels_)
    np.testing.assert_allclose([ours.inertia_, ours.totss_], [expected.inertia_, expected.totss_])


def test_a_cell_stored_as_two_terms_counts_as_their_sum():
    X = sparse.csr_array(([1.0, 2, 5, 4], [0, 0, 1, 1], [0, 2, 3, 4]), (3, 2))
    assert KMeans(2, random_state=0).fit(X).inertia_ == pytest.approx(0.5)
    assert X.nnz == 4


@pytest.mark.filterwarnings("ignore:Number of distinct")
@pytest.mark.parametrize("algorithm", ["auto", "lloyd"])
@pytest.mark.parametrize("distinct", [0, 1, 3])
def test_fewer_distinct_rows_than_groups(distinct, algorithm):
    X = documents(3, 3000, 3)[0][np.arange(900) % distinct] if distinct else sparse.csr_array((900, 3000))
    model = KMeans(5, algorithm=algorithm, random_state=0).fit(X)
    assert model.converged_ and model.inertia_ < 1e-9


@pytest.mark.parametrize("options", [{}, {"algorithm": "lloyd"}, {"metric": "cosine"}])
def test_is_never_made_dense(options):
    X = documents(20_000, 20_000, 4)[0]
    model = KMeans(4, random_state=0, **options).fit(X[:500])  # compiles
    tracemalloc.start()
    model.fit(X).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # dense, it has 3.2 GB
