import pickle
import re
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from kmeans import naive
from scipy import sparse
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from zentroid import KMeans, silhouette_score

ALGORITHMS = ["auto", "lloyd"]
X = naive.blobs(400, 3, 4, 8)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{}, {"algorithm": "lloyd"}, {"metric": "cosine"}])
def test_passes_scikit_learns_checks(options):
    model = KMeans(3, **options)
    assert len(estimator_checks.check_estimator(model)) > 30
    estimator_checks.check_dataframe_column_names_consistency("KMeans", model)
    estimator_checks.check_set_output_transform_pandas("KMeans", model)
    estimator_checks.check_set_output_transform_polars("KMeans", model)


def test_has_scikit_learns_parameters_and_defaults():
    added = {"metric": "euclidean", "size_min": None, "size_max": None}
    assert isinstance(KMeans(), cluster.KMeans)
    assert KMeans().get_params() == cluster.KMeans().get_params() | {"algorithm": "auto"} | added


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("options", [{}, {"tol": 0}, {"tol": 0.01}, {"max_iter": 3}, {"algorithm": "elkan"}])
@pytest.mark.parametrize("shape", [(2000, 2, 7), (40_000, 17, 5), (1500, 130, 70)])
def test_plain_lloyd_ends_where_scikit_learn_ends(shape, options, weighted):
    n, _, k = shape
    rows = naive.blobs(*shape)
    weights = np.random.default_rng(0).random(n) if weighted else None
    options = {"init": rows[:k], "algorithm": "lloyd", **options}
    ours, theirs = (make(k, **options).fit(rows, sample_weight=weights) for make in (KMeans, cluster.KMeans))
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-9)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    assert (ours.n_iter_, ours.inertia_) == (theirs.n_iter_, pytest.approx(theirs.inertia_))
    np.testing.assert_allclose(ours.transform(rows[:500] + 1), theirs.transform(rows[:500] + 1))
    assert ours.score(rows, sample_weight=weights) == pytest.approx(-theirs.inertia_)


@pytest.mark.parametrize("max_iter", [1, 300])
def test_has_the_figures_of_r(max_iter):
    model = KMeans(4, init=X[:4], algorithm="lloyd", tol=0, max_iter=max_iter).fit(X)
    squares = naive.squares(X, model.cluster_centers_).min(axis=1)
    np.testing.assert_array_equal(model.sizes_, np.bincount(model.labels_))
    np.testing.assert_allclose(model.withinss_, np.bincount(model.labels_, squares))
    assert model.totss_ == pytest.approx(X.var(axis=0).sum() * len(X))
    assert model.betweenss_ == pytest.approx(model.totss_ - squares.sum())
    assert model.converged_ == (max_iter > 1)


@pytest.mark.parametrize("tol", [0, 0.01])
def test_verbose_prints_what_scikit_learn_prints(capsys, tol):
    printed = []
    for make in KMeans, cluster.KMeans:
        make(9, init=X[:9], algorithm="lloyd", tol=tol, verbose=1).fit(X)
        printed.append(re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.6g}", capsys.readouterr().out))
    assert printed[0] == printed[1]


@pytest.mark.parametrize("options", [{}, {"algorithm": "lloyd", "n_init": 3}, {"init": "random"}, {"init": X[:5]}])
def test_limits_on_the_sizes_hold_and_predict_gives_the_labels_back(options):
    model = KMeans(5, size_min=75, size_max=82, random_state=0, **options).fit(X)
    assert model.sizes_.min() >= 75 and model.sizes_.max() <= 82
    np.testing.assert_array_equal(np.bincount(model.labels_), model.sizes_)
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    assert model.score(X) == pytest.approx(-model.inertia_)
    assert model.set_params(size_min=None, size_max=None).fit(X).offsets_ is None


def test_the_default_says_so_when_it_is_cut_short():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        assert not KMeans(8, max_iter=2, random_state=0).fit(naive.blobs(5000, 4, 1)).converged_


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("init", ["k-means++", "random", lambda X, k, random_state: random_state.permutation(X)[:k]])
def test_every_init_finds_plain_groups(init, algorithm):
    expected = cluster.KMeans(4, n_init=20, random_state=0).fit(X).inertia_
    model = KMeans(4, init=init, n_init=20, algorithm=algorithm, random_state=np.random.RandomState(0))
    assert model.fit(X).inertia_ == pytest.approx(expected, rel=1e-4)


