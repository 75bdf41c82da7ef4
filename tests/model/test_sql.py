"""The query gives the groups that `assign` gives, row for row."""

import subprocess
import sys
from datetime import time, timedelta
from functools import cache
from typing import get_args

import numpy as np
import polars as pl
import pytest
import sqlglot
from examples import rings, three_groups
from model.databases import Database
from msgspec.structs import replace
from rollup.logs import invoice_lines
from sklearn.mixture import GaussianMixture

import zentroid
from zentroid.algorithms import mixture
from zentroid.api.saved import Model
from zentroid.model import model as saved
from zentroid.model.assigners import Centers, Mixture
from zentroid.model.dialects import DialectName
from zentroid.model.preparation import Preparation
from zentroid.model.variables import Category, Cycle, Flag, Number, Rating

pytestmark = pytest.mark.filterwarnings("ignore::zentroid.DriftWarning")

TABLE = 'my "customers"; --'
NAMES = ["O'Brien's", "'); DROP TABLE x; --", 'say "hi" \\', "Übrige\n100 %"]
ENGINES = ["sqlite", "duckdb", "postgres"]


@pytest.fixture(params=[(e, d) for e in ENGINES for d in (e, "standard")], ids=" ".join)
def database(request):
    opened = Database(*request.param)
    yield opened
    opened.connection.close()


def with_holes(frame, share=0.04):
    """Some values are missing, and in the first row all are."""
    holes = np.random.default_rng(1).random(frame.shape) < share
    holes[0] = True
    return pl.DataFrame([column.set(pl.Series(hole), None) for column, hole in zip(frame, holes.T, strict=True)])


def awkward():
    rng, table = np.random.default_rng(0), three_groups(400)[0]
    columns = {
        'visits "a" month': table["visits"].round().cast(pl.Int64),
        "select": table["revenue"],
        "Âge [it's]": np.where(np.arange(400) % 16, table["age"], -999),
        "Spending": rng.lognormal(4, 1.3, 400),
    }
    return with_holes(pl.DataFrame(columns))


def mixed():
    rng = np.random.default_rng(0)
    plan = rng.choice(["basic", "Gold", "it's \\"], 400)
    return awkward().hstack(with_holes(pl.DataFrame({"plan": plan, "member": rng.choice(["yes", "No"], 400)})))


FITS = {
    "k-means": (awkward, {"method": "kmeans"}),
    "components": (awkward, {"method": "kmeans", "pca": 2}),
    "size limits": (awkward, {"method": "kmeans", "min_size": 0.2}),
    "merged": (awkward, {"method": "kmeans", "k": 5, "merge": [(2, 4)]}),
    "centred rows": (awkward, {"method": "kmeans", "row_scale": "center"}),
    "standardised rows": (awkward, {"method": "kmeans", "row_scale": "z"}),
    "shares": (awkward, {"method": "kmeans", "row_scale": "share"}),
    "medoids": (awkward, {"method": "medoids"}),
    "Manhattan medoids": (awkward, {"method": "medoids", "metric": "cityblock", "pca": 3}),
    "mixture": (awkward, {"method": "mixture"}),
    "mixture of components": (awkward, {"method": "mixture", "pca": 3}),
    "categories": (mixed, {"method": "kmeans"}),
    "components of categories": (mixed, {"method": "kmeans", "pca": 4}),
    "Gower medoids": (mixed, {"method": "medoids"}),
}


@cache
def fitted(case):
    table, options = FITS[case][0](), {"k": 4} | FITS[case][1]
    return table, zentroid.analyse(table, columns=table.columns, names=NAMES, **options).model


def assigned(model, table):
    return model.assign(table).select("group", "group_name").rows()


def model_of(variables, assigner, **more):
    groups = tuple(saved.SavedGroup(number, f"group {number}", None, 1.0) for number in sorted(set(assigner.groups)))
    return Model(saved.Model("kmeans", groups, Preparation(tuple(variables)), assigner, **more))


