"""A k-means model as a query in standard SQL."""

from collections.abc import Sequence

import numpy as np

from zentroid.errors import InputError
from zentroid.model.model import Model
from zentroid.model.preparation import Feature
from zentroid.model.values import YES_NO


def to_sql(model: Model, table: str, schema: str | None = None) -> str:
    """Every column of the table, each group's squared distance, and then "group" and "group_name"."""
    if model.method != "kmeans":
        raise InputError(
            "Only k-means groups can be written as SQL, and these come from {method}. "
            "Use zentroid assign, or analyse again with --method kmeans.",
            method=model.method,
        )
    features = model.preparation.features
    centers = model.preparation.unprojected(np.array([group.points[0] for group in model.groups]))
    distances = [f"zentroid_distance_{group.group}" for group in model.groups]
    measured = ",\n    ".join(
        f"{_squared_distance(features, center)} AS {name}" for center, name in zip(centers, distances, strict=True)
    )
    no_value = " AND ".join(f"{_value(feature)} IS NULL" for feature in features)

    def nearest_of(outcomes: Sequence[str]) -> str:
        branches = [
            f"WHEN {' AND '.join(f'{distances[i]} <= {other}' for other in distances[i + 1 :])} THEN {outcome}"
            for i, outcome in enumerate(outcomes[:-1])
        ]
        return "\n    ".join(["CASE", f"WHEN {no_value} THEN NULL", *branches, f"ELSE {outcomes[-1]} END"])

    source = ".".join(_quoted(part, '"') for part in (schema, table) if part is not None)
    names = [_quoted(group.name, "'") for group in model.groups]
    return (
        "SELECT t.*,\n"
        f'  {nearest_of([str(group.group) for group in model.groups])} AS "group",\n'
        f'  {nearest_of(names)} AS "group_name"\n'
        f"FROM (\n  SELECT t.*,\n    {measured}\n  FROM {source} t\n) t\n"
    )


def _squared_distance(features: Sequence[Feature], center: np.ndarray) -> str:
    """Over the columns that a row has."""
    return "\n      + ".join(
        f"COALESCE(({offset}) * ({offset}), 0)"
        for feature, coordinate in zip(features, center, strict=True)
        for offset in [f"{_scaled(feature)} - {_number(coordinate)}"]
    )


def _scaled(feature: Feature) -> str:
    value = _value(feature)
    if feature.log_offset is not None:
        value = f"CASE WHEN {value} < 0 THEN -1 ELSE 1 END * LN(1 + ABS({value}) / {_number(feature.log_offset)})"
    return f"({value} - {_number(feature.center)}) * {_number(feature.weight / feature.scale)}"


def _value(feature: Feature) -> str:
    column = "t." + _quoted(feature.name, '"')  # unqualified, SQLite would take a misspelt name for a string
    if feature.yes_no:
        branches = " ".join(f"WHEN '{word}' THEN {value:g}" for word, value in YES_NO.items())
        return f"CASE LOWER(TRIM({column})) {branches} END"
    value = f"CAST({column} AS DOUBLE PRECISION)"
    for code in feature.missing_codes:
        value = f"NULLIF({value}, {_number(code)})"
    return value


def _number(value: float) -> str:
    """With an exponent, since some databases read other literals as decimals."""
    return f"({np.format_float_scientific(value, trim='0')})"


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, 2 * quote) + quote
