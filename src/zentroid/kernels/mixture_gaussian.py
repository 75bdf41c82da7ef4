"""The Gaussian part of EM, on the tiles of `kernels.mixture`.

Covariances come as an array (groups, d, width). Width 1 means independent columns, and d a full matrix. There is one
group for each component, or a single one that all share. Sums are taken around the current means, so they keep their
digits however far a component lies from the origin. A group's anchor is the mean of its first component.

Under independent columns a NaN simply drops out. Otherwise `fills` (k, missing cells) replaces it by its conditional
mean; `places` says where each missing cell lies in its tile, and `starts` where each tile's cells begin.
"""

import math

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.mixture import TILE
from zentroid.kernels.simd import dot, item, load, multiply_add, put, repeat, store, where

EMPTY = 10 * np.finfo(np.float64).eps  # added to a component's size, as in scikit-learn, so that it may be 0
CENTER, SCALE, OFFSET = range(3)  # a decorrelated value y adds OFFSET + SCALE * (y - CENTER)² to the log density
COUNT, SUM = range(2)


@kernel(allocates=False)
def factorise(
    means: np.ndarray, covariances: np.ndarray, weights: np.ndarray, factors: np.ndarray, terms: np.ndarray
) -> bool:
    """Fill `terms` (k, d, 3), and `factors` with the unit lower triangular U for which U C Uᵀ is diagonal.

    That diagonal is left on the diagonal of `factors`. `weights` multiply the columns' terms. Returns whether every
    covariance is positive definite.
    """
    (k, d), (groups, _, width) = means.shape, covariances.shape
    for component in range(k):
        group = component % groups
        for i in range(d):
            row, before = (group * d + i) * width, i % width
            variance = item(covariances, row + before)
            # Gram-Schmidt: regress column i on each earlier column, which is decorrelated already.
            for j in range(before if component == group else 0):
                earlier, covariance = (group * d + j) * width, item(covariances, row + j)
                for m in range(j):
                    covariance += item(factors, earlier + m) * item(covariances, row + m)
                slope = covariance / item(factors, earlier + j)
                for m in range(j):
                    put(factors, row + m, item(factors, row + m) - slope * item(factors, earlier + m))
                put(factors, row + j, -slope)
                variance -= slope * covariance
            if component == group:
                put(factors, row + before, variance)
            variance = item(factors, row + before)
            if not 0 < variance < np.inf:
                return False
            center = item(means, component * d + i) - (item(means, group * d + i) if width > 1 else 0.0)
            for j in range(before):
                center += item(factors, row + j) * (item(means, component * d + j) - item(means, group * d + j))
            at, half = (component * d + i) * 3, -0.5 * item(weights, i)
            put(terms, at + CENTER, center)
            put(terms, at + SCALE, half / variance)
            put(terms, at + OFFSET, half * math.log(2 * math.pi * variance))
    return True


