import pickle
from datetime import UTC, date, datetime

import deltalake
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from zentroid import InputError
from zentroid.table import open_table, read_table

LONG = pl.DataFrame({"i": range(30_000)}).with_columns(x=pl.col("i") / 7, kind=(pl.col("i") % 3).cast(pl.String))


@pytest.mark.parametrize("pattern", ["", "*.parquet"])
@pytest.mark.parametrize("budget", [{}, {"memory": 8_000_000}, {"memory": 2**32, "lazy": True}])
def test_a_parquet_folder_is_read_in_the_order_of_its_numbers(tmp_path, pattern, budget):
    (folder := tmp_path / "sales [1]").mkdir()
    (folder / "_SUCCESS").touch()
    for number, (start, count) in {2: (0, 100), 9: (100, 0), 10: (100, 200), 11: (300, 29_700)}.items():
        LONG.slice(start, count).write_parquet(folder / f"part-{number}.parquet")
    with open_table(folder / pattern, **budget) as table:
        assert (table.name, table.rows, table.suffix) == ("sales [1]", 30_000, ".parquet")
        assert pl.concat(pickle.loads(pickle.dumps(part)).read() for part in table.parts).equals(LONG)
        assert (len(table.parts) > 1) == (budget.get("memory") == 8_000_000)


def test_parquet_folders_named_by_value(tmp_path):
    LONG.write_parquet(tmp_path / "t", partition_by="kind")
    assert read_table(tmp_path / "t").sort("i")["kind"].cast(pl.String).equals(LONG["kind"])


def test_parquet_files_must_be_of_one_table(tmp_path):
    pl.DataFrame({"a": [1], "b": [None]}).write_parquet(tmp_path / "1.parquet")
    pl.DataFrame({"b": ["x"], "a": [1.5]}).write_parquet(tmp_path / "2.parquet")
    assert read_table(tmp_path).rows() == [(1, None), (1.5, "x")]
    pl.DataFrame({"a": ["x"], "b": ["y"]}).write_parquet(tmp_path / "3.parquet")
    with pytest.raises(InputError, match=r"3\.parquet differs.*column a"):
        read_table(tmp_path)


def partitioned(root, *folders):
    for number, folder in enumerate(folders):
        (root / folder).mkdir(parents=True)
        pl.DataFrame({"x": [number] * 2}).write_parquet(root / folder / "0.parquet")
    return root


@pytest.mark.parametrize(
    ("names", "values"),
    [
        (["01067", "80331"], ["01067", "80331"]),
        (["12", "A7"], ["12", "A7"]),
        (["9", "10"], [9, 10]),
        (["1.5", "2"], [1.5, 2]),
        (["2025-01-01", "__HIVE_DEFAULT_PARTITION__"], [date(2025, 1, 1), None]),
        (["St.%20Gallen", "a%2Fb"], ["St. Gallen", "a/b"]),
        (["false", "true"], [False, True]),
    ],
)
def test_folder_values_are_typed_without_loss_and_only_below_the_table(tmp_path, names, values):
    root = partitioned(tmp_path / "env=prod" / "sales", *(f"key={name}" for name in names))
    assert read_table(root).to_dict(as_series=False) == {"x": [0, 0, 1, 1], "key": [values[0]] * 2 + [values[1]] * 2}


def test_folder_values_reach_every_part(tmp_path):
    for kind, rows in LONG.partition_by("kind", as_dict=True).items():
        (tmp_path / f"k={kind[0]}").mkdir()
        rows.write_parquet(tmp_path / f"k={kind[0]}" / "0.parquet")
    with open_table(tmp_path, memory=4_000_000) as table:
        frame = pl.concat(part.read() for part in table.parts)
    assert len(table.parts) > 3
    assert frame.sort("i").equals(LONG.with_columns(k=pl.col("i") % 3))


KEY, MOMENT = 2**62 + 1, datetime(2025, 1, 2, 3, 4, 5, 678901)


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        (pl.Series([None], dtype=pl.Float64), pl.Series([KEY]), [None, KEY]),
        (pl.Series([7.0]), pl.Series([KEY]), [7, KEY]),
        (pl.Series([-1]), pl.Series([2**63 + 1], dtype=pl.UInt64), [-1, 2**63 + 1]),
        (pl.Series([1.5], dtype=pl.Float32), pl.Series([2**30 + 1]), [1.5, 2**30 + 1]),
        (pl.Series([None], dtype=pl.String), pl.Series([3]), [None, 3]),
        (
            pl.Series([datetime(2025, 1, 1)], dtype=pl.Datetime("ms")),
            pl.Series([MOMENT]),
            [datetime(2025, 1, 1), MOMENT],
        ),
        (pl.Series([date(2025, 1, 1)]), pl.Series([MOMENT]), [datetime(2025, 1, 1), MOMENT]),
        (pl.Series(["a"], dtype=pl.Categorical), pl.Series(["b"]), ["a", "b"]),
    ],
)
def test_no_value_is_rounded_to_the_type_of_another_file(tmp_path, first, second, values):
    for number, column in enumerate((first, second)):
        column.to_frame("v").write_parquet(tmp_path / f"{number}.parquet")
    assert read_table(tmp_path)["v"].to_list() == values


def test_types_that_cannot_meet_stop_only_a_job_that_needs_the_column(tmp_path):
    pl.DataFrame({"key": [KEY], "x": [1]}).write_parquet(tmp_path / "0.parquet")
    pl.DataFrame({"key": [0.5], "x": [2]}).write_parquet(tmp_path / "1.parquet")
    with open_table(tmp_path) as table:
        assert table.parts[0].read().rows() == [(str(KEY), 1), ("0.5", 2)]
        assert list(table.strays) == ["key"]


def test_a_utc_offset_is_read_without_a_panic(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "0")  # so that it is put back afterwards
    moment = MOMENT.replace(tzinfo=UTC)
    for number, zone in enumerate(["+05:30", "-02:00"]):
        pq.write_table(pa.table({"t": pa.array([moment], pa.timestamp("us", zone))}), tmp_path / f"{number}.parquet")
    assert read_table(tmp_path / "0.parquet")["t"].to_list() == [moment]
    assert read_table(tmp_path)["t"].to_list() == [moment, moment]
    assert not capfd.readouterr().err


def test_a_delta_table_is_read_without_its_deleted_rows(tmp_path):
    LONG.head(100).write_delta(folder := tmp_path / "sales", delta_write_options={"partition_by": "kind"})
    deltalake.DeltaTable(folder).delete("i >= 40")
    assert read_table(folder).sort("i").equals(LONG.head(40))
    for inside in (folder / "kind=1", folder / "**" / "*.parquet", tmp_path):
        with pytest.raises(InputError, match="sales is a Delta table"):
            read_table(inside)