def test_a_warm_start_keeps_its_order_and_swaps_nothing():
    rows = (np.arange(300) % 3 * 100.0 + np.linspace(0, 1, 300))[:, None]
    model = KMeans(3, init=[[150], [0.8], [0.2]]).fit(rows)
    np.testing.assert_allclose(model.cluster_centers_.ravel(), [150.5, 0.75, 0.25], atol=0.02)
    with pytest.warns(RuntimeWarning, match="only one init"):
        KMeans(3, init=rows[:3], n_init=5).fit(rows)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_integer_weights_equal_repeated_rows(algorithm):
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    weighted = KMeans(9, algorithm=algorithm, tol=0, random_state=0).fit(X, sample_weight=weights)
    repeated = KMeans(9, algorithm=algorithm, tol=0, random_state=0).fit(X.repeat(weights, axis=0))
    np.testing.assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    np.testing.assert_array_equal(weighted.sizes_, repeated.sizes_)


@pytest.mark.parametrize(
    "convert", [np.asfortranarray, np.ndarray.tolist, pd.DataFrame, pl.DataFrame, lambda X: X.astype(">f8")]
)
def test_takes_any_dense_table(convert):
    expected = KMeans(4, random_state=0).fit(X)
    model = KMeans(4, random_state=0).fit(convert(X))
    np.testing.assert_array_equal(model.cluster_centers_, expected.cluster_centers_)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(convert(X)), expected.labels_)


def test_works_in_a_pipeline_under_grid_search():
    frame = pd.DataFrame(X, columns=list("abc"))
    pipeline = make_pipeline(StandardScaler(), KMeans(random_state=0)).set_output(transform="pandas")
    best = GridSearchCV(pipeline, {"kmeans__n_clusters": [1, 2]}, cv=2).fit(frame).best_estimator_
    assert list(best[-1].feature_names_in_) == list("abc")
    assert list(best.transform(frame)) == list(best.fit_transform(frame)) == ["kmeans0", "kmeans1"]


@pytest.mark.parametrize(("offset", "dtype"), [(1.7e9, np.float64), (1e5, np.float32)])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_two_tight_groups_far_from_zero(offset, dtype, algorithm):
    truth = np.arange(200) % 2
    rows = (offset + truth[:, None] + np.random.default_rng(0).normal(0, 0.02, (200, 2))).astype(dtype)
    model = KMeans(2, algorithm=algorithm, random_state=0).fit(rows)
    assert model.cluster_centers_.dtype == dtype
    np.testing.assert_array_equal(model.labels_ != model.labels_[0], truth)
    np.testing.assert_array_equal(model.predict(rows), model.labels_)
    assert silhouette_score(rows, model.labels_) > 0.9


@pytest.mark.parametrize("n", [5000, 200_000])
def test_centres_of_noise_are_their_members_means(n):
    noise = np.random.default_rng(0).normal(size=(n, 4))
    model = KMeans(8, random_state=0).fit(noise)
    np.testing.assert_allclose(model.cluster_centers_, naive.means(noise, model.labels_), rtol=0, atol=1e-12)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("init", ["k-means++", "random", [[4], [500]]])
def test_a_weightless_row_gets_no_centre(init, algorithm):
    model = KMeans(2, init=init, algorithm=algorithm, random_state=0).fit([[2], [6], [500]], sample_weight=[9, 9, 0])
    assert sorted(model.cluster_centers_.ravel()) == [2, 6]


@pytest.mark.parametrize("options", [{}, {"algorithm": "lloyd"}, {"init": "random"}, {"init": np.zeros((5, 2))}])
@pytest.mark.parametrize(("distinct", "n"), [(1, 5), (1, 300), (3, 300), (3, 30_000)])
def test_fewer_distinct_rows_than_groups(distinct, n, options):
    rows = X[np.arange(n) % distinct, :2]
    with pytest.warns(ConvergenceWarning, match=rf"distinct clusters \({distinct}\)"):
        model = KMeans(5, random_state=0, **options).fit(rows)
    assert model.converged_ and np.isfinite(model.cluster_centers_).all()
    np.testing.assert_allclose(model.cluster_centers_[model.labels_], rows, atol=1e-12)


