"""Which of the clustered numbers are taken as logarithms."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import polars as pl

from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.audit.skew import is_loggable, is_skewed, log_offset
from zentroid.analysis.options import Options
from zentroid.blocks.threads import map_threads
from zentroid.errors import InputError
from zentroid.model.variables import AnyVariable, Number, Rating


def with_logs(
    variables: Sequence[AnyVariable],
    frame: pl.DataFrame,
    frequencies: np.ndarray | None,
    options: Options,
    inherited: Mapping[str, AnyVariable],
    computed: Collection[str],
) -> list[AnyVariable]:
    """A column that a previous model clustered keeps its transform, with the offset that its values now give."""
    # Unscaled, a log column would vanish beside the others.
    may_choose = options.transform == "auto" and options.scale != "none" and not options.row_scale

    def transformed(variable: AnyVariable) -> AnyVariable:
        if not isinstance(variable, Number):
            return variable
        if options.transform != "log" and (not may_choose or isinstance(variable, Rating)):
            return variable.but(log_offset=None)
        column = Distribution.of(variable.read(frame.get_column(variable.name)), frequencies)
        if not (loggable := is_loggable(column, variable.name in computed)) and options.transform == "log":
            raise InputError(
                "The column {column} has negative values, so it has no logarithm. Use --transform auto, or exclude it.",
                column=variable.name,
            )
        before = inherited.get(variable.name)
        logged = loggable and (
            options.transform == "log"
            or (before.log_offset is not None if isinstance(before, Number) else is_skewed(column))
        )
        return variable.but(log_offset=log_offset(column) if logged else None)

    return map_threads(transformed, variables)
