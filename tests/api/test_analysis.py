import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from examples import rings, three_groups

import zentroid

TABLE, TRUTH = three_groups()


@pytest.fixture(scope="module")
def analysis():
    return zentroid.analyse(TABLE, lang="en")


def test_every_kind_of_input_gives_the_same_groups(analysis, tmp_path):
    TABLE.write_csv(tmp_path / "t.csv")
    TABLE.write_parquet(tmp_path / "t.parquet")
    TABLE.write_excel(tmp_path / "t.xlsx")
    frames = [TABLE.lazy(), pd.DataFrame(TABLE.to_dict()), TABLE.to_numpy(), TABLE.rows()]
    for table in [*frames, *tmp_path.iterdir(), str(tmp_path / "t.csv")]:
        assert zentroid.analyse(table).rows["group"].equals(analysis.rows["group"])


def test_rows_keep_every_input_column_even_one_called_group():
    table = TABLE.with_columns(group=pl.lit("theirs"), distance=pl.col("age") * 2)
    rows = zentroid.analyse(table).rows
    assert rows[:, :5].rows() == table.rows()
    assert rows.columns[3:7] == ["group_input", "distance_input", "group", "group_name"]


def test_the_three_tables_agree(analysis):
    assert analysis.groups["size"].to_list() == np.bincount(TRUTH).tolist()
    assert (
        analysis.groups["name"].to_list()
        == analysis.rows.sort("group")["group_name"].unique(maintain_order=True).to_list()
    )
    assert analysis.sweep["k"].to_list()[:10] == list(range(1, 11))
    assert analysis.sweep["withinss"].is_sorted(descending=True)
    assert analysis.sweep["withinss"][2] == pytest.approx(analysis.groups["withinss"].sum())


def test_columns_called_like_those_of_the_groups_table_keep_their_centres():
    groups = zentroid.analyse(TABLE.rename({"visits": "size", "age": "size_z"})).groups
    assert groups["size"].sum() == 300 and groups["size_input"][0] == pytest.approx(20, abs=0.5)
    assert groups.width == 8 + 2 * 3


def test_the_paragraph_comes_in_either_language(analysis):
    assert "groups" in analysis.sentence() and "Gruppen" in analysis.sentence(lang="de")


def test_given_names_appear_everywhere(tmp_path):
    analysis = zentroid.analyse(TABLE, names=["Anna", "Berta", "Carla"])
    folder = analysis.save(tmp_path)
    for name in ("report.html", "rows.csv", "groups.csv", "result.json", "model.json"):
        assert "Berta" in (folder / name).read_text("utf-8")
    assert "Berta" in analysis.sentence() and "Berta" in analysis._repr_html_() and "Berta" in repr(analysis)
    assert json.loads((folder / "result.json").read_text("utf-8")) == analysis.to_dict()


def test_options_are_taken_as_people_write_them():
    for columns in ("age, visits", ("age", "visits"), pd.Index(["age", "visits"])):
        assert zentroid.analyse(TABLE, columns=columns, k=np.int64(2), na=-200).to_dict()["columns"] == [
            "age",
            "visits",
        ]


@pytest.mark.parametrize("method", ["ward", "single", "complete", "average", "dbscan", "hdbscan"])
def test_each_method_gives_sizes_that_agree_with_the_rows(method):
    analysis = zentroid.analyse(rings(), method=method)
    counted = analysis.rows.filter("fitted").drop_nulls("group")["group"].value_counts().sort("group")
    assert counted["count"].to_list() == analysis.groups["size"].to_list()
    assert analysis.rows["group"].null_count() == analysis.to_dict()["ungrouped"]


@pytest.mark.parametrize("rows", [2, 3, 5, 12])
@pytest.mark.parametrize("width", [1, 3])
def test_tiny_tables_are_analysed(rows, width):
    analysis = zentroid.analyse(np.random.default_rng(rows).normal(size=(rows, width)))
    assert analysis.rows["group"].null_count() == 0 and analysis.result.verdict != "separated"


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE.clear(), {}, "rows"),
        (TABLE.head(1), {}, "fewer than two rows"),
        (TABLE.head(5), {"k": 6}, "5 distinct rows"),
        (TABLE.with_columns(age=pl.col("age").shift(1, fill_value=np.inf)), {}, "age holds an infinite"),
        (TABLE, {"kmax": 4}, "k_max"),
        (TABLE, {"k": 2.5}, "whole number"),
        (TABLE, {"scale": "minmax"}, "z, z-sample, robust, common, none"),
        (TABLE, {"eps": 1}, "dbscan"),
        (TABLE, {"pca": 4}, "from 1 to 3"),
        (TABLE, {"names": ["a", "b"]}, "3 groups"),
        (TABLE, {"names": ["a", "a", "b"]}, "name of its own"),
        (TABLE, {"memory": "plenty"}, "2GB"),
        (TABLE, {"memory": "1MB"}, "at least"),
        (TABLE, {"previous": "nowhere.json"}, "nowhere.json"),
        ("nowhere.csv", {}, "nowhere.csv"),
    ],
)
def test_bad_input_names_cause_and_remedy(table, options, message):
    with pytest.raises(zentroid.InputError, match=message):
        zentroid.analyse(table, **options)


def test_a_frames_numbers_that_became_text_are_read_as_in_a_file():
    frame = pd.DataFrame(TABLE.to_dict()).astype({"age": object})
    frame.loc[3, "age"] = "-"
    frame["revenue"] = [f"{value:.2f} €".replace(".", ",") for value in frame["revenue"]]
    frame["postcode"], frame["tier"] = (8000 + np.arange(300) % 17).astype(str), pd.Categorical(np.arange(300) % 5 / 2)
    analysis = zentroid.analyse(frame)
    result = analysis.to_dict()
    assert analysis.rows["revenue"].to_list() == frame["revenue"].to_list()
    assert (result["columns"], result["rows_used"]) == (TABLE.columns, 299)
    frame.loc[4, "age"] = "unsure, ask"
    with pytest.raises(zentroid.InputError, match="unsure, ask"):
        zentroid.analyse(frame)


def test_column_names_are_never_patterns():
    table = TABLE.rename({"visits": "*"})
    analysis = zentroid.analyse(table, k=3)
    assert analysis.to_dict()["columns"] == table.columns and analysis.groups.columns[8] == "*"
    assert analysis.model.assign(table)["group"].equals(analysis.rows["group"])
    with pytest.raises(zentroid.InputError, match="Rename it"):
        zentroid.analyse(table.with_columns(pl.Series("^x$", ["a", "b"] * 150)))
