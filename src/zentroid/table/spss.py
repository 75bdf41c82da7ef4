"""SPSS system files."""

from pathlib import Path

import polars as pl

from zentroid.errors import InputError


def read_spss(path: Path, encoding: str | None) -> pl.DataFrame:
    """Declared missing values are gaps. Nominal variables show their labels; ratings and scales keep their numbers."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError('SPSS files need an extra. Install it with: pip install "zentroid[spss]"') from None
    try:
        frame, about = pyreadstat.read_sav(str(path), output_format="polars", encoding=encoding)
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(
            "The file cannot be read as SPSS data ({reason}). Save it again, or give --encoding.", reason=str(error)
        ) from None
    columns = []
    for column in frame:
        if column.dtype.is_float() and (column.abs() < 2**53).all() and (column == column.round()).all():
            column = column.cast(pl.Int64)
        labels = about.variable_value_labels.get(column.name, {})
        if about.variable_measure.get(column.name) == "nominal" and labels and _names_all(labels, column):
            column = pl.Series(column.name, [labels.get(value) for value in column], pl.String)
        columns.append(column)
    return pl.DataFrame(columns)


def _names_all(labels: dict, column: pl.Series) -> bool:
    return all(value in labels for value in column.drop_nulls().unique())
