"""What must not matter in a table of numbers, ratings and categories."""

from functools import cache

import numpy as np
import polars as pl
from examples import subscribers
from hypothesis import example, given, settings
from hypothesis import strategies as st

import zentroid

METHODS = st.sampled_from(["auto", "kmeans", "medoids", "average"])
TABLES, SEEDS = st.integers(0, 1), st.integers(0, 1000)
few = settings(max_examples=8)


@cache
def table(seed):
    """With missing values, and with columns of noise that put many rows near a border."""
    rng, frame = np.random.default_rng(seed), subscribers(240, seed)[0]
    frame = frame.with_columns(noise=rng.normal(size=240).round(2), side=pl.Series(rng.choice(["left", "right"], 240)))
    holed = ("internet", "satisfied", "months")
    return frame.with_columns(frame[name].set(pl.Series(rng.random(240) < 0.05), None) for name in holed)


def answer(frame, method):
    columns = [name for name in frame.columns if name not in ("customer_id", "churn")]
    analysis = zentroid.analyse(frame, columns=columns, method=method, k=None if method == "auto" else 4, starts=3)
    return analysis.result.verdict, analysis.rows.sort("customer_id")["group"].to_list()


@cache
def expected(seed, method):
    return answer(table(seed), method)


@few
@given(TABLES, METHODS, SEEDS)
def test_the_order_of_the_rows(number, method, seed):
    assert answer(table(number).sample(fraction=1, shuffle=True, seed=seed), method) == expected(number, method)


@few
@given(TABLES, METHODS, st.permutations(table(0).columns))
@example(7, "kmeans", table(0).columns[::-1])  # two of the groups have the same size
def test_the_order_of_the_columns(number, method, columns):
    assert answer(table(number)[columns], method) == expected(number, method)


@few
@given(TABLES, METHODS, st.lists(st.sampled_from([0.001, 0.45, 2.54, 1000]), min_size=3, max_size=3))
def test_units(number, method, factors):
    converted = (pl.col(name) * factor for name, factor in zip(("months", "revenue", "noise"), factors, strict=True))
    assert answer(table(number).with_columns(converted), method) == expected(number, method)


@few
@given(TABLES, METHODS, st.permutations(["Ähre", "birch", "Cedar tree", "zinc"]))
def test_the_names_of_levels(number, method, names):
    frame = table(number)
    for column in (frame[name] for name in ("contract", "internet", "coin", "side")):
        levels = column.drop_nulls().unique().sort()
        frame = frame.with_columns(column.replace(levels, names[: len(levels)]))
    assert answer(frame, method) == expected(number, method)
