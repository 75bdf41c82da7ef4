"""Dask arrays and frames as input. Their rows stay on the workers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from zentroid.algorithms.kmeans.assignment import Rows
from zentroid.blocks.cluster import DaskBlocks
from zentroid.blocks.source import Blocks
from zentroid.estimators.validation import block_weights, dense_rows, require_some_weight


def is_lazy(X: Any) -> bool:
    return hasattr(X, "__dask_graph__") and hasattr(X, "to_delayed")


def lazy_rows(estimator: Any, X: Any, reset: bool = True) -> Any:
    """`dense_rows` for a Dask collection: an array of floats whose chunks hold whole rows."""
    if X.ndim != 2:
        raise ValueError(f"Expected a 2D Dask array or frame, got {X.ndim}D. Reshape it to (rows, columns).")
    if hasattr(X, "columns"):
        validate_data(estimator, X._meta, reset=reset, skip_check_array=True)
        return X.astype(np.float32 if (X.dtypes == np.float32).all() else np.float64).to_dask_array()
    if np.isnan(X.shape[1]):
        X = X.copy().compute_chunk_sizes()
    dtype = dense_rows(estimator, np.zeros_like(X._meta, shape=(1, X.shape[1])), reset).dtype
    return (X.rechunk({1: -1}) if X.numblocks[1] > 1 else X).astype(dtype)


def lazy_blocks(X: Any, sample_weight: Any) -> tuple[Blocks[Rows], int]:
    """The chunks of `lazy_rows` with their weights, kept on the workers, and the number of rows."""
    from dask import delayed

    X = X.map_blocks(np.ascontiguousarray, meta=X._meta).persist()
    chunks = X.to_delayed().ravel()
    weights = [sample_weight] * len(chunks)
    if sample_weight is not None and not np.isscalar(sample_weight):
        weights = _cut_like(X, sample_weight).to_delayed().ravel()
    blocks = DaskBlocks(delayed(tuple)(list(pair)) for pair in zip(chunks, weights, strict=True)).derive(_checked)
    count, weight = np.sum(blocks.map(_extent), axis=0)
    require_some_weight(weight if count else 1)
    return blocks, int(count)


def lazy_labels(function: Callable[[np.ndarray], np.ndarray], X: Any) -> Any:
    return X.map_blocks(function, drop_axis=1, meta=np.empty(0, np.int32))


def lazy_columns(function: Callable[[np.ndarray], np.ndarray], X: Any, count: int) -> Any:
    return X.map_blocks(function, chunks=(X.chunks[0], (count,)), meta=np.empty((0, count), X.dtype))


def _cut_like(X: Any, sample_weight: Any) -> Any:
    import dask.array as da

    if not is_lazy(sample_weight):
        weights = da.from_array(np.asarray(sample_weight))
    else:
        weights = sample_weight.to_dask_array() if hasattr(sample_weight, "to_dask_array") else sample_weight
    X, weights = (part.copy().compute_chunk_sizes() if np.isnan(part.shape[0]) else part for part in (X, weights))
    if weights.shape != X.shape[:1]:
        raise ValueError(f"sample_weight.shape == {weights.shape}, expected {X.shape[:1]}: give one weight per row.")
    return weights.rechunk(X.chunks[:1])


def _checked(pair: tuple[np.ndarray, Any]) -> Rows:
    X, weights = pair
    return X, None if weights is None else block_weights(weights, len(X))


def _extent(rows: Rows) -> tuple[int, float]:
    X, weights = rows
    return len(X), len(X) if weights is None else weights.sum()
