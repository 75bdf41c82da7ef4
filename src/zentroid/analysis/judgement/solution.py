"""What each method hands in to be judged."""

from dataclasses import dataclass, field

import numpy as np

from zentroid.analysis.judgement.records import Dendrogram, Density, Refit
from zentroid.analysis.judgement.sweep import Sweep
from zentroid.findings import Finding


@dataclass(frozen=True)
class Solution:
    method: str
    labels: np.ndarray  # per distinct row, largest group first
    reason: str
    sweep: Sweep
    refit: Refit
    findings: tuple[Finding, ...] = ()
    criteria: dict[str, int] = field(default_factory=dict)
    iterations: int | None = None
    overruled: np.ndarray | None = None  # the centres that k-means gave
    dendrogram: Dendrogram | None = None
    density: Density | None = None  # its roles are per distinct row

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1
