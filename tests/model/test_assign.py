import json

import numpy as np
import polars as pl
import pytest
from examples import rings, three_groups

import zentroid
from zentroid.model.storage import to_json

pytestmark = pytest.mark.filterwarnings("error::zentroid.DriftWarning")


def reloaded(analysis, folder):
    (folder / "model.json").write_text(to_json(analysis.model.saved), "utf-8")
    return zentroid.load(folder)


def messy():
    table, _ = three_groups(400)
    rng = np.random.default_rng(0)
    return table.with_columns(
        spending=pl.Series(rng.lognormal(4, 1.3, 400)),
        age=pl.when(pl.int_range(400) % 50 == 0).then(-999).otherwise("age"),
        visits=pl.when(pl.int_range(400) % 70 != 0).then("visits"),
        revenue=pl.when(pl.int_range(400) == 7).then(1e6).otherwise("revenue"),
    )


@pytest.mark.parametrize("options", [{}, {"k": 7}, {"pca": 2}, {"missing": "fill"}, {"column_weights": {"age": 3}}])
def test_the_fitted_table_gets_its_own_groups_back(options, tmp_path):
    analysis = zentroid.analyse(messy(), **options)
    assigned = reloaded(analysis, tmp_path).assign(messy().select(reversed(messy().columns)))
    assert assigned.select("group", "group_name").equals(analysis.rows.select("group", "group_name"))
    assert assigned["outlier"][7]


@pytest.mark.parametrize("method", ["auto", "single", "dbscan", "hdbscan", "ward"])
def test_prototypes_give_the_rings_back(method, tmp_path):
    analysis = zentroid.analyse(rings(), method=method)
    model = reloaded(analysis, tmp_path)
    share = (model.assign(rings())["group"] == analysis.rows["group"]).mean()
    assert share >= 0.99
    assert model.saved.agreement == pytest.approx(share)


@pytest.mark.parametrize("options", [{"k": 3}, {"k": 4, "outliers": "keep"}, {"method": "single", "k": 6}])
def test_the_model_holds_no_row_and_no_text(options, tmp_path):
    rng = np.random.default_rng(0)
    values = np.r_[three_groups()[0].to_numpy() + rng.normal(size=(300, 3)), [[91.2345, 9876.54, 123.456]]]
    table = pl.DataFrame(values).with_columns(key=pl.format("secret{}", pl.int_range(301)))
    model = reloaded(zentroid.analyse(table, **options), tmp_path)
    text, numbers = model.path.read_text("utf-8"), []
    json.loads(text, parse_float=lambda number: numbers.append(float(number)))
    assert "secret" not in text
    assert not np.isclose(np.array(numbers)[:, None], values.ravel(), rtol=1e-10, atol=0).any()
    points = model.saved.assigner.point_array
    assert np.linalg.norm(points[:, None] - model.saved.preparation.scaled(values), axis=2).min() > 1e-6


def test_a_stranger_is_marked_and_members_are_not():
    model = zentroid.analyse(three_groups(900)[0]).model
    assert model.assign(pl.DataFrame({"visits": [60.0], "revenue": [100.0], "age": [95.0]}))["outlier"][0]
    assert model.assign(three_groups(3000, seed=1)[0])["outlier"].mean() < 0.01


def test_a_missing_column_is_named():
    table, _ = three_groups()
    with pytest.raises(zentroid.InputError, match="no column revenue"):
        zentroid.analyse(table).model.assign(table.drop("revenue"))


def test_any_dialect_and_any_number_of_rows_is_assigned(tmp_path):
    table, _ = three_groups()
    analysis = zentroid.analyse(table)
    table.write_csv(tmp_path / "de.csv", separator=";", decimal_comma=True)
    assert analysis.model.assign(tmp_path / "de.csv")["group"].equals(analysis.rows["group"])
    assert analysis.model.assign(table.clear()).columns[-5:] == [
        "group",
        "group_name",
        "distance",
        "outlier",
        "incomplete",
    ]
    again = analysis.model.assign(analysis.rows)
    assert again["group_input"].to_list() == again["group"].to_list()


