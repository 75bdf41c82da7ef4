"""The groups as they are saved, and how a row finds its own. These fields are the format of model.json."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import replace

from zentroid.blocks.chunks import map_chunks
from zentroid.model.assigners import AnyAssigner
from zentroid.model.drift import Baseline
from zentroid.model.preparation import Preparation
from zentroid.model.recipe import Recipe
from zentroid.model.variables import AnyVariable, Number
from zentroid.table import Spelling, na_for, numbers_among
from zentroid.table.options import name_key

ADDED_COLUMNS = ("group", "group_name", "distance", "outlier", "incomplete")


class SavedGroup(msgspec.Struct, frozen=True):
    group: int
    name: str
    center: dict[str, float | str | None] | None  # in original units, for the reader; null if it would give a row away
    reach: float  # a row at a greater distance fits nowhere
    named_after: tuple[str, ...] = ()  # the columns that a generated name mentions
    generated_name: str | None = None  # by which a name that was edited since is told from it

    @property
    def mentions(self) -> tuple[str, ...]:
        """The columns without which its name makes no sense. Of a name that somebody chose, none are known."""
        return self.named_after if self.name == self.generated_name else ()


class Placement(NamedTuple):
    """Per row."""

    group: np.ndarray  # 0 for a row with no value to go by
    distance: np.ndarray
    outlier: np.ndarray
    incomplete: np.ndarray
    probability: np.ndarray | None = None


class Model(msgspec.Struct, frozen=True, dict=True):
    method: str
    groups: tuple[SavedGroup, ...]
    preparation: Preparation
    assigner: AnyAssigner
    na: tuple[str, ...] | None = None  # the option as it was given
    spelling: Spelling = Spelling()  # of the fitted file; it settles what a new file leaves open
    recipe: Recipe | None = None  # by which the fitted table was rolled up
    key: str | None = None  # the column that named the rows
    has_group_column: bool = False  # the fitted table had one, so a query must call its own something else
    settings: dict[str, Any] = {}
    k_found: bool = True  # the data showed this many groups, rather than somebody choosing the number
    separated: int = 1  # the groups that density valleys part, whatever k is
    unmerged: tuple[int, ...] | None = None  # if groups were merged: per point, a number for its group before that
    agreement: float = 1.0  # share of the fitted rows that get their own group back
    highest_number: int = 0  # ever used, so that a group that is gone does not pass its number on
    baseline: Baseline | None = None

    @property
    def names(self) -> dict[int, str]:
        return {group.group: group.name for group in self.groups}

    @property
    def added_columns(self) -> list[str]:
        return [*ADDED_COLUMNS, *["probability"] * self.assigner.gives_probabilities]

    @property
    def fitted_groups(self) -> np.ndarray:
        """Per point of the assigner, a number for the group that the method gave it, before any merge."""
        return np.array(self.unmerged or self.assigner.groups)

    def named(self, names: Mapping[int, str]) -> "Model":
        groups = (
            replace(group, name=names[group.group], generated_name=names[group.group] if group.named_after else None)
            for group in self.groups
        )
        return replace(self, groups=tuple(groups))

    def for_table(self, columns: Sequence[str], na: Sequence[str] | None = None) -> "Model":
        """With the variables named as a table spells them, whatever their letter case, and with its `na` codes too."""
        present, by_key = set(columns), {name_key(name): name for name in columns}
        codes = {name: numbers_among(values) for name, values in na_for(na, columns).items()}

        def spelt(own: str) -> str:
            name = own if own in present else by_key.get(name_key(own), own)
            return own if name != own and name in self.preparation.names else name

        def adapted(variable: AnyVariable) -> AnyVariable:
            name = spelt(variable.name)
            if isinstance(variable, Number) and variable.rate_of is not None:
                variable = variable.but(rate_of=None if 0 in codes.get(name, ()) else spelt(variable.rate_of))
            return variable.but(name=name, missing_codes=tuple(sorted({*variable.missing_codes, *codes.get(name, ())})))

        return replace(
            self, preparation=replace(self.preparation, variables=tuple(map(adapted, self.preparation.variables)))
        )

    def place(self, table: pl.DataFrame | np.ndarray) -> Placement:
        """Each row's group. An array holds the values that `preparation.read` gives."""
        rows = len(table)
        placement = Placement(
            np.empty(rows, np.int32),
            np.empty(rows),
            np.empty(rows, bool),
            np.empty(rows, bool),
            np.empty(rows) if self.assigner.gives_probabilities else None,
        )

        def place_chunk(chunk: slice) -> None:
            part = table[chunk]
            values = self.preparation.read(part) if isinstance(part, pl.DataFrame) else part
            for whole, piece in zip(placement, self._place(values), strict=True):
                if whole is not None:
                    whole[chunk] = piece

        map_chunks(place_chunk, rows, len(self.preparation.owners))
        return placement

    def columns(self, placement: Placement) -> pl.DataFrame:
        """A placement as the columns that are added to a table."""
        group = pl.Series("group", placement.group, pl.Int32)
        group = pl.select(pl.when(group > 0).then(group)).to_series()
        columns = {
            "group": group,
            "group_name": group.replace_strict(self.names, default=None, return_dtype=pl.String),
            "distance": pl.Series(placement.distance, nan_to_null=True),
            "outlier": placement.outlier,
            "incomplete": placement.incomplete,
        }
        if placement.probability is not None:
            columns["probability"] = pl.Series(placement.probability.round(4), nan_to_null=True)
        return pl.DataFrame(columns)

    @np.errstate(over="ignore", invalid="ignore")  # an extreme value may overflow; its row then fits nowhere
    def _place(self, values: np.ndarray) -> Placement:
        missing = np.isnan(values).sum(axis=1)
        incomplete, empty = missing > 0, missing == values.shape[1]
        groups, distances, probabilities = self.assigner.assign(self.preparation.scaled(values), self.preparation)
        # A partial distance spans the components that were dropped, so it cannot be held against the reach.
        measured = ~empty if self.preparation.projection is None else ~incomplete
        numbers, reaches = self._reaches
        outlier = measured & ~(distances <= reaches[np.searchsorted(numbers, groups)])
        distances[empty] = np.nan
        if probabilities is not None:
            probabilities[empty] = np.nan
        return Placement(np.where(empty, 0, groups), distances, outlier, incomplete, probabilities)

    @cached_property
    def _reaches(self) -> tuple[np.ndarray, np.ndarray]:
        numbers, reaches = zip(*sorted((group.group, group.reach) for group in self.groups), strict=True)
        return np.array(numbers), np.array(reaches)
