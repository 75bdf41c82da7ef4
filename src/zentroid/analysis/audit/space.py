"""The space that is clustered: scaling, filled-in values and principal components."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import hypot

import numpy as np
from msgspec.structs import replace

from zentroid.algorithms.distribution import Distribution, as_frequencies
from zentroid.algorithms.pca import PrincipalAxes
from zentroid.algorithms.spaces import LARGEST_VALUE
from zentroid.analysis.audit.missing import Donors
from zentroid.analysis.audit.screen import Rows
from zentroid.analysis.audit.table import ScreenedTable
from zentroid.analysis.options import Options
from zentroid.blocks.chunks import map_chunks
from zentroid.blocks.threads import map_threads
from zentroid.errors import InputError
from zentroid.model.preparation import Preparation, Projection
from zentroid.model.variables import Number


@dataclass(frozen=True)
class Components:
    explained: tuple[float, ...]  # share of the variance, for every component
    loadings: dict[str, tuple[float, ...]]  # per column, on the components kept

    @classmethod
    def of(cls, principal: PrincipalAxes, names: Sequence[str], kept: int) -> "Components":
        loadings = {name: tuple(row) for name, row in zip(names, principal.axes[:kept].T.tolist(), strict=True)}
        return cls(tuple(principal.shares.tolist()), loadings)


@dataclass(frozen=True)
class Space:
    preparation: Preparation
    donors: Donors | None
    scale: str  # the option's value, with auto settled
    components: Components | None = None

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """With missing values filled in, where that is the rule."""
        scaled = np.empty((len(values), len(self.preparation.owners)))
        map_chunks(lambda chunk: np.copyto(scaled[chunk], self.preparation.scaled(values[chunk])), *values.shape)
        if self.donors is not None:
            self.donors.fill(scaled)
        return scaled

    def matrix(self, values: np.ndarray) -> np.ndarray:
        return self.preparation.projected(self.scaled(values))

    def fitted_rows(self, rows: Rows) -> tuple[np.ndarray, np.ndarray | None]:
        X = self.matrix(rows.fitted_values)
        # Rows of one pattern differ only by rounding once they are scaled, and must count as equal.
        return X if self.preparation.row_scale is None else X.round(10), rows.fitted_weights


def space_for(table: ScreenedTable, scale: str, options: Options) -> Space:
    values, weights = table.rows.fitted_values, table.rows.fitted_weights
    preparation = _scaled(table, scale)
    _require_squarable(preparation, values)
    space = Space(preparation, Donors.among(preparation.scaled(values)) if table.screen.fills_missing else None, scale)
    if options.pca is None:
        return space
    principal = PrincipalAxes.of(space.scaled(values), weights)
    kept = _components_kept(options.pca, principal.shares)
    projection = Projection.of(principal.origin, principal.axes[:kept])
    components = Components.of(principal, preparation.coordinate_names, kept)
    return Space(replace(preparation, projection=projection), space.donors, scale, components)


def _robustly_scaled(variable: Number, column: np.ndarray, weights: np.ndarray | None) -> Number:
    spread = Distribution.of(variable.terms(column)[0], as_frequencies(weights))
    return variable.but(center=spread.quantile(0.5), scale=spread.robust_scale() or 1.0)


def _scaled(table: ScreenedTable, scale: str) -> Preparation:
    """With a centre and a scale for each number. The other variables bring their own."""
    preparation, weights = table.screen.preparation, table.rows.fitted_weights
    numbers = {j: variable for j, variable in enumerate(preparation.variables) if isinstance(variable, Number)}
    if scale == "none" or not numbers:
        return preparation
    values = preparation.row_scaled(table.rows.fitted_values)
    if scale == "robust":
        scaled = map_threads(lambda j: _robustly_scaled(numbers[j], values[:, j], weights), numbers)
    else:
        # Moments are taken on a rough scale, on which neither 1e300 nor a large offset does harm.
        rough = {j: _by_range(variable, values[:, j]) for j, variable in numbers.items()}
        rows, mass, total, squares = np.sum(table.visit(partial(_moments, preparation, rough)), axis=0)
        mean = total / mass
        variance = np.maximum(squares / mass - mean**2, 0)
        if scale == "z-sample":
            count = mass if weights is None or as_frequencies(weights) is weights else rows
            variance *= count / np.maximum(count - 1, 1)
        scaled = [
            first.but(center=float(first.center + m * first.scale), scale=float(np.sqrt(v) * first.scale or 1))
            for first, m, v in zip(rough.values(), mean, variance, strict=True)
        ]
    if scale == "common" or preparation.row_scale is not None:  # scales of their own would bend the scaled rows
        common = hypot(*(variable.scale / len(scaled) ** 0.5 for variable in scaled))
        scaled = [variable.but(scale=common) for variable in scaled]
    changed = dict(zip(numbers, scaled, strict=True))
    return replace(preparation, variables=tuple(changed.get(j, v) for j, v in enumerate(preparation.variables)))


@np.errstate(over="ignore", invalid="ignore")
def _require_squarable(preparation: Preparation, values: np.ndarray) -> None:
    values = preparation.row_scaled(values)
    ends = replace(preparation, row_scale=None).scaled(np.array([np.fmin.reduce(values), np.fmax.reduce(values)]))
    sizes, spans = np.abs(ends).max(axis=0), np.abs(ends[1] - ends[0])
    if not sizes.max() < LARGEST_VALUE or spans.max() < 1 / LARGEST_VALUE:
        raise InputError(
            "The values of {column} are too large or too small to cluster on this scale. "
            "Use --scale z, and --column-weights nearer to 1.",
            column=preparation.names[preparation.owners[sizes.argmax()]],
        )


def _by_range(variable: Number, column: np.ndarray) -> Number:
    low, high = variable.terms(np.array([np.fmin.reduce(column), np.fmax.reduce(column)]))[0]
    return variable.but(center=low / 2 + high / 2, scale=high - low or 1.0)


def _moments(preparation: Preparation, variables: dict[int, Number], rows: Rows) -> np.ndarray:
    """Per column: rows with a value, their weight, and the weighted sums of the values and their squares."""
    values, weights = preparation.row_scaled(rows.fitted_values), rows.fitted_weights

    def of_column(j: int) -> tuple[float, ...]:
        z = (variables[j].terms(values[:, j])[0] - variables[j].center) / variables[j].scale
        w = weights
        if (missing := np.isnan(z)).any():
            z, w = z[~missing], None if w is None else w[~missing]
        weighted = z if w is None else w * z
        return len(z), len(z) if w is None else w.sum(), weighted.sum(), (weighted * z).sum()

    return np.transpose(map_threads(of_column, variables))


def _components_kept(wanted: float, shares: np.ndarray) -> int:
    if wanted < 1:
        return min(int(np.searchsorted(np.cumsum(shares), wanted - 1e-12)) + 1, len(shares))
    if wanted != int(wanted) or wanted > len(shares):
        raise InputError(
            "--pca takes a number of components from 1 to {most}, or a share of the variance such as 0.9.",
            most=len(shares),
        )
    return int(wanted)
