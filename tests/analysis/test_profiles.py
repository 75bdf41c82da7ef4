"""Names, rules, typical members and descriptors say what is true of the rows."""

import numpy as np
import polars as pl
import pytest
from examples import rings, three_groups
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
    region, coin = analysis.result.descriptors
    assert (region.column, coin.column) == ("region", "coin")
    assert region.by_group[1][region.levels.index("north")] == 1
    assert region.strength > 0.95 and coin.strength < 0.15


@pytest.mark.parametrize(("table", "k"), [(rings(), 2), (np.random.default_rng(0).normal(size=(400, 1)), 12)])
def test_names_are_distinct(table, k):
    assert len(set(zentroid.analyse(table, k=k).names.values())) == k


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(-50, 50), st.integers(1, 4)), min_size=1), st.floats(0, 1))
def test_weighted_quantiles_are_those_of_repeated_rows(pairs, share):
    values, counts = np.array(pairs).T
    assert Distribution.of(values / 4, counts).quantile(share) == approx(
        np.quantile(np.repeat(values / 4, counts), share)
    )
