"""Mixtures of Gaussians and categories: one EM loop, and the latent class analysis that is built on it."""

from zentroid.algorithms.mixture.data import Block, Data
from zentroid.algorithms.mixture.em import em, from_labels, from_responsibilities, maximise
from zentroid.algorithms.mixture.expectation import (
    Statistics,
    log_density,
    log_joint,
    most_probable,
    responsibilities,
    statistics,
)
from zentroid.algorithms.mixture.records import CovarianceType, Fit, Mixture, Prior, covariance_shape

__all__ = [
    "Block",
    "CovarianceType",
    "Data",
    "Fit",
    "Mixture",
    "Prior",
    "Statistics",
    "covariance_shape",
    "em",
    "from_labels",
    "from_responsibilities",
    "log_density",
    "log_joint",
    "maximise",
    "most_probable",
    "responsibilities",
    "statistics",
]
