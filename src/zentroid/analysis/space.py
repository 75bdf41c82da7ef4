"""The space that is clustered: scaling, filled gaps and principal components."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from zentroid.algorithms.spaces import LARGEST_VALUE
from zentroid.analysis.audit.gaps import Donors
from zentroid.analysis.audit.screen import Rows
from zentroid.analysis.components import PrincipalAxes
from zentroid.analysis.distribution import Distribution, as_frequencies
from zentroid.analysis.extent import Extent
from zentroid.analysis.options import Options
from zentroid.analysis.result import Components
from zentroid.blocks.chunks import map_chunks
from zentroid.blocks.threads import map_threads
from zentroid.errors import InputError
from zentroid.model.preparation import Feature, Preparation, Projection


@dataclass(frozen=True)
class Space:
    preparation: Preparation
    donors: Donors | None
    components: Components | None = None

    @property
    def shrink(self) -> np.ndarray:
        """Per column, an exact factor under which many values near the largest float can be summed."""
        features = self.preparation.features
        return np.array([2.0**-50 if max(abs(f.center), f.scale, f.log_offset or 0) > 1e200 else 1 for f in features])

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """With the gaps filled, where that is the rule."""
        scaled = np.empty(values.shape)
        map_chunks(lambda chunk: np.copyto(scaled[chunk], self.preparation.scaled(values[chunk])), *values.shape)
        if self.donors is not None:
            self.donors.fill(scaled)
        return scaled

    def matrix(self, values: np.ndarray) -> np.ndarray:
        return self.preparation.projected(self.scaled(values))

    def fitted_rows(self, rows: Rows) -> tuple[np.ndarray, np.ndarray | None]:
        return self.matrix(rows.fitted_values), rows.fitted_weights


def space_for(extent: Extent, options: Options) -> Space:
    values, weights = extent.rows.fitted_values, extent.rows.fitted_weights
    preparation = Preparation(_scaled_features(extent, values, weights, options.scale))
    _require_squarable(preparation, values)
    space = Space(preparation, Donors.among(preparation.scaled(values)) if extent.screen.fills_gaps else None)
    if options.pca is None:
        return space
    principal = PrincipalAxes.of(space.scaled(values), weights)
    kept = _components_kept(options.pca, principal.shares)
    projection = Projection(tuple(principal.origin.tolist()), tuple(map(tuple, principal.axes[:kept].tolist())))
    return Space(
        replace(preparation, projection=projection), space.donors, principal.described(preparation.names, kept)
    )


def robustly_scaled(feature: Feature, column: np.ndarray, weights: np.ndarray | None) -> Feature:
    """By median and interquartile range; where the quartiles coincide, by what that range is for a normal."""
    spread = Distribution.of(feature.transformed(column), as_frequencies(weights))
    scale = spread.quantile(0.75) - spread.quantile(0.25) or 1.349 * spread.mean_and_sd()[1]
    return replace(feature, center=spread.quantile(0.5), scale=scale or 1.0)


def _scaled_features(extent: Extent, values: np.ndarray, weights: np.ndarray | None, scale: str) -> tuple[Feature, ...]:
    features = extent.screen.features
    if scale == "none":
        return features
    if scale == "robust":
        return tuple(map_threads(lambda j: robustly_scaled(features[j], values[:, j], weights), range(len(features))))
    # Moments are taken on a rough scale, on which neither 1e300 nor a large offset does harm.
    rough = tuple(_by_range(feature, column) for feature, column in zip(features, values.T, strict=True))
    rows, mass, total, squares = np.sum(extent.visit(partial(_moments, rough)), axis=0)
    mean = total / mass
    variance = np.maximum(squares / mass - mean**2, 0)
    if scale == "z-sample":
        count = mass if weights is None or as_frequencies(weights) is weights else rows
        variance *= count / np.maximum(count - 1, 1)
    return tuple(
        replace(feature, center=float(first.center + m * first.scale), scale=float(np.sqrt(v) * first.scale or 1))
        for feature, first, m, v in zip(features, rough, mean, variance, strict=True)
    )


@np.errstate(over="ignore", invalid="ignore")
def _require_squarable(preparation: Preparation, values: np.ndarray) -> None:
    ends = preparation.scaled(np.array([np.fmin.reduce(values), np.fmax.reduce(values)]))
    sizes, spans = np.abs(ends).max(axis=0), ends[1] - ends[0]
    if not sizes.max() < LARGEST_VALUE or spans.max() < 1 / LARGEST_VALUE:
        raise InputError(
            "The values of {column} are too large or too small to cluster on this scale. "
            "Use --scale z, and --column-weights nearer to 1.",
            column=preparation.names[int(sizes.argmax())],
        )


def _by_range(feature: Feature, column: np.ndarray) -> Feature:
    low, high = feature.transformed(np.array([np.fmin.reduce(column), np.fmax.reduce(column)]))
    return replace(feature, center=low / 2 + high / 2, scale=high - low or 1.0)


def _moments(features: tuple[Feature, ...], rows: Rows) -> np.ndarray:
    """Per column: rows with a value, their weight, and the weighted sums of the values and their squares."""
    values, weights = rows.fitted_values, rows.fitted_weights

    def of_column(j: int) -> tuple[float, ...]:
        z = (features[j].transformed(values[:, j]) - features[j].center) / features[j].scale
        w = weights
        if (gaps := np.isnan(z)).any():
            z, w = z[~gaps], None if w is None else w[~gaps]
        weighted = z if w is None else w * z
        return len(z), len(z) if w is None else w.sum(), weighted.sum(), (weighted * z).sum()

    return np.transpose(map_threads(of_column, range(len(features))))


def _components_kept(wanted: float, shares: np.ndarray) -> int:
    if wanted < 1:
        return min(int(np.searchsorted(np.cumsum(shares), wanted - 1e-12)) + 1, len(shares))
    if wanted != int(wanted) or wanted > len(shares):
        raise InputError(
            "--pca takes a number of components from 1 to {most}, or a share of the variance such as 0.9.",
            most=len(shares),
        )
    return int(wanted)
