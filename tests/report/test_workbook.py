"""profile.xlsx holds what the result holds, as numbers, and users' text as text."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from examples import customers
from pytest import approx
from python_calamine import CalamineWorkbook

import zentroid
from zentroid.report.language import Language
from zentroid.report.subject import Subject
from zentroid.report.workbook import workbook


def cells(content, sheet=0):
    return (
        CalamineWorkbook.from_filelike(BytesIO(content)).get_sheet_by_index(sheet, load_merged_cells=False).to_python()
    )


def part(content, name):
    return ZipFile(BytesIO(content)).read(f"xl/{name}.xml").decode()


@pytest.fixture(scope="module")
def content(subscriber_result):
    return workbook(Subject(subscriber_result, Language("en")))


def test_every_column_stands_below_and_every_group_across(content, subscriber_result):
    lines = cells(content)
    assert [cell.split("\n")[0] for cell in lines[3][3:6]] == ["1", "2", "3"]
    assert {*subscriber_result.profiles, "churn", "revenue", "coin"} <= {line[0] for line in lines}
    assert "“customer_id”" in lines[-1][0]  # what is left out is named


def test_figures_indices_and_bases(content, subscriber_result):
    lines = cells(content)
    monthly = next(line for line in lines if line[1] == "Monthly")
    measure = next(m for m in subscriber_result.profiles["contract"].measures if m.level == "Monthly")
    assert monthly[2:6] == approx([measure.overall, *measure.values.values()])
    assert monthly[7:] == approx([100 * value / measure.overall for value in measure.values.values()])
    base = next(line for line in lines if line[0] == "Other columns")
    assert base[2:6] == [600, *(group.rows for group in subscriber_result.groups)]
    first = [line[0] for line in lines].index("satisfied")
    assert [line[1] for line in lines[first : first + 3]] == ["mean (1–5)", "Strongly disagree", "Disagree"]


def test_marks_stand_only_where_a_column_was_not_clustered(content):
    assert '" ▲"'.replace('"', "&quot;") in part(content, "styles") and 'state="frozen"' in part(
        content, "worksheets/sheet1"
    )
    only_clustered = zentroid.analyse(customers().drop("gruppe_wahr"))
    assert "▲&quot;" not in part(workbook(only_clustered.subject), "styles")


def test_users_text_stays_text():
    table = customers().rename({"besuche": "=1+1", "gruppe_wahr": "<r>x</r>"})
    content = workbook(zentroid.analyse(table, k=3, names=["=A1", "@b", "https://example.org"]).subject)
    assert {"=1+1", "<r>x</r>"} <= {line[0] for line in cells(content)}
    assert "<f>" not in part(content, "worksheets/sheet1") and "hyperlink" not in part(content, "worksheets/sheet1")


def test_one_workbook_in_place_of_the_folder_has_the_rows_too(tmp_path):
    analysis = zentroid.analyse(customers(), lang="de")
    content = analysis.save(tmp_path / "result.xlsx").read_bytes()
    assert cells(content)[0][0] == "270 Zeilen bilden 3 Gruppen"
    head, *rows = cells(content, 1)
    assert [row[head.index("group")] for row in rows] == analysis.rows["group"].to_list()
