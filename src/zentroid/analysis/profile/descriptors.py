"""How the columns that were not clustered differ between the groups."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.profile.labels import coded
from zentroid.analysis.profile.members import Members
from zentroid.analysis.result import Descriptor
from zentroid.metrics.agreement import cross_table
from zentroid.model.values import LARGEST, is_textual, numbers
from zentroid.model.variables import AnyVariable

_LEVELS_SHOWN = 8
_LEVELS_COMPARED = 30


def descriptors(
    frame: pl.DataFrame,
    positions: np.ndarray,
    described: Mapping[str, AnyVariable],
    members: Members,
    group_numbers: np.ndarray,
) -> tuple[Descriptor, ...]:
    """Strongest first. `positions` are those of the screened rows in the frame."""
    found = []
    for name, variable in described.items():
        column = frame[name].gather(positions[members.rows])
        if not (column.dtype.is_numeric() or column.dtype == pl.Boolean or is_textual(column)):
            continue
        distinct = column.drop_nulls().n_unique()
        if column.dtype.is_numeric() and distinct > _LEVELS_SHOWN:
            found.append(_means(column, variable.missing_codes, members, group_numbers))
        elif 1 < distinct <= column.count() / 2:
            found.append(_shares(column, members, group_numbers))
    return tuple(sorted(found, key=lambda descriptor: -descriptor.strength))


def _shares(column: pl.Series, members: Members, group_numbers: np.ndarray) -> Descriptor:
    levels, codes = coded(column)
    known, k = codes >= 0, len(group_numbers)
    commonest = np.argsort(-np.bincount(codes[known], members.frequencies[known]), kind="stable")
    ranks = np.minimum(np.argsort(commonest), _LEVELS_COMPARED)  # the rare levels count as one
    table = cross_table(members.labels[known], ranks[codes[known]], members.frequencies[known], (k, ranks.max() + 1))
    shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1e-300)
    # A level that is rare overall may make up much of a small group.
    shown = np.sort(np.argsort(-shares[:, :_LEVELS_COMPARED].max(axis=0), kind="stable")[:_LEVELS_SHOWN])
    return Descriptor(
        column.name,
        levels=tuple(levels[level] for level in commonest[shown]),
        by_group={
            int(number): tuple(row) for number, row in zip(group_numbers, shares[:, shown].tolist(), strict=True)
        },
        overall=tuple((table.sum(axis=0)[shown] / table.sum()).tolist()),
        strength=_cramers_v(table[table.any(axis=1)], int(known.sum())),
    )


def _cramers_v(table: np.ndarray, rows: int) -> float:
    """With Bergsma's correction for what chance alone gives."""
    shares = table / table.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    height, width = table.shape[0] - 1, table.shape[1] - 1
    excess = ((shares - expected) ** 2 / expected).sum() - height * width / max(rows - 1, 1)
    return float(np.sqrt(np.clip(excess / max(min(height, width), 1), 0, 1)))


@np.errstate(invalid="ignore")  # a group may have no value at all
def _means(column: pl.Series, codes: tuple[float, ...], members: Members, group_numbers: np.ndarray) -> Descriptor:
    values = numbers(column)
    known = np.abs(values) <= LARGEST
    known &= ~np.isin(values, codes)
    labels, weights, k = members.labels[known], members.frequencies[known], len(group_numbers)
    mean, sd = Distribution.of(values[known], weights).mean_and_sd()
    mass = np.bincount(labels, weights, k)
    departures = np.bincount(labels, weights * ((values[known] - mean) / sd), k) / mass
    explained = np.nansum(mass * departures**2) / mass.sum() - (k - 1) / max(len(labels) - 1, 1)
    by_group: dict[int, tuple[float, ...]]
    by_group = {int(number): (float(mean + sd * z),) for number, z in zip(group_numbers, departures, strict=True)}
    return Descriptor(column.name, (), by_group, (mean,), float(np.sqrt(np.clip(explained, 0, 1))))
