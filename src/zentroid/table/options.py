"""The options that override the reader's guesses."""

from collections.abc import Sequence
from dataclasses import dataclass

from zentroid.errors import InputError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass(frozen=True)
class ReadOptions:
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None
    na: Sequence[str] | None = None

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
        if self.na is not None:
            spellings = [self.na] if isinstance(self.na, str | int | float) else self.na
            object.__setattr__(self, "na", tuple(str(spelling).strip() for spelling in spellings))
