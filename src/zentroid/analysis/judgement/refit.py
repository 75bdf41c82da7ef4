"""The same method and k once more, to see what the result hangs on."""

import numpy as np

from zentroid.analysis.judgement.records import Judgement


def refit(X: np.ndarray, judgement: Judgement, seed: int) -> np.ndarray:
    """Labels for the judgement's shown rows, given in other coordinates."""
    labels = judgement.labels[judgement.shown.rows]
    return judgement.refit(X, np.ones(len(X)), labels, seed)
