"""The few directions in which groups are sought. Density cannot be told in many."""

from dataclasses import dataclass

import numpy as np

FEW_DIRECTIONS = 3  # up to here rows can trace a shape; in more, two hops between neighbours cross a whole group
DIRECTIONS, MOST_DIRECTIONS = 10, 24
_ROWS_PER_DIRECTION = 8
_FLATTEST = 3


@dataclass(frozen=True)
class View:
    origin: np.ndarray
    axes: np.ndarray  # a column per direction

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X - self.origin) @ self.axes


def principal_view(X: np.ndarray, first: np.ndarray, most: int = DIRECTIONS) -> View:
    """Groups that lie apart add variance, so they show in the leading principal components.

    Where not all directions fit in, the `first` are taken before those.
    """
    origin = X.mean(axis=0)
    centered = X - origin
    if X.shape[1] > len(X):
        _, singular, axes = np.linalg.svd(centered, full_matrices=False)
        variances, axes = singular**2, axes.T
    else:
        variances, axes = (part[..., ::-1] for part in np.linalg.eigh(centered.T @ centered))
    real = int((variances > 1e-9 * variances[0]).sum())
    room = max(1, min(real, most, max(2, len(X) // _ROWS_PER_DIRECTION)))
    if first.size and room < real:
        axes = np.linalg.qr(np.column_stack([first, axes[:, :room]]))[0]
    axes = axes[:, :room]
    return View(origin, axes * np.sign(np.cos(np.arange(len(axes))) @ axes))


def flattest_columns(X: np.ndarray) -> tuple[View, int]:
    """The columns that come nearest to having two humps, and how many of them are clearly not normal.

    Irrelevant columns would drown them. Kurtosis minus squared skewness is 3 for a normal, and 1 for two values.
    """
    origin = X.mean(axis=0)
    z = (X - origin) / np.maximum(X.std(axis=0), 1e-12)
    squares = z * z
    flatness = 3 - (squares * squares).mean(axis=0) + (squares * z).mean(axis=0) ** 2
    flatness[squares.max(axis=0) < 0.5] = -np.inf  # a constant
    chosen = np.argsort(-flatness, kind="stable")[:_FLATTEST]
    telling = int((flatness[chosen] > max(0.6, 3 * np.sqrt(24 / len(X)))).sum())
    return View(origin, (np.arange(X.shape[1])[:, None] == chosen).astype(float)), telling
