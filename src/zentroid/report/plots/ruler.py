"""The range and the ticks of an axis."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from zentroid.model.variables import Number
from zentroid.report.language import Language, decimals_for


@dataclass(frozen=True)
class Ruler:
    low: float
    high: float
    log_offset: float | None = None  # the axis runs evenly in the logs that were clustered

    @classmethod
    def around(cls, values: ArrayLike, log_offset: float | None = None, margin: float = 0.05) -> "Ruler":
        unit = cls(0, 1, log_offset)
        even = unit.even(values)
        even = even[np.isfinite(even)]
        low, high = (even.min(), even.max()) if even.size else (0.0, 1.0)
        room = (high - low) * margin if high > low else abs(high) / 10 or 1.0
        return cls(float(unit.uneven(low - room)), float(unit.uneven(high + room)), log_offset)

    def even(self, values: ArrayLike) -> np.ndarray:
        values = np.asarray(values, dtype=float)
        return Number(name="", log_offset=self.log_offset).terms(values)[0]

    def uneven(self, values: ArrayLike) -> np.ndarray:
        values = np.asarray(values, dtype=float)
        return values if self.log_offset is None else np.copysign(self.log_offset * np.expm1(np.abs(values)), values)

    def share(self, values: ArrayLike) -> np.ndarray:
        """0 at the low end and 1 at the high one."""
        low, high = self.even([self.low, self.high])
        return (self.even(values) - low) / (high - low)

    def value_at(self, shares: np.ndarray) -> np.ndarray:
        low, high = self.even([self.low, self.high])
        return self.uneven(low + shares * (high - low))

    def ticks(self, most: int, language: Language) -> dict[float, str]:
        if self.log_offset is not None and len(values := self._log_ticks(most)) > 1:
            return {value: _written(value, abs(value), abs(value), language) for value in values}
        span = self.high - self.low
        power = 10.0 ** math.floor(math.log10(span / most))
        for step in (power, 2 * power, 5 * power, 10 * power):
            first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
            if last - first < most:
                break
        largest = max(abs(self.low), abs(self.high))
        return {i * step: _written(i * step, step, largest, language) for i in range(first, last + 1)}

    def _log_ticks(self, most: int) -> list[float]:
        top = math.ceil(math.log10(max(self.high, -self.low, 1e-300)))
        near_zero = 2 * (self.log_offset or 0) if self.low <= 0 else 0  # a tick there would take the place of 0
        for digits in ((1, 2, 5), (1, 3), (1,)):
            sizes = [digit * 10.0**power for power in range(top - 15, top + 1) for digit in digits]
            round_values = [*(-size for size in sizes[::-1]), 0.0, *sizes]
            inside = [
                value for value in round_values if self.low <= value <= self.high and not 0 < abs(value) < near_zero
            ]
            kept: list[float] = []
            for value, share in zip(inside[::-1], self.share(inside)[::-1], strict=True):
                if not kept or self.share(kept[-1]) - share > 0.9 / most:
                    kept.append(value)
            if kept == inside[::-1]:
                break
        return kept[::-1]


def _written(value: float, step: float, largest: float, language: Language) -> str:
    if value == 0:
        return "0"
    if not 1e-4 <= largest < 1e10:
        return language.format(f"{{:.{max(4, 2 + int(math.log10(largest / step)))}g}}", value)
    if largest >= 1e6 and step >= 1e5:
        return language.gettext("{millions}M", millions=language.number(value / 1e6, decimals_for(step / 0.999e6, 1)))
    return language.number(value, decimals_for(step * 1.001, 1))
