"""Tables that the tests share. The customers and the rings follow the parameters of GitHub user Dimivo-7."""

from statistics import NormalDist

import numpy as np
import polars as pl


def _uniform(seed, count):
    draws = []
    for _ in range(count):
        seed = 16807 * seed % 2147483647
        draws.append(seed / 2147483647)
    return np.array(draws)


def _normal(seed, count, mean, sd):
    return np.array([NormalDist(mean, sd).inv_cdf(u) for u in _uniform(seed, count)])


def customers():
    """270 customers in three groups."""
    groups = [("A", 120, 14, 2.5, 1400, 220), ("B", 90, 6, 1.8, 900, 160), ("C", 60, 3, 1.2, 2200, 300)]
    return pl.concat(
        pl.DataFrame(
            {
                "besuche": _normal(3001 + i, rows, visits, visits_sd).round(1),
                "umsatz": _normal(4001 + i, rows, revenue, revenue_sd).round().astype(int),
                "gruppe_wahr": name,
            }
        )
        for i, (name, rows, visits, visits_sd, revenue, revenue_sd) in enumerate(groups)
    )


def rings():
    """400 points on two rings round one centre."""
    angle = 2 * np.pi * _uniform(777, 400)
    radius = np.repeat([1, 3], 200) + _normal(888, 400, 0, 0.15)
    return pl.DataFrame(
        {"x": radius * np.cos(angle), "y": radius * np.sin(angle), "ring_wahr": np.repeat(["innen", "aussen"], 200)}
    )


def three_groups(rows=300, seed=0):
    """Three clearly separate groups in columns of very different scale, and each row's true group."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, rows, p=[0.45, 0.33, 0.22])
    values = np.array([[20, 1400, 50], [8, 900, 30], [6, 2400, 60]])[truth]
    values = values + rng.normal(size=(rows, 3)) * [1.5, 120, 4]
    return pl.DataFrame(values.round(2), schema=["visits", "revenue", "age"]), truth
