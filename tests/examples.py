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


def subscribers(rows=600, seed=0):
    """Three kinds of phone customer in every type of column, with churn and revenue, and each row's true kind."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, rows, p=[0.5, 0.3, 0.2])

    def mostly(levels):
        return np.array(levels)[np.where(rng.random(rows) < 0.95, truth, rng.integers(3, size=rows))]

    answers = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    table = pl.DataFrame(
        {
            "customer_id": [f"C{row:05}" for row in range(rows)],
            "contract": mostly(["Monthly", "Yearly", "Prepaid"]),
            "internet": mostly(["Fibre", "Cable", "Satellite"]),
            "paperless": mostly(["yes", "no", "yes"]),
            "satisfied": answers[
                (np.array([1, 3, 2])[truth] + rng.normal(0, 0.6, rows)).round().astype(int).clip(0, 4)
            ],
            "hour": ((np.array([23.5, 8, 15])[truth] + rng.normal(0, 1, rows)) % 24).round(1),
            "months": (np.array([10, 50, 30])[truth] + rng.normal(0, 3, rows)).round(),
            "churn": rng.random(rows) < np.array([0.5, 0.05, 0.2])[truth],
            "revenue": (np.array([100, 900, 50])[truth] * rng.lognormal(0, 0.3, rows)).round(2),
            "coin": rng.choice(["heads", "tails"], rows),
        }
    )
    return table, truth


SUBSCRIBER_OPTIONS = {
    "columns": ["contract:months"],
    "types": {"hour": "cycle:24"},
    "outcomes": ["churn", "revenue"],
    "method": "kmeans",
    "k": 3,
}


def load_curves(rows=240):
    """Days that peak at 7, at 19, or at both, on any level."""
    rng, hours = np.random.default_rng(0), np.arange(24)
    morning, evening = (2 * np.exp(-((hours - peak) ** 2) / 4) for peak in (7, 19))
    shapes = np.array([morning, evening, morning + evening])[rng.choice(3, rows, p=[0.5, 0.3, 0.2])]
    values = (1 + shapes + rng.normal(0, 0.1, (rows, 24))) * rng.lognormal(0, 0.5, (rows, 1))
    return pl.DataFrame(values, schema=[f"{hour:02}:00" for hour in hours])


def towns():
    """Sixty named rows in three groups."""
    names = [start + end for start in ("Ash", "Brook", "Clay", "Deer", "Elm", "Fox") for end in _TOWN_ENDINGS.split()]
    return three_groups(60)[0].with_columns(town=pl.Series(names))


_TOWN_ENDINGS = "by ford ham ley mouth stead ton wick worth field"
