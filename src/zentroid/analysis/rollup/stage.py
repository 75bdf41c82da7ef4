"""The roll-up: from an open table to another with a row per unit, which the stages then take as any other."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import polars as pl

from zentroid.analysis.audit.named import require_typed_columns
from zentroid.analysis.audit.table import Parts
from zentroid.analysis.options import Options
from zentroid.analysis.rollup.choice import chosen_recipe, panel_recipe
from zentroid.analysis.rollup.totals import serials_as_dates, unit_totals, without_times
from zentroid.analysis.rollup.units import CLUSTERED, is_regular, kept_names, unit_frame
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.model.model import Model
from zentroid.model.recipe import Recipe
from zentroid.table import Budget, DateFormat, Declared, Part, Table, date_format, table_of_frame
from zentroid.table.options import name_key

_SAMPLED_ROWS = 30_000
_LIKE_PERIOD = 1.25  # orders and amounts from a period that differs by more than this factor are not comparable


RollUp = Callable[[Table, Parts, int], tuple[Table, Recipe]]  # given a memory budget: a row per unit, and the recipe


def roll_up_for(options: Options, model: Model | None) -> RollUp | None:
    """What the options ask for. Where they ask for nothing else, a model's own recipe holds."""
    is_silent = (options.amount, options.date, options.invoice) == (None, None, None)
    if model and model.recipe and is_silent and name_key(options.by or model.recipe.by) == name_key(model.recipe.by):
        return partial(_roll_up_like, model.recipe, model.preparation.names)
    return None if options.by is None else partial(_roll_up, options)


def _roll_up(options: Options, table: Table, parts: Parts, memory: int) -> tuple[Table, Recipe]:
    options = options.for_table(table.columns)
    by, sample = str(options.by), _sample(parts)
    recipe = chosen_recipe(sample, table.strays, by, options)
    recipe = _with_date_format(recipe, sample, parts, None)
    totals = _totals(recipe, table, parts, memory)
    if recipe.date and recipe.amount and not (recipe.invoice or options.amount or options.date) and is_regular(totals):
        recipe = panel_recipe(sample, table.strays, by, options)
        totals = _totals(recipe, table, parts, memory)
    units, recipe = _rolled_table(table, totals, recipe, memory, [])
    require_typed_columns(options, list(dict.fromkeys([*table.columns, *units.columns])))
    return units, recipe


def _roll_up_like(
    before: Recipe, clustered: list[str], table: Table, parts: Parts, memory: int
) -> tuple[Table, Recipe]:
    """A table that is rolled up already, to the `clustered` columns, stays as it is."""
    recipe, present = _fitted_to(before, table), set(map(name_key, table.columns))
    absent = [name for name in recipe.needed if name not in table.columns]
    is_own_output = "rows" in table.columns and "rows" not in (*recipe.needed, *recipe.means, *recipe.commonest)
    if present >= set(map(name_key, clustered)) and (absent or is_own_output):
        return table, before
    if absent:
        raise InputError(
            "The groups were found after rolling up by {by}. Give a table like that one, which needs the column "
            "{absent}, or one that is rolled up to {columns}.",
            by=before.by,
            absent=", ".join(absent),
            columns=", ".join(clustered),
        )
    if recipe.date:
        recipe = _with_date_format(recipe, _sample(parts), parts, DateFormat(before.day_first))
    totals = _totals(recipe, table, parts, memory)
    days, findings = _days(totals), []
    if days and before.days and not 1 / _LIKE_PERIOD <= days / before.days <= _LIKE_PERIOD:
        findings.append(Finding("other_period", days=days, before=before.days))
    return _rolled_table(table, totals, recipe, memory, findings)


def _fitted_to(recipe: Recipe, table: Table) -> Recipe:
    """In this table's letter case, and without the columns that it lacks and the roll-up can do without."""
    spelt = {name_key(name): name for name in table.columns}

    def own(name: str) -> str:
        return name if name in table.columns else spelt.get(name_key(name), name)

    quantity = own(recipe.quantity or "")
    return msgspec.structs.replace(
        recipe,
        by=own(recipe.by),
        date=recipe.date and own(recipe.date),
        invoice=recipe.invoice and own(recipe.invoice),
        amount=tuple(map(own, recipe.amount)),
        quantity=quantity if quantity in table.columns and quantity not in table.strays else None,
        means={own(name): codes for name, codes in recipe.means.items() if own(name) in table.columns},
        commonest=tuple(own(name) for name in recipe.commonest if own(name) in table.columns),
    )


