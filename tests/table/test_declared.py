"""What SPSS, Stata and SAS files and typed frames declare."""

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from zentroid import InputError
from zentroid.table import Declared, open_table, read_table


@pytest.fixture
def survey(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame(
            {"sex": [1.0, 2.0, 9.0], "item": [1.0, 98.0, 2.0], "size": [1.5, 2.5, -1], "town": ["A", "", "B"]}
        ),
        str(tmp_path / "survey.sav"),
        column_labels={"item": "I like it"},
        variable_value_labels={"sex": {2: "female", 1: "male"}, "item": {1: "agree", 2: "unsure", 99: "refused"}},
        variable_measure={"sex": "nominal", "item": "ordinal", "size": "scale"},
        missing_ranges={"sex": [9], "item": [{"lo": 90, "hi": 99}], "size": [-1]},
    )
    return tmp_path / "survey.sav"


def test_spss_reaches_the_analysis_as_codes_with_its_declarations(survey):
    with open_table(survey) as table:
        assert table.parts[0].read().rows() == [(1, 1, 1.5, "A"), (2, None, 2.5, None), (None, 2, None, "B")]
    assert table.declared == {
        "sex": Declared(None, "nominal", {1: "male", 2: "female"}, (9,)),
        "item": Declared("I like it", "ordinal", {1: "agree", 2: "unsure"}, (98, 99)),
        "size": Declared(None, "scale", {}, (-1,)),
    }
    assert list(table.declared["sex"].value_labels) == [1, 2]


def test_read_table_shows_nominal_labels(survey):
    assert read_table(survey).rows() == [("male", 1, 1.5, "A"), ("female", None, 2.5, None), (None, 2, None, "B")]


def test_na_may_name_a_label(survey):
    assert read_table(survey, na={"item": "unsure"})["item"].to_list() == [1, None, None]


def test_user_missing_codes_are_written_back(survey, written):
    assert written(survey).read_text().splitlines()[1:] == ["male,1,1.5,A,0.5", "female,98,2.5,,0.5", "9,2,-1.0,B,0.5"]


def test_stata_keeps_its_lettered_missing_values(tmp_path, written):
    pyreadstat.write_dta(
        pd.DataFrame({"item": [1, "a", None, 2], "size": [1.5, 2.5, 3, 9]}),
        path := str(tmp_path / "survey"),
        column_labels={"item": "I like it"},
        variable_value_labels={"item": {1: "agree", "a": "refused"}},
        missing_user_values={"item": ["a"]},
    )
    with open_table(path) as table:
        assert table.declared == {"item": Declared("I like it", value_labels={1: "agree"})}
    assert written(path).read_text().splitlines()[2] == ".a,2.5,0.5"
    assert read_table(path)["item"].to_list() == read_table(written(path))["item"].to_list() == [1, None, None, 2]


@pytest.mark.parametrize(
    ("write", "options"), [("write_dta", {"version": 8}), ("write_xport", {}), ("write_por", {})], ids=str
)
def test_older_and_portable_formats(tmp_path, write, options):
    getattr(pyreadstat, write)(pd.DataFrame({"A": [1.0, None], "B": [1.5, 2.5]}), str(tmp_path / "t"), **options)
    assert read_table(tmp_path / "t").to_dict(as_series=False) == {"A": [1, None], "B": [1.5, 2.5]}


def test_a_damaged_sas_file_is_named(saved):
    with pytest.raises(InputError, match="as SAS data"):
        read_table(saved(bytes(12) + b"\xc2\xea\x81\x60" + bytes(99)))


def test_ordered_categories_declare_their_order():
    order = ["low", "mid", "high"]
    ordered = pd.DataFrame({"a": pd.Categorical(["high", "low"], order, ordered=True), "b": pd.Categorical(["x", "y"])})
    for frame in (ordered, pl.DataFrame({"a": ["high", "low"]}, {"a": pl.Enum(order)})):
        with open_table(frame) as table:
            assert list(table.declared) == ["a"]
            assert (table.declared["a"].level, list(table.declared["a"].value_labels)) == ("ordinal", order)
