"""What every type of variable offers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import msgspec
import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.metrics.partition import Runs
from zentroid.model.histogram import Histogram
from zentroid.model.values import numbers, require_finite
from zentroid.model.variables.algebra import ARRAYS, Algebra

if TYPE_CHECKING:
    from zentroid.model.sql.cells import Cells
    from zentroid.model.sql.terms import Term


class Summary(NamedTuple):
    """A variable among some rows."""

    center: float | str  # in original units: the mean, or the commonest level; NaN where no row has a value
    shares: tuple[float, ...] = ()  # of each level


class Variable(msgspec.Struct, frozen=True, kw_only=True, dict=True, tag_field="kind"):
    """A clustered column. Its cells are read as one float each, and become one or more coordinates.

    A coordinate is (term - center) / scale * weight, for each of the variable's `terms`.
    """

    name: str
    missing_codes: tuple[float, ...] = ()
    center: float = 0.0
    scale: float = 1.0
    weight: float = 1.0

    type: ClassVar[str]  # as in --types

    def but(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    @property
    def coordinate_names(self) -> list[str]:
        return [self.name]

    @property
    def width(self) -> int:
        return len(self.coordinate_names)

    @property
    def level_names(self) -> tuple[str, ...]:
        """Of the levels whose shares `summary` gives, in their order."""
        return ()

    @property
    def reads_text(self) -> bool:
        """Whether text among its numbers is an answer, and not a mistake."""
        return False

    def read(self, column: pl.Series) -> np.ndarray:
        """A float per cell, with NaN for a missing value. Raises `InputError` for a column of another kind."""
        raise NotImplementedError

    def sql(self, cells: "Cells") -> "Term":
        """What `read` gives, for a column of a database."""
        raise NotImplementedError

    def unseen(self, column: pl.Series) -> pl.Series:
        """The texts of the cells that `read` takes as missing only because the fitted table had no such level."""
        return pl.Series(dtype=pl.String)

    def numbers(self, column: pl.Series) -> np.ndarray:
        """A column of numbers without the missing-value codes."""
        values = numbers(column)
        require_finite(self.name, values)
        return np.where(np.isin(values, self.missing_codes), np.nan, values) if self.missing_codes else values

    def terms(self, values: Any, algebra: Algebra = ARRAYS) -> list[Any]:
        """Its coordinates before scaling, from what `read` gave or from the same in another algebra."""
        return [values]

    def tally(self, values: np.ndarray, runs: Runs) -> np.ndarray:
        """Sums for `summary`, with a row per label. Those of a table's parts add up."""
        raise NotImplementedError

    def summary(self, tally: np.ndarray) -> Summary:
        """From one row of a tally, or from the sum of several."""
        raise NotImplementedError

    def histogram(self, values: np.ndarray) -> Histogram:
        """What the model keeps of the fitted values for `drift`. It gives no row away."""
        raise NotImplementedError

    def drift(self, before: Histogram, values: np.ndarray, alpha: float) -> Iterator[Finding]:
        """How new values differ from the fitted ones, at this significance level. No value is missing."""
        raise NotImplementedError

    def is_sound(self, histogram: Histogram | None) -> bool:
        """Whether a model file that was edited still makes sense."""
        return self.scale > 0 and self.weight > 0
