"""Cluster analysis from table to report, on fast scikit-learn drop-ins."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Loaded on first use: the command line must not wait for scikit-learn, nor an estimator for Polars.
_HOMES = {
    "AgglomerativeClustering": "estimators.agglomerative",
    "Analysis": "api.analysis",
    "DBSCAN": "estimators.dbscan",
    "DriftWarning": "errors",
    "GaussianMixture": "estimators.gaussian_mixture",
    "HDBSCAN": "estimators.hdbscan",
    "InputError": "errors",
    "KMeans": "estimators.kmeans",
    "KMedoids": "estimators.kmedoids",
    "LeftOutWarning": "errors",
    "LatentClass": "estimators.latent_class",
    "Model": "api.saved",
    "PENGUINS": "api.demo",
    "analyse": "api.analysis",
    "gower_distances": "estimators.gower",
    "linkage": "estimators.linkage",
    "load": "api.saved",
    "read_table": "table",
    "silhouette_samples": "estimators.silhouette",
    "silhouette_score": "estimators.silhouette",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'zentroid' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"zentroid.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
