import datetime

import polars as pl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from zentroid import InputError
from zentroid.table import Declared, open_table, read_table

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


@pytest.fixture
def edited(tmp_path):
    """A small workbook, after a function has changed its sheet."""

    def save(edit):
        with xlsxwriter.Workbook(tmp_path / "edited.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([["region", "a", "b"], ["N", 1067, 0.5], [None, 4109, 0.25], ["S", 9, 0.75]]):
                sheet.write_row(number + 1, 1, row)
            edit(book, sheet)
        return tmp_path / "edited.xlsx"

    return save


def opened(path):
    with open_table(path) as table:
        return table, table.parts[0].read(), {finding.code: finding.values for finding in table.findings}


def test_hidden_rows_and_columns_are_read_and_reported(edited):
    def hide(book, sheet):
        sheet.set_row(3, options={"hidden": True})
        sheet.set_column(2, 2, options={"hidden": True})

    _, frame, findings = opened(edited(hide))
    assert frame["a"].to_list() == [1067, 4109, 9]
    assert (findings["hidden_rows"], findings["hidden_columns"]) == ({"count": 1, "lines": [4]}, {"columns": ["a"]})


def test_a_merged_cell_fills_its_rows_but_makes_no_new_ones(edited):
    def merge(book, sheet):
        sheet.merge_range("B3:B4", "N")
        sheet.merge_range("B5:B6", "S")
        sheet.write_row("B7", ["W", 20, 0.1])

    assert opened(edited(merge))[1]["region"].to_list() == ["N", "N", "S", "W"]


@pytest.mark.parametrize("stored", [0, ""])
def test_uncalculated_formulas_are_named_as_the_cause(edited, stored):
    def add(book, sheet):
        sheet.write("E2", "c")
        for line in (3, 4, 5):
            sheet.write_formula(f"E{line}", f"=C{line}*2", None, stored)
        sheet.write("B6", "Summe")
        sheet.write_formula("C6", "=SUM(C3:C5)", None, stored)

    table, frame, findings = opened(path := edited(add))
    assert (list(table.strays), findings["uncalculated"]) == (["c"], {"columns": ["c"]})
    assert frame["c"].to_list() == [None] * 3
    with pytest.raises(InputError, match="Line 3, column c: the formula was never calculated"):
        read_table(path)


def test_a_calculated_zero_is_a_value(edited):
    def add(book, sheet):
        sheet.write_formula("C3", "=1-1", None, 0)
        sheet.write_formula("C4", "=1+1", None, 2)

    assert read_table(edited(add))["a"].to_list() == [0, 2, 9]


def test_number_formats_are_declared_and_written_back(edited, written):
    def style(book, sheet):
        sheet.write_column("C3", [1067, 4109, 9], book.add_format({"num_format": "00000"}))
        sheet.write_column("D3", [0.5, 0.25, 0.75], book.add_format({"num_format": "0%"}))

    for path in (edited(style), written(edited(style))):
        table, frame, _ = opened(path)
        assert table.declared == {"a": Declared(number_format="00000"), "b": Declared(number_format="0%")}
        assert frame.row(0)[1:3] == (1067, 0.5)


@pytest.mark.parametrize(
    ("code", "is_key", "is_percentage"),
    [
        *[("00000", True, False), (r"000\-00\-0000", True, False), ('"K"0000', True, False), ("0.0%", False, True)],
        *[("0", False, False), ("0.00", False, False), ('0" %"', False, False), ("#,##0", False, False)],
    ],
)
def test_what_a_number_format_marks(code, is_key, is_percentage):
    declared = Declared(number_format=code)
    assert (declared.is_key, declared.is_percentage) == (is_key, is_percentage)
