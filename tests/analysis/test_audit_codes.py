"""Numbers that mean "missing", and real values that look like them."""

import numpy as np
import polars as pl
import pytest
from analysis.audited import N, audit, beside_measurements, finding, variable

rng = np.random.default_rng(2)


def spoiled(values, *codes, share=0.05):
    values, rows = np.array(values, float), round(share * N)
    values[: rows * len(codes)] = np.repeat(codes, rows)
    return values


def incomes():
    return rng.lognormal(10.5, 0.6, N).round()


def battery(low, high, *codes, items=6):
    return {f"q{j}": spoiled(rng.integers(low, high + 1, N), *codes, share=0.01) for j in range(items)}


@pytest.mark.parametrize(
    ("name", "values", "codes"),
    [
        *(("x", rng.normal(40, 5, N).round(), (code,)) for code in (-200, -1, 99, 999, -999, 9999)),
        ("income", incomes(), (-999,)),
        ("income", incomes(), (-1,)),
        ("income", incomes(), (777_777_777, 888_888_888)),
        ("Einkommen", incomes() * (rng.random(N) < 0.8), (-3, -2, -1)),
        ("balance", rng.normal(0, 3000, N).round(2), (-999,)),
        ("x", rng.integers(1, 6, N), (-1,)),
        ("x", rng.integers(1, 6, N), (9,)),
        ("x", rng.integers(1, 6, N), (-9, 99)),
        ("x", rng.integers(0, 11, N), (77, 88, 99)),
        ("x", rng.integers(-3, 4, N), (-9,)),
        ("x", rng.integers(0, 2, N), (9,)),
    ],
)
def test_codes_are_found(name, values, codes):
    assert variable(audit(beside_measurements(name, spoiled(values, *codes))), name).missing_codes == codes


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", rng.choice([-80, -20, 3, 4, 5, 6, 7], N)),
        ("Lagertemperatur", rng.choice([-1, 3, 4, 5, 6, 7], N)),
        ("x", rng.choice([0, 10, 20, 30, 99], N)),
        ("x", rng.choice([9, 12, 15, 19, 99], N)),
        ("x", rng.choice([9, 19, 49, 999], N)),
        ("x", rng.choice([199, 249, 399, 499, 699, 799, 899, 949, 999], N)),
        ("x", spoiled(rng.uniform(5, 3000, N), -500, share=0.1)),
        ("x", spoiled(rng.uniform(5, 3000, N), -5000, share=0.1)),
        ("x", rng.choice([0, 1, 2, 3, 4, 8], N)),
        ("Überstunden", spoiled(rng.integers(1, 5, N), 8)),
        ("x", rng.choice([-2, -1, 1, 2], N)),
        ("x", rng.integers(-1, 6, N)),
        ("x", np.clip(rng.normal(size=N), -1, 1)),
        ("x", np.minimum(rng.normal(85, 10, N).round(), 99)),
    ],
)
def test_real_values_are_kept(name, values):
    assert variable(audit(beside_measurements(name, values)), name).missing_codes == ()


@pytest.mark.parametrize(
    ("low", "high", "codes"), [(1, 6, (8, 9)), (1, 7, (9,)), (0, 3, (9,)), (0, 10, (-1,)), (1, 5, (-1, 9))]
)
def test_a_battery_shows_its_codes(low, high, codes):
    columns = audit(pl.DataFrame(battery(low, high, *codes) | {"nps": rng.integers(0, 11, N)}))
    assert [variable(columns, name).missing_codes for name in ("q0", "q5")] == [codes, codes]
    assert 9 not in variable(columns, "nps").missing_codes


def test_items_on_one_scale_share_their_codes():
    survey = battery(1, 5, items=3)
    survey["q0"][:9], survey["q1"][:9] = 8, 99
    columns = audit(pl.DataFrame(survey | {"visits": rng.poisson(3, N)}))
    assert [each.missing_codes for each in columns.variables] == [(8, 99)] * 3 + [()]


def test_an_answer_that_few_respondents_skip_makes_no_code():
    assert not any(each.missing_codes for each in audit(rng.integers(1, 10, (20, 200))).variables)


def test_na_ends_the_guessing_in_its_columns_only():
    table = pl.DataFrame({name: np.r_[[999] * 10, [70] * 5, rng.normal(40, 5, N - 15)] for name in "xy"})
    codes = {na: [each.missing_codes for each in audit(table, na=na).variables] for na in ("70", "x=70", "")}
    assert codes == {"70": [(70,), (70,)], "x=70": [(70,), (999,)], "": [(), ()]}


def test_a_column_that_codes_empty_says_so():
    columns = audit(beside_measurements("x", spoiled(rng.normal(40, 5, N), -999, share=0.7)))
    assert columns.set_aside == {"x": "mostly_empty"}
    assert finding(columns, "missing_codes") == {"codes": [-999], "columns": ["x"], "count": 210}


def test_a_rate_of_nothing_is_missing():
    offers = rng.poisson(1.5, N)
    rate, spending = rng.normal(0.7, 0.08, N) * (offers > 0), rng.normal(700, 80, N) * (offers > 0)
    table = pl.DataFrame({"offers": offers, "won": rate, "spending": spending})
    assert [each.missing_codes for each in audit(table).variables] == [(), (0,), ()]
    assert finding(audit(table), "rate_of_nothing") == {"column": "won", "base": "offers"}
    assert not any(each.missing_codes for each in audit(table, na="won=").variables)
