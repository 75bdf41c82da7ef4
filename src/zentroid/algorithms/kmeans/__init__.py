"""k-means: Lloyd's iteration over blocks of rows, and the search for the optimum beyond it."""

from zentroid.algorithms.kmeans.iteration import finish, lloyd
from zentroid.algorithms.kmeans.optimum import search
from zentroid.algorithms.kmeans.prediction import nearest
from zentroid.algorithms.kmeans.records import MAX_ITER, Fit, LimitedPartition, Partition, Search
from zentroid.algorithms.kmeans.size_limits import search_within_limits
from zentroid.algorithms.kmeans.transport import assign_within_limits

__all__ = [
    "MAX_ITER",
    "Fit",
    "LimitedPartition",
    "Partition",
    "Search",
    "assign_within_limits",
    "finish",
    "lloyd",
    "nearest",
    "search",
    "search_within_limits",
]
