"""The parts of EM that every mixture has, and those for categories.

Rows come in tiles of TILE, whatever the processor, so sums over rows always round alike. `joint` has the shape
(tiles, k, TILE). It collects each row's log joint density with each component, and then holds the responsibilities.
"""

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.simd import SPAN, dot, exp, item, load, load_strided, log, multiply_add, put, repeat, store, where

TILE = 64
_SLOPE_STEPS, _SLOPE_TOLERANCE = 30, 1e-3
_NEGLIGIBLE = -300.0  # a smaller log responsibility counts as none; its products would be slow subnormal numbers


@kernel(allocates=False)
def normalise(joint: np.ndarray, weights: np.ndarray, densities: np.ndarray) -> tuple[float, float]:
    """Turn log joint densities into responsibilities times row weights, and fill in each row's log density.

    Returns the log-likelihood and the entropy of the responsibilities.
    """
    tiles, k, _ = joint.shape
    log_likelihood = entropy = 0.0
    for tile in range(tiles):
        components = range(tile * k * TILE, (tile + 1) * k * TILE, TILE)
        highest = repeat(-np.inf, np.float64, TILE)
        for at in components:
            value = load(joint, at, TILE)
            highest = where(value > highest, value, highest)
        mass = moment = repeat(0, np.float64, TILE)
        for at in components:
            lower = load(joint, at, TILE) - highest
            lower = where(lower < _NEGLIGIBLE, _NEGLIGIBLE, lower)
            odds = where(lower <= _NEGLIGIBLE, 0, exp(lower))
            store(joint, at, odds)
            mass, moment = mass + odds, multiply_add(odds, lower, moment)
        weight, log_mass = load(weights, tile * TILE, TILE), log(mass)
        scale = weight / mass
        for at in components:
            store(joint, at, load(joint, at, TILE) * scale)
        store(densities, tile * TILE, highest + log_mass)
        log_likelihood += dot(weight, highest + log_mass)
        entropy += dot(scale, mass * log_mass - moment)
    return log_likelihood, entropy


@kernel(allocates=False)
def sum_components(joint: np.ndarray, sizes: np.ndarray) -> None:
    """Add up each component's responsibilities."""
    tiles, k, _ = joint.shape
    for tile in range(tiles):
        for component in range(k):
            put(sizes, component, item(sizes, component) + dot(load(joint, (tile * k + component) * TILE, TILE), 1))


@kernel(allocates=False)
def take_logs(probabilities: np.ndarray) -> None:
    """In place. NumPy's logarithm rounds differently from one processor to the next."""
    for at in range(0, probabilities.size, SPAN):
        store(probabilities, at, log(load(probabilities, at, SPAN)))


@kernel(allocates=False)
def add_levels(slots: np.ndarray, table: np.ndarray, joint: np.ndarray, scratch: np.ndarray) -> None:
    """Add the log probabilities of each row's levels to `joint`.

    `table` has the shape (spans of components, all levels + 1, SPAN), and `slots` holds offsets into one span of it.
    """
    (tiles, k, _), columns, (spans, levels, _) = joint.shape, slots.shape[1], table.shape
    for tile in range(tiles):
        for span in range(spans):
            for row in range(TILE):
                first, value = (tile * TILE + row) * columns, repeat(0, np.float64, SPAN)
                for cell in range(first, first + columns):
                    value = value + load(table, span * levels * SPAN + item(slots, cell), SPAN)
                store(scratch, row * SPAN, value)
            for component in range(span * SPAN, min(span * SPAN + SPAN, k)):
                at = (tile * k + component) * TILE
                store(joint, at, load(joint, at, TILE) + load_strided(scratch, component % SPAN, SPAN, TILE))


@kernel(allocates=False)
def count_levels(slots: np.ndarray, joint: np.ndarray, counts: np.ndarray, scratch: np.ndarray) -> None:
    """Add each row's responsibilities to the counts of its levels, which are laid out as `table` in `add_levels`."""
    (tiles, k, _), columns, (spans, levels, _) = joint.shape, slots.shape[1], counts.shape
    for tile in range(tiles):
        for span in range(spans):
            for lane in range(SPAN):  # spare lanes repeat the last component
                store(scratch, lane * TILE, load(joint, (tile * k + min(span * SPAN + lane, k - 1)) * TILE, TILE))
            for row in range(TILE):
                first, shares = (tile * TILE + row) * columns, load_strided(scratch, row, TILE, SPAN)
                for cell in range(first, first + columns):
                    at = span * levels * SPAN + item(slots, cell)
                    store(counts, at, load(counts, at, SPAN) + shares)


@kernel(allocates=False)
def fit_slopes(
    targets: np.ndarray, sizes: np.ndarray, firsts: np.ndarray, levels: np.ndarray, probabilities: np.ndarray
) -> None:
    """For each rating, fit P(level l | component) ∝ base[l] * ratio[component] ** l to the `targets`.

    The arrays have the shape (k, all levels); `sizes` holds the component's rows at each of them. `probabilities` has
    to start in that form. Newton's step for the ratios alternates with proportional fitting of the base.
    """
    k, width = targets.shape
    for rating in range(firsts.size):
        first, count = item(firsts, rating), item(levels, rating)
        for _ in range(_SLOPE_STEPS):
            change = 0.0
            for at in range(first, k * width, width):
                mass = mean = square = wanted = 0.0
                for level in range(count):
                    chance = item(probabilities, at + level)
                    mass, mean, square = mass + chance, mean + chance * level, square + chance * level * level
                    wanted += item(targets, at + level) * level
                slope = (wanted - mean / mass) / (square / mass - (mean / mass) ** 2 + 1e-9)
                change += slope * slope
                growth = 1 + abs(slope) / (1 + abs(slope) * count / 8)  # exp(|slope|), damped
                ratio, power, mass = growth if slope > 0 else 1 / growth, 1.0, 0.0
                for level in range(count):
                    put(probabilities, at + level, item(probabilities, at + level) * power)
                    mass, power = mass + item(probabilities, at + level), power * ratio
                for level in range(count):
                    put(probabilities, at + level, item(probabilities, at + level) / mass)
            if change < _SLOPE_TOLERANCE**2:
                break
            for level in range(first, first + count):
                wanted = fitted = 0.0
                for at in range(level, k * width, width):
                    wanted += item(sizes, at) * item(targets, at)
                    fitted += item(sizes, at) * item(probabilities, at)
                for at in range(level, k * width, width):
                    put(probabilities, at, item(probabilities, at) * wanted / fitted)
