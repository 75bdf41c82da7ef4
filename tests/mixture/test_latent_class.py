import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, softmax
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from zentroid import LatentClass

SCALE = ["never", "rarely", "often", "always"]


def customers(n=600):
    rng = np.random.default_rng(0)
    truth = rng.choice(3, n, p=[0.5, 0.3, 0.2])

    def mostly(*levels):
        return np.array(levels)[np.where(rng.random(n) < 0.85, truth, rng.integers(3, size=n))]

    columns = {
        "plan": mostly("basic", "family", "business"),
        "channel": mostly("shop", "web", "web"),
        "member": mostly(True, False, True),
        "calls": mostly("never", "often", "always"),
        "bill": np.where(rng.random(n) < 0.1, np.nan, rng.normal(np.array([20, 45, 80])[truth], 8)),
    }
    return columns, truth


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    assert {result["status"] for result in check_estimator(LatentClass())} <= {"passed", "skipped"}


def test_it_finds_and_describes_the_classes():
    columns, truth = customers()
    table = pl.DataFrame(columns)
    fitted = LatentClass(3, random_state=0).fit(table)
    assert adjusted_rand_score(truth, fitted.labels_) > 0.93
    assert_allclose(fitted.weights_, np.bincount(truth) / len(truth), atol=0.02)
    assert_allclose(fitted.means_["bill"], [20, 45, 80], atol=2)
    assert_allclose(fitted.standard_deviations_["bill"], 8, atol=1.5)
    assert_allclose(fitted.probabilities_["plan"]["family"], [0.05, 0.9, 0.05], atol=0.05)
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(table), fitted.labels_)
    assert np.argmin([LatentClass(k, random_state=0).fit(table).bic(table) for k in range(1, 6)]) + 1 == 3


def test_probabilities_follow_from_the_attributes():
    table = pl.DataFrame(customers()[0]).drop("member")
    fitted = LatentClass(3, random_state=0).fit(table)
    joint = np.tile(np.log(fitted.weights_), (table.height, 1))
    for name, chances in fitted.probabilities_.items():
        joint += np.log([chances[level] for level in table[name]])
    bills = table["bill"].to_numpy()[:, None]
    joint += np.nan_to_num(norm.logpdf(bills, fitted.means_["bill"], fitted.standard_deviations_["bill"]))
    assert_allclose(fitted.predict_proba(table), softmax(joint, axis=1), atol=1e-9)
    assert_allclose(fitted.score_samples(table), logsumexp(joint, axis=1))


def test_ratings_come_in_every_form():
    columns = customers()[0]
    ranks = np.array([SCALE.index(word) for word in columns["calls"]])
    forms = [
        (pd.DataFrame(columns | {"calls": pd.Categorical(columns["calls"], SCALE, ordered=True)}), []),
        (pl.DataFrame(columns).cast({"calls": pl.Enum(SCALE)}), ["calls"]),
        (pl.DataFrame(columns | {"calls": ranks}), ["calls"]),
    ]
    fits = [LatentClass(3, ratings=names, random_state=0).fit(table) for table, names in forms]
    assert [list(fit.probabilities_["calls"]) for fit in fits] == [["never", "often", "always"]] * 2 + [[0, 2, 3]]
    assert_array_equal(fits[0].labels_, fits[1].labels_)
    assert_array_equal(fits[0].labels_, fits[2].labels_)
    with pytest.raises(ValueError, match="order of the rating 'calls' is unknown"):
        LatentClass(ratings=["calls"]).fit(pl.DataFrame(columns))


def test_an_unseen_level_is_a_missing_value():
    table = pl.DataFrame(customers()[0])
    fitted = LatentClass(3, random_state=0).fit(table)
    unseen, missing = (table.with_columns(plan=pl.lit(value, pl.String)) for value in ("student", None))
    assert_array_equal(fitted.predict_proba(unseen), fitted.predict_proba(missing))


def test_codes_zeros_and_empty_columns():
    columns, truth = customers()
    rng = np.random.default_rng(1)
    refunds = np.where(rng.random(600) < 0.7, 0, rng.lognormal(size=600))
    table = pl.DataFrame(columns | {"region": rng.integers(5, size=600), "refunds": refunds, "same": 1.0})
    table = table.with_columns(text=pl.lit(None, pl.String), number=pl.lit(None, pl.Float64))
    fitted = LatentClass(3, categorical=["region"], random_state=0).fit(table)
    assert list(fitted.means_) == ["bill"]
    assert len(fitted.probabilities_["region"]) == len(fitted.probabilities_["refunds"]) == 5
    assert adjusted_rand_score(truth, fitted.labels_) > 0.93


def test_whole_weights_equal_repeated_rows():
    table, counts = pd.DataFrame(customers()[0]), np.arange(600) % 4
    weighted = LatentClass(3, random_state=0).fit(table, sample_weight=counts)
    repeated = LatentClass(3, random_state=0).fit(table.loc[table.index.repeat(counts)])
    assert_allclose(weighted.predict_proba(table), repeated.predict_proba(table), atol=1e-9)
