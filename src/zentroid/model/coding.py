"""Scaled coordinates as the numbers and level codes that a latent class model takes."""

from typing import Self

import msgspec
import numpy as np

from zentroid.algorithms import mixture
from zentroid.algorithms.distribution import Distribution
from zentroid.algorithms.mixture.latent import CLIP, bin_edges, binned
from zentroid.model.preparation import Preparation
from zentroid.model.variables import Category, Cycle, Flag, Rating


class Standardised(msgspec.Struct, frozen=True):
    """A coordinate that is modelled as a Gaussian, once it is a z-score and clipped."""

    position: int
    mean: float
    sd: float


class Coded(msgspec.Struct, frozen=True):
    """A coordinate for each level, or one coordinate that `edges` cut into levels in order."""

    position: int  # of the first
    levels: int
    edges: tuple[float, ...] = ()

    def codes(self, scaled: np.ndarray) -> np.ndarray:
        first = scaled[:, self.position]
        if self.edges:
            return binned(first, np.array(self.edges))
        return np.where(np.isnan(first), -1, scaled[:, self.position : self.position + self.levels].argmax(axis=1))


class Coding(msgspec.Struct, frozen=True):
    numbers: tuple[Standardised, ...]
    categories: tuple[Coded, ...]

    @classmethod
    def of(cls, preparation: Preparation, scaled: np.ndarray, frequencies: np.ndarray) -> Self:
        """For these fitted rows. A number that has one value in most of them is cut into bins, as a rating is."""
        numbers, categories = [], []
        for position, owner in enumerate(preparation.owners.tolist()):
            variable = preparation.variables[owner]
            if isinstance(variable, Category):
                if position == 0 or preparation.owners[position - 1] != owner:
                    categories.append(Coded(position, variable.width))
                continue
            column = Distribution.of(scaled[:, position], frequencies)
            if isinstance(variable, Flag):
                edges = np.zeros(1)
            elif isinstance(variable, Rating) and preparation.row_scale is None:
                levels = (variable.terms(np.array(variable.levels))[0] - variable.center) / variable.scale
                edges = (levels[1:] + levels[:-1]) / 2 * variable.weight
            else:
                is_heaped = (
                    not isinstance(variable, Cycle) and len(column) > 1 and column.counts.max() > column.total / 2
                )
                edges = bin_edges(column) if is_heaped else np.empty(0)
            if len(edges):
                categories.append(Coded(position, len(edges) + 1, tuple(edges.tolist())))
            elif len(column) > 1:
                numbers.append(Standardised(position, *column.mean_and_sd()))
        return cls(tuple(numbers), tuple(categories))

    @property
    def levels(self) -> tuple[int, ...]:
        return tuple(category.levels for category in self.categories)

    @property
    def ratings(self) -> tuple[int, ...]:
        """The categories whose levels have an order that says something."""
        return tuple(j for j, category in enumerate(self.categories) if len(category.edges) > 1)

    def data(self, scaled: np.ndarray, weights: np.ndarray | None = None) -> mixture.Data:
        """Of rows with NaN for missing values."""
        positions, means, sds = np.reshape([msgspec.structs.astuple(number) for number in self.numbers], (-1, 3)).T
        numbers = np.clip((scaled[:, positions.astype(np.intp)] - means) / sds, -CLIP, CLIP)
        codes = np.array([category.codes(scaled) for category in self.categories], np.int32).reshape(-1, len(scaled))
        return mixture.Data.of(numbers, codes.T, self.levels, weights, self.ratings)

    def is_sound(self, width: int) -> bool:
        def fits(category: Coded) -> bool:
            end = category.position + (1 if category.edges else category.levels)
            return 0 <= category.position < end <= width and len(category.edges) in (0, category.levels - 1)

        return all(0 <= n.position < width and n.sd > 0 for n in self.numbers) and all(map(fits, self.categories))
