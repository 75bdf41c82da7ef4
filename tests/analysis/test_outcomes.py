"""Outcomes and marks, against SciPy and against chance."""

import numpy as np
import polars as pl
import pytest
from examples import subscribers, three_groups
from pytest import approx
from scipy import stats

import zentroid


def outcomes(analysis):
    return {(entry["column"], entry["level"]): entry["groups"] for entry in analysis.to_dict()["outcomes"]}


@pytest.fixture(scope="module")
def table():
    """Some rows are assigned after the fit, one has no group, and some have no outcome."""
    row = pl.row_index()
    return subscribers()[0].with_columns(
        months=pl.when(row > 5).then("months"),
        hour=pl.when(row > 0).then("hour"),
        revenue=pl.when(row % 10 > 0).then("revenue"),
        weight=0.5 + row % 4,
    )


def test_they_cover_every_row_with_a_group(table):
    analysis = zentroid.analyse(table, columns=["hour", "months"], outcomes=["churn", "revenue"], k=3, missing="drop")
    found, rows = outcomes(analysis), analysis.rows.drop_nulls("group")
    assert sum(group.assigned for group in analysis.result.groups) == 5 and len(rows) == 599
    for rate, mean in zip(found["churn", "yes"], found["revenue", None], strict=True):
        members = rows.filter(group=rate["group"])
        churned, revenue = members["churn"].sum(), members["revenue"].drop_nulls().to_numpy()
        wilson = stats.binomtest(churned, len(members)).proportion_ci(method="wilson")
        assert [rate["mean"], rate["low"], rate["high"]] == approx([churned / len(members), *wilson])
        assert [mean["low"], mean["high"]] == approx(list(stats.ttest_1samp(revenue, 0).confidence_interval()))
        assert (rate["share"], mean["share"]) == approx(
            (churned / rows["churn"].sum(), revenue.sum() / rows["revenue"].sum())
        )


def test_weights_count_but_their_scale_does_not(table):
    options = {"columns": "months", "outcomes": "churn", "k": 3, "weights": "weight"}
    analysis = zentroid.analyse(table, **options)
    rates = outcomes(analysis)["churn", "yes"]
    for rate in rates:
        members = analysis.rows.filter(group=rate["group"])
        assert rate["mean"] == approx(np.average(members["churn"], weights=members["weight"]))
    scaled = outcomes(zentroid.analyse(table.with_columns(pl.col("weight") * 1000), **options))["churn", "yes"]
    assert [rate["low"] for rate in scaled] == approx([rate["low"] for rate in rates])


def test_a_category_has_an_outcome_for_each_level(table):
    found = outcomes(zentroid.analyse(table, columns="months", outcomes="contract", k=3))
    assert {level for _, level in found} == {"Monthly", "Yearly", "Prepaid"}
    assert sum(groups[0]["mean"] for groups in found.values()) == approx(1)


def test_chance_alone_marks_at_most_one_column_in_twenty():
    rng, table = np.random.default_rng(0), three_groups(150)[0]
    kinds = [
        lambda: rng.normal(size=150),
        lambda: rng.lognormal(0, 1.5, 150),
        lambda: rng.random(150) < 0.08,
        lambda: rng.choice(["north", "south", "east", "west"], 150, p=[0.6, 0.2, 0.13, 0.07]),
    ]
    noise = pl.DataFrame({f"noise {j}": kinds[j % 4]() for j in range(400)})
    result = zentroid.analyse(table.hstack(noise), columns=table.columns, k=6).result
    marked = [any(any(measure.marks.values()) for measure in profile.measures) for profile in result.descriptors]
    assert len(marked) > 390 and np.mean(marked) <= 0.05
