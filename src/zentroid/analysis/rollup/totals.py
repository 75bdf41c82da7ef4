"""Each unit's counts and sums, added up over the parts of a table.

A part is reduced to a row per order, since an order's lines may lie in several parts and must count once. Where those
rows would not fit in memory together, they are spilled in buckets of units, and each bucket is added up by itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from zentroid.analysis.audit.table import Parts
from zentroid.errors import InputError
from zentroid.model.recipe import Recipe
from zentroid.model.values import is_number, is_textual, numbers, require_finite
from zentroid.table import DateFormat, Part, Stray, missing_pattern

_BYTES_PER_ROW = 200  # of the table, in the worst case: each is an order of its own, and is held more than once
_BYTES_PER_CELL = 32  # likewise, of the other columns
_SERIAL_OF_1970 = 25_569
_TIME_OF_DAY = r"(?:T|,? +)\d\d?:\d\d.*"

Reduced = list[pl.DataFrame]  # a row per order; then for each of the recipe's `commonest`, a row per unit and value


def unit_totals(recipe: Recipe, strays: Mapping[str, Stray], parts: Parts, rows: int, memory: int) -> pl.DataFrame:
    """A row per unit, with null for the blank one, in no order.

    | column | content |
    |---|---|
    | unit, rows | the unit, and its rows |
    | orders | those of its invoices or days that hold more than returns |
    | first, last | the days of its first and last order |
    | earliest, latest, undated | the same of any of its rows, and the rows without a day |
    | bought, returned, returns, unpriced | the positive and the negative amounts; rows with a negative one, with none |
    | quantity | the sum |
    | sum 0, count 0, ... | of each of the recipe's `means` |
    | commonest 0, ... | of each of the recipe's `commonest` |
    """
    reduce = _Reduction(recipe, {name: strays[name] for name in recipe.means if name in strays})
    size = rows * (_BYTES_PER_ROW + _BYTES_PER_CELL * (len(recipe.means) + len(recipe.commonest)))
    buckets = min(-(-size // memory), len(parts))
    if buckets <= 1:
        return _added_up(recipe, parts.map(reduce))
    spilled = parts.derive(partial(_in_buckets, reduce, buckets))
    totals = [_added_up(recipe, spilled.map(partial(_bucket, number))) for number in range(buckets)]
    return pl.concat(totals, how="vertical_relaxed")


@dataclass(frozen=True)
class _Reduction:
    """Called on each part, in any process."""

    recipe: Recipe
    strays: dict[str, Stray]

    def __call__(self, numbered: tuple[int, Part]) -> Reduced:
        recipe, frame = self.recipe, numbered[1].read()
        keys = {"unit": recipe.by, "invoice": recipe.invoice, "day": recipe.date}
        columns = {key: frame.get_column(name) for key, name in keys.items() if name}
        if recipe.date:
            days = columns["day"]
            columns["day"] = days.dt.date() if days.dtype == pl.Datetime else serials_as_dates(days)
        sums = pl.DataFrame(columns | self._numbers(frame)).lazy().group_by(list(columns)).agg(self._sums())
        counts = [
            pl.LazyFrame({"unit": columns["unit"], "value": frame.get_column(name)}).group_by("unit", "value").len()
            for name in recipe.commonest
        ]
        orders, *values = pl.collect_all([sums, *counts])
        # Cells are tidied only now, when far fewer are left.
        if recipe.date:
            orders = orders.with_columns(_days(orders["day"], recipe))
        return [_tidied(orders, "unit", "invoice"), *(_tidied(each, "unit", "value").drop_nulls() for each in values)]

    def _numbers(self, frame: pl.DataFrame) -> dict[str, pl.Series]:
        recipe, found = self.recipe, {}
        if recipe.amount:
            factors = [self._read(frame, name) for name in recipe.amount]
            for name, factor in zip(recipe.amount, factors, strict=True):
                require_finite(name, factor)
            found["amount"] = factors[0] if len(factors) == 1 else np.prod(factors, axis=0)
        if recipe.quantity:
            found["quantity"] = self._read(frame, recipe.quantity)
        for j, (name, codes) in enumerate(recipe.means.items()):
            values = self._read(frame, name)
            found[str(j)] = np.where(np.isin(values, codes), np.nan, values) if codes else values
        return {key: pl.Series(values, nan_to_null=True) for key, values in found.items()}

    def _read(self, frame: pl.DataFrame, name: str) -> np.ndarray:
        column = frame.get_column(name)
        if name in self.recipe.amount and not is_number(column):
            raise InputError("The column {column} holds no amounts. Name those that do with --amount.", column=name)
        return numbers(self.strays[name].numbers(column) if name in self.strays else column)

    def _sums(self) -> list[pl.Expr]:
        amount, sums = pl.col("amount"), {"rows": pl.len()}
        if self.recipe.amount:
            sums |= {"bought": amount.clip(0).sum(), "returned": amount.clip(None, 0).sum()}
            sums |= {"returns": (amount < 0).sum(), "unpriced": amount.null_count()}
        if self.recipe.quantity:
            sums["quantity"] = pl.col("quantity").sum()
        for j in range(len(self.recipe.means)):
            sums |= {f"sum {j}": pl.col(str(j)).sum(), f"count {j}": pl.col(str(j)).count()}
        return [total.alias(name) for name, total in sums.items()]


def _tidied(frame: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """With null for a blank key, however it is spelt, and text trimmed."""
    for column in (frame.get_column(key) for key in keys if key in frame.columns):
        if is_textual(column):
            text = pl.col(column.name).cast(pl.String).str.strip_chars()
            frame = frame.with_columns(pl.when(~text.str.contains(f"^$|{missing_pattern()}")).then(text))
        elif column.dtype.is_float():
            frame = frame.with_columns(column.fill_nan(None))
    return frame


def serials_as_dates(cells: pl.Series) -> pl.Series:
    """A spreadsheet's day numbers from 1970 to 2099, as a date is saved that has lost its format. Other cells stay."""
    if not (cells.dtype.is_numeric() and cells.count()):
        return cells
    days = cells.cast(pl.Float64).fill_nan(None).floor() - _SERIAL_OF_1970
    return days.cast(pl.Int32).cast(pl.Date) if days.is_between(0, 130 * 365).all() else cells


