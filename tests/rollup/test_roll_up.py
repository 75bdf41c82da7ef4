"""What a log or a panel rolls up to, however it is spelt and however it is read."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from rollup.logs import invoice_lines, naive

import zentroid
from zentroid.analysis.options import Options
from zentroid.analysis.rollup.stage import roll_up_for
from zentroid.api.progress import Progress
from zentroid.api.source import opened
from zentroid.blocks.disk import DiskBlocks
from zentroid.table import FramePart, table_of_parts

LOG = invoice_lines()[0]
FIGURES = ["recency_days", "orders", "amount"]


def rolled(table, **given):
    options = Options.given(given)
    with opened(table, options, Progress(), roll_up=roll_up_for(options, None)) as source:
        findings = {finding.code: finding.values for finding in source.table.findings}
        return pl.concat(part.read() for part in source.table.parts), source.recipe, findings


UNITS = rolled(LOG, by="CustomerID")[0]


def test_a_log_rolls_up_as_the_naive_twin_does():
    assert UNITS["CustomerID", *FIGURES, "tenure_days", "Channel"].rows() == list(naive(LOG))
    assert "Product" not in UNITS.columns


@pytest.mark.parametrize("time_of_day", [0, 0.75])
def test_a_spreadsheets_day_numbers_are_dates(time_of_day):
    serials = (pl.col("InvoiceDate") - date(1899, 12, 30)).dt.total_days() + time_of_day
    units, _, findings = rolled(LOG.with_columns(serials), by="CustomerID")
    assert units.equals(UNITS) and findings["log_dates"]["first"] == str(LOG["InvoiceDate"].min())


def test_a_code_stays_a_category_after_the_roll_up():
    log = LOG.with_columns(store_code=pl.col("CustomerID") % 5 * 10 + 101)
    first = zentroid.analyse(log, by="CustomerID", columns=["amount", "orders", "store_code"], k=2)
    assert first.result.types["store_code"] == "category"
    typed = first.with_options(types={"orders": "cycle:7"})
    assert zentroid.analyse(log, previous=typed).result.types == typed.result.types


def test_columns_are_named_in_any_letter_case():
    assert rolled(LOG, by="customerid", amount=["quantity", "UNITPRICE"], date="invoicedate")[0].equals(UNITS)


def test_what_was_taken_and_left_out_is_said():
    findings = rolled(LOG, by="CustomerID")[2]
    assert findings["log_amounts"]["columns"] == ["Quantity", "UnitPrice"]
    assert (findings["log_orders"]["invoice"], findings["log_dates"]["column"]) == ("InvoiceNo", "InvoiceDate")
    assert findings["blank_units"]["count"] == 40
    assert findings["returns"]["count"] == (LOG.drop_nulls()["Quantity"] < 0).sum()
    assert findings["other_columns"]["dropped"] == ["Product"]


@pytest.mark.parametrize("memory", [10**9, 10**6], ids=["together", "in buckets"])
def test_parts_and_the_order_of_the_lines_change_nothing(memory, tmp_path):
    parts = [FramePart(part) for part in LOG.sample(fraction=1, shuffle=True, seed=1).iter_slices(900)]
    blocks = DiskBlocks([lambda numbered=numbered: numbered for numbered in enumerate(parts)], tmp_path)
    roll_up = roll_up_for(Options(by="CustomerID"), None)
    table, _ = roll_up(table_of_parts(parts, LOG.height, LOG.schema), blocks, memory)
    assert pl.concat(part.read() for part in table.parts).equals(UNITS)


def test_a_dask_frame_gives_the_same():
    import dask.dataframe
    import pandas as pd

    frame = pd.DataFrame(LOG.cast({"InvoiceDate": pl.Datetime}).to_dict(as_series=False))
    assert rolled(dask.dataframe.from_pandas(frame, npartitions=4), by="CustomerID")[0].equals(UNITS)


def test_a_german_export_with_stray_cells_gives_the_same(tmp_path):
    row = pl.int_range(pl.len())
    LOG.select(
        pl.col("InvoiceNo").alias("Rechnungs-Nr."),
        pl.col("CustomerID").cast(pl.String).fill_null("k.A.").alias("Kundennummer"),
        pl.col("InvoiceDate").dt.offset_by("3d").dt.strftime("%d.%m.%Y").alias("Lieferdatum"),
        pl.col("InvoiceDate").dt.strftime("%d.%m.%Y 14:30").alias("Rechnungsdatum"),
        pl.col("Quantity").alias("Menge"),
        pl.col("UnitPrice").alias("Einzelpreis (€)"),
        pl.when(row == 700)
        .then(pl.lit("siehe Notiz"))
        .otherwise((pl.col("UnitPrice") * 37).cast(int).cast(pl.String))
        .alias("Gewicht"),
    ).write_csv(tmp_path / "log.csv", separator=";", decimal_comma=True)
    units, recipe, _ = rolled(tmp_path / "log.csv", by="Kundennummer")
    assert recipe.needed == ["Kundennummer", "Rechnungsdatum", "Rechnungs-Nr.", "Menge", "Einzelpreis (€)"]
    assert units["Kundennummer", *FIGURES].rows() == UNITS["CustomerID", *FIGURES].rows()
    assert zentroid.analyse(tmp_path / "log.csv", by="Kundennummer", k=3).model.columns == FIGURES
    with pytest.raises(zentroid.InputError, match="siehe Notiz"):
        zentroid.analyse(tmp_path / "log.csv", by="Kundennummer", columns=["orders", "Gewicht"])


def test_american_dates_are_told_from_all_the_lines():
    log = LOG.with_columns(pl.col("InvoiceDate").dt.strftime("%m/%d/%Y 8:26 AM"))
    assert rolled(log, by="CustomerID")[0].equals(UNITS)


def test_returns_blanks_and_missing_cells():
    log = pl.DataFrame(
        [
            ("a", "1", date(2025, 1, 1), 0.1),
            ("a ", "1", date(2025, 1, 1), 0.2),
            ("a", "C2", date(2025, 1, 9), -0.3),
            ("a", "C2", date(2025, 1, 9), 0.0),
            ("b", "C3", date(2025, 1, 8), -5.0),
            ("c", None, date(2025, 1, 3), 1.0),
            ("c", "", date(2025, 1, 4), None),
            ("c", "6", None, 2.0),
            ("", "7", date(2025, 1, 11), 4.0),
            ("NULL", "8", date(2025, 1, 2), 4.0),
        ],
        ["customer", "invoice_no", "date", "total"],
        orient="row",
    )
    units, recipe, findings = rolled(log, by="customer")
    assert units["customer", *FIGURES].rows() == [("a", 10, 1, 0.0), ("b", 10, 0, -5.0), ("c", 7, 3, 3.0)]
    counts = [findings[code]["count"] for code in ("blank_units", "returns", "undated_rows", "unpriced_rows")]
    assert (counts, findings["returns"]["only"], recipe.days) == ([2, 2, 1, 1], 1, 11)


def test_without_invoices_each_day_is_an_order():
    log = LOG.filter(pl.col("Quantity") > 0).drop("InvoiceNo")
    days = log.drop_nulls().group_by("CustomerID").agg(pl.n_unique("InvoiceDate")).sort("CustomerID")["InvoiceDate"]
    assert rolled(log, by="CustomerID")[0]["orders"].to_list() == days.to_list()


def test_negative_amounts_are_no_returns_where_they_are_the_rule():
    units, _, findings = rolled(LOG.with_columns(-pl.col("Quantity").abs()), by="CustomerID")
    assert units["orders"].sum() == LOG.drop_nulls()["InvoiceNo"].n_unique()
    assert "returns" not in findings


def test_a_line_total_is_preferred_and_an_invoice_total_is_never_summed():
    line = pl.col("Quantity") * pl.col("UnitPrice")
    assert rolled(LOG.with_columns(Sales=0.9 * line), by="CustomerID")[1].amount == ("Sales",)
    repeated = LOG.with_columns(Total=line.sum().over("InvoiceNo"))
    assert rolled(repeated, by="CustomerID")[1].amount == ("Quantity", "UnitPrice")
    with pytest.raises(zentroid.InputError, match="repeats an invoice's total"):
        rolled(repeated.drop("UnitPrice"), by="CustomerID")


def test_options_name_the_columns_that_are_not_plain():
    log = LOG.rename({"InvoiceNo": "doc", "InvoiceDate": "t", "Quantity": "q", "UnitPrice": "p"})
    log = log.select(pl.col("t").dt.offset_by("1mo").alias("u"), pl.all())
    assert rolled(log, by="CustomerID", amount=["q", "p"], date="t", invoice="doc")[0][FIGURES].equals(UNITS[FIGURES])


def test_visits_without_amounts_give_recency_and_orders():
    assert rolled(LOG["CustomerID", "InvoiceDate", "Channel"], by="CustomerID")[0].columns[1:3] == FIGURES[:2]


def test_a_column_gives_way_to_a_new_one_of_its_name():
    units = rolled(LOG.with_columns(orders=pl.col("UnitPrice") / 2), by="CustomerID")[0]
    assert units["orders"].equals(UNITS["orders"])
    assert "orders_input" in units.columns


def panel():
    rng, firm = np.random.default_rng(0), np.repeat(np.arange(80), 12)
    return pl.DataFrame(
        {
            "firm": firm,
            "year": np.tile(np.arange(2010, 2022), 80),
            "date": [date(year, 12, 31) for year in range(2010, 2022)] * 80,
            "revenue": rng.normal(100 + firm, 5),
            "staff": np.where(rng.random(960) < 0.05, -999, rng.normal(50, 9, 960).round()),
            "sector": np.array(["trade", "industry"])[firm % 2],
            "remark": [f"remark {row}" for row in range(960)],
        }
    ).filter(pl.col("year") >= 2010 + pl.col("firm") % 5)


def test_a_panel_rolls_up_to_means_without_its_codes_for_missing():
    units = rolled(panel(), by="firm")[0]
    means = panel().group_by("firm").agg(pl.mean("revenue"), pl.col("staff").replace(-999, None).mean()).sort("firm")
    assert units.columns == ["firm", "rows", "revenue", "staff", "sector"]
    assert np.allclose(units["firm", "revenue", "staff"], means)
    assert zentroid.analyse(panel(), by="firm").model.columns == ["revenue", "staff"]


def test_amount_decides_between_log_and_panel():
    assert rolled(panel(), by="firm", amount="revenue")[1].is_log
    assert not rolled(LOG, by="CustomerID", amount="")[1].is_log


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (LOG, {"by": "customer"}, "no column customer"),
        (LOG, {"amount": "Quantity"}, "Give --by"),
        (LOG, {"by": "CustomerID", "types": {"Chanel": "category"}}, "no column Chanel"),
        (LOG, {"by": "CustomerID", "amount": "Channel"}, "Channel holds no amounts"),
        (LOG, {"by": "CustomerID", "date": "Channel"}, "is not a date"),
        (LOG, {"by": "CustomerID", "date": "UnitPrice"}, "is not a date"),
        (LOG.with_columns(CustomerID=None), {"by": "CustomerID"}, "is empty"),
        (LOG.clear(), {"by": "CustomerID"}, "is empty"),
        (LOG.with_columns(LOG["InvoiceDate"].cast(str).scatter(900, "soon")), {"by": "CustomerID"}, "“soon”"),
        (LOG.with_columns(LOG["UnitPrice"].cast(str).scatter(900, "free")), {"by": "CustomerID"}, "free"),
        (LOG.with_columns(LOG["UnitPrice"].clone().scatter(900, np.inf)), {"by": "CustomerID"}, "Price holds an inf"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(zentroid.InputError, match=message):
        zentroid.analyse(table, **options)


def test_amounts_are_logged_although_many_units_have_only_returns():
    rng = np.random.default_rng(0)
    amounts = rng.lognormal(4, 1.3, 400) * np.where(np.arange(400) % 12, 1, -0.1)
    log = pl.DataFrame({"customer": np.arange(400) % 300, "invoice_no": np.arange(400), "amount": amounts})
    findings = zentroid.analyse(log, by="customer", k=3).to_dict()["findings"]
    assert any(finding["code"] == "logged" and "amount" in finding["columns"] for finding in findings)
