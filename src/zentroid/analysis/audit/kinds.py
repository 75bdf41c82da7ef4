"""Columns of one kind, such as pixels, embeddings or the hours of a day, share one transform and one scale.

Scaling each by itself would blow up the noise in those that hardly vary.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.audit.columns import Columns
from zentroid.analysis.audit.skew import is_loggable, log_offset
from zentroid.analysis.options import Options
from zentroid.blocks.threads import map_threads
from zentroid.findings import Finding
from zentroid.model.model import Model
from zentroid.model.preparation import Preparation
from zentroid.model.variables import Number

_FEWEST = 12  # columns; fewer may have like spreads by chance
_ALIKE = 3.5  # the factor by which a column's spread may differ from the median one
_TAIL = 0.01  # of the rows, cut back at each end so that a typing error does not decide


def settle_scale(
    columns: Columns,
    frame: pl.DataFrame,
    frequencies: np.ndarray | None,
    options: Options,
    previous: Model | None,
) -> tuple[Columns, str]:
    """The columns, with one transform if they are of one kind, and the scale that `--scale auto` stands for."""
    numbers = [variable for variable in columns.variables if isinstance(variable, Number)]
    if options.scale not in ("auto", "common"):
        return columns, options.scale
    if options.scale == "auto" and (len(numbers) < _FEWEST or options.row_scale):
        return columns, "z"
    values = Preparation(tuple(numbers)).read(frame)
    spreads = map_threads(lambda column: Distribution.of(column, frequencies), values.T)
    if options.scale == "common":
        return _transformed_alike(columns, numbers, spreads), "common"
    before = {
        variable.scale
        for variable in (previous.preparation.variables if previous else ())
        if isinstance(variable, Number)
    }
    if not (len(before) == 1 if before else are_of_one_kind(spreads)):
        return columns, "z"
    columns = _transformed_alike(columns, numbers, spreads)
    return replace(columns, findings=(*columns.findings, Finding("common_scale", count=len(numbers)))), "common"


def are_of_one_kind(columns: Sequence[Distribution]) -> bool:
    """Whether their spreads are alike. One that varies less may belong too, if it mostly has a single value."""
    if not all(map(len, columns)):
        return False
    spreads = np.array([Distribution(c.values.clip(*c.inner_range(_TAIL)), c.counts).mean_and_sd()[1] for c in columns])
    typical, is_quiet = np.median(spreads), np.array([2 * c.counts.max() > c.total for c in columns])
    return bool(np.all((spreads < _ALIKE * typical) & ((_ALIKE * spreads > typical) | is_quiet)))


def _transformed_alike(columns: Columns, numbers: Sequence[Number], spreads: Sequence[Distribution]) -> Columns:
    """Logs for all if most would get them, and otherwise for none."""
    logs = 2 * sum(number.log_offset is not None for number in numbers) > len(numbers) and all(
        map(is_loggable, spreads)
    )
    offset = float(np.median([log_offset(spread) for spread in spreads])) if logs else None
    variables = tuple(v.but(log_offset=offset) if isinstance(v, Number) else v for v in columns.variables)
    findings = [finding for finding in columns.findings if finding.code != "logged"]
    findings += [Finding("logged", columns=[number.name for number in numbers])] if logs else []
    return replace(columns, variables=variables, findings=tuple(findings))
