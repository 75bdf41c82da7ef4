"""The rules by which a row finds its group. A new rule is one file here, and one entry in `AnyAssigner`."""

from zentroid.model.assigners.base import Assigned, Assigner
from zentroid.model.assigners.centers import Centers, Prototypes
from zentroid.model.assigners.latent import LatentClasses
from zentroid.model.assigners.mixture import Mixture

AnyAssigner = Centers | Prototypes | Mixture | LatentClasses

__all__ = ["AnyAssigner", "Assigned", "Assigner", "Centers", "LatentClasses", "Mixture", "Prototypes"]
