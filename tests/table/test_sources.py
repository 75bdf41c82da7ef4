import bz2
import gzip
import io
import lzma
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


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("sprzedaż;liczba klientów", "cp1250"),
        ("tržby;počet", "cp1250"),
        ("выручка;площадь", "cp1251"),
        ("πωλήσεις;πελάτες", "cp1253"),
        ("satış;müşteri", "cp1254"),
        ("销售额;顾客人数", "gbk"),
        ("売上;顧客数", "cp932"),
        ("매출;면적", "cp949"),
        ("Genève;b", "cp1252"),
        ("µg/m³;°C", "cp1252"),
        ("Ø;€", "cp1252"),
        ("é;b", "utf-8"),
    ],
)
def test_common_encodings_are_told_apart(read, names, encoding):
    assert list(read((names + "\n1,5;2" * 50).encode(encoding))) == names.split(";")


@pytest.mark.parametrize("spelling", ["{}’250", "{}\xa0250", "£{}250", "{}250 €"])
def test_signs_among_digits_are_not_taken_for_letters(read, spelling):
    text = "a;b\n" + "".join(f"{spelling.format(i)};x\n" for i in range(1, 99))
    assert read(text.encode("cp1252"))["a"] == list(range(1250, 99_000, 1000))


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
