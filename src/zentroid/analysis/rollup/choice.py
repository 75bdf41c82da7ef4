"""The recipe for a table, from its options, its columns' names and a sample of its rows."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
import polars as pl
from msgspec.structs import replace

from zentroid.analysis.audit.named import types_among
from zentroid.analysis.audit.roles import Column, Role, judge_columns
from zentroid.analysis.audit.typed import retyped
from zentroid.analysis.options import Options
from zentroid.analysis.rollup import names
from zentroid.analysis.rollup.names import named
from zentroid.analysis.rollup.totals import serials_as_dates
from zentroid.errors import InputError
from zentroid.model.recipe import Recipe
from zentroid.model.values import is_number, numbers, require_columns
from zentroid.table import Stray, holds_dates, na_for

_NEARLY_ALL = 0.95
_MOST_LEVELS = 50  # of a category; a column with more holds products or comments


def log_columns(sample: pl.DataFrame, strays: Mapping[str, Stray], by: str, options: Options) -> Recipe:
    """The date, invoice and amount: those that the options give, or else the plainest. "" stands for none."""
    given = [options.date, options.invoice, *(options.amount or ())]
    require_columns(sample.columns, [by, *filter(None, given)])
    others = [name for name in sample.columns if name not in (by, *given)]
    measured = [name for name in others if name in strays or _holds_numbers(sample[name])]
    invoice = options.invoice
    if invoice is None:
        invoice = _first(name for name in named(others, names.INVOICE) if _identifies_orders(sample, by, name))
    date = _date(sample, [name for name in others if name != invoice]) if options.date is None else options.date
    quantity = _first(named([*(options.amount or ()), *measured], names.QUANTITY))
    amount = _amount(sample, measured, invoice, quantity) if options.amount is None else options.amount
    if not (date or invoice or options.amount or len(amount) > 1):
        amount = []  # such as each firm's revenue in several years
    recipe = Recipe(by=by, date=date or None, invoice=invoice or None, amount=tuple(filter(None, amount)))
    return replace(recipe, quantity=quantity) if recipe.amount and quantity not in strays else recipe


def chosen_recipe(sample: pl.DataFrame, strays: Mapping[str, Stray], by: str, options: Options) -> Recipe:
    """A log's recipe where there are amounts, or dates and nothing to average. Any other table is a panel."""
    recipe = log_columns(sample, strays, by, options)
    if recipe.amount:
        if options.amount is None and _repeats_invoice_total(sample, recipe.invoice, recipe.amount[0]):
            raise InputError(
                "{column} repeats an invoice's total on each of its lines, so its sum would be too high. "
                "Name the columns of a line's own amount with --amount, or keep one line for each invoice.",
                column=recipe.amount[0],
            )
        if not any(name in strays or not is_number(sample[name]) for name in recipe.amount):
            amounts = np.prod([numbers(sample[name]) for name in recipe.amount], axis=0)
            recipe = replace(recipe, has_returns=bool((amounts < 0).sum() <= (amounts > 0).sum()))
        return _with_other_columns(recipe, sample, strays, options)
    panel = panel_recipe(sample, strays, by, options)
    is_log = options.date or (recipe.date and not panel.means)
    return _with_other_columns(recipe, sample, strays, options) if is_log else panel


def panel_recipe(sample: pl.DataFrame, strays: Mapping[str, Stray], by: str, options: Options) -> Recipe:
    return _with_other_columns(Recipe(by=by), sample, strays, options)


def _with_other_columns(recipe: Recipe, sample: pl.DataFrame, strays: Mapping[str, Stray], options: Options) -> Recipe:
    """Measurements are averaged, and categories and what belongs to the unit are kept. The rest has no summary."""
    columns = judge_columns(sample, {}, strays, na_for(options.na, sample.columns))
    columns |= {name: retyped(columns[name], wish) for name, wish in types_among(options, sample.columns).items()}
    means, commonest = {}, []
    for name, dtype in sample.schema.items():
        if name in (*recipe.needed, recipe.quantity) or dtype.is_nested() or dtype in (pl.Binary, pl.Object):
            continue
        summary = _summary(columns[name])
        is_category = summary == "commonest" and sample[name].n_unique() <= _MOST_LEVELS
        if summary == "mean":
            means[name] = tuple(sorted(columns[name].contents.guessed))
        elif is_category or _is_fixed_within(sample, recipe.by, name):
            commonest.append(name)
    return replace(recipe, means=means, commonest=tuple(commonest))


def _summary(column: Column) -> Literal["mean", "commonest"] | None:
    """None for keys, dates and the like."""
    if column.role in (Role.DATE, Role.YEAR):
        return None
    if column.contents.texts is not None or column.role in (Role.CATEGORY, Role.CYCLE) or column.is_coarse:
        return "commonest"
    return None if column.role in (Role.KEY, Role.CONTACT) else "mean"


def _date(sample: pl.DataFrame, columns: list[str]) -> str | None:
    """A plain name decides among several columns of dates, and a birthday or a delivery date is never taken."""
    plain, unsuitable = named(columns, names.DATE), named(columns, names.OTHER_DATE)
    unnamed = [name for name in columns if name not in unsuitable and not is_number(sample[name])]
    written = _first(name for name in (*plain, *unnamed) if sample[name].count() and holds_dates(sample[name]))
    return written or _first(name for name in plain if serials_as_dates(sample[name]).dtype == pl.Date)


def _amount(sample: pl.DataFrame, measured: list[str], invoice: str | None, quantity: str | None) -> list[str]:
    """A line's own amount comes first, since it has the discounts in it."""
    totals, price = named([name for name in measured if name != invoice], names.AMOUNT), named(measured, names.PRICE)
    if own := _first(name for name in totals if not _repeats_invoice_total(sample, invoice, name)):
        return [own]
    return [*filter(None, [quantity]), price[0]] if price else totals[:1]


def _repeats_invoice_total(sample: pl.DataFrame, invoice: str | None, amount: str) -> bool:
    if not invoice:
        return False
    lines = pl.DataFrame({"invoice": sample[invoice], "amount": sample[amount]}).drop_nulls()
    long = lines.filter(pl.len().over("invoice") > 1)
    is_common = long.height > lines.height / 5  # and not just some rows that were exported twice
    return is_common and long["amount"].n_unique() > 5 and _is_fixed_within(long, "invoice", "amount")


def _identifies_orders(sample: pl.DataFrame, by: str, name: str) -> bool:
    """An invoice belongs to one unit; a column called "sales" or "payment" may hold amounts or a method instead."""
    column = sample[name]
    if not column.count() or column.dtype.is_temporal() or column.dtype.is_nested() or named([name], names.AMOUNT):
        return False
    return bool(named([name], names.INVOICE[:1])) or _is_fixed_within(sample, name, by)


def _is_fixed_within(sample: pl.DataFrame, outer: str, inner: str) -> bool:
    """Whether nearly all the values of `outer` that repeat go with one value of `inner`."""
    pairs = pl.DataFrame({"outer": sample[outer], "inner": sample[inner]}).drop_nulls()
    counts = pairs.group_by("outer").agg(pl.len(), pl.col("inner").n_unique()).filter(pl.col("len") > 1)
    return (counts["inner"] == 1).sum() >= _NEARLY_ALL * counts.height


def _holds_numbers(column: pl.Series) -> bool:
    return column.dtype.is_numeric() and column.count() > 0


def _first(columns: Iterable[str]) -> str | None:
    return next(iter(columns), None)
