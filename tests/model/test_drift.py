import polars as pl
import pytest
from examples import three_groups

import zentroid


@pytest.fixture(scope="module")
def model():
    return zentroid.analyse(three_groups(900)[0], lang="en").model


def fresh(rows=900, seed=1):
    return three_groups(rows, seed)[0]


def codes(findings):
    return {(finding["code"], finding.get("column")) for finding in findings}


def test_fresh_rows_from_the_same_source_are_no_drift(model):
    assert [model.drift(fresh(rows, seed)) for rows in (1, 8, 60, 900, 50_000) for seed in range(1, 9)] == [[]] * 40


def test_shares_that_moved(model):
    table, truth = three_groups(900, 1)
    assert ("drift_shares", None) in codes(model.drift(table.filter(truth != 0)))


def test_a_column_that_moved(model):
    assert codes(model.drift(fresh().with_columns(pl.col("age") + 6))) >= {("drift_column", "age")}


def test_more_outliers_and_more_gaps(model):
    every_fifth = pl.int_range(pl.len()) % 5 == 0
    spoiled = fresh().with_columns(
        visits=pl.when(every_fifth).then(70).otherwise("visits"), age=pl.when(~every_fifth).then("age")
    )
    assert codes(model.drift(spoiled)) >= {("drift_outliers", None), ("drift_gaps", "age")}


@pytest.mark.parametrize(("rows", "factor"), [(900, 100), (900, 0.001), (2, 100)])
def test_another_unit_is_called_out_by_name(model, rows, factor):
    cents = fresh(rows).with_columns(pl.col("revenue") * factor)
    first = model.drift(cents)[0]
    assert (first["code"], first["column"], first["factor"]) == ("other_unit", "revenue", pytest.approx(factor))
    with pytest.warns(zentroid.DriftWarning) as caught:
        model.assign(cents)
    assert "revenue" in str(caught[0].message)