@pytest.mark.filterwarnings("ignore:Number of distinct")
@pytest.mark.parametrize("seed", range(20))
def test_spare_centres_come_to_rest_under_weights_of_any_size(seed):
    rng = np.random.default_rng(seed)
    rows, weights = rng.integers(0, 4, (200, 1)) * 0.1, 10 ** rng.uniform(-seed, seed, 200)
    model = KMeans(8, init=rows[:8], algorithm="lloyd", tol=0).fit(rows, sample_weight=weights)
    assert model.converged_
    np.testing.assert_allclose(model.cluster_centers_[model.labels_], rows, atol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_one_group_and_one_group_per_row(algorithm):
    np.testing.assert_allclose(KMeans(1, algorithm=algorithm).fit(X).cluster_centers_, [X.mean(axis=0)])
    model = KMeans(len(X), algorithm=algorithm, random_state=0).fit(X)
    np.testing.assert_allclose(model.cluster_centers_[model.labels_], X)
    assert KMeans(1, algorithm=algorithm).fit([[7]]).cluster_centers_.tolist() == [[7]]


@pytest.mark.parametrize("scale", [1e-130, 1e-30, 1e30, 1e130])
def test_the_scale_does_not_matter(scale):
    np.testing.assert_array_equal(*(KMeans(4, random_state=0).fit_predict(rows) for rows in (X, X * scale)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [{}, {"algorithm": "lloyd"}, {"algorithm": "lloyd", "init": X[:2], "tol": 0}, {"init": X[:2], "size_min": 24}],
)
@pytest.mark.parametrize("n", [50, 30_000])
@pytest.mark.parametrize("extreme", [np.nan, np.inf, 1e300])
def test_refuses_what_cannot_be_squared(extreme, n, options):
    rows = naive.blobs(n, 3, 2)
    rows[41, 1] = extreme
    with pytest.raises(ValueError, match="NaN, infinity or numbers too large"):
        KMeans(2, random_state=0, **options).fit(rows)


@pytest.mark.parametrize(
    ("options", "rows", "weights", "message"),
    [
        ({}, sparse.csr_array(np.where(X > 3, np.nan, X)), None, "NaN"),
        ({"metric": "cosine"}, X * 0, None, "weight"),
        ({"size_max": 49}, X, None, "Raise the largest size to 50"),
        ({"size_min": 5}, X, np.ones(len(X)), "Leave out sample_weight"),
        ({}, X[:5], None, "n_samples=5 should be >= n_clusters=8"),
        ({}, X * 1e-300, None, "too small to square"),
        ({}, X, -np.ones(len(X)), "Negative values"),
        ({}, X, np.zeros(len(X)), "at least one non-zero"),
        ({"init": X[:3]}, X, None, "number of clusters 8"),
        ({"init": X[:8, :2]}, X, None, "number of features of the data 3"),
        *(({name: value}, X, None, f"'{name}' parameter") for name in KMeans().get_params() for value in (-1, "x")),
    ],
)
def test_bad_input_gets_a_clear_error(options, rows, weights, message):
    model = KMeans(**options)
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(rows, sample_weight=weights)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize("options", [{}, {"algorithm": "lloyd", "n_init": 4}])
@pytest.mark.parametrize(
    ("n", "d", "k", "order"), [(400_000, 1, 50, "C"), (300_000, 4, 9, "F"), (50_000, 100, 80, "C")]
)
def test_needs_at_most_one_copy_and_32_bytes_a_row(n, d, k, order, options):
    rows = naive.blobs(n, d, k, 30).astype(np.float32, order=order)
    model = KMeans(k, random_state=0, **options).fit(rows[:3000])  # compiles
    tracemalloc.start()
    model.fit(rows).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= rows.nbytes + 32 * n
