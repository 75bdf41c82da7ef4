"""JSON records, in an array or one on each line."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from zentroid.errors import InputError
from zentroid.table.frames import from_objects
from zentroid.table.limits import MOST_COLUMNS, MOST_JSON_BYTES, require_few_columns
from zentroid.table.rules.header import unique_names

_BETWEEN_VALUES = re.compile(r"(?:\s+|(?://|#|```).*)*+")  # blanks, comments and Markdown fences
_EMPTIEST = 100  # cells of the table for each byte of the file


def read_json(path: Path, encoding: str | None) -> pl.DataFrame:
    """A row for each record. Nested objects give columns such as address.zip, and lists stay JSON text.

    Polars' own reader refuses a whole file for one NaN, or for one cell of another type than its column.
    """
    size = path.stat().st_size
    if size > MOST_JSON_BYTES:
        raise InputError("The JSON file is larger than the limit of 1 GB. Save the table as CSV or Parquet.")
    data = path.read_bytes()
    try:
        values = _values(data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff"))
        first = list(islice(values, 2))
        return _frame(_records(first[0]) if len(first) == 1 else chain(first, values), _EMPTIEST * size)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            "The file cannot be read as JSON ({reason}). Export it again.", reason=str(error)[:200]
        ) from None


def _values(text: str) -> Iterator[Any]:
    decode, end = json.JSONDecoder().raw_decode, 0
    while (blanks := _BETWEEN_VALUES.match(text, end)) and blanks.end() < len(text):
        value, end = decode(text, blanks.end())
        yield value


def _records(document: Any) -> list[Any]:
    """Web services wrap their records in an object, as in {"count": 2, "data": [...]}."""
    if isinstance(document, list):
        return document
    if wrapped := max(_lists_of_objects(document), key=len, default=None):
        return wrapped
    if all(isinstance(value, dict | list) for value in document.values()):
        raise _no_records()
    return [document]


def _lists_of_objects(document: dict[str, Any]) -> Iterator[list[Any]]:
    for value in document.values():
        if isinstance(value, dict):
            yield from _lists_of_objects(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield value


def _frame(records: Iterable[Any], most_cells: int) -> pl.DataFrame:
    columns, rows = defaultdict[str, list[Any]](list), 0

    def add(record: dict[str, Any], prefix: str) -> None:
        for key, value in record.items():
            if type(value) is dict:
                add(value, f"{prefix}{key}.")
                continue
            cells = columns[prefix + key]
            if len(cells) != rows:
                cells[rows:] = []  # a key such as a.b may also stand in a nested object
                cells += [None] * (rows - len(cells))
            cells.append(json.dumps(value, ensure_ascii=False) if type(value) is list else value)

    for record in records:
        if not isinstance(record, dict) or rows * len(columns) > most_cells:
            raise _no_records()
        add(record, "")
        rows += 1
        if len(columns) > MOST_COLUMNS:
            require_few_columns(len(columns))
    if not columns:
        raise _no_records()
    series = (from_objects(cells + [None] * (rows - len(cells))) for cells in columns.values())
    return pl.DataFrame(dict(zip(unique_names(list(columns)), series, strict=True)))


def _no_records() -> InputError:
    return InputError(
        "The JSON file holds no list of records with the same keys. Export it with one object per row, "
        'as pandas does with orient="records".'
    )
