"""Tables as analysts bring them: which valleys matter, what sizes are usable, and the same story next time."""

import numpy as np
import polars as pl
import pytest
from judgement.judged import blobs, findings, joined, judged

import zentroid
from zentroid.algorithms.far_groups import FarGroups
from zentroid.analysis.structure.natural import Natural
from zentroid.analysis.structure.stage import _dissolves
from zentroid.methods.data import Data
from zentroid.methods.mixture import GaussianMixture
from zentroid.metrics.partition import agreement


def shop(n=2000, seed=0):
    """One continuum of customers. The shop was closed for three weeks, which parts a few lapsed ones from the rest."""
    rng = np.random.default_rng(seed)
    activity = rng.normal(size=n)
    recency = 335 / (1 + np.exp(1.2 * activity + rng.normal(size=n))) ** 2
    recency = np.where(activity + rng.normal(size=n) < -2.5, rng.uniform(358, 372, n), recency)
    orders = 1 + rng.poisson(np.exp(0.6 + activity))
    return pl.DataFrame({"recency": recency.round(), "orders": orders, "amount": orders * rng.lognormal(5.5, 0.7, n)})


def groups(analysis):
    return analysis.rows["group"].to_numpy()


def codes(analysis):
    return {finding.code for finding in analysis.result.findings}


@pytest.mark.parametrize("k", [None, 5])
def test_a_valley_that_leaves_the_bulk_whole_is_a_footnote(k):
    analysis = zentroid.analyse(shop(), k=k)
    assert analysis.result.method.name == "kmeans"
    assert np.bincount(groups(analysis)).max() <= 0.6 * 2000
    assert not codes(analysis) & {"shape", "other_groups", "even_sizes"}


def test_valleys_in_two_columns_of_thirty_do_not_decide():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 2)) @ rng.normal(size=(2, 30)) + rng.normal(size=(900, 30))
    X[:, :2] = rng.normal(rng.choice([-3, 3], (900, 2)))
    judgement = judged(X, scale="z", starts=5)
    assert judgement.verdict != "separated" and judgement.choice.reason == "segments"
    assert "minor_valleys" in findings(judgement)


@pytest.mark.parametrize("seed", range(4))
def test_thirty_rows_get_few_segments_and_no_pairs(seed):
    sizes = np.bincount(judged(np.random.default_rng(seed).normal(size=(30, 4))).labels)
    assert len(sizes) <= 3 and sizes.min() >= 3


@pytest.mark.parametrize("k", [None, 4])
def test_key_accounts_are_one_group_and_no_outliers(k):
    rng = np.random.default_rng(0)
    values = rng.lognormal([6.2, 2, 4], 0.3, (1000, 3))
    values[:10] = rng.lognormal([9.4, 3.8, 2.4], [0.35, 0.1, 0.3], (10, 3))
    analysis = zentroid.analyse(pl.DataFrame(values, ["revenue", "orders", "recency"]), k=k)
    found = groups(analysis)
    assert analysis.rows["fitted"].all() and analysis.result.k == (k or analysis.result.k)
    assert np.flatnonzero(found == found[0]).tolist() == list(range(10))


def test_far_rows_in_all_directions_or_too_few_are_no_group():
    rows = np.vstack([np.geomspace(20, 60, 6)[:, None] * np.ones(6), 40 * np.eye(6), np.full((4, 6), -30)])
    far = FarGroups.among(rows, np.linalg.norm(rows, axis=1), np.ones(16), 5)
    assert (far.of(rows) >= 0).tolist() == [True] * 6 + [False] * 10


def test_the_order_of_the_columns_changes_nothing():
    table = pl.DataFrame(np.random.default_rng(0).integers(1, 8, (400, 6)))
    reordered = table.select(reversed(table.columns))
    assert (
        agreement(groups(zentroid.analyse(table, k=6, starts=1)), groups(zentroid.analyse(reordered, k=6, starts=1)))
        == 1
    )


