"""The groups as they are saved, and how a row finds its own. These fields are the format of model.json."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from zentroid.algorithms.kmeans import nearest
from zentroid.blocks.chunks import map_chunks
from zentroid.model.distances import partial_distances
from zentroid.model.drift import Baseline
from zentroid.model.preparation import Preparation
from zentroid.model.values import value_matrix
from zentroid.table import numbers_among

ADDED_COLUMNS = ("group", "group_name", "distance", "outlier", "incomplete")


@dataclass(frozen=True)
class SavedGroup:
    group: int
    name: str
    center: dict[str, float | None] | None  # in original units, for the reader; absent where it would give a row away
    reach: float  # a row farther than this from the nearest point fits nowhere
    points: tuple[tuple[float, ...], ...]  # in the clustered space: the k-means centre, or prototypes


class Placement(NamedTuple):
    group: np.ndarray  # 0 for a row with no value to go by
    distance: np.ndarray
    outlier: np.ndarray
    incomplete: np.ndarray


@dataclass(frozen=True)
class Model:
    method: str
    groups: tuple[SavedGroup, ...]
    preparation: Preparation
    na: tuple[str, ...] | None = None  # the option as it was given
    settings: dict[str, str | int | float] = field(
        default_factory=dict
    )  # other given options, which a refit takes over
    k_found: bool = True  # the data showed this many groups, rather than somebody choosing the number
    separated: int = 1  # the groups that gaps part, whatever k is
    agreement: float = 1.0  # share of the fitted rows that get their own group back
    highest_number: int = 0  # ever used, so that a group that is gone does not pass its number on
    baseline: Baseline | None = None

    @property
    def names(self) -> dict[int, str]:
        return {group.group: group.name for group in self.groups}

    def named(self, names: Mapping[int, str]) -> "Model":
        return replace(self, groups=tuple(replace(group, name=names[group.group]) for group in self.groups))

    def with_missing(self, spellings: Sequence[str]) -> "Model":
        """The numbers among these count as missing too."""
        codes = numbers_among(spellings)
        features = tuple(replace(f, missing_codes=(*{*f.missing_codes, *codes},)) for f in self.preparation.features)
        return replace(self, preparation=replace(self.preparation, features=features))

    def place(self, table: pl.DataFrame | np.ndarray) -> Placement:
        """Each row's nearest group. An array holds the model's columns in original units."""
        rows = len(table)
        placement = Placement(np.empty(rows, np.int32), np.empty(rows), np.empty(rows, bool), np.empty(rows, bool))

        def place_chunk(chunk: slice) -> None:
            part = table[chunk]
            values = value_matrix(part, self.preparation.features) if isinstance(part, pl.DataFrame) else part
            for whole, piece in zip(placement, self._place(values), strict=True):
                whole[chunk] = piece

        map_chunks(place_chunk, rows, len(self.preparation.features))
        return placement

    def columns(self, placement: Placement) -> pl.DataFrame:
        """A placement as the columns that are added to a table."""
        group = pl.Series("group", placement.group, pl.Int32)
        group = pl.select(pl.when(group > 0).then(group)).to_series()
        return pl.DataFrame(
            {
                "group": group,
                "group_name": group.replace_strict(self.names, default=None, return_dtype=pl.String),
                "distance": pl.Series(placement.distance, nan_to_null=True),
                "outlier": placement.outlier,
                "incomplete": placement.incomplete,
            }
        )

    @np.errstate(over="ignore", invalid="ignore")  # a wild value may overflow; its row then fits nowhere
    def _place(self, values: np.ndarray) -> Placement:
        points, owners, reaches = self._points
        present = values.shape[1] - np.isnan(values).sum(axis=1)
        incomplete = present < values.shape[1]
        scaled = self.preparation.scaled(values)
        gappy = scaled[incomplete]
        scaled[incomplete] = 0
        point, squares = nearest(self.preparation.projected(scaled), points)
        if len(gappy):
            partial = partial_distances(gappy, self._points_as_columns)
            point[incomplete], squares[incomplete] = partial.argmin(axis=1), partial.min(axis=1)
        distance, empty = np.sqrt(squares), present == 0
        # A partial distance spans the components that were dropped, so it cannot be held against the reach.
        measured = ~empty if self.preparation.projection is None else ~incomplete
        outlier = measured & ~(distance <= reaches[point])
        distance[empty] = np.nan
        return Placement(np.where(empty, 0, owners[point]), distance, outlier, incomplete)

    @cached_property
    def _points(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        listed = [(point, group.group, group.reach) for group in self.groups for point in group.points]
        points, owners, reaches = map(np.array, zip(*listed, strict=True))
        return points, owners, reaches

    @cached_property
    def _points_as_columns(self) -> np.ndarray:
        return self.preparation.unprojected(self._points[0])
