"""Derives the thresholds of the border test from tables without groups.

For each table it finds the highest threshold at which the search would still report a valley. A quantile regression of
these critical values on the table's size gives the threshold that only a small share of such tables exceed.
"""

import argparse
from itertools import product

import numpy as np
from sklearn.linear_model import QuantileRegressor

from benchmarks.judgement.tables import one_ring, structureless
from zentroid.algorithms.distribution import Distribution
from zentroid.algorithms.valleys import AlongDiscriminant, AlongLinks, merge, mode_basins
from zentroid.algorithms.valleys.borders import BorderTest
from zentroid.analysis.audit.skew import is_loggable, is_skewed, log_offset
from zentroid.analysis.structure.components import Mixtures
from zentroid.methods.data import Data
from zentroid.methods.mixture import occupied
from zentroid.methods.reduction import Reduced

FALSE_ALARMS = 0.025  # on the hardest kinds of table; over all kinds they are far rarer
_BISECTIONS = 6
ROWS, COLUMNS = (20, 40, 100, 300, 1000, 3000), (1, 2, 3, 5, 10, 20)


def prepared(table: np.ndarray, rng: np.random.Generator) -> Reduced:
    """Logged, scaled and reduced as an analysis does it."""
    X = np.column_stack([_logged_if_skewed(column) for column in table.T])
    return Reduced.of(Data((X - X.mean(axis=0)) / (X.std(axis=0) + 1e-12), None, 0).sample.values, rng)


def critical_value(reduced: Reduced, pieces: np.ndarray, test: BorderTest) -> float:
    """The threshold from which on all pieces merge, by bisection. One below 1 counts as 1."""
    low, high = 1.0, 9.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        is_parted = merge(reduced.points, reduced.near, pieces, test, middle).k > 1
        low, high = (middle, high) if is_parted else (low, middle)
    return (low + high) / 2


def along_discriminant(reduced: Reduced, rng: np.random.Generator) -> float:
    """The search needs a valley in most of its candidates."""
    values = [1.0]
    if candidates := Mixtures.of(reduced.points, rng).candidates:
        pieces = [occupied(mixture, reduced.points)[1] for mixture in candidates]
        values = [critical_value(reduced, each, AlongDiscriminant.of(reduced.points, each)) for each in pieces]
    return sorted(values)[(len(values) - 1) // 2]


def along_links(reduced: Reduced) -> float:
    return critical_value(reduced, mode_basins(reduced.near), AlongLinks(reduced.points, reduced.near))


def run(seed: int, draws: int) -> None:
    """Each test is calibrated on the tables that are hardest for it."""
    rng = np.random.default_rng(seed)
    clouds = [prepared(X, rng) for n, d in product(ROWS * draws, COLUMNS) for X in structureless(rng, n, d).values()]
    clouds = [cloud for cloud in clouds if len(cloud.points) >= 2 * AlongDiscriminant.FEWEST_ROWS]
    _print_fit("AlongDiscriminant", clouds, [along_discriminant(cloud, rng) for cloud in clouds])
    rng = np.random.default_rng(seed)
    rings = [prepared(one_ring(rng, n), rng) for n in (*ROWS[2:], 9000) * 30 * draws]
    _print_fit("AlongLinks", rings, [along_links(ring) for ring in rings])


def _print_fit(name: str, tables: list[Reduced], values: list[float]) -> None:
    sizes = [[np.log(len(table.points) / 100)] for table in tables]
    line = QuantileRegressor(quantile=1 - FALSE_ALARMS, alpha=0).fit(sizes, values)
    print(
        f"{name}, from {len(values)} tables: {line.intercept_:.2f} {line.coef_[0]:+.2f} * log(rows / 100)", flush=True
    )


def _logged_if_skewed(column: np.ndarray) -> np.ndarray:
    values = Distribution.of(column)
    return np.log(column.clip(0) + log_offset(values)) if is_loggable(values) and is_skewed(values) else column


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.judgement.thresholds", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draws", type=int, default=3, help="tables of each kind and size")
    run(**vars(parser.parse_args()))