def test_a_refit_keeps_the_segments_of_data_that_has_not_moved():
    ball = pl.DataFrame(np.random.default_rng(0).normal(size=(1100, 6)))  # any turn of its segments is as good
    first = zentroid.analyse(ball.head(1000), k=4)
    kept, fresh = zentroid.analyse(ball, previous=first.model, seed=1), zentroid.analyse(ball, k=4, seed=1)
    assert kept.names == first.names
    assert agreement(groups(first), groups(kept)[:1000]) > max(0.7, agreement(groups(first), groups(fresh)[:1000]))


def test_a_refit_keeps_a_mixture():
    rng = np.random.default_rng(0)
    X, _ = joined(*(rng.normal([0, y], [8, 1], (200, 2)) @ [[1, 1], [-1, 1]] for y in (0, 7, 14)))
    first = zentroid.analyse(X[::2])
    again = zentroid.analyse(X, previous=first.model)
    assert again.result.method.name == first.result.method.name == "mixture"
    assert np.mean(groups(again)[::2] == groups(first)) > 0.98


def test_groups_of_several_components_are_refitted_without_pca_too():
    rng = np.random.default_rng(0)
    along = rng.uniform(-3, 3, 1200)
    bands = np.column_stack([along, along**2 + 12 * (np.arange(1200) % 2), *rng.normal(size=(3, 1200))])
    analysis = zentroid.analyse(bands @ rng.normal(size=(5, 9)), pca=5, method="mixture")
    assert len(analysis.model.saved.assigner.groups) > analysis.result.k
    assert analysis.to_dict()["without_pca"]["ari"] > 0.8


def test_groups_that_differ_only_in_a_minor_direction_are_found():
    rng = np.random.default_rng(0)
    truth = np.arange(300) % 2
    X = rng.normal(0, 6, (300, 1)) + rng.normal(0, 0.4, (300, 5)) + truth[:, None] * [1.5, -1.5, 1, -1, 0]
    judgement = judged(X)
    assert (judgement.method, judgement.verdict) == ("mixture", "separated")
    assert agreement(truth, judgement.labels) > 0.97


def hours(rng):
    return rng.lognormal(rng.normal(size=(300, 1)) / 2 + np.sin(np.arange(24)) / 5, np.r_[0.05, np.full(23, 0.6)])


def test_columns_of_one_kind_share_their_transform_and_scale():
    result = zentroid.analyse(hours(np.random.default_rng(0)), k=2).result
    assert len({(v.scale, v.log_offset) for v in result.preparation.variables}) == 1
    assert result.preparation.variables[0].log_offset is not None
    assert result.scale == "common" and "common_scale" in {finding.code for finding in result.findings}


@pytest.mark.parametrize(("unit", "options"), [(100, {}), (0.01, {}), (1, {"scale": "z"})])
def test_one_column_in_another_unit_or_the_option_keeps_scales_apart(unit, options):
    X = hours(np.random.default_rng(0))
    X[:, 5] *= unit
    result = zentroid.analyse(X, k=2, **options).result
    assert result.scale == "z" and len({v.scale for v in result.preparation.variables}) == 24


@pytest.mark.parametrize("method", ["mixture", "density", "spectral"])
@pytest.mark.parametrize("k", [1, 2, 3, 7])
def test_a_method_that_is_asked_for_gives_any_k_and_an_honest_stability(method, k):
    X, truth = blobs([[0, 0], [12, 0], [5, 12]], [150, 100, 50])
    judgement = judged(X, method=method, k=k)
    assert (judgement.method, judgement.k) == (method, k)
    if k == 3:
        assert agreement(truth, judgement.labels) == 1 and judgement.stability.min() > 0.9
    if k == 7:  # cuts within a normal cloud are arbitrary, and a true refit shows it
        assert judgement.stability.min() < 0.7


@pytest.mark.parametrize(("distance", "dissolves"), [(0, True), (10, False)])
def test_many_groups_are_no_answer_if_refits_do_not_find_them(distance, dissolves):
    rng = np.random.default_rng(0)
    data = Data(rng.normal(size=(600, 6)) + distance * rng.normal(size=(12, 6)).repeat(50, axis=0), None, 0)
    labels, assigner = (fit := GaussianMixture().fit(data.sample, 12, rng)).labels, fit.assigner
    assert _dissolves(Natural(labels, labels, 5.0, 2.0, "mixture", assigner), data) == dissolves