@kernel(allocates=False)
def add_numbers(
    tiles: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
    fills: np.ndarray,
    means: np.ndarray,
    factors: np.ndarray,
    terms: np.ndarray,
    joint: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Add each row's log density under each component to `joint`."""
    (count, k, _), (groups, d, width) = joint.shape, factors.shape
    for tile in range(count):
        cells = range(item(starts, tile), item(starts, tile + 1))
        for component in range(k):
            group = component % groups
            if width > 1 and (component == group or cells.start < cells.stop):
                _center(tiles, tile, means, group, scratch)
                for cell in cells:
                    put(scratch, item(places, cell), item(fills, component * places.size + cell))
                for i in range(d - 1, 0, -1):
                    value = load(scratch, i * TILE, TILE)
                    for j in range(i):
                        factor = item(factors, (group * d + i) * d + j)
                        value = multiply_add(factor, load(scratch, j * TILE, TILE), value)
                    store(scratch, i * TILE, value)
            density = load(joint, (tile * k + component) * TILE, TILE)
            for i in range(d):
                at = (component * d + i) * 3
                value = load(scratch, i * TILE, TILE) if width > 1 else load(tiles, (tile * d + i) * TILE, TILE)
                apart, offset = value - item(terms, at + CENTER), repeat(item(terms, at + OFFSET), np.float64, TILE)
                term = multiply_add(apart * item(terms, at + SCALE), apart, offset)
                density = where(value <= value, density + term, density)
            store(joint, (tile * k + component) * TILE, density)


@kernel(allocates=False)
def sum_numbers(
    tiles: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
    fills: np.ndarray,
    means: np.ndarray,
    joint: np.ndarray,
    moments: np.ndarray,
    products: np.ndarray,
    scratch: np.ndarray,
    complete: bool,
) -> None:
    """Add the responsibilities r to the COUNT in `moments` (k, d, 2), and r (x - mean) to the SUM.

    The lower triangles of `products` get r (x - mean) (x - anchor)ᵀ. Components that share an anchor thus need one
    outer product between them, of the sum of their first factors. `complete` says that no value is missing.
    """
    (count, k, _), (groups, d, width) = joint.shape, products.shape
    residuals = d * TILE  # where they begin in `scratch`
    for tile in range(count):
        cells = range(item(starts, tile), item(starts, tile + 1))
        alone = groups == k or cells.start < cells.stop
        for component in range(k):
            group, shares = component % groups, load(joint, (tile * k + component) * TILE, TILE)
            if width > 1 and (alone or component == 0):
                _center(tiles, tile, means, group, scratch)
                for cell in cells:
                    put(scratch, item(places, cell), item(fills, component * places.size + cell))
            size = dot(shares, 1)
            for i in range(d):
                at, mean = component * d + i, item(means, component * d + i)
                if width > 1:
                    residual = shares * (load(scratch, i * TILE, TILE) - (mean - item(means, group * d + i)))
                    earlier = not alone and component > 0
                    total = residual + load(scratch, residuals + i * TILE, TILE) if earlier else residual
                    store(scratch, residuals + i * TILE, total)
                    for j in range(i + 1 if alone or component == k - 1 else 0):
                        place = (group * d + i) * d + j
                        put(products, place, item(products, place) + dot(total, load(scratch, j * TILE, TILE)))
                else:
                    apart = load(tiles, (tile * d + i) * TILE, TILE) - mean
                    if not complete:
                        size, apart = dot(where(apart <= apart, shares, 0), 1), where(apart <= apart, apart, 0)
                    residual = shares * apart
                    put(products, at, item(products, at) + dot(residual, apart))
                put(moments, 2 * at + COUNT, item(moments, 2 * at + COUNT) + size)
                put(moments, 2 * at + SUM, item(moments, 2 * at + SUM) + dot(residual, 1))


@step
def _center(tiles: np.ndarray, tile: int, means: np.ndarray, group: int, scratch: np.ndarray) -> None:
    d = means.shape[1]
    for i in range(d):
        store(scratch, i * TILE, load(tiles, (tile * d + i) * TILE, TILE) - item(means, group * d + i))


@kernel(allocates=False)
def estimate_gaussians(
    before: np.ndarray,
    moments: np.ndarray,
    products: np.ndarray,
    pooled_rows: float,
    ridge: float,
    floor: float,
    means: np.ndarray,
    covariances: np.ndarray,
) -> None:
    """The M step: fill `means` and `covariances` from the sums that `sum_numbers` took around the means `before`."""
    (k, d), (groups, _, width) = means.shape, products.shape
    for at in range(k * d):
        put(means, at, item(before, at) + item(moments, 2 * at + SUM) / (item(moments, 2 * at + COUNT) + EMPTY))
    for i in range(d):
        for j in range(0 if width > 1 else i, i + 1):
            pooled, rows = 0.0, EMPTY
            for component in range(k):
                group, at = component % groups, 2 * (component * d + i)
                place = (group * d + i) * width + j % width
                scatter = item(products, place) if component == group else item(covariances, place)
                shift = item(moments, at + SUM) * (item(means, component * d + j) - item(before, group * d + j))
                put(covariances, place, scatter - shift)
                pooled += (scatter if component == group else 0.0) - shift
                rows += item(moments, at + COUNT)
            for group in range(groups):
                place = (group * d + i) * width + j % width
                size = item(moments, 2 * (group * d + i) + COUNT) + EMPTY if groups == k else rows
                value = (item(covariances, place) + pooled_rows * pooled / rows) / (size + pooled_rows)
                if i == j:
                    value = (0.0 if value < 0 else value) + ridge
                    value = floor if value < floor else value
                put(covariances, place, value)
                put(covariances, (group * d + j) * width + i % width, value)
