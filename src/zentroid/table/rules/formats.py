"""From a column's cells to its numbers."""

from dataclasses import dataclass, replace

import polars as pl

from zentroid.errors import InputError
from zentroid.table.rules.cells import MINUSES, NATIVE


@dataclass(frozen=True)
class NumberFormat:
    decimal: str = "."
    whole: bool = False
    symbols: frozenset[str] = frozenset()
    missing: tuple[str, ...] = ()
    late_minus: bool = False
    has_native: bool = False

    @property
    def dtype(self) -> type[pl.DataType]:
        return pl.Int64 if self.whole else pl.Float64

    @property
    def is_plain(self) -> bool:
        return not (self.symbols or self.late_minus) and set(self.missing) <= {"", "NA"}

    def parse(self, cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        """Null where a cell is no number."""
        if dtype != pl.String:
            return cells.cast(self.dtype, strict=False)
        plain = pl.when(~cells.is_in(self.missing)).then(cells) if self.missing else cells
        for symbols in sorted(self.symbols, key=lambda symbols: (-len(symbols), symbols)):
            plain = plain.str.replace_all(symbols, "-" if symbols in MINUSES else "", literal=True)
        if self.decimal == "," and not self.whole:
            plain = plain.str.replace_all(",", ".", literal=True)
        if self.late_minus:
            plain = plain.str.replace(r"^\(?([^-()]+)[-)]+$", "-$1")
        if self.has_native:
            plain = pl.when(cells.str.starts_with(NATIVE)).then(cells.str.strip_prefix(NATIVE)).otherwise(plain)
        return plain.cast(self.dtype, strict=False)


@dataclass(frozen=True)
class Stray:
    """A column of numbers that stays text, because some cell is no number or its marks are ambiguous."""

    error: InputError
    format: NumberFormat

    def numbers(self, column: pl.Series) -> pl.Series:
        """The cells that are numbers, good enough to tell what kind of column it is."""
        exact = replace(self.format, whole=False, has_native=False)
        parsed = exact.parse(pl.first(), column.dtype)
        if self.format.has_native:
            parsed = pl.coalesce(pl.first().cast(pl.Float64, strict=False), parsed)
        return column.to_frame().select(parsed).to_series()
