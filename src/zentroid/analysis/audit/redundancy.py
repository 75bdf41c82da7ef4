"""Columns that count more than their due."""

from collections.abc import Iterator, Sequence

import numpy as np

from zentroid.findings import Finding

_SAME = 0.95  # correlation
_DECIDES = 0.9  # share of the variance
_MOST_COLUMNS = 2000  # compared with each other


def unit_columns(scaled: np.ndarray) -> np.ndarray:
    """Centred and of length 1, so that the product of two is their correlation."""
    centered = scaled - scaled.mean(axis=0)
    lengths = np.linalg.norm(centered, axis=0)
    return centered / np.where(lengths > 0, lengths, 1)


def redundant_columns(scaled: np.ndarray, names: Sequence[str]) -> Iterator[Finding]:
    if len(scaled) < 10:  # so few rows correlate by chance
        return
    unit = unit_columns(scaled[:, :_MOST_COLUMNS])
    strength = np.abs(unit.T @ unit)
    free, sets, weakest = np.ones(len(strength), bool), [], 1.0
    for j in range(len(strength)):
        twins = np.flatnonzero(free & (strength[j] >= _SAME))
        if free[j] and len(twins) > 1:
            free[twins] = False
            sets.append([names[twin] for twin in twins.tolist()])
            weakest = min(float(strength[j, twins].min()), weakest)
    if sets:
        yield Finding("redundant_columns", columns=sets[0], sets=sets, correlation=weakest)


def deciding_column(variances: np.ndarray, names: Sequence[str]) -> Iterator[Finding]:
    shares = variances / variances.sum()
    if len(names) > 1 and shares.max() >= _DECIDES:
        yield Finding("one_column_decides", column=names[int(shares.argmax())], share=float(shares.max()))
