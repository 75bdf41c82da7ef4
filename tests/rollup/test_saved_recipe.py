"""A model that was fitted with --by takes the next log, and a table that is rolled up already."""

import warnings

import polars as pl
import pytest
from rollup.logs import invoice_lines
from sklearn.metrics import adjusted_rand_score

import zentroid

LOG, KIND = invoice_lines()
pytestmark = pytest.mark.filterwarnings("ignore::zentroid.LeftOutWarning")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    analysis = zentroid.analyse(LOG, by="CustomerID", k=3)
    return analysis, analysis.save(tmp_path_factory.mktemp("fitted"))


def test_the_kinds_of_customer_are_found(fitted):
    assert adjusted_rand_score(KIND, fitted[0].rows["group"]) > 0.9
    assert fitted[0].to_dict()["key"] == "CustomerID"


def test_the_log_and_its_roll_up_get_their_groups_back(fitted):
    analysis, folder = fitted
    shouted = LOG.rename(str.upper).drop("CHANNEL")
    for table in (LOG, shouted, folder / "rows.csv", analysis.rows["amount", "orders", "recency_days"]):
        assert zentroid.load(folder).assign(table)["group"].equals(analysis.rows["group"])


def test_recency_counts_from_the_end_of_the_new_log(fitted):
    later = LOG.with_columns(pl.col("InvoiceDate").dt.offset_by("31d"))
    with warnings.catch_warnings():
        warnings.simplefilter("error", zentroid.DriftWarning)
        assert fitted[0].model.assign(later)["group"].equals(fitted[0].rows["group"])


def test_a_shorter_period_and_blank_customers_are_warned_of(fitted):
    with pytest.warns() as caught:
        fitted[0].model.assign(LOG.filter(pl.col("InvoiceDate").dt.year() == 2024))
    assert all(words in str([warning.message for warning in caught]) for words in ("covers 366 days", "left out"))


def test_a_table_that_is_neither_is_refused(fitted):
    with pytest.raises(zentroid.InputError, match=r"needs the column UnitPrice.*recency_days"):
        fitted[0].model.assign(LOG.drop("UnitPrice"))


def test_a_refit_takes_the_recipe_over(fitted):
    analysis, folder = fitted
    for table in (invoice_lines(seed=1)[0], folder / "rows.csv"):
        refit = zentroid.analyse(table, previous=folder)
        assert (refit.rows.height, refit.names) == (300, analysis.names)
        assert refit.model.assign(LOG).height == 300


def test_a_code_for_missing_cells_does_not_strike_computed_values():
    analysis = zentroid.analyse(LOG, by="CustomerID", k=3, na=["0"])
    assert 0 in analysis.rows["recency_days"]
    assert not analysis.rows["incomplete"].any()
    assert not analysis.model.assign(LOG)["incomplete"].any()
