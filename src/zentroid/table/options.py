"""The options that override the reader's guesses. The command line imports this, so it must not import Polars."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from zentroid.errors import InputError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Options that override what the reader would guess."""

    sep: str | None = None
    """The character between cells."""
    decimal: str | None = None
    """The decimal mark: "." or ","."""
    encoding: str | None = None
    """The text encoding, such as utf-8 or cp1252."""
    sheet: str | None = None
    """The sheet of a workbook, by name or counted from 1."""
    header_row: int | None = None
    """The row that holds the column names, counted from 1; 0 if there is none."""
    na: list[str] | None = None
    """The values that mean missing, in all columns (-999) or in some (q7=9). They end the guessing there."""
    keep_rows: bool = False
    """Keep the rows that look like totals, headings or notes."""

    def __post_init__(self) -> None:
        if self.sep is not None:
            sep = _SEPARATOR_NAMES.get(str(self.sep).lower(), str(self.sep))
            if len(sep) != 1 or not sep.isascii() or sep.isalnum() or sep in '"\r\n':
                raise InputError("--sep must be one character such as ; or the word tab, not {value}.", value=sep)
            object.__setattr__(self, "sep", sep)
        if self.decimal not in (None, ".", ","):
            raise InputError("--decimal must be a point or a comma, not {value}.", value=str(self.decimal))
        if self.header_row is not None and not (hasattr(self.header_row, "__index__") and self.header_row >= 0):
            raise InputError(
                "--header-row must be a row number, or 0 for no header, not {value}.", value=str(self.header_row)
            )
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, TypeError, ValueError):
                raise InputError(
                    "There is no encoding {value}. Give one such as utf-8 or cp1252.", value=str(self.encoding)
                ) from None
        if self.sheet is not None:
            object.__setattr__(self, "sheet", str(self.sheet))
        if self.na is not None:
            object.__setattr__(self, "na", _na_entries(self.na))


def _na_entries(na: Any) -> list[str]:
    """Python may also give one value, numbers, or a dict of values by column."""
    if isinstance(na, Mapping):
        return [f"{column}={value}" for column, values in na.items() for value in _na_entries(values) or [""]]
    several = isinstance(na, Iterable) and not isinstance(na, str)
    return [str(value).strip() for value in (na if several else [na])]


def name_key(name: str) -> str:
    """What two spellings of one column's name share."""
    return " ".join(name.casefold().split())
