"""Options and circumstances that can be combined freely, and what must hold for any combination of them."""

import json
from dataclasses import dataclass, field
from typing import Any

import dask.dataframe as dd
import numpy as np
import polars as pl
from model.databases import Database
from pytest import approx

import zentroid
from zentroid.metrics.partition import agreement

TINY_BUDGET = "1MB"  # with it, a table of some thousand rows is streamed in parts and sampled
ROWS, STREAMED_ROWS = 450, 3000


def customers(rows):
    """Three kinds, which every clustered column tells apart, and whose rows differ in pattern as well as in level."""
    rng = np.random.default_rng(0)
    kind = rng.choice(3, rows, p=[0.5, 0.3, 0.2])

    def mostly(levels):
        return np.array(levels)[np.where(rng.random(rows) < 0.97, kind, rng.integers(3, size=rows))]

    measured = np.array([[30, 10, 12, 20], [10, 30, 22, 10], [20, 12, 34, 30]])[kind] + rng.normal(0, 1.2, (rows, 4))
    return pl.DataFrame(measured.round(2), schema=list("abcd")).with_columns(
        customer_id=np.arange(rows) + 10_000,
        kind=kind,
        e=np.where(rng.random(rows) < 0.05, 55, (12 + 8 * kind + rng.normal(0, 1.2, rows)).round(2)),
        zone=mostly([7, 3, 12]),
        hour=((np.array([23.5, 8, 15])[kind] + rng.normal(0, 1, rows)) % 24).round(1),
        plan=pl.Series(mostly(["Basic", "Gold", "Família"])),
        member=pl.Series(mostly(["yes", "no", "yes"])),
        churn=rng.random(rows) < np.array([0.5, 0.05, 0.2])[kind],
        w=rng.lognormal(0, 0.4, rows).round(2),
    )


def with_missing_values(table):
    rng = np.random.default_rng(1)
    holes = {
        name: (rng.random(len(table)) < 0.06) | (table["customer_id"] == 10_007).to_numpy() for name in table.columns
    }
    kept = ("customer_id", "kind", "w")
    return table.with_columns(table[name].set(pl.Series(holes[name]), None) for name in holes if name not in kept)


def as_log(table):
    """Three lines for each customer."""
    rng, lines = np.random.default_rng(2), pl.concat([table] * 3)
    return lines.with_columns(
        date=np.datetime64("2025-01-01") + rng.integers(365, size=len(lines)),
        pieces=rng.integers(4, 6, len(lines)),
        rate=(1 + 0.4 * lines["kind"] + rng.normal(0, 0.02, len(lines))).round(2),
    )


CHOICES: dict[str, dict[str, Any]] = {
    "types": {"types": {"zone": "category", "hour": "cycle:24"}, "columns": ["zone", "hour"]},
    "na": {"na": ["e=55"], "columns": ["e"]},
    "categories": {"columns": ["plan", "member"]},
    "mixture": {"method": "mixture"},
    "medoids": {"method": "medoids"},
    "spectral": {"method": "spectral"},
    "density": {"method": "density"},
    "row_scale": {"row_scale": "z"},
    "min_size": {"min_size": 0.25},
    "max_size": {"max_size": 0.4},
    "merge": {"merge": [(2, 3)]},
    "outcomes": {"outcomes": ["churn"]},
    "by": {"by": "customer_id", "amount": ["pieces", "rate"], "columns": ["amount"]},
    "pca": {"pca": 3},
    "weights": {"weights": "w"},
    "missing": {},
    "streamed": {"memory": TINY_BUDGET},
    "dask": {},
}


