import numpy as np
import pandas as pd
import pytest
from mixture import naive
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import mixture
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from zentroid import GaussianMixture

TYPES = ["full", "tied", "diag", "spherical"]
FITTED = ["weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_", "lower_bounds_", "n_iter_"]


def rows(n=500, d=4):
    return naive.table(0, n, d, ())[0].numbers


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    assert {result["status"] for result in check_estimator(GaussianMixture())} <= {"passed", "skipped"}


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("init", ["random", "random_from_data", "k-means++"])
@pytest.mark.parametrize("d", [1, 4, 24])
def test_the_same_start_gives_scikit_learns_result(kind, init, d):
    X, options = rows(d=d), {"covariance_type": kind, "init_params": init, "n_init": 2, "random_state": 3}
    ours, theirs = GaussianMixture(3, **options), mixture.GaussianMixture(3, **options)
    assert_array_equal(ours.fit_predict(X), theirs.fit_predict(X))
    for name in FITTED:
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-5, atol=1e-7, err_msg=name)
    for method in ("predict", "predict_proba", "score_samples", "score", "bic", "aic"):
        for new in (X + 0.1, X[:1]):
            assert_allclose(getattr(ours, method)(new), getattr(theirs, method)(new), rtol=1e-5, atol=1e-7)


def test_the_default_start_finds_many_components():
    rng = np.random.default_rng(1)
    truth = rng.integers(30, size=3000)
    X = rng.normal(0, 8, (30, 6))[truth] + rng.normal(size=(3000, 6))
    assert adjusted_rand_score(truth, GaussianMixture(30, random_state=0).fit_predict(X)) > 0.995


def test_a_warm_start_goes_on():
    X, options = rows(), {"init_params": "random", "random_state": 0, "tol": 0}
    with pytest.warns(ConvergenceWarning):
        whole = GaussianMixture(3, max_iter=6, **options).fit(X)
        halves = GaussianMixture(3, max_iter=3, warm_start=True, **options).fit(X).fit(X)
    assert_allclose(halves.means_, whole.means_)


@pytest.mark.parametrize("kind", TYPES)
def test_attributes_that_are_set_by_hand_predict(kind):
    X, ours = rows(), GaussianMixture(3, covariance_type=kind)
    theirs = mixture.GaussianMixture(3, covariance_type=kind, random_state=0).fit(X)
    ours.weights_, ours.means_, ours.precisions_cholesky_ = theirs.weights_, theirs.means_, theirs.precisions_cholesky_
    assert_allclose(ours.score_samples(X), theirs.score_samples(X))


def test_float32_and_frames():
    X = rows().astype(np.float32)
    single, framed = (GaussianMixture(3, random_state=0).fit(table) for table in (X, pd.DataFrame(X.astype(float))))
    assert single.means_.dtype == single.predict_proba(X).dtype == np.float32
    assert_allclose(single.means_, framed.means_, rtol=1e-5)


def test_a_given_start_is_used_and_checked():
    X = rows()
    start = {"weights_init": np.array([0.3, 0.7]), "means_init": X[:2], "precisions_init": np.eye(4)}
    ours, theirs = (kind(2, covariance_type="tied", **start) for kind in (GaussianMixture, mixture.GaussianMixture))
    assert_allclose(ours.fit(X).means_, theirs.fit(X).means_)
    faults = [("weights", np.ones(2)), ("means", X[:3]), ("precisions", -np.eye(4)), ("precisions", np.tri(4))]
    for name, values in faults:
        with pytest.raises(ValueError, match=name.removesuffix("s")):
            GaussianMixture(2, covariance_type="tied", **start | {f"{name}_init": values}).fit(X)


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="increase reg_covar"):
        GaussianMixture(reg_covar=0).fit(np.ones((10, 2)))
    with pytest.raises(ValueError, match="NaN"):
        GaussianMixture().fit(np.full((10, 2), np.nan))
    with pytest.raises(ValueError, match="n_samples >= n_components"):
        GaussianMixture(11).fit(rows(10))