def without_times(cells: pl.Series) -> pl.Series:
    """Dates as text without the time of day, which leaves few distinct ones to parse."""
    return cells.cast(pl.String).str.replace(_TIME_OF_DAY, "")


def _days(cells: pl.Series, recipe: Recipe) -> pl.Series:
    if cells.dtype == pl.Date:
        return cells
    texts = _tidied(without_times(cells).to_frame(), "day")["day"]
    distinct = texts.drop_nulls().unique(maintain_order=True)
    days = distinct.to_frame().select(DateFormat(recipe.day_first).parse(pl.first(), pl.String()).dt.date())["day"]
    if days.has_nulls():
        raise InputError(
            "Column {column}: “{value}” is not a date like the rest. Correct it, or declare it missing with --na.",
            column=recipe.date,
            value=distinct.filter(days.is_null()).sort()[0][:60],
        )
    return texts.replace_strict(distinct, days, default=None, return_dtype=pl.Date)


def _added_up(recipe: Recipe, reduced: Sequence[Reduced]) -> pl.DataFrame:
    orders, *values = (pl.concat(frames, how="vertical_relaxed").lazy() for frames in zip(*reduced, strict=True))
    units = _by_unit(recipe, orders)
    for j, counts in enumerate(values):
        counts = counts.group_by("unit", "value").agg(pl.col("len").cast(pl.Int64).sum())
        tied = counts.filter(pl.col("len") == pl.col("len").max().over("unit"))
        units = units.join(tied.group_by("unit").agg(pl.min("value").alias(f"commonest {j}")), "unit", "left")
    return units.collect()


def _by_unit(recipe: Recipe, orders: pl.LazyFrame) -> pl.LazyFrame:
    added = [name for name in orders.collect_schema() if name not in ("unit", "invoice", "day")]
    orders = orders.with_columns((pl.selectors.by_name(added) & pl.selectors.integer()).cast(pl.Int64))
    sums, day, has_returns = [pl.sum(*added)], pl.col("day"), recipe.amount and recipe.has_returns
    if not (recipe.date or recipe.invoice):  # each row is an order
        return orders.group_by("unit").agg(*sums, orders=pl.sum("rows") - (pl.sum("returns") if has_returns else 0))
    keys, of_order, of_unit = [pl.col("unit"), *[pl.col("invoice")] * bool(recipe.invoice)], {}, {}
    is_order = (pl.col("bought") > 0) | (pl.col("returns") == 0) if has_returns else pl.col("rows") > 0
    if recipe.date:
        keys.append(pl.when(pl.col("invoice").is_null()).then(day) if recipe.invoice else day)
        of_order = {"earliest": day.min(), "latest": day.max(), "undated": (pl.col("rows") * day.is_null()).sum()}
        of_unit = {
            "earliest": pl.min("earliest"),
            "latest": pl.max("latest"),
            "undated": pl.sum("undated"),
            "first": pl.when(is_order).then("earliest").min(),
            "last": pl.when(is_order).then("latest").max(),
        }
    merged = orders.group_by(keys).agg(*sums, **of_order)
    return merged.group_by("unit").agg(*sums, orders=is_order.sum().cast(pl.Int64), **of_unit)


def _in_buckets(reduce: _Reduction, buckets: int, numbered: tuple[int, Part]) -> list[list[np.ndarray]]:
    """As arrays of bytes, which are mapped from disk: reading one bucket leaves the others there."""
    split = []
    for frame in reduce(numbered):
        bucket = (frame["unit"].cast(pl.String).str.strip_suffix(".0").hash() % buckets).alias("bucket")
        pieces = frame.with_columns(bucket).partition_by("bucket", as_dict=True, include_key=False)
        split.append([pieces.get((number,), frame.clear()).write_ipc(None) for number in range(buckets)])
    return [[np.frombuffer(file.getbuffer(), np.uint8) for file in files] for files in zip(*split, strict=True)]


def _bucket(number: int, buckets: list[list[np.ndarray]]) -> Reduced:
    return [pl.read_ipc(data.tobytes()) for data in buckets[number]]
