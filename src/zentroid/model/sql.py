"""A k-means model as a query in standard SQL."""

from collections.abc import Sequence

import numpy as np

from zentroid.errors import InputError
from zentroid.model.assigners import Centers
from zentroid.model.model import Model
from zentroid.model.values import YES_NO
from zentroid.model.variables import Number


def to_sql(model: Model, table: str, schema: str | None = None) -> str:
    """Every column of the table, each group's squared distance, and then "group" and "group_name"."""
    variables = [variable for variable in model.preparation.variables if isinstance(variable, Number)]
    if type(model.assigner) is not Centers or len(variables) < len(model.preparation.variables):
        raise InputError(
            "Only k-means groups can be written as SQL, and these come from {method}. "
            "Use zentroid assign, or analyse again with --method kmeans.",
            method=model.method,
        )
    centers = model.preparation.unprojected(model.assigner.point_array)
    distances = [f"zentroid_distance_{number}" for number in model.assigner.groups]
    measured = ",\n    ".join(
        f"{_squared_distance(variables, center)} AS {name}" for center, name in zip(centers, distances, strict=True)
    )
    no_value = " AND ".join(f"{_value(variable)} IS NULL" for variable in variables)

    def nearest_of(outcomes: Sequence[str]) -> str:
        branches = [
            f"WHEN {' AND '.join(f'{distances[i]} <= {other}' for other in distances[i + 1 :])} THEN {outcome}"
            for i, outcome in enumerate(outcomes[:-1])
        ]
        return "\n    ".join(["CASE", f"WHEN {no_value} THEN NULL", *branches, f"ELSE {outcomes[-1]} END"])

    source = ".".join(_quoted(part, '"') for part in (schema, table) if part is not None)
    names = [_quoted(model.names[number], "'") for number in model.assigner.groups]
    return (
        "SELECT t.*,\n"
        f'  {nearest_of(list(map(str, model.assigner.groups)))} AS "group",\n'
        f'  {nearest_of(names)} AS "group_name"\n'
        f"FROM (\n  SELECT t.*,\n    {measured}\n  FROM {source} t\n) t\n"
    )


def _squared_distance(variables: Sequence[Number], center: np.ndarray) -> str:
    """Over the columns that a row has."""
    return "\n      + ".join(
        f"COALESCE(({offset}) * ({offset}), 0)"
        for variable, coordinate in zip(variables, center, strict=True)
        for offset in [f"{_scaled(variable)} - {_number(coordinate)}"]
    )


class _Sql:
    def signed_log(self, x: str, offset: float) -> str:
        return f"CASE WHEN {x} < 0 THEN -1 ELSE 1 END * LN(1 + ABS({x}) / {_number(offset)})"

    def equals(self, x: str, position: int) -> str:
        return f"CASE WHEN {x} = {position} THEN 1 WHEN {x} <> {position} THEN 0 END"

    def on_circle(self, x: str, radians: float) -> list[str]:
        return [f"{function}({x} * {_number(radians)})" for function in ("COS", "SIN")]


def _scaled(variable: Number) -> str:
    (value,) = variable.terms(_value(variable), _Sql())
    return f"({value} - {_number(variable.center)}) * {_number(variable.weight / variable.scale)}"


def _value(variable: Number) -> str:
    column = "t." + _quoted(variable.name, '"')  # unqualified, SQLite would take a misspelt name for a string
    if variable.yes_no:
        branches = " ".join(f"WHEN '{word}' THEN {value:g}" for word, value in YES_NO.items())
        return f"CASE LOWER(TRIM({column})) {branches} END"
    value = f"CAST({column} AS DOUBLE PRECISION)"
    for code in variable.missing_codes:
        value = f"NULLIF({value}, {_number(code)})"
    return value


def _number(value: float) -> str:
    """With an exponent, since some databases read other literals as decimals."""
    return f"({np.format_float_scientific(value, trim='0')})"


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, 2 * quote) + quote
