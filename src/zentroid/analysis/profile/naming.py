"""Distinct names from the columns that set each group apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from zentroid.analysis.audit.evidence.names import words_of
from zentroid.analysis.result import Name, Trait

_MIDDLING = 0.35  # standard deviations from the overall mean
_VERY = 2.5
_WIDE_APART = 0.75  # groups on one side that are this far apart are told apart by "very"
_ALIKE = 0.8  # correlation from which a second column adds nothing to a name
_SAME = 0.95
_MOST_TRAITS = 4
_COUNTED = re.compile(
    r"(visits|orders|purchases|items|calls|clicks|sessions|transactions|children|complaints|errors|failures|returns"
    r"|logins|employees|besuche|bestellungen|käufe|anrufe|klicks|kinder|reklamationen|retouren|störungen)$"
)


def name_groups(columns: Sequence[str], centers_sd: np.ndarray, unit_columns: np.ndarray) -> list[Name]:
    """A name per row of `centers_sd`. Groups that no columns tell apart still share one."""
    if len(centers_sd) == 1:
        return [Name()]
    levels = np.column_stack([_levels(column, len(columns) == 1) for column in centers_sd.T])
    picks = [_telling_columns(centers_sd, label, unit_columns) for label in range(len(centers_sd))]
    for _ in range(_MOST_TRAITS):
        for twins in _twins([frozenset((j, levels[label, j]) for j in pick) for label, pick in enumerate(picks)]):
            differences = np.ptp(centers_sd[twins], axis=0) * (np.ptp(levels[twins], axis=0) > 0)
            if differences.any() and len(picks[twins[0]]) < _MOST_TRAITS:
                for label in twins:
                    picks[label].append(int(differences.argmax()))
    counted = [bool(_COUNTED.search(words_of(column))) for column in columns]
    # With two columns, names read best side by side in the table's order.
    picks = [sorted(pick) for pick in picks] if len(columns) <= 2 else picks
    return [
        Name(tuple(Trait(columns[j], int(levels[label, j]), counted[j]) for j in pick))
        for label, pick in enumerate(picks)
    ]


def layered(names: Sequence[Name], means: np.ndarray, radii: np.ndarray) -> list[Name]:
    """Groups that lie round one another are named by their layer, since their means say nothing."""
    names = list(names)
    free = np.ones(len(names), bool)
    for outer in np.argsort(-radii, kind="stable"):
        inside = free & (np.linalg.norm(means - means[outer], axis=1) < radii[outer] / 2)
        nest = [label for label in np.argsort(radii, kind="stable") if inside[label]]
        if free[outer] and len(nest) > 1 and np.all(radii[nest[1:]] > 1.1 * radii[nest[:-1]]):
            free[nest] = False
            for label in nest:
                layer: Literal["inner", "middle", "outer"] = "middle"
                if label in (nest[0], nest[-1]):
                    layer = "inner" if label == nest[0] else "outer"
                names[label] = Name(tuple(trait for trait in names[outer].traits if trait.level), layer)
    return names


def numbered_apart(names: Sequence[Name]) -> list[Name]:
    names = list(names)
    for twins in _twins([(frozenset(name.traits), name.layer, name.given) for name in names]):
        for ordinal, position in enumerate(twins, 1):
            names[position] = replace(names[position], ordinal=ordinal)
    return names


def _levels(centers: np.ndarray, alone: bool) -> np.ndarray:
    """A column that is clustered `alone` has to tell all groups apart."""
    levels = np.where(np.abs(centers) < _MIDDLING, 0, np.sign(centers)).astype(int)
    for side in (-1, 1):
        distances = np.abs(centers[levels == side])
        wide = len(distances) > 1 and (alone or np.ptp(distances) >= _WIDE_APART)
        very = min(max((distances.min() + distances.max()) / 2, 0 if alone else 1), _VERY) if wide else _VERY
        levels[side * centers >= very] = 2 * side
    return levels


def _telling_columns(centers: np.ndarray, label: int, unit_columns: np.ndarray) -> list[int]:
    """The two columns in which the group is farthest from the overall mean and from the other groups."""
    lead = np.abs(np.delete(centers, label, axis=0) - centers[label]).min(axis=0)
    # What parts all groups reads best side by side, and what a group has says more than what it lacks.
    telling = np.round(np.abs(centers[label]) + lead / 3 + centers.std(axis=0) / 3 + centers[label] / 20, 9)
    # Of columns that say the same, the table's first is usually the whole, and the others its parts.
    first = int(np.argmax(np.abs(unit_columns[:, telling.argmax()] @ unit_columns) >= _SAME))
    first = first if telling[first] >= 0.8 * telling.max() else int(telling.argmax())
    if len(telling) == 1:
        return [first]
    telling = telling * np.where(np.abs(unit_columns[:, first] @ unit_columns) >= _ALIKE, 0.5, 1)
    telling[first] = -1
    return [first, int(telling.argmax())]


def _twins(keys: Sequence[object]) -> list[list[int]]:
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        positions[key].append(position)
    return [same for same in positions.values() if len(same) > 1]
