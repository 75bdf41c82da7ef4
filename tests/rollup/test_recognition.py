"""Without --by, a log and the repeated rows of one unit are pointed out, and nothing else is."""

import numpy as np
import polars as pl
import pytest
from rollup.logs import invoice_lines

import zentroid
from zentroid.cli import main


def repeated(name, units, rows, noise=0.1, apart=0):
    rng, unit = np.random.default_rng(0), np.repeat(np.arange(units), rows)
    means = rng.normal(size=(units, 4)) + apart * (np.arange(units) % 2)[:, None]
    return pl.DataFrame(rng.normal(means[unit], noise)).with_columns(pl.Series(name, [f"no. {u}" for u in unit]))


def pointers(analysis):
    return [finding for finding in analysis.to_dict()["findings"] if "--by" in finding["text"]]


def test_a_log_is_recognised_and_its_command_comes_first(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoice_lines(60)[0].write_csv("lines.csv")
    assert main(["analyse", "lines.csv", "--lang", "en", "-k", "2"]) == 0
    before_the_groups = capsys.readouterr().out.split("\n\n")[0]
    assert "zentroid analyse lines.csv --by CustomerID" in before_the_groups


def test_a_table_of_customers_is_no_log():
    assert pointers(zentroid.analyse(invoice_lines()[0].unique("CustomerID", maintain_order=True), k=2)) == []


@pytest.mark.parametrize(("name", "units", "rows"), [("site", 50, 10), ("patient", 14, 40), ("pair", 300, 2)])
def test_repeated_rows_are_no_groups(name, units, rows):
    analysis = zentroid.analyse(repeated(name, units, rows))
    assert [(finding["column"], finding["units"]) for finding in pointers(analysis)] == [(name, units)]
    assert analysis.result.verdict != "separated"


def test_groups_of_units_are_still_found():
    result = zentroid.analyse(repeated("firm", 120, 6, apart=6)).result
    assert (result.verdict, result.k) == ("separated", 2)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (repeated("region", 6, 100), {}),
        (repeated("species", 25, 20), {}),
        (repeated("site", 50, 10), {"compare": "site"}),
        (repeated("firm", 50, 10, noise=5), {}),
    ],
    ids=["few levels", "known classes", "compared", "no resemblance"],
)
def test_other_columns_are_no_units(table, options):
    assert pointers(zentroid.analyse(table, k=3, **options)) == []


def test_units_may_be_numbered():
    table = repeated("patient", 30, 20).with_columns(patient=100 + 7 * (pl.int_range(600) // 20))
    assert [finding["column"] for finding in pointers(zentroid.analyse(table))] == ["patient"]


def test_more_groups_than_units_can_be_asked_of_a_long_table():
    assert zentroid.analyse(repeated("patient", 12, 1100), k=15).result.k == 15
