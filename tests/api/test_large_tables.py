"""Memory, disk and Dask give the same groups."""

import tempfile

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from distributed import Client
from examples import rings, three_groups
from pytest import approx

import zentroid
from zentroid.api.source import memory_budget
from zentroid.blocks.cluster import local_cluster

ROWS = 2_500_000
TIGHT = "600MB"


@pytest.fixture(scope="module")
def table():
    row = pl.int_range(ROWS)
    return three_groups(ROWS)[0].with_columns(
        age=pl.when(row % 1000 != 3).then("age"),
        revenue=pl.when(row == ROWS - 5).then(1e7).otherwise("revenue"),
        id=row,
    )


@pytest.fixture(scope="module")
def folder(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    for number, (start, stop) in enumerate([(0, 10), (10, 10), (10, 1_600_000), (1_600_000, ROWS)]):
        table[start:stop].write_parquet(folder / f"{number}.parquet", row_group_size=100_000)
    return folder


@pytest.fixture(scope="module")
def in_memory(table):
    return zentroid.analyse(table)


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as cluster:
        yield cluster


def assert_same(analysis, expected, rows):
    assert analysis.groups["size", "assigned"].equals(expected.groups["size", "assigned"])
    assert analysis.groups["visits", "revenue", "age"].to_numpy() == approx(
        expected.groups["visits", "revenue", "age"].to_numpy()
    )
    assert analysis.result.withinss == approx(expected.result.withinss)
    assert rows["id", "group", "outlier"].equals(expected.rows["id", "group", "outlier"])


def test_a_streamed_table_has_exact_sums(folder, table, in_memory, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with zentroid.analyse(folder, memory=TIGHT) as analysis:
        rows = pl.read_parquet(analysis.save(tmp_path / "out") / "rows.parquet")
    assert list(scratch.iterdir()) == []
    assert "streamed" in {finding.code for finding in analysis.result.findings}
    assert_same(analysis, in_memory, rows)
    assert rows.filter("outlier")["id"].to_list() == [ROWS - 5]

    fitted = rows.filter("fitted")
    scaled = fitted.select("group", (z := pl.col("visits", "revenue", "age")).sub(z.mean()) / z.std(ddof=0))
    assert analysis.result.withinss == approx(
        scaled.select(((z - z.mean().over("group")) ** 2).sum()).sum_horizontal()[0]
    )
    assert analysis.groups["age"].to_list() == approx(
        fitted.group_by("group").agg(pl.mean("age")).sort("group")["age"].to_list()
    )
    assert analysis.sweep["withinss"][2] == approx(analysis.result.withinss)


@pytest.mark.filterwarnings("error::zentroid.DriftWarning")
def test_streamed_text_is_assigned_in_input_order(table, in_memory, tmp_path):
    table.write_csv(tmp_path / "table.csv", separator=";", decimal_comma=True)
    path = in_memory.model.assign_to(tmp_path / "assigned.csv", tmp_path / "table.csv", memory=TIGHT)
    rows = pl.read_csv(path, separator=";", columns=["id", "group"])
    assert rows.rows()[::997] == in_memory.rows["id", "group"].rows()[::997] and rows.height == ROWS


def test_workers_read_fit_and_write(cluster, folder, in_memory, tmp_path):
    with zentroid.analyse(folder, scheduler=cluster.scheduler_address, memory=TIGHT) as analysis:
        assert_same(analysis, in_memory, pl.read_parquet(analysis.save(tmp_path) / "rows.parquet"))


def test_a_dask_frame_with_uneven_and_empty_partitions(cluster, folder, in_memory):
    with Client(cluster):
        analysis = zentroid.analyse(dd.read_parquet(folder))
        assert_same(analysis, in_memory, analysis.rows)


def test_a_small_dask_frame_is_analysed_like_any_other():
    expected = zentroid.analyse(rings(), method="dbscan")
    spread = zentroid.analyse(dd.from_pandas(rings().to_pandas(), npartitions=5), method="dbscan")
    assert spread.rows["group", "role"].equals(expected.rows["group", "role"])


def test_shapes_are_found_in_a_streamed_table():
    rng = np.random.default_rng(0)
    angle, outer = rng.uniform(0, 2 * np.pi, ROWS), rng.random(ROWS) < 0.6
    radius = 1 + 2 * outer + rng.normal(0, 0.12, ROWS)
    analysis = zentroid.analyse(np.c_[radius * np.cos(angle), radius * np.sin(angle)], memory=TIGHT)
    assert np.mean((analysis.rows["group"] == 1).to_numpy() == outer) > 0.999


@pytest.mark.parametrize(
    ("size", "budget"), [("1GB", 10**9), ("1,5 g", 1_500_000_000), ("2GiB", 2**31), ("800mb", 8 * 10**8)]
)
def test_memory_sizes(size, budget):
    assert memory_budget(size) == budget


def test_a_streamed_file_that_changes_is_not_labelled_anew(table, tmp_path):
    table.write_parquet(tmp_path / "table.parquet")
    analysis = zentroid.analyse(tmp_path / "table.parquet", memory=TIGHT, k=3)
    table.head(10).write_parquet(tmp_path / "table.parquet")
    with pytest.raises(zentroid.InputError, match="has changed"):
        analysis.save(tmp_path / "out")


def test_outcomes_are_exact_on_a_streamed_table(folder, table):
    with zentroid.analyse(folder, memory=TIGHT, outcomes="revenue", k=3) as streamed:
        assert streamed.result.sampled
        exact = (
            streamed.rows.group_by("group").agg(mean=pl.mean("revenue"), sd=pl.std("revenue"), n=pl.len()).sort("group")
        )
        (outcome,) = streamed.to_dict()["outcomes"]
    assert [group["mean"] for group in outcome["groups"]] == approx(exact["mean"].to_list(), rel=1e-9)
    widths = [group["high"] - group["mean"] for group in outcome["groups"]]
    assert widths == approx((1.959964 * exact["sd"] / exact["n"].sqrt()).to_list(), rel=1e-4)
