"""Which columns are clustered, and on what scale."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from analysis.audited import N, audit, beside_measurements, clustered, finding, variable
from examples import three_groups

from zentroid import InputError, analyse
from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.audit.skew import is_skewed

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
    "customer_id": (np.r_[rng.integers(10_000, 10_090, N // 2), rng.integers(90_000, 90_090, N // 2)], "key"),
    "RespondentID": (rng.normal(5.7e9, 5e5, N).round(), "key"),
    "unnamed serial": (rng.normal(5.7e9, 5e5, N).round(), "key"),
    "SKU": (rng.zipf(1.3, N) % 5000, "key"),
    "id_cliente": (rng.lognormal(9, 1, N).round(), "key"),
    "Invoice No.": (rng.normal(5000, 300, N).round(), "key"),
    "custno": (rng.normal(5000, 300, N).round(), "key"),
    "zip": (rng.choice([0, 601, *rng.integers(1000, 99_999, 40)], N), "key"),
    "Postleitzahl": (rng.normal(50_000, 9000, N).round(), "key"),
    "Tracking No": (rng.normal(50_000, 900, N).round(), "key"),
    "Lieferant": (rng.choice(rng.integers(70_000, 79_999, 15), N), "code"),
    "Subject": (rng.integers(1, 80, N), "key"),
    "joined": (rng.normal(45_000, 300, N).round(), "date"),
    "aufgenommen": (rng.integers(44_000, 45_500, N), "date"),
    "Geburtsdatum": (rng.normal(28_000, 4000, N).round(), "date"),
    "seen": (rng.uniform(1.70e12, 1.73e12, N).round(), "date"),
    "last login": (rng.uniform(1.70e9, 1.73e9, N), "date"),
    "billed": ([f"{day} March 2025" for day in rng.integers(1, 31, N)], "date"),
    "Baujahr": (rng.normal(1965, 25, N).round(), "year"),
    "Cluster": (rng.integers(0, 6, N), "earlier_result"),
    "kmeans_label": (rng.choice(list("ABC"), N), "earlier_result"),
    "wt": (rng.lognormal(-0.04, 0.3, N), "survey_weight"),
    "Hochrechnungsfaktor": (rng.lognormal(6, 0.3, N), "survey_weight"),
    "sales_region": (rng.integers(1, 8, N), "code"),
    "Umsatzklasse": (rng.binomial(6, 0.5, N) + 1, "code"),
    "to": ([f"p{i}@example.org" for i in range(N)], "contact"),
    "erreichbar": ([f"+49 171 {i:07}" for i in range(N)], "contact"),
    "Telefon": (rng.integers(10**9, 2 * 10**9, N), "contact"),
    "wohnhaft": ([f"Lindenstraße {i}" for i in range(N)], "contact"),
    "said": ([f"I would like to see {i} more of these in stock" for i in range(N)], "free_text"),
    "village": ([f"place {i}" for i in rng.integers(0, 150, N)], "many_levels"),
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
    "account_balance": rng.lognormal(11, 0.4, N).round(),
    "no_of_employees": rng.integers(5, 300, N),
    "Mitarbeiter": rng.integers(5, 300, N),
    "Performance Index": rng.integers(10, 101, N),
    "purchases_store": rng.integers(0, 14, N),
    "returns_store": rng.poisson(5, N),
    "hours_per_year": rng.normal(1930, 35, N).round(),
    "ages in a quota sample": np.repeat(np.arange(20, 70), 6),
    "ikä": np.repeat(np.arange(20, 70), 6),
    "amount paid": rng.integers(10, 5000, N),
    "phone": rng.lognormal(4, 0.5, N).round(),
    "weight": rng.normal(75, 12, N),
    "Gehalt": rng.integers(38_000, 47_000, N),
    "reaction time": rng.lognormal(6, 0.3, N).round(),
    "fare INR": rng.integers(100, 5000, N),
    "COD": rng.integers(100, 5000, N),
    "post_weight": rng.normal(75, 12, N),
    "seed number": rng.poisson(12, N),
    "Duration (in seconds)": rng.lognormal(5, 0.5, N).round(),
    "cluster size": rng.poisson(6, N),
    "far from zero": 1e9 + rng.normal(size=N),
}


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
    assert clustered(columns) == ["age", "region"]


def test_only_skewed_columns_are_logged():
    spending = np.r_[[0] * 10, rng.lognormal(5, 1.2, N - 10)]
    logged = [f.name for f in audit(beside_measurements("spending", spending)).variables if f.log_offset is not None]
    assert logged == ["spending"]
    assert variable(audit(beside_measurements("spending", spending), transform="none"), "spending").log_offset is None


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
    assert variable(audit(beside_measurements("x", two_groups)), "x").log_offset is None


def test_stray_text_stops_the_analysis_only_in_a_clustered_column(tmp_path):
    cells = [str(value) for value in KEPT["income"]]
    beside_measurements("income", [*cells[:100], "ask Tom", *cells[101:]]).write_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match="ask Tom"):
        analyse(tmp_path / "t.csv")
    assert analyse(tmp_path / "t.csv", exclude="income").rows["income"][100] == "ask Tom"


def test_a_credit_note_does_not_cancel_the_log():
    spending = np.r_[-20, rng.lognormal(5, 1.2, N - 1)]
    logged = variable(audit(beside_measurements("spending", spending)), "spending")
    assert logged.log_offset is not None
    assert np.all(np.diff(logged.terms(np.array([-9000.0, -20, 0, 20]))[0]) > 0)


def test_a_battery_of_three_point_items_stays():
    survey = pl.DataFrame({"age": KEPT["income"]} | {f"q{i}": rng.integers(1, 4, N) for i in range(6)})
    assert audit(survey).set_aside == {"age": "beside_battery"}


def test_a_survey_weight_is_pointed_out():
    assert finding(audit(beside_measurements("Gewicht", SET_ASIDE["wt"][0])), "survey_weight") == {"column": "Gewicht"}


def test_ranks_are_no_running_numbers():
    ranks = {name: rng.permutation(N) + 1 for name in ("id", "wealth", "trade", "clergy", "lottery")}
    assert audit(pl.DataFrame(ranks)).set_aside == {"id": "running_number"}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("rows", [40, 300, 3000])
def test_an_array_of_counts_is_clustered_whole(rows, seed):
    rng = np.random.default_rng(seed)
    columns = audit(rng.poisson(rng.uniform(0.6, 5, 20), (rows, 20)))
    assert columns.set_aside == {}
    assert not any(each.missing_codes for each in columns.variables)


def test_the_order_of_rows_and_columns_does_not_matter():
    table = pl.DataFrame({name: values for name, (values, _) in SET_ASIDE.items()} | KEPT)
    first = audit(table)
    second = audit(table.sample(fraction=1, shuffle=True, seed=1).select(reversed(table.columns)))
    assert (first.set_aside, first.described, first.key) == (second.set_aside, second.described, second.key)
    assert set(first.variables) == set(second.variables)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"columns": "q_*"}, ["q_1", "q_2"]),
        ({"columns": "Q_?"}, ["q_1", "q_2"]),
        ({"columns": "revenue:q_1"}, ["revenue", "age", "q_1"]),
        ({"columns": "06:00:08:00"}, ["06:00", "07:00", "08:00"]),
        ({"columns": "x[*"}, ["x[a]", "x[*]"]),
        ({"columns": "x[*]"}, ["x[*]"]),
        ({"columns": "q_*", "exclude": "q_2"}, ["q_1"]),
        ({"columns": ["q_1", "age"], "exclude": "q_*"}, ["q_1", "age"]),
        ({"columns": "q_*", "outcomes": "q_2"}, ["q_1"]),
        ({"columns": ["q_1", "q_2"], "outcomes": "q_2"}, ["q_1", "q_2"]),
        ({"exclude": ["q_1:x[*]"]}, ["visits", "revenue", "age"]),
    ],
)
def test_patterns_and_ranges(options, expected):
    more = {name: rng.normal(size=N) for name in ("q_1", "q_2", "06:00", "07:00", "08:00", "x[a]", "x[*]")}
    table = beside_measurements("id", np.arange(N)).with_columns(**more)
    assert clustered(audit(table, **options)) == expected


def test_a_key_is_clustered_only_where_it_is_named_itself():
    table = beside_measurements("id", np.arange(N))
    assert audit(table, columns="*").set_aside == {"id": "running_number"}
    assert clustered(audit(table, columns=["id", "age"])) == ["id", "age"]


def test_a_named_column_of_many_numbers_is_no_category_for_a_hint():
    assert variable(audit(beside_measurements("day", rng.integers(1, 90, N)), columns="day"), "day").type == "number"


def test_outcomes_describe_the_groups():
    table = beside_measurements("churn", rng.choice(["yes", "no"], N)).with_columns(mail=pl.Series(SET_ASIDE["to"][0]))
    columns = audit(table, outcomes=["churn", "rev*"])
    assert (columns.outcomes, clustered(columns)) == (("churn", "revenue"), ["visits", "age"])
    assert columns.types == {"visits": "number", "age": "number", "revenue": "number", "churn": "category"}
    assert columns.set_aside == {"revenue": "outcome", "churn": "outcome", "mail": "contact"}
    with pytest.raises(InputError, match="--outcomes needs"):
        audit(table, outcomes="mail")


def test_the_rows_of_an_earlier_analysis_are_analysed_alike():
    table = beside_measurements("role", rng.choice(["buyer", "seller"], N))
    rows = analyse(table, method="mixture").rows
    columns = audit(rows)
    assert "probability" in rows.columns
    assert (clustered(columns), list(columns.described)) == (["visits", "revenue", "age"], ["role"])
    assert clustered(audit(rows, columns=["age", "distance"])) == ["age", "distance"]


def test_a_tail_is_logged_however_long_it_is_but_a_distant_group_is_not():
    rng = np.random.default_rng(0)
    tail, group = np.exp(rng.exponential(1.5, 500) ** 1.3 + rng.normal(0, 0.2, 500)), rng.lognormal(0, 0.3, 500)
    group[:60] *= rng.lognormal(5, 0.5, 60)
    assert [is_skewed(Distribution.of(values)) for values in (tail, group)] == [True, False]


def test_a_copy_in_other_units_counts_once_whatever_the_order():
    table = three_groups()[0].with_columns(
        charge=(pl.col("revenue") * 0.17).round(),
        younger=100 - pl.col("age"),
        alike=pl.col("visits") + 0.05 * pl.col("age"),
    )
    for columns in table.columns, table.columns[::-1]:
        assert audit(table.select(columns)).set_aside == {"charge": "copy", "younger": "copy"}


def test_a_count_that_nearly_all_rows_share_only_describes_unless_most_columns_are_like_it():
    table = three_groups(900)[0]
    rare = {f"returns_{j}": np.roll(np.r_[1, 2, 4, 7, np.zeros(table.height - 4)], 9 * j) for j in range(8)}
    assert audit(table.with_columns(returns=rare["returns_0"])).set_aside == {"returns": "nearly_constant"}
    assert "nearly_constant" not in audit(table.with_columns(**rare)).set_aside.values()


def test_a_common_word_among_a_few_whole_numbers_is_a_class(tmp_path):
    table = three_groups()[0]
    table.with_columns(grade=np.resize(["9", "10", "11", "12"] * 5 + ["other"], table.height)).write_csv(
        tmp_path / "t.csv"
    )
    assert analyse(tmp_path / "t.csv").to_dict()["types"]["grade"] == "category"


def test_a_code_beside_its_text_counts_once():
    answers = {name: rng.choice(["north", "south", "west"], N) for name in ("region", "origin", "branch")}
    table = pl.DataFrame(answers).with_columns(region_code=pl.col("region").rank("dense") * 10)
    assert audit(table).set_aside == {"region_code": "copy"}
