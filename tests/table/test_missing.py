import polars as pl
import pytest

from zentroid import InputError
from zentroid.table import ReadOptions, Spelling, na_for, open_table, read_table

SURVEY = "q5_a;q5_b;q7;nps;town\n1;weiss nicht;9;9;weiss nicht\nweiss nicht;2;3;NA;Bern\n3;NA;2;7;Chur\n"
NA = ["q7=9", "q5_*=weiss nicht"]
READ = {
    "q5_a": [1, None, 3],
    "q5_b": [None, 2, None],
    "q7": [None, 3, 2],
    "nps": [9, None, 7],
    "town": ["weiss nicht", "Bern", "Chur"],
}


@pytest.mark.parametrize("na", [NA, {"q7": 9, "Q5_*": ["weiss nicht"]}])
def test_values_are_missing_in_their_own_columns_only(read, saved, workbook, na):
    assert read(SURVEY, na=na) == READ
    frame = pl.read_csv(saved(SURVEY), separator=";")
    for source in (frame, workbook(data=[frame.columns, *frame.rows()])):
        assert read_table(source, na=na).to_dict(as_series=False) == READ


def test_a_word_is_a_stray_in_other_columns(read):
    with pytest.raises(InputError, match="column q5_b: “weiss nicht”"):
        read(SURVEY, na=["q5_a=weiss nicht"])


def test_a_row_of_missing_answers_stays(read):
    assert read("a;b\n1;2\nnix;nix\n3;5\n", na=["*=nix"]) == {"a": [1, None, 3], "b": [2, None, 5]}


def test_typed_files_take_words_and_numbers_and_hand_them_back(tmp_path):
    frame = pl.DataFrame({"x": pl.Series([99.9, 1], dtype=pl.Float32), "kind": ["?", "b"]})
    frame.write_parquet(path := tmp_path / "t.parquet")
    with open_table(path, ReadOptions(na=["x=99.9", "kind=?"])) as table:
        assert table.parts[0].read().rows() == [(None, None), (1, "b")]
        assert table.parts[0].original().equals(frame)


@pytest.mark.parametrize(
    ("na", "values"),
    [
        (None, {}),
        (["q[1]=9"], {"q[1]": ["9"]}),
        (["q?=9", "q1=8"], {"q1": ["9", "8"]}),
        (["a=b=c"], {"a=b": ["c"]}),
        (["q1="], {"q1": [""]}),
        ([">=9", "q1=8"], {"q1": [">=9", "8"], "q[1]": [">=9"], "a=b": [">=9"]}),
    ],
)
def test_the_entries_for_each_column(na, values):
    assert na_for(na, ["q1", "q[1]", "a=b"]) == values


def test_an_unknown_column_is_refused_unless_the_entry_is_from_an_earlier_table(saved):
    with pytest.raises(InputError, match="q77=9 names no column"):
        read_table(saved(SURVEY), na=["q77=9"])
    with open_table(saved(SURVEY), ReadOptions(na=["q77=9"]), remembered=Spelling()) as table:
        assert table.rows == 3
