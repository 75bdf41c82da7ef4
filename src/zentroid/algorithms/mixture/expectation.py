"""The E step: each row's density under each component, and the sufficient statistics of a block."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from zentroid.algorithms.mixture.data import Block, Data
from zentroid.algorithms.mixture.records import Mixture
from zentroid.kernels.jit import readonly
from zentroid.kernels.mixture import TILE, add_levels, count_levels, normalise, sum_components, take_logs
from zentroid.kernels.mixture_gaussian import add_numbers, factorise, sum_numbers
from zentroid.kernels.mixture_missing import condition
from zentroid.kernels.simd import SPAN
from zentroid.kernels.tiles import aligned_zeros

_NO_PLACES, _NO_FILLS, _NO_PRODUCTS = np.empty(0, np.intp), np.empty((0, 0)), np.empty((0, 0, 0))


@dataclass(slots=True, eq=False)
class Statistics:
    """What the M step needs to know of some rows. Those taken under the same mixture add up with `+`."""

    log_likelihood: float
    entropy: float
    sizes: np.ndarray  # (k,) summed responsibilities
    moments: np.ndarray  # these two as in `kernels.mixture_gaussian.sum_numbers`
    products: np.ndarray
    level_counts: np.ndarray  # (k, all levels)

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))


def statistics(mixture: Mixture, data: Data) -> Statistics:
    """The sufficient statistics of the rows, for `maximise`."""
    first, *others = data.blocks.map(Densities(mixture).statistics)
    return sum(others, first)


def log_joint(mixture: Mixture, data: Data) -> np.ndarray:
    """(n, k): log of the component's proportion times its density at the row's observed values."""
    return _by_row(mixture, data, lambda work: work.by_row())


def responsibilities(mixture: Mixture, data: Data) -> np.ndarray:
    """(n, k): the probability that the row comes from the component."""

    def of_block(work: _Work) -> np.ndarray:
        work.normalise(readonly(np.ones(len(work.block.weights))))
        return work.by_row()

    return _by_row(mixture, data, of_block)


def most_probable(mixture: Mixture, data: Data) -> np.ndarray:
    """(n,): each row's most probable component."""
    return _by_row(mixture, data, lambda work: work.joint.argmax(axis=1).ravel())


def log_density(mixture: Mixture, data: Data) -> np.ndarray:
    """(n,): log of the mixture's density at the row's observed values."""

    def of_block(work: _Work) -> np.ndarray:
        work.normalise(work.block.weights)
        return work.row_densities

    return _by_row(mixture, data, of_block)


def _by_row(mixture: Mixture, data: Data, function: Callable[["_Work"], np.ndarray]) -> np.ndarray:
    return np.concatenate(data.blocks.map(partial(Densities(mixture).apply, function)))


