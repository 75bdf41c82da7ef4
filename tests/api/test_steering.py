"""Merges, size limits and metrics, from the option to the saved model."""

import numpy as np
import polars as pl
import pytest
from examples import three_groups
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

import zentroid
from zentroid.algorithms.gower import Gower, mixed_rows

pytestmark = pytest.mark.filterwarnings("ignore::zentroid.DriftWarning")
TABLE = three_groups(600)[0]


def reloaded(analysis, folder):
    return zentroid.load(analysis.save(folder))


def sizes(analysis):
    return analysis.rows["group"].drop_nulls().value_counts()["count"]


@pytest.mark.parametrize("method", ["kmeans", "mixture", "medoids", "ward"])
def test_a_merge_joins_the_numbered_groups_and_leaves_the_rest(method, tmp_path):
    before = zentroid.analyse(TABLE, k=5, method=method)
    after = before.with_options(merge=[(2, 4)])
    assert after.rows["group"].equals(before.rows["group"].replace(4, 2))
    assert (list(after.names), after.to_dict()["k"]) == ([1, 2, 3, 5], 4)
    assert "k = 5, was set beforehand. Merging left k = 4" in after.sentence("en").replace("\u00a0", " ")
    assert (reloaded(after, tmp_path).assign(TABLE)["group"] == after.rows["group"]).mean() > 0.99


def test_joining_the_halves_of_a_real_group_makes_it_stable():
    halves = zentroid.analyse(TABLE, k=4)
    whole = halves.with_options(k=3).rows["group"]
    split = halves.rows.group_by(whole).agg(pl.col("group").unique().alias("parts"))["parts"]
    parts = max(split.to_list(), key=len)
    merged = halves.with_options(merge=[parts])
    assert adjusted_rand_score(whole, merged.rows["group"]) == 1
    assert merged.groups.filter(group=min(parts))["stability"][0] > 0.95 > halves.groups["stability"].min()


@pytest.mark.parametrize("method", ["auto", "mixture", "medoids"])
@pytest.mark.parametrize(("limits", "least", "most"), [({"min_size": 0.24}, 145, 601), ({"max_size": 155}, 1, 155)])
def test_size_limits_hold_on_all_rows_and_in_the_model(method, limits, least, most, tmp_path):
    table = pl.concat([TABLE, TABLE.head(1).with_columns(pl.nth(0) * None)])
    analysis = zentroid.analyse(table, k=4, method=method, **limits)
    assert least <= sizes(analysis).min() and sizes(analysis).max() <= most
    assert reloaded(analysis, tmp_path).assign(table)["group"].equals(analysis.rows["group"])


def test_limits_that_hold_anyway_change_nothing():
    free = zentroid.analyse(TABLE)
    assert free.with_options(min_size=10).rows.equals(free.rows)


def test_without_k_the_limits_choose_among_the_possible_ones():
    analysis = zentroid.analyse(TABLE, max_size=0.2)
    assert sizes(analysis).max() <= 120 and analysis.to_dict()["k_reason"] == "size_limits"


def test_equal_rows_are_parted_where_a_limit_needs_it():
    table = pl.DataFrame({"a": [1.5] * 70 + [2.5] * 10 + [3.25] * 10 + [4.5] * 10})
    assert sizes(zentroid.analyse(table, columns=["a"], k=2, max_size=50)).to_list() == [50, 50]


@pytest.mark.parametrize("method", ["kmeans", "medoids", "mixture"])
def test_new_rows_join_most_of_their_parted_copies(method):
    table = pl.DataFrame({"a": np.repeat(list("xyz"), [180, 110, 110]), "b": np.repeat(list("uvw"), [180, 110, 110])})
    analysis = zentroid.analyse(table, method=method, k=3, max_size=150)
    assert sizes(analysis).max() == 150 and analysis.model.saved.agreement == 370 / 400


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 3, "merge": "2+7"}, "names group 7"),
        ({"merge": "2"}, "two or more groups"),
        ({"k": 4, "min_size": 0.3}, "Choose a -k from 1 to 3"),
        ({"min_size": 400, "max_size": 500}, "No number of groups"),
        ({"k": 3, "method": "ward", "max_size": 210}, "no borders"),
        ({"k": 4, "max_size": 200, "merge": "1+2"}, "more rows than --max-size"),
        ({"method": "average", "metric": "precomputed"}, "KMedoids"),
        ({"method": "dbscan", "metric": "haversine"}, "latitude and then longitude"),
        ({"max_size": 0.1, "k_max": 4}, "at least 10 groups"),
        ({"columns": ["age"], "row_scale": "center"}, "at least two clustered"),
        ({"row_scale": "share", "transform": "log"}, "without --transform log"),
        ({"columns": ["age", "visits"], "types": {"age": "key"}}, "too few rows share"),
        ({"columns": ["age", "revenue"], "types": {"revenue": "category"}}, "too few rows share"),
        ({"k": 1001}, "at most 1000"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(options, message):
    with pytest.raises(zentroid.InputError, match=message):
        zentroid.analyse(TABLE, **options)


@pytest.mark.parametrize("metric", ["cityblock", "cosine", "mahalanobis"])
def test_the_metric_reaches_the_silhouette_and_new_rows(metric, tmp_path):
    analysis = zentroid.analyse(TABLE, method="medoids", metric=metric, k=4)
    model, groups = reloaded(analysis, tmp_path), analysis.rows["group"]
    X = model.saved.preparation.scaled(TABLE.to_numpy())
    options = {"VI": np.linalg.inv(np.cov(X.T))} if metric == "mahalanobis" else {}
    assert analysis.to_dict()["silhouette"] == pytest.approx(
        silhouette_score(X, groups, metric=metric, **options), 1e-4
    )
    expected = cdist(X[:20], model.saved.assigner.point_array, metric, **options).min(axis=1)
    assert model.assign(TABLE.head(20))["distance"].to_list() == pytest.approx(expected, abs=1e-7)


def test_with_categories_medoids_use_gowers_distance():
    codes = np.random.default_rng(0).integers(3, size=(600, 1))
    table = TABLE.with_columns(colour=np.array(["red", "green", "blue"])[codes[:, 0]])
    analysis = zentroid.analyse(table, columns=table.columns, method="medoids", k=4)
    rows, groups = mixed_rows(TABLE.to_numpy(), codes), analysis.rows["group"]
    distances = Gower.of(TABLE.to_numpy(), codes).between(rows, rows)
    assert analysis.to_dict()["silhouette"] == pytest.approx(
        silhouette_score(distances, groups, metric="precomputed"), 1e-4
    )


@pytest.mark.parametrize("eps", [None, 5])
def test_places_are_clustered_in_kilometres_across_the_date_line(eps):
    rng, towns = np.random.default_rng(0), np.repeat([[-17.0, 180], [-17, 170], [60, 10]], 100, axis=0)
    latitude, longitude = rng.normal(towns, 0.01).T
    table = pl.DataFrame({"lng": (longitude + 180) % 360 - 180, "sales": rng.random(300), "lat": latitude})
    analysis = zentroid.analyse(table, method="dbscan", metric="haversine", eps=eps)
    assert adjusted_rand_score(np.arange(300) // 100, analysis.rows["group"].fill_null(0)) > 0.85
    assert analysis.to_dict()["columns"] == ["lat", "lng"] and 0.2 < analysis.to_dict()["density"]["eps"] <= 5


def test_rows_of_one_pattern_are_equal_once_scaled():
    table = pl.DataFrame(np.random.default_rng(0).lognormal(size=(200, 2)))
    assert zentroid.analyse(table, row_scale="z").sweep["k"].max() == 2