def test_no_row_follows_from_the_difference_of_two_means():
    table = three_groups()[0].vstack(
        pl.DataFrame([[20.0, 183_427.15, 50.0], [21.2345, 1400, None]], ["visits", "revenue", "age"], orient="row")
    )
    saved = zentroid.analyse(table).model.saved
    visits, revenue = (
        301 * h.mean - 300 * f.center
        for h, f in zip(saved.baseline.histograms[:2], saved.preparation.variables[:2], strict=True)
    )
    assert abs(visits - 21.2345) > 0.01 and revenue < 10_000 and saved.baseline.histograms[1].sd < 1000


def test_one_row_whose_cell_says_missing_is_assigned(tmp_path):
    (tmp_path / "one.csv").write_text("visits,revenue,age\n20.5,1400,NA\n")
    assigned = zentroid.analyse(three_groups()[0]).model.assign(tmp_path / "one.csv")
    assert assigned["group", "incomplete"].rows() == [(1, True)]


def test_assigning_into_a_file_warns_of_drift_too(tmp_path):
    table = three_groups()[0]
    with pytest.warns(zentroid.DriftWarning):
        zentroid.analyse(table).model.assign_to(tmp_path / "new.csv", table.with_columns(pl.col("revenue") * 100))


def test_next_months_file_is_read_as_the_fitted_one_was(tmp_path):
    table = three_groups()[0].with_columns(pl.col("revenue").round() + 1000, pl.col("visits", "age").round())
    spelt = table.with_columns(pl.col("revenue").map_elements(lambda x: f"{x:,.0f}".replace(",", "."), pl.String))
    spelt = spelt.cast({"visits": pl.Int64, "age": pl.Int64})
    spelt.write_csv(tmp_path / "first.csv")
    spelt.rename(str.upper).head(1).write_csv(tmp_path / "next.csv")
    analysis = zentroid.analyse(tmp_path / "first.csv", decimal=",")
    assigned = reloaded(analysis, tmp_path).assign(tmp_path / "next.csv")
    assert assigned.select("REVENUE", "group").row(0) == (table["revenue"][0], analysis.rows["group"][0])


def test_a_code_for_one_column_leaves_the_others_alone():
    model = zentroid.analyse(three_groups()[0]).model
    row = pl.DataFrame({"visits": [9.0], "revenue": [900.0], "age": [30.0]})
    assert [model.assign(row, na=[entry])["incomplete"][0] for entry in ("visits=9", "age=9")] == [True, False]


def test_a_totals_row_is_not_left_out_in_silence(tmp_path):
    table = three_groups()[0].with_columns(name=pl.format("shop {}", pl.int_range(300)))
    pl.concat([table, table.sum().with_columns(name=pl.lit("Total"))]).write_csv(tmp_path / "shops.csv")
    model = zentroid.analyse(table).model
    with pytest.warns(zentroid.LeftOutWarning, match="--keep-rows"):
        assert model.assign(tmp_path / "shops.csv").height == 300


def test_a_mixtures_mean_does_not_give_a_lone_row_away():
    lone = pl.DataFrame({"visits": [77.7], "revenue": [9876.5], "age": [123.4]})
    table = pl.concat([three_groups(200)[0], lone])
    analysis = zentroid.analyse(table, method="mixture", k=4, outliers="keep", transform="none")
    preparation, assigner = analysis.model.saved.preparation, analysis.model.saved.assigner
    row = assigner.projection(preparation.scaled(lone.to_numpy()))
    assert np.linalg.norm(assigner.means - row, axis=1).min() > 0.1
    assert analysis.model.assign(table)["group"].equals(analysis.rows["group"]) and analysis.rows["group"][-1] == 4
