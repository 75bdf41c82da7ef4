"""Latent class analysis of numbers, ratings and categories. docs/latent-classes.md describes the method."""

from zentroid.algorithms.mixture.latent.choice import Classes, PathPoint, find_classes
from zentroid.algorithms.mixture.latent.continuum import Border
from zentroid.algorithms.mixture.latent.fitting import Fitter, fit_classes
from zentroid.algorithms.mixture.latent.preparation import CLIP, bin_edges, binned

__all__ = ["CLIP", "Border", "Classes", "Fitter", "PathPoint", "bin_edges", "binned", "find_classes", "fit_classes"]