def around(variable, values, **more):
    """A model with a group for each of these values of one variable."""
    points = Preparation((variable,)).scaled(np.array(values, float)[:, None])
    return model_of([variable], Centers.of(points, np.arange(len(values)) + 1), **more)


@pytest.mark.parametrize("case", FITS)
def test_the_database_agrees(database, case):
    table, model = fitted(case)
    database.store(table, TABLE)
    answers, expected = database.groups(model, TABLE), assigned(model, table)
    if "gets NULL" in model.to_sql(TABLE, lang="en"):
        incomplete = model.assign(table)["incomplete"]
        expected = [(None, None) if is_missing else row for row, is_missing in zip(expected, incomplete, strict=True)]
    assert answers == expected
    assert {name for _, name in answers} == {*NAMES, None}
    assert database.columns[: table.width] == table.columns


def test_a_rate_of_0_is_missing_only_where_nothing_was_tried(database):
    rng, is_keen = np.random.default_rng(0), np.arange(400) < 150
    offers = rng.poisson(2, 400)
    table = pl.DataFrame({"offers": offers, "win_rate": rng.normal(0.55 + 0.3 * is_keen, 0.03) * (offers > 0)})
    analysis = zentroid.analyse(table.with_columns(age=rng.normal(30 + 9 * is_keen, 2)), method="kmeans", k=2)
    assert analysis.model.assign(analysis.rows)["group"].equals(analysis.rows["group"])
    new = pl.DataFrame({"Offers": [0, 3], "win_rate": 0.0, "age": 39.0})
    refit = zentroid.analyse(analysis.rows, previous=analysis)
    for model in (analysis.model, refit.model):
        assert model.assign(new).select("group", "incomplete").rows() == [(2, True), (1, False)]
    assert analysis.model.assign(new, na="win_rate=0")["incomplete"].all()
    database.store(new.rename({"Offers": "offers"}), TABLE)
    assert database.groups(analysis.model, TABLE) == assigned(analysis.model, new)


@pytest.mark.parametrize("covariance_type", ["full", "tied", "diag", "spherical"])
def test_a_mixture_gives_an_incomplete_row_its_group_or_says_that_it_gives_none(database, covariance_type):
    X = np.random.default_rng(0).normal(size=(300, 3)) ** 3
    fit = GaussianMixture(3, covariance_type=covariance_type, random_state=0).fit(X)
    parameters = mixture.Mixture(covariance_type, fit.weights_, fit.means_, fit.covariances_)
    table = with_holes(pl.DataFrame(X), 0.1)
    model = model_of([Number(name=name) for name in table.columns], Mixture.of(parameters, X, np.arange(1, 4), None))
    database.store(table, "t")
    rows = model.assign(table).with_columns(
        pl.when(~(pl.col("incomplete") & parameters.correlated)).then(pl.col("group", "group_name"))
    )
    assert database.groups(model) == rows["group", "group_name"].rows()
    assert ("gets NULL" in model.to_sql("t", lang="en")) == parameters.correlated


PLAN = Category(name="x", levels=("basic", "Große Ärzte", "a", "A", "two  blanks"), no_answers=("no idea",))
AGREEMENT = Rating(name="x", levels=(1, 2, 3), labels=("Disagree", "", "Agree"), no_answers=("Don't know",))
PLAN_CELLS = [" Basic ", "Große Ärzte", "große ärzte", "a", "A", "two  blanks", "tin", "No idea", "", None]