def _sample(parts: Parts) -> pl.DataFrame:
    """From the first, the middle and the last part, since a log's beginning need not look like its end."""
    chosen = {0, len(parts) // 2, len(parts) - 1}
    frames = parts.map(partial(_sampled, chosen))
    return pl.concat([frame for frame in frames if frame is not None], how="vertical_relaxed", rechunk=True)


def _sampled(chosen: Collection[int], numbered: tuple[int, Part]) -> pl.DataFrame | None:
    if numbered[0] not in chosen:
        return None
    frame, rows = numbered[1].read(), _SAMPLED_ROWS // len(chosen) // 2
    # Rows in a run show what an invoice's lines have in common, and rows from all over show the columns' ranges.
    return pl.concat([frame.head(rows), frame.slice(rows).gather_every(max(frame.height // rows, 1))])


def _with_date_format(recipe: Recipe, sample: pl.DataFrame, parts: Parts, remembered: DateFormat | None) -> Recipe:
    if recipe.date is None or serials_as_dates(sample[recipe.date]).dtype in (pl.Date, pl.Datetime):
        return recipe
    try:
        found = date_format(without_times(sample[recipe.date]))
    except InputError:  # only a date outside the sample may tell whether the day comes first
        found = date_format(pl.concat(parts.map(partial(_distinct_dates, recipe.date))), remembered)
    return msgspec.structs.replace(recipe, day_first=found.day_first)


def _distinct_dates(name: str, numbered: tuple[int, Part]) -> pl.Series:
    return without_times(numbered[1].read().get_column(name)).unique(maintain_order=True)


def _totals(recipe: Recipe, table: Table, parts: Parts, memory: int) -> pl.DataFrame:
    if stray := next((name for name in recipe.amount if name in table.strays), None):
        raise table.strays[stray].error
    totals = unit_totals(recipe, table.strays, parts, table.rows, memory)
    if not totals["unit"].count():
        raise InputError("The column {column} is empty, so there is nothing to roll up by.", column=recipe.by)
    return totals


def _days(totals: pl.DataFrame) -> int | None:
    if "latest" not in totals.columns:
        return None
    return totals.select((pl.max("latest") - pl.min("earliest")).dt.total_days() + 1).item()


def _rolled_table(
    table: Table, totals: pl.DataFrame, recipe: Recipe, memory: int, findings: Sequence[Finding]
) -> tuple[Table, Recipe]:
    frame, kept = unit_frame(totals, recipe), kept_names(recipe)
    roles: dict[str, str | None] = dict.fromkeys(frame.columns if recipe.is_log else ["rows"], "describes")
    for name in CLUSTERED if recipe.is_log else ():
        if name in roles:
            roles[name] = None if frame[name].drop_nulls().n_unique() > 1 else "constant"
    declared = {
        kept[name]: Declared(label=about.label) if name in recipe.means else about
        for name, about in table.declared.items()
        if name in kept
    }
    rolled = replace(
        table,
        parts=table_of_frame(frame, Budget(memory)).parts,
        rows=frame.height,
        columns=frame.columns,
        findings=[*findings, *table.findings, *_findings(table, totals, recipe)],
        strays={kept[name]: stray for name, stray in table.strays.items() if name in recipe.means},
        declared=declared,
        roles=roles | {kept[recipe.by]: "key"},
        copied=frozenset(kept[name] for name in recipe.commonest),
    )
    return rolled, msgspec.structs.replace(recipe, days=_days(totals))


def _findings(table: Table, totals: pl.DataFrame, recipe: Recipe) -> Iterator[Finding]:
    blank, units = totals.filter(pl.col("unit").is_null()), totals.drop_nulls("unit")
    yield Finding("rolled_up", by=recipe.by, rows=int(units["rows"].sum()), units=units.height)
    if recipe.date and totals["latest"].count():
        first, last = totals["earliest"].min(), totals["latest"].max()
        yield Finding("log_dates", column=recipe.date, first=str(first), last=str(last))
    if recipe.is_log:
        yield Finding("log_orders", invoice=recipe.invoice, date=recipe.date)
    if recipe.amount:
        yield Finding("log_amounts", columns=list(recipe.amount))
    if recipe.amount and recipe.has_returns and (returns := int(units["returns"].sum())):
        share = -float(units["returned"].sum()) / (float(units["bought"].sum()) or float("inf"))
        yield Finding("returns", count=returns, share=share, only=int((units["orders"] == 0).sum()))
    if blank.height:
        bought = float(totals["bought"].sum()) if recipe.amount else 0
        share_of_amount = float(blank["bought"][0]) / bought if bought else None
        yield Finding("blank_units", by=recipe.by, count=int(blank["rows"][0]), share=share_of_amount)
    if recipe.date and (undated := int(units["undated"].sum())):
        yield Finding("undated_rows", count=undated)
    if recipe.amount and (unpriced := int(units["unpriced"].sum())):
        yield Finding("unpriced_rows", count=unpriced)
    if others := [name for name in table.columns if name not in (*recipe.needed, recipe.quantity)]:
        yield Finding(
            "other_columns",
            means=list(recipe.means),
            coded=[name for name, codes in recipe.means.items() if codes],
            codes=sorted({code for codes in recipe.means.values() for code in codes}),
            strays=[name for name in recipe.means if name in table.strays],
            commonest=list(recipe.commonest),
            dropped=[name for name in others if name not in recipe.means and name not in recipe.commonest],
        )
