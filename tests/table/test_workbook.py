import datetime

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from zentroid import InputError
from zentroid.table import read_table

DAY = datetime.date(2025, 12, 31)


def test_native_numbers_are_never_reinterpreted(workbook):
    rows = [["native", "typed", "both"], [1.125, "1.125", 1.125], [2.25, "2,5", "1.125"], [3.375, "k.A.", "-2,5"]]
    assert read_table(workbook(data=rows)).rows() == [(1.125, 1125, 1.125), (2.25, 2.5, 1125), (3.375, None, -2.5)]


def test_cells_keep_their_types(workbook):
    table = read_table(
        workbook(
            data=[
                ["zip", "day", "n", "ok", "label"],
                ["01067", DAY, 1, True, "a"],
                [80331, DAY, 2, False, 7],
                ["04109", DAY, 3, True, "b"],
            ]
        )
    )
    assert table.row(1) == ("80331", DAY, 2, False, "7")
    assert table.dtypes == [pl.String, pl.Date, pl.Int64, pl.Boolean, pl.String]


def test_the_sheet_with_the_data_is_found_or_named(workbook):
    path = workbook(Cover=[["Report"], ["Year", 2025]], Data=[["Title"], [], ["a", "b"], [1, 2.5], [3, 4.5]], Empty=[])
    assert read_table(path).to_dict(as_series=False) == {"a": [1, 3], "b": [2.5, 4.5]}
    assert read_table(path, sheet="data", header_row=4).equals(read_table(path, sheet=2))
    with pytest.raises(InputError, match="Cover, Data, Empty"):
        read_table(path, sheet="Other")
    with pytest.raises(InputError, match="empty"):
        read_table(path, sheet="Empty")


def test_a_stray_cell_is_named_by_its_row(workbook):
    with pytest.raises(InputError, match=r"Line 5, column b: “ca\. 3”"):
        read_table(workbook(data=[["a", "b"], [1, 2.5], [3, 4.5], [5, "ca. 3"]]))


def test_a_workbook_comes_back_with_rows_and_groups(workbook, written):
    rows = [
        ["=name", "day", "share"],
        ["=1+1", DAY, 1.5],
        ["http://x", DAY, "k.A."],
        ["007", DAY, -2.5],
        ["Summe", None, -1],
    ]
    target = written(workbook(data=rows), {"share": "share_input"}, pl.DataFrame({"group": [1], "name": ["=2+2"]}))
    book = CalamineWorkbook.from_path(target)
    cells = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}
    assert cells == {
        "rows": [["=name", "day", "share_input", "share"], *([*row, 0.5] for row in rows[1:4])],
        "groups": [["group", "name"], [1, "=2+2"]],
    }


def test_markup_stays_text(workbook, written):
    target = written(workbook(data=[["a", "b"], [1, 2]]), added="<r><t>x</t></r>")
    assert read_table(target)["share"].to_list() == ["<r><t>x</t></r>"]
