"""One type for a column that several files store differently, chosen so that no value changes."""

from collections.abc import Sequence

import polars as pl

_EXACT_IN_FLOATS = 2**53
_TIME_UNITS = ("ms", "us", "ns")
_LAST_YEAR_IN_NS = 2261
_FIRST_YEAR_IN_NS = 1678


def common_type(pieces: Sequence[pl.LazyFrame]) -> pl.DataType:
    """Each piece is a frame of that one column. Text is the last resort, and an empty piece has no say."""
    counts = pl.collect_all([piece.count() for piece in pieces])
    filled = [piece for piece, count in zip(pieces, counts, strict=True) if count.item()] or [pieces[0]]
    dtypes = [piece.collect_schema().dtypes()[0] for piece in filled]
    if len(set(dtypes)) == 1:
        return dtypes[0]
    if all(dtype.is_numeric() for dtype in dtypes):
        return _common_number(filled, dtypes)
    if all(dtype in (pl.Date, pl.Datetime) for dtype in dtypes):
        return _common_moment(filled, dtypes)
    if all(dtype == pl.Duration for dtype in dtypes):
        return max(dtypes, key=lambda dtype: _TIME_UNITS.index(getattr(dtype, "time_unit", "ms")))
    return _supertype(filled) if all(dtype.is_nested() for dtype in dtypes) else pl.String()


def _common_number(pieces: list[pl.LazyFrame], dtypes: list[pl.DataType]) -> pl.DataType:
    exact = [piece for piece, dtype in zip(pieces, dtypes, strict=True) if not dtype.is_float()]
    floats = [piece for piece, dtype in zip(pieces, dtypes, strict=True) if dtype.is_float()]
    if not exact:
        return _supertype(floats)
    if floats and _holds_for_all(exact, pl.first().cast(pl.Float64).abs() < _EXACT_IN_FLOATS):
        return pl.Float64()
    dtype = _supertype(exact)
    dtype = pl.Int128() if dtype.is_float() else dtype  # for unsigned and signed 64-bit integers
    return dtype if _holds_for_all(floats, _survives(dtype)) else pl.String()


def _survives(dtype: pl.DataType) -> pl.Expr:
    return pl.first().cast(dtype, strict=False).cast(pl.Float64).eq_missing(pl.first())


def _common_moment(pieces: list[pl.LazyFrame], dtypes: list[pl.DataType]) -> pl.DataType:
    zones = {getattr(dtype, "time_zone", None) for dtype in dtypes}
    unit = max((dtype.time_unit for dtype in dtypes if isinstance(dtype, pl.Datetime)), key=_TIME_UNITS.index)
    fits = unit != "ns" or _holds_for_all(pieces, pl.first().dt.year().is_between(_FIRST_YEAR_IN_NS, _LAST_YEAR_IN_NS))
    if not fits or (len(zones) > 1 and None in zones):
        return pl.String()
    return pl.Datetime(unit, zones.pop() if len(zones) == 1 else "UTC")


def _supertype(pieces: list[pl.LazyFrame]) -> pl.DataType:
    return pl.concat(pieces, how="vertical_relaxed").collect_schema().dtypes()[0]


def _holds_for_all(pieces: list[pl.LazyFrame], condition: pl.Expr) -> bool:
    return all(answer.item() for answer in pl.collect_all([piece.select(condition.all()) for piece in pieces]))
