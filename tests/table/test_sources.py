import bz2
import gzip
import io
import lzma
import pickle
import subprocess
import sys
import tempfile
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

from zentroid import InputError
from zentroid.table import limits, open_table, read_table

TEXT = "Straße;Größe\nZürich;1,5\nKöln;2,5\n"
FRAME = pl.DataFrame({"Straße": ["Zürich", "Köln"], "Größe": [1.5, 2.5]})
LONG = pl.DataFrame({"i": range(30_000)}).with_columns(x=pl.col("i") / 7, kind=(pl.col("i") % 3).cast(pl.String))


def zipped(*members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, member in enumerate(members):
            archive.writestr(f"{number}.csv", member)
    return packed.getvalue()


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp850", "mac-roman"]
)
def test_encodings(saved, encoding):
    assert read_table(saved(TEXT.encode(encoding))).equals(FRAME)


def test_the_encoding_can_be_given(read):
    assert read("a;b\nŁódź;1\n".encode("cp1250"), encoding="cp1250")["a"] == ["Łódź"]
    with pytest.raises(InputError, match=r"Line 2 is not valid.*--encoding"):
        read("a;b\nKöln;1\n".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_packed_files_leave_nothing_behind(saved, tmp_path, monkeypatch, pack):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    path = saved(pack(TEXT.encode("cp1252")), "shops.csv.gz")
    with pytest.raises(KeyboardInterrupt), open_table(path) as table:
        assert table.name == "shops"
        assert table.parts[0].read().equals(FRAME)
        raise KeyboardInterrupt
    with pytest.raises(InputError, match="damaged"):
        read_table(saved(pack(TEXT.encode())[:-9]))
    assert not list(scratch.iterdir())


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT.encode()))))
    assert read_table("-").equals(FRAME)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7", "PDF"),
        (b'[{"a": 1}]', "JSON"),
        (b"<html><table>", "HTML"),
        (zipped("a", "b"), "holds 2 files"),
        (b"PAR1\x15\x00", "Parquet"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "workbook"),
        (bytes(range(256)) * 20, "neither text"),
        (b"1," * 60_000 + b"\n", "60001 columns"),
        (b"a,b\n1," + b"x" * (17 << 20), "Line 2 is longer"),
        (b"a,b\n" + b"1,x\n" * 90_000 + b"1," + b"x" * (17 << 20), "Line 90002 is longer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content))


def test_endless_repetition_is_not_unpacked():
    limits.require_modest_unpacking(10 << 20, 1 << 30)
    with pytest.raises(InputError, match="unpack it yourself"):
        limits.require_modest_unpacking(1 << 20, 1 << 30)


@pytest.mark.parametrize("options", [{"sep": "ab"}, {"decimal": ";"}, {"encoding": "hex"}, {"header_row": -1}])
def test_bad_options_are_refused(saved, options):
    with pytest.raises(InputError, match=str(*options.values())):
        read_table(saved(TEXT), **options)


def test_paths(saved, tmp_path):
    assert read_table(saved(TEXT, "Größe [2] (copy).XLS")).equals(FRAME)
    for absent in (tmp_path / "absent.csv", tmp_path / "*.parquet", tmp_path / "no" / "where.csv"):
        with pytest.raises(InputError, match="There is no file"):
            read_table(absent)
    with pytest.raises(InputError, match="no Parquet files"):
        read_table(tmp_path)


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


def test_pandas_frames():
    frame = pd.DataFrame(
        {
            "f": [1.5, np.nan],
            "n": pd.array([1, None], "Int64"),
            "b": pd.array([True, None], "boolean"),
            "s": ["x", None],
            "c": pd.Categorical([1, None]),
            "o": np.array([1, 2.5], object),
            "m": np.array([True, "x"], object),
            7: pd.to_datetime(["2025-01-01", None]).tz_localize("Europe/Zurich"),
        },
        index=["one", "two"],
    )
    table = read_table(frame)
    assert table.columns == ["index", "f", "n", "b", "s", "c", "o", "m", "7"]
    assert table.drop("7").rows() == [("one", 1.5, 1, True, "x", "1", 1, "True"), ("two", *[None] * 5, 2.5, "x")]
    assert table["7"][0].isoformat() == "2025-01-01T00:00:00+01:00"


def test_arrays_and_lazy_frames():
    assert read_table(np.array([[1, np.nan], [3, 4]])).to_dicts()[0] == {"column_1": 1, "column_2": None}
    assert read_table([[1, 2], [3, 4]]).rows() == [(1, 2), (3, 4)]
    assert read_table(FRAME.lazy()).equals(FRAME)
    for source in (np.zeros((2, 2, 2)), None, [[1], [2, 3]]):
        with pytest.raises(InputError, match="not a table"):
            read_table(source)


def test_a_name_that_polars_takes_for_a_pattern_is_refused():
    with pytest.raises(InputError, match="Rename it"), open_table(pl.DataFrame({"^a$": [1]})):
        pass


def test_the_options_are_imported_without_polars():
    code = "import sys, zentroid.table.options; sys.exit(bool({'polars', 'numpy'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
