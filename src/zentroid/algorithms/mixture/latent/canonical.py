"""One arrangement of a table, whatever the order of its rows and columns and the numbering of its levels.

Random starts and ties would otherwise let that order decide between optima. Rows, columns and levels are sorted by
keys from colour refinement (Weisfeiler and Leman 1968): a row's key is a hash of its levels' keys, and the reverse.
"""

from dataclasses import replace

import numpy as np

from zentroid.algorithms.mixture.data import Data
from zentroid.algorithms.mixture.levels import UNSEEN
from zentroid.algorithms.mixture.records import Mixture

_SAMPLE_ROWS = 4000
_MOST_LEVELS = 30  # of an unordered category; the rarest are pooled into the last
_REFINEMENTS = 3


class Arrangement:
    """Turns a table into its canonical form, and a mixture of that form back."""

    def __init__(self, data: Data) -> None:
        self._data = data
        # Slot 0 of a category holds its missing values.
        self._slots = [
            np.where(codes < count, codes.astype(np.intp) + 1, 0)
            for codes, count in zip(data.codes.T, data.levels, strict=True)
        ]
        self._counts = [sums[1:] for sums in self._by_slot(data.weights)]
        self._row_keys, number_keys, category_keys, slot_keys = self._keys()
        self._numbers, self._categories = np.argsort(number_keys), np.argsort(category_keys)
        self._new_codes = [
            (_in_order if column in data.ratings else _by_frequency)(counts, keys[1:])
            for column, (counts, keys) in enumerate(zip(self._counts, slot_keys, strict=True))
        ]

    def arranged(self, rows: np.ndarray | slice = slice(None)) -> Data:
        """The rows with columns and levels in canonical order. Levels that no row has are dropped."""
        data, weights = self._data, self._data.weights[rows]
        codes = np.empty((len(self._categories), len(weights)), np.int32)
        for place, column in enumerate(self._categories):
            codes[place] = np.append(-1, self._new_codes[column])[self._slots[column][rows]]
        levels = [self._new_codes[column].max(initial=0) + 1 for column in self._categories]
        ratings = np.flatnonzero(np.isin(self._categories, data.ratings))
        return Data.of(data.numbers[rows][:, self._numbers], codes.T, levels, weights, ratings)

    def sample(self, rng: np.random.Generator) -> Data:
        """Each distinct row once, with the weight of its copies; a large table is sampled by weight."""
        order = np.argsort(self._row_keys)
        contents = self._content_keys()[order]
        if ((np.diff(self._row_keys[order]) == 0) & (np.diff(contents) != 0)).any():
            by_both = np.lexsort((contents, self._row_keys[order]))
            order, contents = order[by_both], contents[by_both]
        firsts = np.flatnonzero(np.append(True, (np.diff(self._row_keys[order]) | np.diff(contents)) != 0))
        weights = np.add.reduceat(self._data.weights[order], firsts)
        shuffled = rng.permutation(np.flatnonzero(weights))
        rows, weights = order[firsts[shuffled]], weights[shuffled]
        if weights.sum() > _SAMPLE_ROWS:  # systematic sampling
            weights = np.diff(np.floor(weights.cumsum() * (_SAMPLE_ROWS / weights.sum()) + rng.random()), prepend=0)
        return replace(self.arranged(rows[weights > 0]), weights=weights[weights > 0])

    def restored(self, mixture: Mixture) -> Mixture:
        """A mixture of the arranged table as one of the original. Pooled levels share their probability by weight."""
        numbers, categories = self._numbers.argsort(), self._categories.argsort()
        covariances = mixture.covariances[..., numbers]
        firsts, parts = np.cumsum([0, *mixture.levels]), [np.empty((mixture.k, 0))]
        for place, codes, counts in zip(categories, self._new_codes, self._counts, strict=True):
            shares = np.divide(counts, np.bincount(codes + 1, counts)[codes + 1], out=0 * counts, where=counts > 0)
            parts.append(np.maximum(mixture.probabilities[:, firsts[place] + codes] * shares, UNSEEN))
        return replace(
            mixture,
            means=mixture.means[:, numbers],
            covariances=covariances[numbers] if mixture.correlated else covariances,
            levels=self._data.levels,
            probabilities=np.hstack(parts),
            ratings=self._data.ratings,
        )

    def restored_columns(self, values: np.ndarray) -> np.ndarray:
        """One value for each column, the numbers first, in the original order."""
        return values[np.append(self._numbers, len(self._numbers) + self._categories).argsort()]

    def _keys(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[np.ndarray]]:
        """Of the rows, the numbers, the categories and their slots. All sums are exact, so their order is free."""
        data = self._data
        unit = max(data.weights.max() / 2**16, min(data.weights[data.weights > 0].min(), 1))
        copies = np.ceil((data.weights / unit).astype(np.float32)).astype(np.uint64)
        # Single precision hides the rounding that standardising in another order of rows leaves behind.
        values = (data.numbers + 16.0).astype(np.float32)
        values[np.isnan(values)] = np.inf
        value_keys = _hash(values.view(np.uint32).astype(np.uint64))
        number_keys = _hash(copies @ value_keys)
        own = row_keys = _hash(value_keys + number_keys).sum(axis=1, dtype=np.uint64)
        for _ in range(_REFINEMENTS):
            sums = self._by_slot((copies * (_hash(row_keys + np.uint64(1)) >> np.uint64(44))).astype(np.float64))
            slot_keys = [_hash(values.astype(np.uint64)) for values in sums]  # 0 where a level has no rows
            category_keys = _hash(np.array([keys[1:].sum() for keys in slot_keys], np.uint64))
            row_keys = own.copy()
            for slots, keys, key in zip(self._slots, slot_keys, category_keys, strict=True):
                row_keys += _hash(keys + key)[slots]
        return row_keys, number_keys, category_keys, slot_keys

    def _content_keys(self) -> np.ndarray:
        """They tell rows apart that mirror each other, as in a balanced design, and so have one row key."""
        keys = np.zeros(len(self._row_keys), np.uint64)
        values = np.nan_to_num((self._data.numbers + 16.0).astype(np.float32), nan=np.inf).view(np.uint32)
        for column in (*values.T[self._numbers], *(self._slots[j] for j in self._categories)):
            keys = _hash(keys + column.astype(np.uint64) + np.uint64(1))
        return keys

    def _by_slot(self, values: np.ndarray) -> list[np.ndarray]:
        pairs = zip(self._slots, self._data.levels, strict=True)
        return [np.bincount(slots, values, count + 1) for slots, count in pairs]


def _by_frequency(counts: np.ndarray, keys: np.ndarray) -> np.ndarray:
    ranks = np.lexsort((keys, -counts.astype(np.float32))).argsort()
    return np.where(counts > 0, np.minimum(ranks, _MOST_LEVELS - 1), -1)


def _in_order(counts: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """A scale keeps its steps, but may be turned round."""
    used = np.flatnonzero(counts)
    if not used.size:
        return np.full(len(counts), -1)
    ranks = np.arange(len(counts))
    return np.where(counts > 0, ranks - used[0] if keys[used[0]] <= keys[used[-1]] else used[-1] - ranks, -1)


def _hash(words: np.ndarray) -> np.ndarray:
    words = words * np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(32)
    words *= np.uint64(0xBF58476D1CE4E5B9)
    return words
