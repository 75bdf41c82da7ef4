"""k-means: Lloyd's iteration over blocks of rows, and the search for the optimum beyond it."""

from zentroid.algorithms.kmeans.iteration import finish, lloyd
from zentroid.algorithms.kmeans.optimum import refine, search
from zentroid.algorithms.kmeans.prediction import nearest
from zentroid.algorithms.kmeans.records import MAX_ITER, Fit, Partition, Search

__all__ = ["MAX_ITER", "Fit", "Partition", "Search", "finish", "lloyd", "nearest", "refine", "search"]
