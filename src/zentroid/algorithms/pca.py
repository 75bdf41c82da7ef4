"""Principal components."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class PrincipalAxes:
    origin: np.ndarray
    axes: np.ndarray  # a row each, strongest first
    shares: np.ndarray  # of the variance

    @classmethod
    def of(cls, scaled: np.ndarray, weights: np.ndarray | None) -> "PrincipalAxes":
        origin = np.average(scaled, axis=0, weights=weights)
        centered = scaled - origin
        if weights is not None:
            centered *= np.sqrt(weights)[:, None]
        if len(centered) >= centered.shape[1]:
            variances, vectors = np.linalg.eigh(centered.T @ centered)
            variances, axes = np.maximum(variances[::-1], 0), vectors.T[::-1]
        else:
            _, lengths, axes = np.linalg.svd(centered, full_matrices=False)
            variances = lengths**2
        # A sign means nothing, so fix one. Rounding settles the tie that two standardised columns always have.
        strongest = np.abs(axes).round(8).argmax(axis=1)
        axes = axes * np.sign(axes[np.arange(len(axes)), strongest])[:, None]
        return cls(origin, axes, variances / (variances.sum() or 1))