@pytest.mark.parametrize(
    ("variable", "values", "cells"),
    [
        (Number(name="x"), [0, 1, 5], [0.1, np.nan, 4.0, None, -1e20]),
        (Number(name="x"), [0, 1], [True, False, None]),
        (Number(name="x", missing_codes=(-99,)), [0, 1, 5], ["4.5", "", " 1 ", "NA", "-", "-99", "1e-3", None]),
        (Number(name="x", log_offset=0.5), [-9, 0, 1, 90], [-5, 0, 2, 30, 9]),
        (Number(name="x", yes_no=True), [0, 1], ["Ja", "n", "Y", " NO", "", None]),
        (Number(name="x", yes_no=True), [0, 1], [True, False, None]),
        (PLAN, range(5), PLAN_CELLS),
        (PLAN.but(has_other=True), range(6), PLAN_CELLS),
        (Category(name="x", levels=("1", "2"), has_other=True, missing_codes=(9,)), range(3), [2.0, 9.0, np.nan, 7.0]),
        (Category(name="x", levels=("1", "2"), labels=("north", "south")), [0, 1], ["south", "1"]),
        (Flag(name="x"), [0, 1], ["Ja", "NO", "Y", None, "maybe"]),
        (Flag(name="x"), [0, 1], [True, False, None]),
        (Flag(name="x"), [0, 1], [1.0, 0.0, np.nan]),
        (Flag(name="x", blank_is_no=True), [0, 1], ["Bus", None, " ", "no"]),
        (AGREEMENT, [1, 2, 3], ["agree", "2", "don't know", "Hm", None]),
        (AGREEMENT.but(missing_codes=(9,)), [1, 2, 3], [1.0, 9.0, 3.0, 2.2, 4.0]),
        (Cycle(name="x", period=24), [0, 6, 12, 18], [23.0, 1.0, 14.0, 40.0, None]),
        (Cycle(name="x", period=24), [0, 6, 12, 18], [time(23), time(2, 59), time(3, 0, 30), time(17), None]),
    ],
)
def test_each_type_of_variable_is_read_from_each_type_of_column(database, variable, values, cells):
    table, model = pl.DataFrame({"x": cells}), around(variable, values)
    database.store(table, "t")
    assert database.groups(model) == assigned(model, table)


def test_values_that_were_declared_missing_are_missing(database):
    table, model = pl.DataFrame({"x": ["basic", "a", "tin"]}), around(PLAN.but(has_other=True), range(6), na=("x=a",))
    database.store(table, "t")
    assert database.groups(model) == assigned(model, table) == [(1, "group 1"), (None, None), (6, "group 6")]


@pytest.mark.parametrize("cells", [["12abc", "1,5", "3"], [np.inf, -np.inf, 3.0]])
def test_a_cell_that_is_no_finite_number_is_not_taken_for_missing(database, cells):
    model = model_of([Number(name="x"), Number(name="y")], Centers.of(np.eye(2), np.array([1, 2])))
    database.store(pl.DataFrame({"x": cells, "y": 1.0}), "t")
    assert [group for group, _ in database.groups(model)] == [None, None, 1]


def test_time_spans_count_as_hours(database):
    hours = np.random.default_rng(0).uniform(-10, 200, 90).round(2)
    table = pl.DataFrame({"x": [timedelta(hours=value) for value in hours] + [timedelta(days=3), None]})
    model = zentroid.analyse(table, k=4, method="kmeans").model
    has_intervals = database.dialect in ("postgres", "duckdb")
    database.store(table if has_intervals else table.select(pl.col("x").dt.total_seconds() / 3600), "t")
    assert database.groups(model) == assigned(model, table)
    assert ("stored as hours" in model.to_sql("t", dialect=database.dialect, lang="en")) != has_intervals


@pytest.mark.parametrize("engine", ENGINES)
def test_names_are_found_that_were_created_without_quotes_and_a_missing_one_is_an_error(engine):
    database, table = Database(engine, engine), pl.DataFrame({"Visits": [0.0, 1], "Plan": ["a", "basic"]})
    model = model_of([Number(name="Visits"), PLAN.but(name="Plan")], Centers.of(np.eye(6)[:4], np.arange(1, 5)))
    database.store(table, "Customers", quote=str)
    assert database.groups(model, "Customers") == assigned(model, table)
    database.store(table.drop("Plan"), "t")
    with pytest.raises(Exception, match="Plan"):
        database.groups(model)
    database.connection.close()


