"""A refit keeps the numbers and names of the groups that are still there."""

import numpy as np
import polars as pl
import pytest
from examples import three_groups

import zentroid

NAMES = ["Regulars", "Students", "Big spenders"]


@pytest.fixture(scope="module")
def january():
    return zentroid.analyse(three_groups(900)[0], names=NAMES)


def findings(analysis):
    return {finding["code"]: finding for finding in analysis.to_dict()["findings"]}


def test_two_months_with_a_tenth_moved_and_one_group_new(january):
    rng = np.random.default_rng(5)
    values = three_groups(900)[0].to_numpy() + rng.normal(size=(900, 3)) * [0.3, 20, 0]
    moved = rng.choice(900, 90, replace=False)
    values[moved] = values[rng.choice(900, 90)] + rng.normal(size=(90, 3)) * [0.3, 20, 1]
    newcomers = rng.normal([30, 3200, 25], [1.5, 120, 4], (500, 3))  # now the largest group
    february = zentroid.analyse(pl.DataFrame(np.r_[values, newcomers], january.model.columns), previous=january.model)

    assert list(february.names.values())[:3] == NAMES and list(february.names) == [1, 2, 3, 4]
    assert [group["new"] for group in february.to_dict()["groups"]] == [False, False, False, True]
    assert findings(february)["groups_new"]["groups"] == [4]
    stayed = np.setdiff1d(np.arange(900), moved)
    assert (february.rows["group"][stayed] == january.rows["group"][stayed]).all()
    assert set(february.rows["group"][900:]) == {4}
    assert np.sum(february.to_dict()["previous"]["table"]) == 1400


def test_numbers_survive_a_change_of_sizes(january):
    table, truth = three_groups(900)
    keep = (truth != 0) | (np.arange(900) % 4 == 0)
    again = zentroid.analyse(table.filter(keep), previous=january.model)
    assert again.rows["group"].equals(january.rows["group"].filter(keep))


def test_a_group_that_is_gone_does_not_pass_its_number_on(january):
    table, truth = three_groups(900)
    february = zentroid.analyse(table.filter(truth != 2), previous=january.model)
    assert findings(february)["groups_gone"]["names"] == ["Big spenders"]
    assert list(zentroid.analyse(table, previous=february.model).names) == [1, 2, 4]


def test_rows_without_a_group_do_not_count_as_moves(january):
    table = pl.concat([three_groups(900)[0], three_groups()[0].clear(2)])
    assert np.sum(zentroid.analyse(table, previous=january.model).to_dict()["previous"]["table"]) == 900


@pytest.mark.parametrize(
    "options", [{"k": 2}, {"k": 5, "scale": "robust", "pca": 2}, {"method": "ward", "k": 4, "na": 20}]
)
def test_the_same_table_gets_the_same_groups_without_repeating_the_options(options):
    table = three_groups()[0].with_columns(pl.col("visits").round())
    first = zentroid.analyse(table, **options)
    again = zentroid.analyse(table, previous=first.model)
    assert again.rows["group", "group_name"].equals(first.rows["group", "group_name"])
    assert zentroid.analyse(table, previous=again.model).names == first.names


@pytest.mark.parametrize("method", ["kmeans", "mixture", "medoids", "ward", "hdbscan"])
def test_merged_groups_stay_merged_when_the_data_moves(method):
    """The two that are merged are not the nearest, so no fit of two groups would give them."""
    (table, truth), k = three_groups(600), {} if method == "hdbscan" else {"k": 3}
    first = zentroid.analyse(table, method=method, merge=[(2, 3)], names=NAMES[:2], **k)
    keep = (truth != 0) | (np.arange(600) % 3 == 0)
    again = zentroid.analyse(table.filter(keep), previous=first)
    assert again.names == first.names and findings(again)["merged_again"]["groups"] == [2]
    assert again.rows["group"].eq_missing(first.rows["group"].filter(keep)).mean() > 0.98
    assert zentroid.analyse(table, previous=again).names == first.names
    assert zentroid.analyse(table, previous=again, k=3).result.k == 3


def test_a_chosen_number_of_groups_grows_by_a_new_one():
    table = three_groups(900)[0]
    newcomers = np.random.default_rng(0).normal([30, 3200, 25], [1.5, 120, 4], (200, 3))
    first = zentroid.analyse(table, k=4)
    again = zentroid.analyse(pl.concat([table, pl.DataFrame(newcomers, table.columns)]), previous=first.model)
    assert again.result.k == 5 and set(again.rows["group"][900:]) == {5}


def test_an_option_given_with_its_default_value_is_not_inherited():
    first = zentroid.analyse(three_groups()[0], scale="none", method="ward")
    again = zentroid.analyse(three_groups()[0], previous=first, scale="z", method="auto").result
    assert (again.method.name, again.totss) == ("kmeans", pytest.approx(900))


def test_weights_are_inherited_in_any_letter_case_unless_they_are_switched_off():
    table = three_groups()[0]
    first = zentroid.analyse(table.with_columns(w=np.arange(300) % 3 + 1), weights="w")
    assert zentroid.analyse(table.with_columns(W=2), previous=first).result.options.weights == "W"
    assert zentroid.analyse(table, previous=first, weights="").result.options.weights is None


def test_the_previous_model_is_not_overwritten(january, tmp_path):
    folder = january.save(tmp_path)
    with pytest.raises(zentroid.InputError, match="is an input"):
        zentroid.analyse(three_groups()[0], previous=folder).save(folder)


def test_a_generated_name_is_kept_only_while_its_columns_are_clustered():
    table = three_groups()[0]
    first = zentroid.analyse(table, lang="en")
    assert "revenue" in first.names[3] and "revenue" not in first.names[1]
    second = zentroid.analyse(table, previous=first, lang="de")
    assert second.names == first.names
    third = zentroid.analyse(table, previous=second, exclude="revenue", lang="en")
    assert third.names[1] == first.names[1] and not any("revenue" in name for name in third.names.values())
    own = zentroid.analyse(table, names=["a", "b", "high revenue"])
    assert zentroid.analyse(table, previous=own, exclude="revenue").names == own.names


def test_a_name_that_was_edited_in_the_file_is_always_kept(tmp_path):
    table = three_groups()[0]
    first = zentroid.analyse(table, lang="en")
    path = first.save(tmp_path) / "model.json"
    path.write_text(path.read_text().replace(f'"name": "{first.names[3]}"', '"name": "Gold"'))
    assert zentroid.analyse(table, previous=path, exclude="revenue").names[3] == "Gold"
