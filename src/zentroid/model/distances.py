"""Distances for rows with missing values."""

import numpy as np


def partial_distances(rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Squared distances from each row to each point, over the columns that the row has."""
    origin = points.mean(axis=0)  # the expansion below would cancel at a large offset
    rows, points = rows - origin, points - origin
    present = ~np.isnan(rows)
    rows[~present] = 0
    squares = present.astype(float) @ (points**2).T - 2 * rows @ points.T
    squares += (rows**2).sum(axis=1, keepdims=True)
    return np.maximum(squares, 0, out=squares)
