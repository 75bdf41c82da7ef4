"""Lloyd's iteration: the one loop, for blocks in memory, on disk or on Dask workers."""

from collections.abc import Callable
from functools import partial, reduce
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from zentroid.algorithms.kmeans.assignment import Block, Rows, in_blocks, require_finite
from zentroid.algorithms.kmeans.prediction import nearest
from zentroid.algorithms.kmeans.records import MAX_ITER, Fit, Partition
from zentroid.algorithms.kmeans.sparse import Matrix, dense
from zentroid.algorithms.kmeans.sphere import unit_rows
from zentroid.algorithms.kmeans.whole_block import WholeBlock, tracked
from zentroid.blocks.source import Blocks
from zentroid.blocks.threads import stop_if_abandoned
from zentroid.errors import InputError
from zentroid.kernels.lloyd import Course, recenter

_LABELS_AT_ONCE = 2**19  # starts times rows
_RECOUNTS = 4


def lloyd(
    X: Matrix, centers: np.ndarray, weights: np.ndarray | None = None, max_iter: int = MAX_ITER, **rules: Any
) -> Partition:
    """`iterate` over rows in memory. Given a stack of starts, return the best end."""
    starts = np.array(centers, np.float64, order="C", ndmin=3, copy=None)
    rows = in_blocks(X, weights, starts.shape[1])

    def best_of(batch: np.ndarray) -> Partition:
        blocks = rows.derive(partial(tracked, shape=batch.shape))
        start, fit = iterate(blocks, batch, X.dtype, max_iter, **rules)
        return Partition(**vars(fit), labels=np.concatenate(blocks.map(methodcaller("labels", start))))

    at_once = max(1, _LABELS_AT_ONCE // max(X.shape[0], starts[0].size))
    ends = (best_of(starts[first : first + at_once]) for first in range(0, len(starts), at_once))
    return min(ends, key=lambda end: end.inertia)


def finish(blocks: Blocks[Rows], centers: np.ndarray, max_iter: int = MAX_ITER, **rules: Any) -> Fit:
    """`iterate` over blocks of (rows, weights or None), without gathering labels.

    Centres given in float32 stay representable in it.
    """
    shape = np.array(centers, ndmin=3, copy=None).shape
    return iterate(blocks.derive(partial(tracked, shape=shape)), centers, centers.dtype, max_iter, **rules)[1]


def iterate(
    blocks: Blocks[Any],
    centers: np.ndarray,
    dtype: DTypeLike,
    max_iter: int = MAX_ITER,
    *,
    tol: float = 0.0,
    hasten: bool = False,
    spherical: bool = False,
    report: Callable[[int, float], None] | None = None,
) -> tuple[int, Fit]:
    """Iterate until no row moves, or the centres' squared steps add up to `tol` at most.

    All starts of a stack advance in each round; the number of the best and its end are returned. With `hasten` a slow
    descent takes several times fewer iterations, but need not end where plain Lloyd ends. `spherical` keeps the
    centres at length 1 (Dhillon and Modha 2001). `report` is told each round's number and least inertia, which costs a
    pass over the rows.
    """
    starts = np.array(centers, np.float64, order="C", ndmin=3, copy=None)
    return _Iteration(blocks, starts, dtype, hasten, spherical, report).run(max_iter, tol)


def _totss(centers: np.ndarray, totals: np.ndarray) -> float:
    """From the groups' sums around their centres, which need not be their means."""
    offsets, sizes = totals[:, : centers.shape[1]], totals[:, -2]
    apart = centers - centers[sizes.argmax()]
    apart[sizes == 0] = 0
    apart -= (np.einsum("k,kd->d", sizes, apart) + offsets.sum(axis=0)) / (sizes.sum() or 1.0)
    between = (sizes * np.einsum("kd,kd->k", apart, apart)).sum()
    return float(totals[:, -1].sum() + between + 2 * np.einsum("kd,kd->", apart, offsets))


class _FarRow(NamedTuple):
    """A row far from its centre."""

    square: float
    values: np.ndarray
    weight: float
    label: int


def _far_rows(centers: np.ndarray, count: int, block: Block | WholeBlock) -> list[_FarRow]:
    """The rows with weight that lie furthest from their nearest centres."""
    labels, squares = nearest(block.X, centers)
    weights = block.weights if block.weights.size else np.broadcast_to(1.0, len(labels))
    squares[weights == 0] = 0
    least = np.partition(squares, -count)[-count] if count < len(squares) else 0
    far = np.append(np.flatnonzero(squares > least), np.flatnonzero(squares == least)[: count if least else 0])[:count]
    return list(map(_FarRow, squares[far], dense(block.X[far]).astype(float), weights[far], labels[far]))


class _Iteration:
    """Several starts, advanced together."""

    def __init__(
        self,
        blocks: Blocks[Block | WholeBlock],
        centers: np.ndarray,
        dtype: DTypeLike,
        hasten: bool,
        spherical: bool,
        report: Callable[[int, float], None] | None,
    ) -> None:
        require_finite(centers)
        if spherical:
            centers = unit_rows(centers.reshape(-1, centers.shape[2])).reshape(centers.shape)
        self.blocks, self.report = blocks, report
        self.precision = np.float32 if dtype == np.float32 else np.float64
        self.centers, count = self._rounded(centers).copy(), len(centers)
        steps, (iterations, streaks) = np.full(count, np.inf), np.zeros((2, count), np.int64)
        self.course = Course(
            self.centers,
            centers.copy(),
            np.zeros(centers.shape),
            steps,
            iterations,
            streaks,
            dtype == np.float32,
            hasten,
            spherical,
        )
        self.refilled: set[tuple[int, bytes]] = set()

    def run(self, max_iter: int, tol: float) -> tuple[int, Fit]:
        """The best start and its end."""
        steps, iterations = self.course.steps, self.course.iterations
        for recounts_left in reversed(range(_RECOUNTS)):
            while self._advance(int(max_iter), float(tol)):
                stop_if_abandoned()
            require_finite(steps)
            totals = self._sum("measure")
            require_finite(totals)
            if not recounts_left or self.course.spherical or not self._correct(totals):
                break
        best = int(totals[..., -1].sum(axis=1).argmin())
        sizes, withinss = totals[best, :, -2:].T.copy()
        centers, converged = self.centers[best], bool(steps[best] <= tol)
        totss = _totss(centers, totals[best])
        if totss < 1e-290 and 0 < np.abs(centers).max() < 1e-145:
            raise InputError("The data holds numbers too small to square. Rescale them.")
        return best, Fit(centers, withinss, sizes, totss, int(iterations[best]), converged, shift=steps[best])

    def _advance(self, max_iter: int, tol: float) -> int:
        """One round; returns how many starts move on."""
        totals, course = self._sum("assign"), self.course
        if np.count_nonzero(totals[..., -1]) < totals[..., -1].size:
            totals = totals.copy()  # they may be a block's own
            moving = (course.steps > tol) & (course.iterations < max_iter)
            for start in np.flatnonzero(moving & ~totals[..., -1].all(axis=1)):
                self._refill(int(start), totals[start])
        if self.report:
            self.report(int(course.iterations.max()), float(self._sum("measure")[..., -1].sum(axis=1).min()))
        return recenter(totals, course, max_iter, tol)

    def _refill(self, start: int, totals: np.ndarray) -> None:
        """Hand each empty group one of the rows that lie furthest from their centres."""
        require_finite(totals)
        self.course.streaks[start] = 0
        empty = list(np.flatnonzero(totals[:, -1] == 0))
        found = self.blocks.map(partial(_far_rows, self.centers[start], len(empty)))
        far_rows = sorted((row for part in found for row in part), key=lambda row: -row.square)
        for group, (square, values, weight, label) in zip(empty, far_rows, strict=False):
            # The mean of identical rows can miss them by a rounding error, which no refill cures.
            if np.sqrt(square) < 1e-9 * np.abs(self.centers[start]).max():
                if (start, values.tobytes()) in self.refilled:
                    continue
                self.refilled.add((start, values.tobytes()))
            totals[group] = self.course.drift[start, group] = 0
            totals[group, : len(values)], totals[group, -2:] = weight * values, (weight, 1)
            totals[label] -= totals[group]

    def _correct(self, totals: np.ndarray) -> bool:
        """Where running totals have lost digits that matter beside a group's spread, go on from the true means."""
        sizes, withinss = totals[..., -2:-1], totals[..., -1:]
        offsets = totals[..., : self.centers.shape[2]] / np.where(sizes > 0, sizes, 1)
        limits = 1e-11 * np.sqrt(withinss / np.where(sizes > 0, sizes, 1))
        wrong = (offsets > limits) | (offsets < -limits)
        if not wrong.any():
            return False
        true_means = self.centers + offsets
        wrong &= (self._rounded(true_means) != self.centers) & (self.course.steps == 0)[:, None, None]
        if not wrong.any():
            return False
        np.copyto(self.course.drift, self.course.means - true_means, where=wrong)
        np.copyto(self.centers, self._rounded(true_means), where=wrong)
        again = wrong.any(axis=(1, 2))
        self.course.steps[again] = np.inf
        self.course.iterations[again] -= 1  # the last iteration is done over
        return True

    def _sum(self, method: str) -> np.ndarray:
        return reduce(np.add, self.blocks.map(methodcaller(method, self.centers)))

    def _rounded(self, centers: np.ndarray) -> np.ndarray:
        return centers.astype(self.precision, copy=False).astype(np.float64, copy=False)
