"""Next month's file, read with what this month's settled."""

import msgspec
import polars as pl
import pytest

from zentroid import InputError
from zentroid.table import ReadOptions, Spelling, open_table

GERMAN = "name;sales;age\nAnn;1.250;41,5\nBob;3.750;38,5\n"


@pytest.fixture
def again(saved):
    def read(first, second, given=None, **options):
        def source(content):
            return saved(content) if isinstance(content, str | bytes) else content

        with open_table(source(first), ReadOptions(**options)) as table:
            stored = msgspec.json.encode(table.spelling)
        assert b"Ann" not in stored
        remembered = msgspec.json.decode(stored, type=Spelling)
        with open_table(source(second), ReadOptions(**given or {}), remembered=remembered) as table:
            if "sales" in table.strays:
                raise table.strays["sales"].error
            return table.parts[0].read().to_dict(as_series=False)

    return read


@pytest.mark.parametrize(
    ("second", "sales"),
    [
        ("name;sales;age\nCy;1.234;40\n", 1234),
        ("name;sales;age\nCy;1.234;40.5\n", 1.234),
        ("name;sales;age\nCy;1.5;40\n", 1.5),
        ("name,sales,age\nCy,1.234,40\n", 1.234),
    ],
)
def test_the_decimal_mark_settles_only_what_is_open(again, second, sales):
    assert again(GERMAN, second)["sales"] == [sales]


def test_an_option_wins(again):
    assert again(GERMAN, "name;sales;age\nCy;1.234;40\n", {"decimal": "."})["sales"] == [1.234]


def test_another_dialect_stays_ambiguous(again):
    with pytest.raises(InputError, match="--decimal"):
        again(GERMAN, "name\tsales\nCy\t1.234\n")


def test_a_given_mark_holds_against_columns_that_always_had_another(again):
    text = "sales,lat\n1.250,48.12345\n3.750,47.54321\n"
    assert again(text, text, decimal=",")["sales"] == [1250, 3750]


def test_each_column_remembers_its_own_mark(again):
    assert again("a;b\n1,5;1.5\n2,5;2.5\n", "A;B\n1.250;1.250\n") == {"A": [1250], "B": [1.25]}


def test_a_frame_remembers_its_mark(again):
    assert again(pl.DataFrame({"sales": ["1.250,5"]}), pl.DataFrame({"sales": ["1.250"]})) == {"sales": [1250]}


@pytest.mark.parametrize("second", ["x,y\n7,8\n10,20\n3,4\n", "10,20\n3,4\n", "Title\n\n\n10;20\n3;4\n"])
def test_the_header_is_found_on_any_line(again, second):
    sep = {"sep": ";"} if ";" in second else {}
    assert again("x,y\n7,8\n10,20\n1,2\n", second, sep, header_row=3) == {"10": [3], "20": [4]}


def test_a_table_without_a_header_keeps_its_first_row_unless_it_has_names_now(again):
    text = "2023,2024,2025\n1,2,3\n"
    assert again(text, text, header_row=0)["column_1"] == [2023, 1]
    assert again(text, "a,b,c\n1,2,3\n", header_row=0) == {"a": [1], "b": [2], "c": [3]}


@pytest.mark.parametrize("second", ["a:b\n5:6\n", "a,b\n5,6\n"])
def test_the_separator_holds_where_it_fits(again, second):
    assert again("a:b\n1:2\n3:4\n", second, sep=":") == {"a": [5], "b": [6]}


@pytest.mark.parametrize("encoding", ["koi8-r", "utf-8", "utf-16"])
def test_the_encoding_holds_unless_the_file_shows_another(again, encoding):
    text = "город;b\nКиев;1\n"
    assert again(text.encode("koi8-r"), text.encode(encoding), encoding="koi8-r") == {"город": ["Киев"], "b": [1]}


def test_an_encoding_that_cannot_be_detected_is_remembered_too(again):
    content = "Größe;b\n1;2\n".encode("palmos")
    assert list(again(content, content, encoding="palmos")) == ["Größe", "b"]


def test_the_sheet_of_the_same_name_is_read(again, workbook, tmp_path):
    old, new = [["a", "b"], [1, 2], [3, 5]], [["a", "b"], [7, 8]]
    first = workbook(Old=old, New=new).rename(tmp_path / "first.xlsx")
    assert again(first, first, sheet=2)["a"] == [7]
    assert again(first, workbook(New=[["Cover"]], Other=old), sheet=2)["a"] == [1, 3]
    assert again(first, "a;b\n1,5;2\n", sheet=2)["a"] == [1.5]
