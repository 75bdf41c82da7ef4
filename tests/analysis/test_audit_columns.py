"""Which columns are clustered, and on what scale."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from examples import three_groups

from zentroid import InputError, analyse
from zentroid.analysis.audit.columns import choose_columns
from zentroid.analysis.options import Options
from zentroid.table import open_table

N = 300
rng = np.random.default_rng(1)

SET_ASIDE = {
    "sorted number": (np.arange(N) + 1, "running_number"),
    "shuffled number": (rng.permutation(N) + 5000, "running_number"),
    "repeating number": (np.tile(np.arange(1, 61), 5), "running_number"),
    "CustomerID": (rng.choice(20_000, N, replace=False), "key"),
    "Kundennummer": (rng.choice(900_000, N, replace=False) + 100_000, "key"),
    "unnamed long key": (rng.choice(80_000_000, N, replace=False) + 10_000_000, "key"),
    "PLZ": (rng.integers(1000, 9999, N), "key"),
    "constant": (np.full(N, 3.5), "constant"),
    "rounded constant": (rng.choice([0.3, 0.1 + 0.2], N), "constant"),
    "Year_Birth": (rng.normal(1970, 12, N).round(), "year"),
    "season": (rng.integers(2007, 2010, N), "year"),
    "day": ([date(2020, 1, 1) + timedelta(int(days)) for days in rng.integers(0, 900, N)], "date"),
    "booked": (20240000 + 100 * rng.integers(1, 13, N) + rng.integers(1, 29, N), "date"),
    "town": (rng.choice(["Bern", "Chur"], N), "text"),
    "complained": (rng.integers(0, 2, N), "flag"),
    "member": (rng.choice(["ja", "nein"], N), "flag"),
    "region": (rng.integers(1, 4, N), "code"),
    "Kostenstelle": (rng.choice([4100, 4200, 4710, 5100, 6000], N), "code"),
    "product group": (rng.integers(1, 9, N), "code"),
    "StoreID": (rng.geometric(0.3, N), "code"),
    "KW": (rng.integers(1, 53, N), "code"),
    "VAT rate": (rng.choice([2.6, 8.1], N), "code"),
    "period": (rng.integers(1, 13, N) + 0.2026, "date"),
    "sparse": (np.where(rng.random(N) < 0.1, rng.normal(size=N), np.nan), "mostly_empty"),
}
KEPT = {
    "id_share": rng.normal(size=N),
    "number of calls": rng.poisson(3, N),
    "tiny": rng.normal(size=N) * 1e-12,
    "Likert": rng.integers(1, 6, N),
    "years with us": rng.integers(0, 30, N),
    "body mass": (rng.normal(4200, 800, N) // 25 * 25).astype(int),
    "income": rng.normal(52_000, 15_000, N).round(),
    "altitude": rng.normal(2000, 15, N).round(),
    "kW": rng.poisson(20, N),
    "visits per month": rng.poisson(4, N),
    "purchases in store": rng.poisson(4, N),
    "Anzahl Filiale": rng.poisson(4, N),
    "overtime": [timedelta(minutes=int(minutes)) for minutes in rng.integers(0, 900, N)],
    "far from zero": 1e9 + rng.normal(size=N),
}


def audit(frame, **options):
    with open_table(frame, Options(**options), 10**9) as table:
        return choose_columns(table.parts[0].read(), table, None, Options(**options))


def beside_measurements(name, values):
    return three_groups(N)[0].with_columns(pl.Series(name, values))


def feature(columns, name):
    return next(feature for feature in columns.variables if feature.name == name)


@pytest.mark.parametrize("name", SET_ASIDE)
def test_what_is_no_measurement_is_set_aside(name):
    values, reason = SET_ASIDE[name]
    columns = audit(beside_measurements(name, values))
    assert columns.set_aside == {name: reason}
    assert columns.findings[1].to_dict() == {"code": "set_aside", "reason": reason, "columns": [name]}


@pytest.mark.parametrize("name", KEPT)
def test_measurements_stay(name):
    assert audit(beside_measurements(name, KEPT[name])).set_aside == {}


@pytest.mark.parametrize("answers", [[0, 1], ["yes", "no"], [True, False], ["ja", "nein", "nein", "k.A."]])
def test_a_yes_no_survey_is_still_clustered(answers):
    survey = pl.DataFrame({"id": range(N)} | {f"q{i}": rng.choice(answers, N) for i in range(5)})
    assert audit(survey).set_aside == {"id": "running_number"}


def test_named_columns_overrule_the_audit():
    columns = audit(beside_measurements("region", SET_ASIDE["region"][0]), columns=["age", "region"])
    assert [feature.name for feature in columns.variables] == ["age", "region"]


@pytest.mark.parametrize("code", [-200, -1, 999, -999, 9999])
def test_missing_value_codes_are_found(code):
    values = np.where(rng.random(N) < 0.05, code, rng.normal(40, 5, N).round())
    assert feature(audit(beside_measurements("x", values)), "x").missing_codes == (code,)


def test_a_price_of_999_among_others_is_no_code():
    prices = rng.choice([199, 249, 399, 499, 699, 799, 899, 949, 999], N)
    assert feature(audit(beside_measurements("price", prices)), "price").missing_codes == ()


def test_giving_na_ends_the_guessing():
    values = np.r_[[999] * 10, [77] * 5, rng.normal(40, 5, N - 15)]
    assert feature(audit(beside_measurements("x", values), na=["77"]), "x").missing_codes == (77,)


def test_only_skewed_columns_are_logged():
    spending = np.r_[[0] * 10, rng.lognormal(5, 1.2, N - 10)]
    logged = [f.name for f in audit(beside_measurements("spending", spending)).variables if f.log_offset is not None]
    assert logged == ["spending"]
    assert feature(audit(beside_measurements("spending", spending), transform="none"), "spending").log_offset is None


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (pl.DataFrame({"a": ["x", "y", "z"]}), {}, "no column of numbers"),
        (three_groups()[0], {"columns": ["visit"]}, "no column visit"),
        (three_groups()[0], {"columns": ["age"], "compare": "age"}, "Choose one"),
        (beside_measurements("x", KEPT["id_share"]), {"transform": "log"}, "x has negative values"),
    ],
)
def test_refusals_name_their_cause(frame, options, message):
    with pytest.raises(InputError, match=message):
        audit(frame, **options)


def test_a_second_group_is_no_skewed_tail():
    two_groups = rng.normal(5, 1, N) + 10 * (rng.random(N) < 0.3)
    assert feature(audit(beside_measurements("x", two_groups)), "x").log_offset is None


def test_stray_text_stops_the_analysis_only_in_a_clustered_column(tmp_path):
    cells = [str(value) for value in KEPT["income"]]
    beside_measurements("income", [*cells[:100], "ask Tom", *cells[101:]]).write_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match="ask Tom"):
        analyse(tmp_path / "t.csv")
    assert analyse(tmp_path / "t.csv", exclude="income").rows["income"][100] == "ask Tom"


def test_a_credit_note_does_not_cancel_the_log():
    spending = np.r_[-20, rng.lognormal(5, 1.2, N - 1)]
    logged = feature(audit(beside_measurements("spending", spending)), "spending")
    assert logged.log_offset is not None
    assert np.all(np.diff(logged.terms(np.array([-9000.0, -20, 0, 20]))[0]) > 0)


def test_a_battery_of_three_point_items_stays():
    survey = pl.DataFrame({"age": KEPT["income"]} | {f"q{i}": rng.integers(1, 4, N) for i in range(6)})
    assert audit(survey).set_aside == {"age": "beside_battery"}


def test_items_on_one_scale_share_their_codes():
    survey = {f"q{i}": rng.integers(1, 6, N) for i in range(3)}
    survey["q0"][:9], survey["q1"][:9] = 8, 99
    columns = audit(pl.DataFrame(survey | {"visits": KEPT["number of calls"]}))
    assert [feature.missing_codes for feature in columns.variables] == [(8, 99)] * 3 + [()]


def test_the_dearest_plan_of_a_price_list_is_no_code():
    assert feature(audit(beside_measurements("price", rng.choice([9, 12, 15, 19, 99], N))), "price").missing_codes == ()
    coded = np.r_[[999] * 10, rng.normal(40, 5, N - 10)]
    assert feature(audit(beside_measurements("x", coded), na=[""]), "x").missing_codes == ()
