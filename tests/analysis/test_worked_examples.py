"""The published figures for the 270 customers and the Palmer penguins."""

from examples import customers
from pytest import approx

import zentroid
from zentroid.api.demo import MEASUREMENTS, PENGUINS

BILL_WITHINSS = {2: 340.18, 3: 186.92, 4: 147.81, 5: 114.04, 6: 94.38, 7: 82.66, 8: 73.48, 9: 64.55, 10: 58.04}


def analysed(table, **options):
    return zentroid.analyse(table, **options).to_dict()


def sizes(result):
    return [group["size"] for group in result["groups"]]


def centers(result, column):
    return [group["center"][column] for group in result["groups"]]


def test_customers():
    result = analysed(customers(), compare="gruppe_wahr")
    assert (result["method"], result["k"], result["verdict"]) == ("kmeans", 3, "separated")
    assert sizes(result) == [115, 97, 58]
    assert [result["withinss"], result["betweenss"], result["totss"]] == approx([88.594, 451.406, 540], abs=1e-3)
    assert [result["explained"], result["silhouette"]] == approx([0.836, 0.626], abs=1e-3)
    assert centers(result, "besuche") == approx([14.1, 6.0, 2.9], abs=0.06)
    assert centers(result, "umsatz") == approx([1358, 932, 2182], abs=0.6)
    assert result["compare"]["matched"] == 263
    assert sum(group["withinss"] for group in result["groups"]) == approx(result["withinss"])


def test_customers_as_r_scales_them():
    assert analysed(customers(), k=3, scale="z-sample")["withinss"] == approx(88.266, abs=1e-3)


def test_customers_unscaled_are_split_by_revenue_alone():
    result = analysed(customers(), k=3, scale="none", compare="gruppe_wahr")
    assert result["compare"]["matched"] == 241
    assert sorted(centers(result, "umsatz")) == approx([923, 1426, 2216], abs=0.6)
    assert [found["column"] for found in result["findings"] if found["code"] == "one_column_decides"] == ["umsatz"]


def test_customers_in_five_groups_reach_the_best_known_solution():
    assert analysed(customers(), k=5)["withinss"] < 61.146


def test_penguin_bills():
    result = analysed(PENGUINS, columns=MEASUREMENTS[:2])
    assert (result["k"], result["rows"], result["rows_used"]) == (3, 344, 342)
    assert result["silhouette"] == approx(0.525, abs=1e-3)
    sweep = {row["k"]: row["withinss"] for row in result["sweep"]}
    assert sweep[3] == approx(result["withinss"])
    assert all(0.99 * best < sweep[k] < best + 0.01 for k, best in BILL_WITHINSS.items())


def test_penguin_bodies():
    result = analysed(PENGUINS, k=3)
    assert result["columns"] == MEASUREMENTS
    assert sizes(result) == [132, 123, 87]
    assert [result["withinss"], result["silhouette"]] == approx([379.393, 0.447], abs=1e-3)


def test_penguins_on_two_components():
    result = analysed(PENGUINS, k=3, pca=2)
    assert result["pca"]["explained"][:2] == approx([0.688, 0.193], abs=1e-3)
    assert [result["withinss"], result["silhouette"]] == approx([228.330, 0.539], abs=1e-3)
    assert analysed(PENGUINS, k=3, pca=0.85)["withinss"] == approx(result["withinss"])
