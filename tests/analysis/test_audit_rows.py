"""Outliers, missing values and weights."""

import numpy as np
import polars as pl
import pytest
from examples import three_groups
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import zentroid


def findings(analysis):
    return {finding["code"]: finding for finding in analysis.to_dict()["findings"]}


def with_gaps(values, share, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


def test_a_wild_row_neither_takes_a_group_nor_sets_the_scale():
    table, _ = three_groups()
    wild = pl.DataFrame({"visits": [20.0], "revenue": [183_427.15], "age": [50.0]})
    clean, spoiled = zentroid.analyse(table), zentroid.analyse(pl.concat([table, wild]))
    assert spoiled.result.withinss == approx(clean.result.withinss)
    assert spoiled.rows["group"][:-1].equals(clean.rows["group"])
    assert spoiled.rows["outlier"].arg_true().to_list() == [300]
    assert spoiled.rows["group"][300] is not None
    assert (findings(spoiled)["outliers"]["rows"], findings(spoiled)["outliers"]["columns"]) == (["301"], ["revenue"])
    assert zentroid.analyse(pl.concat([table, wild]), outliers="keep", k=3).result.rows_used == 301


def test_a_small_group_that_holds_together_is_a_group():
    rng = np.random.default_rng(0)
    analysis = zentroid.analyse(np.r_[rng.normal(size=(500, 3)), rng.normal(30, 1, (12, 3))])
    assert analysis.groups["size"][-1] == 12
    assert not analysis.rows["outlier"].any()


def test_a_long_tail_is_no_set_of_outliers():
    tail = np.random.default_rng(0).lognormal(size=(2000, 3))
    assert not zentroid.analyse(tail, k=3).rows["outlier"].any()


def test_rows_with_gaps_are_assigned_by_the_columns_they_have():
    table, truth = three_groups()
    values = with_gaps(table.to_numpy(), 0.03)
    values[0] = np.nan
    analysis, gappy = zentroid.analyse(values), np.isnan(values).any(axis=1)
    rows = analysis.rows
    assert np.array_equal(rows["incomplete"], gappy) and np.array_equal(rows["fitted"], ~gappy)
    assert rows["group"][0] is None
    assert adjusted_rand_score(truth[1:], rows["group"][1:]) > 0.97
    assert list(findings(analysis)["gaps_left_out"]["per_column"].values()) == np.isnan(values).sum(axis=0).tolist()
    pivot = rows.drop_nulls("group").group_by("group").agg(size=pl.sum("fitted"), assigned=(~pl.col("fitted")).sum())
    assert pivot.sort("group").rows() == analysis.groups.select("group", "size", "assigned").rows()


def test_gaps_are_filled_where_most_rows_have_one():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 400)
    values = with_gaps(rng.normal(size=(3, 200))[truth] + rng.normal(size=(400, 200)), 0.01)
    analysis = zentroid.analyse(values, k=3)
    assert analysis.result.rows_used == 400 and "gaps_filled" in findings(analysis)
    assert adjusted_rand_score(truth, analysis.rows["group"]) == 1
    assert zentroid.analyse(values, k=3, missing="drop").result.rows_used == (~np.isnan(values).any(axis=1)).sum()


@pytest.mark.parametrize("scale", ["z", "z-sample", "robust"])
def test_integer_weights_equal_repeated_rows(scale):
    table, _ = three_groups(200)
    weights = np.random.default_rng(0).integers(0, 4, 200)
    weighted = zentroid.analyse(table.with_columns(w=weights), weights="w", scale=scale).result
    repeated = zentroid.analyse(table[np.repeat(np.arange(200), weights)], scale=scale).result
    assert (weighted.k, weighted.verdict) == (repeated.k, repeated.verdict)
    assert [weighted.withinss, weighted.silhouette] == approx([repeated.withinss, repeated.silhouette])
    for ours, theirs in zip(weighted.groups, repeated.groups, strict=True):
        assert (ours.weight, ours.name) == (theirs.size, theirs.name)
        assert ours.center == approx(theirs.center)
        assert ours.spread["age"].quantiles == approx(theirs.spread["age"].quantiles)


def test_the_log_scale_does_not_depend_on_the_unit():
    spending = np.random.default_rng(0).lognormal(5, 1.3, (400, 3)) * (np.arange(400) > 15)[:, None]
    francs, cents = zentroid.analyse(spending, k=4), zentroid.analyse(spending * [100, 1, 0.001], k=4)
    assert "logged" in findings(francs)
    assert francs.rows["group"].equals(cents.rows["group"])
    first = francs.rows.filter("fitted", group=1)
    assert francs.groups["column_1"][0] == approx(first["column_1"].mean())


