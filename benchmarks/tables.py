"""Reading tables with no options, beside readers that are told the dialect."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.frame import blobs, compare, installed, print_table
from zentroid import read_table
from zentroid.table.text.plain import PlainColumns


def run() -> None:
    numbers = pl.DataFrame(blobs(1_000_000, 10, 5, 5)[0].round(4))
    towns = np.random.default_rng(0).choice(["Zürich", "Bern, Stadt", "Genève"], numbers.height)
    mixed = numbers[:, :8].with_columns(id="C" + pl.int_range(pl.len()).cast(pl.String), town=towns)
    amounts = (pl.all().abs() * 1000 + 1000).cast(pl.Decimal(9, 2)).cast(pl.String)
    grouped = numbers.select(amounts.str.replace(r"(\d{3})\.", ".$1,"))
    incomplete = numbers.select(pl.when(pl.all() < 3).then(pl.all()))
    german = {"separator": ";", "decimal_comma": True}
    with tempfile.TemporaryDirectory() as folder:
        text = partial(_text, Path(folder, "table.csv"))
        rows = [
            text("300 x 10", numbers.head(300), {}, {}, {}),
            text("1M x 10", numbers, {}, {}, {}),
            text("1M x 10, `1,5;2,5`", numbers, german, german, {"sep": ";", "decimal": ","}),
            text("1M x 10, missing values as `NA`", incomplete, {"null_value": "NA"}, {"null_values": "NA"}, {}),
            text("1M x 10, two of them text", mixed, {}, {}, {}),
            text(
                "1M x 10, `1.234,50`", grouped, {"separator": ";"}, None, {"sep": ";", "decimal": ",", "thousands": "."}
            ),
            text("10,000 x 200", pl.DataFrame(blobs(10_000, 200, 5, 5)[0].round(4)), {}, {}, {}),
            _workbook(Path(folder, "table.xlsx"), "30,000 x 10, xlsx", numbers.head(30_000)),
            _json_lines(Path(folder, "table.jsonl"), "100,000 x 10, JSON lines", numbers.head(100_000)),
        ]
        short_cuts = _short_cuts(Path(folder, "table.csv"), "300,000 x 10", numbers.head(300_000))
    print_table("Reading a table: time of the peer, told the dialect, over ours", rows)
    print_table("Reading text: time without each short cut through Polars, over ours", [short_cuts])


def _text(
    path: Path, title: str, table: pl.DataFrame, written: dict, polars: dict | None, pandas: dict
) -> dict[str, Any]:
    table.write_csv(path, **written)
    peers = {} if polars is None else {"Polars": partial(pl.read_csv, path, **polars)}
    if installed("pandas"):
        import pandas as pd

        peers["pandas"] = partial(pd.read_csv, path, **pandas)
    return {"table": title, **compare(partial(read_table, path), peers)}


def _short_cuts(path: Path, title: str, table: pl.DataFrame) -> dict[str, Any]:
    """What the reader gains by letting Polars split well-formed chunks and parse plain numbers."""

    def read_without(target: str, outcome: Any) -> pl.DataFrame:
        with patch(f"zentroid.table.text.{target}", return_value=outcome):
            return read_table(path)

    table.write_csv(path)
    others = {
        "all numbers typed from text": partial(read_without, "start.plain_columns", PlainColumns()),
        "all lines split by the csv module": partial(read_without, "records.Splitter._by_polars", None),
    }
    return {"table": title, **compare(partial(read_table, path), others)}


def _json_lines(path: Path, title: str, table: pl.DataFrame) -> dict[str, Any]:
    table.write_ndjson(path)
    peers = {"Polars": partial(pl.read_ndjson, path)}
    if installed("pandas"):
        import pandas as pd

        peers["pandas"] = partial(pd.read_json, path, lines=True)
    return {"table": title, **compare(partial(read_table, path), peers)}


def _workbook(path: Path, title: str, table: pl.DataFrame) -> dict[str, Any]:
    table.write_excel(path)
    peers = {}
    if installed("pandas"):
        import pandas as pd

        peers["pandas"] = partial(pd.read_excel, path, engine="calamine")
    return {"table": title, **compare(partial(read_table, path), peers)}
