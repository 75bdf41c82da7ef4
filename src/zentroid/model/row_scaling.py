"""Each row scaled by itself, so that its level drops out and its pattern remains."""

from typing import Literal

import numpy as np

RowScale = Literal["center", "z", "share"]

FLAT = 1e-12  # a row whose standard deviation is a smaller part of its mean varies by rounding only


@np.errstate(invalid="ignore", divide="ignore")
def row_scaled(values: np.ndarray, kind: RowScale) -> np.ndarray:
    """Minus the row's mean, also over its standard deviation, or as shares of its total.

    The figures are those of the values that a row has. A row without any pattern, such as one of zeros, comes out flat.
    """
    present = ~np.isnan(values)
    if kind != "center":  # the result has no unit, and squares of 1e300 would overflow
        values = np.ldexp(values, -np.frexp(np.fmax.reduce(np.abs(values), axis=1, keepdims=True))[1])
    count = present.sum(axis=1, keepdims=True)
    mean = np.nansum(values, axis=1, keepdims=True) / count
    if kind == "share":
        return np.where(present & (mean == 0), 1, values / mean) / values.shape[1]
    centered = values - mean
    if kind == "center":
        return centered
    sd = np.sqrt(np.nansum(centered**2, axis=1, keepdims=True) / count)
    return centered / np.where(sd > FLAT * np.abs(mean), sd, np.inf)
