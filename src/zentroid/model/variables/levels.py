"""What the variables with a few levels share: matching cells to levels, counting them, and testing their drift."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.metrics.partition import Runs
from zentroid.model.histogram import Histogram, has_drifted
from zentroid.model.values import YES_NO
from zentroid.model.variables.base import Summary, Variable

YES_NO_KEYS = {
    spelt: value
    for word, value in YES_NO.items()
    for spelt in (word, word.upper(), word.title())
    if spelt == word or len(word) <= 2
} | {"0": 0.0, "1": 1.0}


def level_key(text: str) -> str:
    """What two spellings of one level share. Letter case counts only in codes of one or two letters, such as Aa."""
    text = " ".join(text.split())
    return text.lower() if len(text) > 2 else text


def cell_texts(column: pl.Series) -> pl.Series:
    """The cells as trimmed text, with 2.0 as "2", and null for an empty one."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String).str.strip_chars().replace("", None)


def looked_up(column: pl.Series, values: Mapping[str, float], other: float = np.nan) -> np.ndarray:
    """Per cell, the value under its `level_key`: `other` where there is none, and NaN for an empty cell."""
    texts = cell_texts(column)
    distinct = texts.drop_nulls().unique()
    found = pl.Series([values.get(level_key(text), other) for text in distinct], dtype=pl.Float64)
    return texts.replace_strict(distinct, found, default=None, return_dtype=pl.Float64).to_numpy()


def level_tally(positions: np.ndarray, levels: int, runs: Runs) -> np.ndarray:
    """Each level's weight by label. `positions` count from 0, and are NaN for a row without a level."""
    cells = np.nan_to_num(positions, nan=levels).astype(np.intp) + runs.labels * (levels + 1)
    return np.bincount(cells, runs.weights, runs.k * (levels + 1)).reshape(runs.k, -1)[:, :levels].astype(float)


def level_shares(weights: np.ndarray) -> tuple[float, ...]:
    return tuple((weights / (weights.sum() or np.nan)).tolist())


def level_counts(positions: np.ndarray, levels: int) -> np.ndarray:
    return np.bincount(positions[~np.isnan(positions)].astype(np.intp), minlength=levels)


def level_drift(
    name: str, levels: Sequence[str], before: np.ndarray, now: np.ndarray, alpha: float
) -> Iterator[Finding]:
    """Names the level whose share moved most."""
    if has_drifted(before, now, alpha):
        was, has = before / before.sum(), now / now.sum()
        most = int(np.abs(has - was).argmax())
        yield Finding("drift_levels", column=name, level=levels[most], before=float(was[most]), now=float(has[most]))


class Nominal(Variable, frozen=True, kw_only=True):
    """A variable whose values are the positions of its `level_names`."""

    @property
    def reads_text(self) -> bool:
        return True

    def tally(self, values: np.ndarray, runs: Runs) -> np.ndarray:
        return level_tally(values, len(self.level_names), runs)

    def summary(self, tally: np.ndarray) -> Summary:
        return Summary(self.level_names[int(tally.argmax())] if tally.any() else np.nan, level_shares(tally))

    def histogram(self, values: np.ndarray) -> Histogram:
        return Histogram(tuple(level_counts(values, len(self.level_names)).tolist()), int(np.isnan(values).sum()))

    def drift(self, before: Histogram, values: np.ndarray, alpha: float) -> Iterator[Finding]:
        now = level_counts(values, len(self.level_names))
        return level_drift(self.name, self.level_names, np.array(before.counts), now, alpha)

    def is_sound(self, histogram: Histogram | None) -> bool:
        return super().is_sound(histogram) and (histogram is None or len(histogram.counts) == len(self.level_names))
