"""What the tests of the audit share."""

import polars as pl
from examples import three_groups

from zentroid.analysis.audit.columns import choose_columns
from zentroid.analysis.options import Options
from zentroid.table import open_table

N = 300


def audit(source, **options):
    options = Options.given(options)
    with open_table(source, options, 10**9) as table:
        return choose_columns(table.parts[0].read(), table, None, options)


def beside_measurements(name, values):
    return three_groups(N)[0].with_columns(pl.Series(name, values))


def clustered(columns):
    return [variable.name for variable in columns.variables]


def variable(columns, name):
    return ({each.name: each for each in columns.variables} | columns.described)[name]


def finding(columns, code):
    return next(each.values for each in columns.findings if each.code == code)
