"""How many rows each method can take."""

from zentroid.algorithms.spaces import Metric, suits_tree
from zentroid.blocks.machine import available_memory
from zentroid.blocks.threads import thread_count
from zentroid.errors import InputError

LINEAR_MEMORY = ("ward", "single", "dbscan", "hdbscan")  # under the metrics that suit the k-d tree

_PRUNED_COLUMNS = 12  # with more, the tree cannot be relied on to spare any pairs
_VECTOR_WORK, _SCALAR_WORK = 5e13, 4e12  # pairs x columns that keep one core busy for about half an hour
_ALWAYS_FREE = 2**26  # bytes not worth asking the system about


def affordable_rows(method: str, metric: Metric, columns: int) -> int:
    """How many rows a method (a linkage, "dbscan" or "hdbscan") fits within a few seconds and about 500 MB."""
    if method not in LINEAR_MEMORY or not suits_tree(metric):
        return min(7000, int(100_000 / columns**0.5))
    if columns <= 8:
        return 1_000_000 if columns <= 3 else 400_000 if columns <= 5 else 100_000
    return int((120_000 if method == "ward" else 240_000) / columns**0.5)


def require_memory_for_pairs(rows: int, bytes_per_cell: int = 8) -> None:
    """Refuse a table of rows x rows distances that would not fit."""
    needed = rows * rows * bytes_per_cell
    if needed > _ALWAYS_FREE and needed > (free := 0.8 * available_memory()):
        raise InputError(
            "This method keeps the distances between all {rows} rows, which takes {needed} GB where {free} GB can be "
            "spared. Fit a sample of at most {most} rows, or use Ward's method, single linkage or HDBSCAN with "
            "Euclidean distances.",
            rows=rows,
            needed=round(needed / 1e9, 1),
            free=round(free / 1e9, 1),
            most=int((free / bytes_per_cell) ** 0.5),
        )


def require_time_for_pairs(rows: int, columns: int, through_tree: bool) -> None:
    """Refuse a search of all pairs that would take hours."""
    if through_tree and columns <= _PRUNED_COLUMNS:
        return
    most = int(((_VECTOR_WORK * thread_count() if through_tree else _SCALAR_WORK) / (columns + 8)) ** 0.5)
    if rows > most:
        raise InputError(
            "This method compares nearly all pairs of {rows} rows in {columns} columns, which could take hours. "
            "Fit a sample of at most {most} rows, or use Euclidean distances on up to {few} principal components.",
            rows=rows,
            columns=columns,
            most=most,
            few=_PRUNED_COLUMNS,
        )
