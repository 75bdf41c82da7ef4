"""Weka's ARFF files."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from zentroid.errors import InputError
from zentroid.table.declared import Declared
from zentroid.table.frames import table_of_frame, whole_as_integers
from zentroid.table.limits import Budget
from zentroid.table.table import Table


def read_arff(path: Path, encoding: str | None, budget: Budget) -> Table:
    from scipy.io.arff import loadarff

    try:
        with path.open(encoding=encoding or "utf-8-sig") as file:
            records, about = loadarff(file)
    except Exception as error:  # SciPy knows neither text attributes nor sparse rows, and fails in many ways
        raise InputError(
            "The file cannot be read as ARFF ({reason}). Save it as CSV.", reason=str(error)[:200]
        ) from None
    columns, declared = {}, {}
    for name in about.names():
        kind, cells = about[name][0], records[name]
        if kind == "nominal":
            columns[name] = pl.Series(cells.astype(str)).replace("?", None)
            declared[name] = Declared(level="nominal")
        elif kind == "date":
            columns[name] = pl.Series(cells.astype("datetime64[ms]"))
        else:
            columns[name] = whole_as_integers(pl.Series(cells.tolist(), strict=False).fill_nan(None))
    return replace(table_of_frame(pl.DataFrame(columns), budget), declared=declared)
