"""Tables with known groups, and the judgement of them."""

from types import SimpleNamespace

import numpy as np
import polars as pl

import zentroid


def joined(*parts):
    """Scaled and sorted, as the analysis hands them over."""
    X, truth = np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    order = np.lexsort(X.T[::-1])
    return ((X - X.mean(axis=0)) / X.std(axis=0))[order], truth[order]


def blobs(centers, sizes, spreads=1.0, seed=0):
    rng, centers = np.random.default_rng(seed), np.array(centers, float)
    sizes, spreads = np.broadcast_to(sizes, len(centers)), np.broadcast_to(spreads, len(centers))
    return joined(*(rng.normal(c, s, (n, len(c))) for c, n, s in zip(centers, sizes, spreads, strict=True)))


def arc(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


def rings(n=200, radii=(1, 3), seed=0):
    rng = np.random.default_rng(seed)
    return joined(*(rng.normal(radius * arc(rng.uniform(0, 2 * np.pi, n)), 0.15) for radius in radii))


def three(n=100, seed=0):
    return blobs([[0, 0], [8, 0], [3, 9]], [n + n // 2, n, n // 2], seed=seed)


def judged(X, weights=None, **options):
    """The analysis of every row and column as they are. Labels count from 0, and centres are in X's units."""
    table = pl.DataFrame(X, schema=[f"x{j}" for j in range(X.shape[1])])
    options = {
        "columns": table.columns,
        "transform": "none",
        "outliers": "keep",
        "na": [],
        "keep_rows": True,
        **options,
    }
    options["types"] = dict.fromkeys(table.columns, "number")
    if weights is not None:
        table, options = table.with_columns(w=weights), options | {"weights": "w"}
    analysis = zentroid.analyse(table, **options)
    result, rows = analysis.result, analysis.rows
    return SimpleNamespace(
        **vars(result) | {"method": result.method.name, "sweep_method": result.sweep_method.name},
        labels=rows["group"].fill_null(0).to_numpy() - 1,
        centers=np.array([list(group.center.values()) for group in result.groups]),
        stability=np.array([group.stability for group in result.groups]),
        confidence=rows["confidence"].to_numpy(),
    )


def findings(judgement):
    return {finding.code: finding.values for finding in judgement.findings}
