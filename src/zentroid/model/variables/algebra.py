"""The operations that variables write their formulas in, so that one formula serves arrays, SQL and code snippets."""

from typing import Any, Protocol

import numpy as np


class Algebra(Protocol):
    """Each operation passes a missing value on."""

    def signed_log(self, x: Any, offset: float) -> Any:
        """sign(x) log(1 + |x| / offset)."""

    def equals(self, x: Any, position: int) -> Any:
        """1 where x is this whole number, and else 0."""

    def on_circle(self, x: Any, radians: float) -> list[Any]:
        """The cosine and the sine of x times `radians`."""


class Arrays:
    def signed_log(self, x: np.ndarray, offset: float) -> np.ndarray:
        return np.copysign(np.log(np.abs(x) + offset) - np.log(offset), x)

    def equals(self, x: np.ndarray, position: int) -> np.ndarray:
        return (x == position) + 0 * x

    def on_circle(self, x: np.ndarray, radians: float) -> list[np.ndarray]:
        return [np.cos(x * radians), np.sin(x * radians)]


ARRAYS = Arrays()
