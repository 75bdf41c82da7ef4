import numpy as np
import polars as pl
import pytest
from examples import subscribers, three_groups

import zentroid
from zentroid.api.inspection import Query
from zentroid.table.limits import Budget


def test_outlines_leave_out_the_codes_for_missing():
    table = subscribers()[0].with_columns(months=pl.when(pl.int_range(600) < 60).then(-999).otherwise("months"))
    inspection = zentroid.analyse(table, na="months=-999").inspection
    months, contract, key = map(inspection.outline, ["months", "contract", "customer_id"])
    assert months.ends == (table["months"][60:].min(), table["months"].max())
    assert sum(months.counts) == 540 and months.missing == pytest.approx(0.1)
    assert dict(zip(contract.texts, contract.counts, strict=True)) == dict(table["contract"].value_counts().rows())
    assert key.counts == () and key.texts[0] == "C00000"


def test_numbers_are_found_with_either_decimal_mark():
    table = three_groups()[0]
    inspection, revenue = zentroid.analyse(table).inspection, str(table["revenue"][17])
    for search in revenue, revenue.replace(".", ","):
        assert [member.number for member in inspection.members(Query(search=search, page=9)).rows] == [18]


@pytest.mark.parametrize("streamed", [False, True])
def test_each_dot_is_its_own_row(streamed, tmp_path, monkeypatch):
    table = three_groups(1000)[0].with_columns(confidence=pl.lit("mine"))
    table.write_parquet(tmp_path / "table.parquet", row_group_size=200)
    if streamed:
        monkeypatch.setattr(Budget, "is_one_part", lambda *_: False)
        monkeypatch.setattr(Budget, "part_rows", lambda *_: 400)
    analysis = zentroid.analyse(tmp_path / "table.parquet")
    assert (analysis.inspection.members(Query()).searched < 1000) == streamed
    for place in range(0, 1000, 37):
        dot = analysis.inspection.dot(place)
        row = analysis.rows.row(dot.number - 1, named=True)
        assert [row[name] for name in table.columns[:3]] == analysis.result.picture.values[place].tolist()
        assert (dot.group, dot.cells["age"], dot.cells["confidence_input"]) == (row["group"], row["age"], "mine")


def test_moves_count_the_rows_of_both_solutions():
    table = three_groups()[0]
    three = zentroid.analyse(table)
    merged = three.with_options(k=5, merge="1+2")
    both = pl.DataFrame({"before": three.rows["group"], "now": merged.rows["group"]})
    expected = [[both.filter(before=i, now=j).height for j in (1, 3, 4, 5)] for i in (1, 2, 3)]
    assert np.array_equal(merged.inspection.moves_from(three.inspection).table, expected)
    assert zentroid.analyse(table.head(200)).inspection.moves_from(three.inspection) is None
