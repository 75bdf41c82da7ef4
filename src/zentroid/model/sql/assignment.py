"""The query that gives a table's rows the groups that `assign` gives them."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import get_args

from sqlglot import exp

from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.model.dialects import DialectName
from zentroid.model.model import Model
from zentroid.model.sql.cells import Cells
from zentroid.model.sql.dialect import DIALECTS
from zentroid.model.sql.query import PostgresQuery, Query
from zentroid.model.sql.rows import SqlRows, cheapest
from zentroid.model.sql.terms import all_of, case, compared, total
from zentroid.model.variables import Number
from zentroid.table import na_for


def to_sql(
    model: Model, table: str, schema: str | None, dialect: DialectName, name: str | None
) -> tuple[str, list[Finding]]:
    """The query, and what its reader has to know.

    It selects the table's columns, then the working with each point's cost, and then the group's number and name, in
    the columns `name` and `name`_name.
    """
    if dialect not in DIALECTS:
        raise InputError(
            "{option} cannot be {value}. Choose one of: {allowed}.",
            option="--dialect",
            value=str(dialect),
            allowed=", ".join(get_args(DialectName)),
        )
    names, findings = model.preparation.names, list(_conditions(model, dialect))
    if name is None and model.has_group_column:
        findings.append(Finding("sql_other_name", name=(name := "zentroid_group")))
    preparation, assigner = model.for_table(names, model.na).preparation, model.assigner
    query = (PostgresQuery if dialect == "postgres" else Query)(DIALECTS[dialect], table, schema, name or "zentroid")
    na = na_for(model.na, names)
    columns = [Cells(query.dialect, *cells, na.get(n, ())) for n, cells in zip(names, query.cells(names), strict=True)]
    values = [variable.sql(cells) for variable, cells in zip(preparation.variables, columns, strict=True)]
    for j, rate, count in preparation.rates:
        was_tried = compared(exp.GT, preparation.variables[count].sql(columns[count]), 0)
        values[j] = case([(was_tried, rate.with_zeros.sql(columns[j]))], values[j])
    *values, unreadable = query.shared([*values, total(term for cells in columns if (term := cells.is_unreadable))])

    costs = assigner.sql_costs(SqlRows.scaled(query, values, preparation), preparation)
    costs = query.add_working(dict(zip(_cost_names(model), costs, strict=True)))
    costs = [cost + offset for cost, offset in zip(costs, assigner.offsets or [0.0] * len(costs), strict=True)]
    undecided = [all_of([value.is_missing for value in values]), compared(exp.GT, unreadable, 0)]
    group = case([(condition, math.nan) for condition in undecided], cheapest(query, costs, assigner.groups))

    labels = ((number, query.dialect.string(label)) for number, label in model.names.items())
    # In one step, since a later one could mistake a column of the table for the group.
    query.add({name or "group": group, f"{name or 'group'}_name": case(labels, of=group)})
    return query.sql(), [*findings, *query.findings]


def _cost_names(model: Model) -> Iterator[str]:
    """A merged group has several points, and so several costs."""
    seen = Counter[int]()
    for group in model.assigner.groups:
        seen[group] += 1
        yield f"{model.assigner.cost_name}_{group}" + (f"_{seen[group]}" if seen[group] > 1 else "")


def _conditions(model: Model, dialect: DialectName) -> Iterator[Finding]:
    """What the table must be like."""
    if model.recipe is not None:
        yield Finding("sql_rolled_up", by=model.recipe.by, columns=model.preparation.names, days=model.recipe.days)
    spans = [v.name for v in model.preparation.variables if isinstance(v, Number) and v.is_duration]
    if spans and DIALECTS[dialect].interval is None:
        yield Finding("sql_hours", columns=spans)