class Densities:
    """A mixture in the form that the kernels evaluate. Raises LinAlgError if a covariance is singular."""

    def __init__(self, mixture: Mixture) -> None:
        k, d = mixture.means.shape
        self.means = np.array(mixture.means, np.float64, order="C")
        self.log_proportions = np.array([math.log(p) if p else -math.inf for p in mixture.proportions.tolist()])
        self.factors, self.terms = np.empty(covariance_shape(mixture)), np.empty((k, d, 3))
        if d:
            covariances = np.empty_like(self.factors)
            covariances[:] = mixture.covariances if mixture.correlated else mixture.covariances.reshape(k, -1, 1)
            if not factorise(self.means, covariances, mixture.number_weights, self.factors, self.terms):
                raise np.linalg.LinAlgError("A covariance of the mixture is not positive definite.")
        self.level_count = sum(mixture.levels)
        if mixture.levels:
            table = np.ones((-(-k // SPAN) * SPAN, self.level_count + 1))
            table[:k, :-1] = mixture.probabilities
            take_logs(table)
            if mixture.column_weights is not None:
                table[:, :-1] *= mixture.category_weights.repeat(mixture.levels)
            self.table = aligned_zeros(table.size, np.float64).reshape(-1, self.level_count + 1, SPAN)
            self.table[:] = table.reshape(-1, SPAN, self.level_count + 1).transpose(0, 2, 1)

    def inverse_factors(self) -> np.ndarray:
        """For full matrices: the lower triangular W of each for which Wᵀ W is the inverse covariance."""
        scales = 1 / np.sqrt(self.factors.diagonal(axis1=1, axis2=2))
        return (np.tril(self.factors, -1) + np.eye(scales.shape[1])) * scales[:, :, None]

    def apply(self, function: Callable[["_Work"], np.ndarray], block: Block) -> np.ndarray:
        return function(_Work(self, block).add_densities())[: block.count]

    def score(self, block: Block) -> tuple[float, float]:
        """The log-likelihood and the entropy."""
        return _Work(self, block).add_densities().normalise(block.weights)

    def statistics(self, block: Block, given: np.ndarray | None = None) -> Statistics:
        """`given` (n, k) replaces the mixture's own responsibilities."""
        work = _Work(self, block)
        if given is None:
            return work.statistics(*work.add_densities().normalise(block.weights))
        rows = np.zeros((len(block.weights), len(self.means)))
        rows[: block.count] = given * block.weights[: block.count, None]
        work.joint[:] = rows.reshape(-1, TILE, len(self.means)).transpose(0, 2, 1)
        return work.statistics(math.nan, math.nan)


def covariance_shape(mixture: Mixture) -> tuple[int, int, int]:
    """As the kernels take them. A single number has its variances by component, even where they are tied."""
    k, d = mixture.means.shape
    return 1 if mixture.covariance_type == "tied" and d > 1 else k, d, d if mixture.correlated else 1


class _Work:
    """One block under one mixture: the arrays that the kernels pass on to each other."""

    def __init__(self, densities: Densities, block: Block) -> None:
        self.densities, self.block = densities, block
        (k, d), rows = densities.means.shape, len(block.weights)
        memory = aligned_empty((k + 1) * rows + max(2 * d, SPAN) * TILE)
        self.joint = memory[: k * rows].reshape(-1, k, TILE)
        self.row_densities, self.scratch = memory[k * rows : (k + 1) * rows], memory[(k + 1) * rows :]
        self.joint[:] = densities.log_proportions[:, None]
        self.missing = block.missing if densities.factors.shape[2] > 1 else None
        if self.missing is None:
            self.cells = np.zeros(len(self.joint) + 1, np.intp), _NO_PLACES, _NO_FILLS
        else:
            self.cells = self.missing.tile_starts, self.missing.places, np.empty((k, len(self.missing.places)))
            roots = densities.inverse_factors()
            self.precisions = np.ascontiguousarray(np.einsum("gmi,gmj->gij", roots, roots))
            self._condition(_NO_PRODUCTS)

    def add_densities(self) -> "_Work":
        of, block = self.densities, self.block
        if of.means.size:
            add_numbers(block.tiles, *self.cells, of.means, of.factors, of.terms, self.joint, self.scratch)
        if of.level_count:
            add_levels(block.slots, of.table, self.joint, self.scratch)
        return self

    def normalise(self, weights: np.ndarray) -> tuple[float, float]:
        return normalise(self.joint, weights, self.row_densities)

    def by_row(self) -> np.ndarray:
        return self.joint.transpose(0, 2, 1).reshape(-1, self.joint.shape[1])

    def statistics(self, log_likelihood: float, entropy: float) -> Statistics:
        of, block, (k, d) = self.densities, self.block, self.densities.means.shape
        sizes, moments, products = np.zeros(k), np.zeros((k, d, 2)), np.zeros(of.factors.shape)
        sum_components(self.joint, sizes)
        if d:
            sum_numbers(block.tiles, *self.cells, of.means, self.joint, moments, products, self.scratch, block.complete)
            self._condition(products)
        level_counts = _NO_FILLS
        if of.level_count:
            counts = aligned_zeros(of.table.size, np.float64).reshape(of.table.shape)
            count_levels(block.slots, self.joint, counts, self.scratch)
            level_counts = counts.transpose(0, 2, 1).reshape(-1, of.level_count + 1)[:k, :-1]
        return Statistics(log_likelihood, entropy, sizes, moments, products, level_counts)

    def _condition(self, products: np.ndarray) -> None:
        if self.missing is not None:
            means, d = self.densities.means, self.densities.means.shape[1]
            spare = np.empty((d, d)), np.empty(d)
            condition(*self.missing[:4], means, self.precisions, self.cells[2], self.joint, products, *spare)


def aligned_empty(count: int) -> np.ndarray:
    """Memory that starts on a cache line. Clearing it, or asking NumPy for its address, would show in a small fit."""
    spare = np.empty(count + SPAN)
    skip = -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) // spare.itemsize % SPAN
    return spare[skip : skip + count]
