"""Names speak in the table's own terms, in both languages."""

import calendar
import re

import numpy as np
import polars as pl
import pytest
from examples import load_curves, subscribers, three_groups, towns

import zentroid
from zentroid.report.labels import labels
from zentroid.report.language import Language
from zentroid.report.names import grammar
from zentroid.report.subject import Subject

ENGLISH, GERMAN = Language("en"), Language("de")


def names(result, language=ENGLISH):
    return list(Subject(result, language).names.values())


def test_numbers(customer_result, penguin_result):
    assert "short bill" in names(penguin_result)[0]
    assert names(customer_result, GERMAN) == [
        "viele Besuche, mittlerer Umsatz",
        "wenige Besuche, niedriger Umsatz",
        "wenige Besuche, hoher Umsatz",
    ]


@pytest.mark.parametrize(
    ("columns", "english", "german"),
    [
        (["contract", "internet"], "monthly contract, Fibre", "Contract: Monthly, Fibre"),
        (["satisfied", "internet"], "satisfied: Disagree, Fibre", "satisfied: Disagree, Fibre"),
        (["contract", "paperless"], "monthly contract, paperless", "Contract: Monthly, paperless"),
        (["hour"], r"hour around 23:\d\d", r"Hour um 23:\d\d"),
    ],
)
def test_levels_and_cycles(columns, english, german):
    table = subscribers()[0]
    result = zentroid.analyse(table, columns=columns, types={"hour": "cycle:24"}, k=3, method="kmeans").result
    assert re.fullmatch(english, names(result)[0]) and re.fullmatch(german, names(result, GERMAN)[0])


def test_a_curve_is_named_by_its_peaks(curve_result):
    assert names(curve_result) == ["peak at 07:00", "peak at 19:00", "peaks at 07:00 and 19:00"]
    assert names(curve_result, GERMAN)[0] == "Spitze um 07:00"


@pytest.mark.parametrize(
    ("columns", "first"),
    [
        ([f"h{hour}" for hour in range(24)], "peak at h7"),
        ([f"{400 + 10 * step} nm" for step in range(24)], "peak at 470 nm"),
        ([f"{year}-{month:02}" for year in (2023, 2024) for month in range(1, 13)], "peak in 2023-08"),
        ([f"{month} {year}" for year in (2023, 2024) for month in calendar.month_abbr[1:]], "peak in Aug 2023"),
    ],
)
def test_other_orders_are_recognised(columns, first):
    table = load_curves().rename(dict(zip(load_curves().columns, columns, strict=True)))
    assert names(zentroid.analyse(table, row_scale="share", k=3).result)[0] == first


def test_numbered_items_are_no_curve():
    values = np.random.default_rng(0).normal(size=(200, 12))
    assert zentroid.analyse(pl.DataFrame(values, schema=[f"q{j}" for j in range(12)]), k=2).result.curves is None


def test_columns_without_meaning_give_way_to_typical_members():
    embedding = towns().drop("town").to_numpy() / [6, 600, 13] @ np.random.default_rng(0).normal(size=(3, 40))
    table = pl.DataFrame(embedding, schema=[f"dim_{j}" for j in range(40)]).with_columns(towns()["town"])
    analysis = zentroid.analyse(table, k=3, lang="en")
    for number, name in analysis.names.items():
        assert set(re.fullmatch(r"like (\w+) and (\w+)", name).groups()) <= set(
            analysis.rows.filter(group=number)["town"]
        )
    assert set(analysis.rows["group_name"]) == set(analysis.names.values())
    assert analysis.model.names == {1: "Group 1", 2: "Group 2", 3: "Group 3"}  # it holds no key
    assert zentroid.analyse(table, previous=analysis, lang="en").names == analysis.names
    assert zentroid.analyse(embedding, k=3, lang="en").names[1].startswith("like rows ")


def test_rings_are_named_by_their_extent(ring_result):
    reaches = [float(re.fullmatch(r"x −\S+ to (\S+), y −\S+ to \S+", name)[1]) for name in names(ring_result)]
    assert sorted(reaches) == pytest.approx([1, 3], abs=0.2)


def test_one_column_gives_its_ranges():
    analysis = zentroid.analyse(three_groups()[0].select(pl.col("age").round()), k=3, method="kmeans", lang="en")
    ages = analysis.rows.group_by("group").agg(low=pl.min("age"), high=pl.max("age")).sort("low")
    young, middle, old = (analysis.names[number] for number in ages["group"])
    first, last = map(int, re.fullmatch(r"age (\d+) to (\d+)", middle).groups())
    assert (young, old) == (f"age up to {first - 1}", f"age from {last + 1}")
    assert ages["high"][0] < first <= ages["low"][1] and ages["high"][1] <= last < ages["low"][2]


@pytest.mark.parametrize("width", [1, 2, 6])
def test_many_groups_are_told_apart_without_counting_them(width):
    found = names(zentroid.analyse(np.random.default_rng(0).normal(size=(1500, width)), k=25, starts=1).result)
    assert len(set(found)) == 25 and not any(re.search(r"part|\(\d+\)", name) for name in found)


@pytest.mark.parametrize(
    ("label", "english", "german"),
    [
        ("cheap", "not cheap", "nicht cheap"),
        ("günstig", "not günstig", "nicht günstig"),
        ("Online Security", "no Online Security", "ohne Online Security"),
        ("has children", "no children", "ohne children"),
        ("is active", "not active", "nicht active"),
        ("Do you own a car?", "Do you own a car?: no", "Do you own a car?: nein"),
    ],
)
def test_a_flag_that_does_not_hold(label, english, german):
    assert [grammar.flag(label, False, language) for language in (ENGLISH, GERMAN)] == [english, german]


def test_identifiers_become_words_and_codes_stay():
    found = labels(["MonthlyCharges", "CASH_ADVANCE", "Q5_1", "pH", "BMI"])
    assert [label.text for label in found.values()] == ["Monthly Charges", "Cash Advance", "Q5_1", "pH", "BMI"]
