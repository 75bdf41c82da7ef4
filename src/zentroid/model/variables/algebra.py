"""The operations that variables write their formulas in, so that one formula serves arrays, SQL and code snippets."""

from typing import Any, Protocol

import numpy as np


class Algebra(Protocol):
    """Each operation passes a missing value on."""

    def signed_log(self, x: Any, offset: float) -> Any:
        """sign(x) log(1 + |x| / offset)."""


class Arrays:
    def signed_log(self, x: np.ndarray, offset: float) -> np.ndarray:
        return np.copysign(np.log(np.abs(x) + offset) - np.log(offset), x)


ARRAYS = Arrays()