@dataclass
class Case:
    """Some of the CHOICES together."""

    names: tuple[str, ...]
    options: dict[str, Any] = field(init=False)

    def __post_init__(self):
        chosen = [CHOICES[name] for name in self.names]
        self.options = {option: value for choice in chosen for option, value in choice.items()}
        self.options |= {"columns": [*"abcd", *(name for choice in chosen for name in choice.get("columns", ()))]}
        self.options |= {"k": 3, "starts": 2, "lang": "en"}
        self.reading = {"memory": TINY_BUDGET} if "streamed" in self.names else {}
        frame = customers(STREAMED_ROWS if "streamed" in self.names and "by" not in self.names else ROWS)
        frame = with_missing_values(frame) if "missing" in self.names else frame
        self.frame = as_log(frame) if "by" in self.names else frame

    def table(self, folder):
        if "dask" in self.names:
            return dd.from_pandas(self.frame.to_pandas(), npartitions=3)
        self.frame.write_csv(folder / "table.csv")
        return folder / "table.csv"

    def check(self, folder):
        table = self.table(folder)
        with zentroid.analyse(table, **self.options) as analysis:
            rows, result = analysis.rows, analysis.to_dict()
            model = zentroid.load(analysis.save(folder / "out"))
        self.check_groups(rows, result)
        self.check_options(rows, result)
        assigned = model.assign(table, **self.reading)
        same = assigned["group"].eq_missing(rows["group"])
        assert same.mean() >= (0.99 if {"spectral", "density", "min_size", "max_size"} & set(self.names) else 1)
        self.check_query(model, assigned)
        with zentroid.analyse(table, previous=model, starts=2, **self.reading) as refit:
            assert refit.names == model.names
            assert refit.rows["group"].eq_missing(rows["group"]).mean() > 0.98

    def check_groups(self, rows, result):
        assert rows["customer_id"].to_list() == self.frame["customer_id"].unique().sort().to_list()
        sizes = dict(rows["group"].drop_nulls().value_counts().rows())
        assert sizes == {group["group"]: group["size"] + group["assigned"] for group in result["groups"]}
        assert len(sizes) == (2 if "merge" in self.names else 3)
        assert rows["group"].null_count() == int("missing" in self.names and "by" not in self.names)
        shares = np.array(list(sizes.values())) / sum(sizes.values())
        assert self.options.get("min_size", 0) <= shares.min() and shares.max() <= self.options.get("max_size", 1)
        if not {"min_size", "max_size"} & set(self.names):
            grouped = rows.filter(~pl.col("incomplete"))
            kind = grouped["kind"].to_numpy().round().astype(int)
            assert agreement(np.minimum(kind, 1) if "merge" in self.names else kind, grouped["group"].to_numpy()) > 0.95

    def check_options(self, rows, result):
        assert sorted(result["columns"]) == sorted(self.options["columns"])
        assert result["method"] == self.options.get("method", result["method"])
        assert json.dumps(result, allow_nan=False)
        rows = rows.with_columns(w=pl.col("w") if "weights" in self.names else 1.0)
        if "types" in self.names:
            assert (result["types"]["zone"], result["types"]["hour"]) == ("category", "cycle")
        for group in result["groups"]:
            own = rows.filter(group=group["group"])
            for name in ("a", "e") if "na" in self.names else ("a",):
                known = own.filter("fitted", pl.col(name) != 55)
                assert group["center"][name] == approx(np.average(known[name], weights=known["w"]))
            if "outcomes" in self.names:
                known = own.drop_nulls("churn")
                churn = known["churn"].cast(pl.String).str.to_lowercase().is_in(["true", "1", "1.0"])
                (figures,) = (each for each in result["outcomes"][0]["groups"] if each["group"] == group["group"])
                assert figures["mean"] == approx(np.average(churn, weights=known["w"]))

    def check_query(self, model, assigned):
        try:
            has_no_rule_for_missing = "gets NULL" in model.to_sql("t", lang="en")
        except zentroid.InputError as error:
            assert "follow no formula" in str(error) and model.saved.method in ("spectral", "density")
            return
        database = Database("duckdb", "duckdb")
        database.store((assigned if "by" in self.names else self.frame)[model.columns], "t")
        groups = pl.Series([group for group, _ in database.groups(model)])
        is_excused = groups.is_null() & assigned["incomplete"] & has_no_rule_for_missing
        assert (groups.eq_missing(assigned["group"]) | is_excused).all()
