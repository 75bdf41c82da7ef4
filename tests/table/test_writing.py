import codecs
import datetime

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

from zentroid.table import open_table


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_text_comes_back_in_its_dialect_with_cells_as_written(saved, written, encoding):
    text = 'sep=;\r\nTitel\r\nOrt;Größe;Preis\r\nKöln;3.750;1,50 €\r\n"a;b";k.A.;-2,00 €\r\nBonn;4.000;3,00 €\r\n'
    rows = (
        'sep=;\r\nOrt;Größe;Preis;share\r\nKöln;3.750;1,50 €;0,5\r\n"a;b";k.A.;-2,00 €;0,5\r\nBonn;4.000;3,00 €;0,5\r\n'
    )
    assert written(saved(text.encode(encoding))).read_bytes() == rows.encode(encoding)


@pytest.mark.parametrize("text", ["v\n1,5\n2,5\n", 'n,v\na,"1,5"\nb,"2,5"\n', "n v\na 1.5\nb 2.5\n", "1\t2\n3\t7\n"])
def test_the_rows_file_can_be_read_again(saved, written, read, text):
    before = read(text)
    assert read(written(saved(text)).read_bytes()) == before | {"share": [0.5, 0.5]}


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "-A1", "\tx"])
def test_formulas_are_escaped(saved, written, cell):
    assert f"\n'{cell},1,0.5\n" in written(saved(f'note,v\n"{cell}",1\nb,2\n')).read_text()
    for dtype in (pl.String, pl.Categorical):
        assert written(pl.DataFrame({cell: [cell]}, {cell: dtype})).read_text() == f"'{cell},share\n'{cell},0.5\n"


@pytest.mark.parametrize("cell", ["-1", "-1.5e-3", "+7", "-", "-12 %", "-inf", "a=b"])
def test_numbers_and_plain_text_are_not(written, cell):
    assert written(pl.DataFrame({"v": [cell]})).read_text() == f"v,share\n{cell},0.5\n"


def test_our_own_words_fit_the_encoding(saved, written):
    assert (
        written(saved("Größe;b\n1;2\n".encode("cp1252")), added="groß ≥ 2").read_text("cp1252").endswith("groß >= 2\n")
    )
    assert written(saved("a;b\n1;2\n"), added="groß").read_bytes().startswith(codecs.BOM_UTF8)


def test_small_frames_share_the_dialect(saved, tmp_path):
    with open_table(saved("a;b\r\n1,5;2\r\n"), memory=2**32) as table:
        pass
    table.writer.write_small(pl.DataFrame({"name": ["=x"], "mean": [-1.5]}), tmp_path / "groups.csv")
    assert (tmp_path / "groups.csv").read_bytes() == b"name;mean\r\n'=x;-1,5\r\n"


def test_frames_are_written_as_csv_unless_nested(written):
    odd = pl.DataFrame({"a.*": [datetime.timedelta(1)], "*": [None], "day": [datetime.date(2025, 1, 2)]})
    assert written(odd).read_text() == "a.*,*,day,share\nP1D,,2025-01-02,0.5\n"
    assert written(pl.DataFrame({"a": [[1, 2]]})).suffix == ".parquet"


def test_parquet_pieces_join_into_a_file_that_other_readers_accept(written):
    rng = np.random.default_rng(0)
    table = pl.DataFrame({"x": rng.normal(size=40_000), "kind": rng.choice(["a", "b"], 40_000), "i": range(40_000)})
    table = table.with_columns(pl.col("kind").cast(pl.Categorical), pair=pl.concat_list("i", "i"), none=None)
    target, expected = written(table, {"x": "y"}, memory=8_000_000), table.rename({"x": "y"}).with_columns(share=0.5)
    assert pl.read_parquet(target).equals(expected)
    assert pl.scan_parquet(target).filter(pl.col("i") == 39_000).collect().equals(expected[39_000])
    assert pd.read_parquet(target)["y"].tolist() == expected["y"].to_list()
    assert duckdb.execute("select sum(i) from read_parquet(?) where i >= 39998", [str(target)]).fetchone() == (79_997,)


def test_escaped_names_and_cells_are_read_back_as_they_were(saved, written, read):
    text = "+/-,@bats,grade\n1,2,+plus\n3,5,'t Hooft\n"
    assert read(written(saved(text)).read_bytes()) == read(text) | {"share": [0.5, 0.5]}


@pytest.mark.parametrize(("decimal", "text"), [(",", "a;b\r\nx;1,5\r\n"), (".", "a,b\r\nx,1.5\r\n")])
def test_small_frames_beside_a_workbook_follow_the_language(workbook, tmp_path, decimal, text):
    with open_table(workbook(data=[["a", "b"], [1, 2]])) as table:
        table.writer.write_small(pl.DataFrame({"a": ["x"], "b": [1.5]}), tmp_path / "groups.csv", decimal)
    assert (tmp_path / "groups.csv").read_bytes() == text.encode("utf-8-sig")