def test_a_group_column_of_the_table_is_not_repeated(database):
    table = three_groups()[0].with_columns(group=pl.lit("old"))
    model = zentroid.analyse(table, k=3).model
    database.store(table, "t")
    assert database.groups(model) == assigned(model, table)
    assert database.columns[-2:] == ["zentroid_group", "zentroid_group_name"]
    database.groups(model, name="segment")
    assert database.columns[-2:] == ["segment", "segment_name"]


def test_an_unforeseen_group_column_does_not_change_the_names(database):
    table, model = fitted("k-means")
    database.store(table.with_columns(group=pl.lit(1, pl.Int64)), "t")
    rows = database.connection.execute(model.to_sql("t", dialect=database.dialect)).fetchall()
    assert [row[-2:] for row in sorted(rows, key=lambda row: row[table.width + 1])] == assigned(model, table)


def test_the_distances_are_those_of_assign(database):
    table, model = fitted("k-means")
    database.store(table.slice(1), "t")
    columns = ", ".join(f"zentroid_distance_{number}" for number in model.names)
    query = f"SELECT {columns} FROM ({model.to_sql('t', dialect=database.dialect)}) AS q ORDER BY place"
    squares = np.array(database.connection.execute(query).fetchall(), float)
    assert np.allclose(np.sqrt(squares.min(axis=1)), model.assign(table.slice(1))["distance"])


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
@pytest.mark.parametrize(("columns", "k"), [(1200, 2), (2, 150)])
def test_many_columns_and_many_groups(engine, columns, k):
    rng, database = np.random.default_rng(0), Database(engine, engine)
    table = pl.DataFrame(rng.integers(0, 2, (12, columns))).cast(pl.Boolean)  # wider cells overflow PostgreSQL's row
    table = table.rename(str.title)
    centers = Centers.of(rng.random((k, columns)), np.arange(k) + 1)
    model = model_of([Number(name=name) for name in table.columns], centers)
    database.store(table, "t")
    assert database.groups(model) == assigned(model, table)
    database.connection.close()


@pytest.mark.parametrize("dialect", get_args(DialectName))
@pytest.mark.parametrize("case", ["Gower medoids", "mixture", "standardised rows"])
def test_every_dialect_parses_as_one_statement_in_which_text_stays_text(dialect, case):
    table, model = fitted(case)
    query = model.to_sql(TABLE, "a`b]", dialect=dialect)
    (statement,) = sqlglot.parse(query, read="postgres" if dialect == "standard" else dialect)
    assert {*NAMES} <= {part.this for part in statement.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert {TABLE, "a`b]", *table.columns} <= {part.this for part in statement.find_all(sqlglot.exp.Identifier)}


def test_a_model_of_a_log_says_which_table_its_query_is_for(database):
    by = "Customer\n; DROP TABLE t"
    analysis = zentroid.analyse(invoice_lines(80)[0].rename({"CustomerID": by}), by=by, k=3, method="kmeans")
    assert analysis.model.to_sql("t", lang="en").startswith("-- This query is for the rolled-up table")
    database.store(analysis.rows[analysis.model.columns], "t")
    assert database.groups(analysis.model) == analysis.rows["group", "group_name"].rows()


def test_what_has_no_query_says_why_and_what_to_use():
    with pytest.raises(zentroid.InputError, match=r"follow no formula.*zentroid assign"):
        zentroid.analyse(rings(), method="dbscan").model.to_sql("points")
    model = fitted("medoids")[1].saved
    cosine = replace(model, assigner=replace(model.assigner, metric=replace(model.assigner.metric, name="cosine")))
    with pytest.raises(zentroid.InputError, match=r"distance cosine.*zentroid assign"):
        Model(cosine).to_sql("t")
    with pytest.raises(zentroid.InputError, match="--dialect cannot be oracle"):
        Model(model).to_sql("t", dialect="oracle")


def test_sqlglot_is_loaded_only_for_a_query():
    code = "import sys, zentroid.cli.commands, zentroid.api.analysis; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
