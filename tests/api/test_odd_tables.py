"""Any table under any options gives a consistent result or an InputError."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zentroid

COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "grouped": lambda rng, n: rng.normal(size=n) + 8 * rng.integers(0, 3, n),
    "Likert": lambda rng, n: rng.integers(1, 6, n),
    "huge": lambda rng, n: rng.normal(size=n) * 1e300,
    "tiny": lambda rng, n: rng.normal(size=n) * 1e-300,
    "one absurd value": lambda rng, n: np.r_[1e250, rng.normal(size=n - 1)],
    "mostly zero": lambda rng, n: rng.lognormal(0, 2, n) * (rng.random(n) < 0.3),
    "Cauchy": lambda rng, n: rng.standard_cauchy(n),
    "coded": lambda rng, n: np.where(rng.random(n) < 0.1, -999, rng.normal(size=n)),
    "constant": lambda rng, n: np.ones(n),
    "yes or no": lambda rng, n: rng.choice(["yes", "no"], n),
    "text": lambda rng, n: rng.choice(["a", "=b", "<c>$"], n),
    "date": lambda rng, n: [date(2020, 1, 1) + timedelta(int(day)) for day in rng.integers(0, 99, n)],
    "decimal": lambda rng, n: [Decimal(int(cents)) / 100 for cents in rng.integers(0, 9999, n)],
    "list": lambda rng, n: [[1]] * n,
}
OPTIONS = {
    "k": [1, 2, 7],
    "method": ["kmeans", "ward", "single", "average", "dbscan", "hdbscan", "mixture", "medoids", "spectral", "density"],
    "row_scale": ["z", "share"],
    "min_size": [0.2],
    "scale": ["robust", "none"],
    "pca": [1, 0.9],
    "outliers": ["keep"],
    "missing": ["fill", "drop"],
}


@st.composite
def tables(draw):
    rng, rows = np.random.default_rng(draw(st.integers(0, 99))), draw(st.sampled_from([100, 30, 11, 4, 2]))
    kinds = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=4, unique=True))
    present = st.sampled_from([1, 1, 0.97, 0.6, 0])
    return pl.select(
        pl.when(pl.Series(rng.random(rows) < draw(present))).then(pl.Series(kind, COLUMNS[kind](rng, rows)))
        for kind in kinds
    )


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::zentroid.DriftWarning")
@settings(max_examples=120)
@given(tables(), st.fixed_dictionaries({}, optional={name: st.sampled_from(OPTIONS[name]) for name in OPTIONS}))
def test_a_result_or_an_input_error(table, options):
    try:
        analysis = zentroid.analyse(table, **options)
    except zentroid.InputError:
        # Only an option, or the lack of an ordinary full column, may be the cause.
        ordinary = [name for name in ("normal", "grouped") if name in table.columns and not table[name].null_count()]
        assert options or table.height < 11 or not ordinary
        return
    counted = analysis.rows.filter("fitted").drop_nulls("group")["group"].value_counts().sort("group")
    assert counted.rows() == analysis.groups.select("group", "size").rows()
    assert 0 <= analysis.to_dict()["explained"] <= 1 and analysis.sentence()
    if analysis.model.saved.assigner.is_exact:
        assert analysis.model.assign(table)["group"].equals(analysis.rows["group"])