def test_columns_that_say_the_same_are_pointed_out():
    table = three_groups()[0].with_columns(euros=pl.col("revenue") * 1.07)
    analysis = zentroid.analyse(table, columns=["revenue", "age", "euros"])
    assert findings(analysis)["redundant_columns"]["columns"] == ["revenue", "euros"]
    assert sum(column.separation for column in analysis.result.columns) == approx(1)


@pytest.mark.parametrize("unit", [1e300, 1e-300])
def test_extreme_units_change_nothing(unit):
    values = three_groups()[0].to_numpy() / 1e3
    plain, extreme = zentroid.analyse(values), zentroid.analyse(values * unit)
    assert extreme.rows["group"].equals(plain.rows["group"])
    assert extreme.groups["column_2"].to_numpy() / unit == approx(plain.groups["column_2"].to_numpy())


def with_outlier(**columns):
    table = three_groups()[0].with_columns(**columns)
    return table.with_columns(table["revenue"].clone().scatter([41, 42], 9e5))


def test_a_row_with_a_blank_key_gets_no_other():
    keys = pl.Series(np.arange(300) * 7 + 12_000).scatter(41, None)
    text = findings(zentroid.analyse(with_outlier(CustomerID=keys), lang="en"))["outliers"]["text"]
    assert "CustomerID 12294 and data row 42" in text


@pytest.mark.parametrize(
    ("cell", "options"), [("secret{}@example.org", {}), ("+41 44 555{:04}", {}), ("secret{}", {"exclude": "who"})]
)
def test_addresses_and_excluded_columns_name_no_row(cell, options, tmp_path):
    analysis = zentroid.analyse(with_outlier(who=pl.Series([cell.format(row) for row in range(300)])), **options)
    analysis.save(tmp_path)
    assert analysis.to_dict()["key"] is None
    assert not any(cell[:6] in (tmp_path / name).read_text("utf-8") for name in ("report.html", "result.json"))


ENGLISH = "Angola|Chile|China|Egypt, Arab Rep.|France|Germany|Japan|Korea, Rep.|Micronesia, Fed. Sts.|Peru|S. Africa"
ENGLISH += "|Soviet Union|United States of America|Central African Republic|Hong Kong SAR, China|Trinidad and Tobago"
GERMAN = "Belgien|Dänemark|Deutschland|Frankreich|Italien|Niederlande|Österreich|Schweiz|Südafrika|Vereinigte Staaten"


@pytest.mark.parametrize(
    ("countries", "aggregates"),
    [
        (ENGLISH, "World|Euro area|High income|OECD members|East Asia & Pacific|Sub-Saharan Africa|Small states"),
        (GERMAN, "Welt|Europäische Union|EU-27|Euroraum|Asien|Entwicklungsländer"),
        ("Allemagne|Angola|Belgique|Canada|Chili|Espagne|France|Pays-Bas|Portugal|Suisse", "Monde|Union européenne"),
        ("AT|BE|DE|DK|EL|ES|FI|FR|IT|NL|PL|PT", "EU27_2020|EA20"),
    ],
)
def test_aggregates_among_countries_are_assigned_but_not_fitted(countries, aggregates):
    names = f"{countries}|{aggregates}".split("|")
    table = three_groups(len(names))[0].with_columns(geo=pl.Series(names))
    rows = zentroid.analyse(table, k=2, outliers="keep").rows
    assert rows.filter(~pl.col("fitted"))["geo"].to_list() == aggregates.split("|")
    assert rows["group"].null_count() == 0
    assert zentroid.analyse(table, k=2, outliers="keep", keep_rows=True).rows["fitted"].all()


def test_aggregates_are_left_out_of_a_table_in_parts():
    import dask.dataframe as dd
    import pandas as pd

    names = [*GERMAN.split("|"), "Welt"] * 30
    table = pd.DataFrame(three_groups(len(names))[0].to_dict(as_series=False) | {"Land": names})
    rows = zentroid.analyse(dd.from_pandas(table, npartitions=3), k=3).rows
    assert (rows["fitted"] == (rows["Land"] != "Welt")).all() and rows["group"].null_count() == 0


def test_customers_from_a_region_are_no_aggregates():
    countries = ["Germany"] * 250 + [
        "France",
        "Spain",
        "Italy",
        "Japan",
        "Chile",
        "Peru",
        "Kenya",
        "India",
        "Europe",
    ] * 5
    table = three_groups(len(countries))[0].with_columns(country=pl.Series(countries))
    assert zentroid.analyse(table, k=3).rows["fitted"].all()
