"""What the snippets of both languages need to know, and the variables' formulas as text."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from zentroid.analysis.result import Result
from zentroid.methods.kmeans import KMeans
from zentroid.model.variables import Category, Flag, Number, Rating, Variable
from zentroid.report.language import decimals_for
from zentroid.table.text.dialect import Dialect

_WIDTH = 96


def repeat_the_fit(result: Result) -> bool:
    """The snippets run plain k-means, so beside any other method, a merge or size limits they are a comparison."""
    return isinstance(result.method, KMeans) and not result.is_steered


def scales_by_formula(result: Result) -> bool:
    """Otherwise the snippets spell the centres and scales out, since programs differ in quartiles and weights."""
    plain = all(column.spread and column.spread.sd > 0 for column in result.columns)
    return plain and not (result.options.weights or result.options.row_scale) and result.scale in ("z", "z-sample")


@dataclass(frozen=True)
class TextAlgebra:
    """Expressions that pandas and R both understand, but for the prefix of their functions."""

    prefix: str = ""

    def signed_log(self, x: str, offset: float) -> str:
        return f"logged({x}, {offset:.12g})"

    def equals(self, x: str, position: int) -> str:
        return f"is_level({x}, {position})"

    def on_circle(self, x: str, radians: float) -> list[str]:
        return [f"{self.prefix}{function}({x} * {radians:.12g})" for function in ("cos", "sin")]


class Lookup(NamedTuple):
    """How a column's texts become numbers."""

    values: tuple[tuple[str, float], ...]  # by text in lower case; NaN for a missing value
    other: float
    blank: float


class Recipe:
    def __init__(self, result: Result) -> None:
        self.result, self.variables, self.file = result, result.preparation.variables, result.rows_file
        self.suffix, self.fills = Path(self.file.name).suffix, result.filled > 0
        self.lookups: dict[Lookup, list[str]] = {}
        for variable in self.variables:
            if lookup := _lookup(variable):
                self.lookups.setdefault(lookup, []).append(self.column(variable.name))
        # The rows file keeps cells as they were written: 1.250,5 or 12 € or k.A.
        self.formatted = not self.file.plain_numbers or bool(set(result.options.na or ()) - {"NA", ""})
        self.logs = any(column.logged for column in result.columns)
        self.has_levels = any(isinstance(variable, Category) for variable in self.variables)
        self.codes = [v for v in self.variables if v.missing_codes and self.fills and not _lookup(v)]
        self.components = len(result.preparation.projection.axes) if result.preparation.projection else 0
        self.weights = None if result.options.weights is None else self.column(result.options.weights)
        self.columns = [self.column(variable.name) for variable in self.variables]

    def column(self, name: str) -> str:
        """As a string literal of either language, under its name in the rows file."""
        return literal(self.file.renamed.get(name, name))

    def terms(self, reference: str, algebra: TextAlgebra) -> dict[str, list[str]]:
        """Each column's expression, which is `reference` filled with its name, and its terms in that."""
        expressions = map(reference.format, self.columns)
        return {x: variable.terms(x, algebra) for x, variable in zip(expressions, self.variables, strict=True)}

    @property
    def others(self) -> list[str] | None:
        """The columns up to `group` that are not clustered, where that is far shorter and order does not matter."""
        others = [*map(self.column, self.result.set_aside), '"group"']
        by_name = scales_by_formula(self.result) and all(variable.weight == 1 for variable in self.variables)
        return others if by_name and sum(map(len, self.columns)) > 2 * (_WIDTH + sum(map(len, others))) else None

    def each(self, attribute: str) -> list[str]:
        """Per coordinate."""
        return [f"{getattr(self.variables[j], attribute):.12g}" for j in self.result.preparation.owners]

    def expected(self, factor: float = 1) -> str:
        withinss = self.result.withinss * factor
        return "" if self.fills else f"  # {withinss:.{decimals_for(withinss, 5)}f}"


def _lookup(variable: Variable) -> Lookup | None:
    other, blank = math.nan, math.nan
    if isinstance(variable, Category):
        values, other = variable.positions, len(variable.levels) if variable.has_other else other
    elif isinstance(variable, Flag):
        values, (other, blank) = variable.positions, (1, 0) if variable.blank_is_no else (other, blank)
    elif isinstance(variable, Rating) and (variable.labels or variable.no_answers):
        values = variable.by_text
    elif isinstance(variable, Number) and variable.yes_no:
        values = Flag(name=variable.name).positions
    else:
        return None
    # One NaN for all, so that equal lookups compare equal.
    lowered = {text.lower(): math.nan if math.isnan(value) else value for text, value in values.items()}
    return Lookup(tuple(lowered.items()), other, blank)


def is_utf8(dialect: Dialect) -> bool:
    return dialect.encoding in ("ascii", "utf-8", "utf-8-sig")


def literal(text: Any) -> str:
    return json.dumps(text, ensure_ascii=False)


def call(opening: str, items: Iterable[str], closing: str) -> str:
    """Broken into lines between the items only."""
    lines = [opening]
    for item in items:
        if len(lines[-1]) + len(item) > _WIDTH and lines[-1] != opening:
            lines.append("    ")
        lines[-1] += item + ", "
    return "\n".join(line.rstrip() for line in lines).removesuffix(",") + closing
