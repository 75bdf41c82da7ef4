"""Names, rules, typical members and descriptors say what is true of the rows."""

import numpy as np
import polars as pl
import pytest
from examples import SUBSCRIBER_OPTIONS, rings, subscribers, three_groups
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import zentroid
from zentroid.algorithms.distribution import Distribution


@pytest.fixture(scope="module")
def analysis():
    table, truth = three_groups()
    described = table.with_columns(
        customer=pl.format("K{}", pl.int_range(pl.len())),
        region=pl.Series(np.array(["north", "south", "south"])[truth]),
        coin=pl.Series(np.random.default_rng(1).choice(["heads", "tails"], 300)),
    )
    return zentroid.analyse(described, lang="en")


def test_centres_and_spreads_are_the_members(analysis):
    for group in analysis.result.groups:
        members = analysis.rows.filter(group=group.number)["revenue"]
        assert group.center["revenue"] == approx(members.mean())
        assert group.spread["revenue"].quantiles[2] == approx(members.median())
        everyone = analysis.rows["revenue"]
        assert group.center_sd["revenue"] == approx((members.mean() - everyone.mean()) / everyone.std(ddof=0))


def test_names_tell_what_sets_a_group_apart(analysis):
    assert (
        "many visits" in analysis.names[1] and "few visits" in analysis.names[2] and "high revenue" in analysis.names[3]
    )


def test_a_rule_has_the_accuracy_it_states(analysis):
    for group in analysis.result.groups:
        picked = np.ones(300, bool)
        for condition in group.rule.conditions:
            values = analysis.rows[condition.column].to_numpy()
            picked &= values > (-np.inf if condition.above is None else condition.above)
            picked &= values <= (np.inf if condition.up_to is None else condition.up_to)
        assert group.rule.accuracy == approx(np.mean(picked == (analysis.rows["group"] == group.number).to_numpy()))
        assert group.rule.accuracy > 0.97


def test_typical_members_go_by_the_tables_key(analysis):
    central = analysis.rows.filter(group=2).sort("distance")["customer"][:3]
    assert analysis.result.groups[1].typical == tuple(central)


def test_descriptors_tell_a_difference_from_chance(analysis):
    region, coin = analysis.to_dict()["descriptors"]
    assert (region["column"], coin["column"]) == ("region", "coin")
    assert region["by_group"]["1"][north := region["levels"].index("north")] == 1
    assert [marks[north] for marks in region["marks"].values()] == [1, -1, -1]
    assert region["strength"] > 0.95 and coin["strength"] < 0.15
    assert not np.any(list(coin["marks"].values()))


def test_a_descriptor_that_repeats_another_points_to_it():
    table, truth = three_groups()
    spend = truth + np.random.default_rng(0).normal(size=300)
    region = np.array(["north", "south", "west"])[truth]
    table = table.with_columns(net=spend, gross=spend * 1.19, region=region, office=np.char.add(region, " office"))
    result = zentroid.analyse(table, columns=["visits", "revenue", "age"]).result
    assert {p.column: p.like for p in result.descriptors} == {
        "net": None,
        "gross": "net",
        "region": None,
        "office": "region",
    }


@pytest.fixture(scope="module")
def typed():
    return zentroid.analyse(subscribers()[0], **SUBSCRIBER_OPTIONS)


def test_levels_are_profiled_as_shares(typed):
    for group, line in zip(typed.to_dict()["groups"], typed.groups.iter_rows(named=True), strict=True):
        members = typed.rows.filter(group=group["group"])
        monthly = (members["contract"] == "Monthly").mean()
        assert group["shares"]["contract"]["Monthly"] == line["contract = Monthly"] == approx(monthly)
        assert group["center"]["contract"] == line["contract"] == members["contract"].mode()[0]
        assert group["center"]["paperless"] == approx((members["paperless"] == "yes").mean())
        assert list(group["shares"]["satisfied"])[::2] == ["Strongly disagree", "Neutral", "Strongly agree"]
        assert line["churn"] == approx(members["churn"].mean())


@pytest.mark.parametrize("columns", [["contract", "internet"], ["paperless", "satisfied"], ["hour"]], ids=str)
def test_a_rule_on_levels_or_a_cycle_has_the_recall_it_states(typed, columns):
    analysis = typed.with_options(columns=columns)
    for group in analysis.result.groups:
        members = analysis.rows.filter(group=group.number)
        picked = np.ones(len(members), bool)
        for condition in group.rule.conditions:
            values = members[condition.column]
            if condition.levels:
                picked &= values.is_in(condition.levels).to_numpy()
            else:
                picked &= (condition.up_to - values.to_numpy()) % 24 < ((condition.up_to - condition.above) % 24 or 24)
        assert group.rule.recall == approx(picked.mean()) and picked.mean() > 0.7


def test_other_solutions_are_what_k_gives(typed):
    solutions = typed.to_dict()["other_solutions"]
    assert [solution["k"] for solution in solutions] == [2, 4, 5]
    for solution in solutions:
        asked = typed.with_options(k=solution["k"])
        assert [group["name"] for group in solution["groups"]] == list(asked.names.values())
        assert [group["share"] for group in solution["groups"]] == approx(asked.groups["share"].to_list())
        first = typed.rows["group"].filter(asked.rows["group"] == 1)
        assert solution["groups"][0]["sources"] == approx({str(n): (first == n).mean() for n in first.unique()})


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(-50, 50), st.integers(1, 4)), min_size=1), st.floats(0, 1))
def test_weighted_quantiles_are_those_of_repeated_rows(pairs, share):
    values, counts = np.array(pairs).T
    assert Distribution.of(values / 4, counts).quantile(share) == approx(
        np.quantile(np.repeat(values / 4, counts), share)
    )


def test_groups_that_are_not_round_have_other_solutions_too():
    analysis = zentroid.analyse(rings(), lang="en")
    three = next(solution for solution in analysis.to_dict()["other_solutions"] if solution["k"] == 3)
    assert [group["name"] for group in three["groups"]] == list(analysis.with_options(k=3).names.values())


def test_time_spans_can_be_the_key():
    table = three_groups(60)[0].with_columns(lap=pl.duration(seconds=pl.int_range(60)))
    assert zentroid.analyse(table, types={"lap": "key"}).to_dict()["key"] == "lap"
