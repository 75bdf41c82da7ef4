"""Tables that trouble searches, and slow, obvious answers."""

import numpy as np
from scipy.spatial.distance import cdist


def blobs(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + rng.normal(0, 10 / np.sqrt(d), (4, d))[rng.integers(4, size=n)]


def rings(n, seed=0):
    rng = np.random.default_rng(seed)
    ring, angle = np.arange(n) % 2, rng.uniform(0, 2 * np.pi, n)
    return (1 + 2 * ring[:, None]) * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, 0.1, (n, 2)), ring


AWKWARD = {
    "blobs": lambda n, d, rng: blobs(n, d, rng),
    "lattice": lambda n, d, rng: rng.integers(0, 2 + 40 // d, (n, d)) * 1.0,
    "copies": lambda n, d, rng: rng.normal(size=(n // 3 + 1, d))[rng.integers(n // 3 + 1, size=n)],
    "far from zero": lambda n, d, rng: blobs(n, d, rng) + 1e9,
    "far apart": lambda n, d, rng: rng.normal(size=(n, d)) + 1e8 * rng.integers(3, size=(n, 1)),
    "heavy tails": lambda n, d, rng: rng.standard_cauchy((n, d)) ** 3,
    "huge": lambda n, d, rng: blobs(n, d, rng) * 1e100,
    "squares overflow single precision": lambda n, d, rng: blobs(n, d, rng) * 1e19,
    "tiny": lambda n, d, rng: blobs(n, d, rng) * 1e-100,
    "one wild row": lambda n, d, rng: np.r_[blobs(n - 1, d, rng), np.full((1, d), 1e30)],
    "growing steps": lambda n, d, rng: np.outer(1.005 ** np.arange(n), np.ones(d)),
}


def awkward(kind, n, d, seed=0):
    return AWKWARD[kind](n, d, np.random.default_rng(seed))


def reachability(X, min_samples, metric="euclidean"):
    distances = cdist(X, X, metric)
    cores = np.sort(distances, axis=1)[:, min_samples - 1]
    return np.maximum(distances, np.maximum.outer(cores, cores))


def same_groups(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))
