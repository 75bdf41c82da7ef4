from datetime import date, datetime

import polars as pl
import pytest

from zentroid import InputError
from zentroid.table import DateFormat, date_format, holds_dates


def parsed(cells, remembered=None):
    column = pl.Series("day", cells)
    return column.to_frame().select(date_format(column, remembered).parse(pl.col("day"), column.dtype))["day"].to_list()


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-12-31", "2025/12/31", "31.12.2025", "31. 12. 2025", "31.12.25", "31/12/2025", "12/31/25", "31-12-2025"),
        *("31-Dec-2025", "Dec 31, 2025", "31. Dezember 2025", "20251231", 20251231, date(2025, 12, 31)),
    ],
)
def test_dates(cell):
    assert holds_dates(pl.Series([cell]))
    assert parsed([cell, None]) == [datetime(2025, 12, 31), None]


@pytest.mark.parametrize(
    "cell",
    [
        *("12/31/2025 20:26", "12/31/2025 8:26:00 PM", "2025-12-31T20:26:00.123+05:30", "31.12.2025, 20:26 Uhr"),
        datetime(2025, 12, 31, 20, 26),
    ],
)
def test_times(cell):
    assert parsed([cell]) == [datetime(2025, 12, 31, 20, 26)]


@pytest.mark.parametrize(("other", "month"), [("13/02/2025", 2), ("02/13/2025", 1)], ids=["day first", "month first"])
def test_one_date_settles_the_order_for_all(other, month):
    assert parsed(["01/02/2025", "NA", other, "2025-03-04"]) == [
        datetime(2025, month, 3 - month),
        None,
        datetime(2025, 2, 13),
        datetime(2025, 3, 4),
    ]


def test_an_open_order_is_refused_unless_it_is_remembered():
    assert holds_dates(pl.Series(["01/02/2025"]))
    with pytest.raises(InputError, match=r"day: in “01/02/2025” the day or the month"):
        parsed(["01/01/2025", "01/02/2025"])
    assert parsed(["01/02/2025"], DateFormat(day_first=False)) == [datetime(2025, 1, 2)]
    assert parsed(["01.02.2025"], DateFormat(day_first=False)) == [datetime(2025, 2, 1)]


@pytest.mark.parametrize("cell", ["soon", "31/02/2025", "12/31/2025"])
def test_a_cell_that_is_no_date_is_named(cell):
    with pytest.raises(InputError, match=f"“{cell}” is not a date"):
        parsed(["30/12/2025", "31/12/2025", cell])


@pytest.mark.parametrize("cells", [["a", "b"], [1, 2], [20259999], [1.5], ["10.0.0.1"], ["1.2.3"], [None], ["NA"]])
def test_other_columns_hold_no_dates(cells):
    assert not holds_dates(pl.Series(cells))
