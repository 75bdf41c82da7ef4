"""How many rows each method can take."""

from zentroid.algorithms.spaces import Metric, suits_tree


def affordable_rows(method: str, metric: Metric, columns: int) -> int:
    """How many rows a method (a linkage, "dbscan" or "hdbscan") fits within a few seconds and about 500 MB."""
    if method not in ("ward", "single", "dbscan", "hdbscan") or not suits_tree(metric):
        return min(10_000, int(100_000 / columns**0.5))
    if columns <= 8:  # the tree prunes well
        return 1_000_000 if columns <= 3 else 400_000 if columns <= 5 else 100_000
    return int((120_000 if method == "ward" else 240_000) / columns**0.5)
