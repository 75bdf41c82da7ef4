"""The clustering methods. A new one is a file with a `Method`, and a line here."""

from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zentroid.methods.base import Method

# Loaded on first use, so that --help can list the names without waiting for NumPy.
METHODS = {
    "kmeans": "kmeans.KMeans",
    "mixture": "mixture.GaussianMixture",
    "medoids": "medoids.Medoids",
    "density": "density.DenseRegions",
    "spectral": "spectral.Spectral",
    "ward": "hierarchical.Ward",
    "single": "hierarchical.SingleLinkage",
    "complete": "hierarchical.CompleteLinkage",
    "average": "hierarchical.AverageLinkage",
    "dbscan": "dbscan.DBSCAN",
    "hdbscan": "hdbscan.HDBSCAN",
}


def method_class(name: str) -> "type[Method]":
    module, _, attribute = METHODS[name].partition(".")
    return getattr(import_module(f"zentroid.methods.{module}"), attribute)


def takes(method: str, option: str) -> bool:
    """Whether the method takes k, or one of the options that only some methods have. `auto` takes those of k-means."""
    kind = method_class("kmeans" if method == "auto" else method)
    return kind.takes_k if option == "k" else any(field.name == option for field in fields(kind))
