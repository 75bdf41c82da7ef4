"""The rolled-up table's columns, from each unit's totals."""

import polars as pl

from zentroid.analysis.labelling import renamed_inputs
from zentroid.model.recipe import Recipe
from zentroid.table import whole_as_integers

CLUSTERED = ("recency_days", "orders", "amount")  # of a log. The others follow from these, or would dilute them
_DIGITS = 12  # of a sum; those beyond depend on the order in which its terms were added


def unit_frame(totals: pl.DataFrame, recipe: Recipe) -> pl.DataFrame:
    """A row for each unit that is not blank, in the order of the units."""
    kept = kept_names(recipe)
    columns = {kept[recipe.by]: pl.col("unit"), **_figures(recipe)}
    for j, name in enumerate(recipe.means):
        columns[kept[name]] = (pl.col(f"sum {j}") / pl.col(f"count {j}")).round_sig_figs(_DIGITS).fill_nan(None)
    columns |= {kept[name]: pl.col(f"commonest {j}") for j, name in enumerate(recipe.commonest)}
    frame = totals.sort("unit").select(**columns).slice(totals["unit"].null_count())
    whole = [kept[recipe.by], *["quantity"] * bool(recipe.quantity)]
    return frame.with_columns(whole_as_integers(frame.get_column(name)) for name in whole)


def kept_names(recipe: Recipe) -> dict[str, str]:
    """What the input's columns are called after the roll-up. One gives way where a new column needs its name."""
    inputs = [recipe.by, *recipe.means, *recipe.commonest]
    return {name: name for name in inputs} | renamed_inputs(inputs, list(_figures(recipe)))


def is_regular(totals: pl.DataFrame) -> bool:
    """Whether the rows are observations at one interval, as in a panel, rather than events that the units caused."""
    units = totals.drop_nulls("unit").filter(pl.col("rows") > 2)
    intervals = (units["latest"] - units["earliest"]).dt.total_days() / (units["rows"] - 1)
    usual = intervals.median()
    return isinstance(usual, float) and usual >= 1 and ((intervals / usual - 1).abs() < 0.1).sum() >= 0.8 * len(units)


def _figures(recipe: Recipe) -> dict[str, pl.Expr]:
    if not recipe.is_log:
        return {"rows": pl.col("rows")}
    orders, bought, returned = pl.col("orders"), *(pl.col(n).round_sig_figs(_DIGITS) for n in ("bought", "returned"))
    amount = (bought + returned).round_sig_figs(_DIGITS)

    def days_since(day: str) -> pl.Expr:
        """A unit with nothing but returns made its orders before the log begins."""
        ordered = pl.when(orders > 0).then(day).otherwise(pl.min("earliest"))
        return (pl.max("latest") - ordered).dt.total_days()

    figures = {
        "recency_days": (recipe.date, days_since("last")),
        "orders": (True, orders),
        "amount": (recipe.amount, amount),
        "amount_per_order": (recipe.amount, pl.when(orders > 0).then(amount / orders).round_sig_figs(6)),
        "tenure_days": (recipe.date, days_since("first")),
        "quantity": (recipe.quantity, pl.col("quantity").round_sig_figs(_DIGITS)),
        "returned_share": (
            recipe.amount and recipe.has_returns,
            (returned.abs() / bought).clip(0, 1).round(4).fill_nan(None),
        ),
        "rows": (True, pl.col("rows")),
    }
    return {name: figure for name, (is_possible, figure) in figures.items() if is_possible}
