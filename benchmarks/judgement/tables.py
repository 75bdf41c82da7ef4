"""Generated tables: some without any groups, and some with known ones. A true label of -1 marks noise."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import pdist

Labelled = tuple[np.ndarray, np.ndarray]

GROUPED: dict[str, Callable[[Generator], Labelled]] = {}


def structureless(rng: Generator, n: int, d: int) -> dict[str, np.ndarray]:
    normal = rng.normal(size=(n, d))
    related = 0.7 * normal + 0.7 * rng.normal(size=(n, 1))
    along = rng.uniform(0, 3, n)
    return {
        "uniform": rng.uniform(size=(n, d)),
        "normal": normal,
        "correlated": related,
        "log-normal": np.exp(related),
        "exponential": rng.exponential(size=(n, d)),
        "heavy-tailed": rng.standard_t(3, size=(n, d)),
        "Likert": np.digitize(related, [-1.5, -0.7, 0.1, 1.0]) + 1.0,
        "counts": rng.poisson(rng.uniform(1, 5, d), size=(n, d)).astype(float),
        "many zeros": np.exp(related) * (related + rng.normal(size=(n, d)) > -0.7),
        "heaped": np.where(rng.random((n, d)) < 0.4, 5 * np.round(10 + 2 * related), np.round(50 + 10 * related)),
        "copied rows": related[rng.integers(max(n // 2, 2), size=n)],
        "skewed factors": np.exp(0.8 * rng.exponential(size=(n, 2)) ** 0.7 @ rng.normal(size=(2, d)) + 0.2 * normal),
        "one curve": np.cos(along[:, None] + rng.uniform(0, 6, d) + np.arange(d)) + 0.05 * normal,
    }


def one_ring(rng: Generator, n: int) -> np.ndarray:
    """Long and thin, so that chance has many places to leave a gap across its whole width. Some noise surrounds it."""
    ring = rng.normal(_arc(rng.uniform(0, 2 * np.pi, n)), rng.uniform(0.01, 0.12))
    return np.vstack([ring, rng.uniform(-1.5, 1.5, (round(n * rng.uniform(0, 0.15)), 2))])


def family(function: Callable[[Generator], Labelled]) -> Callable[[Generator], Labelled]:
    GROUPED[function.__name__.replace("_", " ")] = function
    return function


def blobs(rng: Generator, n: int, d: int, k: int, closest: float) -> Labelled:
    """Unit Gaussians of unequal size, the nearest two `closest` apart."""
    centers = rng.normal(size=(k, d))
    weights = rng.uniform(1, 3, k)
    truth = rng.choice(k, n, p=weights / weights.sum())
    return centers[truth] * closest / pdist(centers).min() + rng.normal(size=(n, d)), truth


@family
def round_groups(rng: Generator) -> Labelled:
    return blobs(rng, 800, rng.choice([2, 5, 10]), rng.integers(2, 9), rng.uniform(4, 6))


@family
def touching_groups(rng: Generator) -> Labelled:
    return blobs(rng, rng.integers(300, 2000), rng.choice([2, 4, 8]), rng.integers(2, 6), rng.uniform(3, 4))


@family
def many_groups(rng: Generator) -> Labelled:
    k = rng.integers(12, 50)
    side = int(np.ceil(np.sqrt(k * 1.2)))
    centers = np.column_stack(np.divmod(rng.choice(side**2, k, replace=False), side)) + rng.uniform(0, 0.25, (k, 2))
    truth = np.repeat(np.arange(k), rng.integers(50, 150))
    return centers[truth] * rng.uniform(4.5, 7) + rng.normal(size=(len(truth), 2)), truth


@family
def unequal_groups(rng: Generator) -> Labelled:
    k, d = rng.integers(3, 7), rng.choice([2, 3])
    spreads, centers = np.exp(rng.uniform(-1, 0.7, k)), rng.normal(size=(k, d))
    a, b = np.triu_indices(k, 1)
    centers *= (rng.uniform(2.5, 3.5) * (spreads[a] + spreads[b]) / pdist(centers)).max()
    sizes = np.exp(rng.uniform(3, 6.5, k)).astype(int)
    return _joined(*(rng.normal(c, s, (n, d)) for c, s, n in zip(centers, spreads, sizes, strict=True)))


@family
def stretched_groups(rng: Generator) -> Labelled:
    d = rng.choice([2, 3, 6])
    X, truth = blobs(rng, rng.integers(200, 1500), d, rng.integers(2, 6), rng.uniform(5, 7))
    return X * np.geomspace(1, 8, d) @ _rotation(rng, d), truth


@family
def skewed_groups(rng: Generator) -> Labelled:
    d, k, n = rng.choice([2, 4, 8]), rng.integers(2, 6), rng.integers(300, 3000)
    centers, truth = rng.normal(size=(k, d)), rng.integers(k, size=n)
    return centers[truth] * rng.uniform(5, 7) / pdist(centers).min() + rng.gamma(3, 3**-0.5, (n, d)), truth


@family
def survey_answers(rng: Generator) -> Labelled:
    d, k, n = rng.integers(8, 25), rng.integers(2, 6), rng.integers(200, 1500)
    truth = rng.integers(k, size=n)
    return np.clip(np.round(rng.uniform(1.3, 4.7, (k, d))[truth] + rng.normal(0, 0.8, (n, d))), 1, 5), truth


@family
def irrelevant_columns(rng: Generator) -> Labelled:
    X, truth = blobs(rng, rng.integers(300, 2000), 2, rng.integers(2, 5), rng.uniform(5, 7))
    return np.hstack([X, rng.normal(size=(len(X), rng.integers(3, 20)))]), truth


@family
def one_column(rng: Generator) -> Labelled:
    truth = rng.integers(rng.integers(2, 6), size=rng.integers(150, 2000))
    return np.round(rng.normal(truth * rng.uniform(4.5, 7)) * 4)[:, None], truth


@family
def thirty_rows(rng: Generator) -> Labelled:
    return blobs(rng, 30, rng.choice([2, 4]), rng.integers(2, 4), rng.uniform(6, 9))


@family
def two_hundred_columns(rng: Generator) -> Labelled:
    return blobs(rng, rng.integers(100, 800), 200, rng.integers(2, 7), rng.uniform(8, 12))


@family
def rings(rng: Generator) -> Labelled:
    n, blur = rng.integers(150, 1000), rng.uniform(0.02, 0.11)
    radii = np.arange(rng.integers(2, 4)) + rng.choice([0.1, 0.7])
    return _joined(*(rng.normal(r * _arc(rng.uniform(0, 2 * np.pi, n * (1 + i))), blur) for i, r in enumerate(radii)))


@family
def linked_rings(rng: Generator) -> Labelled:
    first, second = (np.pad(_arc(rng.uniform(0, 2 * np.pi, 400)), ((0, 0), (0, 1))) for _ in range(2))
    X, truth = _joined(first, second[:, [0, 2, 1]] + [1, 0, 0])
    return rng.normal(X, rng.uniform(0.03, 0.12)), truth


@family
def moons(rng: Generator) -> Labelled:
    upper, lower = (_arc(rng.uniform(0, np.pi, rng.integers(100, 600))) for _ in range(2))
    X, truth = _joined(upper, [1, 0.5] - lower)
    return rng.normal(X, rng.uniform(0.04, 0.1)), truth


@family
def spirals(rng: Generator) -> Labelled:
    arms, n, turn = rng.integers(2, 4), rng.choice([100, 200, 500]), rng.uniform(5, 9)
    along = 1.5 + turn * (np.linspace(0, 1, n) if n < 500 else np.sqrt(rng.random(n)))
    X, truth = _joined(*(along[:, None] * _arc(along + 2 * np.pi * arm / arms) for arm in range(arms)))
    return rng.normal(X, n / 3000), truth


@family
def parallel_curves(rng: Generator) -> Labelled:
    n, wave = rng.integers(150, 1500), rng.uniform(0, 1.2)
    along = rng.uniform(0, 8, (rng.integers(2, 6), n))
    return _joined(*(np.column_stack([x, rng.normal(i + wave * np.sin(x), 0.07)]) for i, x in enumerate(along)))


@family
def face(rng: Generator) -> Labelled:
    n = rng.integers(60, 300)
    eyes = (rng.normal([x, 0.35], 0.06, (n, 2)) for x in (-0.35, 0.35))
    mouth, head = 0.6 * _arc(rng.uniform(3.6, 5.8, n)), _arc(rng.uniform(0, 2 * np.pi, 4 * n))
    return _joined(*eyes, rng.normal(mouth, 0.025), rng.normal(head, 0.02))


@family
def shapes_in_noise(rng: Generator) -> Labelled:
    rows = rng.uniform(0, 1, (rng.integers(8000, 20_000), 2)) * [3, 2]
    x, y = rows.T
    radius, gap = np.hypot(x - 0.7, y - 1), rng.uniform(0.07, 0.12)
    wave = y - 0.2 * np.sin(rng.uniform(4, 7) * x)
    shapes = [
        radius < 0.4 - gap,
        (radius > 0.4) & (radius < 0.6),
        (x > 1.3 + gap) & (x < 2.9) & (np.abs(wave - 1.5) < 0.15),
        (x > 1.3 + gap) & (x < 2.9) & (np.abs(wave - 1.2 + 1.5 * gap) < 0.15),
        (np.abs(x - 2.1) < 0.7) & (np.abs(y - 0.25) < 0.1) | (np.abs(x - 2.1) < 0.1) & (np.abs(y - 0.35) < 0.15),
    ]
    truth = np.select(shapes, range(len(shapes)), -1)
    kept = (truth >= 0) | (rng.random(len(rows)) < rng.uniform(0.03, 0.12))
    return rows[kept], truth[kept]


@family
def touching_discs(rng: Generator) -> Labelled:
    """Evenly filled discs or diamonds in a row, each meeting the next in one point."""
    radii, power, density = rng.uniform(0.6, 1.4, rng.integers(2, 5)), rng.choice([1, 2]), rng.integers(200, 700)
    middles, parts = 2 * np.cumsum(radii) - radii, []
    for middle, radius in zip(middles, radii, strict=True):
        rows = rng.uniform(-1, 1, (int(density * radius**2), 2))
        parts.append(rows[np.linalg.norm(rows, power, axis=1) < 1] * radius + [middle, 0])
    return _joined(*parts)


@family
def ball_in_a_cup(rng: Generator) -> Labelled:
    """A disc that rests on a thick arc."""
    rows = rng.uniform(-2.6, 2.6, (rng.integers(600, 2500), 2))
    radius, drop = np.hypot(*rows.T), rng.uniform(0.15, 0.35)
    ball, cup = np.hypot(rows[:, 0], rows[:, 1] + drop) < 1, (radius > 1.35) & (radius < 2.4) & (rows[:, 1] < -0.2)
    return _joined(rows[ball], rows[cup])


@family
def many_groups_in_many_columns(rng: Generator) -> Labelled:
    return blobs(rng, 3000, rng.choice([8, 30, 100]), rng.integers(15, 45), rng.uniform(7, 12))


@family
def dense_beside_sparse(rng: Generator) -> Labelled:
    n = rng.integers(80, 500)
    return _joined(rng.normal(0, 1, (n, 2)), rng.normal(rng.uniform(1.2, 2.5), rng.uniform(0.1, 0.25), (n, 2)))


@family
def crossing_streaks(rng: Generator) -> Labelled:
    k, n = rng.integers(2, 7), rng.integers(100, 300)
    streaks = (rng.normal(size=(n, 2)) * [1, 0.08] @ _rotation(rng, 2) for _ in range(k))
    return _joined(*(streak + rng.uniform(0, 1.3 * np.sqrt(k), 2) for streak in streaks))


def _arc(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _rotation(rng: Generator, d: int) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def _joined(*parts: np.ndarray) -> Labelled:
    return np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
