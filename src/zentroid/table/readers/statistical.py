"""The files of SPSS, Stata and SAS, with what they declare about their variables."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import polars as pl

from zentroid.errors import InputError
from zentroid.table.declared import Code, Declared, Level
from zentroid.table.frames import table_of_frame, whole_as_integers
from zentroid.table.limits import Budget
from zentroid.table.missing import na_for, without_values
from zentroid.table.options import ReadOptions
from zentroid.table.table import Table

# By kind of file: the program, pyreadstat's function, and whether that can hand over user-missing codes.
READERS = {
    "sav": ("SPSS", "read_sav", True),
    "por": ("SPSS", "read_por", False),
    "dta": ("Stata", "read_dta", True),
    "sas7bdat": ("SAS", "read_sas7bdat", True),
    "xpt": ("SAS", "read_xport", False),
}


def read_statistical(path: Path, kind: str, options: ReadOptions, budget: Budget) -> Table:
    """Its parts read as codes, with null for the user-missing. They hand back those codes, and nominal labels."""
    frame, about = _load(path, kind, options.encoding)
    na = na_for(options.na, frame.columns)
    declared, values, originals = {}, [], []
    for cells in frame:
        codes = _codes(cells)
        declared[cells.name] = declaration = _declaration(codes, about, na.get(cells.name, []))
        values.append(codes)
        originals.append(declaration.labelled(codes) if cells.dtype != pl.Object else _with_tags(codes, cells))
    missing = {name: list(map(str, declaration.missing)) for name, declaration in declared.items()}
    table = table_of_frame(without_values(pl.DataFrame(values), missing), budget, pl.DataFrame(originals))
    return replace(table, declared={name: each for name, each in declared.items() if each != Declared()})


def _load(path: Path, kind: str, encoding: str | None) -> tuple[pl.DataFrame, Any]:
    program, function, has_user_missing = READERS[kind]
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            '{program} files need an extra. Install it with: pip install "zentroid[spss]"', program=program
        ) from None
    keywords = ({"user_missing": True} if has_user_missing else {}) | ({"encoding": encoding} if encoding else {})
    try:
        return getattr(pyreadstat, function)(str(path), output_format="polars", **keywords)
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(
            "The file cannot be read as {program} data ({reason}). Save it again, or give --encoding.",
            program=program,
            reason=str(error),
        ) from None


def _codes(cells: pl.Series) -> pl.Series:
    """Stata's and SAS's missing values .a to .z arrive as letters among the numbers, and missing text as ""."""
    if cells.dtype == pl.Object:
        cells = pl.Series(cells.name, [None if isinstance(cell, str) else cell for cell in cells], strict=False)
    return cells.replace("", None) if cells.dtype == pl.String else whole_as_integers(cells)


def _with_tags(codes: pl.Series, cells: pl.Series) -> pl.Series:
    tags = pl.Series([f".{cell}" if isinstance(cell, str) else None for cell in cells], dtype=pl.String)
    return codes.cast(pl.String).fill_null(tags)


def _declaration(codes: pl.Series, about: Any, na: list[str]) -> Declared:
    """`na` may name a value by its label."""
    name, is_text = codes.name, codes.dtype == pl.String
    labels = about.variable_value_labels.get(name, {})
    labels = {_plain(code): str(text) for code, text in labels.items() if isinstance(code, str) == is_text}
    missing = {code for code, text in labels.items() if text in na}
    if ranges := about.missing_ranges.get(name) if codes.dtype.is_numeric() or is_text else None:
        known = {*labels, *codes.drop_nulls().unique(), *(each["lo"] for each in ranges if each["lo"] == each["hi"])}
        missing |= {_plain(code) for code in known if any(each["lo"] <= code <= each["hi"] for each in ranges)}
    level = about.variable_measure.get(name)
    return Declared(
        label=about.column_names_to_labels.get(name) or None,
        level=level if level in get_args(Level) else None,
        value_labels={code: labels[code] for code in sorted(labels) if code not in missing},
        missing=tuple(sorted(missing)),
    )


def _plain(code: Code) -> Code:
    return int(code) if isinstance(code, float) and code.is_integer() else code
