"""Columns that only repeat another and would count twice, such as a charge beside its minutes."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from zentroid.analysis.audit.roles import Column, Role
from zentroid.analysis.audit.typed import variable_for

_FEWEST_VALUES = 15  # fewer could rise with another column by chance, or be its classes
_MOST_COLUMNS = 200
_SCREENED_ROWS = 500


def copied_numbers(columns: Sequence[Column]) -> set[str]:
    """The names of the numbers that rise or fall with another without exception. Of each set, the finest stays."""
    numbers = [column for column in columns if column.contents.is_finite]
    if not 1 < len(numbers) <= _MOST_COLUMNS:
        return set()
    # A copy moves only where its original does, and always the same way. A few rows rule out nearly all pairs.
    first_rows = np.array([_values(column, _SCREENED_ROWS) for column in numbers])
    moves = np.nan_to_num(np.sign(np.diff(first_rows)))
    together = np.abs(moves @ moves.T)
    suspects = (together == together.diagonal()[:, None]) & ~np.eye(len(numbers), dtype=bool)
    values = {j: _values(numbers[j]) for j in np.flatnonzero((suspects | suspects.T).any(axis=0)).tolist()}
    distinct = {j: len(np.unique(column)) for j, column in values.items()}
    kept: list[int] = []
    for j in sorted(values, key=lambda j: (-distinct[j], numbers[j].name)):
        if distinct[j] < _FEWEST_VALUES or not any(suspects[j, i] and _follows(values[j], values[i]) for i in kept):
            kept.append(j)
    return {numbers[j].name for j in values if j not in kept}


def copied_categories(columns: Sequence[Column]) -> set[str]:
    """The names of those that divide the rows just as another does, such as a code beside its text. The text stays."""
    first: dict[bytes, str] = {}
    categories = [column for column in columns if column.role in (Role.CATEGORY, Role.FLAG) and not column.is_item]
    for column in sorted(categories, key=lambda column: (column.contents.texts is None, column.name)):
        variable = variable_for(column)
        assert variable is not None
        codes = np.nan_to_num(variable.read(column.contents.source.cells), nan=-np.inf)
        _, firsts, levels = np.unique(codes, return_index=True, return_inverse=True)
        first.setdefault(blake2b(firsts[levels].tobytes()).digest(), column.name)
    return {column.name for column in categories} - {*first.values()}


def _values(column: Column, rows: int | None = None) -> np.ndarray:
    values = column.contents.source.numbers(rows)
    return np.where(np.isin(values, column.contents.missing_codes), np.nan, values)


def _follows(copy: np.ndarray, original: np.ndarray) -> bool:
    """Whether `copy` is a monotone function of `original`, and missing in the same rows."""
    order = np.argsort(original)[: np.count_nonzero(~np.isnan(original))]
    steps, is_tie = np.diff(copy[order]), np.diff(original[order]) == 0
    is_monotone = (steps >= 0).all() or (steps <= 0).all()
    return bool(is_monotone and not steps[is_tie].any() and np.isnan(copy).sum() == len(copy) - len(order))
