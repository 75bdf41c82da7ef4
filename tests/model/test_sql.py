"""The query gives the groups that `assign` gives, row for row."""

import sqlite3

import duckdb
import numpy as np
import polars as pl
import pytest
from examples import rings, three_groups

import zentroid

TABLE = 'my "customers"; --'
NAMES = ["O'Brien's", "'); DROP TABLE x; --", 'say "hi" \\', "Übrige"]


def awkward():
    row = pl.int_range(500)
    return three_groups(500)[0].select(
        pl.when(row % 40 != 0).then(pl.col("visits").round().cast(pl.Int64)).alias('visits "a" month'),
        pl.when(row % 80 != 0).then("revenue").alias("select"),
        pl.when(row % 16 == 0).then(-999).otherwise("age").alias("Âge [it's]"),
        pl.when(row % 80 != 0).then(pl.Series(np.random.default_rng(0).lognormal(4, 1.3, 500))).alias("spending"),
        pl.when(row % 80 != 0).then(pl.Series(["yes", "No"] * 250)).alias("member"),
    )


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
@pytest.mark.parametrize("options", [{}, {"pca": 2}])
def test_the_database_agrees(connect, options):
    table, options = awkward(), options | {"types": {"member": "number"}}
    model = zentroid.analyse(table, columns=table.columns, k=4, method="kmeans", names=NAMES, **options).model
    quoted = ['"' + name.replace('"', '""') + '"' for name in (TABLE, *table.columns)]
    types = ["INTEGER", "DOUBLE", "DOUBLE", "DOUBLE", "TEXT"]
    database = connect(":memory:")
    database.execute(f"CREATE TABLE {quoted[0]} ({', '.join(map(' '.join, zip(quoted[1:], types, strict=True)))})")
    database.executemany(f"INSERT INTO {quoted[0]} VALUES (?, ?, ?, ?, ?)", table.rows())
    answers = [row[-2:] for row in database.execute(model.to_sql(TABLE)).fetchall()]
    assert answers == model.assign(table).select("group", "group_name").rows()
    assert {name for _, name in answers} == {*NAMES, None}


def test_other_methods_are_refused():
    with pytest.raises(zentroid.InputError, match="Only k-means"):
        zentroid.analyse(rings(), method="dbscan").model.to_sql("points")
